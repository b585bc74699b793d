"""The `info` command."""

from typing import Any

from sparsegui import engine
from sparsegui.cli.commands import Call, Output, command, paths
from sparsegui.imaging.lengths import length_text
from sparsegui.names import counted


@command("info", paths("files, or folders of a DICOM series"))
def info(call: Call) -> Output:
    """Say what image files hold: their size, channels, scale and range."""
    problems = list[str]()
    found = engine.results_of(
        call.images, lambda at, _: engine.describe(at), call.progress, problems
    )
    return Output("\n".join(map(_text, found.values())), list(found.values()), failures=problems)


def _text(facts: dict[str, Any]) -> str:
    names, size, step = facts["channel_names"], facts["pixel_size"], facts["plane_step"]
    lines = {
        "Size": f"{facts['width']}×{facts['height']} pixels of {facts['type']}, {_frames(facts)}",
        "Channels": f"{facts['channels']}" + (f": {', '.join(names)}" if any(names) else ""),
        "Pixel size": " × ".join(map(length_text, size)) if size else "unknown",
        "Plane step": step and length_text(step),
        "Modality": facts["modality"],
        "Georeferenced": facts["georeferenced"] and "yes",
        "First frame": facts["min"] is not None
        and f"{facts['min']:g} to {facts['max']:g} {facts['unit'] or ''}".strip(),
        "Missing": facts["missing"] and counted(facts["missing"], "pixel"),
        "Note": facts["note"],
    }
    for number, series in enumerate(facts["series"] if len(facts["series"]) > 1 else (), 1):
        lines[f"Series {number}"] = ", ".join(filter(None, [series["name"], _frames(series)]))
    return "\n".join([facts["file"], *(f"  {name:<15}{at}" for name, at in lines.items() if at)])


def _frames(counts: dict[str, Any]) -> str:
    if counts["times"] > 1:
        return f"{counted(counts['planes'], 'plane')} at {counts['times']} times"
    return counted(counts["frames"], "frame")
