import gzip
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import pyvista as pv
from vtkmodules.vtkIOHDF import vtkHDFWriter
from vtkmodules.vtkIOParallelXML import vtkXMLPUnstructuredGridWriter

import hpst_desktop as hpst
import solver_files as files
import truth

ADF = Path(__file__).parents[1] / "data" / "two_bases_adf.cgns"  # `solver_files.cgns`, through cgnsconvert -a


def saved(dataset, path, **settings):
    dataset.save(path, **settings)
    return path


def image():
    grid = pv.ImageData(dimensions=(5, 4, 1), spacing=(0.5, 0.25, 1))
    grid.point_data.update(files.plane().point_data)
    return grid


def written(writer, path):
    writer.SetInputData(files.plane())
    writer.SetFileName(str(path))
    writer.Write()
    return path


FORMATS = {
    "a.vtu": lambda path: saved(files.plane(), path),
    "ascii.vtu": lambda path: saved(files.plane(True), path, binary=False),
    "a.vtk": lambda path: saved(files.plane(), path),
    "ascii.vtk": lambda path: saved(files.plane(True), path, binary=False),
    "old.vtk": lambda path: files.with_meshio(path, file_format="vtk42", binary=False),
    "a.vtp": lambda path: saved(files.plane().extract_surface(algorithm=None), path),
    "a.vti": lambda path: saved(image(), path),
    "a.vtr": lambda path: saved(image().cast_to_rectilinear_grid(), path),
    "a.vts": lambda path: saved(image().cast_to_structured_grid(), path),
    "a.pvtu": lambda path: written(vtkXMLPUnstructuredGridWriter(), path),
    "a.vtkhdf": lambda path: written(vtkHDFWriter(), path),
    "a.cgns": files.cgns,
    "adf.cgns": lambda path: Path(shutil.copy(ADF, path)),
    "a.case": files.ensight,
    "binary.case": lambda path: files.ensight(path, binary=True),
    "a.exo": files.exodus,
    "a.xdmf": files.with_meshio,
    "a.med": files.with_meshio,
    "a.msh": lambda path: files.with_meshio(path, file_format="gmsh22"),
    "a.cas": files.fluent,
    "a.cas.h5": files.fluent_cff,
    "a.nek5000": files.nek5000,
    "big_endian.nek5000": lambda path: files.nek5000(path, order=">"),
    "restart.dat": files.su2_restart,
    "case": files.openfoam,
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_true_flow(name, tmp_path):
    folder = tmp_path / "a földer"
    folder.mkdir()
    flow = hpst.read(FORMATS[name](folder / name))
    truth.assert_true_to_formula(flow)
    assert flow.dimension == 2
    np.testing.assert_allclose(hpst.analyze(flow)["vorticity"], truth.VORTICITY, atol=1e-3)


@pytest.mark.parametrize("name", FORMATS)
def test_a_cut_in_any_file_is_refused_or_loses_no_value_silently(name, tmp_path):
    source = FORMATS[name](tmp_path / name)
    whole = hpst.read(source)
    for part in [path for path in tmp_path.rglob("*") if path.is_file() and path.parent.name not in ("0", "0.5")]:
        content = part.read_bytes()
        for length in np.linspace(0, len(content) - 1, 6 if name == "case" else 24, dtype=int):
            part.write_bytes(content[:length])
            try:
                flow = hpst.read(source)
            except hpst.InputError as error:
                assert name in str(error)
                continue
            # A cut between whole arrays or steps leaves a well-formed file with fewer of them.
            assert len(flow) == len(whole) or (flow.velocity is None and len(flow.mesh.points) == 20), (part, length)
            if flow.velocity is not None:
                assert flow.valid.all(), (part, length)
                truth.assert_true_to_formula(flow, with_pressure=flow.pressure is not None)
        part.write_bytes(content)


@pytest.mark.parametrize(
    "name",
    [name for name in FORMATS if name != "case"] + ["a.csv", "a.mat", "a.npz", "a.vc7", "a.pvd", "a.tec"],
)
@pytest.mark.parametrize(
    "content", [b"", b"not a result\n" * 20, bytes(range(256)) * 8], ids=["empty", "text", "binary"]
)
def test_empty_and_mislabelled_files_give_one_line(name, content, tmp_path, cli):
    (tmp_path / name).write_bytes(content)
    assert cli("info", tmp_path / name).refused(name)


@pytest.mark.parametrize("name", ["ascii.vtu", "old.vtk"])
def test_a_cell_index_out_of_range_is_refused(name, tmp_path):
    path = FORMATS[name](tmp_path / name)
    before, found, after = path.read_text().rpartition("19 18" if name.endswith("u") else "19\n18")
    assert found
    path.write_text(f"{before}20 18{after}")
    with pytest.raises(hpst.InputError, match="out of range"):
        hpst.read(path)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("ascii.vtu", b'NumberOfPoints="20"', b'NumberOfPoints="900000000000"'),
        ("a.vtk", b"POINTS 20", b"POINTS 900000000000"),
        ("restart.dat", np.int32(20).tobytes(), np.int32(2**31 - 1).tobytes()),
        ("a.xdmf", b'"20 3"', b'"900000000000 3"'),
    ],
)
def test_a_header_that_claims_too_much_is_refused(name, old, new, tmp_path):
    path = FORMATS[name](tmp_path / name)
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(hpst.InputError, match=r"declares|lacks"):
        hpst.read(path)


@pytest.mark.parametrize("name", ["a.cgns", "adf.cgns"])
def test_cgns_joins_bases_and_leaves_out_ghosts_and_solids(name, tmp_path):
    facts = hpst.info(path := FORMATS[name](tmp_path / name))
    assert (facts["samples"], facts["patches"]) == (24, {"inlet": 3, "outlet": 3})
    assert facts["units"] == {"length": "mm", "velocity": "mm/s"}
    assert facts["arrays"]["velocity"] == "Momentum divided by Density"
    assert "block" in facts["notes"][0]
    patches = hpst.read(path).patches
    assert (set(patches["inlet"].positions[:, 0]), set(patches["outlet"].positions[:, 0])) == ({0}, {4})


@pytest.mark.parametrize("name", ["case", "a.cas", "a.cas.h5", "a.case"])
def test_patches_are_kept_by_name_and_are_not_samples(name, tmp_path):
    flow = hpst.read(FORMATS[name](tmp_path / name))
    assert len(flow) in (12, 20)
    inlet = flow.patches["inlet"].mesh
    assert len(inlet.cells) == 3
    assert not inlet.points[:, 0].any()
    assert "inside" not in flow.patches


def test_openfoam_opens_at_the_last_time_with_cell_values(tmp_path):
    series = hpst.read_series(files.openfoam(tmp_path))
    assert series.times == (0, 0.5, 10)
    assert (series[0].location, series[0].speed.max(), series[0].valid.all()) == ("cells", 0, True)
    assert series[-1].units == hpst.Units("m", "m/s", "m2/s2")
    (tmp_path / "case.foam").touch()
    truth.assert_true_to_formula(hpst.read(tmp_path / "case.foam"), 12)


def test_openfoam_knows_static_pressure_by_its_dimensions(tmp_path):
    assert hpst.read(files.openfoam(tmp_path, pressure_dimensions="1 -1 -2")).units.pressure == "Pa"


def test_a_decomposed_case_is_read_where_it_is_ahead_of_the_whole_one(tmp_path):
    files.openfoam(tmp_path, times=("0",))
    for rank in (0, 1):
        files.openfoam(tmp_path / f"processor{rank}", shift=2.0 * rank)
    truth.assert_true_to_formula(hpst.read(tmp_path), 24)


def test_fluent_opens_by_its_data_file_and_gzipped(tmp_path):
    case = files.fluent(tmp_path / "a.cas")
    truth.assert_true_to_formula(hpst.read(tmp_path / "a.dat"), 12)
    for part in (case, tmp_path / "a.dat"):
        Path(f"{part}.gz").write_bytes(gzip.compress(part.read_bytes()))
        part.unlink()
    truth.assert_true_to_formula(hpst.read(tmp_path / "a.cas.gz"), 12)


def test_fluent_data_that_lost_a_byte_is_refused(tmp_path):
    data = files.fluent(tmp_path / "a.cas").with_suffix(".dat")
    data.write_bytes(data.read_bytes()[:100] + data.read_bytes()[101:])
    with pytest.raises(hpst.InputError, match=r"a\.dat is corrupt"):
        hpst.read(data)


def test_a_nek_field_file_borrows_its_runs_coordinates(tmp_path):
    assert hpst.read_series(files.nek5000(tmp_path / "a.nek5000")).times == (0.5, 1.0)
    truth.assert_true_to_formula(hpst.read(tmp_path / "a0.f00002"), 18)


def test_multiblock_zones_are_joined_and_ghost_cells_left_out(tmp_path):
    zone, solid = files.plane(True), files.plane(True).translate((5, 0, 0))
    zone.cell_data["vtkGhostType"] = np.uint8([1] * 4 + [0] * 8)
    solid.cell_data["U"][:] = 0
    pv.MultiBlock({"air": zone, "solid_fin": solid, "wall": pv.Line()}).save(tmp_path / "a.vtm")
    flow = hpst.read(tmp_path / "a.vtm")
    truth.assert_true_to_formula(flow, 8)
    assert list(flow.patches) == ["wall"]


@pytest.mark.parametrize("index", ["a.pvd", "a.vtu.series"])
def test_an_index_of_steps_loads_one_at_a_time(index, tmp_path):
    files.plane().save(tmp_path / "late.vtu")
    steps = [(2.5, "late.vtu"), (1, "early.vtu")]
    entries = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in steps)
    (tmp_path / "a.pvd").write_text(f"<VTKFile><Collection>{entries}</Collection></VTKFile>")
    (tmp_path / "a.vtu.series").write_text(
        json.dumps({"files": [{"time": time, "name": name} for time, name in steps]})
    )
    series = hpst.read_series(tmp_path / index)
    assert series.times == (1, 2.5)
    truth.assert_true_to_formula(series[1])
    with pytest.raises(hpst.InputError, match=r"early\.vtu, which is missing"):
        series[0]


def test_an_su2_mesh_opens_with_no_velocity(tmp_path, cli):
    cells = "".join(f"9 {' '.join(map(str, quad))}\n" for quad in files.SMALL.quads)
    inlet = "".join(f"3 {a} {b}\n" for a, b in files.SMALL.inlet)
    text = f"NDIME= 2\nNELEM= 12\n{cells}NPOIN= 20\n{truth.rows(files.SMALL.points)}NMARK= 1\nMARKER_TAG= 1\nMARKER_ELEMS= 3\n{inlet}"
    (tmp_path / "a.su2").write_text(text)
    facts = cli("info", tmp_path / "a.su2", "--json").json
    assert (facts["speed"], facts["samples"], list(facts["patches"].values())) == (None, 20, [3])
    assert cli("analyze", tmp_path / "a.su2").refused("has no velocity")


def test_an_ensight_case_names_the_files_that_it_read(tmp_path):
    files.ensight(tmp_path / "a.case")
    assert set(hpst.read(tmp_path / "a.case").origin.files) == set(tmp_path.iterdir())


@pytest.mark.parametrize("by_family", [False, True])
def test_nothing_flows_through_a_cgns_wall_whatever_its_name(by_family, tmp_path):
    path = files.cgns(tmp_path / "a.cgns")
    assert not hpst.read(path).patches["inlet"].impermeable
    with h5py.File(path, "a") as file:
        condition = file["Base0/left/ZoneBC/inlet"]
        del condition[" data"]
        condition[" data"] = np.frombuffer(b"FamilySpecified" if by_family else b"BCWallViscous", np.int8)
        if by_family:
            files.cgns_node(condition, "FamilyName", "FamilyName_t", "inlet")
            files.cgns_node(files.cgns_node(file["Base0"], "inlet", "Family_t"), "FamilyBC", "FamilyBC_t", "BCWall")
    fluxes = {row["patch"]: row["mass_flux"] for row in hpst.analyze(path, "audit")["patches"]}
    assert fluxes["inlet"] == 0 != fluxes["outlet"]
