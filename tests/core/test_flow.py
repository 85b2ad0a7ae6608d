import numpy as np
import pytest
import pyvista as pv
from scipy.spatial.transform import Rotation

import hpst_desktop as hpst
import solver_files
import truth

POINTS = truth.grid()


def test_a_flow_is_immutable_and_leaves_the_callers_arrays_alone():
    velocity = truth.velocity(POINTS)
    flow = hpst.Flow.from_arrays(POINTS, velocity)
    velocity[:] = 0
    truth.assert_true_to_formula(flow, with_pressure=False)
    for values in (flow.velocity, flow.positions, flow.speed, flow.valid):
        with pytest.raises(ValueError, match="read-only"):
            values[0] = 0


@pytest.mark.parametrize("way", ["arrays", "pyvista", "meshio"])
def test_conversions_round_trip(way):
    flow = hpst.Flow.from_pyvista(solver_files.plane(at_cells=True)).with_fields({"k": np.arange(12.0)})
    converted = getattr(flow, f"to_{way}")()
    again = hpst.Flow.from_arrays(**converted) if way == "arrays" else getattr(hpst.Flow, f"from_{way}")(converted)
    truth.assert_true_to_formula(again, 12)
    np.testing.assert_array_equal(again.fields["k"], flow.fields["k"])


@pytest.mark.parametrize("at_cells", [False, True])
@pytest.mark.parametrize(("thin", "axes"), [(0, "yz"), (1, "xz"), (2, "xy")])
def test_a_one_cell_thick_mesh_is_2d_whichever_axis_is_thin(thin, axes, at_cells):
    grid = pv.ImageData(dimensions=np.insert([6, 5], thin, 2), spacing=np.insert([0.1, 0.2], thin, 5))
    places = np.delete(grid.cell_centers().points if at_cells else grid.points, thin, axis=1)
    (grid.cell_data if at_cells else grid.point_data)["U"] = np.insert(truth.velocity(places), thin, 0, axis=1)
    flow = hpst.Flow.from_pyvista(grid)
    assert (flow.dimension, flow.frame.axis_names, flow.local_velocity.shape[1]) == (2, axes, 2)
    np.testing.assert_allclose(hpst.analyze(flow)["vorticity"], truth.VORTICITY, rtol=1e-5)


def test_two_layers_of_cells_are_3d():
    grid = pv.ImageData(dimensions=(5, 5, 3))
    grid.cell_data["U"] = grid.cell_centers().points
    assert hpst.Flow.from_pyvista(grid).dimension == 3


def test_a_tilted_plane_is_2d_and_predicts_in_the_files_axes():
    turn = Rotation.from_euler("xz", [25, 40], degrees=True)
    points, velocity = (turn.apply(solver_files.wide(x)) for x in (POINTS, truth.velocity(POINTS)))
    flow = hpst.Flow.from_arrays(points + 3, velocity)
    np.testing.assert_allclose(hpst.analyze(flow)["vorticity"], truth.VORTICITY)
    np.testing.assert_allclose(hpst.fit(flow, "linear")(points + 3), velocity, atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((POINTS, POINTS[:5]), "velocity has shape"),
        ((POINTS[:, 0],), "positions must have shape"),
        ((POINTS[:0],), "no points"),
    ],
)
def test_wrong_arrays_are_refused(arguments, message):
    with pytest.raises(hpst.InputError, match=message):
        hpst.Flow.from_arrays(*arguments)


def with_arrays(*names):
    grid = pv.PolyData(solver_files.wide(POINTS))
    for index, name in enumerate(names):
        grid[name] = np.full((20, 3) if name != "rho" else 20, index + 1.0)
    return grid


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["vorticity", "U", "UMean"], "U"),
        (["Momentum", "Skin_Friction_Coefficient", "Velocity"], "Velocity"),
        (["rho", "rhoU"], "rhoU divided by rho"),
        (["Grid_Velocity", "UMean"], "UMean"),
        (["Normals", "f_31"], "f_31"),
        (["vorticity", "displacement"], None),
        (["Momentum"], None),
    ],
)
def test_the_velocity_is_found_by_its_name(names, chosen):
    assert hpst.Flow.from_pyvista(with_arrays(*names)).origin.arrays.get("velocity") == chosen


def test_equally_likely_velocities_are_left_to_the_user():
    with pytest.raises(hpst.InputError, match=r"--velocity 'U\.air' or --velocity 'U\.water'"):
        hpst.Flow.from_pyvista(with_arrays("U.air", "U.water"))
    assert hpst.Flow.from_pyvista(with_arrays("U.air", "U.water"), velocity="U.water").velocity[0, 0] == 2
