"""The jobs, each with a small and a large input and its way through each door."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sparsegui
from sparsegui.lazy import deferred


@dataclass(frozen=True)
class Job:
    """`small` and `large` take a folder to make an input in, and give its paths.

    In `command`, ALL stands for the input's paths, FIRST and LAST for one, and OUT for a new name.
    `python` takes the paths. `window` takes the `tab` and the paths, and yields to wait for it.
    """

    small: Callable
    large: Callable
    command: str
    tab: str
    window: Callable
    python: Callable | None = None


def made(name, *arguments):
    """A function of `inputs`, which is not imported yet: a timed process must start without it."""
    return lambda folder: deferred(f"benchmarks.doors.inputs:{name}")(*arguments)(folder)


public, enlarged, mirrored, classes = (
    partial(made, name) for name in ("public", "enlarged", "mirrored", "classes")
)
LONG_TABLE = deferred("benchmarks.doors.inputs:long_table")


def _opened(tab, paths):
    tab.open_files(paths)
    yield


def _then(action):
    def work(tab, paths):
        yield tab.open_files(paths)
        yield action(tab)

    return work


def _in_step(step, action=lambda _: None):
    def work(tab, paths):
        tab.go_to(getattr(tab, step))
        yield from _then(action)(tab, paths)

    return work


def _measured(question):
    def work(tab, paths):
        tab.measure.choices.key = question
        yield from _in_step("measure")(tab, paths)

    return work


def _repaired(tab, paths):
    blemishes, _ = deferred("benchmarks.doors.inputs:blemishes_on")(paths[0])
    yield RESTART
    yield tab.open_files(paths[:1])
    tab.examiner.pages.setCurrentWidget(tab.examiner.repair)
    yield tab.examiner.repair.set_blemishes((blemishes,))


def _searched(tab, paths):
    yield tab.open_files(paths[-1:])
    yield tab.open_files(paths[:1])


RESTART = object()  # yielded where the clock is to start again


def _pixels(paths):
    return [sparsegui.read_image(path).pixels for path in paths]


def _fuse(paths):
    return sparsegui.fuse(_pixels(paths))


def _fuse_thermal(paths):
    if len(paths) > 1:
        return _fuse(paths)
    layers = [sparsegui.read_stack(paths[0], series)[0].pixels for series in (1, 0)]
    return sparsegui.fuse(layers, "infrared")


def _sharpen(paths):
    pan, bands = map(sparsegui.read_image, paths)
    return sparsegui.fuse([pan.pixels, bands.values], "pansharpen")


def _fusion(small, large, suffix="jpg", python=_fuse):
    window = _then(lambda tab: tab.fuse())
    return Job(small, large, f"fuse ALL -o OUT.{suffix}", "fusion", window, python)


def _training(small, large):
    window = _in_step("classify", lambda tab: tab.classify.train())
    return Job(small, large, "classify train ALL -o OUT.sgmodel", "collections", window)


def _grouping(small, large):
    window = _in_step("cluster", lambda tab: tab.cluster.group())
    return Job(small, large, "cluster ALL", "collections", window)


FEW_BUILDINGS, BUILDINGS = (
    classes("collections/buildings/obj[1-5]"),
    public("collections/buildings"),
)
FEW_FACES, FIELD = classes("collections/orl/s[1-5]"), "metal/uhcs_seg/images/uhcs0124.tif"
NOISY, IRON = "denoise/polyu/*toy_12_noisy.jpg", "metal/optical/ductile_iron/polished/*1*"
JOBS = {
    "Focus pair": _fusion(public("fusion/mffw/*_03_*"), enlarged("fusion/mffw/*_05_*", 12)),
    "Focus stack": _fusion(public("fusion/stacks/*_02/*"), public("fusion/stacks/ant/*.jpg")),
    "Bracket": _fusion(
        public("fusion/exposure/seq_kluki/*"), enlarged("fusion/exposure/seq_kluki/*", 12)
    ),
    "Thermal": _fusion(
        public("fusion/thermal/flir_example.jpg"),
        public("fusion/thermal/DJI*Z.JPG", "fusion/thermal/DJI*T.JPG"),
        python=_fuse_thermal,
    ),
    "Pan-sharpening": _fusion(
        public("fusion/pan/worldview2/pan.tif", "fusion/pan/worldview2/ms.tif"),
        deferred("benchmarks.doors.inputs:large_scene"),
        "tif",
        _sharpen,
    ),
    "Volumes": Job(
        public("fusion/dicom/ct", "fusion/dicom/pet"),
        deferred("benchmarks.doors.inputs:large_volumes"),
        "fuse ALL -o OUT.tif",
        "volumes",
        _opened,
    ),
    "Grain size": Job(
        public("metal/grains/steels/304-200/*1.jpg"),
        mirrored("metal/grains/steels/304-200/*1.jpg", 12),
        "metal grains ALL",
        "metal",
        _measured("grains"),
        lambda paths: sparsegui.measure_grains(*paths),
    ),
    "Graphite": Job(
        public(IRON), mirrored(IRON, 12), "metal graphite ALL", "metal", _measured("graphite")
    ),
    "Phase map": Job(
        made("with_phase_model", public(FIELD)),
        made("with_phase_model", mirrored(FIELD, 6)),
        "metal map FIRST --model LAST -o OUT.png",
        "metal",
        _opened,
        lambda paths: sparsegui.map_phases(*paths),
    ),
    "Recognition": Job(
        public(FIELD),
        mirrored(FIELD, 12),
        "metal classify ALL",
        "metal",
        _in_step("recognise"),
        lambda paths: sparsegui.recognise_microstructure(*paths),
    ),
    "Handwritten table": Job(
        public("digits/tables/frome_1900.jpg"),
        enlarged("digits/tables/daily_1890.jpg", 12),
        "digits table ALL",
        "digits",
        _opened,
        lambda paths: sparsegui.read_table(*paths),
    ),
    "Denoising": Job(
        public(NOISY),
        mirrored(NOISY, 3),
        "denoise ALL -o OUT.jpg",
        "denoise",
        _then(lambda tab: tab.denoise()),
        lambda paths: sparsegui.denoise(*_pixels(paths)),
    ),
    "Filling": Job(
        made("with_mask", public("denoise/polyu/*toy_12_clean.jpg")),
        made("with_mask", public("metal/grains/steels/304-200/*2.jpg")),
        "dictionary fill FIRST --mask LAST -o OUT.jpg",
        "dictionary",
        _repaired,
        lambda paths: sparsegui.fill(*_pixels(paths)),
    ),
    "Learning a dictionary": Job(
        public("denoise/set12/08.png"),
        public("fusion/stacks/scorpion/*.jpg"),
        "dictionary learn ALL -o OUT.sgdict",
        "dictionary",
        _then(lambda tab: tab.learn()),
        lambda paths: sparsegui.learn_dictionary(paths),
    ),
    "Training on pictures": _training(FEW_FACES, public("collections/scene15")),
    "Training on a table": _training(public("collections/sonar/*.csv"), LONG_TABLE),
    "Indexing": Job(
        FEW_BUILDINGS,
        BUILDINGS,
        "search index ALL -o OUT.sgindex",
        "collections",
        _in_step("search"),
    ),
    "Searching": Job(
        made("with_index", FEW_BUILDINGS),
        made("with_index", BUILDINGS),
        "search query FIRST --index LAST",
        "collections",
        _searched,
    ),
    "Grouping pictures": _grouping(FEW_FACES, public("collections/orl")),
    "Grouping a table": _grouping(public("collections/penguins/penguins.csv"), LONG_TABLE),
    "Comparing": Job(
        public("change/boards/00041001_*"),
        enlarged("change/fixedcam/in0005[03]0.jpg", 12),
        "change compare ALL",
        "change",
        _opened,
        lambda paths: sparsegui.compare(*paths),
    ),
    "Batch of pairs": Job(
        made("many_pairs", 4),
        made("many_pairs", 60),
        "batch fuse ALL -o OUT",
        "batch",
        _then(lambda tab: tab.run()),
    ),
}
