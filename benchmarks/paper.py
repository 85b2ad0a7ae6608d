"""Held-out scores on the three samples. Usage: paper.py [--table-1] [SAMPLE...]

With --table-1, the paper's own hyperparameters are run as well, which takes a quarter of an hour a sample on two cores.
"""

import sys

import hpst_desktop as hpst
from hpst_desktop.cli.printing import print_result
from hpst_desktop.learning.comparison import default_labels

labels = default_labels() + (["edgeconv:preset=paper"] if "--table-1" in sys.argv else [])
for sample in sys.argv[1 + ("--table-1" in sys.argv) :] or ["paper", "vortex-street", "wake"]:
    print(f"\n== {sample}")
    print_result(hpst.compare(sample, labels), as_json=False)
    sys.stdout.flush()
