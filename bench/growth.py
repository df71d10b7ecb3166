"""How time and memory grow with ten times the job."""

from collections.abc import Callable

from measuring import head, peak_memory, row, saxpy_suite, text_of, timed, whole_process


def measure(sil: str, target: str) -> None:
    run = [sil, "run", "--target", target]
    elements, cases = (1 << 25, 10_000) if target == "gpu" else (1 << 22, 2000)
    jobs: dict[str, Callable[[int], str]] = {
        f"{elements:,} elements": lambda times: saxpy_suite(1, elements * times),
        f"{cases:,} cases": lambda times: saxpy_suite(cases * times, 1 << 10),
        "100 tests": lambda times: saxpy_suite(1, 1 << 10, 100 * times),
    }
    timed([*run, saxpy_suite(1, 1)])
    start_up = whole_process([*run, saxpy_suite(1, 1)], 3)
    head("job", "time", "at ten times", "growth", "memory", "at ten times", "growth")
    for job, suite_of in jobs.items():
        commands = [[*run, suite_of(times)] for times in (1, 10)]
        seconds = [whole_process(command, 3) - start_up for command in commands]
        memory = [peak_memory(command)[0] for command in commands]
        row(
            job,
            *map(text_of, seconds),
            f"{seconds[1] / seconds[0]:.1f}",
            *(f"{each >> 20} MiB" for each in memory),
            f"{memory[1] / memory[0]:.1f}",
        )
