"""The `hpst` command, which is also `python -m hpst_desktop`."""

import gc
import os
import sys


def start() -> int:
    """Most of a short run goes to importing and to the exit, so the process is set up before anything is imported."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin, on the cores that ours need
    gc.set_threshold(20_000)
    from hpst_desktop.cli.main import main

    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    sys.exit(start())
