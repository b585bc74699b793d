"""Random work in every tab is saved, opened in another window, and compared."""

import os
import random
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.fusion.handwork import AlignmentPoints
from sparsegui.analysis.metallography.mapping.painting import Layer
from sparsegui.errors import InputError
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import DictionaryChoice
from sparsegui.gui.tabs.bench import KEYS
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.path_choice import PathChoice
from sparsegui.gui.window import MainWindow
from sparsegui.sparse.dictionary import bundled_dictionary
from tests.gui.conftest import PATIENCE
from tests.handwriting import on_paper, written
from tests.micrographs import class_folders, discs, photographed, saved
from tests.scenes import focus_pair, photograph

SEEDS = range(int(os.environ.get("SPARSEGUI_WALKS", 1)))


def stroke(chance, width, height):
    count = chance.randint(2, 4)
    return tuple((chance.uniform(2, width), chance.uniform(2, height)) for _ in range(count))


def in_fusion(tab, chance, lab, settle):
    pair = focus_pair(photograph()[:96, : chance.randint(100, 140)])
    tab.open_files([saved(lab / f"focus {at}.png", pair[at]) for at in chance.sample([0, 1], 2)])
    settle()
    if chance.random() < 0.5:
        pictures = tuple(frame.identify() for frame in tab.images.frames)
        tab.points = AlignmentPoints(tuple((at, at) for at in stroke(chance, 90, 90)), pictures)
    tab.fuse()
    settle()
    for _ in range(chance.randint(1, 4)):
        tab.retouch.chooser.setCurrentIndex(chance.randrange(2))
        settle()
        tab.retouch.paint(stroke(chance, 90, 90))
        chance.choice([tab.retouch.tools.brush, tab.retouch.tools.eraser]).click()
    tab.height_page.form.editors["step"].setText(chance.choice(["", "2.5"]))
    tab.height_page.set_line(((3.5, 4.0), (float(chance.randint(9, 90)), 60.0)))


def in_metal(tab, chance, lab, settle):
    tab.library.build_from([class_folders(lab / "classes", ("dots", "veins"), 2)])
    pictures = (photographed(discs(seed=at), at) for at in range(chance.randint(2, 3)))
    tab.stage.images.add([saved(lab / f"field {n}.png", at) for n, at in enumerate(pictures)])
    tab.go_to(tab.mapping)
    settle()
    tab.mapping.editor.edit(lambda painting: painting.with_phase("=third"))
    for phase in (0, 1, chance.randrange(3)):
        tab.stage.images.list.setCurrentRow(chance.randrange(2))
        settle()
        tab.mapping.tools.list.setCurrentRow(phase)
        tab.mapping.view.painted.emit(stroke(chance, 250, 190))
    by_hand = {"pixel_size": chance.uniform(0.1, 2), "crop": (chance.randrange(9), 2, 240, 190)}
    tab.stage.adjust(chance.choice([tab.stage.fields, [tab.stage.field]]), **by_hand)
    tab.measure.choices.phase_box.setCurrentIndex(chance.randrange(2))
    tab.measure.choices.key = chance.choice(["grains", "fractions", "graphite"])
    tab.measure.report_page.lines["etchant"].setText("2% nital")
    settle()
    for tool in ("ruler", "cut"):
        tab.measure.picture.tools[tool].setChecked(True)
        tab.measure.picture.view.painted.emit(stroke(chance, 250, 190))


def in_digits(tab, chance, lab, settle):
    pages = (on_paper(written([str(chance.randrange(1000, 10**5))])[0]) for _ in range(2))
    tab.open_files([saved(lab / f"page {n}.png", at) for n, at in enumerate(pages)])
    settle()
    for row in chance.sample([0, 1], 2):
        tab.pages.images.list.setCurrentRow(row)
        settle()
        editor = tab.pages.editor
        editor.view.typed.emit({(0, 0): chance.choice(["-0.5", "", "=A1", "7"])})
        editor.changes[chance.choice([at for at in editor.changes if "Remove" not in at])].trigger()
        editor.view.accepted.emit(False)
    if chance.random() < 0.5:
        tab.pages.set_region(Region((0, 0, 150, 90)))
    if chance.random() < 0.5:
        tab.pages.learn_button.click()
    if chance.random() < 0.5:
        tab.marking.new_button.click()
        settle()
        tab.marking.view.boxed.emit(np.array([300, 20, 400, 90]))


def in_dictionary(tab, chance, lab, settle):
    tab.open_files([saved(lab / f"learn {n}.png", photograph()[n:64, :64]) for n in range(2)])
    for name in ("edge", "<b>mine</b>"):
        atoms = bundled_dictionary("edge").without(np.arange(chance.randint(1, 20)))
        tab._show_new(name, atoms, unsaved=True)
    settle()
    tab.examiner.sparsity.setValue(chance.randint(1, 9))
    tab.images.list.setCurrentRow(chance.randrange(2))


def in_denoise(tab, chance, lab, settle):
    paths = [saved(lab / f"noisy {n}.png", photograph()[n:48, :48]) for n in range(3)]
    tab.open_files(paths)
    settle()
    tab.images.list.setCurrentRow(row := chance.randrange(3))
    tab.reference.choose(paths[row])


def in_collections(tab, chance, lab, settle):
    rows = "".join(f"{chance.random() + at % 2},{at},{'xy'[at % 2]},{at % 3}\n" for at in range(12))
    (lab / "t.csv").write_text(f"a,b,class,batch\n{rows}")
    table = chance.random() < 0.5
    tab.source.open([lab / "t.csv" if table else lab / "classes"], "batch" if table else None)
    settle()
    tab.classify.train()
    settle()
    if not table:
        tab.go_to(tab.search)
        tab.search.ask((lab / "classes" / "dots" / "dots1.png", 0))


def in_change(tab, chance, lab, settle):
    frames = (photograph()[at : at + 32, :48] for at in range(2))
    tab.open_files(paths := [saved(lab / f"frame {n}.png", at) for n, at in enumerate(frames)])
    tab.compare.view.ways.setCurrentIndex(chance.randrange(3))
    np.save(lab / "matrix.npy", np.eye(4, 64))
    tab.device.take([lab / "matrix.npy"], [chance.choice(paths)])


def in_batch(tab, chance, lab, settle):
    tab.choices.set_job(chance.choice(["denoise", "recognise", "digits"]))
    tab.choices.set_folders([lab / "classes" / "dots"])
    tab.choices.output.choose(lab / "not yet made")
    change_settings(tab.choices.split_form, chance)
    tab.choices.pixel_size.setText(f"{chance.randint(1, 9)} µm")


def in_volumes(tab, chance, lab, settle):
    tab.try_sample()
    settle()
    tab.volumes.choose(chance.choice([(0, 1), (1, 0)]))
    tab.views.go_to((chance.randrange(9), 2, 3))


def change_settings(form, chance):
    """To values near the defaults, which keep the jobs that follow quick."""
    settings = form.value()
    for name, setting in type(settings).declarations().items():
        old = getattr(settings, name)
        nearby = list(setting.choices or ([not old] if isinstance(old, bool) else [(old or 0) + 1]))
        with suppress(InputError):
            settings = replace(settings, **{name: chance.choice([old, *nearby])})
    form.set_value(settings)


def leaves(value, place=()):
    """Every plain value by its place, also in fields that equality passes over, but not caches."""
    if isinstance(value, Layer):  # a file keeps what its strokes come to, not their history
        value = value.raster(), value.picture
    if is_dataclass(value):
        value = {at.name: getattr(value, at.name) for at in fields(value) if at.name[0] != "_"}
    elif isinstance(value, set | frozenset | list | tuple):
        ordered = isinstance(value, list | tuple)
        value = dict(enumerate(value if ordered else sorted(value, key=repr)))
    if isinstance(value, Mapping):
        return {at: it for key in value for at, it in leaves(value[key], (*place, key)).items()}
    is_array = isinstance(value, np.ndarray)
    return {place: (value.shape, hash(value.astype(float).tobytes())) if is_array else value}


def controls_of(tab):
    """Found by looking, so that one which the tab's state forgets is noticed."""
    return {
        "forms": [each.value() for each in tab.findChildren(SettingsForm)],
        "lists": [(at.frames, max(0, at.list.currentRow())) for at in tab.findChildren(ImageList)],
        "paths": [each.path for each in tab.findChildren(PathChoice)],
        "dictionaries": [each.name for each in tab.findChildren(DictionaryChoice)],
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_all_of_it_comes_back(window, settle, qtbot, told, tmp_path, seed):
    chance, bench = random.Random(seed), window.bench
    for key in KEYS[1:]:  # the start page holds no work
        globals()[f"in_{key}"](bench.go_to(key), chance, tmp_path, settle)
        settle()
    for choice in bench.findChildren(DictionaryChoice):
        if choice is not bench["denoise"].dictionary:  # which would choose the method too
            choice.choose(chance.choice(["edge", "<b>mine</b>"]))
    for form in bench.findChildren(SettingsForm):
        change_settings(form, chance)
    if bench["fusion"].form.value().mode == "pansharpen":  # which would refuse the pair
        bench["fusion"].form.editors["mode"].setCurrentIndex(0)
    for key in ("metal", "digits", "collections", "change"):
        bench[key].go_to(chance.choice(bench[key].steps))
    bench.go_to(chance.choice(KEYS))
    settle()
    assert window.projects.save(tmp_path / "a.sgproj")

    qtbot.addWidget(again := MainWindow())
    again.show()
    again.projects.open(tmp_path / "a.sgproj")
    runners = again.bench.findChildren(JobRunner)
    qtbot.waitUntil(lambda: not any(each.busy for each in runners), timeout=PATIENCE)
    assert not told and not again.projects.modified and again.bench.key == bench.key
    assert leaves(again.bench.states()) == leaves(bench.states())
    for key in KEYS:
        assert controls_of(again.bench[key]) == controls_of(bench[key]), key
    assert bench.states()["fusion"].retouching and bench.states()["digits"].corrections
