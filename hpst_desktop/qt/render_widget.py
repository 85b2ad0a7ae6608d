"""pyvistaqt's OpenGL widget.

The package's own `__init__` imports all of PyVista's plotters and pyplot, which is a third of the window's start and
none of which is used. So the widget's module is imported under an empty stand-in for its package.
"""

import sys
from importlib.util import find_spec, module_from_spec

_package = None if "pyvistaqt" in sys.modules else find_spec("pyvistaqt")
if _package:
    sys.modules["pyvistaqt"] = module_from_spec(_package)
try:
    from pyvistaqt.rwi import QVTKRenderWindowInteractor as RenderWidget
finally:
    if _package:
        del sys.modules["pyvistaqt"]

__all__ = ["RenderWidget"]
