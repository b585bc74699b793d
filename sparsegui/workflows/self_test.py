"""Every job on the samples, each held against what is known of its sample."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import tifffile

from sparsegui.analysis.change.settings import ESTIMATORS, ChangeSettings
from sparsegui.analysis.collections.classification.evaluation import split_trial
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.analysis.denoising import settings as denoising
from sparsegui.analysis.dictionaries import settings as learning
from sparsegui.analysis.dictionaries.blemishes import Blemishes, Daub
from sparsegui.analysis.digits.form.template import FormField
from sparsegui.analysis.digits.table.grid import box_around
from sparsegui.analysis.fusion import settings as fusion
from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import Cancelled
from sparsegui.files.data_tables import read_data_table
from sparsegui.files.images.formats import WRITERS
from sparsegui.files.images.reader import list_frames, read_image
from sparsegui.files.images.writer import write_image
from sparsegui.files.tables import save_table
from sparsegui.imaging.alignment.geometry import apply
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import luma
from sparsegui.log import explain
from sparsegui.progress import Progress, silent
from sparsegui.tables import Table
from sparsegui.workflows import dictionaries, format_samples
from sparsegui.workflows.batch.jobs import BatchSettings
from sparsegui.workflows.batch.recipes.fusing import FuseRecipe
from sparsegui.workflows.batch.running import run_batch
from sparsegui.workflows.batch.sample import PAIRS, write_sample_pairs
from sparsegui.workflows.batch.stacks import plan_stacks
from sparsegui.workflows.change.check import check_comparing
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.change.runs import simulated_run
from sparsegui.workflows.collections.loading import load_collection
from sparsegui.workflows.collections.searching import index_folder, similarities
from sparsegui.workflows.collections.selecting import select_in
from sparsegui.workflows.denoising import denoise_file
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.exports import save_tables
from sparsegui.workflows.digits.pages import new_template, read_frame
from sparsegui.workflows.filling import fill_frame
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.library_check import check_libraries
from sparsegui.workflows.metal.check import check_measuring, check_recognition
from sparsegui.workflows.pretrained_check import check_pretrained
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from sparsegui.workflows.thermal.check import check_thermal
from sparsegui.workflows.volumes.sample import check_sample

Check = Callable[[Path], tuple[bool, str]]
"""Gets an empty folder, and says whether the result is right and what it was."""

SAMPLES = resource("samples")
PATCH = (100, 60, 96, 96)


@dataclass(frozen=True)
class Checked:
    name: str
    passed: bool
    detail: str


def run_checks(checks: Mapping[str, Check], progress: Progress) -> Iterator[Checked]:
    for number, (name, check) in enumerate(checks.items()):
        progress(number / len(checks), name)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                passed, detail = check(Path(folder))
            except Cancelled:
                raise
            except Exception as error:  # noqa: BLE001 (the other checks go on)
                passed, detail = False, explain(error)
        yield Checked(name, bool(passed), detail)


def _files(folder: Path) -> tuple[bool, str]:
    pixels = read_image(SAMPLES / "camera.png").pixels
    paths = [folder / f"é 图{suffix}" for suffix in WRITERS]
    for path in paths:
        write_image(path, Image(pixels))
    for compression in ("lzw", "deflate", "packbits", "zstd", "jpeg", "jpeg2000"):
        paths.append(folder / f"{compression}.tif")
        tifffile.imwrite(paths[-1], pixels, compression=compression)
    errors = [np.abs(read_image(path).pixels - pixels.astype(int)).mean() for path in paths]
    return max(errors) < 3, f"{len(paths)} kinds written and read back"


def _instrument_files(folder: Path) -> tuple[bool, str]:
    paths = sorted(format_samples.FOLDER.iterdir())
    firsts = (read_image(path).values[..., 0].ravel() for path in paths)
    likeness = (np.corrcoef(each, format_samples.pattern().ravel())[0, 1] for each in firsts)
    if wrong := [path.name for path, each in zip(paths, likeness, strict=True) if not each > 0.98]:
        return False, f"misread {', '.join(wrong)}"
    return True, f"{len(paths)} synthetic files show what they should"


def _tables(folder: Path) -> tuple[bool, str]:
    table = Table(["Größe", "class"], [[1.5, "=a"], [1050, "-1"]])
    save_table(table, folder / "a.xlsx", None)
    (folder / "a.csv").write_bytes("Größe;class\r\n1,5;'=a\r\n1.050;-1\r\n".encode("cp1252"))
    found = [read_data_table(path) for path in sorted(folder.iterdir())]
    read = [(each.columns, each.values.ravel().tolist(), each.labels) for each in found]
    return read == [(["Größe"], [1.5, 1050], ["=a", "-1"])] * 2, "a workbook and a German CSV"


def _fusion(folder: Path) -> tuple[bool, str]:
    files, gains = FusionFiles(list_inputs(sorted(SAMPLES.glob("*.jpg")))), []

    def detail(pixels: Array) -> float:
        return float(np.abs(luma(pixels) - blur(luma(pixels), 1)).mean())

    mean = np.mean([detail(frame.read().pixels) for frame in files.images.frames])
    requests = [FileFusionSettings("focus", method, stride=4) for method in fusion.METHODS]
    for settings in [*requests, FileFusionSettings("infrared", align_sensors=True)]:
        gains.append(detail(files.fuse(FusionRequest(settings), silent).image) / mean)
    return min(gains) > 1.1, f"every method has at least {min(gains):.2f} of the sources' detail"


def _brackets(folder: Path) -> tuple[bool, str]:
    scene = read_image(SAMPLES / "camera.png").pixels
    paths = [folder / "dark.png", folder / "bright.png"]
    for path, gain in zip(paths, (0.6, 2.5), strict=True):
        write_image(path, Image((scene * gain).clip(0, 255).astype(np.uint8)))
    result = FusionFiles(list_inputs(paths)).fuse(FusionRequest(FileFusionSettings()), silent)
    # The dark frame has less left of the shadows, and the bright one nothing of the highlights.
    fused, whole = (np.abs(luma(each) - blur(luma(each), 1)) for each in (result.image, scene))
    kept = min(float(fused[part].mean() / whole[part].mean()) for part in (scene < 60, scene > 150))
    return result.mode == "exposure" and kept > 0.5, f"both ends keep {kept:.0%} of their detail"


def _pansharpening(folder: Path) -> tuple[bool, str]:
    scene = read_image(SAMPLES / "camera.png").pixels.astype(np.float32)
    truth = np.dstack([scene + 50, scene / 2, 300 - scene, 2 * scene])
    coarse, paths = shrink(blur(truth, 1.5), 4), [folder / f"{at}.tif" for at in ("a", "b", "c")]
    tifffile.imwrite(paths[0], scene)
    tifffile.imwrite(paths[1], coarse, photometric="minisblack", planarconfig="contig")
    files, request = FusionFiles(list_inputs(paths[:2])), FusionRequest(FileFusionSettings())
    files.save(files.fuse(request, silent, shown=False), paths[2], {}, ExportSettings())
    results = read_image(paths[2]).values, enlarge(coarse, 4, truth.shape)
    error, unsharpened = (np.abs(each - truth).mean() for each in results)
    return error < unsharpened / 3, f"the error is {error / unsharpened:.2f} of the enlarged bands'"


def _denoising(folder: Path) -> tuple[bool, str]:
    frame, gains = list_frames(SAMPLES / "synthetic_noise.png")[0], []
    for method in denoising.METHODS:
        denoised = denoise_file(frame, denoising.DenoiseSettings(method), None, PATCH, silent)
        scores = denoised.score_against(SAMPLES / "camera.png")
        gains.append(scores.psnr - scores.psnr_before)
    return min(gains) > 3, f"every method gains at least {min(gains):.1f} dB"


def _learning(folder: Path) -> tuple[bool, str]:
    frames, good = list_frames(SAMPLES / "camera.png"), []
    for method in learning.METHODS:
        settings = learning.LearningSettings(method, samples=3000, rounds=3, atoms=64)
        (learned,) = deque(dictionaries.learn_from_files(frames, settings, None, silent), 1)
        for name in ("a.sgdict", "a.mat"):
            dictionaries.write_dictionary(folder / name, learned.dictionary)
            again = dictionaries.open_dictionary(folder / name)
            good.append(np.allclose(again.atoms, learned.dictionary.atoms, atol=1e-4))
        good.append(0 < learned.errors[-1] < 20)
    return all(good), f"{len(learning.METHODS)} learners, saved and opened again"


def _filling(folder: Path) -> tuple[bool, str]:
    pixels = read_image(SAMPLES / "camera.png").pixels
    scratch = Blemishes(PictureId(), (Daub(((20, 90), (220, 170)), 3),)).mask(pixels.shape)
    write_image(folder / "a.png", Image(np.where(scratch, 255, pixels)))
    image, _ = fill_frame(list_frames(folder / "a.png")[0], scratch, None, silent)
    error = np.abs(image.pixels - pixels.astype(int))[scratch].mean()
    return error < 12, f"a scratch is filled to within {error:.1f} grey levels"


def _digits(folder: Path) -> tuple[bool, str]:
    (frame,) = list_inputs([SAMPLES / "digits"])
    lines = read_frame(frame, PageChoices(), silent).text()
    return "604918273" in lines, f"read {' | '.join(lines)}"


def _handwritten_tables(folder: Path) -> tuple[bool, str]:
    """Read whole, and then through a template of its first row."""
    (frame,) = list_inputs([SAMPLES / "tables"])
    reading, blank = read_frame(frame, PageChoices(), silent), new_template(frame, silent)
    save_tables(folder / "table.xlsx", {frame: reading}, None)
    row = reading.lines()[0]
    corners = apply(reading.to_upright, np.vstack([each.corners or () for each in row]))
    template = replace(blank, fields=(FormField("Row", box_around(corners), 1, len(row)),))
    again = read_frame(frame, PageChoices(template=template), silent).text()
    return again == reading.text()[:1] == ["0412 12.50 +1.6 307"], f"read {' | '.join(again)}"


def _collections(folder: Path) -> tuple[bool, str]:
    found = load_collection([SAMPLES / "particles"])
    truths, splits = found.labels, SplitSettings(2)
    accuracy = split_trial(found.samples, truths, ClassifySettings(), splits).mean
    groups = cluster(found.samples, ClusterSettings()).labels
    others = [ClassifySettings("turned", method, "lda") for method in ("src", "kernel", "emod")]
    right = [accuracy, *(split_trial(found.samples, truths, each, splits).mean for each in others)]
    objectives = select_in(found, SelectSettings(splits=1), silent).objectives
    catalogue = index_folder(SAMPLES / "particles" / "stars")
    query = list_frames(catalogue.path(3))[0]
    first = catalogue.matches(similarities(catalogue, query), SearchSettings())[0][0]
    pure = len(set(zip(groups, truths, strict=True))) == len(set(truths))
    passed = min(right) > 0.8 and pure and objectives[-1] < objectives[0] and first == 3
    return passed, f"{accuracy:.0%} classified right; clustered, ranked and searched"


def _grouped_table(folder: Path) -> tuple[bool, str]:
    sizes = np.random.default_rng(0).normal(size=60) + np.arange(60) // 20 * 10
    rows = (f"{size:.2f},{2020 + at % 3}\n" for at, size in enumerate(sizes))
    (path := folder / "sizes.csv").write_text("size,year\n" + "".join(rows))
    found = cluster(load_collection([path]).samples, ClusterSettings())
    return np.array_equal(found.labels, np.arange(60) // 20), str(found)


def _change(folder: Path) -> tuple[bool, str]:
    """Through a video file, so that the video reader is tried too."""
    frames, path = tifffile.imread(SAMPLES / "change" / "synthetic motion.tif"), folder / "a.avi"
    codec, size = cv2.VideoWriter.fourcc(*"MJPG"), frames.shape[:0:-1]
    video = cv2.VideoWriter(str(path), cv2.CAP_OPENCV_MJPEG, codec, 10, size)
    for frame in frames:
        video.write(np.dstack([frame] * 3))
    video.release()
    footage, shares = Footage([path]), []
    for estimator in ESTIMATORS:
        run = simulated_run(footage, ChangeSettings(estimator, matrix="dpc"), silent)
        error, no_change = run.overall([run.figures(run.step(run.scored_from, silent))]) or (1, 1)
        shares.append(error / no_change)
    return shares[0] < 0.5 and max(shares) < 1, f"the error is {shares[0]:.2f} of “nothing changed”"


def _batch(folder: Path) -> tuple[bool, str]:
    plan, recipe = plan_stacks([write_sample_pairs(folder)]), FuseRecipe(FileFusionSettings())
    run = run_batch(recipe, plan, folder / "fused", BatchSettings(workers=2))
    notes = [outcome.note for _, outcome in run if outcome.status != "done"]
    made = len(list((folder / "fused").glob("*.png")))
    return made == PAIRS, " ".join([f"{made} pairs fused by two processes", *notes[:1]])


CHECKS: dict[str, Check] = {
    "Libraries": check_libraries,
    "Image files": _files,
    "Instrument files": _instrument_files,
    "Tables": _tables,
    "Fusion": _fusion,
    "Exposure brackets": _brackets,
    "Pan-sharpening": _pansharpening,
    "Thermal": check_thermal,
    "Volumes": check_sample,
    "Denoising": _denoising,
    "Dictionaries": _learning,
    "Filling": _filling,
    "Metallography": check_recognition,
    "Measuring": check_measuring,
    "Digits": _digits,
    "Handwritten tables": _handwritten_tables,
    "Collections": _collections,
    "Grouping a table": _grouped_table,
    "Pretrained descriptor": check_pretrained,
    "Comparing": check_comparing,
    "Change": _change,
    "Batch": _batch,
}
