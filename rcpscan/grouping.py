"""Items by a key."""

from collections import defaultdict
from collections.abc import Callable, Iterable


def gathered[K, T](pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    """Each key's values, in the order met. A key that no pair has gives an empty list."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def grouped[T, K](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    return gathered((key(item), item) for item in items)
