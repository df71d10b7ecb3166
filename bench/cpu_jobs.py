"""The CPU target's jobs: the corpus on two cores, and kernels on one and on all."""

import json
import os
import statistics
from pathlib import Path

from measuring import HERE, corpus_seconds, head, row, saxpy_suite, text_of, timed

ELEMENTS = 1 << 20
CALLS = 21
SIDE = 256
ROUNDS = 5


def stepped_saxpy() -> str:
    """As steps of one case, since between cases the host would be busy too."""
    suite = Path(saxpy_suite(1, ELEMENTS))
    suite.write_text(f"{suite.read_text()}steps = {CALLS}\n")
    return str(suite)


def product_suite() -> str:
    suite = Path("product.sil.toml")
    suite.write_text(f"""
[tests.product]
source = {json.dumps(str(HERE / "tiled_product.cu"))}
kernel = "product"
args = ["int n", "in float a[n][n]", "in float b[n][n]", "out float c[n][n]"]
grid = ["n / 16", "n / 16"]
block = [16, 16]
reference = {json.dumps(f"{HERE / 'reference.cpp'}:product")}
params = {{ n = {SIDE} }}
inputs = {{ a = "normal(0, 1)", b = "normal(0, 1)" }}
steps = 3
""")
    return str(suite)


def kernel_seconds(run: list[str]) -> float:
    timed([*run, "--json", "results.json"])
    case = json.loads(Path("results.json").read_text())["tests"][0]["cases"][0]
    return float(statistics.median(case["steps"]["seconds"]))


def measure(sil: str) -> None:
    cores = sorted(os.sched_getaffinity(0))
    run = [sil, "run", "--target", "cpu"]
    os.sched_setaffinity(0, cores[:2])
    cold, warm = corpus_seconds(run)
    os.sched_setaffinity(0, cores)
    timed(["g++", "-O2", "-o", "plain-loop", str(HERE / "plain_loop.cpp")])
    one_core = ["taskset", "-c", str(cores[0])]
    saxpy, product = stepped_saxpy(), product_suite()
    # Neighbours on a shared machine only add time, so the jobs take turns and the least counts.
    rounds = [
        (
            float(timed([*one_core, "./plain-loop", str(ELEMENTS), str(CALLS)])[1]),
            kernel_seconds([*one_core, *run, saxpy]),
            kernel_seconds([*one_core, *run, saxpy, "--checks", "off"]),
            kernel_seconds([*one_core, *run, product]),
            kernel_seconds([*run, product]),
        )
        for _ in range(ROUNDS)
    ]
    plain, checked, unchecked, alone, together = map(min, zip(*rounds))
    head("job", "measured", "times a plain loop")
    row("the corpus, empty cache", text_of(cold), "")
    row("the corpus, warm cache", text_of(warm), "")
    row("saxpy of 2^20, a plain `-O2` loop", text_of(plain), "")
    row("its kernel, with detectors", text_of(checked), f"{checked / plain:.1f}")
    row("its kernel, `--checks off`", text_of(unchecked), f"{unchecked / plain:.1f}")
    row(f"a tiled product of {SIDE}, with detectors", text_of(alone), "")
    row(f"the same on {len(cores)} cores", text_of(together), "")
