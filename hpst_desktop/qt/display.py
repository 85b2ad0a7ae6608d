"""Find out whether a window can open. Where it cannot, Qt aborts without naming the cause."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from hpst_desktop.errors import NO_OPENGL, HpstError

_PACKAGES = (
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 "
    "libxcb-xinerama0 libxkbcommon-x11-0 libdbus-1-3 libfontconfig1 libglib2.0-0 libgl1 libgl1-mesa-dri"
)


def has_display() -> bool:
    return not sys.platform.startswith("linux") or bool(os.environ.get("DISPLAY"))


def prepare_display() -> None:
    if missing := [name for name in ("PyQt5", "qtpy", "pyvistaqt", "pyqtgraph") if not find_spec(name)]:
        raise HpstError(f"the window needs more Python packages: pip install {' '.join(missing)}")
    if not has_display():
        raise HpstError("there is no display to open the window on; `hpst render` and `hpst run` need none")
    if not sys.platform.startswith("linux"):
        _find_qt_plugins()
        return
    os.environ["QT_QPA_PLATFORM"] = "xcb"  # VTK draws through X11, on Wayland too
    try:
        ctypes.CDLL(str(_find_qt_plugins() / "platforms" / "libqxcb.so"))
        xcb = ctypes.CDLL("libxcb.so.1")
    except (OSError, ImportError) as error:
        raise HpstError(f"Qt cannot start ({error}); on Debian or Ubuntu: apt install {_PACKAGES}") from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # It stays open: a server whose last client leaves starts afresh, and refuses Qt meanwhile.
    if xcb.xcb_connection_has_error(connection):
        raise HpstError(f"the display {os.environ['DISPLAY']} does not answer")


def _find_qt_plugins() -> Path:
    """PyQt5's wheel tells Qt of their folder in Latin-1, which loses one under a name such as Иван."""
    from qtpy.QtCore import QCoreApplication, QLibraryInfo, QTextCodec

    if sys.platform != "win32":  # under LC_ALL=C, Qt would take file names for ASCII and Python for UTF-8
        QTextCodec.setCodecForLocale(QTextCodec.codecForName(sys.getfilesystemencoding().encode()))
    bundled = Path(sys.modules["PyQt5"].__path__[0], "Qt5", "plugins")
    folder = bundled if bundled.is_dir() else Path(QLibraryInfo.location(QLibraryInfo.PluginsPath))
    QCoreApplication.addLibraryPath(str(folder))
    return folder


def check_opengl() -> None:
    """Without OpenGL the picture would stay blank, or VTK would crash. It needs the application to exist."""
    from qtpy.QtGui import QOpenGLContext, QSurfaceFormat

    wanted, context = QSurfaceFormat(), QOpenGLContext()
    wanted.setRenderableType(QSurfaceFormat.OpenGL)
    wanted.setProfile(QSurfaceFormat.CoreProfile)
    wanted.setVersion(3, 2)
    context.setFormat(wanted)
    if not context.create() or context.format().version() < (3, 2):
        raise HpstError(NO_OPENGL)
