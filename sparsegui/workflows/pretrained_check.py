"""The self-test's check of the pretrained descriptor."""

from pathlib import Path

from sparsegui.analysis.collections.classification.evaluation import answers_of
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.analysis.collections.classification.training import train
from sparsegui.bundled import resource
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.pretrained.transformer import transformer
from sparsegui.descriptors.pretrained.weights import HOW_TO_GET, has_weights
from sparsegui.workflows.collections.loading import load_collection


def check_pretrained(_: Path) -> tuple[bool, str]:
    if not has_weights():
        return True, f"not on this computer, so not tested; to get it, {HOW_TO_GET}"
    transformer()  # which checks the hash, even if every description is in the cache
    found = load_collection([resource("samples", "particles")])
    rows, names = found.labelled()
    model = train(found.samples.take(rows[::3]), names[::3], ClassifySettings(PRETRAINED))
    answers = answers_of(model, found.samples.take(rows[1::3]))
    right = [each.label == name for each, name in zip(answers, names[1::3], strict=True)]
    (stranger,) = answers_of(model, load_collection([resource("samples", "camera.png")]).samples)
    passed = sum(right) > 0.9 * len(right) and stranger.verdict == "unlike"
    return passed, f"{sum(right)} of {len(right)} right, and a photograph is {stranger}"
