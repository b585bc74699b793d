"""Letting the other cells of a column say which reading of a cell is likely."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sparsegui.analysis.digits.page.outputs import STRUCK, WORD

Texts = dict[str, float]
Shape = tuple[object, ...]

NUMBER = re.compile(r"([-+]?)(?=[\d.,])(\d*)((?:[-.,/:]\d+)*)")
UNSEEN = 0.15  # a shape that no other cell has counts as so much of one
LOST_POINT = 0.03  # the chance that a point which belongs there cannot be seen
NO_NUMBER = 0.3  # the prior of a word, a dash or nothing, beside the commonest shape's


def is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and bool(NUMBER.fullmatch(text))


def shapes_of(text: str) -> tuple[Shape, Shape, Shape]:
    """What follows its whole part; how long that is; and whether it has a sign."""
    found = NUMBER.fullmatch(text)
    assert found
    rest = re.sub(r"\d", "9", found[3].replace(",", "."))
    return (rest,), (rest, len(found[2])), (bool(found[1]),)


def in_column(cells: Sequence[Texts]) -> list[Texts]:
    """Each cell's texts with their probabilities in the light of the rest, the likeliest first."""
    cells = [*map(_tidied, cells)]
    point = max(".,", key=lambda sign: sum(p for at in cells for t, p in at.items() if sign in t))
    cells = [_with_point(each, point) for each in cells]
    tallies = [_tally(each) for each in cells]
    whole: Counter[tuple[int, Shape]] = Counter()
    for each in tallies:
        whole.update(each)
    return [_weighed(cell, whole - own, point) for cell, own in zip(cells, tallies, strict=True)]


def _tidied(texts: Texts) -> Texts:
    """What is no number is a word, struck out, a dash or nothing."""
    tidy: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        bare = text.rstrip(".,-") or ("-" if text.startswith("-") else "")
        tidy[bare if is_number(bare) or bare in ("", "-", STRUCK) else WORD] += share
    return tidy


def _with_point(texts: Texts, point: str) -> Texts:
    """A column has one decimal sign, and a number with just one cannot show which."""
    alike: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        alike[re.sub("[.,]", point, text) if len(re.findall("[.,]", text)) == 1 else text] += share
    return alike


def _tally(texts: Texts) -> Counter[tuple[int, Shape]]:
    tally: Counter[tuple[int, Shape]] = Counter()
    for text in filter(is_number, texts):
        tally.update(dict.fromkeys(enumerate(shapes_of(text)), texts[text]))
    return tally


def _weighed(texts: Texts, others: Counter[tuple[int, Shape]], point: str) -> Texts:
    most = [max((n for (at, _), n in others.items() if at == kind), default=0) for kind in range(3)]
    usual = next((shape[0] for (at, shape), n in others.items() if not at and n == most[0]), "")
    texts = defaultdict(float, texts)
    if isinstance(usual, str) and re.fullmatch(r"\.9+", usual):
        for text in [each for each in texts if each.isdigit() and len(each) >= len(usual) - 1]:
            cut = len(text) + 1 - len(usual)
            texts[text[:cut] + point + text[cut:]] += LOST_POINT * texts[text]

    def prior(text: str) -> float:
        if not is_number(text):
            return NO_NUMBER
        rest, length, sign = (
            (others[at] + UNSEEN) / (most[at[0]] + UNSEEN) for at in enumerate(shapes_of(text))
        )
        if re.match(r"-0\d", text):  # more likely a line that fills the cell
            rest /= 100
        return float(rest * (length * sign) ** 0.5)

    weighed = {text: share * prior(text) for text, share in texts.items()}
    total = sum(weighed.values()) + 0.1 * max(1e-9, 1 - sum(texts.values()))
    return {at: weighed[at] / total for at in sorted(weighed, key=lambda at: -weighed[at])}
