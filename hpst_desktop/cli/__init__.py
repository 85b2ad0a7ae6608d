"""The `hpst` command: a thin caller of the Python API."""
