"""The references of operators.cu, and as a program the script that checks a kernel with them.

usage: numpy_operators.py SOURCE KERNEL SIDE CASES
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np


def gate(a: Any, b: Any) -> Any:
    return np.tanh(a) * b


def product(a: Any, b: Any) -> Any:
    return a @ b


def convolution(n: int, a: Any, b: Any) -> Any:
    wrapped = np.pad(a, (0, 4), mode="wrap")
    return sum(b.flat[tap] * wrapped[tap // 5 :, tap % 5 :][:n, :n] for tap in range(25))


def attention(a: Any, b: Any) -> Any:
    weights = np.exp(a[:, :64] @ a[:, :64].T / 64)
    return weights @ b / weights.sum(axis=1, keepdims=True)


def reduction(a: Any, b: Any) -> Any:
    return (a * b).sum(axis=0)


def check(source: Path, name: str, side: int, cases: int) -> None:
    import cupy

    kernel = cupy.RawKernel(source.read_text(), name)
    reference = globals()[name.removeprefix("short_")]
    random = np.random.default_rng(0)
    for _ in range(cases):
        a, b = (random.standard_normal((side, side), dtype=np.float32) for _ in range(2))
        sizes = (side,) if reference is convolution else ()
        want = reference(*sizes, a.astype(np.float64), b.astype(np.float64))
        got = cupy.empty(want.shape, np.float32)
        arguments = (np.int32(side), cupy.asarray(a), cupy.asarray(b), got)
        kernel(((want.size + 255) // 256,), (256,), arguments)
        np.testing.assert_allclose(got.get(), want, rtol=1e-4, atol=1e-3)


if __name__ == "__main__":
    try:
        check(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    except AssertionError:
        sys.exit(1)
