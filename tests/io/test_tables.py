import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hpst_desktop as hpst
import truth

TABLE = truth.table()
ZEROS, INDEX = np.zeros((20, 1)), np.arange(20.0)[:, None]


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="a.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return hpst.read(tmp_path / name, **options)

    return save_and_read


def csv(header, values=TABLE):
    return f"{header}\n{truth.rows(values, ',')}"


X, Y, U, V, P = TABLE.T
SPACE = np.column_stack([X, Y, 0 * X, U, V, 0 * X, P])
DIALECTS = {
    "plain": csv("x,y,u,v,p"),
    "paraview": csv('"U:0","U:1","U:2","p","Points:0","Points:1","Points:2"', SPACE[:, [3, 4, 5, 6, 0, 1, 2]]),
    "paraview spreadsheet": csv("Points_0,Points_1,Points_2,U_0,U_1,U_2,p", SPACE),
    "su2": '"PointID","x","y","Velocity_x","Velocity_y","Pressure"\n' + truth.rows(np.hstack([INDEX, TABLE]), ",").replace("\n", ",\n"),
    "su2 momentum": csv("x,y,Density,Momentum_x,Momentum_y,Pressure", np.column_stack([X, Y, 1 + X, U * (1 + X), V * (1 + X), P])),
    "old su2": '"x"\t"y"\t"Conservative_1"\t"Conservative_2"\t"Conservative_3"\t"Pressure"\n'
    + truth.rows(np.column_stack([X, Y, 2 + 0 * X, 2 * U, 2 * V, P]), "\t") + "EXT_ITER= 9\nAOA= 1.5\n",
    "comsol": "% Model: 模型.mph\n% Length unit: m\n% x     y     u (m/s)     v (m/s)     p (Pa)\n" + truth.rows(TABLE, "    "),
    "fluent": "nodenumber,  x-coordinate,  y-coordinate,  x-velocity,  y-velocity,  pressure, velocity-magnitude\n"
    + truth.rows(np.hstack([INDEX, TABLE, INDEX]), ", "),
    "star-ccm+": csv('"X (m)","Y (m)","Z (m)","Velocity[i] (m/s)","Velocity[j] (m/s)","Velocity[k] (m/s)","Pressure (Pa)"', SPACE),
    "cfx": "[Name]\nPlane 1\n\n[Data]\n" + csv("X [ m ], Y [ m ], Velocity u [ m s^-1 ], Velocity v [ m s^-1 ], Pressure [ Pa ]"),
    "openfoam raw": "# U POINT_DATA 20\n#  x  y  z  U_x  U_y  U_z  p\n" + truth.rows(SPACE),
    "numpy": "# x,y,u,v,p\n" + truth.rows(TABLE),
    "pandas": csv(",x,y,u,v,p", np.hstack([INDEX, TABLE])),
    "units row": csv("x,y,u,v,p\nm,m,m/s,m/s,Pa"),
    "labels": "name,x,y,u,v,p\n" + "".join(f'"probe, {i}",{row}\n' for i, row in enumerate(truth.rows(TABLE, ",").split())),
    "a total": csv("x,y,u,v,p") + "Total,,1,2,3\n",
    "joined files": csv("x,y,u,v,p", TABLE[:9]) + csv("x,y,u,v,p", TABLE[9:]),
    "speed beside u": csv("x,y,U,u,v,p", np.column_stack([X, Y, np.hypot(U, V), U, V, P])),
    "temperature": csv("X,Y,U,V,P,T", np.column_stack([TABLE, 300 + Y])),
    "old mac": csv("x,y,u,v,p").replace("\n", "\r"),
}  # fmt: skip


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_gives_the_true_flow(name, read):
    flow = read(DIALECTS[name])
    truth.assert_true_to_formula(flow, 20)
    assert flow.valid.all()


@given(
    seed=st.integers(0, 99),
    separator=st.sampled_from([",", ";", "\t", " ", "   ", " | ", ", ", "; "]),
    decimal=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    title=st.sampled_from(["", "Wind tunnel, run 7\n", "Re;100\nangle;5,5\n\n", "# exported 2024-01-02\n", "64 64\n"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    gaps=st.booleans(),
    quoted=st.booleans(),
)
def test_how_a_table_was_saved_never_changes_its_values(
    tmp_path_factory, seed, separator, decimal, case, title, ending, encoding, gaps, quoted
):
    values = np.random.default_rng(seed).normal(size=(30, 5)) * 10.0 ** np.arange(-6, 9, 3)
    mark = '"' if quoted or decimal in separator else ""
    lines = [separator.join(f"{mark}{x!r}{mark}".replace(".", decimal) for x in row) for row in values.tolist()]
    if gaps:
        lines[3:3] = ["", separator * 4]
    header = separator.join(map(case, ["x[mm]", "y[mm]", "u", "v", "temp°"]))
    path = tmp_path_factory.mktemp("saved") / "a.txt"
    path.write_bytes((title + "\n".join([header, *lines, ""])).replace("\n", ending).encode(encoding))
    flow = hpst.read(path)
    np.testing.assert_array_equal(
        np.column_stack([flow.positions[:, :2], flow.velocity, *flow.fields.values()]), values
    )
    assert flow.units.length == "mm"


@pytest.mark.parametrize("separator", [",", " "])
def test_a_cut_at_any_offset_is_refused_or_leaves_whole_rows(separator, read):
    text = f"x,y,u,v,p\n{truth.rows(TABLE[:6], separator)}"
    for length in range(len(text)):
        try:
            flow = read(text[:length])
        except hpst.InputError:
            continue
        assert text[:length].rstrip().splitlines()[-1].count(separator) == 4
        truth.assert_true_to_formula(flow, with_pressure=False)


def test_thousands_marks_are_read_where_they_cannot_be_decimals(read):
    assert read("x;y;u;v\n0;0;1.234,5;0,5\n1;0;2;1\n").velocity[0].tolist() == [1234.5, 0.5]
    assert read('x,y,u,v\n0,0,"1,234",0.5\n1,0,2,1\n').velocity[0].tolist() == [1234, 0.5]


def test_decimal_commas_that_first_appear_late_are_read(read):
    early = "".join(f"{i};0;0;0\n" for i in range(9000))
    assert read(f"x;y;u;v\n{early}1;1;0,5;2,25\n").velocity[-1].tolist() == [0.5, 2.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,u,v\n", "no rows of numbers"),
        ("x,y,u,v\n0,0,1,1\n1,0,1,1\n1,1,2\n", "line 4 has 3 cells .* truncated"),
        ("x,y,u,v\n0,0,1,1\n1,0,oops,1\n1,1,2,2\n", "line 3, column 'u': 'oops'"),
        ("x,y,u,v\n0,0,oops,1\n1,0,1,1\n1,1,2,2\n", "line 2, column 'u': 'oops'"),
        ("x;y;u;v\n0;0;1,5;1\n1;0;2.5;1\n1;1;2,5;2\n", "line 3.*'2.5'"),
        ("x,y,u,v\n0,5,0,5,1,5,2,5\n1,5,0,5,1,5,2,5\n", "decimal commas"),
        ("x,y,u,v\n0,0,1,1\n,1,1,1\n1,1,2,2\n", "point 2 of 3 has no usable position"),
        ("x,y,u,v\n0,0,1,1\n#DIV/0!,1,1,1\n1,1,2,2\n", "point 2 of 3 has no usable position"),
        ("x,y,u,v,u\n0,0,1,1,2\n1,0,1,1,2\n", "two different columns are named 'u'"),
        ("a,b,c,d\n0,0,1,1\n1,0,1,1\n", "--columns"),
        ("0.1 0.2 1 1\n0.7 0.3 1 1\n0.5 0.9 1 1\n", "no header; name its 4 columns"),
        (
            "x,y,u,v,Velocity_x,Velocity_y\n0,0,1,1,2,2\n1,0,1,1,2,2\n",
            "--velocity 'u,v' or --velocity 'Velocity_x,Velocity_y'",
        ),
        ("x,y,u,v\n0,0,1.23456e200,1\n1,0,1,1\n", "absurd"),
    ],
)
def test_what_cannot_be_read_is_named(text, message, read):
    with pytest.raises(hpst.InputError, match=rf"a\.csv: .*{message}"):
        read(text)


def test_the_user_can_choose_columns_and_velocity(read):
    truth.assert_true_to_formula(read(truth.rows(np.hstack([INDEX, TABLE])), columns="_,x,y,u,v,p"))
    text = csv("x,y,a,b,p,u,v", np.hstack([TABLE, INDEX, INDEX]))
    truth.assert_true_to_formula(read(text, velocity="a,b"))
    with pytest.raises(hpst.InputError, match="2 names, but the table has 7"):
        read(text, columns="x,y")


def test_empty_cells_and_fillers_are_missing_vectors_but_zero_is_a_wall(read):
    flow = read("x,y,u,v\n0,0,0,0\n1,0,,\n2,0,NaN,1\n0,1,9.99e+009,9.99e+009\n1,1,#N/A,2\n2,1,3,4\n")
    assert flow.valid.tolist() == [True, False, False, False, False, True]
    assert hpst.info(flow)["speed"] == {"mean": 2.5, "max": 5}


def test_a_time_column_makes_steps_and_keeps_row_order(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y,time (ms),u,v\n0,0,20,1,0\n0,0,10,2,0\n1,0,20,3,0\n1,0,10,4,0\n")
    series = hpst.read_series(path)
    assert series.times == (0.01, 0.02)
    assert (series[0].speed.tolist(), series.table.speed.tolist()) == ([2, 4], [1, 2, 3, 4])


def test_particle_tracks_are_summarised_whole_and_timed_by_the_user(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,x,y,u,v,frame\n1,0,0,1,0,4\n1,1,0,2,0,5\n2,3,1,6,0,5\n")
    assert hpst.info(path)["speed"]["mean"] == 3
    assert hpst.read_series(path, time_step=0.5).times == (2, 2.5)


def test_comsol_columns_for_each_time_are_steps(tmp_path):
    header = "% x    y    u (m/s) @ t=0 v (m/s) @ t=0 u (m/s) @ t=0.5 v (m/s) @ t=0.5\n"
    (path := tmp_path / "a.txt").write_text(header + truth.rows(np.column_stack([X, Y, ZEROS, ZEROS, U, V]), "   "))
    assert hpst.read_series(path).times == (0, 0.5)
    truth.assert_true_to_formula(hpst.read(path), with_pressure=False)
