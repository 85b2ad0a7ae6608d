"""Surrogates over many cases, which predict a design that was never simulated."""
