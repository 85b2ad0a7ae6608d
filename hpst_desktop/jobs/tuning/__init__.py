"""The search for the options with which a model predicts best."""
