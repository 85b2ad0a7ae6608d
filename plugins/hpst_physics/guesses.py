"""Keep what a model only guessed out of the equations."""

import numpy as np

from hpst_desktop.plugin import Flow

_LARGEST_DOUBT = 0.25  # a prediction's uncertainty, over the spread of the velocity where there was data


def without_guesses(flow: Flow) -> Flow:
    """A prediction less its unsure samples beyond the data; any other flow as it is.

    A model fills a body or a shadow as readily as a small gap, and a pressure that was integrated through a wing would
    even out its two sides.
    """
    if not {"outside", "uncertainty"} <= flow.fields.keys() or flow.velocity is None:
        return flow
    outside = flow.fields["outside"] > 0
    measured = flow.local_velocity[flow.valid & ~outside]
    spread = np.sqrt(measured.var(axis=0).mean()) if len(measured) else np.inf
    return flow.masked(outside & (flow.fields["uncertainty"] > _LARGEST_DOUBT * spread), "guessed by a model")
