"""Checks of the numbers that users pass, and of the memory that a request needs."""

import math
import os
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import psutil

CGROUP = Path("/sys/fs/cgroup")  # where a container's limits are


def whole(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """Return `value` as an int, or say what is wrong with it. 1e5 counts as whole."""
    if not (_is_number(value) and low <= value <= high and value == int(value)):
        raise ValueError(f"{name} must be a whole number{_limits(low, high)}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high], or say what is wrong with it."""
    if not (_is_number(value) and low <= value <= high):
        raise ValueError(f"{name} must be a finite number{_limits(low, high)}, not {value!r}.")
    return float(value)


def failure_probability(delta: Any) -> float:
    """Return `delta` as a float strictly between 0 and 1."""
    if not (_is_number(delta) and 0 < delta < 1):
        raise ValueError(
            f"delta is a failure probability, so it must lie strictly between 0 and 1 "
            f"(0.05, say), not {delta!r}."
        )
    return float(delta)


def array(name: str, value: Any) -> np.ndarray:
    """Return a float copy of `value`, or say why it is not an array of numbers."""
    try:
        return np.array(value, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold only numbers, in rows of equal length ({error})"
        ) from None


def room_for(what: str, numbers: float) -> None:
    """Refuse `what` if that many 8-byte numbers would not fit in memory."""
    if numbers > 1e6 and 8 * numbers > (limit := _free_bytes()):
        raise MemoryError(
            f"{what} would need about {8 * numbers / 1e9:,.2f} GB of memory, and the limit "
            f"here is {limit / 1e9:,.2f} GB. Ask for a smaller size."
        )


def _free_bytes() -> float:
    """The least of: the memory available, and what is left of any cap on this process."""
    process = psutil.Process()
    files = CGROUP / "memory.max", CGROUP / "memory" / "memory.limit_in_bytes"  # versions 2 and 1
    caps = [file.read_text().replace("max", "inf") for file in files if os.access(file, os.R_OK)]
    used, stated = process.memory_info(), min(map(float, [os.getenv("MEM_LIMIT") or "inf", *caps]))
    cap = process.rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
    capped = cap - used.vms if cap >= 0 else math.inf
    return max(0, min(psutil.virtual_memory().available, stated - used.rss, capped))


def _limits(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low} to {high}"
    return f" of at least {low}" if low > -math.inf else ""


def _is_number(value: Any) -> bool:
    value = value[()] if isinstance(value, np.ndarray) else value  # np.array(1) is a number
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
