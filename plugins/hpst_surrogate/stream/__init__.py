"""`stream-gnn`: a sum of divergence-free kernels, shaped by a graph network. docs/models.md has the method."""
