"""Every job that reports progress, on synthetic input that is tiny or as large as users have it.

An entry of JOBS takes `Inputs`, prepares what the job needs, and returns a function of `progress`.
"""

from collections import deque
from dataclasses import dataclass, make_dataclass, replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import tifffile

from sparsegui.analysis.change.settings import (
    ESTIMATORS,
    ChangeSettings,
    CompareSettings,
    EstimateSettings,
    SweepSettings,
)
from sparsegui.analysis.collections.classification import settings as recognition
from sparsegui.analysis.collections.classification.evaluation import held_out_answers
from sparsegui.analysis.collections.clustering.grouping import Grouping, cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.analysis.denoising import settings as denoising
from sparsegui.analysis.dictionaries import settings as learning
from sparsegui.analysis.dictionaries.usage import code_image, error_curve
from sparsegui.analysis.digits import settings as digits
from sparsegui.analysis.digits.form.template import FormField
from sparsegui.analysis.fusion import settings as fusion
from sparsegui.analysis.metallography.mapping.painting import Imported, Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.analysis.metallography.recognition.validation import validate_library
from sparsegui.bundled import resource
from sparsegui.descriptors.samples import Samples
from sparsegui.files.images.reader import ImageRef, list_frames, read_image
from sparsegui.files.outputs import Guard
from sparsegui.gui.tabs.denoise.tab import DenoiseState
from sparsegui.progress import silent
from sparsegui.saved.kinds import bundled_digit_model, starter_library
from sparsegui.sparse.dictionary import bundled_dictionary
from sparsegui.workflows.change import runs
from sparsegui.workflows.change.comparing import compare_files
from sparsegui.workflows.change.device import recorded_run
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.change.runs import sweep_footage
from sparsegui.workflows.collections.classifying import classify_files, train_on
from sparsegui.workflows.collections.grouping import copy_groups
from sparsegui.workflows.collections.index_files import update_saved_index
from sparsegui.workflows.collections.loading import load_collection
from sparsegui.workflows.collections.selecting import select_in
from sparsegui.workflows.denoising import denoise_file
from sparsegui.workflows.dictionaries import learn_from_files
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.classifiers import classifier_for
from sparsegui.workflows.digits.examples import evaluate_digits, read_examples
from sparsegui.workflows.digits.pages import new_template, read_frame
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.metal.customer_report import customer_report
from sparsegui.workflows.metal.details import ReportOrder
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.labels import with_labels
from sparsegui.workflows.metal.libraries import library_from
from sparsegui.workflows.metal.measuring import Inquiry, _prepared
from sparsegui.workflows.metal.study import PhaseStudy
from sparsegui.workflows.project.saving import Project
from sparsegui.workflows.settings import FileFusionSettings

SAMPLES, SHIFTS = resource("samples"), count(1)
IRON = SAMPLES / "metal" / "library" / "synthetic ductile iron" / "synthetic ductile iron 1.jpg"


@dataclass
class Inputs:
    """Large: 24 megapixels, a 12-megapixel page, 3,000 images, 20,000 rows, and full HD."""

    folder: Path
    large: bool

    def size(self, small, large):
        return large if self.large else small

    def new_folder(self):
        (folder := self.folder / f"out {len(list(self.folder.iterdir()))}").mkdir()
        return folder

    def saved(self, name, pixels):
        tifffile.imwrite(self.folder / name, pixels)
        return list_frames(self.folder / name)[0]

    def filled(self, path):
        """The picture repeated or cut to size."""
        pixels, (height, width) = read_image(path).pixels, self.size((72, 96), (4000, 6000))
        return np.pad(pixels, [(0, height), (0, width), (0, 0)][: pixels.ndim], "wrap")[
            :height, :width
        ]

    @cached_property
    def photo(self):
        pixels = self.filled(SAMPLES / "synthetic_near.jpg")
        grain = np.random.default_rng(0).integers(0, 5000, pixels.shape, np.uint16)
        return self.saved("photo.tif", pixels * np.uint16(230) + grain)

    @cached_property
    def pair(self):
        names = "synthetic_near", "synthetic_far"
        return [self.saved(f"{at}.tif", self.filled(SAMPLES / f"{at}.jpg")) for at in names]

    @cached_property
    def field(self):
        return Field(self.saved("field.tif", self.filled(IRON)))

    @cached_property
    def labels(self):
        levels = cv2.blur(self.field.frame.read().pixels, (3, 3))
        return (levels < np.quantile(levels[:99, :99], 0.2)).astype(np.uint8)

    @cached_property
    def work(self):
        strokes = np.full(self.labels.shape, 255, np.uint8)
        strokes[:900:8, :900] = self.labels[:900:8, :900]
        painting = Painting().with_phase("bright").with_phase("dark")
        return PhaseWork(
            painting.with_mark(
                self.field.key, strokes.shape, Imported.of(strokes), self.field.frame.identify()
            )
        )

    @cached_property
    def model(self):
        return PhaseStudy(self.work).validated_model()

    @cached_property
    def page(self):
        pixels = read_image(SAMPLES / "digits" / "synthetic form.jpg").pixels
        pixels = cv2.resize(pixels, (4000, 3000)) if self.large else pixels[::3, ::3][:150]
        return self.saved("page.tif", pixels)

    @cached_property
    def examples(self):
        model, paths = bundled_digit_model(), [self.folder / f"{at}-ubyte" for at in "ab"]
        rows = np.random.default_rng(0).integers(len(model.labels), size=self.size(30, 10_000))
        for path, array in zip(paths, (model.glyphs[rows], model.labels[rows]), strict=True):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            path.write_bytes(header + array.tobytes())
        return paths

    @cached_property
    def classes(self):
        random, files = np.random.default_rng(0), sorted((SAMPLES / "particles").glob("*/*"))
        for number, path in enumerate(self.size(files[:36:4], files * 50)):
            (folder := self.folder / "classes" / path.parent.name).mkdir(
                exist_ok=True, parents=True
            )
            pixels = np.roll(read_image(path).pixels, random.integers(-9, 9, 2), (0, 1))
            grain = random.integers(0, 16, pixels.shape, np.uint8)
            cv2.imwrite(str(folder / f"{number}.jpg"), cv2.add(pixels, grain))
        return self.folder / "classes"

    @cached_property
    def table(self):
        rows, columns = self.size((24, 16), (20_000, 100))
        random, labels = np.random.default_rng(0), np.arange(rows) % 3
        values = (
            random.normal(size=(rows, columns)) + 0.3 * random.normal(size=(3, columns))[labels]
        )
        header = ",".join([*(f"x{at}" for at in range(columns)), "class"])
        path = self.folder / "table.csv"
        np.savetxt(path, np.column_stack([values, labels]), "%.5g", ",", header=header, comments="")
        return path

    @cached_property
    def _collections(self):
        return {}

    def collection(self, source):
        """With nothing described yet."""
        if source not in self._collections:
            self._collections[source] = load_collection([getattr(self, source)])
        found = self._collections[source]
        return replace(found, samples=Samples.of(found.samples.data, found.samples.columns))

    @cached_property
    def video(self):
        path, size = self.folder / "video.avi", self.size((32, 24), (1920, 1080))
        codec = cv2.VideoWriter.fourcc(*"MJPG")
        video = cv2.VideoWriter(str(path), cv2.CAP_OPENCV_MJPEG, codec, 10, size)
        frames = tifffile.imread(SAMPLES / "change" / "synthetic motion.tif")
        for frame in frames[: self.size(3, None)]:
            video.write(np.dstack([cv2.resize(frame, size)] * 3))
        video.release()
        return path


def _fuse(method, inputs):
    return partial(
        FusionFiles(inputs.pair).fuse, FusionRequest(FileFusionSettings("focus", method))
    )


def _denoise(method, inputs):
    return partial(denoise_file, inputs.photo, denoising.DenoiseSettings(method), None, None)


def _learn(method, inputs):
    few = inputs.size({"samples": 1000, "rounds": 2, "atoms": 32, "clusters": 2}, {})
    frames, settings = [inputs.photo], learning.LearningSettings(method, **few)
    return lambda progress: deque(learn_from_files(frames, settings, None, progress), 0)


def _inspect(function, inputs):
    grey = inputs.photo.read().pixels[..., 1] / np.float32(257)
    return partial(function, bundled_dictionary("general"), grey, *[8] * (function is code_image))


def _library(inputs):
    """Of new pictures each time, since one whose description is cached reports less."""
    library, pixels = inputs.new_folder(), inputs.field.frame.read().pixels
    for name in "ab":
        (library / name).mkdir()
        tifffile.imwrite(library / name / "1.tif", np.roll(pixels, next(SHIFTS), axis=1))
    return partial(library_from, library)


def _validate(inputs):
    library = starter_library()
    few = [each for label in library.classes[:2] for each in library.of_class(label)[:2]]
    return partial(validate_library, inputs.size(replace(library, references=few), library), "best")


def _labels(inputs):
    pairs = {inputs.field: inputs.saved("labels.tif", inputs.labels).path}
    return partial(with_labels, Painting(), pairs)


def _measure(key, inputs, **chosen):
    question = QUESTIONS[key]
    study = PhaseStudy(replace(inputs.work, model=inputs.model)) if question.painted else None
    inquiry = Inquiry(question, question.settings(**chosen), study)
    _prepared.cache_clear()

    def job(progress):
        measured = inquiry.measure_all([inputs.field], progress, [])
        customer_report(inquiry, measured, ReportOrder(), [], progress)

    return job


def _read_page(inputs):
    """Large, it also prepares a model that has not been used before."""
    classifier_for(bundled_digit_model(), "best")
    model = inputs.size(bundled_digit_model(), replace(bundled_digit_model()))
    return partial(read_frame, inputs.page, PageChoices(model))


def _read_form(inputs):
    blank = new_template(inputs.page, silent)
    height, width = blank.picture.shape
    whole = FormField("Lines", (0, height // 2, width, height // 2), 3, 1)
    return partial(read_frame, inputs.page, PageChoices(template=replace(blank, fields=(whole,))))


def _evaluate_digits(method, inputs):
    model = inputs.size(bundled_digit_model().first_of_each(3), replace(bundled_digit_model()))
    return partial(evaluate_digits, read_examples(inputs.examples), model, method)


def _classify(source, inputs, **chosen):
    found, settings = inputs.collection(source), recognition.ClassifySettings(**chosen)

    def job(progress):
        classify_files(train_on(found, settings, progress)[0], found.paths, progress)

    return job


def _hold_out(inputs):
    found = inputs.collection("table")
    return partial(held_out_answers, found.samples, found.labels, recognition.ClassifySettings())


def _cluster(source, method, inputs):
    return partial(cluster, inputs.collection(source).samples, ClusterSettings(3, method))


def _copy(inputs):
    found = inputs.collection("classes")
    groups = Grouping(np.zeros(len(found.names), int), np.ones((len(found.names), 1)), "pixels", "")
    return partial(copy_groups, found, groups, inputs.new_folder(), {})


def _simulate(estimator, inputs):
    video, folder = inputs.video, inputs.new_folder()
    settings = ChangeSettings(estimator, matrix=inputs.size("dpc", "optimal"))

    def job(progress):
        runs.export_run(
            runs.simulated_run(Footage([video], progress), settings, progress),
            folder,
            Guard([], True),
            progress,
        )

    return job


def _compare(inputs):
    return partial(compare_files, *(frame.path for frame in inputs.pair), CompareSettings())


def _sweep(inputs):
    settings, choice = (
        ChangeSettings("l2", matrix="dpc"),
        SweepSettings("snr", inputs.size("matrix", "estimator")),
    )
    arguments = Footage([inputs.video]), settings, choice
    return lambda progress: deque(sweep_footage(*arguments, progress), 0)


def _estimate(inputs):
    random, paths = np.random.default_rng(0), [inputs.folder / f"{at}.npy" for at in "ab"]
    np.save(paths[0], random.normal(size=(5, *inputs.size((3, 4), (135, 240)), 16)))
    np.save(paths[1], random.normal(size=(16, 64)))
    run = partial(recorded_run, *paths, None, EstimateSettings())
    return lambda progress: deque(runs.steps_of(run(), progress), 0)


def _save_project(inputs, path=None):
    state = make_dataclass("State", [("images", list[ImageRef])])(
        inputs.collection("classes").frames
    )
    return partial(Project().save, path or inputs.new_folder() / "a.sgproj", {"denoise": state}, {})


def _open_project(inputs):
    _save_project(inputs, path := inputs.folder / "a.sgproj")(silent)
    return lambda progress: Project.read(path, inputs.folder, progress).unpack(
        {"denoise": DenoiseState}, progress
    )


JOBS = {
    **{f"fuse {at}": partial(_fuse, at) for at in fusion.METHODS},
    **{f"denoise {at}": partial(_denoise, at) for at in denoising.METHODS},
    **{f"dictionary {at}": partial(_learn, at) for at in learning.METHODS},
    "dictionary usage": partial(_inspect, code_image),
    "dictionary curve": partial(_inspect, error_curve),
    "metal library": _library,
    "metal validate": _validate,
    "metal labels": _labels,
    "metal train": lambda inputs: PhaseStudy(inputs.work).validated_model,
    **{f"metal {each.command}": partial(_measure, key) for key, each in QUESTIONS.items()},
    "metal boundaries": partial(_measure, "phases", boundaries=True),
    "digits page": _read_page,
    "digits form": _read_form,
    "digits examples": lambda inputs: partial(read_examples, inputs.examples),
    **{f"digits {at}": partial(_evaluate_digits, at) for at in digits.METHODS},
    "open images": lambda inputs: partial(load_collection, [inputs.classes]),
    "open table": lambda inputs: partial(load_collection, [inputs.table]),
    "classify images": partial(_classify, "classes"),
    "classify rotation": partial(_classify, "classes", method="rotation"),
    **{
        f"classify {at}": partial(_classify, "table", method=at)
        for at in ("auto", "src", "kernel", "emod")
    },
    **{
        f"classify {at}": partial(_classify, "table", method="src", projection=at)
        for at in ("lpp", "spp", "lifospd")
    },
    "classify held out": _hold_out,
    **{
        f"select {name}": lambda inputs, source=source: partial(
            select_in, inputs.collection(source), SelectSettings(splits=1)
        )
        for name, source in (("pixels", "classes"), ("columns", "table"))
    },
    "cluster images": partial(_cluster, "classes", "best"),
    "cluster rows": partial(_cluster, "table", "best"),
    "cluster subspace": partial(_cluster, "table", "subspace"),
    "cluster copies": _copy,
    "search index": lambda inputs: partial(
        update_saved_index, inputs.classes, None, inputs.new_folder() / "a.sgindex"
    ),
    **{f"change {at}": partial(_simulate, at) for at in ESTIMATORS},
    "change compare": _compare,
    "change sweep": _sweep,
    "change estimate": _estimate,
    "project save": _save_project,
    "project open": _open_project,
}
