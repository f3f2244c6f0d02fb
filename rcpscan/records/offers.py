"""A row of a price list: what was quoted, and for what."""

import math
import re
from typing import Annotated, Literal

from pydantic import Field

from rcpscan.errors import InputError
from rcpscan.records.base import Positive, Record

GpuCount = Annotated[int, Field(gt=0, lt=10**9)]
Period = Literal["hour", "month"]
HOURS_A_MONTH = 730
_COMPANY = re.compile(r"(\W+(inc|corp|corporation|co|ltd|llc|gmbh|technologies|technology))+\W*$")


def vendor_key(name: str | None) -> str:
    """Equal for "Dell" and "DELL Inc.", but not for a joint submitter such as "Dell_MangoBoost"."""
    return re.sub(r"[\W_]", "", _COMPANY.sub("", (name or "").casefold()))


class Offer(Record):
    accelerator: str
    vendor: str | None = None
    gpus: GpuCount = 1
    """Of one instance, which is rented whole."""
    price: Positive
    """As quoted: for the period, and for the instance unless `per_gpu`."""
    per_gpu: bool = False
    period: Period = "hour"

    @property
    def gpu_price(self) -> float:
        """Of one GPU for the period."""
        return self.price if self.per_gpu else self.price / self.gpus

    @property
    def name(self) -> str:
        size = f"{self.gpus} × " if self.gpus > 1 else ""
        return f"{size}{self.accelerator}{f' from {self.vendor}' if self.vendor else ''}"

    @property
    def size(self) -> tuple[int, Period]:
        return self.gpus, self.period

    def is_from(self, vendor: str | None) -> bool:
        return vendor_key(self.vendor) == vendor_key(vendor)

    def gpu_hour(self, utilisation: float | None) -> float:
        """The price of a GPU-hour of work. A month is paid for whether it is used or not."""
        if self.period == "hour":
            return self.gpu_price
        if utilisation is None:
            raise InputError(
                f"--prices: {self.name} is priced by the month, so a GPU-hour depends on how much of the "
                "month it works. Give that share, such as --utilisation 70%."
            )
        return self.gpu_price / (HOURS_A_MONTH * utilisation)

    def rented_for(self, gpus: int) -> int:
        """The GPUs paid for by a job on `gpus`."""
        return math.ceil(gpus / self.gpus) * self.gpus
