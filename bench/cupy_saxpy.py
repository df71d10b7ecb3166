"""The script that silpil replaces: draw inputs, launch saxpy, compute a reference, compare.

usage: cupy_saxpy.py numpy|torch SOURCE CASES ELEMENTS

Prints the seconds that the cases took, without imports and without the first launch.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy


def comparer(library: str) -> Callable[[Any, Any], None]:
    if library == "numpy":
        return lambda got, want: numpy.testing.assert_allclose(got, want, rtol=1.3e-6, atol=1e-5)
    import torch

    return lambda got, want: torch.testing.assert_close(
        torch.from_numpy(got), torch.from_numpy(want)
    )


def main(library: str, source: Path, cases: int, elements: int) -> None:
    compare = comparer(library)
    kernel = cupy.RawKernel(source.read_text(), "saxpy")
    random = numpy.random.default_rng(0)
    a = numpy.float32(2.5)

    def check(n: int) -> None:
        x = random.standard_normal(n, dtype=numpy.float32)
        y = random.standard_normal(n, dtype=numpy.float32)
        on_device = cupy.asarray(y)
        kernel(((n + 255) // 256,), (256,), (numpy.int32(n), a, cupy.asarray(x), on_device))
        compare(on_device.get(), a * x + y)

    if cases * elements > 1 << 20:
        check(1)
    start = time.perf_counter()
    for _ in range(cases):
        check(elements)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
