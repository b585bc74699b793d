"""Check this install, by running every job on the samples."""

import argparse
from dataclasses import asdict

from sparsegui.cli.common import Output
from sparsegui.lazy import deferred
from sparsegui.log import log_path, system
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace, progress: Progress) -> Output:
    results = list(deferred("sparsegui.gui.self_test:run_all_checks")(progress))
    lines = [f"{'ok' if each.passed else 'FAILED':8}{each.name}: {each.detail}" for each in results]
    failed = [each.name for each in results if not each.passed]
    failures = [f"failed: {', '.join(failed)}. The log is {log_path()}."] if failed else []
    record = {"passed": not failed, "system": system(), "checks": [*map(asdict, results)]}
    return Output("\n".join([system(), *lines]), record, failures=failures)
