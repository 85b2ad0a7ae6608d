import h5py
import numpy as np
import pytest
from scipy.io import savemat

import hpst_desktop as hpst
import truth

GAP, BODY = 7, 12


def field(flags=(), fill=None):
    """x, y, u, v with two spoilt vectors, then a column for each (valid, gap, body) triple of flag values."""
    values = truth.table()[:, :4]
    values[[GAP, BODY], 2:] = 55 if fill is None else fill
    columns = [np.select([np.arange(20) == GAP, np.arange(20) == BODY], marks[1:], marks[0]) for marks in flags]
    return np.column_stack([values, *columns])


INSIGHT = 'TITLE="C:\\zone 1\\a.vec" VARIABLES="X mm", "Y mm", "U m/s", "V m/s", "CHC", DATASETAUXDATA Application="PIV" ZONE I=5, J=4, F=POINT\n'
DANTEC = ">>*HEADER*<<\nGridSize:{Width=5, Height=4}\n\n>>*DATA*<<\nx;y;x (pix)[pix];y (pix)[pix];x (mm)[mm];y (mm)[mm];U[m/s];V[m/s];Status;U pix[pix];V pix[pix]\n"
INDICES = truth.grid() * [2, 4]
# Name: the file, the factor from its positions to its velocity's length unit, and whether it marks bodies.
VENDORS = {
    "openpiv.txt": ("# x\ty\tu\tv\tflags\tmask\n" + truth.rows(field([(0, 1, 0), (0, 0, 1)]), "\t"), 1, True),
    "old_openpiv.txt": ("# x\ty\tu\tv\tmask\n" + truth.rows(field([(0, 1, 0)], [[55], [0]]), "\t"), 1, False),
    "headerless.vec": (truth.rows(field([(1.5, 2.5, 3.5), (0, 1, 1)])), 1, False),
    "pivlab.txt": ("PIVlab, ASCII chart output\nFRAME: 1, factor: 0.1, 0.2\nx [m],y [m],u [m/s],v [m/s]\n" + truth.rows(field(fill=np.nan), ","), 1, False),
    "new_pivlab.txt": ("x [px],y [px],u [px/frame],v [px/frame],Vector type [-]\n" + truth.rows(field([(1, 2, 0)]), ","), 1, True),
    "davis.txt": ('#DaVis 8.1 2D-vector 32 4 5 "position" "mm" "position" "mm" "velocity" "m/s"\n' + truth.rows(field(fill=0), "\t", ","), 1e-3, False),
    "davis10.csv": ("x [mm];y [mm];Velocity u [m/s];Velocity v [m/s]\n" + truth.rows(field(fill=0), ";"), 1e-3, False),
    "davis.dat": ('VARIABLES = "x [mm]", "y [mm]", "Vx [m/s]", "Vy [m/s]", "isValid"\nZONE T="Frame 0", I=5, J=4\n' + truth.rows(field([(1, 0, 0)], 0)), 1e-3, False),
    "insight.vec": (INSIGHT + truth.rows(field([(1, -1, 0)], 9.99e9), ", "), 1e-3, False),
    "pivview.dat": ('# PIVview export\nVARIABLES = "X" "Y" "U" "V" "Flag"\nZONE I=5 J=4 F=POINT\n' + truth.rows(field([(1, 9, 2)])), 1, True),
    "dantec.csv": (DANTEC + truth.rows(np.hstack([INDICES, 16 * INDICES, field([(0, 16, 1)]), INDICES]), ";", ","), 1e-3, False),
    "good_is_one.csv": ("x,y,u,v,mask\n" + truth.rows(field([(1, 0, 0)], 0), ","), 1, False),
}  # fmt: skip


def saved(folder, name):
    (folder / name).write_text(VENDORS[name][0])
    return folder / name


@pytest.mark.parametrize("name", VENDORS)
def test_invalid_vectors_stay_out_of_statistics_derivatives_and_fits(name, tmp_path):
    flow, (_, scale, marks_bodies) = hpst.read(saved(tmp_path, name)), VENDORS[name]
    assert np.flatnonzero(~flow.valid).tolist() == [GAP, BODY]
    assert sum(hpst.info(flow)["masked"].values()) == 2
    assert np.flatnonzero(flow.solid).tolist() == ([BODY] if marks_bodies else [])
    truth.assert_true_to_formula(flow, with_pressure=False)

    true_velocity, result = truth.velocity(flow.positions), hpst.analyze(flow)
    assert result["u_mean"] == pytest.approx(true_velocity[flow.valid, 0].mean())
    np.testing.assert_allclose(result["vorticity"][flow.valid], truth.VORTICITY / scale, rtol=1e-6)
    filled = hpst.fit(flow, "linear").predict(flow).velocity
    np.testing.assert_allclose(filled[GAP], true_velocity[GAP])
    assert np.isnan(filled[BODY]).all() == marks_bodies


@pytest.mark.parametrize("output", ["a.csv", "a.vtu", "a.vtk", "a.vti", "a.vtp", "a.xdmf"])
@pytest.mark.parametrize("name", ["insight.vec", "openpiv.txt"])
def test_units_and_masks_survive_conversion(name, output, tmp_path):
    flow = hpst.read(saved(tmp_path, name))
    again = hpst.read(hpst.write(flow, tmp_path / output))
    np.testing.assert_allclose(hpst.analyze(again)["vorticity"], hpst.analyze(flow)["vorticity"], rtol=1e-6)
    np.testing.assert_array_equal(again.solid, flow.solid)


def test_row_order_never_changes_a_sign(tmp_path):
    for order in (np.arange(20)[::-1], np.arange(20).reshape(4, 5).T.ravel(), np.random.default_rng(0).permutation(20)):
        (tmp_path / "a.txt").write_text("x y u v p\n" + truth.rows(truth.table()[order]))
        np.testing.assert_allclose(hpst.analyze(tmp_path / "a.txt")["vorticity"], truth.VORTICITY)


def test_the_user_can_overrule_what_zeros_mean(tmp_path):
    assert hpst.read(saved(tmp_path, "davis.txt"), zeros="valid").valid.all()
    (tmp_path / "a.csv").write_text("x,y,u,v\n" + truth.rows(field(fill=0), ","))
    assert [hpst.read(tmp_path / "a.csv", zeros=rule).valid.sum() for rule in ("auto", "missing")] == [20, 18]


def test_scale_time_step_and_flip_calibrate_pixels(tmp_path):
    path = saved(tmp_path, "new_pivlab.txt")
    raw, flow = hpst.read(path), hpst.read(path, scale=0.002, time_step=0.01, flip_y=True)
    assert flow.units == hpst.Units("m", "m/s")
    np.testing.assert_allclose(flow.velocity, raw.velocity * [0.2, -0.2])
    np.testing.assert_allclose(flow.positions[:, 1], (0.75 - raw.positions[:, 1]) * 0.002, atol=1e-15)
    np.testing.assert_allclose(hpst.analyze(flow)["vorticity"][flow.valid], -truth.VORTICITY / 0.01)
    np.testing.assert_allclose(hpst.read(path, time_step=1, pulse_delay=0.5).velocity, 2 * raw.velocity)


def test_stated_units_give_derivatives_in_one_per_second(tmp_path):
    result = hpst.analyze(hpst.read(saved(tmp_path, "openpiv.txt"), length_unit="mm"))
    assert (result["vorticity_max_abs"], result.units["vorticity"]) == (pytest.approx(8000), "1/s")


def test_a_stereo_plane_keeps_its_third_component(tmp_path):
    x, y, u, v, w = truth.table().T
    header = 'VARIABLES="X mm", "Y mm", "Z mm", "U m/s", "V m/s", "W m/s", ZONE T="3D" I=5, J=4, K=1, F=POINT\n'
    (tmp_path / "a.v3d").write_text(header + truth.rows(np.column_stack([x, y, 0 * x, u, v, w]), ", "))
    flow = hpst.read(tmp_path / "a.v3d")
    assert (flow.dimension, flow.gradient().shape) == (2, (20, 3, 2))
    np.testing.assert_allclose(flow.speed, np.sqrt(u**2 + v**2 + w**2))


def pivlab_frames():
    names = ["x", "y", "u_original", "v_original", "typevector_original"]
    frames = {name: np.empty((2, 1), object) for name in [*names, "u_filtered", "v_filtered"]}
    for name, values in zip(frames, [*field([(1, 2, 0)]).T, *truth.table().T[2:4]], strict=True):
        frames[name][:, 0] = [values.reshape(4, 5), values.reshape(4, 5)]
    return frames


def test_pivlab_mat_gives_raw_vectors_unless_the_filtered_are_asked_for(tmp_path):
    savemat(tmp_path / "a.mat", {**pivlab_frames(), "units": "[mm] respectively [m/s]"})
    series = hpst.read_series(tmp_path / "a.mat")
    assert (len(series), series[0].valid.sum(), series[0].units.length_scale) == (2, 18, 1e-3)
    truth.assert_true_to_formula(series[1], with_pressure=False)
    assert hpst.read(tmp_path / "a.mat", velocity="u_filtered,v_filtered").valid.sum() == 19


def test_a_pivlab_session_opens_in_pixels(tmp_path):
    savemat(tmp_path / "a.mat", {"resultslist": np.hstack(list(pivlab_frames().values())[:5]).T})
    flow = hpst.read(tmp_path / "a.mat")
    assert (flow.valid.sum(), flow.units.velocity) == (18, "px/frame")


def test_matlab_73_cell_arrays_are_frames(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        for name, frames in pivlab_frames().items():
            stored = [
                file.create_dataset(f"#refs#/{name}{i}", data=frame.T).ref for i, frame in enumerate(frames[:, 0])
            ]
            file.create_dataset(name, data=[stored], dtype=h5py.ref_dtype)
    truth.assert_true_to_formula(hpst.read_series(tmp_path / "a.mat")[1], 20, with_pressure=False)


def test_vc7_follows_the_files_scales(tmp_path):
    lvpyio = pytest.importorskip("lvpyio")
    Scale = lvpyio.Scale

    # Rows run down the image, against y, and stored displacements follow the rows.
    row, column = np.indices((4, 5))
    u, v = truth.velocity(np.column_stack([(column.ravel() + 0.5) * 0.5, 3 - (row.ravel() + 0.5) * 0.5])).T
    vectors = np.ma.array(np.zeros((4, 5), lvpyio.vec2c))
    vectors["u"], vectors["v"] = u.reshape(4, 5) / 2, -v.reshape(4, 5) / 2
    vectors[1, 2] = np.ma.masked
    buffer = lvpyio.arrays_to_buffer(vectors)
    buffer[0].grid = lvpyio.Grid(8, 8, 1)
    buffer[0].scales = lvpyio.Scales(
        Scale(0.5 / 8, 0, "mm"), Scale(-0.5 / 8, 3, "mm"), Scale(1, 0, "mm"), Scale(2, 0, "m/s")
    )
    for name in ("U0", "V0"):
        buffer[0].components[name].scale = buffer[0].scales.i
    lvpyio.write_buffer(buffer, str(tmp_path / "a.vc7"))
    flow = hpst.read(tmp_path / "a.vc7")
    truth.assert_true_to_formula(flow, 20, with_pressure=False)
    assert (flow.valid.sum(), flow.units.length_scale) == (19, 1e-3)
