"""One short name for all spellings of an accelerator."""


def chip_of(text: str) -> str | None:
    """None where the text names no chip that the table knows."""
    return None
