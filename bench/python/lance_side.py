"""Lance's side of R8."""

import functools
from typing import Any

import lance
from timing import Result, read_ipc, time_takes


@functools.cache
def dataset_of(ipc: str) -> Any:
    return lance.write_dataset(read_ipc(ipc), f"{ipc}.lance", mode="overwrite")


def take(ipc: str) -> Result:
    dataset = dataset_of(ipc)
    return time_takes(dataset.uri, dataset.take, dataset.count_rows())
