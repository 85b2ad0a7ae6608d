"""The language of claims: its terms, its parser, and what each operator does to components."""
