"""`design-gnn`: a graph network from a mesh's boundary and the parameters to the flow in it."""
