import logging
import os
import random
import threading
from collections import Counter

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider, QSpinBox, QTabBar

from sparsegui.bundled import resource
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.bench import KEYS
from sparsegui.gui.tabs.fusion.points import PointsDialog
from sparsegui.gui.tabs.metal.measure.count_dialog import CountDialog

SEEDS = range(int(os.environ.get("SPARSEGUI_WALKS", 1)))


@pytest.fixture
def fates(monkeypatch):
    """Counts what becomes of every run, by a record of its own of which are still wanted."""
    fates, wanted = Counter(), {}
    run, stream, cancel = JobRunner.run, JobRunner.stream, JobRunner.cancel

    def checked(runner, deliver, ticket):
        def check(result):
            fates["delivered" if wanted.get(runner) is ticket else "stale"] += 1
            deliver(result)

        return check

    def counted_run(runner, job, on_done):
        fates["replaced"] += runner.busy
        wanted[runner] = job
        run(runner, job, checked(runner, on_done, job))

    def counted_stream(runner, job, on_item, *then):
        stream(runner, job, lambda item: take(item), *then)
        take = checked(runner, on_item, wanted[runner])

    def counted_cancel(runner):
        fates["cancelled"] += runner.busy
        wanted.pop(runner, None)
        cancel(runner)

    for name, spy in (("run", counted_run), ("stream", counted_stream), ("cancel", counted_cancel)):
        monkeypatch.setattr(JobRunner, name, spy)
    return fates


def assert_results_are_of_the_inputs(bench):
    if fused := "fusion" in bench.built and bench["fusion"].fused:
        listed = bench["fusion"].images.frames
        assert [each.path for each in fused.files.images.frames] == [each.path for each in listed]
    if outcome := "denoise" in bench.built and bench["denoise"].outcome:
        images = bench["denoise"].images
        assert outcome.denoised.frame.path == images.frames[images.list.currentRow()].path
    if study := "dictionary" in bench.built and bench["dictionary"].examiner.study:
        assert np.array_equal(study.dictionary.atoms, bench["dictionary"].choice.value().atoms)
    if shown := "metal" in bench.built and bench["metal"].stage.shown:
        assert shown.shape[:2] == bench["metal"].stage.field.frame.read().pixels.shape[:2]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_of_actions_ends_without_a_fault_a_stale_result_or_a_thread(
    window, qtbot, answer, monkeypatch, caplog, pair_files, tmp_path, fates, seed
):
    chance = random.Random(seed)
    (tmp_path / "t.csv").write_text("a,b,class\n" + "1,2,x\n3,1,y\n2,2.5,x\n4,0,y\n" * 3)
    (tmp_path / "bad.png").write_bytes(b"no picture")
    inputs = [pair_files, pair_files[:1], [tmp_path], [tmp_path / "t.csv"], [tmp_path / "bad.png"]]
    inputs += [[resource("samples", "particles", "rods")], [tmp_path / "a.sgproj"]]
    for dialog in ("tell", "ask_folder", "ask_text", "choose"):
        answer(dialog, None)
    monkeypatch.setattr(dialogs, "ask_files", lambda *_: chance.choice(inputs[:5]))
    monkeypatch.setattr(dialogs, "ask_save_path", lambda _, __, name, ___: tmp_path / f"out {name}")
    monkeypatch.setattr(PointsDialog, "exec", lambda _: False)
    monkeypatch.setattr(CountDialog, "exec", lambda _: True)

    def some(kind):
        found = [at for at in window.tab.findChildren(kind) if at.isVisible() and at.isEnabled()]
        return [chance.choice(found)] if found else []

    def press():
        for button in some(QAbstractButton):
            if not (hasattr(button, "menu") and button.menu()) and "Show the" not in button.text():
                button.click()

    def turn():
        for chooser in some(chance.choice([QComboBox, QTabBar])):
            chooser.setCurrentIndex(chance.randrange(max(1, chooser.count())))

    def nudge():
        for number in some(chance.choice([QSpinBox, QSlider])):
            number.setValue(number.value() + chance.choice([-2, -1, 1, 2]))

    def sample():
        on_start = window.bench.key == "start"
        (
            chance.choice([*window.tab.samples.values()]) if on_start else window.tab.sample_button
        ).click()

    def use_tool():
        action = chance.choice(window.tools.actions())
        (chance.choice(action.menu().actions()) if action.menu() else action).trigger()

    actions = {
        press: 8,
        turn: 5,
        nudge: 2,
        sample: 2,
        use_tool: 1.5,
        lambda: window.open_files(chance.choice(inputs)): 2,
        lambda: window.tab.status.cancel(): 1.5,
        lambda: window.projects.save(tmp_path / "a.sgproj"): 0.3,
    }
    for key in chance.sample(KEYS * 2, 2 * len(KEYS)):  # jobs run on in the tab that is left
        window.bench.go_to(key)
        for action in chance.choices(list(actions), list(actions.values()), k=9):
            action()
            qtbot.wait(chance.choice([1, 1, 1, 20, 150]))
            assert_results_are_of_the_inputs(window.bench)
    for key in KEYS[1:]:
        window.bench.go_to(key).sample_button.click()
    assert sum(runner.busy for runner in window.findChildren(JobRunner)) >= len(KEYS) - 2
    assert window.close()
    delivered = fates["delivered"]
    qtbot.wait(20)
    assert fates["stale"] == 0 and fates["delivered"] == delivered > 0
    assert fates["cancelled"] and fates["replaced"]
    assert not [each for each in threading.enumerate() if each.name.startswith("sparsegui-job")]
    assert [each.getMessage() for each in caplog.records if each.levelno >= logging.ERROR] == []
