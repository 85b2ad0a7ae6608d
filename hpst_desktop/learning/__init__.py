"""Fitting, storing and scoring models. The host owns the split and the metrics, so all are scored alike."""
