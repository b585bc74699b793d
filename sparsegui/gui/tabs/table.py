"""The table of tabs. One is imported and built when first wanted, so the window shows sooner."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

from sparsegui.errors import InputError
from sparsegui.files import DICTIONARY_SUFFIXES, TABLE_SUFFIXES, VIDEO_SUFFIXES
from sparsegui.files.idx import is_idx
from sparsegui.gui.tabs.base import Tab
from sparsegui.lazy import deferred
from sparsegui.saved import kinds
from sparsegui.saved.container import kind_of
from sparsegui.saved.kinds import MODEL_SUFFIX, SavedKind

_holds_volume = deferred("sparsegui.files.volumes.finding:holds_volume")


@dataclass(frozen=True)
class TabKind:
    """In lower case, `title` names its page of the manual. `code` is its module and class.

    It is sent the files that end in its `suffixes`, pass its `test`, or are `models` of these
    kinds. While it is on show, it also `keeps` some that would go elsewhere, and `passes` to other
    tabs, by their keys, the drops that meet a test.
    """

    title: str
    symbol: str
    code: str
    suffixes: Collection[str] = ()
    models: Collection[SavedKind] = ()
    keeps: Collection[str] = ()
    test: Callable[[Path], bool] = lambda _: False
    passes: Mapping[str, Callable[[list[Path]], bool]] = field(default_factory=dict)
    restored_first: bool = False  # since other tabs choose from it

    @property
    def widget(self) -> type[Tab]:
        return resolve_name(f"sparsegui.gui.tabs.{self.code}")


# A key names the tab's part of a project.
TABS = {
    "start": TabKind("Start", "house", "start.tab:StartTab", passes={"volumes": _holds_volume}),
    "fusion": TabKind(
        "Fusion", "layers", "fusion.tab:FusionTab", passes={"volumes": _holds_volume}
    ),
    "metal": TabKind(
        "Metallography",
        "microscope",
        "metal.tab:MetalTab",
        models=[kinds.LIBRARY, kinds.PHASE_MODEL],
        keeps=TABLE_SUFFIXES,
    ),
    "digits": TabKind(
        "Digits",
        "pencil-line",
        "digits.tab:DigitsTab",
        models=[kinds.DIGIT_MODEL, kinds.TEMPLATE],
        test=is_idx,
    ),
    "dictionary": TabKind(
        "Dictionary",
        "layout-grid",
        "dictionary.tab:DictionaryTab",
        DICTIONARY_SUFFIXES,
        restored_first=True,
    ),
    "denoise": TabKind("Denoise", "sparkles", "denoise.tab:DenoiseTab"),
    "collections": TabKind(
        "Collections",
        "images",
        "collections.tab:CollectionsTab",
        [*TABLE_SUFFIXES, ".npz", kinds.INDEX.suffix],
        [kinds.CLASSIFIER],
        keeps=[".mat"],
    ),
    "change": TabKind(
        "Change", "git-compare-arrows", "change.tab:ChangeTab", VIDEO_SUFFIXES, keeps=[".npy"]
    ),
    "batch": TabKind("Batch", "folders", "batch.tab:BatchTab"),
    "volumes": TabKind("Volumes", "box", "volumes.tab:VolumesTab"),
}


def home_of(paths: list[Path], shown: str) -> str:
    """The key of the tab that takes these files: the one on show, unless they belong to another."""
    for path in (path for path in paths if not path.is_dir()):
        suffix = path.suffix.lower()
        model = kind_of(path) if suffix == MODEL_SUFFIX else None
        for key, tab in TABS.items() if suffix not in TABS[shown].keeps else ():
            if suffix in tab.suffixes or tab.test(path) or model in [at.name for at in tab.models]:
                return key
        if model:
            raise InputError(f"{path}: this is a {model} file, which no tab opens as a model.")
    return next((key for key, test in TABS[shown].passes.items() if test(paths)), shown)
