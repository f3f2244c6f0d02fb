"""Times as epoch numbers or as dates, brought onto one scale."""

from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction

import polars as pl

from rcpscan.errors import InputError

_MICROSECONDS = 10**6
_DATES = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y")
_TIMES = (" %H:%M:%S%.f", "", " %H:%M:%S%.f%#z", " %H:%M", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p")
_YEAR_1900 = -2_208_988_800 * _MICROSECONDS


class UnreadableTime(ValueError):
    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


@dataclass(frozen=True)
class Clock:
    per_second: int | None
    """Ticks in a second since 1970; None for numbers too small to be dates."""
    date_format: str | None = None

    def convert(self, column: pl.Series) -> pl.Series:
        """Another file's times, in this clock's ticks."""
        ticks, clock = read_times(column, self.date_format)
        if ticks.null_count() == len(ticks) or clock.per_second == self.per_second:
            return ticks
        if self.per_second is None:
            if column.cast(pl.String).cast(pl.Float64, strict=False).null_count() == column.null_count():
                return column.cast(pl.String).cast(pl.Float64)
            raise UnreadableTime(
                "the events' times are plain numbers, not dates; give this time in the same way"
            )
        if clock.per_second is None:
            raise UnreadableTime("the events' times are dates; give a date such as 2026-09-01")
        if self.per_second > clock.per_second and ticks.dtype.is_integer():
            return ticks * (self.per_second // clock.per_second)
        return ticks.cast(pl.Float64) / (clock.per_second / self.per_second)

    def moment(self, text: str, option: str) -> Fraction:
        try:
            return Fraction(self.convert(pl.Series([text.strip()])).item())
        except UnreadableTime as error:
            raise InputError(f"{option}: {error}.") from None

    def show(self, ticks: Fraction) -> str:
        if self.per_second is None or not 0 < ticks / self.per_second < 2e11:
            return f"{float(ticks):.12g}"
        moment = datetime.fromtimestamp(int(ticks / self.per_second), UTC)
        return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")


def read_times(column: pl.Series, date_format: str | None) -> tuple[pl.Series, Clock]:
    """Dates without a zone are taken as UTC. Nulls stay null."""
    dates = Clock(_MICROSECONDS, date_format)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.epoch("us"), dates
    numbers = column if column.dtype.is_numeric() else _numbers(column.cast(pl.String))
    if numbers is None or (date_format and not _dates_as(column.cast(pl.String), date_format).has_nulls()):
        return _dates(column.cast(pl.String), date_format), dates
    numbers = numbers.cast(pl.Int64 if numbers.dtype.is_integer() else pl.Float64, strict=False)
    if (unusable := (numbers.is_finite().fill_null(False) != column.is_not_null()).arg_true()).len():
        raise UnreadableTime(f"{column[unusable[0]]!r} is no usable time", unusable[0])
    if numbers.dtype.is_integer() and numbers.is_between(19_000_101, 21_001_231).all():
        compact = _dates_as(numbers.cast(pl.String), "%Y%m%d")
        if compact.null_count() == numbers.null_count():
            return compact, dates
    largest = numbers.abs().cast(pl.Float64).top_k(1).fill_null(0).sum()
    per_second = next((10**power for power in (9, 6, 3, 0) if largest >= 10 ** (power + 8)), None)
    return numbers, Clock(per_second, date_format)


def _numbers(text: pl.Series) -> pl.Series | None:
    numbers = text.cast(pl.Int64, strict=False)
    if numbers.null_count() > text.null_count():
        numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if text.str.contains(r"^[1-9]\d{0,2},\d{3}$").any():
            return None  # A thousands separator or a decimal comma: either would be a guess.
    return numbers if numbers.null_count() == text.null_count() else None


def _dates_as(text: pl.Series, pattern: str) -> pl.Series:
    try:
        ticks = text.str.to_datetime(pattern, time_unit="us", strict=False).dt.epoch("us")
    except pl.exceptions.PolarsError:
        raise UnreadableTime(f"--date-format {pattern!r} is no format; write it like %d/%m/%Y") from None
    return ticks.set(ticks < _YEAR_1900, None)


def _dates(column: pl.Series, date_format: str | None) -> pl.Series:
    if date_format and (ticks := _dates_as(column, date_format)).null_count() == column.null_count():
        return ticks
    text = (
        column.str.replace(
            r"^(\w+?)(?:st|nd|rd|th)?[-/., ]+(\w+?)(?:st|nd|rd|th)?[-/., ]+(\d+)[T ,]*", "$1-$2-$3 "
        )
        .str.replace(r"([A-Za-z]{3})[A-Za-z]*-", "$1-")
        .str.replace(r" ?(Z|UTC)$", "+00:00")
        .str.replace(r" ([-+][\d:]+)$", "$1")
        .str.strip_chars_end()
    )
    # With dots, the day always comes first.
    is_dotted = bool(column.drop_nulls().head(1).str.contains(r"^\d+\.").all())
    readings, furthest = [], 0
    for date in (each for each in _DATES if not (is_dotted and each.startswith("%m"))):
        sample = text.head(200)
        ticks = _with_any_time(
            text if _with_any_time(sample, date).null_count() == sample.null_count() else sample, date
        )
        failed = (ticks.is_null() & text.head(len(ticks)).is_not_null()).arg_true()
        if failed.is_empty():
            readings.append(ticks)
        else:
            furthest = max(furthest, failed[0])
    is_number = column.cast(pl.Float64, strict=False).is_not_null()
    if not readings and is_number[0]:
        furthest = (column.is_not_null() & ~is_number).arg_max() or 0
    advice = "give the order with --date-format, such as %d/%m/%Y"
    if not readings:
        raise UnreadableTime(
            f"{column[furthest]!r} is no number, or no date like the others; write 2026-09-01, or {advice}",
            furthest,
        )
    if (differing := (readings[0] != readings[-1]).arg_true()).len():
        raise UnreadableTime(
            f"{column[differing[0]]!r} could be day first or month first; {advice}", differing[0]
        )
    return readings[0]


def _with_any_time(text: pl.Series, date: str) -> pl.Series:
    ticks = _dates_as(text, date + _TIMES[0])
    for time in _TIMES[1:]:
        if ticks.null_count() > text.null_count():
            ticks = ticks.fill_null(_dates_as(text, date + time))
    return ticks
