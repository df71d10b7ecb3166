#!/usr/bin/env python3
"""Times code from `sil gen` beside a copy, CuPy and hand-written kernels, as Markdown tables.

usage: generated.py PATH_TO_SIL

It needs a GPU with 8 GiB, nvcc and CuPy. Each time is the median of whole calls on device
pointers, with the wait for their end.
"""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cupy
from measuring import median_of, only_argument, run_in_scratch

SIDE = 1 << 14
TRIALS = 25
Work = Callable[[], object]
InCupy = Callable[[cupy.ndarray, cupy.ndarray], cupy.ndarray]

# The body of y = f(x, z), the size of y, the matrices that cross the bus, and CuPy's way. CuPy's
# arrays are row-major, so they are the transposes.
STREAMING: dict[str, tuple[str, str, int, InCupy]] = {
    "Two inputs": ("y = 2.5 * x + z;", "[n][m]", 3, lambda x, z: 2.5 * x + z),
    "Five operations": (
        "y = sqrt(abs(x .* z + 1)) - x;",
        "[n][m]",
        3,
        lambda x, z: cupy.sqrt(cupy.abs(x * z + 1)) - x,
    ),
    "Expansion": ("y = x - z(:, 1);", "[n][m]", 2, lambda x, z: x - z[0]),
    "Sum of squares": ("y = sum(x(:).^2);", "[1]", 1, lambda x, z: (x * x).sum()),
    "Sums of columns": ("y = sum(x .* z, 1);", "[1][m]", 2, lambda x, z: (x * z).sum(axis=1)),
    "Sums of rows": ("y = sum(x, 2);", "[n]", 1, lambda x, z: x.sum(axis=0)),
    "Maximum": ("y = max(abs(x(:)));", "[1]", 1, lambda x, z: cupy.abs(x).max()),
}

# The body, and that of a kernel with a thread for element (i, j).
LOOPS = {
    "Five-point stencil": (
        """y = zeros(size(x), 'single');
        for j = 2:size(x, 2) - 1
          for i = 2:size(x, 1) - 1
            y(i, j) = x(i-1, j) + x(i+1, j) + x(i, j-1) + x(i, j+1) - 4 * x(i, j);
          end
        end""",
        """const bool inner = i > 0 && j > 0 && i < n - 1 && j < n - 1;
        y[at] = inner ? x[at - 1] + x[at + 1] + x[at - n] + x[at + n] - 4 * x[at] : 0;""",
    ),
    "`conv2`, 3 by 3": (
        "y = conv2(x, z(1:3, 1:3), 'same');",
        """float sum = 0;
        for (int b = 0; b < 3; ++b)
          for (int a = 0; a < 3; ++a) {
            const int r = i + 1 - a, c = j + 1 - b;
            if (r >= 0 && r < n && c >= 0 && c < n) sum += x[r + c * n] * z[a + b * n];
          }
        y[at] = sum;""",
    ),
    "A 5 by 5 window with clamped edges": (
        """[n, m] = size(x);
        y = zeros(n, m, 'single');
        for i = 1:n
          for j = 1:m
            s = single(0);
            for b = -2:2
              for a = -2:2
                s = s + x(min(max(i + a, 1), n), min(max(j + b, 1), m));
              end
            end
            y(i, j) = s / 25;
          end
        end""",
        """float sum = 0;
        for (int b = -2; b <= 2; ++b)
          for (int a = -2; a <= 2; ++a)
            sum += x[min(max(i + a, 0), n - 1) + min(max(j + b, 0), n - 1) * n];
        y[at] = sum / 25;""",
    ),
    "A window with an `if` for each tap": (
        """[n, m] = size(x);
        y = zeros(n, m, 'single');
        for j = 1:m
          for i = 1:n
            top = single(0);
            for c = j - 1:j + 1
              for r = i - 1:i + 1
                if r >= 1 && r <= n && c >= 1 && c <= m
                  top = max(top, x(r, c));
                end
              end
            end
            y(i, j) = top;
          end
        end""",
        """float top = 0;
        for (int c = j - 1; c <= j + 1; ++c)
          for (int r = i - 1; r <= i + 1; ++r)
            if (r >= 0 && r < n && c >= 0 && c < n) top = fmaxf(top, x[r + c * n]);
        y[at] = top;""",
    ),
    "A table lookup for each element": (
        """y = zeros(size(x), 'single');
        for k = 1:numel(x)
          if x(k) > 0.25
            y(k) = z(floor(x(k) * 255) + 1);
          end
        end""",
        "y[at] = x[at] > 0.25f ? z[int(x[at] * 255)] : 0;",
    ),
    "A `while` for each element": (
        """y = zeros(size(x), 'single');
        for j = 1:size(x, 2)
          for i = 1:size(x, 1)
            v = x(i, j); k = single(0);
            while v < 4 && k < 50
              v = v * 1.25 + z(i, j); k = k + 1;
            end
            y(i, j) = k;
          end
        end""",
        """float v = x[at], k = 0;
        while (v < 4 && k < 50) { v = __fmul_rn(v, 1.25f) + z[at]; k += 1; }
        y[at] = k;""",
    ),
}


def seconds_of(work: Work) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        cupy.cuda.Device().synchronize()
        return time.perf_counter() - start

    once()
    return median_of(TRIALS, once)


def generated(sil: str, body: str, size: str, arrays: list[cupy.ndarray]) -> Work:
    name = f"job{len(list(Path().glob('*.m')))}"
    Path(f"{name}.m").write_text(f"function y = {name}(x, z)\n{body}\nend\n")
    declared = f"in float x[n][m], in float z[n][m], out float y{size}"
    command = [sil, "gen", f"{name}.m", "--args", declared, "--shared", "--arch", "native"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    function = getattr(ctypes.CDLL(f"./codegen/{name}/lib{name}.so"), name)
    pointers = [ctypes.c_void_p(array.data.ptr) for array in arrays]
    sides = [ctypes.c_int64(SIDE)] * 2
    return lambda: function(*sides, *pointers) == 0 or sys.exit(f"{body} failed")


def hand_written(body: str, arrays: list[cupy.ndarray]) -> Work:
    source = f"""extern "C" __global__ void job(int n, const float* x, const float* z, float* y) {{
      const int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, at = i + j * n;
      if (i >= n || j >= n) return;
      {body}
    }}"""
    kernel = cupy.RawKernel(source, "job")
    return lambda: kernel((SIDE // 32, SIDE // 8), (32, 8), (cupy.int32(SIDE), *arrays))


def expect_alike(name: str, ours: cupy.ndarray, theirs: cupy.ndarray) -> None:
    if not cupy.allclose(ours.ravel()[: theirs.size], theirs.ravel(), rtol=1e-3, atol=1e-4):
        sys.exit(f"{name}: the results differ")


def main(sil: str) -> None:
    x, z, y, peer = (cupy.random.rand(SIDE, SIDE, dtype="float32") for _ in range(4))
    copy_rate = 2 * x.nbytes / seconds_of(lambda: cupy.copyto(y, x))
    print("| code | generated | of a copy's bandwidth | CuPy | times faster |")
    print("|---|--:|--:|--:|--:|")
    for name, (body, size, matrices, in_cupy) in STREAMING.items():
        ours = seconds_of(generated(sil, body, size, [x, z, y]))
        theirs = seconds_of(partial(in_cupy, x, z))
        expect_alike(name, y, in_cupy(x, z))
        share = matrices * x.nbytes / ours / copy_rate
        print(
            f"| {name} | {ours * 1e3:.2f} ms | {share:.0%} | {theirs * 1e3:.2f} ms "
            f"| {theirs / ours:.1f} |",
            flush=True,
        )
    print("\n| code | generated | hand-written | times as long |\n|---|--:|--:|--:|")
    for name, (body, kernel) in LOOPS.items():
        ours = seconds_of(generated(sil, body, "[n][m]", [x, z, y]))
        theirs = seconds_of(hand_written(kernel, [x, z, peer]))
        expect_alike(name, y, peer)
        print(f"| {name} | {ours * 1e3:.2f} ms | {theirs * 1e3:.2f} ms | {ours / theirs:.2f} |")
    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"\n{device}: a copy moves {copy_rate / 1e12:.2f} TB/s.")


if __name__ == "__main__":
    run_in_scratch(main, only_argument(__doc__))
