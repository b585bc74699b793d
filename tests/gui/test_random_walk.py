import logging
import os
import random

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider, QSpinBox, QTabBar

from sparsegui.bundled import resource
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.fusion.points import PointsDialog

SEEDS = range(int(os.environ.get("SPARSEGUI_WALKS", 2)))


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_of_actions_ends_without_a_fault_or_a_thread(
    window, qtbot, answer, monkeypatch, caplog, pair_files, tmp_path, seed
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

    actions = {
        press: 8,
        turn: 5,
        nudge: 2,
        lambda: window.tab.sample_button.click(): 2,
        lambda: window.open_files(chance.choice(inputs)): 2,
        lambda: window.bench.setCurrentIndex(chance.randrange(window.bench.count())): 1,
        lambda: window.tab.status.cancel(): 1,
        lambda: window.projects.save(tmp_path / "a.sgproj"): 0.3,
    }
    for action in chance.choices(list(actions), list(actions.values()), k=150):
        action()
        qtbot.wait(chance.choice([1, 1, 20, 200]))
    assert window.close()
    assert [each.getMessage() for each in caplog.records if each.levelno >= logging.ERROR] == []
