#!/usr/bin/env python3
"""Times a step of a small closed loop beside a CuPy loop, and prints a Markdown table.

usage: closed_loop.py PATH_TO_SIL

It needs a GPU, CuPy and NumPy. Each figure is a median, with warm caches.
"""

import json
import os
import time
from pathlib import Path

import cupy
import numpy as np
from measuring import (
    HERE,
    head,
    median_of,
    only_argument,
    row,
    run_in_scratch,
    text_of,
    timed,
    whole_process,
)

ELEMENTS = 8
GAIN = 0.125
STEPS = 20_000


def sil_command(sil: str, steps: int) -> list[str]:
    suite = Path(f"{steps}.sil.toml")
    suite.write_text(f"""
[tests.loop]
source = {json.dumps(str(HERE / "saxpy.cu"))}
kernel = "saxpy"
args = ["int n", "float a", "in float x[n]", "inout float y[n]"]
grid = 1
block = 32
reference = {json.dumps(f"{HERE / 'reference.cpp'}:saxpy")}
plant = {json.dumps(f"{HERE / 'plant.cpp'}:steer")}
steps = {steps}
params = {{ n = {ELEMENTS}, a = {GAIN} }}
inputs = {{ y = "normal(0, 1)" }}
""")
    return [sil, "run", "--target", "gpu", str(suite)]


def script_loop() -> float:
    kernel = cupy.RawKernel((HERE / "saxpy.cu").read_text(), "saxpy")
    y = np.random.default_rng(0).standard_normal(ELEMENTS, dtype=np.float32)
    want = y.astype(np.float64)
    device_x, device_y = cupy.empty(ELEMENTS, dtype=np.float32), cupy.asarray(y)
    all_got, all_wanted = [], []
    start = time.perf_counter()
    for _ in range(STEPS):
        x = 1 - y
        device_x.set(x)
        kernel((1,), (32,), (np.int32(ELEMENTS), np.float32(GAIN), device_x, device_y))
        y = device_y.get()
        want = want + GAIN * x
        all_got.append(y)
        all_wanted.append(want)
    np.testing.assert_allclose(all_got, all_wanted, atol=1e-2)
    return time.perf_counter() - start


def main(sil: str) -> None:
    short, long = sil_command(sil, 1), sil_command(sil, 1 + STEPS)
    print(timed(short)[1].splitlines()[0], f"with {os.cpu_count()} cores")
    head("job", "CuPy script", "`sil run`", "times faster")
    steps = whole_process(long, 5) - whole_process(short, 5)
    peer = median_of(5, script_loop)
    each = (text_of(seconds / STEPS) for seconds in (peer, steps))
    row("each step of a closed loop", *each, f"{peer / steps:.2f}")


if __name__ == "__main__":
    run_in_scratch(main, only_argument(__doc__))
