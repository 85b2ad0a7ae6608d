"""Query a trained `edgeconv`."""

from collections.abc import Mapping

import torch

from hpst_desktop.plugin import Array, Predictor
from hpst_surrogate.options import EdgeConvOptions
from hpst_surrogate.paper.network import Network

_BATCH = 8192


def restore_network(arrays: Mapping[str, Array], options: EdgeConvOptions) -> Network:
    """On the CPU in double precision, so that a model gives the same values wherever it was trained."""
    with torch.random.fork_rng(devices=[]):
        network = Network(arrays["nodes"], len(arrays["mean"]), options)
    prefix = "network."
    network.load_state_dict(
        {k.removeprefix(prefix): torch.tensor(v) for k, v in arrays.items() if k.startswith(prefix)}
    )
    return network.double().requires_grad_(False)


def restore(arrays: Mapping[str, Array], options: EdgeConvOptions) -> Predictor:
    network = restore_network(arrays, options)
    sent = network()[1]

    def predict(inputs: Array) -> dict[str, Array]:
        output = torch.cat([network.query(batch, sent) for batch in torch.tensor(inputs).split(_BATCH)])
        return {"velocity": arrays["mean"] + arrays["spread"] * output.numpy()}

    return predict
