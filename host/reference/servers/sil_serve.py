"""Calls the functions of the Python files in the current folder, for sil.

Requests come on descriptor 3. Each starts with three lines: a command, a file's name and a function's.
A reply, on descriptor 4, is a line "ok LENGTH" or "error LENGTH" and then that many bytes.

  arity   gives the least and the most arguments that the function takes, and then the names of
          the parameters that have defaults
  call    is followed by its arguments and by the results that are wanted, and gives those. Its
          first line has their counts, and then how the arithmetic is to err: the direction of
          rounding, and a jitter's size as a power of two (or 0), its draw, and its aim
  strict_call  is the same, but an overflow of a scalar or a NaN that becomes an integer is an error
  prepare_jitter  compiles what a call with a jitter needs
  reset   forgets the user's modules, so that their globals start anew

Before each reply it calls stat() on SIL_FILE_LOG, which has the observer log the loaded libraries.
"""

from __future__ import annotations

import csv
import functools
import importlib.machinery
import importlib.util
import inspect
import os
import pathlib
import sys
import traceback
import warnings
from types import CodeType, FrameType, ModuleType
from typing import Any, Callable

REQUESTS = os.fdopen(3, "rb")
REPLIES = os.fdopen(4, "wb")
MANY = 1 << 20
PART_BYTES = 8 << 20
FOLDER = os.getcwd()
FILE_LOG = os.environ.get("SIL_FILE_LOG", "")


class Refusal(Exception):
    """The rest of a sentence about the user's function."""


def reply(status: str, body: bytes) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.path.exists(FILE_LOG)
    REPLIES.write(f"{status} {len(body)}\n".encode())
    REPLIES.write(body)
    REPLIES.flush()


try:
    import numpy as np
    import sil_jitter
except ImportError as missing:
    advice = "install it, or set SIL_PYTHON to a Python that has it"
    while REQUESTS.read1(MANY):
        reply("error", f"needs NumPy in {sys.executable} ({missing}); {advice}".encode())
    sys.exit(1)


def read_line() -> str:
    return os.fsdecode(REQUESTS.readline().rstrip(b"\n"))


def read_numbers() -> list[int]:
    return [int(word) for word in read_line().split()]


def copy_in_parts(array: Any, place: str, copy: Callable[[int, list[Any], int], int]) -> None:
    """Reads or writes all of a contiguous array at "PATH:OFFSET", on several cores."""
    path, start = place.rsplit(":", 1)
    data = array.reshape(-1).view(np.uint8)
    with open(path, "r+b", buffering=0) as memory:

        def copy_part(first: int) -> None:
            part = data[first : first + PART_BYTES]
            if copy(memory.fileno(), [part], int(start) + first) != part.size:
                raise MemoryError("no memory is left for a result")

        if data.size <= PART_BYTES:
            return copy_part(0)
        # It takes a while to import, and few tests need it.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
            list(threads.map(copy_part, range(0, data.size, PART_BYTES)))


def read_array() -> Any:
    words = read_line().split()
    place = words.pop(0) if ":" in words[0] else ""
    name, is_complex, _, *shape = words
    dtype = np.result_type(name, np.complex64) if is_complex == "1" else np.dtype(name)
    array = np.empty([int(length) for length in shape], dtype)
    if place:
        copy_in_parts(array, place, os.preadv)
    else:
        REQUESTS.readinto(array.reshape(-1).view(np.uint8))
    return array


def record_type(fields: dict[str, Any], rank: int) -> Any:
    """Of structs with these fields, whose names may be "pose.x", in arrays of this rank."""
    members: list[Any] = []
    for head in dict.fromkeys(name.split(".")[0] for name in fields):
        if head in fields:
            members.append((head, fields[head].dtype, fields[head].shape[rank:]))
        else:
            inner = {n[len(head) + 1 :]: v for n, v in fields.items() if n.startswith(head + ".")}
            members.append((head, record_type(inner, rank)))
    return np.dtype((np.record, members))


def read_argument() -> Any:
    count, rank, *shape = read_numbers()
    if count < 0:
        return None
    if count == 0:
        value = read_array()
        return value.item() if value.ndim == 0 else value
    fields = {read_line(): read_array() for _ in range(count)}
    records = np.zeros(shape, record_type(fields, rank))
    for name, values in fields.items():
        field_of(records, name)[...] = values
    return records.view(np.recarray)[()]


def field_of(struct: Any, name: str) -> Any:
    """Of a structured array, a dict or an object, or of each in a list of those."""
    for part in name.split("."):
        if isinstance(struct, list):
            struct = [field_of(each, part) for each in struct]
        elif isinstance(struct, (dict, np.ndarray, np.void)):
            struct = struct[part]
        else:
            struct = getattr(struct, part)
    return struct


def bytes_of(value: Any, room: list[str]) -> bytes:
    """`room` is empty, or the place and the shape of doubles that may be written directly."""
    if hasattr(value, "detach"):
        # NumPy reads no PyTorch tensor that has a gradient, is on a GPU or is of bfloat16.
        value = value.detach().cpu()
        value = value.resolve_conj() if hasattr(value, "resolve_conj") else value
        value = value.double() if value.is_floating_point() else value
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()
    array = np.asarray(value)
    if array.dtype.kind == "V" and np.can_cast(array.dtype, np.float64):
        # The package ml_dtypes adds bfloat16 and fp8 to NumPy, with this kind.
        array = array.astype(np.float64)
    if array.dtype.kind not in "biufc":
        raise Refusal(f"returns {type(value).__name__} of dtype {array.dtype}, not numbers")
    if room and array.dtype.kind == "f" and list(map(str, array.shape)) == room[1:]:
        copy_in_parts(np.ascontiguousarray(array, np.float64), room[0], os.pwritev)
        return b"placed\n"
    is_complex = array.dtype.kind == "c"
    name = "float64" if array.dtype.kind in "fc" else array.dtype.name
    head = f"{name} {int(is_complex)} {array.ndim} {' '.join(map(str, array.shape))}\n"
    return head.encode() + bytes(array.astype("complex128" if is_complex else name).tobytes())


@functools.lru_cache(maxsize=None)
def installed_in(folder: str) -> frozenset[str]:
    """The files that pip has put there, as with `--target`."""
    records = [path.read_text("utf-8") for path in pathlib.Path(folder).glob("*.dist-info/RECORD")]
    rows = csv.reader(line for record in records for line in record.splitlines())
    return frozenset(os.path.normpath(os.path.join(folder, row[0])) for row in rows if row)


@functools.lru_cache(maxsize=None)
def is_users(file: str) -> bool:
    """As opposed to a module of Python, of an installed package or of ours."""
    homes = (
        os.path.dirname(os.__file__),
        os.path.dirname(__file__),
        os.path.dirname(sil_jitter.__file__),
    )
    parts = os.path.relpath(file, FOLDER).split(os.sep)
    if file.startswith(tuple(home + os.sep for home in homes)) or any(
        part in ("site-packages", "dist-packages") for part in parts
    ):
        return False
    file = os.path.abspath(file)
    folders = [os.path.abspath(each) for each in sys.path]
    holders = [each for each in folders if each != FOLDER and file.startswith(each + os.sep)]
    return not any(file in installed_in(holder) for holder in holders)


def users_modules() -> dict[str, str]:
    """Their files, by name. A package without one has its first folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        own = getattr(module, "__dict__", {})
        file = own.get("__file__") or next(iter(getattr(own.get("__path__"), "_path", [])), None)
        if isinstance(file, str) and os.path.isabs(file) and name != "__main__" and is_users(file):
            found[name] = file
    return found


def compile_users_files_afresh() -> None:
    """Cached bytecode is trusted by a time in whole seconds, and would hide the file that counts."""
    cached = importlib.machinery.SourceFileLoader.get_code

    def get_code(loader: importlib.machinery.SourceFileLoader, name: str) -> CodeType | None:
        if not is_users(loader.path):
            return cached(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    setattr(importlib.machinery.SourceFileLoader, "get_code", get_code)


def is_users_listing(frame: FrameType | None) -> bool:
    """Imports, packages and patterns list folders too, but do not use every name."""
    library = os.path.dirname(os.__file__) + os.sep
    while frame is not None and frame.f_code.co_name in ("iterdir", "walk", "_walk"):
        frame = frame.f_back
    file = frame.f_code.co_filename if frame is not None else "<"
    return not file.startswith(("<", library)) and "-packages" + os.sep not in file


def note_pattern(event: str, details: tuple[Any, ...]) -> None:
    """The observer sees only that a folder is listed. A question about "*.csv" tells it what for."""
    if event in ("glob.glob", "pathlib.Path.glob"):
        parts = details[:1] if event == "glob.glob" else details[:2]
        folder, name = os.path.split(os.path.join(*map(os.fsdecode, parts)))
        if "*" in name and "*" not in folder:
            os.path.exists(os.path.join(folder, "*" + (os.path.splitext("x" + name)[1] or ".*")))
    elif event in ("os.listdir", "os.scandir") and not isinstance(details[0], int):
        if is_users_listing(sys._getframe(1)):
            os.path.exists(os.path.join(os.fsdecode(details[0] or "."), "*.*"))


class Server:
    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}
        sys.path[0] = FOLDER
        self.first_path = list(sys.path)
        self.current = ""
        # By file: its sys.path, and the modules that it found in the folders that it added.
        self.put_aside: dict[str, tuple[list[str], dict[str, ModuleType]]] = {}
        compile_users_files_afresh()
        sys.addaudithook(note_pattern)

    def turn_to(self, file: str) -> None:
        """Two files may each add a folder to sys.path, and import modules of one name from them."""
        if file == self.current:
            return
        added = [os.path.abspath(each) for each in sys.path if each not in self.first_path]
        own = {}
        for name, path in users_modules().items() if added else ():
            top = name.partition(".")[0]
            homes = [os.path.join(folder, top) for folder in added if folder != FOLDER]
            if any(f"{path}/".startswith((f"{home}.", f"{home}/")) for home in homes):
                own[name] = sys.modules.pop(name)
        self.put_aside[self.current] = (list(sys.path), own)
        sys.path[:], modules = self.put_aside.pop(file, (self.first_path, {}))
        sys.modules.update(modules)
        os.chdir(FOLDER)
        self.current = file

    def function(self, file: str, name: str) -> Callable[..., Any]:
        if file not in self.modules:
            path = os.path.join(FOLDER, file)
            stem = os.path.splitext(file)[0]
            # A file such as signal.py or test.py must not take a library's place.
            spec = importlib.util.spec_from_file_location(
                "sil_user_" + stem.replace(".", "_"), path
            )
            assert spec is not None and spec.loader is not None
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self.modules[file] = module
        found: Callable[..., Any] | None = getattr(self.modules[file], name, None)
        if not callable(found):
            raise Refusal(f"is no function of {file}")
        return found

    def arity(self, file: str, name: str) -> bytes:
        function = self.function(file, name)
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            return f"0 {MANY}".encode()
        placed = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        is_open = any(p.kind == p.VAR_POSITIONAL for p in parameters)
        least = sum(p.default is p.empty for p in placed)
        optional = " ".join(p.name for p in placed[least:])
        return f"{least} {MANY if is_open else len(placed)} {optional}".encode()

    def call(self, file: str, name: str) -> bytes:
        argument_count, result_count, _, exponent, draw, aim = read_numbers()
        arguments = [read_argument() for _ in range(argument_count)]
        wishes = []
        for _ in range(result_count):
            field_count, position, *room = read_line().split()
            wishes.append(([read_line() for _ in range(int(field_count))], int(position), room))

        function = self.function(file, name)
        if exponent == 0:
            returned = function(*arguments)
        else:
            modules = [sys.modules[each] for each in users_modules()]
            with sil_jitter.jittering(modules, 2.0**exponent, draw, sil_jitter.Aim(aim)):
                returned = function(*arguments)
        if returned is None and all(position >= 0 for _, position, _ in wishes):
            returned = tuple(arguments[position] for _, position, _ in wishes)
        is_one_struct = result_count == 1 and wishes[0][0] and hasattr(returned, "_fields")
        if returned is None:
            results: tuple[Any, ...] = ()
        elif isinstance(returned, tuple) and not is_one_struct:
            results = returned
        else:
            results = (returned,)
        if len(results) != result_count:
            raise Refusal(f"returns {len(results)} values, not {result_count}; several are a tuple")
        parts = []
        for result, (fields, _, room) in zip(results, wishes):
            try:
                values = [field_of(result, field) for field in fields] or [result]
            except (AttributeError, KeyError, IndexError, ValueError):
                raise Refusal(f"returns no struct with the fields {', '.join(fields)}") from None
            parts += [bytes_of(value, room) for value in values]
        return b"".join(parts)

    def prepare_jitter(self, file: str, name: str) -> bytes:
        self.function(file, name)
        modules = [sys.modules[each] for each in users_modules()]
        with sil_jitter.jittering(modules, 0, 0, sil_jitter.Aim.TIES):
            return b""

    def strict_call(self, file: str, name: str) -> bytes:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            warnings.filterwarnings("error", "invalid value .* in cast|overflow .* in scalar")
            return self.call(file, name)

    def reset(self, _file: str, _name: str) -> bytes:
        # A compiled extension can't be loaded twice.
        for name, file in users_modules().items():
            if not file.endswith(".so"):
                del sys.modules[name]
        self.modules.clear()
        sil_jitter.jittered_code.cache_clear()
        sys.path[:] = self.first_path
        self.put_aside.clear()
        return b""

    def serve(self) -> None:
        methods = (self.arity, self.call, self.prepare_jitter, self.strict_call, self.reset)
        commands = {method.__name__: method for method in methods}
        while command := read_line():
            file, name = read_line(), read_line()
            try:
                self.turn_to(file)
                reply("ok", commands[command](file, name))
            except Refusal as refusal:
                reply("error", str(refusal).encode(errors="replace"))
            except (Exception, SystemExit) as error:
                reply("error", describe(error).encode(errors="replace"))


def describe(error: BaseException) -> str:
    """With the traceback from the user's code on."""
    frames = error.__traceback__
    ours = (__file__, "<frozen importlib")
    while frames is not None and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    summary = traceback.format_exception_only(type(error), error)[-1].strip()
    lines = traceback.format_exception(type(error), error, frames)
    return f"raised {summary.splitlines()[0]}\n{''.join(lines).rstrip()}"


if __name__ == "__main__":
    Server().serve()
