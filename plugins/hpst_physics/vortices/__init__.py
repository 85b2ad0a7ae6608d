"""Vortices: found at the peaks of swirling strength, and measured by the circulation on circles around them."""
