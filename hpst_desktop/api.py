"""What `import hpst_desktop` offers."""

from hpst_desktop.analysis import analyze, prove
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.data.units import Units
from hpst_desktop.designs.comparison import compare_cases
from hpst_desktop.designs.fitting import fit_cases
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.errors import HpstError, InputError
from hpst_desktop.host import load_plugin
from hpst_desktop.jobs import batch, tune
from hpst_desktop.learning.comparison import Comparison, compare
from hpst_desktop.learning.fitting import fit
from hpst_desktop.learning.model_file import load_model
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.pipeline import run
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import read, read_series
from hpst_desktop.showing import render, view
from hpst_desktop.summary import info
from hpst_desktop.writing import write

__all__ = [
    "Comparison", "DesignSurrogate", "Flow", "HpstError", "InputError", "Progress", "Result", "Series", "Surrogate",
    "Units", "analyze", "batch", "compare", "compare_cases", "fit", "fit_cases", "info", "load_model", "load_plugin",
    "prove", "read", "read_series", "render", "run", "tune", "view", "write",
]  # fmt: skip
