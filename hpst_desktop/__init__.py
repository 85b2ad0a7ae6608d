"""HPST Desktop: open CFD and PIV results, analyse them, fit surrogates, and export to VTK.

>>> import hpst_desktop as hpst
>>> flow = hpst.read("vortex-street", points=2000)
>>> model = hpst.fit(flow, "rbf")
>>> model([[4.0, 0.0]]).shape
(1, 2)
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hpst_desktop.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """The API is imported on first use, so that a worker or a plugin loads only the modules that it needs."""
        if find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        return getattr(import_module(f"{__name__}.api"), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
