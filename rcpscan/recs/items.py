"""Items as codes from 0, in the order of their ids, so that counting them needs no hashing."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
"""One flag for each item code."""


class Items:
    def __init__(self, *frames: pl.DataFrame) -> None:
        columns = [frame["item"].unique() for frame in frames]
        is_mixed = len({column.dtype for column in columns}) > 1
        self.ids = (
            pl.concat([column.cast(pl.String) if is_mixed else column for column in columns]).unique().sort()
        )

    def __len__(self) -> int:
        return len(self.ids)

    def encode(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Rows of unknown items go: none of them could be recommended."""
        codes = self.ids.to_frame().with_row_index("code")
        typed = frame.with_columns(pl.col("item").cast(self.ids.dtype, strict=False))
        return typed.join(codes, on="item", maintain_order="left").drop("item").rename({"code": "item"})

    def names(self, codes: pl.Series) -> list[str]:
        return self.ids.gather(codes).cast(pl.String).to_list()


def mask_of(frame: pl.DataFrame, item_count: int) -> Mask:
    mask = np.zeros(item_count, np.bool_)
    mask[frame["item"].to_numpy()] = True
    return mask


def among(frame: pl.DataFrame, mask: Mask) -> pl.DataFrame:
    return frame.filter(pl.Series(mask[frame["item"].to_numpy()]))
