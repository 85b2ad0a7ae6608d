"""Units as files state them, and the factor that makes positions and velocity agree."""

import re
from dataclasses import dataclass

METRES = {"km": 1e3, "m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "in": 0.0254, "ft": 0.3048}
SECONDS = {"h": 3600.0, "min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6}
PASCALS = {"Pa": 1.0, "hPa": 1e2, "kPa": 1e3, "MPa": 1e6, "mbar": 1e2, "bar": 1e5, "atm": 101325.0, "psi": 6894.757}
KINEMATIC = "m2/s2"
LENGTH_SCALE = "length_scale"  # the constant field that stands in for units in formats that have none
UNITS_ARRAY, FIELD_UNITS_ARRAY = "hpst_units", "hpst_field_units"  # field data, in which our VTK files keep units

_SPELLINGS = {
    r"pix(el)?s?": "px",
    r"met(er|re)s?": "m",
    r"millimet(er|re)s?": "mm",
    r"centimet(er|re)s?": "cm",
    r"microns?|micromet(er|re)s?": "um",
    r"inch(es)?": "in",
    r"feet|foot": "ft",
    r"sec(ond)?s?": "s",
    r"frames|dt": "frame",
    **{unit.lower(): unit for unit in PASCALS},
}


@dataclass(frozen=True)
class Units:
    """Each unit is None where the file does not state it. A pressure in `m2/s2` is kinematic."""

    length: str | None = None
    velocity: str | None = None
    pressure: str | None = None
    stated_scale: float | None = None

    @property
    def length_scale(self) -> float:
        """Positions times this are in the velocity's own length unit: 0.001 for mm with m/s."""
        travelled = (self.velocity or "").partition("/")[0]
        if self.length in METRES and travelled in METRES:
            return METRES[self.length] / METRES[travelled]
        return self.stated_scale or 1.0

    @property
    def coordinate(self) -> str | None:
        """The unit of positions once they are multiplied by `length_scale`."""
        travelled = (self.velocity or "").partition("/")[0]
        if self.length in METRES and travelled in METRES:
            return travelled
        return self.length if self.length_scale == 1 else None

    @property
    def rate(self) -> str | None:
        """The unit of a velocity gradient."""
        if not (self.length and self.velocity):
            return None
        travelled, _, period = self.velocity.partition("/")
        if travelled == self.length or {travelled, self.length} <= METRES.keys():
            return f"1/{period or 'frame'}"
        return f"({self.velocity})/{self.length}"

    @property
    def period(self) -> float | None:
        """The velocity's unit of time in seconds, which times are in: 3600 for km/h."""
        return SECONDS.get((self.velocity or "").partition("/")[2])

    @property
    def metres_per_second(self) -> float | None:
        """One velocity unit in m/s, where it is a physical one."""
        travelled = (self.velocity or "").partition("/")[0]
        return METRES[travelled] / self.period if travelled in METRES and self.period else None


def standard_unit(text: str) -> str | None:
    """The standard spelling of a unit of length, time, velocity or pressure; None for anything else."""
    text = text.strip().lower().translate(str.maketrans({"µ": "u", "μ": "u", "²": "2", "¹": "1", "⁻": "-", "^": ""}))
    text = re.sub(r"[ .*·]*(s|ms)-([12])$", lambda power: f"/{power[1]}{power[2].strip('1')}", text)
    parts = [_respell(part.strip()) for part in text.split("/")]
    lengths, periods = {*METRES, "px"}, {*SECONDS, "frame"}
    if len(parts) == 1:
        return parts[0] if parts[0] in {*lengths, *periods, *PASCALS} else None
    unit = "/".join(parts)
    return unit if unit == KINEMATIC or (len(parts) == 2 and parts[0] in lengths and parts[1] in periods) else None


def _respell(word: str) -> str:
    return next((unit for pattern, unit in _SPELLINGS.items() if re.fullmatch(pattern, word)), word)
