"""How figures are written, on the page and in the PDF alike."""

from dataclasses import dataclass

UNDEFINED = "undefined"
UNKNOWN = "not known"
TOO_FEW = "too few to tell"


@dataclass(frozen=True)
class Number:
    """A figure as it is printed, with its full value and the spreadsheet format that shows it so."""

    text: str
    value: float | None = None
    pattern: str = "General"

    def __str__(self) -> str:
        return self.text


def _written(value: float | None, spec: str, pattern: str, missing: str) -> Number:
    if value is None:
        return Number(missing)
    return Number(format(value, spec).replace("-", "−"), value, pattern)


def count(value: float | None, missing: str = UNDEFINED) -> Number:
    return _written(value, "z,.0f", "#,##0", missing)


def people(value: float | None, missing: str = UNDEFINED) -> Number:
    """A count that ties at the boundary can make fractional."""
    if value is None or abs(value - round(value)) < 0.05:
        return count(value, missing)
    return decimal(value, 1)


def decimal(value: float | None, places: int = 3, missing: str = UNDEFINED) -> Number:
    return _written(value, f"z,.{places}f", "#,##0." + "0" * places, missing)


def nats(value: float | None, missing: str = UNDEFINED) -> Number:
    """A loss. A margin is often a few thousandths, so it takes one more place than a gap."""
    return decimal(value, 4, missing)


def percent(value: float | None, missing: str = UNDEFINED, places: int = 1) -> Number:
    return _written(value, f"z,.{places}%", f"0.{'0' * places}%", missing)


def frequency(value: float) -> Number:
    """How often something happened, with enough places that seldom is not written as never."""
    places = next((n for n in (1, 2) if not 0 < min(value, 1 - value) < 10 ** -(n + 1)), 3)
    return percent(value, places=places)


def points(gap: float) -> str:
    """A difference between two rates."""
    return "under 0.1" if 0 < gap < 0.0005 else str(decimal(100 * gap, 1))


def per_thousand(number: float) -> str:
    if 0 < number < 0.05:
        return "under 0.1"
    return str(count(number) if abs(number) >= 10 else decimal(number, 1)).removesuffix(".0")


def in_points(gap: float | None, missing: str = UNDEFINED) -> Number:
    """A difference between two rates, for a table whose heading says that it is in points."""
    return decimal(None if gap is None else 100 * gap, 1, missing)


def setting(share: float) -> Number:
    """A share that the user declared, unrounded."""
    return Number(f"{share * 100:g}%", share, "0.0#%")


def margin(share: float, declared_points: float | None) -> str:
    """The margin that applies: one in points takes the place of the share."""
    if declared_points is None:
        return str(setting(share))
    return f"{declared_points:g} percentage point{'s' * (declared_points != 1)}"


def p_value(value: float | None) -> Number:
    if value is not None and value < 0.0001:
        return Number("< 0.0001", value, "0.0E+00")
    return decimal(value, 4)


def rough(value: float | None, missing: str = UNDEFINED) -> Number:
    """An estimate of a size, to two digits."""
    if value is None:
        return Number(missing)
    if value > 1e12:
        return Number("over a trillion")
    return Number(f"{float(f'{value:.2g}'):,.0f}", value, "#,##0")


def times(factor: float) -> Number:
    return Number(f"{factor:,.0f} times" if factor >= 10 else f"{factor:#.2g} times", factor)


def interval(bounds: tuple[float, float] | None, places: int = 3, missing: str = UNDEFINED) -> Number:
    if bounds is None:
        return Number(missing)
    return Number(f"{decimal(bounds[0], places)} to {decimal(bounds[1], places)}")


def out_of(part: float | None, whole: int) -> Number:
    return Number(UNKNOWN if part is None else f"{people(part)} of {count(whole)}")
