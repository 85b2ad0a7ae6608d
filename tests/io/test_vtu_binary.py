"""Our unpacking and writing of .vtu files, against VTK's own reader."""

import re
from contextlib import suppress
from itertools import product

import meshio
import numpy as np
import pytest
import pyvista as pv
from vtkmodules.vtkFiltersSources import vtkCellTypeSource
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

import hpst_desktop as hpst
from hpst_io.vtu_binary import unpacked


@pytest.fixture(scope="module")
def grid():
    random = np.random.default_rng(0)
    block = pv.ImageData(dimensions=(9, 8, 7)).cast_to_unstructured_grid()
    grid = block.merge(block.translate((9, 0, 0)).triangulate(), merge_points=False)
    grid.point_data.update(
        {"U": random.normal(size=(grid.n_points, 3)), "Tₜ [K]": np.arange(grid.n_points, dtype="f4")}
    )
    grid.cell_data["zone"] = random.integers(-5, 5, grid.n_cells, np.int16)
    grid.field_data["TimeValue"] = [2.5]
    return grid


def save(grid, path, layout="binary", compressed=True, wide=False, block=1024, **more):
    writer = vtkXMLUnstructuredGridWriter(file_name=str(path), input_data=grid, block_size=block, **more)
    writer.SetDataModeToBinary() if layout == "binary" else writer.SetDataModeToAppended()
    writer.SetEncodeAppendedData(layout != "raw")
    writer.SetCompressorTypeToZLib() if compressed else writer.SetCompressorTypeToNone()
    writer.SetHeaderType(64 if wide else 32)
    writer.Write()
    return path


def assert_same(ours, theirs):
    for part in ("points", "celltypes", "cell_offsets", "cell_connectivity"):
        np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part))
    for part in ("point_data", "cell_data", "field_data"):
        assert getattr(ours, part).keys() == getattr(theirs, part).keys()
        for name, values in getattr(theirs, part).items():
            np.testing.assert_array_equal(getattr(ours, part)[name], values, strict=True)


@pytest.mark.parametrize(("layout", "compressed", "wide"), list(product(["binary", "base64", "raw"], [0, 1], [0, 1])))
def test_every_encoding_gives_what_vtk_reads(grid, layout, compressed, wide, tmp_path):
    path = save(grid, tmp_path / "a.vtu", layout, compressed, wide)
    assert_same(pv.wrap(unpacked(path)), pv.read(path))


def test_a_file_of_another_writer(grid, tmp_path):
    meshio.write(
        path := tmp_path / "a.vtu", meshio.Mesh(grid.points, {"tetra": np.int32([[0, 1, 9, 72]])}, {"U": grid["U"]})
    )
    assert_same(pv.wrap(unpacked(path)), pv.read(path))


@pytest.mark.parametrize("other", [{"number_of_pieces": 2}, {"byte_order": 0}])
def test_other_kinds_are_left_to_vtk(grid, other, tmp_path):
    path = save(grid, tmp_path / "a.vtu", **other)
    assert unpacked(path) is None
    np.testing.assert_array_equal(hpst.read(path).velocity, pv.read(path)["U"])


@pytest.mark.parametrize("layout", ["binary", "base64", "raw"])
def test_damage_is_refused_or_harmless(grid, layout, tmp_path):
    whole, random = save(grid, tmp_path / "a.vtu", layout).read_bytes(), np.random.default_rng(1)
    for place in random.integers(3000, len(whole) - 100, 15).tolist():
        (tmp_path / "cut.vtu").write_bytes(whole[:place])
        with pytest.raises(hpst.InputError, match="truncated"):
            hpst.read(tmp_path / "cut.vtu")
        (tmp_path / "holed.vtu").write_bytes(whole[:place] + b"AAAA" + whole[place + 4 :])
        with suppress(hpst.InputError):
            np.testing.assert_array_equal(hpst.read(tmp_path / "holed.vtu").velocity, grid["U"])


@pytest.mark.parametrize("kind", ["WEDGE", "PYRAMID", "POLYHEDRON", "QUADRATIC_WEDGE", "LAGRANGE_HEXAHEDRON"])
def test_cells_keep_their_order_of_points_both_ways(kind, tmp_path):
    source = vtkCellTypeSource(cell_type=pv.CellType[kind], blocks_dimensions=(2, 2, 2), cell_order=3)
    source.Update()
    grid = pv.wrap(source.GetOutput()).merge(pv.ImageData(dimensions=(2, 2, 2)), merge_points=False)
    grid.point_data["U"] = np.array(grid.points)
    (old := tmp_path / "old.vtu").write_bytes(
        re.sub(rb'version="\d.\d" b', b'version="1.0" b', save(grid, old).read_bytes())
    )
    if kind != "POLYHEDRON":
        np.testing.assert_array_equal(hpst.read(old).mesh.cells.corners.indices, pv.read(old).cell_connectivity)
    ours = pv.read(hpst.write(hpst.Flow.from_pyvista(grid), tmp_path / "ours.vtu"))
    for cell, original in zip(ours.cell, grid.cell, strict=True):
        assert (cell.type, cell.point_ids) == (original.type, original.point_ids)
        assert [face.point_ids for face in cell.faces] == [face.point_ids for face in original.faces]


def test_an_absurd_offset_is_refused_before_vtk_aborts_on_it(grid, tmp_path):
    plain = save(grid, tmp_path / "b.vtu", compressed=False).read_bytes()
    end = plain.index(b"\n", plain.index(b"\n", plain.index(b'Name="offsets"')) + 1)
    (tmp_path / "b.vtu").write_bytes(plain[: end - 7] + b"B" + plain[end - 6 :])
    with pytest.raises(hpst.InputError, match="damaged"):
        hpst.read(tmp_path / "b.vtu")


def test_an_array_of_exactly_whole_blocks(tmp_path):
    flow = hpst.Flow.from_arrays(np.random.default_rng(0).random((2**16, 2)), level=np.arange(2**16))
    path = hpst.write(flow, tmp_path / "a.vtu")
    for found in pv.read(path)["level"], meshio.read(path).point_data["level"], hpst.read(path).fields["level"]:
        np.testing.assert_array_equal(found, flow.fields["level"])
