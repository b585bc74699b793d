"""Telling focus frames from infrared and medical pairs, and which source is which."""

from sparsegui.errors import InputError
from sparsegui.fusion.alignment.focus import first_link
from sparsegui.fusion.alignment.geometry import fitted
from sparsegui.fusion.alignment.likeness import black_rimmed, edge_likeness, is_one_body, thumbnails
from sparsegui.fusion.sources import Sources

# Likeness after alignment: 0.89 or more for focus pairs, at most 0.67 for infrared and medical.
FOCUS_LIKENESS = 0.78
# Scans on black share their outline, so two MRI contrasts come closer.
FOCUS_LIKENESS_ON_BLACK = 0.93
RELATED_EDGES = 0.1
REASONS = {
    "focus": "the images show the same thing, sharp in different places",
    "infrared": "the images differ as those of two cameras do",
    "medical": "the images are different scans on a black ground",
}


def choose_mode(sources: Sources, will_be_aligned: bool) -> tuple[str, str]:
    """The mode that suits the sources, and a sentence that says so."""
    likeness = first_link(sources).likeness
    mode = "focus"
    if likeness < FOCUS_LIKENESS_ON_BLACK:
        first, second = sources.grey(0), sources.grey(1)
        small = thumbnails(first, second, fitted(first.shape, second.shape))
        if all(map(black_rimmed, small[:2])):
            # Fluorescence and dark-field stacks lie on black too, but are long or scattered.
            mode = "medical" if len(sources) <= 4 and any(map(is_one_body, small[:2])) else "focus"
        elif likeness < FOCUS_LIKENESS and len(sources) == 2:
            mode = "infrared"
            if not will_be_aligned and edge_likeness(*small) < RELATED_EDGES:
                return mode, _doubt(sources)
    return mode, f"Chose {mode}: {REASONS[mode]}."


def highlighted_source(sources: Sources, mode: str, guess: bool) -> int:
    """The infrared source, or the CT or PET. With `guess`, colour outranks the order given."""
    first, second = (facts.colourful for facts in sources.facts[:2])
    swapped = guess and second and not first
    return int((mode == "infrared") != swapped)


def _doubt(sources: Sources) -> str:
    """Dim infrared pairs share few edges too, so refuse only what is unlikely to be one."""
    first, second = sources.facts
    if first.colourful == second.colourful and (first.colourful or first.shape != second.shape):
        raise InputError(
            f"{sources.names[1]}: does not seem to show the same scene as {sources.names[0]}. If "
            "they come from different sensors, choose infrared or medical."
        )
    return "Chose infrared, but the images share few edges: check that they show one scene."
