"""What is searched, how the winner is chosen, and resuming."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from job_tools import column, gone, rows, until

import hpst_desktop as hpst
from hpst_desktop.host import host
from hpst_desktop.jobs import tune
from hpst_desktop.jobs.options import TuneOptions
from hpst_desktop.jobs.tuning.proposals import Proposer
from hpst_desktop.jobs.tuning.scoring import Scoring
from hpst_desktop.jobs.tuning.space import Range, search_space, size
from hpst_desktop.learning.samples import Samples
from hpst_desktop.plugin import Model

STREET = "vortex-street:points=300"


def space(model, vary=(), fixed=(), grid=None, **changes):
    record = replace(host().find(Model, model), **changes)
    return search_space(record, asdict(record.options()), fixed, vary, grid)


def test_the_winner_is_saved_as_tested_on_the_split_that_compare_uses(cli, out):
    result = cli("tune", STREET, "--model", "knn", "--vary", "k=12,3,30", "-o", out, "--workers", 1, "--json").json
    assert result["best"] == "knn:k=3" and [row["k"] for row in result["validation"]] == [3, 12, 30]
    assert (result["train_samples"], result["validation_samples"], result["test_samples"]) == (192, 48, 60)
    assert all(row["fits"] == 3 and row["rmse_std"] > 0 for row in result["validation"])
    compared = hpst.compare(STREET, ["knn:k=3", "knn"])
    expected = {row["model"]: row["rmse"] for row in compared["models"]}
    assert [row["rmse"] for row in result["test"]] == pytest.approx([expected["knn:k=3"], expected["knn"]])
    saved = hpst.load_model(out / "best.hpst")
    np.testing.assert_array_equal(saved.arrays["inputs"], compared.surrogates["knn:k=3"].arrays["inputs"])


def test_the_test_samples_have_no_say_in_the_choice(desk, tmp_path):
    flow = hpst.read(STREET)
    spoilt = replace(flow, velocity=flow.velocity + 2 * hpst.compare(flow, ["mean"]).held_out[:, None])
    clean, other = (
        tune(data, "offset", vary={"offset": [0, 2]}, output=tmp_path / name, workers=1)
        for name, data in (("clean", flow), ("spoilt", spoilt))
    )
    assert rows(clean["table"]) == rows(other["table"]) and other.options["offset"] == 0
    tuned, untuned = other["test"]
    assert untuned["rmse"] < tuned["rmse"]  # the test samples would have chosen otherwise


def test_mean_and_spread_are_those_of_the_seeds(desk, out):
    flow = hpst.read(STREET)
    result = tune(flow, "offset", vary={"offset": [2]}, seed=100, seeds=4, metric="mae", output=out, workers=1)
    unseen = hpst.compare(flow, ["mean"]).held_out
    misses = [
        np.abs(flow.velocity[~unseen].mean(0) + 2 + seed / 1000 - flow.velocity[unseen]).mean()
        for seed in range(100, 104)
    ]
    tuned = result["test"][0]
    assert (tuned["mae"], tuned["mae_std"]) == pytest.approx((np.mean(misses), np.std(misses, ddof=1)))
    assert hpst.load_model(result["wrote"]).options["seed"] == 100
    assert any("No trial beat the untuned" in note for note in result.notes)


@pytest.mark.parametrize("split", ["random", "blocks", "time"])
def test_each_seed_validates_on_other_samples(split):
    flow = hpst.read(STREET)
    samples = Samples.of(hpst.Series(range(30), lambda _: flow))
    scoring = Scoring.of("knn", samples, TuneOptions(split=split))
    assert not set(map(tuple, scoring.rest.places)) & set(map(tuple, scoring.test.places))
    assert len({scoring.validation(fold).tobytes() for fold in range(3)}) == 3


def test_a_killed_study_resumes_to_the_same_result_on_any_number_of_workers(desk, tmp_path, out):
    options = {"vary": "offset=-4..4", "seeds": 1, "round_size": 5, "desk": str(desk)}
    whole = tune(STREET, "offset", trials=15, output=tmp_path / "whole", workers=2, **options)
    desk.take()
    offsets = [f"{float(offset):g}" for offset in column(whole["table"], "offset")]
    desk.order(f"hold {offsets[12]}")
    flags = ["--vary", "offset=-4..4", "--seeds", 1, "--round-size", 5, "--trials", 15, "--workers", 1]
    running = desk.launch("tune", STREET, "--model", "offset", *flags, "-o", out)
    worker, _ = desk.wait_for(offsets[12])
    until(lambda: running.stderr.readline() == "Tuning: 12/16\n")
    running.kill()
    until(lambda: gone(worker))
    desk.lift(f"hold {offsets[12]}")

    resumed = tune(STREET, "offset", trials=15, output=out, workers=1, **options)
    assert resumed["fits_reused"] == 12 and rows(resumed["table"]) == rows(whole["table"])
    assert resumed.study.best_params == whole.study.best_params == {"offset": whole.options["offset"]}
    assert tune(STREET, "offset", trials=15, output=out, **options)["fits_run"] == 0
    (out / "best.hpst").unlink()
    longer = tune(STREET, "offset", trials=17, output=out, workers=1, **options)
    assert rows(longer["table"])[:16] == rows(whole["table"]) and longer["fits_reused"] >= 16
    assert hpst.load_model(longer["wrote"]).options == longer.options


def test_other_data_is_not_taken_for_finished(desk, out):
    tune(STREET, "gridded", seeds=1, output=out, workers=1)
    assert tune(f"{STREET},seed=1", "gridded", seeds=1, output=out, workers=1)["fits_reused"] == 0


def test_a_preset_brings_its_grid_and_a_failed_trial_stops_nothing(desk, out):
    desk.order("fail -3")
    result = tune(STREET, "gridded", preset="wide", desk=str(desk), seeds=1, output=out, workers=1)
    assert column(result["table"], "offset") == ["4.0", "-3.0", "4.0", "5.0"]
    assert (result["failed"], result.options["offset"]) == (1, 4)
    assert "ordered to fail" in column(result["table"], "error")[1]
    with pytest.raises(hpst.HpstError, match=r"no trial has a score.*ordered to fail"):
        tune(STREET, "gridded", vary="offset=-3", desk=str(desk), seeds=1, output=out, workers=1)


def test_a_cancelled_study_shows_its_trials_and_tests_nothing(desk, out):
    desk.order("hold 2")
    progress = hpst.Progress(lambda update: update.done == 2 and progress.cancel())
    result = tune(STREET, "gridded", desk=str(desk), seeds=1, output=out, workers=1, progress=progress)
    assert result.exit_code == 130 and result["trials"] == 1
    assert "test" not in result.tables and not (out / "best.hpst").exists()


def test_the_graph_network_is_tuned(out):
    small = {"epochs": 15, "hidden": 8, "layers": 1, "divergence_weight": 0, "device": "cpu"}
    result = tune(STREET, "edgeconv", vary={"learning_rate": [1e-7, 0.02]}, seeds=2, output=out, workers=1, **small)
    assert result.options["learning_rate"] == 0.02 and result["test"][0]["rmse_std"] > 0


def test_proposals_close_in_on_the_optimum_and_never_repeat():
    def search(values, trials, loss, **options):
        proposer, tried = Proposer({"x": values}, TuneOptions(trials=trials, **options)), []
        for choices in proposer.rounds():
            for choice in choices:
                proposer.tell(choice, loss(choice["x"]))
                tried.append(choice["x"])
        return np.array(tried)

    for metric, sign in (("rmse", 1), ("r2", -1)):
        tried = search(Range(0.0, 100.0, False), 40, lambda x, sign=sign: sign * abs(x - 80), metric=metric)
        assert np.median(np.abs(tried[-16:] - 80)) < 10  # blind draws would give 30
    assert len(set(search(Range(1, 20, True), 19, float))) == 19


def test_a_space_comes_from_the_declaration_the_grid_or_the_user(desk):
    assert space("knn", searches={}) == {"k": Range(2, 20, True)}
    assert set(space("rbf", fixed=["neighbours"], searches={})) == {"kernel"}
    assert space("gridded") == {"offset": (0, 2)} and space("gridded", grid="wide") == {"offset": (-3, 4, 5)}
    asked = space("edgeconv", ["learning-rate=1e-4..1e-2", "layers=2..5", "hidden=8..16:log", "conv", "k=4, 8,4"])
    assert asked == {
        "learning_rate": Range(1e-4, 1e-2, True), "layers": Range(2, 5, False), "hidden": Range(8, 16, True),
        "conv": ("edgeconv", "gcn", "gat"), "k": (4, 8),
    }  # fmt: skip
    assert size({name: asked[name] for name in ("layers", "conv", "k")}) == 24


def test_every_installed_grid_holds_only_values_that_its_model_takes(desk):
    grids = [(name, grid) for name, record in host().records(Model).items() for grid in record.searches]
    assert grids and all(size(space(name, grid=grid)) > 1 for name, grid in grids)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["knn", "--vary", "kk=1,2"], "did you mean 'k'"),
        (["knn", "--vary", "k=0,2"], "at least 1"),
        (["knn", "--vary", "k=1.5..3"], "whole number"),
        (["knn", "--vary", "k=9..3"], "must rise"),
        (["knn", "--vary", "k="], "no value"),
        (["knn", "--vary", "k=1,2", "--k", "3"], "both set and varied"),
        (["knn", "--search", "absent"], "no knn grid"),
        (["rbf", "--vary", "seed=1,2"], "--seeds"),
        (["rbf", "--vary", "smoothing"], "declares no range"),
        (["rbf", "--vary", "smoothing=0..1:log"], "above 0"),
        (["mean"], "no option left"),
        (["knn", "--split", "time"], "3 time steps"),
        (["knn", "--test-share", "0.9", "--validation-share", "0.9"], "at least 5"),
    ],
)
def test_a_bad_search_is_refused_before_anything_is_made(cli, out, words, said):
    assert cli("tune", STREET, "--model", *words, "-o", out).refused(said)
    assert not out.exists()


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (Path(__file__).parents[2] / "docs" / "jobs.md").read_text("utf-8"), {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["model"].options == names["tuned"].study.best_params and names["done"]["done"] == 2
