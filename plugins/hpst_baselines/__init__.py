"""The simple models that a surrogate has to beat."""

from hpst_baselines.options import KnnOptions, RbfOptions
from hpst_desktop.plugin import DesignModel, Model, hookimpl


@hookimpl
def hpst_models() -> list[Model]:
    simple, rbf = "hpst_baselines.simple", "hpst_baselines.rbf"
    return [
        Model(
            "mean", "The mean velocity, everywhere.", f"{simple}:fit_mean", f"{simple}:restore_affine", baseline=True
        ),
        Model(
            "linear",
            "The least-squares linear function of position.",
            f"{simple}:fit_linear",
            f"{simple}:restore_affine",
            baseline=True,
        ),
        Model(
            "knn",
            "The mean of the nearest samples.",
            f"{simple}:fit_knn",
            f"{simple}:restore_knn",
            compared=({"k": 5}, {"k": 20}),
            baseline=True,
            options=KnnOptions,
            searches={"default": {"k": (1, 2, 3, 5, 8, 12, 20, 40)}},
        ),
        Model(
            "rbf",
            "SciPy's radial basis functions, with kernel and smoothing chosen on the training data.",
            f"{rbf}:fit",
            f"{rbf}:restore",
            baseline=True,
            options=RbfOptions,
            searches={"default": {"kernel": ("linear", "thin_plate_spline", "cubic"), "neighbours": (30, 50, 80)}},
        ),
    ]


@hookimpl
def hpst_design_models() -> list[DesignModel]:
    cases = "hpst_baselines.cases"
    summaries = {
        "nearest": "The case with the nearest parameters, moved to the new mesh.",
        "interpolation": "Radial basis functions over the parameters, between all cases moved to the new mesh.",
    }
    return [
        DesignModel(name, summary, f"{cases}:fit", f"{cases}:restore_{name}", baseline=True)
        for name, summary in summaries.items()
    ]
