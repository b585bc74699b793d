"""Tables, free lines and forms."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from dice import chance, pick, spread

from page_scenes.hands import Hand, Writing, curve
from page_scenes.page import Page, RuleStyle, width_of
from page_scenes.wording import digits, number_format, word
from sparsegui.analysis.digits.page.entries import EntryKind
from sparsegui.analysis.digits.page.outputs import WORD

NOTHING = np.zeros((0, 4))


def table(page: Page) -> None:
    random, (width, height) = page.random, page.size
    pitch, crowded = spread(random, 1.2, 3.4), chance(random, 0.45)
    across, down = (RuleStyle(random) if chance(random, share) else None for share in (0.65, 0.8))
    rows = np.arange(random.uniform(-pitch, 0) + 3 * chance(random, 0.15), height + pitch, pitch)
    low = random.uniform(-0.1, 1) * (pitch / 2 - 0.42)  # how far below the middle people write
    hand, x = Hand(random, crowded), random.uniform(-3, 1)
    start, headed = x, chance(random, 0.25)
    while x < width:
        if chance(random, 0.25):
            hand = Hand(random, crowded)
        kind = random.random()
        fill = _labels if kind < (0.4 if x == start else 0.06) else _numbers
        wide = fill(page, hand, x, rows[headed:-1] + pitch / 2 + low, pitch, crowded, bool(down))
        if headed and len(rows):
            title = word(random) if chance(random, 0.6) else digits(random, pick(random, [1, 2, 4]))
            page.print(title, x + 0.3, rows[0] + pitch / 2, random.uniform(0.5, 0.8), wide - 0.6)
        if down and len(rows):
            for offset in (0, 0.2)[: 1 + chance(random, 0.08)]:
                page.rule((x - offset, rows[0]), (x - offset, height + 1), down)
        x += wide
    for y in rows:
        if style := RuleStyle(random) if chance(random, 0.06) else across:
            page.rule((start, y), (x, y), style)


def _labels(page: Page, _: Hand, x: float, rows: np.ndarray, pitch: float, *__: bool) -> float:
    random, numbered = page.random, chance(page.random, 0.4)
    size = min(random.uniform(0.55, 1.05), pitch / 1.7)
    wide = size * (random.uniform(3, 5) if numbered else random.uniform(6, 11))
    leader, led = RuleStyle(random), not numbered and chance(random, 0.5)
    leader.period, leader.duty = random.uniform(0.2, 0.55), 0.05
    number = number_format(random, 2) if chance(random, 0.25) else None
    for count, y in enumerate(rows - random.uniform(0, 0.3), int(random.integers(1, 30))):
        text = (number() if number else str(count)) if numbered else word(random)
        end = x + 0.5 + page.print(text, x + 0.5, y, size, wide - 0.8)
        if led and end + 1 < x + wide:
            page.rule((end + 0.3, y + size / 2), (x + wide - 0.2, y + size / 2), leader, False)
    return wide


def _numbers(
    page: Page, hand: Hand, x: float, rows: np.ndarray, pitch: float, crowded: bool, ruled: bool
) -> float:
    random, number = page.random, number_format(page.random, 9 if chance(page.random, 0.4) else 4)
    texts = [number() for _ in rows]
    written = [_adorned(page, hand, text) for text in texts]
    room = random.uniform(0.1, 0.7) if crowded else spread(random, 0.6, 4)
    led = chance(random, 0.13)  # lines fill the cells, so that nothing can be added
    wide = max(map(width_of, written), default=2) + room + random.uniform(1, 4) * led
    wide = max(wide, 1.8) if ruled else wide + 0.7 + 2 * max(0, hand.gap)
    filled, side = pick(random, [1, 1, 1, 0.9, 0.5, 0.25]), pick(random, [0.5, 0.5, 0.1, 0.9])
    dashed, wander = chance(random, 0.6), random.uniform(0.03, 0.16) * min(1, pitch - 0.9)
    for text, writing, y in zip(
        texts, written, rows + random.normal(0, wander, len(rows)), strict=True
    ):
        size, fate = float(np.exp(random.normal(0, 0.07))), random.random()
        spare = wide - size * width_of(writing) - (0 if ruled else 0.6 + 2 * max(0, hand.gap))
        left = x + spare * float(np.clip(random.normal(0.9 if led else side, 0.15), 0, 1))
        if not chance(random, filled):
            if led:
                ends = (x, y + random.normal(0.3, 0.2)), (x + wide, y + random.normal(-0.3, 0.2))
                page.draw(hand.inked(curve(*ends, 0.03)))
            else:
                _no_number(page, hand, x, y, wide, dashed)
        elif fate < 0.02:
            page.strike(hand, writing, left, y, size)
        else:
            page.put(writing, text, EntryKind.NUMBER, left, y, size)
            if fate < 0.05:
                _tick(page, hand, left + width_of(writing) + 0.1, y + random.normal(0, 0.3))
            elif fate < 0.07 and pitch > 1.9:
                page.put(Hand(random, True).write(text), text, EntryKind.NUMBER, left, y - 1, 0.55)
            if led and left - x > 1:
                level = y + random.normal(0.1, 0.17)
                ends = (x, level + random.normal(0, 0.1)), (left + random.normal(-0.1, 0.2), level)
                page.draw(hand.inked(curve(*ends, random.normal(0, 0.03))))
    return float(wide)


def _adorned(page: Page, hand: Hand, text: str) -> Writing:
    """With what is not to be read: brackets, a currency, a closing point, a second try."""
    random, fate = page.random, page.random.random()
    if fate < 0.035:
        return hand.write(pick(random, ["({})", "({})", "£{}", "${}", "{}%"]).format(text))
    if fate < 0.075:
        writing = hand.write(text + pick(random, [".", ".", ",", ".-", " -", "-", "  -"]))
        return Writing(writing.pieces, writing.boxes[: len(text)])
    writing = hand.write(text[0] + text[1:].replace(".", ". ") if fate < 0.09 else text)
    if fate > 0.96:
        left, _, right, _ = pick(random, writing.boxes)
        again = writing.pieces[(left < writing.pieces[:, 0]) & (writing.pieces[:, 0] < right)]
        again = again * [1, 1, 1, 1, 1.3, 1] + [*np.tile(random.normal(0, 0.05, 2), 2), 0, 0]
        return Writing(np.vstack([writing.pieces, again]), writing.boxes)
    if fate > 0.94:
        left, right = writing.boxes[0, 0] - 0.2, writing.boxes[-1, 2] + 0.2
        under = curve((left, random.uniform(0.5, 0.8)), (right, random.uniform(0.5, 0.8)), 0)
        return Writing(np.vstack([writing.pieces, hand.inked(under)]), writing.boxes)
    return writing


def _no_number(page: Page, hand: Hand, x: float, y: float, wide: float, dashed: bool) -> None:
    random, fate = page.random, page.random.random()
    if fate < 0.2:
        writing = hand.write(word(random, 5))
        size = min(random.uniform(0.7, 1.1), (wide - 0.4) / width_of(writing))
        page.put(writing, WORD, EntryKind.SCRIBBLE, x + 0.2, y, max(size, 0.55))
    elif fate < 0.25:
        reach = random.uniform(0.25, 0.5)
        arms = [curve((0, side * reach), (2.4 * reach, -side * reach), 0.02) for side in (1, -1)]
        pieces = hand.inked(np.vstack(arms)) * [1, 1, 1, 1, random.uniform(1, 2.5), 1]
        page.put(Writing(pieces, NOTHING), "-", EntryKind.DASH, x + wide / 2 - 0.5, y)
    elif dashed:
        length = min(wide - 0.6, spread(random, 0.4, 2))
        page.dash(hand, x + (wide - length) * random.uniform(0.3, 0.7), y, length)


def _tick(page: Page, hand: Hand, x: float, y: float) -> None:
    long = page.random.uniform(0.4, 1)
    strokes = (
        curve((x, y), (x + 0.15, y + 0.25), 0),
        curve((x + 0.15, y + 0.25), (x + long, y - long), 0),
    )
    page.draw(hand.inked(np.vstack(strokes)))


def lines(page: Page) -> None:
    """On plain, lined or squared paper."""
    random, (width, height), hand = page.random, page.size, Hand(page.random)
    pitch, paper, style = spread(random, 1.35, 4), random.random(), RuleStyle(random)
    wordy, number = pick(random, [0, 0, 0.15, 0.6]), number_format(random)
    first, low = random.uniform(0, pitch), random.uniform(0.35, 0.7)
    low -= random.uniform(0.2, 0.8) * chance(random, 0.25)  # written over the lines
    if paper < 0.15:
        style.darkness, style.period, side = style.darkness * 0.4, 0, spread(random, 0.5, 1.5)
        for at in np.arange(0, max(width, height), side):
            page.rule((at, 0), (at, height), style, False)
            page.rule((0, at), (width, at), style, False)
    for y in np.arange(first, height, pitch):
        if 0.15 < paper < 0.5:
            page.rule((0, y + low), (width, y + low), style)
        x = random.uniform(-1, 4)
        while x < width and not chance(random, 0.1):
            if chance(random, 0.3):
                number = number_format(random)
            x += _item(page, hand, number, wordy, x, y) + 2 * max(0, hand.gap)
            x += spread(random, 0.8, 5)


def _item(
    page: Page, hand: Hand, number: Callable[[], str], wordy: float, x: float, y: float
) -> float:
    random, size = page.random, float(np.exp(page.random.normal(0, 0.1)))
    if chance(random, wordy):
        writing, text, kind = hand.write(word(random)), WORD, EntryKind.SCRIBBLE
    else:
        text = digits(random, int(random.integers(5, 12))) if chance(random, 0.2) else number()
        writing, kind = _adorned(page, hand, text), EntryKind.NUMBER
    page.put(writing, text, kind, x, y + random.normal(0, 0.1), size)
    return size * width_of(writing)


def form(page: Page) -> None:
    """Boxes, rows of boxes and dotted lines, between printed words."""
    random, (width, height) = page.random, page.size
    hand, style, y = Hand(random), RuleStyle(random), random.uniform(0, 2)
    size, tall = random.uniform(0.45, 1), random.uniform(1.25, 2.4)
    while y < height:
        x, kind = random.uniform(-2, 2), random.random()
        while x < width:
            if kind < 0.2 or chance(random, 0.35):
                text = word(random) if chance(random, 0.88) else number_format(random)()
                x += page.print(text + ":" * (text.isalpha() and chance(random, 0.3)), x, y, size)
                x += 0.55 * size if kind < 0.2 else spread(random, 0.6, 2)
            elif kind < 0.6:
                x += _comb(page, hand, style, x, y, tall) + spread(random, 1.2, 4)
            else:
                before, after = spread(random, 0.15, 2), spread(random, 0.15, 4)
                wide = before + _item(page, hand, number_format(random), 0.1, x + before, y) + after
                if kind < 0.85:
                    page.box(x, y - tall / 2, x + wide, y + tall / 2, style)
                else:
                    page.rule((x, y + 0.45), (x + wide, y + 0.45), style)
                x += wide + spread(random, 0.6, 3)
        y += (1.8 * size if kind < 0.2 else tall / 2 + 0.5) + tall / 2 + spread(random, 0.1, 1.5)


def _comb(page: Page, hand: Hand, style: RuleStyle, x: float, y: float, tall: float) -> float:
    random, count = page.random, int(page.random.integers(2, 9))
    pitch, kind = tall * random.uniform(0.7, 1.1), random.random()
    edges, top, bottom = x + pitch * np.arange(count + 1), y - tall / 2, y + tall / 2
    if kind < 0.35:
        for left, right in pairwise(edges):
            page.box(left, top, right - 0.15 * pitch, bottom, style)
    else:
        for level in (bottom, top)[: 1 + (kind < 0.8)]:
            page.rule((edges[0], level), (edges[-1], level), style)
        for edge in edges:
            page.rule((edge, top if kind < 0.8 else y + tall / 10), (edge, bottom), style)
    used = count if chance(random, 0.6) else int(random.integers(1, count + 1))
    for left in edges[:-1][-used:] if chance(random, 0.5) else edges[:used]:
        writing = hand.write(text := digits(random, 1))
        spare = pitch * (0.85 if kind < 0.35 else 1) - width_of(writing)
        at = left + spare * random.uniform(0.25, 0.75), y + random.normal(0, 0.08)
        page.put(writing, text, EntryKind.NUMBER, *at)
    page.join_last(used)
    return float(pitch * count)
