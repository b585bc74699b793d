"""Reading cheques, photos and forms, and pictures without digits: python -m benchmarks.pages

Constants were chosen on every other cheque, from the first, and on the photos and forms.
"""

import csv

import numpy as np

from benchmarks.datasets import DIGITS, SHARED
from sparsegui import read_image
from sparsegui.analysis.digits.table.grid import figures_of
from sparsegui.progress import silent
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.pages import read_pixels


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


def truths_in(folder, column):
    rows = csv.DictReader((folder / "truth.tsv").read_text().splitlines(), delimiter="\t")
    return {folder / row["file"]: row[column] for row in rows}


def photos():
    return {
        at: rows.split() for at, rows in truths_in(DIGITS / "photos", "rows_top_to_bottom").items()
    }


def read_all(paths, model=None):
    choices = PageChoices(model)
    return {at: read_pixels(read_image(at).pixels, choices, at.name, silent) for at in paths}


def digits_of(reading):
    return figures_of("".join(reading.text()))


def report(title, readings, truths):
    right = np.array([digits_of(each) == truths[path] for path, each in readings.items()])
    passed = np.array([bool(each.text()) and not each.open for each in readings.values()])
    print(
        f"{title}: {right.mean():.1%} of {len(right)} amounts are right; {passed.sum()} have no "
        f"flag, and {np.sum(passed & ~right)} of those are wrong"
    )


def corrected(readings, truths):
    """As a user would: every amount is accepted or corrected, and learned."""
    digits = [
        digit
        for path, reading in readings.items()
        for line in reading.lines()[:1]
        for digit in line[0].typed(truths[path]).digits
    ]
    lessons = [(at.glyph, int(at.text)) for at in digits if len(at.text) == 1 and at.read]
    return bundled_digit_model().with_examples(*map(np.array, zip(*lessons, strict=True)))


def main():
    readings = read_all(truths := amounts())
    report("All cheques", readings, truths)
    halves = [dict(list(readings.items())[start::2]) for start in (0, 1)]
    for title, half, other in (("Tuning half", *halves), ("Held-out half", *halves[::-1])):
        report(title, half, truths)
        report("  after learning the other", read_all(half, corrected(other, truths)), truths)
    for path, reading in read_all(expected := photos()).items():
        right = reading.text() == expected[path]
        print(f"{path.name}: {'all right' if right else reading.text()}; {reading.summary()}")
    for folder in sorted((DIGITS / "forms").iterdir()):
        for path, reading in read_all(expected := truths_in(folder, "truth")).items():
            numbers = expected[path].replace("|", " ").split()
            found = " ".join(reading.text()).split()
            right = sum(min(numbers.count(each), found.count(each)) for each in set(numbers))
            print(f"{path.name}: {right} of {len(numbers)} right; {reading.summary()}")
    scenes = sorted((SHARED / "data" / "collections" / "scene15").glob("*/*"))[1::2]
    invented = [each for each in read_all(scenes).values() if each.text()]
    sure = [at for at in invented if any(not c.flagged for line in at.lines() for c in line)]
    print(f"Scenes: digits on {len(invented)} of {len(scenes)}; without a flag on {len(sure)}")


if __name__ == "__main__":
    main()
