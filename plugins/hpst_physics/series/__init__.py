"""Analyses of a series. Each holds one step at a time, and keeps at most a few kilobytes of each."""
