"""Makes the arithmetic in users' functions err a little, to show what rounding does to their results.

Their files are compiled once more, with a call around each operand and each result of an operator,
and around each call. Numbers that a float holds exactly stay as they are, and equal numbers move
alike, so exact arithmetic and ties survive.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import enum
import functools
import importlib.util
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# From here on, a float's error is no longer small beside an integer's step.
LARGEST_NEAR_A_TIE = 2.0**20
NUDGE = 2.0**-24
MIXER = np.uint64(0x9E3779B97F4A7C15)
# These look at the frame that calls them.
UNWRAPPED = {"super", "locals", "globals", "vars", "dir", "eval", "exec"}


def is_doubles(value: Any) -> bool:
    return isinstance(value, float) or (type(value) is np.ndarray and value.dtype == np.float64)


class Aim(enum.IntEnum):
    FLOATS = 0
    # The results of operators err even where they are exact.
    EXACT_FLOATS = 1
    # Exact halves also round by the other conventions: to even, upward, and away from zero.
    TIES = 2


class Jitter:
    """Draws 0 and 1 move all numbers away from zero and towards it, and others each at random."""

    def __init__(self, size: float, draw: int, aim: Aim, files: set[str]) -> None:
        self.size = size
        self.draw = draw
        self.aim = aim
        self.largest = LARGEST_NEAR_A_TIE if aim == Aim.TIES else np.inf
        self.files = files

    def moved_doubles(self, values: Any, is_inexact: Any) -> Any:
        if self.draw < 2:
            shares = 1 - 2 * self.draw
        else:
            bits = (values.view(np.uint64) + np.uint64(self.draw << 20)) * MIXER
            bits = (bits ^ (bits >> np.uint64(29))) * MIXER
            shares = bits.view(np.int64) * 2.0**-63
        is_moved = is_inexact & (np.abs(values) < self.largest)
        return np.where(is_moved, values * (1 + self.size * shares), values)

    def moved_array(self, array: Any, is_result: bool) -> Any:
        if array.dtype == np.complex128:
            parts = self.moved_array(np.stack([array.real, array.imag], -1), is_result)
            return np.ascontiguousarray(parts).view(np.complex128)[..., 0]
        with np.errstate(all="ignore"):
            if array.dtype == np.float64:
                moves_all = is_result and self.aim == Aim.EXACT_FLOATS
                return self.moved_doubles(array, moves_all | (array.astype(np.float32) != array))
            # A float has been rounded already, and is taken for exact only if it is short.
            if array.dtype == np.float32 and is_result:
                is_long = array.view(np.uint32) & 0xFF != 0
                return self.moved_doubles(array.astype(np.float64), is_long).astype(np.float32)
        return array

    def moved(self, value: Any, is_result: bool = False) -> Any:
        if type(value) is np.ndarray:
            return self.moved_array(value, is_result)
        if isinstance(value, float):
            if value.is_integer() or not abs(value) < self.largest:
                return value
            share = (
                1 - 2 * self.draw if self.draw < 2 else hash((value, self.draw)) % 2001 / 1e3 - 1
            )
            return value if (value * 2**24).is_integer() else value * (1 + self.size * share)
        return value

    def result(self, value: Any) -> Any:
        return self.moved(value, is_result=True)

    def plus_a_half(self, value: Any) -> Any:
        """Of `x + 0.5`, which is about to be rounded down."""
        value = self.result(value)
        if self.aim != Aim.TIES or self.draw > 1 or not is_doubles(value):
            return value
        with np.errstate(all="ignore"):
            goes_down = value % 2 == 1 if self.draw == 0 else (value % 1 == 0) & (value <= 0)
        return value - NUDGE * goes_down

    def before_rounding(self, value: Any) -> Any:
        """Of what is about to be rounded to even."""
        if self.aim != Aim.TIES or self.draw > 1 or not is_doubles(value):
            return value
        with np.errstate(all="ignore"):
            return value + NUDGE * (value % 1 == 0.5) * (np.sign(value) if self.draw == 0 else 1)

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """A library's function is given moved copies, unless it writes to them or returns them."""
        if getattr(getattr(function, "__code__", None), "co_filename", None) in self.files:
            return function(*arguments, **keywords)
        owner = getattr(function, "__self__", None)
        name = getattr(function, "__name__", "")
        # Whoever writes rint means halves to go to even.
        rounds = name in ("round", "round_", "around")
        if type(owner) is np.ndarray and name in ("astype", "round", "clip", "dot"):
            owner = self.moved(owner)
            function = getattr(self.before_rounding(owner) if rounds else owner, name)
        elif isinstance(owner, (list, dict, set)):
            return function(*arguments, **keywords)
        moved = [self.moved(argument) for argument in arguments]
        if rounds and len(moved) == 1:
            moved[0] = self.before_rounding(moved[0])
        copies = [a for a, b in zip(moved, arguments) if a is not b and isinstance(a, np.ndarray)]
        for copy in copies:
            copy.flags.writeable = False
        try:
            result = function(*moved, **keywords)
        except (TypeError, ValueError):
            return function(*arguments, **keywords)
        is_view = isinstance(result, np.ndarray) and any(
            np.may_share_memory(result, c) for c in copies
        )
        if is_view or (copies and result is None):
            return function(*arguments, **keywords)
        return result


def wrapped(method: str, *arguments: ast.expr) -> ast.Call:
    jitter = ast.Name("_sil_jitter", ast.Load())
    return ast.Call(ast.Attribute(jitter, method, ast.Load()), list(arguments), [])


class Wrapper(ast.NodeTransformer):
    def __init__(self) -> None:
        # The sums that are the first argument or the object of a call, as in floor(x + 0.5).
        self.rounded: set[int] = set()

    def operand(self, node: ast.expr) -> ast.expr:
        visited: ast.expr = self.visit(node)
        return visited if isinstance(node, ast.BinOp) else wrapped("moved", visited)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_half = isinstance(node.right, ast.Constant) and node.right.value == 0.5
        method = "plus_a_half" if is_half and id(node) in self.rounded else "result"
        return wrapped(
            method, ast.BinOp(self.operand(node.left), node.op, self.operand(node.right))
        )

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        node.value = self.operand(node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        for operand in [*node.args[:1], getattr(node.func, "value", None)]:
            if isinstance(operand, ast.BinOp) and isinstance(operand.op, ast.Add):
                self.rounded.add(id(operand))
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in UNWRAPPED:
            return node
        call = wrapped("call", node.func, *node.args)
        call.keywords = node.keywords
        return call


@functools.lru_cache(maxsize=None)
def jittered_code(file: str) -> dict[tuple[str, int], CodeType | None]:
    """By name and first line. Two lambdas on one line can't be told apart, and have None."""
    with open(file, "rb") as stream:
        tree = Wrapper().visit(ast.parse(importlib.util.decode_source(stream.read()), file))
    found: dict[tuple[str, int], CodeType | None] = {}
    pending = [compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)]
    while pending:
        code = pending.pop()
        key = (code.co_name, code.co_firstlineno)
        found[key] = None if key in found else code
        pending += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return found


def functions_in(modules: Iterable[ModuleType]) -> set[FunctionType]:
    members = [member for module in modules for member in vars(module).values()]
    members += [
        inner for member in members if isinstance(member, type) for inner in vars(member).values()
    ]
    return {member for member in members if isinstance(member, FunctionType)}


@contextlib.contextmanager
def jittering(modules: list[ModuleType], size: float, draw: int, aim: Aim) -> Iterator[None]:
    """Meanwhile the functions of these modules err by up to `size` of each inexact number."""
    files = {
        file for module in modules if (file := vars(module).get("__file__") or "").endswith(".py")
    }
    setattr(builtins, "_sil_jitter", Jitter(size, draw, aim, files))
    originals = {f: f.__code__ for f in functions_in(modules) if f.__code__.co_filename in files}
    try:
        for function, code in originals.items():
            by_place = jittered_code(code.co_filename)
            function.__code__ = by_place.get((code.co_name, code.co_firstlineno)) or code
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code
