"""Exact arithmetic on components, in which each partial derivative is a variable of its own."""
