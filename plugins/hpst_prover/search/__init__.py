"""The searches for a proof, a counterexample and a chain of axioms."""
