"""The menus and the toolbar, and when each of their actions applies."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QAction, QActionGroup, QApplication, QMenu, QMessageBox, QToolBar

from hpst_desktop.host import host
from hpst_desktop.options import describe
from hpst_desktop.plugin.records import Sample
from hpst_desktop.qt.plugin_manager import show_plugin_folder
from hpst_desktop.qt.start_page import earlier
from hpst_desktop.qt.widgets import copy_text, tip
from hpst_desktop.scenes.look import Look
from hpst_desktop.workbench.exports import picture_script, probe_script
from hpst_desktop.workbench.scripts import Script

if TYPE_CHECKING:
    from hpst_desktop.qt.window import Window

_OVERLAYS = {
    "edges": ("&Mesh", "M"),
    "smooth": ("Sm&ooth", "O"),
    "arrows": ("&Arrows", "A"),
    "streamlines": ("&Streamlines", "S"),
    "contours": ("&Contours", "C"),
    "threshold": ("&Threshold", "T"),
}
_MOUSE = """<table cellspacing="4">
<tr><td>Drag</td><td>Move a plane, or turn a volume</td></tr>
<tr><td>Right or middle drag</td><td>Move</td></tr>
<tr><td>Wheel</td><td>Zoom at the pointer</td></tr>
<tr><td>Click</td><td>Probe</td></tr>
<tr><td>Shift and drag</td><td>Plot along a line</td></tr>
<tr><td>Ctrl and drag</td><td>Move the slice</td></tr>
</table><p>The menus show the keys.</p>"""


def _copy(script: Callable[[], Script], text_of: Callable[[Script], str]) -> None:
    copy_text(text_of(script()))


class Menus:
    """`self[text]` is the action with that text."""

    def __init__(self, window: "Window") -> None:
        self._window, self._bench, self._viewer = window, window.bench, window.bench.viewer
        self._actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], Any]] = {}
        self._states: dict[QAction, Callable[[], Any]] = {}
        self.toolbar = QToolBar("Toolbar", objectName="Toolbar", movable=False, toolButtonStyle=Qt.ToolButtonTextOnly)
        window.desk.addToolBar(self.toolbar)
        for title, fill in {
            "&File": self._file,
            "&Edit": self._edit,
            "&View": self._view,
            "&Data": self._data,
            "&Plugins": self._plugins,
            "&Help": self._help,
        }.items():
            fill(window.menuBar().addMenu(title))
        groups = ["Open", "Export data"], [text.replace("&", "") for text, _ in _OVERLAYS.values()]
        for group in (
            *groups,
            ["Plot along a line", "Drag the slice"],
            ["Side by side"],
            ["Reset the view", "Whole mesh"],
        ):
            self.toolbar.addActions([self[text] for text in group])
            self.toolbar.addSeparator()
        for event in (self._viewer.changed, self._viewer.drawn):
            event.connect(self._refresh)
        self._refresh()

    def __getitem__(self, text: str) -> QAction:
        return self._actions[text]

    def _file(self, menu: QMenu) -> None:
        add, files, viewer = partial(self._add, menu), self._window.files, self._viewer
        add("&Open…", files.choose_file, "Ctrl+O", "Data, a table of cases, a workspace or a model.")
        add("Open a &folder…", files.choose_folder, "Ctrl+Shift+O", "A case, or a folder of frames.")
        add("&Import with options…", files.choose_import, "Ctrl+I", "Name the columns, arrays and units.")
        self._add_sources(menu.addMenu("Open a s&ample"), lambda: {name: name for name in host().records(Sample)})
        self._add_sources(menu.addMenu("Open &recent"), earlier)
        menu.addSeparator()
        add("&Save the workspace", files.save_workspace, "Ctrl+S", when=lambda: viewer.item)
        add("Save the workspace as…", partial(files.save_workspace, ask=True), "Ctrl+Shift+S", when=lambda: viewer.item)
        menu.addSeparator()
        picture = partial(files.export_picture, self._window.desk.canvas.pixels)
        report = partial(files.export_report, self._window.desk.fit.label)
        add("&Export data…", files.export_data, "Ctrl+E", "The chosen entry's fields, as VTK or CSV.", self._drawn)
        add("Export e&very step…", files.export_series, "Ctrl+Shift+E", when=self._changing)
        add("Export the &picture…", picture, "Ctrl+P", when=self._drawn)
        add("Export an a&nimation…", files.export_animation, when=self._changing)
        add("Export the &model…", files.export_model, when=lambda: self._bench.model)
        add("Export a repor&t…", report, "", "Prove, analyse, and fit the model beside the baselines.", self._one_flow)
        menu.addSeparator()
        add("&Quit", self._window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        add, bench, canvas = partial(self._add, menu), self._bench, self._window.desk.canvas

        view = partial(picture_script, bench, Path("picture.png"))
        copied: list[tuple[str, Callable[[], Script], Callable[[], Any], tuple[str, str]]] = [
            ("the &last action", lambda: bench.history[-1], lambda: bench.history, ("Ctrl+Shift+C", "Ctrl+Shift+P")),
            ("the &view", lambda: view(canvas.width()), self._drawn, ("", "")),
            ("the p&robe", partial(probe_script, bench), self._probed, ("", "")),
        ]
        for what, script, when, keys in copied:
            add(f"Copy {what} as a command line", partial(_copy, script, Script.commands), keys[0], when=when)
            add(f"Copy {what} as Python", partial(_copy, script, Script.python), keys[1], when=when)
            menu.addSeparator()
        add("Copy the p&icture", lambda: QApplication.clipboard().setImage(canvas.grabFramebuffer()), when=self._drawn)

    def _view(self, menu: QMenu) -> None:
        add, viewer, desk = partial(self._add, menu), self._viewer, self._window.desk
        needs = {"smooth": self._at_cells, "arrows": self._moving, "streamlines": self._moving}
        for name, (text, key) in _OVERLAYS.items():
            action = add(
                text, partial(self._switch, name), key, describe(Look)[name].help, needs.get(name, self._drawn)
            )
            self._checkable(action, partial(lambda name: getattr(viewer.look, name), name))
        compare = add(
            "Side &by side",
            lambda: viewer.compare(not viewer.outlook.side_by_side),
            "B",
            "Show the data, the prediction and the error together.",
            lambda: viewer.content and viewer.content.truth,
        )
        self._checkable(compare, lambda: compare.isEnabled() and viewer.outlook.side_by_side)
        menu.addSeparator()
        for tool, text, key, about, when in (
            ("line", "Plot along a &line", "L", "Drag to draw the line, as with Shift held.", self._on_a_plane),
            ("slice", "&Drag the slice", "D", "Drag to move the slice, as with Ctrl held.", self._sliced),
        ):
            action = add(text, partial(self._take_tool, tool), key, about, when)
            self._checkable(action, partial(lambda tool: desk.canvas.tool == tool, tool))
        add("Clear the probe and the line", partial(viewer.mark, probe=None, line=None), "Esc", when=self._drawn)
        menu.addSeparator()
        add("&Reset the view", viewer.reframe, "Ctrl+0", when=self._drawn)
        add("&Whole mesh", partial(viewer.reframe, whole=True), "Ctrl+9", "Take in the far field too.", self._drawn)
        add("&Face the slice", partial(viewer.reframe, square_on=True), "Ctrl+8", when=self._sliced)
        menu.addSeparator()
        add("&Play or pause", lambda: viewer.play(not viewer.playing), "Space", when=self._changing)
        add("&Next step", viewer.advance, ".", when=self._changing)
        add("Pre&vious step", partial(viewer.advance, -1), ",", when=self._changing)
        menu.addSeparator()
        themes = QActionGroup(menu)
        for name in ("light", "dark"):
            action = themes.addAction(add(f"{name.title()} theme", partial(self._window.set_theme, name)))
            self._checkable(action, partial(lambda name: self._window.theme == name, name))
        panels = menu.addMenu("Pan&els")
        panels.addActions([dock.toggleViewAction() for dock in desk.docks])
        self._add(panels, "Reset the layout", desk.reset_layout)

    def _data(self, menu: QMenu) -> None:
        add, files, desk, bench = partial(self._add, menu), self._window.files, self._window.desk, self._bench
        panels = {"&Display": desk.display, "&Analyse": desk.analysis, "&Fit a model": desk.fit, "&Prove": desk.prover}
        for number, (text, panel) in enumerate(panels.items(), 1):
            add(text, partial(self._window.reveal, panel), f"Ctrl+{number}")
        menu.addSeparator()
        on_entries = [
            add("Predict on a &grid…", files.predict_on_grid, when=lambda: bench.model and not bench.design),
            add("Predict on another &mesh…", files.predict_elsewhere, when=lambda: bench.model),
            add("Predict with a &saved model…", files.open_model, when=lambda: self._viewer.item),
            menu.addSeparator(),
            add("&Use this field as the velocity", bench.use_as_velocity, when=lambda: self._viewer.shows_a_vector),
            add("&Reopen with options…", files.reopen, when=lambda: self._viewer.item),
            add("&Close the entry", files.close_item, "Ctrl+W", when=lambda: self._viewer.item),
        ]
        desk.data.addActions([self["Export data"], self["Export the model"], *on_entries])

    def _plugins(self, menu: QMenu) -> None:
        self._add(menu, "&Manage…", self._window.manage_plugins, "Ctrl+M")
        self._add(menu, "&New plugin…", lambda: self._window.manage_plugins().start_plugin())
        self._add(menu, "Show the plugin &folder", show_plugin_folder)

    def _help(self, menu: QMenu) -> None:
        about = partial(QMessageBox.about, self._window)
        self._add(menu, "The &mouse", lambda: about("The mouse", _MOUSE), "F1")
        self._add(menu, "&About", lambda: about("About", f"HPST Desktop {version('hpst-desktop')}"))

    def _add(
        self, menu: QMenu, text: str, act: Callable[[], Any], key: str = "", about: str = "", when: Any = None
    ) -> QAction:
        action = self._actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        action.setShortcut(key)
        action.setToolTip(tip(" ".join(filter(None, [about or action.iconText(), key and f"({key})"]))))
        action.triggered.connect(lambda: self._do(act))
        if when:
            self._conditions[action] = when
        return action

    def _add_sources(self, menu: QMenu, captions: Callable[[], dict[str, str]]) -> None:
        def refill() -> None:
            menu.clear()
            for source, caption in captions().items():
                menu.addAction(
                    caption.replace("&", "&&"), partial(self._do, partial(self._window.files.open_again, source))
                )

        menu.aboutToShow.connect(refill)

    def _checkable(self, action: QAction, state: Callable[[], Any]) -> None:
        action.setCheckable(True)
        self._states[action] = state

    def _do(self, act: Callable[[], Any]) -> None:
        with self._window.banner.catching():
            act()
        self._refresh()

    def _switch(self, name: str) -> None:
        self._viewer.restyle(**{name: not getattr(self._viewer.look, name)})
        frame = self._viewer.frame
        if name == "edges" and self._viewer.look.edges and frame and "image" in frame.main.layers:
            self._bench.said.emit("Cells under three pixels wide get their edges as you zoom in.")

    def _take_tool(self, tool: Any) -> None:
        canvas = self._window.desk.canvas
        canvas.tool = "move" if canvas.tool == tool else tool
        canvas.setCursor({"line": Qt.CrossCursor, "slice": Qt.SizeAllCursor}.get(canvas.tool, Qt.ArrowCursor))

    def _refresh(self) -> None:
        if not {"line": self._on_a_plane, "slice": self._sliced}.get(self._window.desk.canvas.tool, lambda: True)():
            self._take_tool("move")
        for action, applies in self._conditions.items():
            action.setEnabled(bool(applies()))
        for action, state in self._states.items():
            action.setChecked(bool(state()))

    def _drawn(self) -> bool:
        return self._viewer.frame is not None

    def _changing(self) -> bool:
        return len(self._viewer.steps) > 1

    def _moving(self) -> bool:
        return self._viewer.frame is not None and "speed" in self._viewer.frame.content.fields

    def _one_flow(self) -> bool:
        return self._moving() and not (self._bench.table or self._bench.design)

    def _probed(self) -> bool:
        frame = self._viewer.frame
        return bool(frame and frame.main.colouring and (frame.sample is not None or frame.line))

    def _at_cells(self) -> bool:
        return self._viewer.frame is not None and self._viewer.frame.main.surface.at_cells

    def _on_a_plane(self) -> bool:
        return self._viewer.frame is not None and self._viewer.frame.main.surface.plane is not None

    def _sliced(self) -> bool:
        return self._viewer.frame is not None and self._viewer.frame.slice_bounds is not None
