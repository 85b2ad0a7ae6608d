"""CGNS, in ADF or HDF5."""
