"""Reading cheques and photos, and pictures without digits: python -m benchmarks.pages

Constants were chosen on every other cheque and scene, from the first, and on the two photos.
"""

import csv
from difflib import SequenceMatcher

import numpy as np

from benchmarks.datasets import DIGITS, SHARED
from sparsegui import read_image
from sparsegui.analysis.digits.classifier import classifier_for
from sparsegui.analysis.digits.page.reader import read_page
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.saved.kinds import bundled_digit_model


def amounts():
    digits = {}
    for row in csv.DictReader((DIGITS / "cheques" / "truth.csv").read_text().splitlines()):
        digits.setdefault(row["file"], []).append(
            (int(row["x"]) + int(row["width"]) / 2, row["digit"])
        )
    return {
        DIGITS / "cheques" / name: "".join(d for _, d in sorted(digits[name]))
        for name in sorted(digits)
    }


def photos():
    rows = csv.DictReader(
        (DIGITS / "photos" / "truth.tsv").read_text().splitlines(), delimiter="\t"
    )
    return {DIGITS / "photos" / row["file"]: row["rows_top_to_bottom"].split() for row in rows}


@serial_blas()
def read_all(paths, model):
    classifier = classifier_for(model, "best")
    return dict(
        zip(
            paths,
            parallel_map(lambda path: read_page(read_image(path).pixels, classifier), paths),
            strict=True,
        )
    )


def digits_of(reading):
    return "".join(reading.text()).replace(" ", "")


def report(title, readings, truths):
    right = np.array([digits_of(each) == truths[path] for path, each in readings.items()])
    passed = np.array([bool(each.lines) and not each.open for each in readings.values()])
    print(
        f"{title}: {right.mean():.1%} of {len(right)} amounts are right; {passed.sum()} have no "
        f"flag, and {np.sum(passed & ~right)} of those are wrong"
    )


def corrected(model, readings, truths):
    """As a user would: every box that is one digit is accepted or corrected, and learned."""
    lessons = []
    for path, reading in readings.items():
        glyphs = [symbol.glyph for _, symbol in reading.symbols()]
        for _, start, stop, first, last in SequenceMatcher(
            None, digits_of(reading), truths[path]
        ).get_opcodes():
            if stop - start == last - first:
                lessons += zip(glyphs[start:stop], map(int, truths[path][first:last]), strict=True)
    return model.with_examples(*map(np.array, zip(*lessons, strict=True)))


def main():
    model, truths = bundled_digit_model(), amounts()
    readings = read_all(list(truths), model)
    report("All cheques", readings, truths)
    halves = [dict(list(readings.items())[start::2]) for start in (0, 1)]
    for title, half, other in (("Tuning half", *halves), ("Held-out half", *halves[::-1])):
        report(title, half, truths)
        report(
            "  after learning the other",
            read_all(list(half), corrected(model, other, truths)),
            truths,
        )
    for path, reading in read_all(list(expected := photos()), model).items():
        right = [line.replace(" ", "") for line in reading.text()] == expected[path]
        print(f"{path.name}: {'all right' if right else reading.text()}; {reading.summary()}")
    scenes = sorted((SHARED / "data" / "collections" / "scene15").glob("*/*"))[1::2]
    invented = [each for each in read_all(scenes, model).values() if each.lines]
    print(
        f"Held-out scenes: digits on {len(invented)} of {len(scenes)}; "
        f"{sum(not each.open for each in invented)} without a flag"
    )


if __name__ == "__main__":
    main()
