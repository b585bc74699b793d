"""From each released format version to the next. A migration never changes once it is released.

So that one damaged part of a project spoils no other, what is out of shape is left as it is.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath
from typing import Any

from sparsegui.saved.container import Container

Json = dict[str, Any]


def library_to_2(saved: Container) -> Container:
    return _about(saved, descriptor="gabor directions 1")


def index_to_2(saved: Container) -> Container:
    return _about(saved, descriptor="sift lbp hog 1")


def classifier_to_2(saved: Container) -> Container:
    kinds = saved.provenance["features"]
    shares = {kind: 1 / len(kinds) for kind in kinds}
    return _about(
        saved,
        descriptors={kind: f"{kind} 1" for kind in kinds},
        shares=shares,
        likes=[],
        sure_margin=0.05,
    )


def phase_model_to_2(saved: Container) -> Container:
    names = {"votes": "weights", "priors": "biases"}
    arrays = {names.get(name, name): each for name, each in saved.arrays.items()}
    arrays |= {"tones": arrays["brightness"].T} if "brightness" in arrays else {}
    painted = {(at.get("path"), at["page"]): at["sha256"] for at in saved.provenance["images"]}
    adjustments = [
        _bound(at, "path" in at and painted.get((at["path"], at["page"])))
        for at in saved.provenance["adjustments"]
    ]
    renamed = replace(saved, arrays=arrays)
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        renamed = _about(renamed, model=_phase_answers_to_2(saved))
    return _about(renamed, descriptor="pixel textures 1", adjustments=adjustments)


def _phase_answers_to_2(saved: Container) -> Json:
    """It maps as it did. Its validation stays only if its images were labelled nearly all over."""
    model = dict(saved.provenance["model"])
    strokes = [each for name, each in saved.arrays.items() if name.startswith("strokes")]
    if not strokes or any((each != 255).sum() < 0.8 * each.size for each in strokes):
        model.pop("validation", None)
    thin = model.pop("thin")
    return model | {
        "smoothing": 0 if thin else 1,
        "tolerances": [0 if thin else float(at + 0.1) for at in saved.arrays["brightness"][1]],
        "alike": [],
        "ready_for_one_phase": False,
        "settings": model["settings"] | {"even_light": False},
    }


def project_to_2(saved: Container) -> Container:
    files = saved.provenance["files"]

    def picture(sha256: str, page: int) -> Json:
        paths = [each.get("path", "") for each in files if each.get("sha256") == sha256]
        return {"sha256": sha256, "page": page, "name": PureWindowsPath([*paths, ""][0]).name}

    def model(inner: Json | None) -> Json | None:
        return inner and inner | {"format_version": 1}

    def points(tab: Json) -> Json:
        pairs, images = tab["points"], [(files[at["file"]], at["pages"][0]) for at in tab["images"]]
        known = [picture(file["sha256"], page) for file, page in images if "sha256" in file]
        return {"points": {"pairs": pairs, "pictures": known if pairs else []}}

    def retouching(tab: Json) -> Json:
        strokes = [dict(each) for each in tab["touches"]]
        pictures = [picture(each.pop("sha256"), each.pop("page") - 1) for each in strokes]
        return {"retouching": [list(each) for each in zip(pictures, strokes, strict=True)]}

    def phases(tab: Json) -> Json:
        whole = tab["phases"] | {"format_version": 1}
        about, arrays = dict(whole["provenance"]), whole["arrays"]
        about["adjustments"] = [
            _bound(at, files[at["file"]].get("sha256")) for at in about["adjustments"]
        ]
        learned = whole | {"provenance": about | {"images": [], "adjustments": []}}
        strokes = {name: at for name, at in arrays.items() if name.startswith("strokes")}
        return {
            "phase_model": learned if about.pop("model", None) else None,
            "painting": whole | {"provenance": about, "arrays": strokes, "settings": {}},
            "mapping": whole["settings"],
            "question": "fractions" if strokes or learned["provenance"].get("model") else "",
        }

    def reading(page: Json) -> list[Json]:
        known = picture(page["source"].get("sha256") or "", page["image"]["pages"][0])
        facts = {"source": page["source"], "picture": known, "touched": True}
        return [page["image"], facts | {"tables": _lines_to_tables(page)}]

    def corrections(tab: Json) -> Json:
        stale = [page["image"] for page in tab["readings"] if page["stale"]]
        return {"corrections": [*map(reading, tab["readings"])], "stale": stale}

    def named(key: str) -> Callable[[Json], Json]:
        return lambda tab: {key: tab[key] and [tab[f"{key}_name"], model(tab[key])]}

    device = ("measurements", "matrix", "first_frame")
    steps: list[tuple[str, str, Callable[[Json], Json]]] = [
        ("fusion", "points", points),
        ("fusion", "touches", retouching),
        ("metal", "library library_name", named("library")),
        ("metal", "phases", phases),
        ("metal", "step", lambda tab: {"step": {0: 2, 1: 3, 2: 1, 3: 0}[tab["step"]]}),
        ("digits", "model model_name", named("model")),
        ("digits", "readings", corrections),
        ("digits", "step", lambda tab: {"step": {0: 0, 1: 2, 2: 3}[tab["step"]]}),
        (
            "dictionary",
            "shelf",
            lambda tab: {"shelf": {name: model(each) for name, each in tab["shelf"].items()}},
        ),
        ("collections", "model", lambda tab: {"model": model(tab["model"])}),
        (
            "collections",
            "query",
            lambda tab: {"query": (at := tab["query"]) and [{"file": at["file"]}, at["page"]]},
        ),
        ("change", "device_files", lambda tab: dict(zip(device, tab["device_files"], strict=True))),
        ("change", "step", lambda tab: {"step": {0: 1, 1: 2, 2: 3}[tab["step"]]}),
    ]
    tabs = dict(saved.settings)
    for key, old, step in steps:
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            rest = {name: each for name, each in tabs[key].items() if name not in old.split()}
            tabs[key] = rest | step(tabs[key])
    return replace(saved, settings=tabs)


def _lines_to_tables(page: Json) -> list[Json]:
    """A line of symbols becomes a row, and each run of them a cell."""
    glyphs, rows = ({"array": page["glyphs"], "row": row} for row in count()), []
    for line in page["lines"]:
        runs: list[list[Json]] = []
        for each in line:
            if each["spaced"] or not runs:
                runs.append([])
            runs[-1].append(each | {"glyph": next(glyphs) if each["glyph"] else None})
        rows.append([*map(_run_to_cell, runs)])
    width = max(map(len, rows), default=0)
    padded = [row + [{}] * (width - len(row)) for row in rows]
    return [{"rows": padded, "formats": ["free"] * width}] if width else []


def _run_to_cell(run: list[Json]) -> Json:
    xs, ys = (
        [at["box"][n] + end * at["box"][n + 2] for at in run for end in (0, 1)] for n in (0, 1)
    )
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    digits = [at | {"text": re.sub("[^0-9]", "", at["text"]), "spaced": False} for at in run]
    unchecked = any(each["flagged"] and not each["checked"] for each in run)
    return {
        "text": "".join(each["text"] for each in run),
        "corners": [[left, top], [right, top], [right, bottom], [left, bottom]],
        "digits": [each for each in digits if each["glyph"] or each["text"]],
        "doubt": "It is hard to read." if unchecked else "",
        "checked": any(each["checked"] for each in run) and not unchecked,
    }


def _bound(adjustment: Json, sha256: object) -> Json:
    """To the picture that its file held, where that is known."""
    picture = {"sha256": sha256, "page": adjustment["page"]}
    return adjustment | {"picture": picture} if sha256 else adjustment


def _about(saved: Container, **added: Any) -> Container:
    return replace(saved, provenance=saved.provenance | added)
