"""The one place that chooses the device, the precision and the number of threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from torch import Tensor

from zayan_core.config import check_device
from zayan_core.errors import ZayanError

# Below these amounts of `Network.work`, a CPU gains little from bf16, and nothing from threads.
_BF16_WORK = 4 * 10**7
_THREADED_WORK = 10**8
_LEAST_SHARE = 256  # rows that are worth a thread


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = check_device(str(name)).partition(":")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ZayanError(f"PyTorch finds no GPU called {name}; choose the device auto or cpu.")
    return torch.device(name)


def queue_name(device: torch.device) -> str:
    """Jobs take turns on a device."""
    return f"{device.type}{device.index or 0}"


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, work: int, allowed: bool) -> torch.autocast:
    """bf16 where the hardware has it. It has float32's range, so the loss needs no scaling."""
    useful = has_bf16(device) and (device.type == "cuda" or work >= _BF16_WORK)
    # The cache of cast weights would go stale inside a CUDA graph.
    return torch.autocast(device.type, torch.bfloat16, enabled=allowed and useful, cache_enabled=False)


@contextmanager
def threads_for(work: int) -> Iterator[int]:
    """Give light work one thread: torch's threads spin, and two small fits that share cores can stall.

    It yields how many such pieces of work the cores have room for at once.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(before if work >= _THREADED_WORK else 1)
    try:
        yield before // torch.get_num_threads()
    finally:
        torch.set_num_threads(before)


def side_by_side(function: Callable[[Tensor], Tensor], rows: Tensor, cores: int) -> Tensor:
    """`function(rows)`, with a share of the rows for each core. Unlike torch's, these threads never spin."""
    if (count := min(cores, len(rows) // _LEAST_SHARE)) < 2:
        return function(rows)
    with ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        return torch.cat(list(pool.map(function, rows.tensor_split(count))))


@contextmanager
def explain_memory_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # The CPU allocator raises a plain RuntimeError.
        if not isinstance(error, torch.OutOfMemoryError) and "DefaultCPUAllocator" not in str(error):
            raise
        raise ZayanError(
            "There is not enough memory for this model; use the fast preset, a smaller batch or fewer "
            "features."
        ) from error
