"""From the fields that a type's rules capture to its value. An impossible value is None."""

import contextlib
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

Fields = tuple[tuple[str, Any], ...]  # names and values, in spoken order

_MINUTES_PER_DAY = 24 * 60
_MAX_YEARS_AHEAD = 9  # February 29 occurs at least every eight years


def compute_number(fields: Fields) -> Decimal:
    """`sign * (100 * hundreds + whole + fraction) * scale`, where several `whole` fields add up."""
    values = dict(fields)
    whole = sum(value for name, value in fields if name == "whole")
    magnitude = Decimal(100 * values.get("hundreds", 0) + whole + values.get("fraction", 0))
    return values.get("sign", 1) * magnitude * values.get("scale", 1)


def to_json_number(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)


def _evaluate_number(fields: Fields, today: date) -> int | float:
    return to_json_number(compute_number(fields))


def _evaluate_code(fields: Fields, today: date) -> str:
    return dict(fields)["string"]


def _evaluate_time(fields: Fields, today: date) -> str | None:
    """`period` is the first hour of the 12 that a phrase such as "pm" or "at night" covers."""
    values = dict(fields)
    hour, minute = int(values["hour"]), int(values.get("minute", 0))
    if hour > 24 or minute > 59:
        return None
    offset = sum(int(value) * (1 if name == "after" else -1) for name, value in fields if name in ("after", "before"))
    minutes = 60 * hour + minute + offset
    if minutes > _MINUTES_PER_DAY:
        return None
    if "period" in values:
        period_start = 60 * int(values["period"])
        in_period = period_start + (minutes - period_start) % (_MINUTES_PER_DAY // 2)
        if not 1 <= hour <= 12 and (in_period - minutes) % _MINUTES_PER_DAY:
            return None
        minutes = in_period
    elif hour == 1 and minutes < 60:  # "quarter to one" is 12:45 on a 12-hour clock
        minutes += _MINUTES_PER_DAY // 2
    return "{:02}:{:02}".format(*divmod(minutes % _MINUTES_PER_DAY, 60))


def _evaluate_date(fields: Fields, today: date) -> str | None:
    values = {name: int(value) for name, value in fields}
    if "day" in values:
        result = next((day for day in _list_calendar_dates(values, today) if day >= today or "year" in values), None)
        if result is None or result.isoweekday() != values.get("weekday", result.isoweekday()):
            return None
        return result.isoformat()
    day_count = values.get("days", 0) + 7 * values.get("weeks", 0)
    if "weekday" in values:
        days_ahead = values["weekday"] - today.isoweekday()
        if "calendar_week" in values:  # weeks start on Monday
            day_count += days_ahead + 7 * values["calendar_week"]
        elif values.get("direction", 1) < 0:
            day_count -= -days_ahead % 7 or 7
        else:  # direction 0, as in "this Friday", includes today
            day_count += days_ahead % 7 or 7 * values.get("direction", 1)
    else:
        day_count *= values.get("direction", 1)
    with contextlib.suppress(OverflowError):
        return (today + timedelta(day_count)).isoformat()
    return None


def _list_calendar_dates(values: dict[str, int], today: date) -> Iterator[date]:
    """The existing dates that have the given day, month and year, in order from the current month or year."""
    if "months" in values:
        year, month_index = divmod(12 * today.year + today.month - 1 + values["months"], 12)
        values |= {"year": year, "month": month_index + 1}
    if "years" in values:
        values["year"] = today.year + values["years"]
    for year in [values["year"]] if "year" in values else range(today.year, today.year + _MAX_YEARS_AHEAD):
        for month in [values["month"]] if "month" in values else range(1, 13):
            with contextlib.suppress(ValueError):
                yield date(year, month, values["day"])


def _evaluate_duration(fields: Fields, today: date) -> int | float | None:
    """Each `unit`, in seconds, multiplies the `count` before it. Units must descend.

    `extra` is a fraction of the preceding unit ("an hour and a half"), and `sixtieths` counts the next smaller unit.
    """
    total, count, unit = Decimal(0), Decimal(1), None
    for name, value in fields:
        if name == "count":
            count = value
        elif name == "unit":
            if unit is not None and value >= unit:
                return None
            total, count, unit = total + count * value, Decimal(1), value
        elif unit is not None:
            total += Decimal(value * unit) / (60 if name == "sixtieths" else 1)
    return to_json_number(total)


def _evaluate_money(fields: Fields, today: date) -> dict[str, Any] | None:
    values = dict(fields)
    if "subunits" in values and values.get("units", 0) % 1:
        return None
    amount = values.get("units", 0) + values.get("fraction", 0) + Decimal(values.get("subunits", 0)) / 100
    currency = values.get("currency") or values["subunit_currency"]
    return {"amount": to_json_number(values.get("sign", 1) * amount), "currency": currency}


EVALUATORS: dict[str, Callable[[Fields, date], Any]] = {
    "number": _evaluate_number,
    "ordinal": _evaluate_number,
    "digits": _evaluate_code,
    "alphanumeric": _evaluate_code,
    "time": _evaluate_time,
    "date": _evaluate_date,
    "duration": _evaluate_duration,
    "money": _evaluate_money,
}
