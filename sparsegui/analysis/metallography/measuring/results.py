"""The result that a customer reads: rounded to what is known, and held against any limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sparsegui.analysis.metallography.limits import Limit
from sparsegui.analysis.metallography.measuring.measurement import Measurement
from sparsegui.analysis.metallography.measuring.quantities import Quantity
from sparsegui.analysis.metallography.measuring.survey import PIXEL_SIZE, Pooled, Survey
from sparsegui.tables import IMAGE, Column, Numeral, Table

DIGITS, LEAST_DIGITS = 3, 2
NOTE, UNLIKE = Column("Note"), "Unlike the painted fields"
PASS, NEAR, DOUBTED, FAIL, UNKNOWN = (
    "Pass",
    "Narrow pass",
    "Pass; see notes",
    "Fail",
    "Not measured",
)


@dataclass(frozen=True)
class Result:
    """`verdict` is empty without a limit."""

    specimen: str
    pooled: Pooled
    text: str
    limit: Limit | None
    verdict: str


def rounded(quantity: Quantity, value: float, interval: float | None = None) -> list[str]:
    """The value, and any interval. That keeps one digit or two, and the value at least two."""
    places = _places(value, DIGITS)
    if quantity.decimals is not None:  # 0.04% of pores is not 0.0%
        small = _places(value, LEAST_DIGITS) if quantity.decimals and not quantity.a_decade else 0
        places = max(quantity.decimals, small)
    if interval:
        places = min(places, max(_places(interval / 3, 1), _places(value, LEAST_DIGITS)))
        interval = max(interval, 10.0**-places)
    places, numbers = max(places, 0), [value, interval] if interval else [value]
    return [f"{round(each, places) + 0.0:.{places}f}" for each in numbers]


def results_of_specimens(specimens: Mapping[str, Survey], limits: Sequence[Limit]) -> list[Result]:
    """A limit is held against the mean at its usual digits, however wide its interval."""
    by_key, results = {each.key: each for each in limits}, []
    for specimen, survey in specimens.items():
        pooled = survey.pooled()
        lacking = [key for key in by_key if key not in {each.quantity.key for each in pooled}]
        for each in [*pooled, *(Pooled(Quantity(key), key, None) for key in lacking)]:
            limit, found = by_key.get(each.quantity.key), each.estimate
            verdict = _verdict(each, limit) if limit else ""
            if verdict == PASS and any(at.doubts for at in survey.fields):
                verdict = DOUBTED
            if limit or (found and (found.mean >= 0.5 or not each.quantity.rare)):
                results.append(Result(specimen, each, _text(each, limit, verdict), limit, verdict))
    return results


def _text(pooled: Pooled, limit: Limit | None, verdict: str) -> str:
    if (found := pooled.estimate) is None:
        return "–"
    parts, plain = (rounded(pooled.quantity, found.mean, at) for at in (found.interval, None))
    if limit and limit.allows(float(parts[0])) == (verdict == FAIL):
        parts[0] = plain[0]  # or it would belie its verdict
    if (found.relative_accuracy or 0) > 1:  # the interval would reach below nothing
        least, most = (rounded(pooled.quantity, each)[0] for each in pooled.extremes)
        return f"{plain[0]} (fields {least} to {most})"
    return " ± ".join(parts)


def overall_verdict(results: Sequence[Result]) -> str:
    """A sentence, or nothing without limits."""
    for verdict, words in (
        (FAIL, "Fail: outside the limits"),
        (UNKNOWN, "No verdict: not measured"),
    ):
        if titles := [_named(each, results) for each in results if each.verdict == verdict]:
            return f"{words}: {'; '.join(titles)}."
    if not any(each.limit for each in results):
        return ""
    sentences = ["Pass: within all the limits."]
    if near := [_named(each, results) for each in results if each.verdict == NEAR]:
        sentences.append(f"The interval reaches past a limit for: {'; '.join(near)}.")
    if any(each.verdict == DOUBTED for each in results):
        sentences.append("Some fields are in doubt: see the notes.")
    return " ".join(sentences)


def headline(results: Sequence[Result]) -> str:
    """The first result, unless there are several specimens, and any verdict."""
    first = [f"{at.pooled.title}: {at.text}" for at in results[:1] if not _several(results)]
    return "\n".join(filter(None, [*first, overall_verdict(results)]))


def results_table(results: Sequence[Result]) -> Table:
    header = ["Folder", "Quantity", "Result", "Fields", "Limits", "Verdict"]
    rows = [
        [
            *(each.specimen, each.pooled.title, each.text),
            each.pooled.estimate.fields if each.pooled.estimate else 0,
            *(str(each.limit or ""), each.verdict),
        ]
        for each in results
    ]
    judged = any(each.limit for each in results)
    kept = [at for at in range(len(header)) if (at or _several(results)) and (at < 4 or judged)]
    return Table([header[at] for at in kept], [[row[at] for at in kept] for row in rows])


def fields_table(survey: Survey) -> Table:
    """The main figures of each field, rounded, and which fields the notes speak of."""
    given = {
        at for each in survey.fields for at, value in each.figures.items() if value is not None
    }
    main = [at for at in survey.quantities if at.main and at in given]
    rows = [
        [
            *(each.subject.name, each.subject.pixel_size and each.subject.pixel_size[0]),
            *(_printed(at, each.figures.get(at)) for at in main),
            UNLIKE if each.subject.found.unlike else "See the notes" if each.doubts else "",
        ]
        for each in survey.fields
    ]
    table = Table([IMAGE, PIXEL_SIZE, *(each.column for each in main), NOTE], rows)
    return table if any(row[-1] for row in rows) else table.without([NOTE])


def _verdict(pooled: Pooled, limit: Limit) -> str:
    if (found := pooled.estimate) is None or pooled.in_pixels:
        return UNKNOWN
    if not limit.allows(float(rounded(pooled.quantity, found.mean)[0])):
        return FAIL
    ends = (found.mean + sign * found.interval for sign in (-1, 1) if found.interval)
    return PASS if all(map(limit.allows, ends)) else NEAR


def _printed(quantity: Quantity, value: float | str | None) -> object:
    return Numeral(rounded(quantity, value)[0]) if isinstance(value, float) else value


def _places(value: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(abs(value))) if value else 0


def _several(results: Sequence[Result]) -> bool:
    return len({each.specimen for each in results}) > 1


def _named(result: Result, results: Sequence[Result]) -> str:
    return (
        f"{result.pooled.title} of {result.specimen}" if _several(results) else result.pooled.title
    )


def brief(measured: Measurement) -> str:
    """A field's first figure, or what is the matter with it."""
    if measured.subject.found.unlike:
        return UNLIKE
    given = ((each, at) for each, at in measured.figures.items() if each.summary and at is not None)
    for each, value in given:
        unit = f" {measured.subject.unit}" if each.length else ""
        return f"{each.summary}: {_printed(each, value)}{unit}"
    return " ".join(measured.more_doubts[:1])
