"""Saying in words what a batch takes from its job's tab."""

from typing import Any


def settings_used(job: str, state: Any) -> str:
    if job == "fuse":
        tab, parts = "Fusion", [*state.settings.changes(), *_dictionary(state.dictionary)]
    elif job == "denoise":
        tab, parts = "Denoise", [*state.settings.changes(), *_dictionary(state.dictionary)]
    elif job == "recognise":
        tab, parts = (
            "Metallography",
            [f"Library: {state.library_name}", *state.recognition.changes()],
        )
    elif job == "measure":
        ready = state.work.model or state.work.painting.layers
        phases = ", ".join(state.work.painting.names) if ready else "none painted yet"
        tab, parts = "Metallography", [f"Phases: {phases}", *state.measuring.changes()]
    else:
        tab, parts = "Digits", [f"Model: {state.model_name}", *state.settings.changes()]
        parts += ["Only the region"] * bool(state.region)
    return "\n".join([f"As set in the {tab} tab:", *(parts or ["The default settings"])])


def _dictionary(name: str) -> list[str]:
    return [f"Dictionary: {name}"] * bool(name)
