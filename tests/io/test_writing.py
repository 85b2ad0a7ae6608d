from dataclasses import replace

import meshio
import numpy as np
import pytest
import pyvista as pv
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

import hpst_desktop as hpst
import solver_files
import truth
from hpst_desktop.plugin import Writer, hookimpl
from hpst_io.vtk_pipeline import output_of


@pytest.fixture
def tilted():
    """Mixed cells on a plane that is turned and moved, with values at cells."""
    grid = solver_files.plane(True).merge(solver_files.plane(True).translate((2, 0, 0)).triangulate())
    return grid.rotate_x(30).rotate_z(10).translate((5, 6, 7))


@pytest.mark.parametrize("suffix", [".vtu", ".vtk", ".vtp", ".xdmf", ".pvd", ".vtm"])
def test_output_overlays_the_input_in_vtk(suffix, tilted, tmp_path):
    path = hpst.write(hpst.analyze(hpst.Flow.from_pyvista(tilted)), tmp_path / f"out{suffix}")
    (xdmf := vtkXdmfReader()).SetFileName(str(path))  # PyVista's wrapper of it fails where there is no time
    output = pv.wrap(output_of(xdmf)) if suffix == ".xdmf" else pv.read(path)
    output = output[0] if isinstance(output, pv.MultiBlock) else output
    np.testing.assert_array_equal(output.points, tilted.points)
    assert [output.get_cell(i).point_ids for i in range(output.n_cells)] == [cell.point_ids for cell in tilted.cell]
    np.testing.assert_array_equal(output.cell_data["velocity"], tilted["U"])
    assert {"speed", "divergence", "vorticity", "above_threshold", "pressure"} <= set(output.cell_data)


@pytest.mark.parametrize("suffix", [".vtu", ".vtk", ".xdmf"])
def test_output_opens_in_meshio(suffix, tilted, tmp_path):
    flow = replace(hpst.Flow.from_pyvista(tilted), units=hpst.Units("mm", "m/s"), time=2.0)
    output = meshio.read(hpst.write(flow, tmp_path / f"out{suffix}"))
    np.testing.assert_array_equal(output.points, tilted.points)
    np.testing.assert_array_equal(
        np.concatenate([block.data.ravel() for block in output.cells]), tilted.cell_connectivity
    )
    np.testing.assert_array_equal(np.concatenate(output.cell_data["velocity"]), tilted["U"])


@pytest.mark.parametrize("suffix", [".vtu", ".vtk"])
def test_polyhedra_keep_their_faces_across_zones(suffix, tmp_path):
    cell = pv.examples.cells.Polyhedron()
    zones = pv.MultiBlock([cell, pv.examples.cells.Hexahedron(), cell.translate((3, 0, 0))])
    output = pv.read(hpst.write(hpst.Flow.from_pyvista(zones), tmp_path / f"out{suffix}"))
    np.testing.assert_allclose(output.compute_cell_sizes()["Volume"], [zone.volume for zone in zones])


def test_vti_puts_shuffled_rows_at_their_nodes(tmp_path):
    points = np.random.default_rng(0).permutation(truth.grid()) + np.array([3, -1])
    flow = hpst.Flow.from_arrays(points, truth.velocity(points))
    image = pv.read(hpst.write(flow, tmp_path / "a.vti"))
    np.testing.assert_allclose(image["velocity"][:, :2], truth.velocity(image.points))
    with pytest.raises(hpst.InputError, match="evenly spaced"):
        hpst.write(hpst.Flow.from_arrays(points**3), tmp_path / "b.vti")


def test_csv_has_one_header_and_every_digit_in_order(tmp_path):
    values = np.random.default_rng(1).normal(size=(9, 5))
    flow = hpst.Flow.from_arrays(values[:, :2], values[:, 2:4], times=np.arange(9)[::-1], swirl=values[:, 4])
    path = hpst.write(flow, tmp_path / "a.csv")
    assert path.read_text().splitlines()[0] == "x,y,t,u,v,swirl"
    np.testing.assert_array_equal(np.loadtxt(path, delimiter=",", skiprows=1)[:, [0, 1, 3, 4, 5]], values)


@pytest.mark.parametrize("suffix", [".csv", ".vtu", ".vtk", ".xdmf"])
def test_a_fields_name_stays_text(suffix, tmp_path):
    name = '=SUM(A1)&"<b>'
    flow = hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())).with_fields({name: np.arange(20.0)})
    assert list(hpst.read(hpst.write(flow, tmp_path / f"a{suffix}")).fields) == ["'" * (suffix == ".csv") + name]


@pytest.mark.parametrize("suffix", [".pvd", ".xdmf"])
def test_convert_writes_every_step(suffix, tmp_path, cli):
    assert cli("convert", solver_files.openfoam(tmp_path / "case"), "-o", tmp_path / f"a{suffix}").code == 0
    reader = pv.get_reader(tmp_path / f"a{suffix}")
    assert reader.time_values == [0, 0.5, 10]
    series = hpst.read_series(tmp_path / f"a{suffix}")
    assert series[1].speed.max() == 0
    truth.assert_true_to_formula(series[2], 12)


def test_vtm_keeps_the_patches(tmp_path):
    assert len(hpst.read(hpst.write(hpst.read("wake"), tmp_path / "a.vtm")).patches["cylinder"]) == 72


def test_an_output_never_replaces_an_input(tmp_path, cli):
    index = hpst.write(hpst.read_series(solver_files.openfoam(tmp_path / "case")), tmp_path / "a.pvd")
    frame = tmp_path / "a_steps" / "step_0000.vtu"
    (tmp_path / "link.vtu").symlink_to(frame)
    before = {path: path.read_bytes() for path in (index, frame)}
    for source, output in [(index, index), (index, frame), (frame, tmp_path / "link.vtu"), (frame.parent, index)]:
        assert cli("convert", source, "-o", output).refused("never replaces the input")
    assert {path: path.read_bytes() for path in before} == before


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, plugins):
    def fail_halfway(flow, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    class Plugin:
        @hookimpl
        def hpst_writers(self):
            return [Writer("failing", "Fails.", fail_halfway, (".fail",))]

    plugins.register("failing", Plugin())
    (tmp_path / "a.fail").write_text("old")
    with pytest.raises(hpst.InputError, match="No space"):
        hpst.write(hpst.read("wake"), tmp_path / "a.fail")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.fail", "old")]


@pytest.mark.parametrize("suffix", [".vtu", ".vtk", ".pvd"])
def test_derived_fields_keep_their_units(suffix, tmp_path):
    stored = hpst.read(hpst.write(hpst.analyze("wake"), tmp_path / f"a{suffix}"))
    assert (stored.field_units["vorticity"], stored.field_units["q_criterion"]) == ("1/s", "1/s2")
    assert "vorticity" not in stored.with_fields({"vorticity": stored.speed}).field_units
