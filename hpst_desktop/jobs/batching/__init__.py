"""One analysis, fit or conversion, applied to many files or frames."""
