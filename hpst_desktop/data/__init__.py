"""Flows, their meshes, and the rules that give a file's arrays their meaning."""
