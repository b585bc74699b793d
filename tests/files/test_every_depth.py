"""One picture gives one result at every depth and in every lossless format, and despite gaps."""

from functools import cache

import cv2
import nibabel
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from sparsegui import denoise, read_image
from sparsegui.analysis.change.settings import ChangeSettings
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.metallography.mapping.painting import Imported, Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.files.images.reader import list_frames
from sparsegui.files.images.writer import write_image
from sparsegui.progress import silent
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.change.runs import simulated_run
from sparsegui.workflows.collections.searching import index_folder, similarities
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.pages import read_frame
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.study import PhaseStudy
from sparsegui.workflows.settings import FileFusionSettings
from tests.files.test_reading_images import dicom
from tests.handwriting import on_paper, written
from tests.micrographs import discs, photographed
from tests.scenes import focus_pair, grey, photograph

# The type, and the value of white.
DEPTHS = [("u1", 255), *(("u2", top) for top in (255, 1023, 4080, 4095, 16383, 65280, 65535))]
DEPTHS += [("i2", 32767), ("u4", 2**32 - 1), ("f4", 1), ("f4", 255), ("f4", 65535), ("f8", 1)]
FORMATS = {"tif": "u1 u2 i2 u4 f4 f8", "nii.gz": "u1 u2 i2 u4 f4 f8", "dcm": "u1 u2 i2"}
FORMATS |= {"png": "u1 u2", "pgm": "u1 u2", "bmp": "u1", "webp": "u1"}
FORMS = [(suffix, *depth) for suffix in FORMATS for depth in DEPTHS if depth[0] in FORMATS[suffix]]
PLAIN = "png", "u1", 255
SCENE = grey(photograph())[60:188, 100:228]
MOVED = np.where(np.hypot(*np.mgrid[-64:64, -64:64]) < 14, 230, SCENE)
few = settings(max_examples=max(12, settings().max_examples // 3))
exposures = st.sampled_from([1, 0.6, 0.25])


def save(folder, name, levels, form, exposure=1):
    suffix, dtype, white = form
    values, path = np.rint(levels * float(exposure)) * (white / 255), folder / f"{name}.{suffix}"
    values = (values if dtype[0] == "f" else np.rint(values)).astype(dtype)
    if suffix == "tif":
        tifffile.imwrite(path, values)
    elif suffix == "dcm":
        dicom(path, values)
    elif suffix == "nii.gz":
        nibabel.Nifti1Image(values.T, np.diag([-1, -1, 1, 1])).to_filename(path)
    else:
        cv2.imwrite(path, values)
    return path


def fused(paths):
    request = FusionRequest(FileFusionSettings())
    return FusionFiles(list_inputs(paths)).fuse(request, silent).image


def changed(paths):
    run = simulated_run(Footage(paths), ChangeSettings(), silent)
    return np.array([run.mask(run.step(at, silent).estimate) for at in range(run.count)])


def trained(path):
    frame, truth = list_frames(path)[0], discs()
    painting = Painting().with_phase("a").with_phase("b")
    painting = painting.with_mark(frame.key, truth.shape, Imported.of(truth), frame.identify())
    return PhaseStudy(PhaseWork(painting, model=PhaseStudy(PhaseWork(painting)).model()))


def mapped(study, path):
    return study.mapped(Field(list_frames(path)[0])).labels


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return cache(lambda form: trained(save(folder, str(form[1:]), photographed(discs()), form)))


@few
@given(st.sampled_from(FORMS), exposures)
def test_fusion(tmp_path, form, exposure):
    plain, deep = (
        fused(
            [
                save(tmp_path, name, at, each, exposure)
                for name, at in zip("ab", focus_pair(SCENE), strict=True)
            ]
        )
        for each in (PLAIN, form)
    )
    # Where two frames are as sharp, a rounding may tip the choice between them.
    errors = np.abs(deep * (255 / form[2]) - plain)
    assert errors.mean() < 0.15 and np.mean(errors > 1) < 0.002


@few
@given(
    st.sampled_from(FORMS),
    st.sampled_from([PLAIN, ("tif", "u2", 4095), ("tif", "f4", 255)]),
    exposures,
)
def test_phase_maps(tmp_path, models, form, training, exposure):
    field = photographed(discs(seed=4), 4)
    plain = mapped(models(PLAIN), save(tmp_path, "plain", field, PLAIN, exposure))
    assert (
        np.mean(mapped(models(training), save(tmp_path, "a", field, form, exposure)) == plain)
        > 0.995
    )


@few
@given(st.sampled_from(FORMS), exposures)
def test_digits(tmp_path, form, exposure):
    path = save(tmp_path, "a", on_paper(written(["4071", "3562"])[0]), form, exposure)
    reading = read_frame(list_frames(path)[0], PageChoices(), silent)
    assert reading.text() == ["4071", "3562"]


@few
@given(st.sampled_from(FORMS), exposures)
def test_change(tmp_path, form, exposure):
    plain, deep = (
        changed(
            [save(tmp_path, "a", SCENE, each, exposure), save(tmp_path, "b", MOVED, each, exposure)]
        )
        for each in (PLAIN, form)
    )
    assert plain.any() and np.mean(deep == plain) > 0.998


@pytest.mark.parametrize(("dtype", "white"), [("u2", 4095), ("u2", 65535), ("f4", 1), ("f4", 255)])
def test_a_picture_that_uses_its_depth_agrees_with_its_8_bit_copy(tmp_path, models, dtype, white):
    field = (
        photographed(discs(seed=4), 4) + np.random.default_rng(0).uniform(-0.5, 0.5, discs().shape)
    ).clip(0, 255)
    tifffile.imwrite(tmp_path / "deep.tif", (field * white / 255).astype(dtype))
    plain = mapped(models(PLAIN), save(tmp_path, "plain", field, PLAIN))
    assert np.mean(mapped(models(PLAIN), tmp_path / "deep.tif") == plain) > 0.995


GAPS = [("f4", mark) for mark in (-9999, -3.4e38, np.inf, -np.inf, np.nan)] + [
    ("i2", -32768),
    ("u2", 60_000),
]


def with_gap(path, levels, dtype, mark, gap=np.s_[:20, :50]):
    values = levels.astype(dtype)
    values[gap] = mark
    tifffile.imwrite(
        path, values, extratags=[(42113, "s", 0, str(mark))] if dtype[0] == "u" else []
    )
    return path


@pytest.mark.parametrize(("dtype", "mark"), GAPS)
def test_missing_pixels_are_missing_in_every_job(tmp_path, models, dtype, mark):
    noisy = (SCENE + np.random.default_rng(0).normal(0, 10, SCENE.shape)).clip(0)
    image = read_image(with_gap(tmp_path / "noisy.tif", noisy, dtype, mark))
    assert denoise(image.with_alpha(), method="dct").sigma == pytest.approx(10, abs=1.5)
    write_image(tmp_path / "noisy.png", image)
    saved = read_image(tmp_path / "noisy.png")
    assert not saved.alpha[:20, :50].any() and saved.alpha[20:].all()
    assert np.corrcoef(saved.pixels[20:].ravel(), noisy[20:].ravel())[0, 1] > 0.999
    near, far = focus_pair(SCENE)
    pair = [
        with_gap(tmp_path / "a.tif", near, dtype, mark),
        save(tmp_path, "b", far, ("tif", dtype, 255)),
    ]
    assert np.abs(fused(pair)[:20, :50] - far[:20, :50].astype(float)).max() <= 2
    field = with_gap(tmp_path / "field.tif", photographed(discs(seed=4), 4), dtype, mark)
    labels = mapped(models(PLAIN), field)
    assert (labels[:20, :50] == 255).all() and np.mean(labels[20:] == discs(seed=4)[20:]) > 0.97


@pytest.mark.parametrize(("dtype", "mark"), GAPS)
def test_a_gap_is_no_change_and_hides_none(tmp_path, dtype, mark):
    gaps = np.s_[:20, :50], np.s_[100:, 60:], np.s_[50:80, 50:80], np.s_[:9]
    frames = zip("abcd", (SCENE, MOVED, MOVED, MOVED), gaps, strict=True)
    masks = changed(
        [with_gap(tmp_path / f"{name}.tif", at, dtype, mark, gap) for name, at, gap in frames]
    )
    whole = changed([save(tmp_path, "e", SCENE, PLAIN), save(tmp_path, "f", MOVED, PLAIN)])[0]
    assert whole.sum() > 400 and np.sum(masks[0] != whole) < 0.05 * whole.sum()
    assert masks[1:].mean() < 0.005


def test_a_drawing_on_nothing_finds_itself(tmp_path):
    for number in range(5):
        drawing = np.zeros((200, 200, 4), np.uint8)
        corners = np.random.default_rng(number).integers(10, 190, (1, 14, 2), np.int32)
        cv2.imwrite(
            tmp_path / f"{number}.png", cv2.polylines(drawing, corners, True, (0, 0, 0, 255), 2)
        )
    index = index_folder(tmp_path)
    for number in range(5):
        likeness = similarities(index, list_frames(tmp_path / f"{number}.png")[0])
        best, score = index.matches(likeness, SearchSettings())[0]
        assert best == number and score > 0.5
