"""Calls the functions of the Python files in the current folder, for sil.

Requests come on descriptor 3. Each starts with three lines: a command, a file's name and a function's.
A reply, on descriptor 4, is a line "ok LENGTH" or "error LENGTH" and then that many bytes.

  arity   gives the least and the most arguments that the function takes
  call    is followed by its arguments and by the results that are wanted, and gives those
  reset   forgets the user's modules, so that their globals start anew
  files   gives the user's files that were read since it was last asked, one on each line
"""

from __future__ import annotations

import importlib.util
import inspect
import os
import sys
import traceback
from types import ModuleType
from typing import Any, Callable

REQUESTS = os.fdopen(3, "rb")
REPLIES = os.fdopen(4, "wb")
MANY = 1 << 20


class Refusal(Exception):
    """The rest of a sentence about the user's function."""


def reply(status: str, body: bytes) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    REPLIES.write(f"{status} {len(body)}\n".encode())
    REPLIES.write(body)
    REPLIES.flush()


try:
    import numpy as np
except ImportError as missing:
    advice = "install it, or set SIL_PYTHON to a Python that has it"
    while REQUESTS.read1(MANY):
        reply("error", f"needs NumPy in {sys.executable} ({missing}); {advice}".encode())
    sys.exit(1)


def read_line() -> str:
    return os.fsdecode(REQUESTS.readline().rstrip(b"\n"))


def read_numbers() -> list[int]:
    return [int(word) for word in read_line().split()]


def read_array() -> Any:
    name, is_complex, _, *shape = read_line().split()
    dtype = np.result_type(name, np.complex64) if is_complex == "1" else np.dtype(name)
    array = np.empty([int(length) for length in shape], dtype)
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


def bytes_of(value: Any) -> bytes:
    if hasattr(value, "detach"):
        # NumPy reads no PyTorch tensor that has a gradient, is on a GPU or is of bfloat16.
        value = value.detach().cpu()
        value = value.resolve_conj() if hasattr(value, "resolve_conj") else value
        value = value.double() if value.is_floating_point() else value
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise Refusal(f"returns {type(value).__name__} of dtype {array.dtype}, not numbers")
    is_complex = array.dtype.kind == "c"
    name = "float64" if array.dtype.kind in "fc" else array.dtype.name
    head = f"{name} {int(is_complex)} {array.ndim} {' '.join(map(str, array.shape))}\n"
    return head.encode() + bytes(array.astype("complex128" if is_complex else name).tobytes())


class Server:
    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.opened: set[str] = set()
        self.folder = os.getcwd()
        self.installed = tuple(
            os.path.join(os.path.realpath(path), "")
            for path in (os.path.dirname(os.__file__), os.path.dirname(__file__), sys.prefix)
            + ("/usr", "/etc", "/proc", "/sys", "/dev")
            if not self.folder.startswith(os.path.join(os.path.realpath(path), ""))
        )
        sys.path[0] = self.folder
        sys.addaudithook(self.note_open)

    def note_open(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(details[0], (str, os.PathLike)):
            if not details[2] & (os.O_WRONLY | os.O_RDWR):
                self.opened.add(os.path.abspath(details[0]))

    def is_users(self, path: str) -> bool:
        """As opposed to a file of a package, of the system, or of a cache in a hidden folder."""
        parts = os.path.relpath(path, self.folder).split(os.sep)
        foreign = ("site-packages", "dist-packages", "__pycache__")
        if any(part in foreign or (part[0] == "." and part != "..") for part in parts):
            return False
        return not os.path.realpath(path).startswith(self.installed)

    def users_modules(self) -> dict[str, str]:
        """Their files, by name."""
        files = {
            name: getattr(m, "__dict__", {}).get("__file__") for name, m in sys.modules.items()
        }
        return {
            name: file
            for name, file in files.items()
            if isinstance(file, str)
            and os.path.isabs(file)
            and name != "__main__"
            and self.is_users(file)
        }

    def function(self, file: str, name: str) -> Callable[..., Any]:
        if file not in self.modules:
            path = os.path.join(self.folder, file)
            stem = os.path.splitext(file)[0]
            # A file such as signal.py or test.py must not take a library's place.
            spec = importlib.util.spec_from_file_location(
                "sil_user_" + stem.replace(".", "_"), path
            )
            assert spec is not None
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            # From its text: cached bytecode is trusted by a time in whole seconds.
            with open(path, "rb") as source:
                exec(compile(source.read(), path, "exec"), module.__dict__)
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
        return f"{least} {MANY if is_open else len(placed)}".encode()

    def call(self, file: str, name: str) -> bytes:
        argument_count, result_count = read_numbers()
        arguments = [read_argument() for _ in range(argument_count)]
        wishes = []
        for _ in range(result_count):
            field_count, position = read_numbers()
            wishes.append(([read_line() for _ in range(field_count)], position))

        returned = self.function(file, name)(*arguments)
        if returned is None and all(position >= 0 for _, position in wishes):
            returned = tuple(arguments[position] for _, position in wishes)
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
        for result, (fields, _) in zip(results, wishes):
            try:
                values = [field_of(result, field) for field in fields] or [result]
            except (AttributeError, KeyError, IndexError, ValueError):
                raise Refusal(f"returns no struct with the fields {', '.join(fields)}") from None
            parts += [bytes_of(value) for value in values]
        return b"".join(parts)

    def reset(self, _file: str, _name: str) -> bytes:
        # A compiled extension can't be loaded twice.
        for name, file in self.users_modules().items():
            if file.endswith(".py"):
                self.opened.add(file)
                del sys.modules[name]
        self.modules.clear()
        return b""

    def files(self, _file: str, _name: str) -> bytes:
        paths = self.opened | set(self.users_modules().values())
        self.opened = set()
        used = sorted(path for path in paths if self.is_users(path) and os.path.isfile(path))
        return os.fsencode("\n".join(used))

    def serve(self) -> None:
        commands = {
            "arity": self.arity,
            "call": self.call,
            "reset": self.reset,
            "files": self.files,
        }
        while command := read_line():
            file, name = read_line(), read_line()
            try:
                reply("ok", commands[command](file, name))
            except Refusal as refusal:
                reply("error", str(refusal).encode(errors="replace"))
            except (Exception, SystemExit) as error:
                reply("error", describe(error).encode(errors="replace"))


def describe(error: BaseException) -> str:
    """With the traceback from the user's code on."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    summary = traceback.format_exception_only(type(error), error)[-1].strip()
    lines = traceback.format_exception(type(error), error, frames)
    return f"raised {summary.splitlines()[0]}\n{''.join(lines).rstrip()}"


if __name__ == "__main__":
    Server().serve()
