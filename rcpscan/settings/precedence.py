"""The one rule: options outrank a study file, which outranks saved results, setting by setting."""

from collections.abc import Sequence
from copy import replace
from functools import reduce
from typing import Any

from rcpscan.errors import InputError
from rcpscan.records.settings import Scope, Settings
from rcpscan.settings.quantities import code_of, one_currency

_PRICES = ("price", "prices")
_OF_A_LIST = ("prices", "offers", "price_lists", "named_lists")
_OF_ITS_READING = ("terms", "regions", "exchange")
_DESCRIPTIVE = ("title", "price_date", "price_source")


def layered(*layers: Settings) -> Settings:
    """The weakest first."""
    return reduce(_overridden, layers)


def shared(own: Sequence[Settings], asked: Settings) -> Settings:
    """What holds for several sources. They have no order of rank, so options must settle a dispute."""
    if len(own) == 1:
        return layered(own[0], asked)
    agreed: dict[str, Any] = {}
    for settings in own:
        for name, value in _given(settings).items():
            if name in Scope.model_fields or agreed.setdefault(name, value) == value:
                continue
            is_settled = name in _given(asked) or (name == "currency" and _given(asked).keys() & _PRICES)
            if not (is_settled or name in (*_DESCRIPTIVE, "price_lists")):
                option = "prices" if name in _OF_A_LIST else name.removesuffix("_minutes").removesuffix("s")
                raise InputError(f"The sources record different settings of {option}. Give one --{option}.")
    if "price" in agreed and not asked.price and not all(settings.price for settings in own):
        if not asked.has_price_list:
            raise InputError(
                f"Only some of the sources record a price ({agreed['price']:g} a GPU-hour), which need not "
                "hold for the others. Give --price for all of them, or --prices with one for each chip."
            )
        del agreed["price"]
    return layered(Settings(**agreed), asked)


def _given(settings: Settings) -> dict[str, Any]:
    given = {name: value for name, value in settings if value not in (None, {}, [])}
    # A list is one setting, whichever form it has.
    return given | ({name: getattr(settings, name) for name in _OF_A_LIST} if settings.has_price_list else {})


def _overridden(older: Settings, newer: Settings) -> Settings:
    kept, changes = _given(older), _given(newer)
    if not kept:
        return newer
    if any(name in kept and name not in changes for name in _PRICES):
        changes["currency"] = _same_currency(older, newer)
    elif changes.keys() & _PRICES:
        # The old price's date and source do not describe the new price.
        kept |= {"price_date": None, "price_source": None}
        if newer.named_lists and not newer.currency:
            lists = replace(newer.named_lists, older_currency=older.currency)
            changes |= {"named_lists": lists, "currency": None}
    if newer.currency and older.currency and code_of(newer.currency) != code_of(older.currency):
        # The rates were into the other currency.
        kept.pop("exchange", None)
    if not newer.has_price_list and (older.prices or older.offers):
        for name in (name for name in _OF_ITS_READING if changes.get(name, kept.get(name)) != kept.get(name)):
            option = name.removesuffix("s")
            raise InputError(
                f"--{option}: saved results keep only the offers that counted. Give --prices again."
            )
    counts = {key: count for key, count in older.gpus.items() if not _covered(key, newer)}
    merged = {"gpus": counts | newer.gpus, "filters": older.filters | newer.filters}
    return Settings.model_validate(kept | changes | merged)


def _same_currency(older: Settings, newer: Settings) -> str | None:
    try:
        return one_currency(older.currency, newer.currency)
    except ValueError:
        remaining = "--prices" if older.has_price_list and not newer.has_price_list else "--price"
        raise InputError(
            f"The recorded prices are in {older.currency}, not {newer.currency}. Give {remaining} as well."
        ) from None


def _covered(key: str, newer: Settings) -> bool:
    """A newer count for every group, or for a batch size, outranks an older one for part of that."""
    return "*" in newer.gpus or key.rpartition(":")[2] in newer.gpus
