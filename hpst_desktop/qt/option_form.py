"""A form made from declared options."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QStyle, QWidget

from hpst_desktop.errors import InputError
from hpst_desktop.options import Option, describe
from hpst_desktop.qt.dialogs import ask_to_open, ask_to_save
from hpst_desktop.qt.widgets import choice, label, refill, silenced, tip
from hpst_desktop.workbench.wording import reworded


class OptionForm(QWidget):
    """Numbers are typed as text, since a spin box would round a rate such as 5e-4 to zero."""

    edited, entered = Signal(), Signal()

    def __init__(self, declaration: type, offered: Collection[str] = ()) -> None:
        """`offered` names more options for which `offer` will give a choice."""
        super().__init__()
        self.options = describe(declaration)
        self.editors: dict[str, Any] = {}
        self._access: dict[str, tuple[Callable[[], str], Callable[[str], None]]] = {}
        layout = QFormLayout(self, fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow, verticalSpacing=4)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, option in self.options.items():
            self.editors[name] = editor = self._editor(option, name in offered)
            caption = label(name.replace("_", " "), wrap=False)
            for widget in (editor, caption):
                widget.setToolTip(tip(option.help))
            layout.addRow(caption, editor)
        self.set_values({})

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Show the given values, or texts as they were typed, and the defaults for the rest."""
        with silenced(self):
            for name, option in self.options.items():
                value = values.get(name, option.default)
                self._access[name][1](value if isinstance(value, str) else option.text(value))

    def typed(self) -> dict[str, str]:
        """The texts that differ from their defaults, unchecked."""
        texts = {name: read().strip() for name, (read, _) in self._access.items()}
        return {
            name: text for name, text in texts.items() if text != self.options[name].text(self.options[name].default)
        }

    def values(self) -> dict[str, Any]:
        """The checked values that differ from their defaults."""
        try:
            values = {name: self.options[name].parse(text) for name, text in self.typed().items()}
        except InputError as error:
            raise InputError(self.reworded(str(error))) from None
        return {name: value for name, value in values.items() if value != self.options[name].default}

    def reworded(self, message: str) -> str:
        return reworded(message, self.options)

    def offer(self, choices: Mapping[str, Sequence[str]]) -> None:
        """By an option's name, or by what it names."""
        for name, option in self.options.items():
            items = choices.get(name, choices.get(option.names or name))
            if items is not None and isinstance(editor := self.editors[name], QComboBox) and editor.isEditable():
                refill(editor, ["", *items])

    def _editor(self, option: Option, offered: bool) -> QWidget:
        editor: Any
        if option.repeated:
            editor = QPlainTextEdit(placeholderText="one a line", tabChangesFocus=True)
            editor.setFixedHeight(2 * self.fontMetrics().height() + 14)
            access, changed = (editor.toPlainText, editor.setPlainText), editor.textChanged
        elif option.kind is bool and not option.many and option.default is not None:
            editor = QCheckBox()
            access = (lambda: str(editor.isChecked())), lambda text: editor.setChecked(text == "True")
            changed = editor.toggled
        elif (option.choices or option.kind is bool) and not option.many:
            editor = choice([""] * (option.default is None) + list(option.choices or ("True", "False")))
            access, changed = (editor.currentText, editor.setCurrentText), editor.currentTextChanged
        elif offered or option.names in ("field", "patch", "file"):
            editor = choice(editable=True)
            editor.setInsertPolicy(QComboBox.NoInsert)
            editor.setCompleter(None)  # it would turn the case of what is typed into that of a suggestion
            editor.lineEdit().returnPressed.connect(self.entered)
            access, changed = (editor.currentText, editor.setCurrentText), editor.currentTextChanged
        else:
            editor = QLineEdit()
            editor.returnPressed.connect(self.entered)
            access, changed = (editor.text, editor.setText), editor.textChanged
        line = editor.lineEdit() if isinstance(editor, QComboBox) else editor
        if isinstance(line, QLineEdit):
            line.setPlaceholderText(", ".join(option.choices) or option.help.partition("Default: ")[2].rstrip("."))
        if option.names in ("file", "output") and isinstance(line, QLineEdit):
            browse = line.addAction(self.style().standardIcon(QStyle.SP_DirOpenIcon), QLineEdit.TrailingPosition)
            browse.triggered.connect(partial(self._browse, option, line))
        self._access[option.name] = access
        changed.connect(lambda *_: self.edited.emit())
        return editor

    def _browse(self, option: Option, editor: QLineEdit) -> None:
        path = ask_to_open(self, option.name) if option.names == "file" else ask_to_save(self, option.name, "")
        if path:
            editor.setText(str(path))
