"""Jobs whose cost is their reference, each beside a CuPy script with the same NumPy function."""

import json
import random
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from measuring import HERE, head, row, text_of, timed

EDITED = Path("operators.cu")
# A job that takes longer is run only once.
LONG_SECONDS = 10


class Job(NamedTuple):
    title: str
    kernel: str
    side: int
    cases: int = 1
    # Of `sil run`, if it is not the script's own.
    reference: str = ""


JOBS = [
    Job("one tiny case", "gate", 4),
    Job("2,000 small cases", "gate", 32, 2000),
    Job("`tanh(a) * b` of 4096", "gate", 4096),
    Job("a product of 4096", "product", 4096),
    Job("the same with one term dropped", "short_product", 4096),
    Job("a 5 by 5 convolution of 2048", "convolution", 2048),
    Job("attention of 1024", "attention", 1024),
    Job("column sums of 4096", "reduction", 4096),
    Job(
        "a product of 1024 against a C++ loop",
        "product",
        1024,
        1,
        "reference.cpp:product(n, a, b, y)",
    ),
]


def edit() -> None:
    """No compiler has seen this source before."""
    text = (HERE / "operators.cu").read_text()
    EDITED.write_text(f"{text}__device__ int edition = {random.getrandbits(31)};\n")


def suite_of(job: Job) -> str:
    reference = job.reference or f"numpy_operators.py:{job.kernel.removeprefix('short_')}"
    shape, count = ("[n]", "n") if job.kernel == "reduction" else ("[n][n]", "n * n")
    suite = Path("operators.sil.toml")
    suite.write_text(f"""
[tests.job]
source = "{EDITED}"
kernel = "{job.kernel}"
args = ["int n", "in float a[n][n]", "in float b[n][n]", "out float y{shape}"]
grid = "ceil_div({count}, 256)"
block = 256
reference = {json.dumps(f"{HERE}/{reference}")}
params = {{ n = {job.side}, draw = {list(range(job.cases))} }}
inputs = {{ a = "normal(0, 1)", b = "normal(0, 1)" }}
""")
    return str(suite)


def after_edits(command: list[str], code: int) -> float:
    def once() -> float:
        edit()
        return timed(command, code)[0]

    first = once()
    return first if first > LONG_SECONDS else statistics.median([first, once(), once()])


def measure(sil: str) -> None:
    head("job, after an edit of the kernel", "script", "`sil run`", "times faster")
    for job in JOBS:
        code = int(job.kernel.startswith("short_"))
        words = (HERE / "numpy_operators.py", EDITED, job.kernel, job.side, job.cases)
        peer = after_edits([sys.executable, *map(str, words)], code)
        ours = after_edits([sil, "run", "--target", "gpu", suite_of(job)], code)
        row(job.title, text_of(peer), text_of(ours), f"{peer / ours:.1f}")
