"""Accuracy of microstructure recognition on the fixed UHCS splits, and on small crops.

Run: python -m benchmarks.recognition
Constants were chosen on every other image of each class, from the first.
"""

import json

import numpy as np
from skimage import data
from skimage.feature import local_binary_pattern
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.datasets import METAL
from sparsegui import read_image
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.recognition.descriptors import describe
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.imaging.image import Image
from sparsegui.parallel import parallel_map, serial_blas

PHOTOS = "chelsea astronaut coffee camera rocket text page coins moon brick".split()  # noqa: SIM905


def reference(name, pixels):
    return Reference(name, name.split("/")[0], describe(prepare_micrograph(Image(pixels), name)))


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
        refused += [
            recogniser.recognise(each.description).verdict == "unlike" for each in strangers
        ]
    right, tuned, verdicts = map(np.array, zip(*rows, strict=True))
    sure = verdicts == "sure"
    print(
        f"{title:<28}{method:<6} {right.mean():.1%}; "
        f"on images not tuned on {right[~tuned].mean():.1%}; "
        f"sure of {sure.mean():.0%} and right on {right[sure].mean():.1%} of those; "
        f"unlike {np.mean(verdicts == 'unlike'):.1%}"
        + (f"; photos called unlike {np.mean(refused):.0%}" if refused else "")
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


@serial_blas()
def main():
    folder = METAL / "uhcs"
    pictures = {
        path.relative_to(folder).as_posix(): read_image(path).pixels for path in folder.glob("*/*")
    }
    references = references_of(pictures)
    photos = [reference(name, getattr(data, name)()) for name in PHOTOS]
    splits = {
        name: json.loads((METAL / "splits" / f"uhcs_{name}.json").read_text())
        for name in ("10_a_class", "by_specimen")
    }
    for name, each in splits.items():
        score(name, references, each, strangers=photos)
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


if __name__ == "__main__":
    main()
