"""Each PIV vendor's way to mark a vector as invalid."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import Array, Flow, ReadOptions, parse_label

Rule = Callable[[Array], Array]


@dataclass(frozen=True)
class Marks:
    """Which values of a flag column mean a missing vector, and which a masked body."""

    missing: Rule
    solid: Rule = np.isinf


def _bits(mask: int) -> Rule:
    return lambda flags: np.nan_to_num(flags).astype(int) & mask > 0


_NONZERO = Marks(lambda flags: np.abs(flags) > 0)
_PIVVIEW = Marks(lambda flags: (flags == 0) | _bits(4 | 8)(flags), _bits(2))  # no result, disabled; masked
_PIVLAB = Marks(lambda flags: flags == 2, lambda flags: flags == 0)
_MARKS = {
    r"chc": Marks(lambda flags: flags <= 0),  # TSI Insight
    r"(is)?valid": Marks(lambda flags: flags == 0),  # DaVis
    r"status": _NONZERO,  # Dantec
    r"vectortype|typevector.*": _PIVLAB,
    r"flags?|mask": _NONZERO,  # OpenPIV
    r"vtkvalidpointmask": Marks(np.isinf, lambda flags: flags == 0),  # ParaView's resampling
}


def flag_columns(columns: Mapping[str, Array], preamble: str) -> dict[str, Marks]:
    found = {}
    for name, values in columns.items():
        key = parse_label(name).key
        marks = next((marks for pattern, marks in _MARKS.items() if re.fullmatch(pattern, key)), None)
        if marks and np.all((values == np.round(values)) | np.isnan(values)):
            is_pivview = key.startswith("flag") and re.search("(?i)pivview|pivtec", preamble)
            found[name] = _PIVVIEW if is_pivview else marks
    keys = {parse_label(name).key: name for name in found}
    if {"flags", "mask"} <= keys.keys():  # with both, OpenPIV's mask is the body
        found[keys["mask"]] = Marks(np.isinf, _NONZERO.missing)
    return found


def masked(
    flow: Flow, flags: Mapping[str, Marks], columns: Mapping[str, Array], options: ReadOptions, *, zero_filled: bool
) -> Flow:
    """Apply the flag columns. `zero_filled` says that the exporter writes zeros where it has no vector."""
    if flow.velocity is None:
        return flow
    filtered = re.search("filt|smooth", flow.origin.arrays["velocity"])  # PIVlab's, with rejected vectors replaced
    measured = flow.speed > 0 if flags else np.empty(0)
    for name, marks in flags.items():
        solid, missing = marks.solid(columns[name]), marks.missing(columns[name])
        if marks is _NONZERO and measured[missing].any() and not measured[~missing].any():
            missing = ~missing  # only the flagged rows hold vectors, so here the flag marks the good ones
        flow = flow.masked(solid, f"masked by {name}", solid=True)
        flow = flow if marks is _PIVLAB and filtered else flow.masked(missing, f"flagged by {name}")
    is_openpiv = any(parse_label(name).key in ("mask", "flags") for name in flags)
    if options.zeros == "auto" and (is_openpiv or (zero_filled and not flags)):
        flow = flow.masked(flow.speed == 0, "zero fill")
    return flow
