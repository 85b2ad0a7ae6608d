"""Verify a certificate. On purpose, this repeats the semantics of the language and imports none of the search.

It has its own reader (Python's `ast`, which runs nothing), its own arithmetic on FLINT's polynomials, and its own
copy of the laws. It searches for nothing: it expands what the certificate states, and compares.
"""

from hpst_prover.checker.evidence import verify
from hpst_prover.checker.scalars import Rejected

__all__ = ["Rejected", "verify"]
