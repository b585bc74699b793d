"""Reading real tables from the whole picture: python -m benchmarks.tables"""

import runpy
from collections import Counter
from types import SimpleNamespace

import numpy as np

from benchmarks.datasets import DIGITS, SHARED
from sparsegui import read_image, read_table

TABLES = DIGITS / "tables"
OTHERS = "daily_1890", "daily_1931", "frome_1900", "weather_1862"


def table_scorer():
    return SimpleNamespace(**runpy.run_path(str(SHARED / "tools" / "table_metrics.py")))


def counts_of(path, change=np.asarray):
    scorer, grids = table_scorer(), read_table(change(read_image(path).pixels))
    rows = [
        [{"text": at.text, "flagged": at.flagged} for at in row]
        for each in grids[:1]
        for row in each.rows
    ]
    return Counter(scorer.score(rows, scorer.read_truth(path.with_suffix(".tsv"))))


def report(name, counts):
    cells, sure = counts["cells"], counts["sure"]
    flagged = max(0, 1 - sure / cells)
    print(
        f"{name:<14}{counts['right'] / cells:6.1%} of {cells} right; {flagged:.0%} "
        f"flagged; {counts['silently_wrong']} of {sure} unflagged are wrong"
    )


def main():
    found = {at: counts_of(TABLES / f"{at}.jpg") for at in ("rainfall", *OTHERS, "signed")}
    found["tally"] = sum(map(counts_of, sorted(TABLES.glob("tally/*.jpg"))), Counter())
    for name, counts in found.items():
        report(name, counts)
    report("the four", sum((found[name] for name in OTHERS), Counter()))
    report("all", sum(found.values(), Counter()))


if __name__ == "__main__":
    main()
