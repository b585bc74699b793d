"""What the user can choose when reading digits."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

REJECTION_STEP = 0.5  # percent, between the points of an error-against-rejection curve
METHODS = {
    "best": "Best",
    "half": "The paper's (L1/2)",
    "lasso": "Pixels, L1",
    "omp": "Pixels, OMP",
}
AUTO, FREE = "auto", "free"
FORMATS = {  # of a column or a field; a digit counts the decimals
    AUTO: "Like the rest of its column",
    FREE: "As written",
    "0": "Whole numbers",
    "1": "1 decimal",
    "2": "2 decimals",
    "3": "3 decimals",
}


@dataclass(frozen=True)
class DigitSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "Best goes by the directions of the strokes. The paper's method goes by plain pixels, and "
        "so do the last two, with other solvers.",
        choices=METHODS,
    )


@dataclass(frozen=True)
class PageSettings(DigitSettings):
    separators: bool = setting(
        True, "Keep points, commas and signs", "Without them, 12.50 is 1250."
    )
