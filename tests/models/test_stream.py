import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
import torch
from scipy.interpolate import RBFInterpolator

import hpst_desktop as hpst
import truth
from hpst_resources.analytic import street_velocity

QUICK = {"centres": 80, "steps": 20}


def scattered(count, seed=0, low=(0, -1.5), high=(6, 1.5)):
    return np.random.default_rng(seed).uniform(low, high, (count, len(low)))


def noisy(values, level, seed=1):
    return values + level * np.sqrt(values.var(axis=0).mean()) * np.random.default_rng(seed).normal(size=values.shape)


def error(predicted, true):
    return np.sqrt(np.mean((predicted - true) ** 2) / true.var(axis=0).mean())


def fit(points, velocity, options=(), **named):
    return hpst.fit(hpst.Flow.from_arrays(points, velocity, **named), **{**QUICK, **dict(options)})


def differences(model, points, step=1e-5):
    return np.stack([(model(points + x) - model(points - x)) / (2 * step) for x in step * np.eye(points.shape[1])], 2)


POINTS, QUERIES = scattered(700), scattered(500, seed=9, low=(0.2, -1.3), high=(5.8, 1.3))
MEASURED, TRUE = noisy(street_velocity(POINTS), 0.05), street_velocity(QUERIES)


@pytest.fixture(scope="module")
def model():
    return fit(POINTS, MEASURED)


def test_it_is_the_default_and_beats_an_interpolator_tuned_on_the_truth(model):
    tuned = min(error(RBFInterpolator(POINTS, MEASURED, smoothing=s)(QUERIES), TRUE) for s in 10.0 ** np.arange(-4, 1))
    assert model.model == "stream-gnn"
    assert error(model(QUERIES), TRUE) < 0.6 * tuned


def test_the_network_does_better_than_fixed_shapes_on_a_wake():
    wake = hpst.read("wake", step=20)
    flow, labels = (
        hpst.Flow.from_arrays(wake.coordinates, wake.velocity),
        [f"stream-gnn:centres=80,steps={n}" for n in (60, 0)],
    )
    errors = {row["model"]: row["rmse"] for row in hpst.compare(flow, labels, test_share=0.8)["models"]}
    assert errors[labels[0]] < 0.8 * errors[labels[1]]


def test_the_gradient_is_analytic_and_has_no_divergence(model):
    gradient, prediction = model.gradient(QUERIES), model.predict(hpst.Flow.from_arrays(QUERIES))
    np.testing.assert_allclose(gradient, differences(model, QUERIES), atol=1e-6)
    assert np.abs(prediction.fields["divergence"]).max() < 1e-10
    np.testing.assert_allclose(prediction.fields["vorticity"], gradient[:, 1, 0] - gradient[:, 0, 1])
    assert "exactly divergence-free" in model.notes[0]


def test_the_noise_is_found_and_the_interval_covers_the_truth(model):
    assert model.provenance["noise"] == pytest.approx(0.05 * np.sqrt(TRUE.var(axis=0).mean()), rel=0.2)
    prediction = model.predict(hpst.Flow.from_arrays(QUERIES))
    assert 0.9 < np.mean(np.abs(prediction.velocity - TRUE) < 1.96 * prediction.fields["uncertainty"][:, None]) < 0.995


def test_points_beyond_the_data_are_flagged(model):
    assert model.predict(hpst.Flow.from_arrays(QUERIES)).fields["outside"].mean() < 0.01
    assert model.predict(hpst.Flow.from_arrays(QUERIES + [0, 4])).fields["outside"].all()


def test_a_model_file_predicts_the_same_in_a_new_process(model, tmp_path):
    at = hpst.write(hpst.Flow.from_arrays(QUERIES[:7]), tmp_path / "at.csv")
    words = ["predict", model.save(tmp_path / "m.hpst"), "--at", at, "-o", tmp_path / "out.csv"]
    subprocess.run([sys.executable, "-m", "hpst_desktop", *words], check=True)
    np.testing.assert_allclose(hpst.read(tmp_path / "out.csv").velocity, model(QUERIES)[:7], atol=1e-11)


def test_units_and_offsets_do_not_matter(model):
    moved = fit(POINTS * 1e-3 + 500, MEASURED * 40 + 1000, units=hpst.Units("mm", "m/s"))
    assert error((moved(QUERIES * 1e-3 + 500) - 1000) / 40, TRUE) < 1.5 * error(model(QUERIES), TRUE)
    exact = model.gradient(QUERIES).reshape(-1, 4)
    assert error(moved.gradient(QUERIES * 1e-3 + 500).reshape(-1, 4) / 40e6, exact) < 0.1


def test_a_domain_of_1000_to_1_is_fitted_as_well(model):
    thin = np.array([1, 1e-3])
    stretched = fit(POINTS * thin, street_velocity(POINTS) * thin)
    assert error(stretched(QUERIES * thin)[:, :1], TRUE[:, :1]) < 0.05
    assert stretched.provenance["incompressible"]


def test_spurious_vectors_are_flagged_and_do_no_harm(model):
    wild = np.random.default_rng(2).random(len(POINTS)) < 0.06
    spoilt = MEASURED.copy()
    spoilt[wild] += (
        np.random.default_rng(3).choice([-1, 1], (wild.sum(), 2)) * np.geomspace(0.5, 500, wild.sum())[:, None]
    )
    robust = fit(POINTS, spoilt)
    np.testing.assert_array_equal(robust.predict(hpst.Flow.from_arrays(POINTS)).fields["spurious"], wild)
    assert error(robust(QUERIES), TRUE) < 1.5 * error(model(QUERIES), TRUE)


def test_a_source_is_kept_unless_the_user_forbids_it():
    def swirl(points):
        way = points - [3, 0]
        return (way + way[:, ::-1] * [-1, 1]) * np.exp(-(way**2).sum(axis=1, keepdims=True) / 2)

    found, forced = (fit(POINTS, noisy(swirl(POINTS), 0.02), {"incompressible": x}) for x in ("auto", "yes"))
    assert not found.provenance["incompressible"]
    tuned = (RBFInterpolator(POINTS, noisy(swirl(POINTS), 0.02), smoothing=s, kernel="quintic") for s in (0.01, 0.1, 1))
    assert error(found(QUERIES), swirl(QUERIES)) < min(error(x(QUERIES), swirl(QUERIES)) for x in tuned)
    np.testing.assert_allclose(found.gradient(QUERIES), differences(found, QUERIES), atol=1e-6)
    assert np.abs(np.einsum("nii->n", forced.gradient(QUERIES))).max() < 1e-9


def test_a_3d_flow_is_fitted_without_divergence():
    def beltrami(points):
        return np.sin(np.roll(points, 1, axis=1)) + np.cos(np.roll(points, 2, axis=1))

    points, queries = (scattered(600, seed, (0, 0, 0), (4, 4, 4)) for seed in (0, 1))
    fitted = fit(points, noisy(beltrami(points), 0.05))
    assert error(fitted(queries), beltrami(queries)) < 0.04
    assert np.abs(np.einsum("nii->n", differences(fitted, queries))).max() < 1e-7


def test_pressure_and_a_stereo_planes_third_component_are_fitted():
    def scalars(points):
        return np.column_stack([np.sin(points[:, 0]) * points[:, 1], 1e5 + np.cos(points.sum(axis=1))])

    crossing, pressure = noisy(scalars(POINTS), 0.02).T
    prediction = fit(POINTS, np.column_stack([MEASURED, crossing]), pressure=pressure).predict(
        hpst.Flow.from_arrays(QUERIES)
    )
    assert error(np.column_stack([prediction.velocity[:, 2], prediction.pressure]), scalars(QUERIES)) < 0.015


def test_patches_add_detail_that_the_broad_kernels_cannot_hold():
    points = scattered(9000)
    fitted = fit(points, street_velocity(points), {"centres": 12, "steps": 4, "incompressible": "yes"})
    assert len(fitted.arrays["velocity.boxes"]) > 4
    broad_only = replace(fitted, arrays={**fitted.arrays, "velocity.boxes": fitted.arrays["velocity.boxes"] + 99})
    assert error(fitted(QUERIES), TRUE) < 0.2 * error(broad_only(QUERIES), TRUE)
    np.testing.assert_allclose(fitted.gradient(QUERIES), differences(fitted, QUERIES), atol=1e-5)
    assert np.abs(np.einsum("nii->n", fitted.gradient(QUERIES))).max() < 1e-9


def test_noise_alone_adds_no_patches():
    points = scattered(6000)
    shear = np.column_stack([points[:, 1], 0.3 * points[:, 0]])
    assert not len(fit(points, noisy(shear, 0.1), {"centres": 12, "steps": 4}).arrays["velocity.boxes"])


@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_boundary_layer_on_cells_stretched_1000_to_1_is_resolved(angle):
    def layer(x, y):
        """The curl of d ln cosh(y / d), with a thickness d that grows along the wall."""
        eta = y / (1e-3 * np.sqrt(x))
        drift = (eta * np.tanh(eta) - np.logaddexp(eta, -eta) + np.log(2)) * 5e-4 / np.sqrt(x)
        return np.column_stack([x, y]) @ turn, np.column_stack([np.tanh(eta), drift]) @ turn

    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    along, up = np.linspace(1, 3, 80), np.geomspace(2e-5, 1, 70)
    fitted = fit(*layer(*(x.ravel() for x in np.meshgrid(along, up))), {"centres": 200, "steps": 100})
    between, true = layer(*(x.ravel() for x in np.meshgrid(along[1:] - 0.01, 1.07 * up[:-1])))
    assert fitted.provenance["incompressible"]
    assert error(fitted(between), true) < 0.05


def drifting(points, times):
    return street_velocity(points - np.outer(times, [1, 0]))


def test_sparse_tracks_share_structure_across_frames():
    points, times = scattered(3000), np.repeat(np.linspace(0, 6, 50), 60)
    fitted = fit(points, noisy(drifting(points, times), 0.03), times=times)
    one_frame = error(RBFInterpolator(points[:60], drifting(points[:60], times[:60]))(QUERIES), TRUE)
    assert error(fitted(QUERIES, time=2.5), drifting(QUERIES, np.full(500, 2.5))) < 0.35 * one_frame
    assert fitted.predict(hpst.Flow.from_arrays(QUERIES), time=7).fields["outside"].all()


def test_a_series_predicts_between_its_steps_and_exports_as_one(tmp_path, cli):
    flows = [hpst.Flow.from_arrays(POINTS, drifting(POINTS, np.full(700, t))) for t in np.arange(16) / 5]
    source = hpst.write(hpst.Series(np.arange(16) / 5, flows.__getitem__), tmp_path / "a.pvd")
    assert cli("fit", source, "--centres", 80, "--steps", 20, "-o", tmp_path / "m.hpst", "--json").json[
        "time_dependent"
    ]
    assert error(hpst.load_model(tmp_path / "m.hpst")(QUERIES, time=1.1), drifting(QUERIES, np.full(500, 1.1))) < 0.05
    assert cli("predict", tmp_path / "m.hpst", "--at", source, "-o", tmp_path / "b.pvd").code == 0
    assert [step.fields["error"].mean() < 0.02 for step in hpst.read_series(tmp_path / "b.pvd")] == [True] * 16


def test_a_gap_is_filled_but_a_body_is_not():
    points = truth.grid(41, 21) * [0.3, 0.6] - [0, 1.5]
    gap, body = (np.linalg.norm(points - centre, axis=1) < 0.5 for centre in ([2, 0], [4.5, 0]))
    flow = hpst.Flow.from_arrays(points, street_velocity(points)).masked(gap, "lost").masked(body, "body", solid=True)
    fitted = hpst.fit(flow, **QUICK)
    for at in (flow, hpst.Flow.from_arrays(points + 0.01)):
        velocity = fitted.predict(at).velocity
        np.testing.assert_array_equal(np.isnan(velocity[:, 0]), body)
        assert error(velocity[gap], street_velocity(points[gap])) < 0.2


def test_walls_are_respected_and_the_body_behind_them_stays_empty(tmp_path):
    wake = hpst.read("wake")
    sparse = wake.masked(np.random.default_rng(0).random(len(wake)) > 0.1, "thinned")
    walled, free = (hpst.fit(replace(sparse, pressure=None, patches=x), **QUICK) for x in (wake.patches, {}))
    beside = wake.patches["cylinder"].positions * 1.001
    assert np.abs(walled(beside)).mean() < 0.3 * np.abs(free(beside)).mean()
    grid = pv.read(hpst.write(walled.predict(walled.grid([150, 50])), tmp_path / "a.vti"))
    radius = np.linalg.norm(grid.points, axis=1)
    assert np.isnan(grid["velocity"][radius < 0.49, 0]).all()
    assert np.isfinite(grid["velocity"][radius > 0.51]).all()


def test_an_all_zero_field_is_zero():
    assert not fit(POINTS[:50], 0 * POINTS[:50])(QUERIES).any()


def test_cancelling_keeps_a_working_model():
    progress = hpst.Progress(lambda update: update.done == 5 and progress.cancel())
    stopped = hpst.fit(hpst.Flow.from_arrays(POINTS, MEASURED), progress=progress, centres=80, steps=10**6)
    assert error(stopped(QUERIES), TRUE) < 0.3


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_gpu_fits_as_well_as_the_cpu():
    on_cpu, on_gpu = (error(fit(POINTS, MEASURED, {"device": x})(QUERIES), TRUE) for x in ("cpu", "cuda"))
    assert on_gpu < 1.3 * on_cpu
