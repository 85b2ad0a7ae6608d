import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import hpst_desktop as hpst
import solver_files
import truth

TABLE = truth.table()
GRIDS = dict(zip("xyuvp", TABLE.T.reshape(5, 4, 5), strict=True))
LINES = {"x": GRIDS["x"][0], "y": GRIDS["y"][:, 0]}
RAMP = np.array([0, 0.25, 0.5, 1])  # the true flow is the last step
LAYOUTS = {
    "lists": (dict(zip(["x", "y", "vx", "vy", "p"], TABLE.T, strict=True)), 1),
    "grids": (GRIDS, 1),
    "grid lines": (GRIDS | LINES, 1),
    "grid lines, x first": ({name: x.T for name, x in GRIDS.items()} | LINES, 1),
    "vectors": ({"points": TABLE[:, :2], "velocity": TABLE[:, 2:4], "pressure": TABLE[:, 4]}, 1),
    "cylinder wake": ({"X_star": TABLE[:, :2], "U_star": TABLE[:, 2:4, None] * RAMP, "p_star": TABLE[:, 4:] * RAMP, "t": RAMP[:, None]}, 4),
    "time last": ({name: x[..., None] * RAMP[1:] for name, x in GRIDS.items()} | LINES, 3),
    "time first": ({name: x * RAMP[1:, None, None] for name, x in GRIDS.items()} | LINES | {"time": [1, 2, 3]}, 3),
}  # fmt: skip


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_of_arrays_gives_the_true_flow(layout, suffix, tmp_path):
    (arrays, steps), path = LAYOUTS[layout], tmp_path / f"a{suffix}"
    savemat(path, arrays) if suffix == ".mat" else np.savez(path, **arrays)
    series = hpst.read_series(path)
    assert len(series) == steps
    truth.assert_true_to_formula(series[-1], 20)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(hpst.InputError):
        hpst.read(path)


def test_a_matlab_struct_is_looked_into(tmp_path):
    savemat(tmp_path / "a.mat", {"piv": GRIDS})
    truth.assert_true_to_formula(hpst.read(tmp_path / "a.mat"), 20)


def test_a_pickle_in_an_npz_is_never_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.savez(tmp_path / "a.npz", **GRIDS, notes=np.array([Marker()]))
    truth.assert_true_to_formula(hpst.read(tmp_path / "a.npz"), 20)
    assert not (tmp_path / "ran").exists()


@given(seed=st.integers(0, 999), count=st.integers(1, 50))
def test_an_su2_restart_reads_back_exactly(tmp_path_factory, seed, count):
    table = np.random.default_rng(seed).normal(size=(count, 5))
    flow = hpst.read(solver_files.su2_restart(tmp_path_factory.mktemp("su2") / "a.dat", table))
    np.testing.assert_array_equal(np.column_stack([flow.positions[:, :2], flow.velocity, flow.pressure]), table)


@pytest.mark.parametrize("write", [solver_files.su2_restart, lambda path: solver_files.nek5000(path, steps=1)])
@given(place=st.integers(0, 200), byte=st.integers(0, 255))
def test_a_changed_byte_gives_a_flow_or_a_message(tmp_path_factory, write, place, byte):
    folder = tmp_path_factory.mktemp("changed")
    write(folder / "a.dat")
    path = next(folder.glob("*.f0*"), folder / "a.dat")
    path.write_bytes(path.read_bytes()[:place] + bytes([byte]) + path.read_bytes()[place + 1 :])
    try:
        assert len(hpst.read(path)) <= 20
    except hpst.InputError as error:
        assert path.name in str(error)


def frames(folder, names):
    for speed, name in enumerate(names):
        (folder / name).write_text(f"x,y,u,v\n0,0,{speed},0\n1,1,{speed},0\n")


@pytest.mark.parametrize(
    "names",
    [
        ["f1.csv", "f2.csv", "F10.csv"],
        ["t0.25.csv", "t0.5.csv", "t10.csv"],
        ["f-1.csv", "f-2.csv", "f-10.csv"],
        ["r1.9.csv", "r1.10.csv", "r1.11.csv"],
    ],
)
def test_a_folder_or_glob_is_a_series_in_natural_order(names, tmp_path):
    frames(tmp_path, names)
    (tmp_path / "readme.txt").write_text("not data")
    for source in (tmp_path, tmp_path / "*.csv"):
        assert [flow.speed[0] for flow in hpst.read_series(source)] == [0, 1, 2]
    assert hpst.read_series(tmp_path, time_step=0.5).times == (0, 0.5, 1)


def test_a_bad_frame_is_only_met_when_it_is_loaded(tmp_path):
    frames(tmp_path, ["f1.csv", "f2.csv", "f3.csv"])
    (tmp_path / "f2.csv").write_text("")
    series = hpst.read_series(tmp_path)
    assert series[-1].speed[0] == 2
    with pytest.raises(hpst.InputError, match=r"f2\.csv: the file is empty"):
        series[1]


def test_a_folder_of_several_series_asks_which(tmp_path):
    frames(tmp_path, ["a1.csv", "a2.csv", "b1.csv", "b2.csv"])
    with pytest.raises(hpst.InputError, match=r"a\*\.csv, b\*\.csv"):
        hpst.read(tmp_path)


def test_frames_keep_the_times_that_they_state(tmp_path):
    for step, time in enumerate([0.1, 0.4]):
        grid = solver_files.plane()
        grid.field_data["TimeValue"] = [time]
        grid.save(tmp_path / f"f{step}.vtu")
    assert hpst.read_series(tmp_path).times == (0.1, 0.4)


def test_a_glob_works_in_a_folder_with_brackets_in_its_name(tmp_path):
    for step in range(3):
        hpst.write(hpst.Flow.from_arrays(truth.grid(), truth.grid() + step), tmp_path / "run [2]" / f"f{step}.csv")
    assert len(hpst.read_series(tmp_path / "run [2]" / "f*.csv")) == 3
    assert len(hpst.read_series(tmp_path / "run [2]" / "f[01].csv")) == 2
