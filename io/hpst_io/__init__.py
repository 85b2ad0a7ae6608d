"""Readers and writers. Each format's module is imported when a file first needs it."""

from hpst_desktop.plugin import Reader, Writer, hookimpl
from hpst_io import signatures

_VTK_XML = (".vtu", ".vtp", ".vti", ".vtr", ".vts", ".pvtu", ".pvtp", ".pvti", ".pvtr", ".pvts", ".vtm", ".vtpc")
_TEXT = (".csv", ".tsv", ".txt", ".dat", ".vec", ".v3d", ".asc", ".xy", ".xyz", ".raw")
_MESHIO = (".msh", ".su2", ".med", ".inp", ".bdf", ".nas", ".mesh", ".meshb", ".avs", ".ugrid", ".h5m", ".hmf",
           ".mdpa", ".xml", ".f3grid", ".vol", ".ply", ".stl", ".obj", ".off")  # fmt: skip


@hookimpl
def hpst_readers() -> list[Reader]:
    return [
        Reader("vtk-xml", "VTK XML", "hpst_io.vtk_xml:read", _VTK_XML),
        Reader("vtk-legacy", "legacy VTK", "hpst_io.vtk_legacy:read", (".vtk",), isolated=True),
        Reader("vtkhdf", "VTKHDF", "hpst_io.vtkhdf:read", (".vtkhdf", ".hdf"), isolated=True),
        Reader("pvd", "ParaView's time series", "hpst_io.pvd:read", (".pvd", ".series"), isolated=True),
        Reader("cgns", "CGNS", "hpst_io.cgns.reader:read", (".cgns", ".adf"), isolated=True),
        Reader("openfoam", "OpenFOAM", "hpst_io.openfoam:read", ("/", ".foam", ".openfoam"), signatures.openfoam, True),
        Reader("ensight", "EnSight Gold", "hpst_io.ensight:read", (".case", ".encas"), isolated=True),
        Reader("exodus", "Exodus II", "hpst_io.exodus:read", (".e", ".exo", ".ex2", ".exii", ".g"), isolated=True),
        Reader("xdmf", "XDMF", "hpst_io.xdmf:read", (".xdmf", ".xmf"), isolated=True),
        Reader("fluent-cff", "Fluent CFF", "hpst_io.fluent:read_cff", (".cas.h5", ".dat.h5"), isolated=True),
        Reader(
            "fluent",
            "a Fluent case",
            "hpst_io.fluent:read",
            (".cas", ".dat", ".msh", ".cas.gz", ".dat.gz"),
            signatures.fluent,
            isolated=True,
        ),
        Reader("nek5000", "Nek5000", "hpst_io.nek5000:read", (".nek5000", ".f#####")),
        Reader("su2-restart", "an SU2 binary restart", "hpst_io.su2:read", (".dat",), signatures.su2_restart),
        Reader("tecplot", "Tecplot ASCII", "hpst_io.tecplot:read", (*_TEXT, ".tec", ".plt", ".tp"), signatures.tecplot),
        Reader("table", "a table of numbers", "hpst_io.tables.reader:read", _TEXT),
        Reader("matlab", "MATLAB", "hpst_io.matlab:read", (".mat",), isolated=True),
        Reader("npz", "numpy arrays", "hpst_io.npz:read", (".npz",)),
        Reader("davis", "LaVision DaVis", "hpst_io.davis:read", (".vc7",), isolated=True),
        Reader("meshio", "meshio's other formats", "hpst_io.meshio_formats:read", _MESHIO, isolated=True),
    ]


@hookimpl
def hpst_writers() -> list[Writer]:
    vtk = "hpst_io.writers.vtk"
    return [
        Writer("vtu", "VTK unstructured grid", "hpst_io.writers.vtu:write", (".vtu",)),
        Writer("vtk", "legacy VTK", f"{vtk}:write_legacy", (".vtk",)),
        Writer("vtp", "VTK surface or points", f"{vtk}:write_vtp", (".vtp",)),
        Writer("vti", "VTK image, for even grids", f"{vtk}:write_vti", (".vti",)),
        Writer("vtm", "VTK multiblock, with the boundary patches", f"{vtk}:write_vtm", (".vtm",)),
        Writer("pvd", "ParaView's time series", f"{vtk}:write_pvd", (".pvd",), series=True),
        Writer("xdmf", "XDMF with HDF5", "hpst_io.writers.xdmf:write", (".xdmf",), series=True),
        Writer("csv", "a table, one row for each sample", "hpst_io.writers.table:write", (".csv",)),
    ]
