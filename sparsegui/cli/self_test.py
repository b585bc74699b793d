"""Check this install, by running every job on the samples."""

import argparse
from dataclasses import asdict

from sparsegui.cli.common import Report
from sparsegui.log import log_path, system
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace, progress: Progress) -> Report:
    from sparsegui.gui.self_test import CHECKS as WINDOW_CHECKS
    from sparsegui.workflows.self_test import CHECKS, run_checks

    results = list(run_checks(CHECKS | WINDOW_CHECKS, progress))
    lines = [f"{'ok' if each.passed else 'FAILED':8}{each.name}: {each.detail}" for each in results]
    failed = [each.name for each in results if not each.passed]
    failures = [f"failed: {', '.join(failed)}. The log is {log_path()}."] * bool(failed)
    record = {"passed": not failed, "system": system(), "checks": [*map(asdict, results)]}
    return Report("\n".join([system(), *lines]), record, failures=failures)
