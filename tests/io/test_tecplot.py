import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hpst_desktop as hpst
import solver_files
import truth

TABLE, LINKS = truth.table(), truth.rows(truth.quads() + 1)
HEAD = 'TITLE = "a zone of = signs"\nVARIABLES = "X", "Y", "U", "V", "P"\n'
CENTRED = truth.rows(TABLE.T[:2]) + truth.rows(truth.table(solver_files.SMALL.centres).T[2:])
FILES = {
    "point": f"{HEAD}ZONE I=5, J=4, F=POINT\n{truth.rows(TABLE)}",
    "block": f'# comment\nvariables="x/c"\n"y/c"\n"u/U_in" "v/U_in" "p"\nzone, t="a"\n I=5, J=4, K=1\n DATAPACKING=BLOCK\n DT=(SINGLE SINGLE)\n{truth.rows(TABLE.T.reshape(-1, 5))}',
    "block by default": f"{HEAD}ZONE I=5, J=4\n{truth.rows(TABLE.T.reshape(-1, 4))}",
    "decimal commas": f"VARIABLES = X, Y, U, V, P\nZONE I=5 J=4 F=POINT\n{truth.rows(TABLE, ' ', ',')}",
    "fortran": f"{HEAD}ZONE I=5 J=4 F=BLOCK\n{truth.rows(TABLE.T[:1])}5*0 5*2.5D-1 5*.5 5*.75\n{truth.rows(TABLE.T[2:])}",
    "fepoint": f"{HEAD}ZONE N=20, E=12, F=FEPOINT, ET=QUADRILATERAL\n{truth.rows(TABLE)}{LINKS}",
    "cell centred": f"{HEAD}ZONE Nodes=20, Elements=12, ZONETYPE=FEQuadrilateral\nDATAPACKING=BLOCK VARLOCATION=([3-4,5]=CELLCENTERED)\n{CENTRED}{LINKS}",
    "ordered cell centred": f"{HEAD}ZONE I=5 J=4 DATAPACKING=BLOCK VARLOCATION=([3-5]=CELLCENTERED)\n{CENTRED}",
    "trailing records": f'{HEAD}ZONE I=5 J=4 F=POINT\n{truth.rows(TABLE)}DATASETAUXDATA Note="x"\nGEOMETRY X=1, Y=1, T=CIRCLE\n0.5\n',
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_each_packing_gives_the_true_flow_and_no_cut_gives_less(name, tmp_path):
    path, text = tmp_path / "a.dat", FILES[name]
    path.write_text(text)
    flow = hpst.read(path)
    truth.assert_true_to_formula(flow, 12 if "centred" in name else 20)
    assert len(flow.mesh.cells) == 12
    last_number = len(text.partition("DATASETAUX")[0].rstrip().rpartition(" ")[0])
    for length in range(0, last_number, 3):
        path.write_text(text[:length])
        with pytest.raises(hpst.InputError):
            hpst.read(path)


@given(
    nx=st.integers(2, 6),
    ny=st.integers(2, 6),
    per_line=st.integers(1, 9),
    block=st.booleans(),
    gap=st.sampled_from([" ", ",", "\t", ", "]),
    case=st.sampled_from([str.lower, str.upper]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_line_breaks_and_spelling_do_not_matter(tmp_path_factory, nx, ny, per_line, block, gap, case, encoding):
    table = truth.table(truth.grid(nx, ny))
    numbers = (table.T if block else table).ravel()
    body = "".join(truth.rows([numbers[i : i + per_line]], gap) for i in range(0, len(numbers), per_line))
    path = tmp_path_factory.mktemp("tecplot") / "a.tec"
    path.write_text(
        case(f"{HEAD}ZONE I={nx}, J={ny}, F={'BLOCK' if block else 'POINT'}\n") + body, encoding, newline="\r\n"
    )
    truth.assert_true_to_formula(hpst.read(path), nx * ny)


def test_zones_are_steps_by_their_times_and_share_variables(tmp_path):
    zone = "ZONE N=20 E=12 ZONETYPE=FEQUADRILATERAL DATAPACKING=BLOCK SOLUTIONTIME="
    first = f"{zone}1\n{truth.rows(TABLE.T * [[1], [1], [0], [0], [0]])}{LINKS}"
    second = f"{zone}2.5 VARSHARELIST=([1,2]=1) CONNECTIVITYSHAREZONE=1\n{truth.rows(TABLE.T[2:])}"
    (tmp_path / "a.dat").write_text(HEAD + first + second)
    series = hpst.read_series(tmp_path / "a.dat")
    assert (series.times, series[0].speed.max(), len(series[1].mesh.cells)) == ((1, 2.5), 0, 12)
    truth.assert_true_to_formula(series[1], 20)


def test_zones_side_by_side_are_joined_and_lines_are_patches(tmp_path):
    zones = [
        f"ZONE I=5 J=4 F=POINT\n{truth.rows(truth.table(truth.grid() + np.array([shift, 0])))}" for shift in (0, 2)
    ]
    (tmp_path / "a.dat").write_text(HEAD + "".join(zones) + f'ZONE T="floor" I=5 F=POINT\n{truth.rows(TABLE[:5])}')
    flow = hpst.read(tmp_path / "a.dat")
    truth.assert_true_to_formula(flow, 40)
    assert list(flow.patches) == ["floor"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILES["point"].replace("I=5", "I=5000000000"), "truncated"),
        (FILES["fepoint"].replace("20 19", "21 19"), "out of range"),
        (FILES["fortran"].replace("5*0", "99999999999*0"), "repeats"),
        (FILES["point"].replace("7.5", "*****"), "not a number"),
        ("#!TDV112", "binary Tecplot"),
    ],
)
def test_damage_is_named(text, message, tmp_path):
    (tmp_path / "a.dat").write_text(text)
    with pytest.raises(hpst.InputError, match=message):
        hpst.read(tmp_path / "a.dat")
