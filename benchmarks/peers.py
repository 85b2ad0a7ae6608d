"""Each feature as a script on the best common library would do it. Each imports only what it needs."""

from pathlib import Path

import numpy as np


def read(path):
    import pyvista as pv

    return pv.read(path)


def read_openfoam(path):
    (marker := Path(path) / "case.foam").touch()
    return read(marker)


def read_fluent(path):
    import pyvista as pv

    return pv.FluentReader(path).read()


def read_fluent_cff(path):
    import pyvista as pv

    return pv.FLUENTCFFReader(path).read()


def read_xdmf(path):
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

    vtkXdmfReader(file_name=str(path)).Update()


def read_table(path):
    import polars as pl

    return pl.read_csv(path)


def read_npz(path):
    return dict(np.load(path))


def read_matlab(path):
    from scipy.io import loadmat

    return loadmat(path)


def read_gmsh(path):
    import meshio

    return meshio.gmsh.read(path)


def convert(path):
    read(path).save(Path(path).with_name("peer.vtu"))


def _derived(mesh, **wanted):
    return mesh.compute_derivative("U", preference="point" if "U" in mesh.point_data else "cell", **wanted)


def picture(path):
    """The plane, or the middle slice of a volume inside its outline."""
    import pyvista as pv

    mesh = _derived(pv.read(path), gradient=False, divergence=True)
    plotter = pv.Plotter(off_screen=True, window_size=(1400, 1070))
    if mesh.bounds.z_max > mesh.bounds.z_min:
        plotter.add_mesh(mesh.slice("z"), scalars="divergence")
        plotter.add_mesh(mesh.outline())
    else:
        plotter.add_mesh(mesh, scalars="divergence")
        plotter.view_xy()
    plotter.screenshot(Path(path).with_name("peer.png"))
    plotter.close()


def physics(path):
    mesh = _derived(read(path), divergence=True, vorticity=True, qcriterion=True).compute_cell_sizes(length=False)
    gradient, speed = mesh["gradient"].reshape(-1, 3, 3), np.linalg.norm(mesh["U"], axis=1)
    square = gradient @ gradient
    np.linalg.eigvals(gradient), np.linalg.eigvalsh(square + square.mT)
    return [np.average(x, weights=mesh["Volume"]) for x in (speed, mesh["divergence"], mesh["p"] + speed**2 / 2)]


def _regions(mesh, name):
    above = mesh.threshold(mesh[name].mean() + mesh[name].std(), name).connectivity().compute_cell_sizes(length=False)
    return np.bincount(above.cell_data["RegionId"], above["Area"])


def threshold(path):
    mesh = read(path)
    mesh["speed"] = np.linalg.norm(mesh["U"], axis=1)
    return _regions(mesh, "speed")


def vortices(path):
    return _regions(_derived(read(path), gradient=False, vorticity=True, qcriterion=True), "qcriterion")


def residuals(path):
    mesh = _derived(read(path))
    gradient = mesh["gradient"].reshape(-1, 3, 3)
    second = mesh.compute_derivative("gradient", gradient="second", preference="cell")["second"].reshape(-1, 3, 3, 3)
    push = mesh.compute_derivative("p", gradient="push", preference="cell")["push"]
    mesh["U"] = np.einsum("nij,nj->ni", gradient, mesh["U"]) + push - 0.01 * np.einsum("nijj->ni", second)
    return _derived(mesh, gradient=False, vorticity=True)


def expression(path):
    mesh = _derived(read(path))
    return np.einsum("nij,nj->ni", mesh["gradient"].reshape(-1, 3, 3), mesh["U"])


def audit(path):
    faces = read(path).extract_surface(algorithm=None).compute_normals(point_normals=False).compute_cell_sizes()
    return np.einsum("ni,ni,n->", faces["U"], faces["Normals"], faces["Area"])


def difference(path):
    mesh = read(path)
    return mesh["U"] - mesh.cell_centers().sample(read(path).cell_data_to_point_data())["U"]


def _vectors(path):
    table = read_table(path)
    return [table[name].to_numpy().reshape(-1, table["x"].n_unique()) for name in "xyuv"]


def validate(path):
    from scipy.ndimage import median_filter

    ring = np.arange(9).reshape(3, 3) != 4
    misses = [np.abs(x - median_filter(x, footprint=ring)) for x in _vectors(path)[2:]]
    return np.hypot(*(x / (median_filter(x, footprint=ring) + 0.1) for x in misses)) > 2


def pressure(path):
    """The least-squares integral of the pressure gradient, by a sparse solve, which would allow for masks too."""
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    x, _, u, v = _vectors(path)
    step, (rows, columns) = x[0, 1] - x[0, 0], u.shape
    along, across = (-u * np.gradient(f, step, axis=1) - v * np.gradient(f, step, axis=0) for f in (u, v))
    rises = np.append(along[:, 1:] + along[:, :-1], across[1:] + across[:-1]) * step / 2
    first, second = (sparse.eye_array(n - 1, n, k=1) - sparse.eye_array(n - 1, n) for n in (columns, rows))
    links = sparse.vstack([sparse.kron(sparse.eye_array(rows), first), sparse.kron(second, sparse.eye_array(columns))])
    links = links.tocsc()[:, 1:]
    return spsolve(links.T @ links, links.T @ rises, permc_spec="MMD_AT_PLUS_A")


def _snapshots(path):
    import pyvista as pv

    reader, found = pv.get_reader(path), []
    for step in range(reader.number_time_points):
        reader.set_active_time_point(step)
        found.append(reader.read()[0]["velocity"][:, :2].ravel())
    return np.array(found) - np.mean(found, axis=0)


def statistics(path):
    return np.mean(_snapshots(path) ** 2, axis=0)


def spectrum(path):
    return np.sum(np.abs(np.fft.rfft(_snapshots(path), axis=0)) ** 2, axis=1)


def pod(path):
    snapshots = _snapshots(path)
    return np.linalg.eigh(snapshots @ snapshots.T)[1][:, -6:].T @ snapshots


def dmd(path):
    snapshots = _snapshots(path)
    left, sizes, right = (x[..., :6] if k < 2 else x[:6] for k, x in enumerate(np.linalg.svd(snapshots[:-1].T, False)))
    return left @ np.linalg.eig(left.T @ snapshots[1:].T @ right.T / sizes)[1]


def _samples(path):
    return np.hsplit(read_table(path).to_numpy(), 2)


def mean(path):
    return _samples(path)[1].mean(axis=0)


def linear(path):
    points, velocity = _samples(path)
    basis = np.column_stack([points, np.ones(len(points))])
    return basis @ np.linalg.lstsq(basis, velocity)[0]


def knn(path):
    from scipy.spatial import KDTree

    points, velocity = _samples(path)
    return velocity[KDTree(points).query(points, 5, workers=-1)[1]].mean(axis=1)


def rbf(path):
    from scipy.interpolate import RBFInterpolator

    points, velocity = _samples(path)
    return RBFInterpolator(points, velocity, neighbors=50, smoothing=1e-3)(points)


def prove(_):
    from sympy import Function, simplify
    from sympy.vector import CoordSys3D, Vector, curl, divergence

    space = CoordSys3D("N")
    u, v = (
        sum((Function(f"{name}{i}")(*space.base_scalars()) * unit for i, unit in enumerate(space)), Vector.zero)
        for name in "uv"
    )
    assert simplify(divergence(u.cross(v)) - v.dot(curl(u)) + u.dot(curl(v))) == 0
