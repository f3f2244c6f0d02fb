import pytest

from rcpscan.settings.quantities import parse_fraction, parse_minutes, parse_price


@pytest.mark.parametrize(
    ("text", "minutes"),
    {
        "2h": 120,
        "90m": 90,
        "1h30": 90,
        "1h 30min": 90,
        "1,5 Hours": 90,
        "1:30:00": 90,
        "1d": 1440,
        "30s": 0.5,
        "hour": 60,
    }.items(),
)
def test_durations(text, minutes):
    assert parse_minutes(text) == minutes


@pytest.mark.parametrize(
    "text", ["120", "1:30", "1h3", "30m1h", "0h", "-2h", "soon", "", "2 weeks", "1,500h", "nan"]
)
def test_ambiguous_or_senseless_durations_are_refused(text):
    with pytest.raises(ValueError, match=r"write|above zero"):
        parse_minutes(text)


@pytest.mark.parametrize(
    ("text", "price"),
    {
        "2,50": (2.5, None),
        "2.125": (2.125, None),
        "0,125": (0.125, None),
        "$3": (3, "$"),
        "2,50 €": (2.5, "€"),
        "eur 1.234,50": (1234.5, "EUR"),
        "1,234.50 USD/hr": (1234.5, "USD"),
        "$3 CAD": (3, "CAD"),
        "1 234,5": (1234.5, None),
    }.items(),
)
def test_prices(text, price):
    assert parse_price(text) == price


@pytest.mark.parametrize(
    "text", ["1,250", "-3", "0", "free", "nan", "inf", "€3 USD", "3/day", "1.2.3", "1e999"]
)
def test_ambiguous_or_senseless_prices_are_refused(text):
    with pytest.raises(ValueError, match=r"write|above zero|use one"):
        parse_price(text)


def test_fractions():
    assert parse_fraction("2,5%") == parse_fraction("0.025") == 0.025
    with pytest.raises(ValueError, match="percentage or a ratio"):
        parse_fraction("3")
