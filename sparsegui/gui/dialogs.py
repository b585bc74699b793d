"""Asking the user, and for file names, starting where they last were."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from sparsegui.arrays import Colour
from sparsegui.files import DICTIONARY_SUFFIXES, TABLE_SUFFIXES
from sparsegui.files.folders import in_counting_order
from sparsegui.files.images.formats import SUFFIXES, WRITERS
from sparsegui.imaging.image import Image
from sparsegui.saved.kinds import MODEL_SUFFIX, PROJECT, SavedKind

IMAGE_FORMATS = {
    at.suffixes[0][
        1:
    ]: f"{at.title} (*{' *'.join(each for each in at.suffixes if each in WRITERS)})"
    for at in WRITERS.values()
}
TEXT_FORMATS = {"txt": "Text (*.txt)"}
TABLE_FORMATS = {"csv": "Table (*.csv)", "xlsx": "Excel workbook (*.xlsx)"}
REPORT_FORMATS = {"pdf": "Report (*.pdf)"}
RECENT_FILES = 10


def last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def remember_folder(folder: Path) -> None:
    QSettings().setValue("folder", str(folder.absolute()))


def ask_images(parent: QWidget) -> list[Path]:
    return ask_files(parent, "Images", SUFFIXES)


def ask_dictionaries(parent: QWidget) -> list[Path]:
    return ask_files(parent, "Dictionaries", DICTIONARY_SUFFIXES)


def ask_models(parent: QWidget) -> list[Path]:
    return ask_files(parent, "Models", [MODEL_SUFFIX])


def ask_projects(parent: QWidget) -> list[Path]:
    return ask_files(parent, "Projects", [PROJECT.suffix])


def ask_one(parent: QWidget, kind: str, suffixes: Sequence[str]) -> Path | None:
    return next(iter(ask_files(parent, kind, suffixes)), None)


def ask_tables(parent: QWidget) -> list[Path]:
    return ask_files(parent, "Tables", TABLE_SUFFIXES)


def ask_files(parent: QWidget, kind: str, suffixes: Sequence[str]) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    names, _ = QFileDialog.getOpenFileNames(
        parent, f"Open {kind.lower()}", str(last_folder()), f"{kind} ({patterns});;All files (*)"
    )
    return [Path(name) for name in names]


def ask_result_path(parent: QWidget, stem: str, image: Image) -> Path | None:
    suffix = "png" if image.pixels.dtype == "uint8" and not image.tags.measured else "tif"
    return ask_save_path(parent, "Save the result", f"{stem}.{suffix}", IMAGE_FORMATS)


def ask_where_to_keep(parent: QWidget, kind: SavedKind, stem: str) -> Path | None:
    formats = {kind.suffix[1:]: f"sparsegui {kind.name} (*{kind.suffix})"}
    return ask_save_path(parent, f"Save the {kind.name}", stem + kind.suffix, formats)


def ask_save_path(
    parent: QWidget, title: str, name: str, formats: Mapping[str, str]
) -> Path | None:
    """`formats` maps a suffix to its filter. A name typed without one gets the chosen format's."""
    suffixes = {description: suffix for suffix, description in formats.items()}
    dialog = QFileDialog(parent, title, str(last_folder()), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectNameFilter(formats[dialog.defaultSuffix()])
    dialog.selectFile(name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path and path.suffix.lower() not in re.findall(r"\*(\.\w+)", " ".join(suffixes)):
        # Qt takes the end of a name such as "sample 1.5x" for a suffix.
        path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
        if path.exists() and not confirm(parent, f"{path.name} already exists. Replace it?"):
            return None
    if path:
        remember_folder(path.parent)
    return path


def ask_folder(parent: QWidget, title: str) -> Path | None:
    if name := QFileDialog.getExistingDirectory(parent, title, str(last_folder())):
        remember_folder(Path(name))
    return Path(name) if name else None


def ask_text(parent: QWidget, question: str, text: str = "") -> str | None:
    answer, given = QInputDialog.getText(parent, "sparsegui", tip(question), text=text)
    return answer if given else None


def ask_colour(parent: QWidget, colour: Colour) -> Colour | None:
    chosen = QColorDialog.getColor(QColor(*colour), parent)
    return (chosen.red(), chosen.green(), chosen.blue()) if chosen.isValid() else None


def confirm(parent: QWidget, question: str) -> bool:
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    return QMessageBox.question(parent, "sparsegui", tip(question), yes | no, no) == yes


def tell(parent: QWidget, text: str) -> None:
    QMessageBox.warning(parent, "sparsegui", tip(text))


def choose(parent: QWidget, question: str, answers: Sequence[str], neither: str) -> str | None:
    """The first answer is the default. Esc gives None, like `neither`."""
    box = QMessageBox(QMessageBox.Icon.Question, "sparsegui", tip(question), parent=parent)
    buttons = [box.addButton(each, QMessageBox.ButtonRole.AcceptRole) for each in answers]
    box.addButton(neither, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(buttons[0])
    box.exec()
    chosen = [each for each, at in zip(answers, buttons, strict=True) if at is box.clickedButton()]
    box.deleteLater()
    return chosen[0] if chosen else None


def ask_to_save(parent: QWidget, question: str) -> bool | None:
    """None to stay."""
    answer = choose(parent, question, ["Save", "Don't save"], "Cancel")
    return answer == "Save" if answer else None


def tip(text: str) -> str:
    """A tool tip that wraps and shows its text as typed."""
    return f"<p>{html.escape(text)}</p>"


def recent_files(key: str = "recent") -> list[str]:
    """Projects are also under a `key` of their own, where pictures cannot crowd them out."""
    return cast(list[str], QSettings().value(key, [], list))


def remember_files(paths: Iterable[Path], key: str = "recent") -> None:
    newest_first = [*(str(path.absolute()) for path in paths), *recent_files(key)]
    QSettings().setValue(key, list(dict.fromkeys(newest_first))[:RECENT_FILES])


def local_paths(data: QMimeData | None) -> list[Path]:
    """In order of name: file managers hand them over in an order that the user cannot see."""
    urls = data.urls() if data else []
    return in_counting_order(Path(url.toLocalFile()) for url in urls if url.isLocalFile())
