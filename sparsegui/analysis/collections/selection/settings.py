"""What a user can choose about selecting features. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

METHODS = {"srpfs": "SRPFS (paper)", "fisher": "Fisher score", "relieff": "ReliefF", "mcfs": "MCFS"}


@dataclass(frozen=True)
class SelectSettings(Settings):
    method: str = setting(
        "auto",
        "Ranking",
        "Left to decide, it takes the ranking that classifies unseen samples best.",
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
        "Repeats",
        "How often a random fifth of the samples is set aside to test on.",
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
        "How much it counts that other classes explain a sample badly. It is lowered if the "
        "problem needs that.",
        bounds=(0, 1),
        expert=True,
    )
