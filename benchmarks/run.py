"""Time every feature beside its peer, and print the tables as Markdown. The window's parts need a display."""

import argparse
import compileall
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import HERE

sys.path.append(str(HERE.parent / "tests"))  # whose writers make the solvers' files

import features
import goals
from inputs import Inputs


def script(name, _):
    print(f"\n## {name}.py\n", flush=True)
    subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)


def main():
    parts = {part.__name__: part for part in (goals.commands, goals.pictures, goals.start, goals.window, goals.frames)}
    parts["features"] = lambda inputs: features.measure(inputs, arguments.feature)
    parts |= {name: partial(script, name) for name in ("derivatives", "batch", "edgeconv_epoch")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of: {', '.join(parts)}. Default: all.")
    parser.add_argument("--feature", default="", metavar="REGEX", help="Only the features whose name matches.")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="Default: a new one.")
    arguments = parser.parse_args()
    for name in set(arguments.parts) - parts.keys():
        parser.error(f"there is no part named {name}")
    for folder in ("hpst_desktop", "io", "plugins", "resources", "benchmarks"):
        compileall.compile_dir(HERE.parent / folder, quiet=1)  # as installing does, and so for the peers too
    print(f"Seed {arguments.seed}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HPST_HOME"] = folder
        inputs = Inputs(Path(folder), arguments.seed)
        for name in arguments.parts or parts:
            parts[name](inputs)


if __name__ == "__main__":
    main()
