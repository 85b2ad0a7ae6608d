"""A batch of PIV-like frames beside a plain loop, each as a fresh process, and its memory with more files."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hpst_desktop as hpst

FRAMES, SIDE, TINY_COUNTS = 400, 128, (300, 3000)

LOOP = """
import csv, pathlib, hpst_desktop as hpst
rows = [hpst.analyze(path).numbers for path in sorted(pathlib.Path("frames").iterdir())]
with open("loop.csv", "w") as file:
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows(rows)
"""
# Sampled, since on Linux the peak that the system keeps starts at that of the process's parent.
BATCH = """
import psutil, hpst_desktop as hpst
from hpst_desktop.jobs import batch
process, sizes = psutil.Process(), set()
progress = hpst.Progress(lambda _: sizes.add(process.memory_info().rss >> 20))
assert not batch({arguments}, progress=progress).exit_code
print(max([*sizes, process.memory_info().rss >> 20]), "MB besides the workers", end="")
"""


def write_frames(folder, count, side):
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 2 * np.pi, side)] * 2))
    for number in range(count):
        velocity = np.column_stack([np.sin(x + number) * np.cos(y), -np.cos(x + number) * np.sin(y)])
        hpst.write(hpst.Flow.from_arrays(np.column_stack([x, y]), velocity), folder / f"frame_{number:05d}.csv")


def report(label, script, folder):
    started = time.perf_counter()
    run = subprocess.run([sys.executable, "-c", script], cwd=folder, stdout=subprocess.PIPE, check=True)
    print(f"{label:<42} {time.perf_counter() - started:6.2f} s  {run.stdout.decode()}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_frames(folder / "frames", FRAMES, SIDE)
        hpst.analyze(folder / "frames" / "frame_00000.csv")  # so that no contender pays for compiling
        print(f"The default analysis of {FRAMES} files of {SIDE} x {SIDE} vectors")
        report("a loop over hpst.analyze", LOOP, folder)
        report("batch, one worker", BATCH.format(arguments="'analyze', 'frames', 'one', workers=1"), folder)
        for label in ("batch, a worker for each core", "the same again, with all finished"):
            report(label, BATCH.format(arguments="'analyze', 'frames', 'all'"), folder)
        for count in TINY_COUNTS:
            write_frames(folder / f"tiny{count}", count, 4)
            arguments = f"'convert', 'tiny{count}', 'out{count}', to='csv'"
            report(f"converting {count} files of 16 vectors", BATCH.format(arguments=arguments), folder)
