"""The models that ship with the program, each read when it is first wanted."""

from functools import cache

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.bundled import resource
from sparsegui.saved import kinds

DIGITS_FILE = resource("models", "digits.sgmodel")
STARTER_FILE = resource("models", "uhcs.sgmodel")


@cache
def bundled_digit_model() -> DigitModel:
    return kinds.DIGIT_MODEL.load(DIGITS_FILE)


@cache
def starter_library() -> Library:
    return kinds.LIBRARY.load(STARTER_FILE)
