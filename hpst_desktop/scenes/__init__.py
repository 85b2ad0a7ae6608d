"""PyVista scenes, for the window and for pictures alike. Nothing here imports Qt."""
