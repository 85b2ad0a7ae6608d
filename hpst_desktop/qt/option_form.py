"""A form made from declared options."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from hpst_desktop.options import Option, describe


class OptionForm(QWidget):
    """Numbers are typed as text, since a spin box would round a rate such as 5e-4 to zero."""

    def __init__(self, declaration: type) -> None:
        super().__init__()
        self._options = describe(declaration)
        self.editors = {name: _editor(option) for name, option in self._options.items()}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, editor in self.editors.items():
            editor.setToolTip(self._options[name].help)
            layout.addRow(name.replace("_", " "), editor)
        self.set_values({})

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Show the given values, and the defaults for the rest."""
        for name, option in self._options.items():
            editor, text = self.editors[name], option.text(values.get(name, option.default))
            editor.setCurrentText(text) if isinstance(editor, QComboBox) else editor.setText(text)

    def changed_values(self) -> dict[str, Any]:
        """The checked values that differ from their defaults."""
        texts = {n: x.currentText() if isinstance(x, QComboBox) else x.text().strip() for n, x in self.editors.items()}
        values = {name: self._options[name].parse(text) for name, text in texts.items()}
        return {name: value for name, value in values.items() if value != self._options[name].default}


def _editor(option: Option) -> QComboBox | QLineEdit:
    if option.many or not (option.choices or option.kind is bool):
        return QLineEdit()
    box = QComboBox()
    box.addItems([""] * (option.default is None) + list(option.choices or ("True", "False")))
    return box
