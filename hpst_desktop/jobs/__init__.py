"""Work made of many tasks, on local processes or a Dask cluster. Optuna and Dask are imported on first use."""

from hpst_desktop.jobs.batching.running import batch
from hpst_desktop.jobs.tuning.reporting import Tuning
from hpst_desktop.jobs.tuning.running import tune

__all__ = ["Tuning", "batch", "tune"]
