"""Analyses of a series. Each holds one step at a time, so memory does not grow with the number of steps."""
