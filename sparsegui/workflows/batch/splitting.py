"""What a user can say about how a folder's images make stacks."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

SPLITS = {
    "auto": "Decide for me",
    "names": "By name",
    "folders": "A sub-folder each",
    "time": "By capture time",
    "count": "Every N frames",
}


@dataclass(frozen=True)
class SplitSettings(Settings):
    split: str = setting(
        "auto",
        "Stacks",
        "Which images belong together. Left to decide, the batch goes by files of several planes, "
        "names, capture times and sub-folders.",
        choices=SPLITS,
    )
    gap: float | None = setting(
        None,
        "Gap, seconds",
        "A pause of more seconds than this between two frames starts a new stack.",
        bounds=(0, 86400),
        unset="found from the times",
        applies={"split": ("time",)},
    )
    every: int = setting(
        3,
        "Frames",
        "How many frames each stack has.",
        bounds=(2, 9999),
        applies={"split": ("count",)},
    )
