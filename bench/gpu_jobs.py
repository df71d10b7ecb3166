"""Each job on a GPU, beside the CuPy script and the floor."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import cupy
from measuring import (
    HERE,
    corpus_seconds,
    head,
    median_of,
    peak_memory,
    row,
    saxpy_suite,
    text_of,
    timed,
    whole_process,
)

SMALL = 1 << 10
LARGE = 1 << 26
MANY = 10_000
EDITED = Path("edited.cu")


def edit() -> None:
    """No compiler has seen this source before."""
    text = (HERE / "saxpy.cu").read_text()
    EDITED.write_text(f"{text}__device__ int edition = {random.getrandbits(31)};\n")


def after_edits(command: list[str]) -> float:
    def once() -> float:
        edit()
        return timed(command)[0]

    return median_of(5, once)


def script(library: str, cases: int, elements: int, source: Path = HERE / "saxpy.cu") -> list[str]:
    program = str(HERE / "cupy_saxpy.py")
    return [sys.executable, program, library, str(source), str(cases), str(elements)]


def script_cases(cases: int, elements: int) -> float:
    """The script's time for its cases alone, with the faster of the two libraries."""

    def with_library(library: str) -> float:
        return median_of(3, lambda: float(timed(script(library, cases, elements))[1]))

    return min(with_library("numpy"), with_library("torch"))


def floor_of(elements: int, runs: int) -> float:
    return median_of(3, lambda: float(timed(["./floor", str(elements), str(runs)])[1]))


def nvrtc_seconds() -> float:
    edit()
    start = time.perf_counter()
    cupy.cuda.compiler.compile_using_nvrtc(EDITED.read_text(), arch=architecture())
    return time.perf_counter() - start


def architecture() -> str:
    return str(cupy.cuda.Device().compute_capability)


def save_to_verdict(command: list[str]) -> tuple[float, float]:
    """Until the verdict, and until nvcc's build has confirmed it."""
    with subprocess.Popen([*command, "--watch"], stdout=subprocess.PIPE, text=True) as watch:

        def await_line(start: str) -> float:
            assert watch.stdout is not None
            if not any(line.startswith(start) for line in watch.stdout):
                sys.exit(f"--watch ended without saying {start}")
            return time.perf_counter()

        await_line("Waiting")
        trials = []
        for _ in range(9):
            time.sleep(0.5)
            saved = time.perf_counter()
            edit()
            trials.append((await_line("1 passed") - saved, await_line("Waiting") - saved))
        watch.send_signal(signal.SIGINT)
    return sorted(trials)[len(trials) // 2]


def compared(job: str, peer: float, ours: float, floor: float) -> None:
    row(job, *map(text_of, (peer, ours, floor)), f"{peer / ours:.1f}")


def beside_script(run: list[str]) -> None:
    one = [*run, saxpy_suite(1, SMALL)]
    timed(one)
    timed(script("numpy", 1, SMALL))
    head("job", "script", "`sil run`", "floor", "times faster")
    start_up, bare = whole_process(one, 9), whole_process(["./floor", str(SMALL), "1"], 9)
    # Importing PyTorch alone takes longer than all of the script with NumPy.
    peer = whole_process(script("numpy", 1, SMALL), 9)
    compared("one test, whole process", peer, start_up, bare)

    edited = [*run, saxpy_suite(1, SMALL, source=EDITED.resolve())]
    peer = after_edits(script("numpy", 1, SMALL, EDITED))
    nvcc = after_edits(["nvcc", "-cubin", "-arch=native", str(EDITED)])
    compared("the same after an edit", peer, after_edits(edited), max(bare, nvcc))
    verdict, confirmed = save_to_verdict(edited)

    # The script's start-up is left out of these two jobs, and so is ours.
    many = whole_process([*run, saxpy_suite(MANY, SMALL)], 5) - start_up
    each = script_cases(MANY, SMALL) / MANY
    compared("each of 10,000 cases of 2^10", each, many / MANY, 3 * floor_of(SMALL, MANY))
    large = [*run, saxpy_suite(1, LARGE)]
    ours = whole_process(large, 5) - start_up
    compared("one case of 2^26", script_cases(1, LARGE), ours, 2 * floor_of(LARGE, 1))
    largest, total = (held / (8 * LARGE) for held in peak_memory(large))
    cold, warm = corpus_seconds(run)
    # Last, since it starts the driver in this process.
    compared("`--watch`, from save to verdict", peer, verdict, median_of(5, nvrtc_seconds))
    print(f"\nnvcc's build had confirmed that verdict after {text_of(confirmed)}.")

    head("job", "measured")
    row("2^26: the largest process, over the tensors' size", f"{largest:.2f}")
    row("2^26: all processes together, likewise", f"{total:.2f}")
    row("the corpus, empty cache", text_of(cold))
    row("the corpus, warm cache", text_of(warm))


def measure(sil: str) -> None:
    timed(["nvcc", "-O2", "-arch=native", "-o", "floor", str(HERE / "floor.cu")])
    os.environ["CUPY_CACHE_DIR"] = os.path.abspath("cupy-cache")
    beside_script([sil, "run", "--target", "gpu"])
