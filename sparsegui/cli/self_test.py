"""The `self-test` command."""

from dataclasses import asdict

from sparsegui.cli.commands import Call, Output, command
from sparsegui.lazy import deferred
from sparsegui.log import log_path, system


@command("self-test")
def self_test(call: Call) -> Output:
    """Check this install, by running every job on the samples."""
    results = list(deferred("sparsegui.gui.self_test:run_all_checks")(call.progress))
    lines = [f"{'ok' if each.passed else 'FAILED':8}{each.name}: {each.detail}" for each in results]
    failed = [each.name for each in results if not each.passed]
    failures = [f"failed: {', '.join(failed)}. The log is {log_path()}."] if failed else []
    record = {"passed": not failed, "system": system(), "checks": [*map(asdict, results)]}
    return Output("\n".join([system(), *lines]), record, failures=failures)
