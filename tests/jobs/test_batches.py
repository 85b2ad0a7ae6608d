"""What a batch computes, and what a second run does again."""

import shutil

import numpy as np
import pytest
from job_tools import PLUGIN, column, rows, write_frame

import hpst_desktop as hpst
from hpst_desktop.host import load_plugin
from hpst_desktop.jobs import batch
from hpst_desktop.plugin import Analysis, Model, hookimpl


@pytest.fixture
def probe(desk, frames, out):
    def run(sources=frames, **options):
        return batch("analyze", sources, out, **{"using": "probe", "desk": str(desk), "workers": 1, **options})

    return run


def test_a_batch_gives_what_a_loop_gives_and_reports_a_bad_file(cli, tmp_path, out):
    x, y = np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 8))
    for number in (1, 2, 10):
        velocity = np.column_stack([np.sin(number * y).ravel(), (x * y).ravel()])
        velocity[20 + number] = np.nan  # one grid with other gaps, as PIV frames have
        flow = hpst.Flow.from_arrays(np.column_stack([x.ravel(), y.ravel()]), velocity)
        hpst.write(flow, tmp_path / "piv" / f"f{number}.csv")
    (tmp_path / "piv" / "f3.csv").write_text("x,y,u,v\n1,2,3")
    (tmp_path / "piv" / "notes.docx").write_text("not a flow")

    outcome = cli("batch", "analyze", tmp_path / "piv", "-o", out, "--to", "csv", "--workers", 1)
    assert outcome.code == 1 and "f3.csv" in outcome.out and "Analysing: 4/4" in outcome.err
    table = rows(out / "summary.csv")
    assert [row["source"] for row in table] == ["f1.csv", "f2.csv", "f3.csv", "f10.csv"]
    bad = table.pop(2)
    assert bad["status"] == "failed" and bad["error"] and not bad["output"]
    for row in table:
        alone = hpst.analyze(tmp_path / "piv" / row["source"])
        assert float(row["vorticity_max_abs"]) == pytest.approx(alone["vorticity_max_abs"], rel=1e-12)
        np.testing.assert_allclose(hpst.read(out / row["output"]).fields["vorticity"], alone["vorticity"], atol=1e-12)


def test_a_rerun_does_only_what_failed_changed_is_new_or_is_missing(probe, desk, frames, out):
    desk.order("fail f2")
    first = probe(to="csv")
    assert (first["done"], first["failed"], first.exit_code) == (3, 1, 1)
    assert "ordered to fail" in first["failures"][0]["error"]
    desk.take()

    desk.lift("fail f2")
    write_frame(frames / "f3.csv", 33)
    write_frame(frames / "f4.csv", 4)
    (out / "f10.csv").unlink()
    second = probe(to="csv")
    assert desk.take() == ["f10", "f2", "f3", "f4"]
    assert (second["done"], second["skipped"], second.exit_code) == (4, 1, 0)
    assert column(out / "summary.csv", "mean") == ["1.0", "2.0", "33.0", "4.0", "10.0"]
    assert second["overview"][0] == {"number": "mean", "min": 1, "mean": 10, "max": 33, "rows": 5}
    assert column(out / "summary_ends.csv", "source")[:3] == ["f1.csv", "f1.csv", "f2.csv"]
    assert column(out / "summary.csv", "result_status") == ["mine"] * 5

    assert probe(to="csv", gain="1", workers=2)["skipped"] == 5 and not desk.take()
    assert sorted(path.name for path in (out / ".hpst-job").iterdir()) == ["record.sqlite"]


def test_other_options_an_edited_plugin_or_redo_run_it_again(probe, frames, out, tmp_path):
    copy = shutil.copy(PLUGIN, tmp_path)
    load_plugin(copy)

    def mean(**options):
        assert probe(frames / "f2.csv", **options)["done"] == 1
        return float(column(out / "summary.csv", "mean")[0])

    assert (mean(), mean(gain=2), mean(gain=2, redo=True), mean(gain=2, velocity="v,u")) == (2, 4, 4, 15)
    (tmp_path / PLUGIN.name).write_text(PLUGIN.read_text().replace("options.gain *", "-options.gain *"))
    load_plugin(copy)
    assert mean(gain=2, velocity="v,u") == -15


def test_a_file_that_an_option_names_counts_as_an_input(frames, out):
    def difference():
        return batch("analyze", frames / "f1.csv", out, using="difference", against=frames / "f2.csv")

    before = difference()
    write_frame(frames / "f2.csv", 22)
    after = difference()
    assert after["done"] == 1 and after["overview"] != before["overview"]


def test_each_step_of_a_series_is_a_row_and_its_pieces_count_as_inputs(probe, frames, out, tmp_path):
    index = hpst.write(hpst.read_series(frames, time_step=0.5), tmp_path / "run.pvd")
    assert probe(index, every_step=True, to="csv")["done"] == 4
    table = rows(out / "summary.csv")
    assert [(row["step"], row["time"], row["mean"]) for row in table[2:]] == [("2", "1.0", "3.0"), ("3", "1.5", "10.0")]
    assert hpst.read(out / "run_0002.csv").velocity[0, 0] == 3
    assert probe(index, every_step=True, to="csv")["skipped"] == 4

    hpst.write(hpst.read(write_frame(tmp_path / "new.csv", 7)), tmp_path / "run_steps" / "step_0002.vtu")
    probe(index, every_step=True, to="csv")
    assert column(out / "summary.csv", "mean") == ["1.0", "2.0", "7.0", "10.0"]


def test_a_folder_can_be_one_series_whose_bad_frame_fails_alone(probe, frames, out):
    (frames / "f3.csv").write_text("")
    probe(frames / "f*.csv", series=True, every_step=True)
    assert column(out / "summary.csv", "steps") == ["4", "4", "", "4"]
    assert "f3.csv: the file is empty" in column(out / "summary.csv", "error")[2]
    probe(series=True, step=1)
    assert [(row["source"], row["mean"]) for row in rows(out / "summary.csv")] == [("frames", "2.0")]


def test_a_run_with_no_results_is_reported_among_the_others(probe, frames, out, tmp_path):
    write_frame(tmp_path / "runs" / "a" / "last.csv", 1)
    (tmp_path / "runs" / "b").mkdir()
    probe(tmp_path / "runs" / "*")
    assert [(row["source"], row["status"]) for row in rows(out / "summary.csv")] == [
        ("a/last.csv", "done"),
        ("b", "failed"),
    ]
    assert probe(tmp_path / "runs" / "**")["tasks"] == 1


def test_fits_and_conversions_chain(cli, frames, tmp_path, out):
    assert cli("batch", "convert", frames, "--to", ".CSV", "-o", out, "--workers", 1, "--json").json["done"] == 4
    models = tmp_path / "models"
    fitted = cli("batch", "fit", out, "--model", "knn", "--k", 2, "-o", models, "--workers", 1, "--json").json
    assert fitted["tasks"] == fitted["done"] == 4  # the first batch's summary is no input
    model = hpst.load_model(models / "f10.hpst")
    assert model.options == {"k": 2} and model([[1.0, 1.0]])[0, 0] == 10


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["convert", "frames"], "needs --to"),
        (["convert", "frames", "--to", "docx"], "cannot write"),
        (["convert", "frames", "--to", "../a.vtu"], "only a format"),
        (["fit", "frames", "--to", "vtu"], ".hpst"),
        (["fit", "frames", "--model", "knn", "--k", "0"], "at least 1"),
        (["analyze", "frames", "--using", "physic"], "did you mean"),
        (["analyze", "frames", "--every-step", "--step", "1"], "one of"),
        (["analyze", "frames", "--workers", "2", "--scheduler", "s.json"], "cannot go with"),
        (["analyze", "frames/*.vtu"], "no file matches"),
        (["analyze", "absent.csv"], "no such file"),
        (["analyze", "."], "no file there"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(cli, frames, out, monkeypatch, words, said):
    monkeypatch.chdir(frames.parent)
    assert cli("batch", *words, "-o", out).refused(said)
    assert not out.exists()


def test_every_analysis_and_model_has_its_flags_beside_those_of_the_jobs(cli, plugins, out):
    commands = [["batch", "analyze", "absent.csv", "--using", name] for name in plugins.records(Analysis)]
    for name in plugins.records(Model):
        commands += [["batch", "fit", "absent.csv", "--model", name], ["tune", "absent.csv", "--model", name]]
    assert [words for words in commands if not cli(*words, "-o", out).refused("no such file")] == []


def test_a_plugin_that_workers_cannot_load_is_refused(plugins, frames, out):
    class Plugin:
        @hookimpl
        def hpst_analyses(self):
            return [Analysis("here", "", lambda flow: hpst.Result())]

    plugins.register("here", Plugin())
    with pytest.raises(hpst.InputError, match="put its plugin in a file"):
        batch("analyze", frames, out, using="here")
