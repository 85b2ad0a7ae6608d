import os
import signal

import numpy as np
import pytest
import torch

import hpst_desktop as hpst
from hpst_desktop.learning.samples import Samples
from hpst_surrogate.options import EdgeConvOptions
from hpst_surrogate.paper.network import divergence
from hpst_surrogate.paper.prediction import restore_network
from hpst_surrogate.paper.training import Objective
from pyg_reference import use_reference_layers

CONVS = ["edgeconv", "gcn", "gat"]
QUERIES = np.random.default_rng(5).uniform([0, -1], [8, 1], (40, 2))


@pytest.fixture(scope="module")
def street():
    return hpst.read("vortex-street", points=400)


@pytest.fixture(scope="module", params=CONVS)
def model(request, street):
    return hpst.fit(street, "edgeconv", conv=request.param, epochs=60, hidden=32, divergence_points=100)


def test_outputs_and_gradients_equal_those_of_message_passing(street):
    samples, found = Samples.of(hpst.read_series(street)), []
    for reference in (False, True):
        # Wide enough that the edges take several blocks.
        options = EdgeConvOptions(hidden=150, layers=2, divergence_weight=0.5, divergence_points=100)
        objective = Objective(samples.training(samples.space()), options, torch.device("cpu"))
        network, objective.scale = objective.network.double(), objective.scale.double()
        parameters = list(network.parameters())
        if reference:
            use_reference_layers(network)
        loss = objective()
        found.append([network()[0], loss, *torch.autograd.grad(loss, parameters)])
    torch.testing.assert_close(*found, rtol=1e-9, atol=1e-11)


def test_each_layer_learns(model):
    assert np.nanmean(model.predict("vortex-street:points=300,seed=9").fields["error"]) < 0.2  # the mean misses by 0.37


def test_a_prediction_does_not_depend_on_the_other_points(model):
    alone = np.vstack([model(QUERIES[i : i + 1]) for i in range(len(QUERIES))])
    np.testing.assert_allclose(model(QUERIES), alone, atol=1e-12)


def test_the_penalised_divergence_is_the_physical_one(model):
    network = restore_network(model.arrays, EdgeConvOptions(**model.options))
    inputs = torch.tensor(model.space.inputs(hpst.Flow.from_arrays(QUERIES)))
    automatic = divergence(network, inputs, network()[1], torch.tensor(model.arrays["spread"])) / model.space.scale[0]
    steps = 1e-7 * np.eye(2)
    differences = sum((model(QUERIES + step) - model(QUERIES - step))[:, i] / 2e-7 for i, step in enumerate(steps))
    np.testing.assert_allclose(automatic.detach(), differences, atol=1e-5)


def test_the_penalty_lowers_the_divergence(street):
    labels = [f"edgeconv:epochs=60,hidden=32,divergence_points=100,divergence_weight={weight}" for weight in (0, 0.3)]
    scores = {row["model"]: row["divergence"] for row in hpst.compare(street, labels)["models"]}
    assert scores[labels[1]] < 0.7 * scores[labels[0]]


def test_the_seed_decides_the_model_and_torchs_own_is_untouched(street):
    state = torch.random.get_rng_state()
    first, again, other = (
        hpst.fit(street, "edgeconv", epochs=3, seed=seed, device="cpu")(QUERIES) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(state, torch.random.get_rng_state())


def test_ctrl_c_keeps_the_best_model_so_far(street):
    losses = []

    def interrupt(update):
        losses.append(update.loss)
        if update.done == 12:
            os.kill(os.getpid(), signal.SIGINT)

    settings = {"learning_rate": 0.05, "divergence_weight": 0, "device": "cpu"}
    stopped = hpst.fit(street, "edgeconv", progress=hpst.Progress(interrupt), **settings)
    assert (len(losses), stopped.provenance["stopped_early"]) == (12, True)
    best = hpst.fit(street, "edgeconv", epochs=int(np.argmin(losses)) + 1, **settings)
    np.testing.assert_array_equal(stopped(QUERIES), best(QUERIES))


def test_the_preset_is_table_1_and_yields_to_options(street):
    options = hpst.fit(street, "edgeconv", preset="paper", epochs=1).options
    names = (
        "k",
        "layers",
        "hidden",
        "learning_rate",
        "divergence_weight",
        "divergence_points",
        "frequencies",
        "epochs",
    )
    assert [options[name] for name in names] == [10, 5, 256, 5e-4, 0.1, 1000, 0, 1]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_named(street):
    with pytest.raises(hpst.InputError, match="--device cuda"):
        hpst.fit(street, "edgeconv", device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("conv", CONVS)
def test_the_gpu_trains_the_same_model(conv, street):
    on_cpu, on_gpu = (hpst.fit(street, "edgeconv", conv=conv, epochs=3, device=x)(QUERIES) for x in ("cpu", "cuda"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-2)


def test_the_theorems_are_checked_before_training(street, monkeypatch):
    monkeypatch.setitem(pytest.importorskip("hpst_prover.axioms").THEOREMS, "false", "A @ B = B @ A")
    with pytest.raises(hpst.HpstError, match="could not prove"):
        hpst.fit(street, "edgeconv", epochs=1)
