"""What a user can choose about selecting features. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

METHODS = {"srpfs": "SRPFS (paper)", "fisher": "Fisher score", "relieff": "ReliefF", "mcfs": "MCFS"}


@dataclass(frozen=True)
class SelectSettings(Settings):
    method: str = setting(
        "auto",
        "Ranking",
        "auto takes the ranking that classifies held-out samples best.",
        choices={"auto": "Decide for me"} | METHODS,
    )
    keep: int = setting(
        0,
        "Features to keep",
        "0 is the fewest that do about as well as any number.",
        bounds=(0, 100_000),
        unset="As few as will do",
    )
    splits: int = setting(
        10,
        "Splits",
        "Random 80/20 splits that accuracy is averaged over.",
        bounds=(1, 100),
        expert=True,
    )
    alpha: float = setting(
        0.8,
        "SRPFS α",
        "A larger one drives more features to nothing; 1 would leave none.",
        bounds=(0.01, 1),
        expert=True,
    )
    beta: float = setting(
        0.01,
        "SRPFS β",
        "The weight of codes over other classes. It is lowered if the problem needs that.",
        bounds=(0, 1),
        expert=True,
    )
