"""The field calculator: terms of the prover's language, evaluated on a flow."""
