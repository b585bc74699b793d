import json
import subprocess
import sys

from sparsegui.cli import fuse, main
from sparsegui.gui import self_test as window_checks


def test_every_check_passes_here():
    done = subprocess.run(
        [sys.executable, "-m", "sparsegui", "self-test", "--json"], capture_output=True, text=True
    )
    checks = json.loads(done.stdout)["checks"]
    assert [each for each in checks if not each["passed"]] == [] and done.returncode == 0
    assert {"Fusion", "Digits", "Batch", "Window"} < {each["name"] for each in checks}


def test_a_wrong_result_and_a_crash_both_fail_and_the_rest_still_run(monkeypatch, capsys):
    checks = {"a": lambda _: (False, "wrong"), "b": lambda _: 1 / 0, "c": lambda _: (True, "right")}
    monkeypatch.setattr(window_checks, "CHECKS", checks)
    monkeypatch.setattr(window_checks, "WINDOW_CHECKS", {})
    assert main(["self-test"]) == 1
    out, err = capsys.readouterr()
    assert "ZeroDivisionError" in out and "ok      c: right" in out and "failed: a, b" in err


def test_a_fault_is_one_line_and_its_traceback_is_logged(monkeypatch, capsys, caplog):
    monkeypatch.setattr(fuse, "list_stack", lambda *_: 1 / 0)
    assert main(["fuse", "a", "b", "-o", "c.png"]) == 3
    assert capsys.readouterr().err.count("\n") == 1 and "Traceback" in caplog.text


def test_the_log_file_gets_what_the_user_was_told(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-m", "sparsegui", "fuse", "gone.png", "b", "-o", "c.png"])
    assert "gone.png: there is no such file" in next(tmp_path.rglob("sparsegui.log")).read_text()
