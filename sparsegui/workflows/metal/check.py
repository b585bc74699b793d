"""The self-test's checks of metallography, on the synthetic samples."""

from pathlib import Path

from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.progress import silent
from sparsegui.saved.kinds import starter_library
from sparsegui.workflows.metal.answers import recognise_field, recogniser_for
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.measuring import Inquiry
from sparsegui.workflows.metal.sample import metal_sample, sample_fields
from sparsegui.workflows.metal.study import PhaseStudy

# Of each sample's first field as it was drawn, and how far off it may be measured.
DRAWN = {
    "grains": ("g", 6.77, 0.4),
    "particles": ("area_percent", 2.75, 0.3),
    "graphite": ("area_percent", 8.3, 1),
    "layer": ("mean", 50.4, 2),
}


def check_recognition(_: Path) -> tuple[bool, str]:
    sample = metal_sample(silent)
    field = Field(sample.frames[-1])
    label = recognise_field(recogniser_for(sample.library, "best"), field).label
    recognise_field(recogniser_for(starter_library(), "best"), field)
    return "iron" in label, f"recognised {label}"


def check_measuring(_: Path) -> tuple[bool, str]:
    right, said = [], []
    for key, (figure, truth, slack) in DRAWN.items():
        question, (frames, work) = QUESTIONS[key], sample_fields(key)
        inquiry = Inquiry(question, question.settings(), PhaseStudy(work) if work else None)
        found = float(inquiry.measure(Field(frames[0])).record()[figure] or 0)
        right.append(abs(found - truth) < slack)
        said.append(f"{question.title.lower()} {found:.1f}")
    return all(right), ", ".join(said)
