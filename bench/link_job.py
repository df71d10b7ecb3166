"""`pil run` over loopback TCP, beside a bare gRPC stream."""

import os
import subprocess
from pathlib import Path

from measuring import head, median_of, row, saxpy_suite, timed, whole_process

LARGE = 1 << 26


def bytes_over_loopback() -> int:
    lines = Path("/proc/net/dev").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.split()[0] == "lo:")


def measure(sil: str, target: str) -> None:
    programs = Path(sil).parent
    listen = [str(programs / "sil-agent"), "--target", target, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(listen, stdout=subprocess.PIPE, text=True) as agent:
        try:
            assert agent.stdout is not None
            address = agent.stdout.readline().split()[-1]
            Path("boards.toml").write_text(f'[boards.loopback]\naddress = "{address}"\n')
            os.environ["SIL_BOARDS"] = os.path.abspath("boards.toml")
            run = [str(programs / "pil"), "run", "--board", "loopback"]
            start_up = whole_process([*run, saxpy_suite(1, 1 << 10)], 5)
            before = bytes_over_loopback()
            seconds = whole_process([*run, saxpy_suite(1, LARGE)], 5) - start_up
            sent = (bytes_over_loopback() - before) / 5
        finally:
            agent.terminate()
    stream = [str(programs.parent / "bench-bin/bare-stream"), str(round(sent / 2**20))]
    bare = median_of(5, lambda: float(timed(stream)[1]))
    head("job", "sent", "bare gRPC", "`pil run`", "share")
    rates = (f"{sent / each / 1e9:.2f} GB/s" for each in (bare, seconds))
    row("one case of 2^26", f"{sent / 2**20:.0f} MiB", *rates, f"{bare / seconds:.0%}")
