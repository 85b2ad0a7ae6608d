from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from exact_flows import block, grid, on_mesh, polar, wedge

import hpst_desktop as hpst
from hpst_io.openfoam import _slip_patches, _viscosity

LINE = np.linspace(0, 1, 31)


def fluxes(result, column="volume_flux"):
    return {row["patch"]: row[column] for row in result["patches"]}


@pytest.mark.parametrize("at_cells", [False, True])
def test_channel_flow_balances_and_loses_its_pressure_drop(at_cells):
    def velocity(x):
        return np.outer(6 * x[:, 1] * (1 - x[:, 1]), [1, 0, 0])

    flow = on_mesh(block(2 * LINE, LINE), velocity, at_cells, p=lambda x: -1.2 * x[:, 0])
    result = hpst.analyze(flow, "audit", viscosity=0.1, patch="y_min,y_max", reference_length=1)
    assert fluxes(result) == pytest.approx({"x_min": -1, "x_max": 1, "y_min": 0, "y_max": 0}, abs=2e-3)
    assert (result["imbalance"], result["total_pressure_loss"]) == pytest.approx((0, 2.4), abs=1e-9)
    assert result["drag_viscous"] == pytest.approx(2.4, rel=0.02)
    assert any("conserved face fluxes" in note for note in result.notes) == at_cells


def test_a_source_shows_as_an_imbalance_on_a_piv_grid():
    result = hpst.analyze(hpst.Flow.from_arrays(grid(LINE, LINE), [1, 0] + grid(LINE, LINE) * [0.25, 0]), "audit")
    assert (result["net_flux"], result["imbalance"]) == pytest.approx((0.25, 0.2))


def test_missing_vectors_on_a_boundary_are_no_wall():
    points = grid(LINE, LINE)
    velocity = 1 + points * [1, -1]
    velocity[(points[:, 0] == 1) & np.isin(points[:, 1], LINE[2::3])] = np.nan
    assert fluxes(hpst.analyze(hpst.Flow.from_arrays(points, velocity), "audit"))["x_max"] == pytest.approx(
        2, rel=0.005
    )


def test_mass_balances_where_volume_does_not():
    mesh = block(1 + LINE[::5], LINE[::5], LINE[::5])
    result = hpst.analyze(on_mesh(mesh, lambda x: x * [1, 0, 0], rho=lambda x: 3 / x[:, 0]), "audit")
    assert (fluxes(result)["x_max"], fluxes(result, "mass_flux")["x_max"]) == pytest.approx((2, 3))
    assert result["imbalance"] == pytest.approx(0, abs=1e-12)


def test_an_isentropic_nozzle_loses_no_total_pressure():
    def temperature(x):
        return 1 - 0.3 * x[:, 0] - 0.05

    def velocity(x):
        return np.outer(np.sqrt(7 * (1 - temperature(x))), [1, 0, 0])

    flow = on_mesh(block(LINE, LINE), velocity, p=lambda x: temperature(x) ** 3.5, rho=lambda x: temperature(x) ** 2.5)
    result = hpst.analyze(flow, "audit")
    assert [fluxes(result, "total_pressure")[side] for side in ("x_min", "x_max")] == pytest.approx([1, 1])


def test_a_gas_in_conserved_variables_has_its_pressure():
    flow = on_mesh(block(LINE, LINE), lambda x: 0 * x + [0.5, 0, 0], rho=lambda x: 0 * x[:, 0] + 2)
    pressure = 10 - flow.positions[:, 0] / 4
    flow = flow.with_fields({"EnergyStagnationDensity": pressure / 0.4 + 2 * 0.5**2 / 2})
    result = hpst.analyze(flow, "audit", patch="x_min")
    assert (result["total_pressure_loss"], result["force_x"]) == pytest.approx((0.25, -10))


def test_nothing_passes_a_wall_whose_nodes_hold_the_values_beside_it():
    """As CFX writes them."""
    mesh, wall = block(LINE[::6], LINE[::6], LINE[::6]), block(LINE[::6], [0], LINE[::6])
    mesh["U"], mesh["p"] = [1, 0, 0] + np.outer(mesh.points[:, 1] == 0, [0, 0.2, 0]), mesh.points[:, 0]
    flow = hpst.Flow.from_pyvista(pv.MultiBlock({"fluid": mesh, "floor": wall}))
    result = hpst.analyze(replace(flow, patches={"floor": replace(flow.patches["floor"], impermeable=True)}), "audit")
    assert (fluxes(result)["floor"], result["imbalance"]) == pytest.approx((0, 0))
    assert fluxes(result, "total_pressure")["floor"] == pytest.approx(0.5 + 1 / 2)


def test_a_wedge_gives_the_flux_of_the_whole_pipe():
    result = hpst.analyze(on_mesh(wedge(LINE, LINE), lambda x: np.outer(1 - x[:, 1] ** 2, [1, 0, 0]), True), "audit")
    assert result["inflow"] == pytest.approx(np.pi / 2, rel=2e-3)


@pytest.mark.parametrize("at_cells", [False, True])
def test_the_lift_of_a_turning_cylinder_in_newtons(at_cells):
    def velocity(x):
        z = x[:, 0] + 1j * x[:, 1]
        conjugate = 2 * (1 - 0.25 / z**2) + 3j / (2 * np.pi * z)
        return np.column_stack([conjugate.real, -conjugate.imag, 0 * z.real])

    mesh = polar(0.5 * np.geomspace(1, 200, 120), np.linspace(0, 2 * np.pi, 121))
    flow = on_mesh(mesh, velocity, at_cells, p=lambda x: 100 - 0.6 * (velocity(x) ** 2).sum(axis=1) / 1000)
    result = hpst.analyze(replace(flow, units=hpst.Units("m", "m/s", "kPa")), "audit", density=1.2, viscosity=0)
    assert (result["lift"], result["lift_coefficient"]) == pytest.approx((1.2 * 2 * 3, 3), rel=0.01)
    assert abs(result["drag_coefficient"]) < 0.02
    assert result.units["lift"] == "N/m"


def test_the_stokes_drag_of_a_sphere():
    def velocity(x):
        r = np.linalg.norm(x, axis=1, keepdims=True)
        return [1, 0, 0] * (1 - 0.75 / r - 0.25 / r**3) - x * x[:, :1] * 0.75 * (r**-3 - r**-5)

    mesh = polar(np.geomspace(1, 30, 150), np.linspace(0, np.pi, 61))
    flow = on_mesh(mesh, velocity, p=lambda x: -1.5 * x[:, 0] / np.linalg.norm(x, axis=1) ** 3)
    result = hpst.analyze(replace(flow, axisymmetric="x"), "audit", viscosity=1)
    assert (result["drag_pressure"], result["drag_viscous"]) == pytest.approx((2 * np.pi, 4 * np.pi), rel=0.01)
    assert result["reference_area"] == pytest.approx(np.pi, rel=0.01)


def test_a_patchs_own_values_count():
    mesh, inlet = block(LINE[::6], LINE[::6], LINE[::6]), block([0], LINE[::6], LINE[::6])
    mesh.cell_data["U"], inlet.cell_data["U"] = np.tile([1.0, 0, 0], (125, 1)), np.tile([1.5, 0, 0], (25, 1))
    result = hpst.analyze(hpst.Flow.from_pyvista(pv.MultiBlock({"fluid": mesh, "inlet": inlet})), "audit")
    assert (fluxes(result)["inlet"], fluxes(result)["x_max"]) == pytest.approx((-1.5, 1))
    assert "x_min" not in fluxes(result)


def test_openfoam_tells_its_viscosity_and_its_slip_walls(tmp_path):
    (tmp_path / "constant").mkdir()
    (tmp_path / "5").mkdir()
    (tmp_path / "5/U").write_text(
        "boundaryField { top { type slip; } mid {\n type symmetry; } in { type fixedValue; } }"
    )
    assert _slip_patches(tmp_path) == {"top", "mid"}
    for text, expected in {
        "transportModel Newtonian;\n// nu 3;\nnu nu [0 2 -1 0 0 0 0] 1e-05;": 1e-5,
        "viscosityModel constant;\nnu 0.5;": 0.5,
        "transportModel BirdCarreau;\nnu 0.5;": None,
        "water { nu 1e-6; } air { nu 1e-5; }": None,
        "nu $other;": None,
    }.items():
        (tmp_path / "constant/transportProperties").write_text(text)
        assert _viscosity(tmp_path) == expected
