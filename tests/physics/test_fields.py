"""Thresholds, validation and differences, and what every analysis says when it lacks an input."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from exact_flows import block, grid, kovasznay, on_mesh, polar
from scipy import ndimage

import hpst_desktop as hpst
from hpst_physics import hpst_analyses

LINE = np.linspace(0, 1, 41)
GRID = grid(LINE, LINE)
SCATTERED = np.random.default_rng(0).uniform(size=(2000, 2))


@pytest.mark.parametrize("options", [{"level": 0.02}, {"percentile": 80}, {"deviations": 0.5, "below": True}, {}])
def test_regions_match_scipy(options):
    image = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(41, 41)), 2)
    result = hpst.analyze(hpst.Flow.from_arrays(GRID, c=image.ravel()), "threshold", field="c", **options)
    sign = -1 if "below" in options else 1
    level = image.mean() + sign * options.get("deviations", 1) * image.std(ddof=1)
    level = options.get("level", np.percentile(image, 80) if "percentile" in options else level)
    labels, count = ndimage.label(sign * image > sign * level)
    assert (result["threshold"], result["region_count"]) == pytest.approx((level, count))
    assert sorted(row["samples"] for row in result["regions"]) == sorted(np.bincount(labels.ravel())[1:])


def test_a_region_of_a_derived_field_has_its_size_centroid_and_peak():
    mesh = block(np.linspace(0, 1, 120) ** 2, np.linspace(0, 1, 120))
    flow = on_mesh(
        mesh, lambda x: np.outer(x[:, 0] - (x[:, 0] - 0.4) ** 3 / 3 - x[:, 0] * (x[:, 1] - 0.6) ** 2, [0, 1, 0]), True
    )
    (row,) = hpst.analyze(flow, "threshold", field="vorticity", level=0.96)["regions"]
    assert (row["size"], row["x"], row["y"], row["peak"]) == pytest.approx((0.04 * np.pi, 0.4, 0.6, 1), rel=0.01)


@pytest.mark.parametrize("points", [GRID, SCATTERED])
def test_spurious_vectors_are_found_and_replaced(points):
    random, exact = np.random.default_rng(1), kovasznay(points / 3)[0] + [1, 0]
    spurious, angles = random.uniform(size=len(points)) < 0.05, random.uniform(0, 7, len(points))
    velocity = (
        exact
        + random.normal(0, 0.03, exact.shape)
        + spurious[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    )
    result = hpst.analyze(hpst.Flow.from_arrays(points, velocity), "validate")
    assert result["outlier"][spurious].all()
    assert result["outlier"][~spurious].mean() < 0.02
    assert np.std(result["velocity_validated"] - exact) < 0.04


def test_the_residual_is_that_of_the_published_formula():
    u = np.array([1, 2, 3, 4, 20, 6, 7, 8, 9.0])
    flow = hpst.Flow.from_arrays(grid(*[np.arange(3)] * 2), np.outer(u, [1, 0]), units=hpst.Units("px", "px/frame"))
    assert hpst.analyze(flow, "validate")["median_residual"][4] == pytest.approx((20 - 5) / (2.5 + 0.1))


def test_piv_in_millimetres_against_a_solver_with_a_body(tmp_path, cli):
    mesh = polar(np.geomspace(0.2, 2, 80), np.linspace(0, 2 * np.pi, 200))
    solver = on_mesh(mesh, lambda x: np.pad(kovasznay(x / 2)[0], ((0, 0), (0, 1))), True)
    hpst.write(replace(solver, units=hpst.Units("m", "m/s")), tmp_path / "solver.vtu")
    velocity = 1000 * (kovasznay((GRID - 0.5) / 2)[0] + [0.1, 0])
    hpst.write(hpst.Flow.from_arrays(1000 * GRID, velocity, units=hpst.Units("mm", "mm/s")), tmp_path / "piv.vtu")
    found = cli(
        "analyze",
        tmp_path / "piv.vtu",
        "--using=difference",
        "--against",
        tmp_path / "solver.vtu",
        "--shift=500,500",
        "--json",
    ).json
    assert (found["u_bias"], found["v_bias"], found["error_rms"]) == pytest.approx((100, 0, 100), abs=0.5)
    assert found["overlap"] == pytest.approx(np.mean(np.hypot(*(GRID - 0.5).T) > 0.2), abs=0.01)


def test_a_plane_against_a_volume_with_pressure_up_to_a_constant():
    volume = on_mesh(block(LINE[::8], LINE[::8], LINE[::8] - 0.5), lambda x: x[:, ::-1], p=lambda x: x[:, 0])
    plane = hpst.Flow.from_arrays(SCATTERED, SCATTERED * [0, 1], pressure=SCATTERED[:, 0] + 7)
    result = hpst.analyze(plane, "difference", against=volume)
    found = [result[name] for name in ("overlap", "error_max", "pressure_offset", "pressure_error_rms")]
    assert found == pytest.approx([1, 0, 7, 0], abs=1e-9)


def test_scattered_samples_cover_what_lies_between_them():
    other = hpst.Flow.from_arrays(SCATTERED, kovasznay(SCATTERED)[0])
    result = hpst.analyze(
        hpst.Flow.from_arrays(0.1 + 0.8 * GRID, kovasznay(0.1 + 0.8 * GRID)[0]), "difference", against=other
    )
    assert result["overlap"] > 0.99
    assert result["error_relative"] < 0.005


CLOUD, PIV = hpst.Flow.from_arrays(SCATTERED, SCATTERED), hpst.Flow.from_arrays(GRID, GRID)
FRAMES = hpst.Series.numbered(8, lambda step: replace(PIV, velocity=GRID * step))


@pytest.mark.parametrize(
    ("source", "name", "options", "words"),
    [
        (PIV, "pressure", {}, "--viscosity"),
        (FRAMES, "pressure", {"viscosity": 1}, "--time-step"),
        (FRAMES, "spectrum", {}, "--time-step"),
        (FRAMES, "dmd", {}, "--time-step"),
        (PIV, "pod", {}, "at least 3 time steps"),
        (hpst.Series([0, 1], [PIV, CLOUD].__getitem__), "statistics", {}, "other samples"),
        (hpst.Series(range(8), lambda _: PIV), "pod", {}, "does not change"),
        (CLOUD, "audit", {}, "no cells"),
        (PIV, "audit", {"patch": "wing"}, "choose from: x_min"),
        (PIV, "difference", {}, "--against"),
        (PIV, "difference", {"against": CLOUD, "shift": (5, 5)}, "do not overlap"),
        (PIV, "threshold", {"field": "vortcity"}, "did you mean 'vorticity'"),
        (PIV, "threshold", {"level": 1, "percentile": 5}, "only one"),
        (hpst.Flow.from_arrays(GRID), "vortices", {}, "no velocity"),
    ],
)
def test_what_is_lacking_is_named(source, name, options, words):
    with pytest.raises(hpst.InputError, match=words):
        hpst.analyze(source, name, **options)


def odd_sources():
    random, strip = np.random.default_rng(0), pv.Plane(i_resolution=4, j_resolution=4).triangulate().strip()
    yield from (
        hpst.Flow.from_arrays(*random.normal(size=(2, count, size))) for count in (1, 2, 4, 7) for size in (2, 3)
    )
    yield hpst.Flow.from_arrays(np.ones((30, 2)), random.normal(size=(30, 2)))
    yield hpst.Flow.from_arrays(GRID, np.nan * GRID)
    yield hpst.Flow.from_arrays(GRID, np.where(GRID[:, :1] == 0.5, GRID, np.nan), pressure=np.nan * GRID[:, 0])
    yield hpst.Flow.from_arrays(SCATTERED[:40], SCATTERED[:40], times=np.arange(40))
    yield hpst.Series(range(8), lambda _: hpst.Flow.from_arrays(GRID, 0 * GRID, pressure=0 * GRID[:, 0]))
    yield hpst.Series(range(8), lambda step: replace(PIV, velocity=GRID * (np.nan if step == 6 else step)))
    yield from (
        on_mesh(mesh, np.sin, at_cells) for mesh in (block([0, 1], [0, 1], [0, 1]), strip) for at_cells in (0, 1)
    )
    yield on_mesh(block(*[LINE[:4]] * 3) + block(LINE[:4], LINE[:4]), np.cos, True)


@pytest.mark.parametrize("name", [record.name for record in hpst_analyses()])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_sources_are_analysed_or_refused_but_never_crash(name):
    options = {"pressure": {"viscosity": 1}, "difference": {"against": PIV}}.get(name, {})
    options |= {"surrogate": "none"} if name in ("pressure", "residuals") else {}
    for source in odd_sources():
        with suppress(hpst.InputError):
            result = hpst.analyze(source, name, **options)
            assert all(len(values) == len(result.flow) for values in result.fields.values())
