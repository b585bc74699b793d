"""Microstructure recognition: the fixed UHCS splits, small crops, strangers and magnifications.

Run: python -m benchmarks.recognition [uhcs|starter|magnifications]
It uses the pretrained descriptor if that is there; SPARSEGUI_MODELS=/nowhere runs without.
Constants were chosen on every other image of each class, from the first.
"""

import json
import sys
from collections import Counter
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from skimage import data
from skimage.feature import local_binary_pattern
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.datasets import METAL
from sparsegui import read_image
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.recognition.descriptors import describe
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.imaging.image import Image
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.saved.kinds import starter_library

PHOTOS = "chelsea astronaut coffee camera rocket text page coins moon brick".split()  # noqa: SIM905


def reference(name, pixels):
    found = describe(prepare_micrograph(Image(pixels), name), pretrained=has_weights())
    return Reference(name, name.split("/")[0], found)


def light_micrographs():
    patterns = "grains/steels/*/*", "optical/steels/*", "optical/ductile_iron/*/*", "optical/*.jpg"
    paths = [
        path for each in (*patterns, "optical/inclusions/images/*") for path in METAL.glob(each)
    ]
    return {path.name: read_image(path).pixels for path in sorted(paths)}


def shares(verdicts):
    return ", ".join(
        f"{at} {verdicts.count(at) / len(verdicts):.1%}" for at in sorted(set(verdicts))
    )


def references_of(pictures):
    return dict(
        zip(pictures, parallel_map(lambda n: reference(n, pictures[n]), pictures), strict=True)
    )


def patterns(pixels):
    codes = [local_binary_pattern(pixels, 8 * r, r, "uniform").astype(int) for r in (1, 2, 3)]
    return np.concatenate([np.bincount(each.ravel(), minlength=26) / each.size for each in codes])


def score(title, references, splits, method="best", strangers=()):
    tuned_on = {
        name
        for label in {each.label for each in references.values()}
        for name in sorted(n for n, each in references.items() if each.label == label)[::2]
    }
    rows, refused = [], []
    for split in splits:
        library = Library().with_references(references[name] for name in split["train"])
        recogniser = Recogniser(library, method)
        for name in split["test"]:
            found = recogniser.recognise(references[name].description)
            rows.append((found.label == references[name].label, name in tuned_on, found.verdict))
        refused += [recogniser.recognise(each.description).verdict for each in strangers]
    right, tuned, verdicts = map(np.array, zip(*rows, strict=True))
    sure = verdicts == "sure"
    print(
        f"{title:<28}{method:<6} {right.mean():.1%}; "
        f"on images not tuned on {right[~tuned].mean():.1%}; "
        f"sure of {sure.mean():.0%} and right on {right[sure].mean():.1%} of those; "
        f"unlike {np.mean(verdicts == 'unlike'):.1%}"
        + (f"; strangers {shares(refused)}" if refused else "")
    )


def score_peer(title, pictures, splits):
    features, right = {name: patterns(each) for name, each in pictures.items()}, []
    for split in splits:
        (train, known), (test, truth) = (
            ([features[n] for n in split[part]], [n.split("/")[0] for n in split[part]])
            for part in ("train", "test")
        )
        peer = make_pipeline(StandardScaler(), SVC(C=10)).fit(train, known)
        right += list(peer.predict(test) == truth)
    print(f"{title:<28}LBP and SVM {np.mean(right):.1%}")


def other_textures():
    """Three 128-pixel crops a texture to learn from, and the rest turned a quarter to test."""
    sources = {name: getattr(data, name)() for name in ("brick", "grass", "gravel")}
    sources["superalloy"] = read_image(min((METAL / "super_seg" / "images").iterdir())).pixels
    pictures = {
        f"{name}/{at:02}": np.rot90(
            pixels[at // 4 * 128 :, at % 4 * 128 :][:128, :128], int(at > 2)
        )
        for name, pixels in sources.items()
        for at in range(16)
    }
    train = [name for name in pictures if int(name[-2:]) < 3]
    return pictures, [{"train": train, "test": [name for name in pictures if name not in train]}]


def uhcs():
    folder = METAL / "uhcs"
    pictures = {
        path.relative_to(folder).as_posix(): read_image(path).pixels for path in folder.glob("*/*")
    }
    references = references_of(pictures)
    strangers = {name: getattr(data, name)() for name in PHOTOS} | light_micrographs()
    strangers = references_of(strangers).values()
    splits = {
        name: json.loads((METAL / "splits" / f"uhcs_{name}.json").read_text())
        for name in ("10_a_class", "by_specimen")
    }
    for name, each in splits.items():
        score(name, references, each, strangers=strangers)
        score(name, references, each, "paper")
        score_peer(name, {name: pixels[:484] for name, pixels in pictures.items()}, each)
    crops = {name: pixels[178:306, 258:386] for name, pixels in pictures.items()}
    others = {
        "10_a_class, 128 px": (crops, splits["10_a_class"]),
        "other textures": other_textures(),
    }
    for title, (pictures, each) in others.items():
        score(title, references_of(pictures), each)
        score_peer(title, pictures, each)


def starter():
    recogniser = Recogniser(starter_library())
    photos = {name: getattr(data, name)() for name in PHOTOS}
    for title, pictures in ("light micrographs", light_micrographs()), ("photographs", photos):
        found = [recogniser.recognise(at.description) for at in references_of(pictures).values()]
        print(f"Starter, {len(found)} {title}: {shares([each.verdict for each in found])}")


def magnifications():
    """Four steels: two fields of each to learn from, and three others, enlarged or reduced."""
    steels = {at.stem: read_image(at).pixels for at in sorted(METAL.glob("optical/steels/*"))}
    known = {f"{at}/{top}": steels[at][top : top + 480, :640] for at in steels for top in (0, 480)}
    references = [replace(each, pixel_size=1) for each in references_of(known).values()]
    recogniser = Recogniser(Library().with_references(references))
    for zoom, sized in product((0.4, 1, 2.5, 4), (False, True)):
        answers = []
        for (name, pixels), top in product(steels.items(), (0, 240, 480)):
            field = pixels[top:, 640:][: round(480 / zoom), : round(640 / zoom)]
            how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
            image = Image(cv2.resize(field, None, fx=zoom, fy=zoom, interpolation=how))
            scale = Adjustment(pixel_size=1 / zoom if sized else None)
            found = recogniser.recognise_micrograph(prepare_micrograph(image, name, scale))
            answers.append(f"{found.verdict} and {'right' if found.label == name else 'wrong'}")
        print(f"{zoom}×, size {'known' if sized else 'unknown'}: {dict(Counter(answers))}")


if __name__ == "__main__":
    for part in (uhcs, starter, magnifications):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with serial_blas():
                part()
