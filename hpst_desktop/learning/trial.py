"""One split of the samples, on which a comparison or a study fits and scores models."""

from typing import Any

from hpst_desktop.learning.fitting import fit_samples
from hpst_desktop.learning.metrics import accuracy, divergence_probes, mean_absolute_divergence
from hpst_desktop.learning.samples import Samples
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.plugin.records import Model
from hpst_desktop.progress import Progress


class Trial:
    def __init__(self, train: Samples, unseen: Samples) -> None:
        self._train, self._unseen, space = train, unseen, train.space()
        self._probes = divergence_probes(space.scaled(train.places), space.frame.dimension)

    def __call__(self, record: Model, options: Any, progress: Progress) -> tuple[Surrogate, dict[str, float]]:
        """The fitted model, and its `r2`, `mae`, `rmse`, `divergence` and `fit_seconds`."""
        surrogate = fit_samples(self._train, record, options, progress)
        predicted = surrogate.evaluate(surrogate.space.scaled(self._unseen.places), details=False)["velocity"]
        return surrogate, {
            **accuracy(predicted, self._unseen.velocity),
            "divergence": mean_absolute_divergence(surrogate, *self._probes),
            "fit_seconds": surrogate.provenance["fit_seconds"],
        }
