"""Law 11: offers that are written in any form come back the same or are refused, and every row is counted."""

from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rcpscan
from fixtures.price_lists import read_lists, save_ods, save_text, save_xlsx

HOURS = {"hour": 1, "minute": 1 / 60, "day": 24}
SYSTEMS = {"B200": "DGX B200", "H200": "HGX H200"}
CLUTTER = [
    ("Total", "", "99"),
    ("X", "", "0.4"),
    ("X", "B200 MIG 1g.23gb", "0.7"),
    ("X", "B200", "on request"),
]


class Rent(NamedTuple):
    chip: str
    gpus: int
    term: str
    price: float


class Form(NamedTuple):
    per: str
    period: str
    cents: bool
    unit_in: str
    currency_in: str
    count_in: str
    term_in: str


rents = st.builds(
    Rent,
    st.sampled_from(["B200", "H200", "MI300X"]),
    st.sampled_from([1, 2, 4, 8]),
    st.sampled_from(["on-demand", "spot", "reserved"]),
    st.integers(150, 1400).map(lambda cents: cents / 100),
)
places = st.sampled_from(["heading", "cell", "column", "title", "footer"])
forms = st.builds(
    Form,
    st.sampled_from(["GPU", "instance", "node"]),
    st.sampled_from(list(HOURS)),
    st.booleans(),
    places,
    places,
    st.sampled_from(["column", "name", "system"]),
    st.sampled_from(["column", "wide", "note", "cell"]),
)


def rent_rows(offers, form, spell):
    unit = f"{'cents ' if form.cents else ''}per {form.per} per {form.period}"

    def said_in(place):
        return " ".join(text for text, at in (("EUR", form.currency_in), (unit, form.unit_in)) if at == place)

    rows = []
    for vendor, offer in enumerate(offers):
        amount = offer.price * (1 if form.per == "GPU" else offer.gpus) * HOURS[form.period]
        amount = spell(amount * (100 if form.cents else 1))
        words = " ".join(filter(None, [said_in("cell"), form.term_in == "cell" and f"({offer.term})"]))
        is_system = (
            form.count_in == "system" and offer.gpus == 8 and offer.chip in SYSTEMS and form.per != "GPU"
        )
        name = (
            SYSTEMS[offer.chip]
            if is_system
            else offer.chip
            if form.count_in == "column"
            else f"{offer.gpus}x {offer.chip}"
        )
        row = {"Provider": f"V{vendor}", "GPU model": name}
        row[f"{offer.term if form.term_in == 'wide' else ''} price {said_in('heading')}".strip()] = (
            f"{amount} {words}" if words else amount
        )
        row |= {"GPUs": offer.gpus} if form.count_in == "column" else {}
        row |= (
            {"Term" if form.term_in == "column" else "Notes": offer.term}
            if form.term_in in ("column", "note")
            else {}
        )
        rows.append(row | ({"Unit": said_in("column")} if said_in("column") else {}))
    return rows, *(
        [f"All prices in {said_in(place)}"] if said_in(place) else [] for place in ("title", "footer")
    )


def saved(folder, data, make):
    """`make` gets the spelling of numbers, and gives the rows by heading, a title and a footer."""
    kind = data.draw(st.sampled_from([",", ";", "\t", "xlsx", "ods"]))
    is_book = len(kind) > 1
    rows, title, footer = make(
        lambda x: round(x, 9) if is_book else f"{x:.9g}".replace(".", "," if kind == ";" else ".")
    )
    headings = data.draw(st.permutations(list(dict.fromkeys(name for row in rows for name in row))))
    case = data.draw(st.sampled_from([str, str.upper, str.lower]))
    cells = [[row.get(name, "") for name in headings] for row in data.draw(st.permutations(rows))]
    lines = [title, [], list(map(case, headings)), *cells, [], footer]
    if is_book:
        return (
            save_ods(folder / "a.ods", lines)
            if kind == "ods"
            else save_xlsx(folder / "a.xlsx", {"Sheet1": lines})
        )
    encoding = data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return save_text(folder / "a.csv", lines, kind, encoding, data.draw(st.sampled_from(["\n", "\r\n"])))


def read_or_refused(path, refusals):
    """None for a refusal, which must be one of those that these forms deserve."""
    try:
        return read_lists(path, utilisation="50%", term=["on-demand", "spot", "reserved"])
    except rcpscan.InputError as error:
        assert all(any(words in line for words in refusals) for line in str(error).splitlines()), str(error)
        return None


@settings(max_examples=settings.default.max_examples * 3)
@given(
    st.lists(rents, min_size=1, max_size=6), forms, st.lists(st.sampled_from(CLUTTER), max_size=3), st.data()
)
def test_11_rents_come_back_the_same_or_are_refused(tmp_path, offers, form, clutter, data):
    def make(spell):
        rows, title, footer = rent_rows(offers, form, spell)
        first = dict.fromkeys(list(rows[0])[:3])
        return rows + [dict(zip(first, each, strict=True)) for each in clutter], title, footer

    # 1,125 may be over a thousand, and nothing else in these forms is ambiguous.
    if found := read_or_refused(saved(tmp_path, data, make), ["' could be "]):
        back = sorted(found.offers, key=lambda each: each.vendor)
        assert [(each.accelerator.split()[-1], each.gpus, each.term) for each in back] == [
            each[:3] for each in offers
        ]
        assert [each.gpu_price for each in back] == pytest.approx([each.price for each in offers])
        (account,) = found.price_lists
        assert (found.currency, account.offers) == ("EUR", len(offers))
        assert account.rows == account.offers + sum(account.set_aside.values()) >= len(offers) + len(clutter)


MULTIPLES = {"": 1, "k": 1e3, "thousands": 1e3, "million": 1e6}
SUPPORT = {"a year": 1, "per month": 1 / 12, "for the term": 4, "(3 years)": 3}


@settings(max_examples=settings.default.max_examples * 2)
@given(
    gpus=st.sampled_from([8, 16, 64]),
    each=st.integers(200, 700).map(lambda hundreds: hundreds * 100),
    share=st.integers(2, 12),
    per=st.sampled_from(["", "per GPU", "per 8-GPU node", "per system"]),
    multiple=st.sampled_from(list(MULTIPLES)),
    in_cell=st.booleans(),
    support=st.sampled_from([*SUPPORT, "%"]),
    data=st.data(),
)
def test_11_purchases_come_back_the_same_or_are_refused(
    tmp_path, gpus, each, share, per, multiple, in_cell, support, data
):
    price, unit = each * gpus, f"{multiple} {per}".strip()

    def make(spell):
        amount = spell(each * {"per GPU": 1, "per 8-GPU node": 8}.get(per, gpus) / MULTIPLES[multiple])
        row = {"Bidder": "V", "Accelerator": "B200", "GPUs": gpus, "Years": 4}
        row |= {"Purchase": f"{amount} {unit}"} if in_cell else {f"Purchase {unit}": amount}
        row[f"Support {support}"] = (
            share if support == "%" else spell(round(price * share / 100 * SUPPORT[support], 2))
        )
        return [row], [], []

    if found := read_or_refused(saved(tmp_path, data, make), ["' could be ", "if support is too"]):
        (offer,) = found.offers
        assert (offer.gpus, offer.price, offer.years) == (gpus, pytest.approx(price), 4)
        assert offer.support == pytest.approx(price * share / 100, abs=0.1)
