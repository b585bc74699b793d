"""Letting the other cells of a column say which reading of a cell is likely."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sparsegui.analysis.digits.page.outputs import STRUCK, WORD
from sparsegui.analysis.digits.settings import AUTO, FREE

Texts = dict[str, float]
NumberShape = tuple[object, ...]

NUMBER = re.compile(r"([-+]?)(?=[\d.,])(\d*)((?:[-.,/:]\d+)*)")
DATE, DATED = re.compile(r"[0-3]?\d/[0-3]?\d/(19|20)?\d\d"), 10  # and the odds that it gains
POINTED = re.compile(r"[-+]?\d{1,3}([.,])\d{3}(\1\d{3})+(.\d+)?|[0-3]?\d\.[01]?\d\.(19|20)?\d\d")
UNSEEN = 0.15  # a shape that no other cell has counts as so much of one
LOST_POINT = 0.03  # the chance that a point which belongs there cannot be seen
ADDED = 3  # the best odds for a point that was not seen, so that it is flagged
NO_NUMBER = 0.3  # the prior of a word, a dash or nothing, beside the commonest shape's
OTHER_POINT = 0.1  # the prior of a comma among points, or the other way round
SETTLED = 3  # times as many cells with one decimal sign: the column then has no other
THOUSANDS = re.compile(r"[.,]\d{3}$")  # where the other sign may mean something else
UNWRITTEN_POINT, STRAY_POINT, MISFIT = 0.5, 0.03, 0.01  # priors under a format that was set


def is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and bool(NUMBER.fullmatch(text))


def may_be_several(text: str) -> bool:
    """Whether a text has two points that part neither thousands nor a date."""
    return max(map(text.count, ".,")) > 1 and not POINTED.fullmatch(text)


def shapes_of(text: str) -> tuple[NumberShape, NumberShape, NumberShape]:
    """What follows its whole part; how long that is; and whether it has a sign."""
    found = NUMBER.fullmatch(text)
    assert found
    rest = re.sub(r"\d", "9", found[3].replace(",", "."))
    return (rest,), (rest, len(found[2])), (bool(found[1]),)


def fits(text: str, format: str) -> bool:
    if format in (AUTO, FREE) or not is_number(text):
        return True
    return shapes_of(text)[0] == ("" if format == "0" else "." + "9" * int(format),)


def usual_shape(texts: Sequence[str]) -> str:
    """Such as 0.00, if most of the numbers end alike."""
    endings = Counter(shapes_of(each)[0][0] for each in texts if is_number(each))
    ending, count = max(endings.items(), key=lambda each: each[1], default=("", 0))
    return "0" + str(ending).replace("9", "0") if count > max(1, endings.total() / 2) else ""


def in_column(cells: Sequence[Texts], format: str = AUTO) -> list[Texts]:
    """Each cell's texts with their probabilities in the light of the rest, the likeliest first."""
    uses = {at: sum(p for each in cells for t, p in each.items() if at in t) for at in ".,"}
    point = max(uses, key=uses.__getitem__)
    settled = uses[point] >= SETTLED * max(1, min(uses.values()))
    other = 1 if format == FREE else 0 if settled else OTHER_POINT
    cells = [_with_point(tidied(each), point, other) for each in cells]
    if format != AUTO:
        return [_in_format(each, format, point) for each in cells]
    tallies = [_tally(each) for each in cells]
    whole: Counter[tuple[int, NumberShape]] = Counter()
    for each in tallies:
        whole.update(each)
    return [_weighed(cell, whole - own, point) for cell, own in zip(cells, tallies, strict=True)]


def tidied(texts: Texts) -> Texts:
    """What is no number is a word, struck out, a dash or nothing."""
    tidy: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        bare = text.rstrip(".,-") or ("-" if text.startswith("-") else "")
        tidy[bare if is_number(bare) or bare in ("", "-", STRUCK) else WORD] += share
    return tidy


def _with_point(texts: Texts, point: str, other: float) -> Texts:
    """Whether a decimal sign is a point or a comma is no doubt about the number."""
    if any(THOUSANDS.search(text) for text, share in texts.items() if share > 0.5):
        other = max(other, OTHER_POINT)
    sign = max(
        sorted(".,", key=point.__ne__),
        key=lambda at: (1 if at == point else other) * sum(p for t, p in texts.items() if at in t),
    )
    alike: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        alike[re.sub("[.,]", sign, text) if len(re.findall("[.,]", text)) == 1 else text] += share
    return alike


def _pointed(text: str, decimals: int, point: str) -> str:
    bare = re.sub("[.,]", "", text)
    return f"{bare[:-decimals]}{point}{bare[-decimals:]}" if decimals else bare


def _in_format(texts: Texts, format: str, point: str) -> Texts:
    weighed: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        if fits(text, format):
            weighed[text] += share * (1 if is_number(text) else NO_NUMBER)
            continue
        weighed[text] += MISFIT * share
        if is_number(mended := _pointed(text, int(format), point)) and fits(mended, format):
            if not re.search("[.,]", text):
                weighed[mended] += UNWRITTEN_POINT * share
            elif format == "0":
                weighed[mended] += STRAY_POINT * share
    return _normalised(weighed, texts)


def _normalised(weighed: Texts, texts: Texts) -> Texts:
    """What the search dropped counts a little too."""
    total = sum(weighed.values()) + 0.1 * max(1e-9, 1 - sum(texts.values()))
    return {at: weighed[at] / total for at in sorted(weighed, key=lambda at: -weighed[at])}


def _tally(texts: Texts) -> Counter[tuple[int, NumberShape]]:
    tally: Counter[tuple[int, NumberShape]] = Counter()
    for text in filter(is_number, texts):
        tally.update(dict.fromkeys(enumerate(shapes_of(text)), texts[text]))
    return tally


def _weighed(texts: Texts, others: Counter[tuple[int, NumberShape]], point: str) -> Texts:
    most = [max((n for (at, _), n in others.items() if at == kind), default=0) for kind in range(3)]
    usual = next((shape[0] for (at, shape), n in others.items() if not at and n == most[0]), "")

    def prior(text: str) -> float:
        if not is_number(text):
            return NO_NUMBER
        rest, length, sign = (
            (others[at] + UNSEEN) / (most[at[0]] + UNSEEN) for at in enumerate(shapes_of(text))
        )
        if re.match(r"-0\d", text):  # more likely a line that fills the cell
            rest /= 100
        if DATE.fullmatch(text):  # its strokes look like ones
            rest *= DATED
        return float(rest * (length * sign) ** 0.5)

    weighed = defaultdict(float, {text: share * prior(text) for text, share in texts.items()})
    if isinstance(usual, str) and re.fullmatch(r"\.9+", usual):
        for text in [each for each in texts if each.isdigit() and len(each) >= len(usual) - 1]:
            pointed = _pointed(text, len(usual) - 1, point)
            weighed[pointed] += texts[text] * min(LOST_POINT * prior(pointed), ADDED * prior(text))
    return _normalised(weighed, texts)
