"""Batches that waste little on padding."""

from collections.abc import Iterator, Sequence


def batches(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Of like length, and at most `size` with their padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > size:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
