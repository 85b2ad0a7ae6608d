"""The first screen: ways to open data, the samples, and what was open before."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCommandLinkButton, QLabel, QListWidget, QListWidgetItem, QWidget

from hpst_desktop.host import host
from hpst_desktop.plugin.records import Sample
from hpst_desktop.qt.file_actions import FileActions
from hpst_desktop.qt.widgets import button, column, holding, label, row, scrolling, tip
from hpst_desktop.settings import load_settings
from hpst_desktop.workbench.sessions import autosaved

_SESSIONS = 5


def earlier() -> dict[str, str]:
    """The recent sources and the autosaved sessions, each with a caption."""
    captions = {source: f"{Path(source).name}  –  {Path(source).parent}" for source in load_settings().recent}
    return captions | {str(path): f"Session of {path.stem[:16].replace('.', ':')}" for path in autosaved()[:_SESSIONS]}


class StartPage(QWidget):
    def __init__(self, files: FileActions) -> None:
        super().__init__()
        self._files = files
        self.buttons: dict[str, Any] = {}
        ways: dict[str, tuple[Callable[[], None], str]] = {
            "Open a file…": (files.choose_file, "VTK, CGNS, OpenFOAM, Fluent, Tecplot, PIV exports, tables and more."),
            "Open a folder…": (files.choose_folder, "A case, or a folder of frames."),
            "Import with options…": (files.choose_import, "Name the columns, arrays and units, with a preview."),
        }
        self.buttons |= {text: button(text, *way) for text, way in ways.items()}
        for made in self.buttons.values():
            made.setMinimumHeight(36)
        self._samples, self.recent = scrolling(), QListWidget(textElideMode=Qt.ElideMiddle, spacing=2)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(lambda entry: files.open_again(entry.data(Qt.UserRole)))
        lists = row(
            (column(QLabel("<h3>Samples</h3>"), self._samples), 1), (column(QLabel("<h3>Recent</h3>"), self.recent), 1)
        )
        lists.setSpacing(16)
        heading = QLabel("<h1>HPST Desktop</h1>")
        invitation = label("Drop a CFD or PIV result here: a file, a case folder, or a folder of frames.")
        card = holding(column(heading, invitation, row(*self.buttons.values()), (lists, 1)))
        card.layout().setSpacing(16)
        card.setMaximumSize(860, 480)
        self.setLayout(row(None, (card, 8), None))

    def showEvent(self, _: Any) -> None:
        self.refresh()

    def refresh(self) -> None:
        links = []
        for name, sample in host().records(Sample).items():
            self.buttons[name] = link = QCommandLinkButton(name.replace("&", "&&"), sample.summary)
            link.clicked.connect(partial(lambda name, _: self._files.open(name), name))
            links.append(link)
        self._samples.setWidget(holding(column(*links, None)))
        self.recent.clear()
        for source, caption in earlier().items():
            self.recent.addItem(entry := QListWidgetItem(caption))
            entry.setData(Qt.UserRole, source)
            entry.setToolTip(tip(source))
        if not self.recent.count():
            self.recent.addItem(entry := QListWidgetItem("What you open will be listed here."))
            entry.setFlags(Qt.NoItemFlags)
        self.recent.setEnabled(bool(earlier()))
