"""The light and the dark theme."""

from qtpy.QtGui import QColor, QPalette
from qtpy.QtWidgets import QApplication

from hpst_desktop.scenes.palette import DARK, LIGHT, Palette

THEMES = {"light": LIGHT, "dark": DARK}
_SHADES = {  # light, dark
    "Window": ("#f1f3f5", "#25262b"),
    "Button": ("#f1f3f5", "#3b3d44"),
    "Base": ("#ffffff", "#35373d"),
    "AlternateBase": ("#f6f7f9", "#3b3d44"),
    "Highlight": ("#3b6fd4", "#3b6fd4"),
    "HighlightedText": ("#ffffff", "#ffffff"),
    "PlaceholderText": ("#868e96", "#909296"),
    "Link": ("#1c5fc7", "#74a9f5"),
}


def apply_theme(name: str) -> Palette:
    """Returns the colours for the pictures."""
    pictures = THEMES.get(name, LIGHT)
    shades = {role: pair[pictures is DARK] for role, pair in _SHADES.items()}
    shades["ToolTipBase"] = shades["Base"]
    shades |= dict.fromkeys(inked := ("Text", "WindowText", "ButtonText", "ToolTipText"), pictures.ink)
    palette = QPalette(QColor(shades["Button"]), QColor(shades["Window"]))
    for role, colour in shades.items():
        palette.setColor(getattr(QPalette, role), QColor(colour))
    for role in inked:
        palette.setColor(QPalette.Disabled, getattr(QPalette, role), QColor(shades["PlaceholderText"]))
    if QApplication.style().objectName() != "fusion":  # native styles ignore the palette
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    for widget in filter(lambda widget: widget.styleSheet(), QApplication.allWidgets()):
        widget.setStyleSheet(widget.styleSheet())  # a style sheet holds on to the palette that it first saw
    return pictures
