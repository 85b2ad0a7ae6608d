"""Writers. Each keeps the input's cells, position and orientation."""
