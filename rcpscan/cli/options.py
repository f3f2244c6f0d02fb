"""Options that several commands share. Their values are parsed where the Python API's are."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path, readable=False)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


source = click.argument("source", default="dlrmv4")
sources = click.argument(
    "sources", nargs=-1, metavar="[SOURCE]...", callback=lambda _c, _p, named: named or "dlrmv4"
)
offline = click.option("--offline", is_flag=True, help="Use the cache only; make no request.")
output = click.option(
    "--format",
    "output",
    type=click.Choice(["table", "json", "csv", "md"], case_sensitive=False),
    default="table",
    show_default=True,
    help="What to print.",
)
everything = click.option("--all", "everything", is_flag=True, help="Print every table and finding.")
paper = click.option(
    "--paper",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
    help="Page size.",
)
also_report = together(
    click.option("--out", type=PATH, metavar="DIR", help="Also write a report with charts here."), paper
)
target = together(
    click.option("--target", metavar="VALUE", help="Quality target, in place of the benchmark's own."),
    click.option(
        "--direction", metavar="higher|lower", help="Which way is better, for an unknown benchmark."
    ),
)
gpus = click.option(
    "--gpus",
    multiple=True,
    metavar="[FOLDER=]N",
    help="GPU count of logs that lack one, such as 8 or n2=16. Repeatable.",
)
round_name = click.option(
    "--round", metavar="VERSION", help="The round, such as 5.1, if the source does not name it."
)
filters = together(
    *(
        click.option(
            f"--{name}",
            multiple=True,
            metavar="N" if name == "size" else "NAME",
            help=f"Only this {name}{example}. Repeatable.",
        )
        for name, example in (
            ("benchmark", ""),
            ("submitter", ""),
            ("accelerator", ", such as B200"),
            ("division", ": closed or open"),
            ("size", ": a GPU count, which plan predicts if nobody ran it"),
            ("availability", ": cloud, on-premise, preview or rdi"),
        )
    )
)
analysis = together(
    click.option("--deadline", metavar="TIME", help="Longest acceptable run, such as 2h, 90m or 1h30."),
    click.option("--price", metavar="AMOUNT", help="Price per GPU-hour, such as 2.50 or 2,50."),
    click.option(
        "--prices",
        multiple=True,
        metavar="LIST",
        help="Price list: a CSV, workbook or TOML file, a GitHub URL, or skypilot:aws,nebius. Repeatable.",
    ),
    click.option(
        "--term",
        multiple=True,
        metavar="TERM",
        help="Only rents on this term: on-demand, reserved or spot. Repeatable.",
    ),
    click.option("--region", multiple=True, metavar="NAME", help="Only rents in this region. Repeatable."),
    click.option(
        "--exchange",
        multiple=True,
        metavar="CODE=RATE",
        help="One unit of another currency in --currency, such as USD=0.92. Repeatable.",
    ),
    click.option(
        "--utilisation",
        metavar="SHARE",
        help="How much of the time bought, reserved or monthly GPUs work, such as 70%.",
    ),
    click.option("--electricity", metavar="AMOUNT", help="Price of a kWh, for a purchase."),
    click.option("--pue", metavar="RATIO", help="Site power over IT power, such as 1.3."),
    click.option("--currency", metavar="CODE", help="Currency of the prices, such as EUR."),
    click.option(
        "--billing", metavar="TIME", help="Billing increment, such as 1h: each run is rounded up to it."
    ),
    click.option("--price-date", metavar="DATE", help="When the price was quoted."),
    click.option("--price-source", metavar="TEXT", help="Who quoted the price."),
    click.option("--title", metavar="TEXT", help="Title of the report."),
    gpus,
    target,
    round_name,
    filters,
    offline,
)
