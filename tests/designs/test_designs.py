import numpy as np
import pytest
import pyvista as pv
import torch
from scipy.spatial import KDTree

import hpst_desktop as hpst
import sweeps
from hpst_desktop.designs.space import shape_of
from hpst_desktop.plugin import Case
from hpst_surrogate.design.geometry import describe
from hpst_surrogate.design.mirror import mirror_axis, with_images

SMALL = {"steps": 250, "batch": 256, "hidden": 48, "layers": 3}
UNSEEN = {"radius": 0.6, "speed": 1.75}


def error(predicted, true):
    return np.sqrt(np.mean((predicted - true) ** 2) / true.var(axis=0).mean())


def bare(mesh, path):
    mesh = mesh.copy()
    mesh.clear_data()
    mesh.save(path)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return sweeps.cylinders(tmp_path_factory.mktemp("cylinders"))


@pytest.fixture(scope="module")
def saved(table):
    return hpst.fit_cases(table, **SMALL).save(table.with_name("model.hpst"))


def test_an_unseen_design_is_predicted_on_its_bare_mesh(saved, cli, tmp_path):
    truth = sweeps.cylinder(**UNSEEN, around=36)
    words = "--set", "radius=0.6", "--set=SPEED=1.75", "-o", tmp_path / "out.vtu", "--json"
    assert "notes" not in cli("predict", saved, "--at", bare(truth, tmp_path / "bare.vtu"), *words).json
    cells = pv.read(tmp_path / "out.vtu").cell_data
    assert error(cells["velocity"][:, :2], truth["U"][:, :2]) < 0.05
    assert error(cells["pressure"], truth["p"]) < 0.05


def test_the_geometry_comes_from_the_mesh_where_no_parameter_gives_it(table, tmp_path):
    lines = [line.split(",") for line in table.read_text().splitlines()]
    table.with_name("speeds.csv").write_text("\n".join(f"{file},{speed}" for file, _, speed in lines))
    model, truth = hpst.fit_cases(table.with_name("speeds.csv"), **SMALL), sweeps.cylinder(**UNSEEN)
    flow = model.predict({"speed": 1.75}, hpst.Flow.from_pyvista(truth))
    assert error(flow.velocity, truth["U"][:, :2]) < 0.06
    np.testing.assert_allclose(flow.fields["error"], np.linalg.norm(flow.velocity - truth["U"][:, :2], axis=1))


def test_the_distance_to_the_body_is_found_and_the_far_field_is_no_body():
    flow = hpst.Flow.from_pyvista(sweeps.cylinder(0.5, 1, around=200))
    shape = shape_of(flow, flow.frame, flow.units)
    np.testing.assert_allclose(np.linalg.norm(shape.faces[shape.body], axis=1), 0.5, rtol=1e-3)
    geometry = describe(shape)
    np.testing.assert_allclose(geometry.body, [0, 0, 0.5], atol=1e-3)
    distance = np.linalg.norm(shape.points, axis=1) / 0.5 - 1
    assert min(np.abs(column - np.log1p(distance)).max() for column in geometry.samples.T) < 1e-3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--set", "radius=0.6"], "give a value for speed (1 to 2)"),
        (["--set", "radius=0.6", "--set", "sped=1"], "did you mean 'speed'"),
        (["--set", "radius=0.6", "--set", "speed=fast"], "must be a finite number"),
        (["--set", "radius"], "NAME=VALUE"),
        (["--set", "radius=0.6", "--set", "speed=1"], "name the mesh of the new design with --at"),
        (["--grid", "9x9"], "takes no --grid"),
    ],
)
def test_a_bad_request_names_its_cause(saved, cli, tmp_path, words, cause):
    run = cli("predict", saved, *words, "-o", tmp_path / "out.vtu")
    assert run.code == 2
    assert cause in run.err


def test_a_mirror_image_is_the_flow_of_the_mirrored_design():
    def case_of(shift):
        flow = hpst.Flow.from_pyvista(sweeps.cylinder(0.5, 1).translate([0, shift, 0]))
        values = np.column_stack([flow.velocity[:, :2], flow.pressure])
        return Case(shape_of(flow, flow.frame, flow.units), np.zeros(0), values, 2)

    cases = [case_of(1), case_of(2)]
    case, image, *_ = with_images(cases, mirror_axis(cases))
    same_place = KDTree(case.shape.points).query(image.shape.points)[1]
    np.testing.assert_allclose(image.values, case.values[same_place], atol=1e-6)
    assert (image.values != case.values).any()
    assert mirror_axis([case, case]) is None


def test_a_parameter_outside_the_trained_range_is_warned_of(saved, table):
    flow = hpst.load_model(saved).predict({"radius": 0.5, "speed": 3}, table.with_name("case 0.vtu"))
    assert flow.origin.notes == ("Warning: speed = 3 is outside the trained range, 1 to 2.",)


def test_a_mesh_of_another_kind_is_refused(saved):
    model = hpst.load_model(saved)
    with pytest.raises(hpst.InputError, match="is 3D, but the cases are 2D"):
        model.predict(UNSEEN, hpst.Flow.from_pyvista(sweeps.swirl(1)))
    with pytest.raises(hpst.InputError, match="has no cells"):
        model.predict(UNSEEN, hpst.Flow.from_arrays(np.random.default_rng(0).random((50, 2))))


@pytest.mark.parametrize(
    ("model", "most"),
    [(["design-gnn", "--steps", 400, "--batch", 160, "--hidden", 32, "--layers", 2], 0.05), (["interpolation"], 1e-6)],
)
def test_cases_that_share_a_3d_mesh_need_no_other(cli, tmp_path, model, most):
    assert cli("fit", "--cases", sweeps.swirls(tmp_path), "--model", *model, "-o", tmp_path / "m.hpst").code == 0
    assert cli("predict", tmp_path / "m.hpst", "--set", "strength=0.7", "-o", tmp_path / "out.vtu").code == 0
    out, truth = pv.read(tmp_path / "out.vtu"), sweeps.swirl(0.7)
    np.testing.assert_array_equal(out.cells, truth.cells)
    assert "pressure" not in out.array_names
    assert error(out.point_data["velocity"], truth["U"]) < most
    assert not list(tmp_path.glob("*.checkpoint"))


def test_a_stopped_fit_resumes_and_ends_as_an_unbroken_one(table, tmp_path):
    options, checkpoint = {**SMALL, "steps": 24}, tmp_path / "fit.checkpoint"
    stopping = hpst.Progress(lambda update: update.loss and update.done == 10 and stopping.cancel())
    assert hpst.fit_cases(table, checkpoint=checkpoint, progress=stopping, **options).provenance["stopped_early"]
    with pytest.raises(hpst.InputError, match="checkpoint of other cases or options"):
        hpst.fit_cases(table, checkpoint=checkpoint, **SMALL)
    steps = []
    counting = hpst.Progress(lambda update: update.loss and steps.append(update.done))
    resumed = hpst.fit_cases(table, checkpoint=checkpoint, progress=counting, **options)
    assert steps == list(range(11, 25))
    assert not checkpoint.exists()
    for name, values in hpst.fit_cases(table, **options).arrays.items():
        np.testing.assert_allclose(resumed.arrays[name], values, atol=1e-4)


def test_compare_holds_out_whole_cases(table, cli):
    small = ",".join(f"{name}={value}" for name, value in SMALL.items())
    scored = cli("compare", "--cases", table, "--models", "nearest", "interpolation", f"mlp:{small}", "--json").json
    errors = {row["model"].partition(":")[0]: row["velocity_error"] for row in scored["models"]}
    assert (scored["train_cases"], scored["test_cases"]) == (10, 2)
    assert 0 < errors["mlp"] < errors["interpolation"] < errors["nearest"]


def test_a_uniform_case_does_not_spoil_the_scores(tmp_path):
    scored = hpst.compare_cases(sweeps.swirls(tmp_path), ["nearest", "interpolation"], test_share=0.4, seeds=5)
    assert [row["model"] for row in scored["models"]] == ["interpolation", "nearest"]
    assert scored["models"][0]["velocity_error"] < 1e-6


def test_the_error_follows_the_unit_of_the_mesh_and_its_solids_stay_blank(tmp_path):
    def flow(speed, unit):
        points = np.random.default_rng(0).random((20, 2))
        return hpst.Flow.from_arrays(points, speed * points, pressure=points[:, 0], units=hpst.Units("m", unit))

    for speed in (1, 2):
        hpst.write(flow(speed, "m/s"), tmp_path / f"{speed}.vtu")
    (tmp_path / "cases.csv").write_text("file,speed\n1.vtu,1\n2.vtu,2\n")
    solid = np.arange(20) == 3
    at = flow(2000, "mm/s").masked(solid, "solid", solid=True)
    predicted = hpst.fit_cases(tmp_path / "cases.csv", "nearest").predict({"speed": 2}, at)
    np.testing.assert_allclose(predicted.fields["error"], np.where(solid, np.nan, 0), atol=1e-6)
    assert np.isnan([*predicted.velocity[3], predicted.pressure[3]]).all()


def test_invalid_samples_are_left_out(tmp_path):
    def spoilt(strength):
        mesh = sweeps.swirl(strength)
        mesh["U"][::7] = np.nan
        return mesh

    table = sweeps.write_table(tmp_path, spoilt, [{"strength": x} for x in (0, 1, 2)])
    for name, options in (("nearest", {}), ("mlp", {"steps": 5})):
        assert np.isfinite(hpst.fit_cases(table, name, **options).predict({"strength": 1}).velocity).all()


def test_cases_that_do_not_match_are_named(table, tmp_path):
    mesh = sweeps.cylinder(1, 1)
    del mesh.cell_data["p"]
    mesh.save(tmp_path / "odd.vtu")
    (tmp_path / "cases.csv").write_text(f"file,k\n{table.with_name('case 0.vtu')},1\nodd.vtu,2\n")
    with pytest.raises(hpst.InputError, match=r"odd\.vtu and .* differ in having a pressure"):
        hpst.fit_cases(tmp_path / "cases.csv")


def test_an_output_never_replaces_a_case(table, cli):
    assert "input file" in cli("fit", "--cases", table, "-o", table.with_name("case 3.vtu")).err


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_gpu_fits_as_well_as_the_cpu(table):
    truth = hpst.Flow.from_pyvista(sweeps.cylinder(**UNSEEN))
    assert hpst.fit_cases(table, device="cuda", **SMALL).predict(UNSEEN, truth).fields["error"].mean() < 0.03
