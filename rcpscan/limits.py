"""Sizes past which input is refused. docs/formats.md sets them beside real sizes."""

from rcpscan.errors import InputError

MIB = 2**20
GIB = 2**30

EVENT_BYTES = MIB
EVENTS_PER_LOG = 2_000_000
DAMAGED_EVENTS_PER_LOG = 10_000
ATTEMPTS_PER_LOG = 20_000
FILE_BYTES = 4 * GIB
EXPANSION = 800
EXPANSION_WATCHED_FROM_BYTES = 128 * MIB
SOURCE_BYTES = 32 * GIB
SOURCE_FILES = 1_000_000
SETTINGS_FILE_BYTES = 4 * MIB
PRICE_LIST_BYTES = 64 * MIB
PRICE_LIST_ROWS = 1_000_000
WORKBOOK_BYTES = 256 * MIB
WORKBOOK_CELLS = 5_000_000
RESULTS_FILE_BYTES = 512 * MIB
API_ANSWER_BYTES = 64 * MIB


def check_size(what: str, size: int, limit: int, advice: str) -> None:
    if size > limit:
        shown = f"{limit // GIB} GiB" if limit >= GIB else f"{limit // MIB} MiB"
        raise InputError(f"{what}: larger than the limit of {shown}. {advice}")


def check_source(what: str, files: int, size: int) -> None:
    advice = "Name a part of it, such as one round or one submitter."
    check_size(what, size, SOURCE_BYTES, advice)
    if files > SOURCE_FILES:
        raise InputError(f"{what}: holds more than the limit of {SOURCE_FILES:,} files. {advice}")
