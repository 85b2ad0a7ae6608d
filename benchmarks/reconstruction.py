"""`stream-gnn` beside SciPy, tuned on the truth. Usage: reconstruction.py FOLDER [OPTION=VALUE...]

Each case is a folder with train.csv, query.csv and truth.csv, and cases.json has the SciPy errors.
"""

import json
import sys
from pathlib import Path

import numpy as np

import hpst_desktop as hpst

folder = Path(sys.argv[1])
print("| Case | SciPy's error | Ours over it | Goal | 95% interval covers | Divergence-free | Fit |", flush=True)
shares = []
for name, case in json.loads((folder / "cases.json").read_text()).items():
    truth = np.loadtxt(folder / name / "truth.csv", delimiter=",", skiprows=1)
    model = hpst.fit(folder / name / "train.csv", **dict(word.split("=") for word in sys.argv[2:]))
    prediction = model.predict(folder / name / "query.csv")
    miss = prediction.velocity - truth
    ratio = np.sqrt(np.mean(miss**2) / truth.var(axis=0).mean()) / case["best_scipy_error"]
    covered = np.mean(np.abs(miss) < 1.96 * prediction.fields["uncertainty"][:, None])
    free, seconds = "yes" if model.provenance["incompressible"] else "no", model.provenance["fit_seconds"]
    scores = f"{case['best_scipy_error']:.3f} | {ratio:.2f} | {case['goal_ratio']} | {covered:.0%}"
    print(f"| `{name}` | {scores} | {free} | {seconds:.0f} s |", flush=True)
    shares.append(max(ratio / case["goal_ratio"], 0.8))
print(f"Error over goal, geometric mean with a floor of 0.8: {np.exp(np.mean(np.log(shares))):.2f}")
