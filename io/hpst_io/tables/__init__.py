"""One reader for every table of numbers, driven by a vocabulary of column names."""
