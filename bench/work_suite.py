"""The suite of work.cu, which the timing benchmarks share."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
BLOCK = 256
Cases = list[dict[str, Any]]


class Case(NamedTuple):
    name: str
    n: int
    rounds: int


def write_suite(cases: list[Case], extra: list[float] | None = None) -> str:
    """Writes it into the current folder, and returns its name."""
    suite = "slowed.sil.toml" if extra else "plain.sil.toml"
    source = Path(suite).with_suffix(".cu")
    define = f"#define EXTRA {', '.join(map(str, extra))}\n" if extra else ""
    source.write_text(define + (HERE / "work.cu").read_text())
    Path("reference.cpp").write_text("""
void work(int, int n, int, float, const float* x, float* y, float*) {
  for (int i = 0; i < n; ++i) y[i] = 2 * x[i] + y[i];
}""")
    listed = (f"{{ which = {i}, n = {c.n}, rounds = {c.rounds} }}" for i, c in enumerate(cases))
    Path(suite).write_text(f"""
[tests.work]
source = "{source}"
kernel = "work"
args = ["int which", "int n", "int rounds", "float zero", "in float x[n]", "inout float y[n]",
        "scratch float spare[n]"]
grid = "ceil_div(n, {BLOCK})"
block = {BLOCK}
reference = "reference.cpp:work"
params = {{ zero = 0.0 }}
cases = [{", ".join(listed)}]
inputs = {{ x = "normal(0, 1)", y = "normal(0, 1)" }}
""")
    return suite


def run_sil(command: list[str], results: str) -> Cases:
    """The cases that it wrote to `results`, in the suite's order. They may be slower."""
    ran = subprocess.run(
        [*command, "--target", "gpu", "--json", results], stdout=subprocess.PIPE, text=True
    )
    tests = json.loads(Path(results).read_text())["tests"]
    kinds = {finding["kind"] for test in tests for finding in test["findings"]}
    if not tests or kinds - {"slower", "inconclusive"}:
        raise RuntimeError(ran.stdout)
    return sorted(tests[0]["cases"], key=lambda case: int(case["params"]["which"]))


def seconds_of(case: dict[str, Any]) -> float:
    return float(case["timing"]["call"]["median"] if case["timing"] else case["target_seconds"])


def device_of(results: str) -> str:
    target = json.loads(Path(results).read_text())["target"]
    return f"{target['name']}, CUDA {target['driver']}"
