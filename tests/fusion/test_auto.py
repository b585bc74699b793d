import numpy as np
import pytest

from benchmarks.exposure import brackets
from sparsegui import InputError
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.pipeline import _choose_mode
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.stated import Stated
from sparsegui.progress import silent
from sparsegui.workflows.fusion import FusionFiles
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import FileFusionSettings
from tests.brackets import bracket, room, shot
from tests.scenes import (
    blurred,
    disc,
    focus_pair,
    focus_stack,
    grey,
    moved,
    photograph,
    thermal_view,
    to_bytes,
)

STACK = focus_stack(photograph(), 5)
STRANGER = photograph("astronaut")


def choice(frames, stated=None):
    sources = Sources(frames, stated=lambda index: stated[index] if stated else Stated())
    sources.survey(silent)
    mode, why = _choose_mode(Clues(sources, will_be_aligned=False))
    return mode.key, why


def mode_of_files(paths):
    sources, _ = FusionFiles(list_inputs(paths)).prepare(FileFusionSettings(), silent)
    sources.survey(silent)
    return _choose_mode(Clues(sources, will_be_aligned=False))[0].key


@pytest.mark.parametrize(
    "stops", [(0, 4), (3, 4), (2, 2.7, 3.4), (2, 2, 5), (5, -1, 2), tuple(range(-4, 8))]
)
@pytest.mark.parametrize("name", ["coffee", "chelsea", "camera"])
def test_a_bracket_is_known_by_its_pixels(name, stops):
    assert choice(bracket(room(name), stops))[0] == "exposure"


def test_a_shaken_pair_with_something_large_that_moved_is_a_bracket():
    light = room()
    light[disc(light.shape, 80, 170, 40) > 0] = 0.08
    assert choice([shot(room(), 1), moved(shot(light, 4), 1, 3, (14, 9))[0]])[0] == "exposure"


@pytest.mark.parametrize("gains", [(1, 0.6), (0.7, 1, 1.4), np.linspace(1, 0.3, 12)])
def test_focus_frames_whose_exposure_wandered_are_focus(gains):
    frames = focus_stack(photograph(), len(gains))
    assert (
        choice([to_bytes(at * gain) for at, gain in zip(frames, gains, strict=True)])[0] == "focus"
    )


def test_the_cameras_settings_outrank_a_difference_in_focus():
    near, far = focus_pair(photograph())
    pair = [to_bytes(near * 0.55), far]
    assert choice(pair)[0] == "focus"
    assert choice(pair, [Stated(stops=-9), Stated(stops=-7)]) == (
        "exposure",
        "Fused as an exposure bracket: the camera's settings differ by 2.0 stops.",
    )


def test_settings_that_made_up_for_changing_light_are_no_bracket():
    assert choice(focus_pair(photograph()), [Stated(stops=-9), Stated(stops=-6)])[0] == "focus"


def test_a_microscopes_planes_that_fade_are_no_bracket():
    assert choice(bracket(room()), [Stated(on_stage=True)] * 3)[0] == "focus"


def test_two_scanners_files_are_medical_whatever_they_show():
    pair = [grey(photograph())] * 2
    assert choice(pair, [Stated(modality="MR"), Stated(modality="CT")]) == (
        "medical",
        "Fused as medical scans: the files are CT and MR scans.",
    )


@pytest.mark.parametrize("frames", [STACK, bracket(room())], ids=["stack", "bracket"])
@pytest.mark.parametrize("place", [0, 2, 3])
def test_a_stranger_is_named_wherever_it_is(frames, place):
    with pytest.raises(InputError, match=f"^Image {place + 1}: does not .* choose the kind"):
        choice([*frames[:place], STRANGER, *frames[place:]])


def test_two_stacks_in_one_list_are_refused():
    with pytest.raises(InputError, match="no kind of fusion fits"):
        choice([*STACK[:3], *focus_pair(STRANGER)])


@pytest.mark.parametrize(
    "frames",
    [
        [grey(photograph()), photograph("camera")],
        [photograph(), photograph("brick")],
        [photograph(), STRANGER, photograph("chelsea")],
        [photograph(), thermal_view(photograph()), 255 - grey(photograph())],
    ],
    ids=["two grey", "colour and grey", "three", "three sensors"],
)
def test_what_fits_nothing_is_refused(frames):
    with pytest.raises(InputError, match=r"o kind of fusion fits.* choose the kind"):
        choice(frames)


def test_sensors_that_are_out_of_line_are_infrared():
    mode, why = choice([photograph(), moved(thermal_view(photograph()), 1.1, 5, (45, -35))[0]])
    assert mode == "infrared" and "two cameras" in why


def test_a_deep_shuffled_stack_is_judged_without_reading_it_again():
    reads = []

    class Counted(list):
        def __getitem__(self, index):
            reads.append(index)
            return super().__getitem__(index)

    depths = np.random.default_rng(0).permutation(20)
    frames = [np.roll(to_bytes(blurred(photograph(), at / 2)), at, axis=1) for at in depths]
    assert choice(Counted(frames))[0] == "focus"
    assert len(reads) == 20


def test_every_public_bracket_is_known_in_any_order(public_sets):
    random = np.random.default_rng(0)
    for paths in brackets("*"):
        assert mode_of_files(list(random.permutation(paths))) == "exposure", paths[0]


def test_the_public_stacks_are_focus(public_sets):
    for path in [*(public_sets / "stacks").iterdir(), *(public_sets / "microscope").iterdir()]:
        assert mode_of_files([path]) == "focus", path
