"""Ask for a path, a word or a yes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from hpst_desktop.errors import HpstError
from hpst_desktop.settings import change_settings, load_settings


def ask_to_open(parent: QWidget, title: str, kinds: str = "", *, folder: bool = False) -> Path | None:
    return _chosen(
        _dialog(parent, title, kinds, fileMode=QFileDialog.Directory if folder else QFileDialog.ExistingFile)
    )


def ask_to_save(parent: QWidget, title: str, suggested: str, kinds: str = "") -> Path | None:
    """A name with no suffix gets that of the chosen kind."""
    dialog = _dialog(parent, title, kinds, acceptMode=QFileDialog.AcceptSave)
    dialog.selectFile(Path(suggested).stem if ";;" in kinds else suggested)
    dialog.setDefaultSuffix(Path(suggested).suffix)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.rpartition("*")[2].rstrip(")")))
    return _chosen(dialog)


def ask_for_text(parent: QWidget, title: str, question: str, text: str) -> str | None:
    answer, accepted = QInputDialog.getText(parent, title, question, text=text)
    return answer.strip() if accepted else None


def confirm(parent: QWidget, question: str) -> bool:
    box = QMessageBox(QMessageBox.Question, "HPST Desktop", question, QMessageBox.Yes | QMessageBox.Cancel, parent)
    box.setTextFormat(Qt.PlainText)
    box.setAttribute(Qt.WA_DeleteOnClose)
    return box.exec() == QMessageBox.Yes


def _dialog(parent: QWidget, title: str, kinds: str, **mode: Any) -> QFileDialog:
    return QFileDialog(parent, title, load_settings().folder, kinds, **mode)


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        with suppress(HpstError):
            change_settings(folder=str(path.parent))
    return path
