from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

import hpst_desktop as hpst
import truth
from hpst_desktop.learning.comparison import model_label
from hpst_desktop.learning.contest import rank
from hpst_desktop.plugin import Model

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform(0, 2, (400, 2))
LINEAR = hpst.Flow.from_arrays(POINTS, truth.velocity(POINTS))
MODELS = {
    "mean": {},
    "linear": {},
    "knn": {},
    "rbf": {},
    "edgeconv": {"epochs": 3, "hidden": 8},
    "stream-gnn": {"centres": 10, "steps": 2},
}


def test_baselines_do_what_their_names_say():
    at = POINTS[:9] + 0.01
    np.testing.assert_allclose(hpst.fit(LINEAR, "mean")(at[:1])[0], LINEAR.velocity.mean(axis=0))
    np.testing.assert_allclose(hpst.fit(LINEAR, "linear")(at), truth.velocity(at))
    np.testing.assert_allclose(hpst.fit(LINEAR, "rbf")(at), truth.velocity(at))
    nearest = np.linalg.norm(at[:, None] - POINTS, axis=2).argsort()[:, :20]
    np.testing.assert_allclose(hpst.fit(LINEAR, "knn", k=20)(at), LINEAR.velocity[nearest].mean(axis=1))


def test_rbf_smooths_noise_away():
    noisy = hpst.Flow.from_arrays(POINTS, LINEAR.velocity + RANDOM.normal(0, 0.3, (400, 2)))
    assert np.std(hpst.fit(noisy, "rbf")(POINTS) - LINEAR.velocity) < 0.15


def test_rbf_survives_neighbours_on_one_line():
    points = truth.grid(4, 200) * [1, 1e-4]
    assert np.isfinite(hpst.fit(hpst.Flow.from_arrays(points, truth.velocity(points)), "rbf")(points)).all()


def test_scores_match_their_formulas():
    flow = hpst.Flow.from_arrays(POINTS, 3 * POINTS + RANDOM.normal(0, 0.1, (400, 2)), units=hpst.Units("mm", "m/s"))
    comparison = hpst.compare(flow, ["linear"])
    scores, unseen = comparison["models"][0], comparison.held_out
    miss = comparison.prediction("linear").velocity[unseen] - flow.velocity[unseen]
    assert unseen.sum() == 80
    assert scores["mae"] == pytest.approx(np.abs(miss).mean())
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(miss**2)))
    assert scores["r2"] == pytest.approx(np.mean(1 - np.mean(miss**2, axis=0) / flow.velocity[unseen].var(axis=0)))
    assert scores["divergence"] == pytest.approx(6000, rel=0.01)


@pytest.mark.parametrize("name", MODELS)
def test_held_out_samples_never_reach_a_model(name):
    label = model_label(name, MODELS[name] | ({"device": "cpu"} if MODELS[name] else {}))
    twice = hpst.Flow.from_arrays(np.tile(POINTS[:80], (2, 1)), np.tile(LINEAR.velocity[:80], (2, 1)))
    first = hpst.compare(twice, [label])
    np.testing.assert_array_equal(first.held_out[:80], first.held_out[80:])
    second = hpst.compare(replace(twice, velocity=np.where(first.held_out[:, None], 99, twice.velocity)), [label])
    np.testing.assert_array_equal(first.surrogates[label](POINTS), second.surrogates[label](POINTS))


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_predicts_the_same(name, tmp_path):
    model = hpst.fit(LINEAR, name, **MODELS[name])
    np.testing.assert_array_equal(hpst.load_model(model.save(tmp_path / "m.hpst"))(POINTS), model(POINTS))


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("points", [POINTS[:5], np.repeat(POINTS[:3], 4, axis=0), POINTS[:, [0, 0]], POINTS * [1, 0]])
def test_a_constant_field_on_awkward_points_is_reproduced(name, points):
    flow = hpst.Flow.from_arrays(points, np.tile([2.0, 0], (len(points), 1)))
    np.testing.assert_allclose(hpst.fit(flow, name, **MODELS[name])(points), flow.velocity, atol=1e-6)


def test_a_block_split_holds_out_whole_regions():
    def distance_to_training(split):
        unseen = hpst.compare(LINEAR, ["mean"], split=split).held_out
        assert unseen.mean() == pytest.approx(0.2, abs=0.02)
        return np.linalg.norm(POINTS[unseen, None] - POINTS[~unseen], axis=2).min(axis=1).mean()

    assert distance_to_training("blocks") > 1.5 * distance_to_training("random")


def test_a_time_split_holds_out_whole_inner_steps():
    times = np.arange(400) % 12
    comparison = hpst.compare(
        hpst.Flow.from_arrays(POINTS, POINTS, times=times), ["mean"], split="time", test_share=0.9
    )
    assert len(set(times[comparison.held_out]) - {0, 11}) == 9
    assert len(set(times[~comparison.held_out])) == 3
    with pytest.raises(hpst.InputError, match="at least 3 time steps"):
        hpst.compare(LINEAR, ["mean"], split="time")


def test_seeds_are_averaged_and_a_winning_baseline_is_named(cli):
    source = "vortex-street:points=400"
    single = [hpst.compare(source, ["knn"], split_seed=seed)["models"][0]["r2"] for seed in range(3)]
    numbers = cli("compare", source, "--models", "knn", "edgeconv:epochs=1,hidden=8", "--seeds", 3, "--json").json
    assert (numbers["models"][0]["r2"], numbers["models"][0]["r2_std"]) == pytest.approx(
        (np.mean(single), np.std(single))
    )
    assert numbers["notes"][0].startswith("The baseline knn beats edgeconv")


def test_a_model_with_no_finite_score_ranks_last(plugins):
    model, record = hpst.fit(LINEAR, "mean"), plugins.find(Model, "mean")
    models = {"diverged": (record, np.nan), "rough": (record, 2), "close": (record, 1)}
    ranking = rank(models, [lambda _, rmse, __: (model, {"rmse": rmse})], "rmse", hpst.Progress())
    assert [row["model"] for row in ranking.rows] == ["close", "rough", "diverged"]


def test_too_few_samples_are_refused():
    with pytest.raises(hpst.InputError, match="at least 5 valid samples"):
        hpst.fit(hpst.Flow.from_arrays(POINTS[:4], POINTS[:4]), "mean")


def test_a_time_column_makes_the_model_time_dependent():
    times = RANDOM.integers(0, 5, 400)
    model = hpst.fit(hpst.Flow.from_arrays(POINTS, LINEAR.velocity + times[:, None], times=times), "linear")
    np.testing.assert_allclose(model(POINTS, time=2.5), LINEAR.velocity + 2.5)
    np.testing.assert_allclose(model(POINTS), LINEAR.velocity + 4)


def test_a_model_follows_the_length_unit_of_the_points_asked_for():
    model = hpst.fit(replace(LINEAR, units=hpst.Units("m", "m/s")), "linear")
    at = hpst.Flow.from_arrays(POINTS * 1000, units=hpst.Units("mm"))
    np.testing.assert_allclose(model.predict(at).velocity, LINEAR.velocity)


def test_points_in_another_plane_are_refused():
    model = hpst.fit(hpst.Flow.from_arrays(np.insert(POINTS, 1, 0, axis=1), np.insert(POINTS, 1, 0, axis=1)), "linear")
    with pytest.raises(hpst.InputError, match="xz plane"):
        model(POINTS)


def test_damaged_and_newer_model_files_are_refused(tmp_path):
    path = hpst.fit(LINEAR, "knn").save(tmp_path / "m.hpst")
    content = path.read_bytes()
    for damaged in (b"", content[:50], content[:-8], content[:-1] + b"\x11", content.replace(b'k\\": 5', b'k\\": 6')):
        path.write_bytes(damaged)
        with pytest.raises(hpst.InputError, match="damaged"):
            hpst.load_model(path)
    save_file({}, path, {"hpst_format": "99"})
    with pytest.raises(hpst.InputError, match="newer release"):
        hpst.load_model(path)


def test_a_long_series_is_thinned_at_the_same_places_in_every_step(monkeypatch):
    monkeypatch.setattr("hpst_desktop.learning.samples.MOST_OF_A_SERIES", 2000)
    points = np.random.default_rng(1).random((400, 2))
    series = hpst.Series(range(20), lambda t: hpst.Flow.from_arrays(points, points + [t, 0]))
    model = hpst.fit(series, "linear")
    assert 1600 < model.provenance["samples"] < 2400
    assert model.provenance["samples"] % 20 == 0
    assert "25.0% of its samples" in model.notes[0]
    np.testing.assert_allclose(model.predict(series[7]).velocity, points + [7, 0], atol=1e-9)
    assert hpst.compare(series, ["linear"], split="time")["models"][0]["rmse"] < 1e-9
