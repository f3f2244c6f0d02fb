"""One currency for all offers. Nothing is converted without a rate from the user."""

from collections.abc import Mapping

from rcpscan.errors import InputError
from rcpscan.settings.quantities import code_of, is_dollar, shares_sign
from rcpscan.text import listed


class Exchange:
    def __init__(
        self, named: Mapping[str, str], asked: str | None, older: str | None, rates: Mapping[str, float]
    ) -> None:
        """`named` has the currencies of the rows that count, each with a place where it stands."""
        self._rates, self._named = rates, named
        dollars = {name for name in named if is_dollar(name)}
        if asked == "$" and len(dollars) == 1:
            asked = dollars.pop()
        self.currency = asked or (older if rates or not named else None)
        unconverted = {
            self._code(name): name for name in sorted(named, reverse=True) if self.rate(name) is None
        }
        if not self.currency and len(unconverted) == 1:
            self.currency = unconverted.popitem()[1]
        if unconverted:
            self._refuse(unconverted)
        if rates and not self.currency:
            raise InputError("--exchange: say which currency the rates are in, such as --currency EUR.")

    def rate(self, name: str | None) -> float | None:
        if name is None or (self.currency and self._code(name) == code_of(self.currency)):
            return 1
        return self._rates.get(self._code(name))

    def _code(self, name: str) -> str:
        """A bare sign is the user's own dollar or yen, unless they give a rate for the usual one."""
        usual, own = code_of(name), self.currency or ""
        if usual == own or not shares_sign(own, name):
            return usual
        if usual in self._rates and usual in self._named:
            raise InputError(
                f"{self._named.get(name, '--prices')}: {name} could be {own} or {usual}. Write which."
            )
        return usual if usual in self._rates else own

    def _refuse(self, unconverted: Mapping[str, str]) -> None:
        places = listed(f"{name} ({self._named[name]})" for name in sorted(unconverted.values()))
        target = code_of(self.currency) if self.currency else max(unconverted)
        example = " ".join(f"--exchange {code}=RATE" for code in sorted(unconverted.keys() - {target}))
        against = f", and the costs in {self.currency}" if self.currency else ""
        raise InputError(
            f"The prices mix currencies: they are in {places}{against}. Say what one unit of each is worth, "
            f"with --currency {target} {example}."
        )
