"""Gradients on any flow, offered to plugins as `Flow.gradient`."""
