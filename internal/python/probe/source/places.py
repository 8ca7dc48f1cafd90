"""Where a frame is, in the form of record.Frame, and what a source file holds."""

from __future__ import annotations

import ast
import dis
import os
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType, FunctionType
from typing import Any, Dict, Iterator

from .classes import MAX_CACHED, is_a, mro_of, namespace_of, short_name
from .quiet import quietly
from .scope import Failure, locals_of

Place = Dict[str, Any]

_FILE = "<builtin tandem.source>"
_MAX_SOURCE = 16 << 20
_DEBUGGER_PACKAGES = ("debugpy", "pydevd", "_pydevd", "_pydev_", "_tandem")
_MAX_SEARCHED = 2000


def mangled(cls: str, name: str) -> str:
    cls = cls.rpartition(".")[2].lstrip("_")
    return f"_{cls}{name}" if cls else name


def _module_name(path: str) -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return os.path.basename(os.path.dirname(path)) if stem == "__init__" else stem


class _Code:
    def __init__(self, frame: FrameType) -> None:
        code = self.code = frame.f_code
        path = code.co_filename if code.co_filename.startswith("<") else os.path.abspath(code.co_filename)
        module = dict.get(frame.f_globals, "__name__")
        self.is_debugger = (
            (type(module) is str and module.startswith(_DEBUGGER_PACKAGES))
            or path.startswith(("<builtin", "<tandem"))
            or os.path.basename(os.path.dirname(path)) == "debugpy"
        )
        self.is_launcher = type(module) is str and module == "runpy"
        self.cls = "" if self.is_debugger else _enclosing_class(frame)
        self.place = {"file": path, "class": self.cls or _module_name(path), "function": code.co_name}
        self.defining: dict[int, bool] = {}  # by line


_codes: dict[int, _Code] = {}


def _code_of(frame: FrameType) -> _Code:
    known = _codes.get(id(frame.f_code))
    if known is None:
        if len(_codes) >= MAX_CACHED:
            _codes.clear()
        known = _codes[id(frame.f_code)] = _Code(frame)
    return known


def _enclosing_class(frame: FrameType) -> str:
    code = frame.f_code
    qualified = getattr(code, "co_qualname", None)
    if qualified is not None:
        # A name before "<locals>" is a function's; any other but the last is a class's, or a comprehension's.
        chains = [part.split(".")[:-1] for part in qualified.split(".<locals>.")]
        names = [[name for name in chain if not name.startswith("<")] for chain in chains]
        return ".".join(next((chain for chain in reversed(names) if chain), []))
    # Before Python 3.11 code does not know, so the classes in sight are searched for it.
    first = locals_of(frame).get(code.co_varnames[0]) if code.co_argcount else None
    classes = list(mro_of(first if is_a(first, type) else type(first)))
    classes += [value for value in list(dict.values(frame.f_globals)) if is_a(value, type)]
    for cls in classes[:_MAX_SEARCHED]:
        for member in list(namespace_of(cls).values()):
            if any(inner is code for function in _functions_in(member) for inner in _nested(function.__code__)):
                return short_name(cls)
    return ""


def _functions_in(member: Any, wrappers: int = 5) -> Iterator[FunctionType]:
    kind = type(member)
    if kind is FunctionType:
        yield member
        inner = [vars(member).get("__wrapped__")]
    elif kind is property:
        inner = [member.fget, member.fset, member.fdel]
    else:
        inner = [member.__func__] if kind is classmethod or kind is staticmethod else []
    for wrapped in inner if wrappers else ():
        yield from _functions_in(wrapped, wrappers - 1)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _nested(constant)


def class_of_code(frame: FrameType) -> str:
    return _code_of(frame).cls


def place_of(frame: FrameType, line: int | None = None) -> Place:
    return {**_code_of(frame).place, "line": line or frame.f_lineno or -1}


def only_defines(frame: FrameType) -> bool:
    """Whether the frame is at a def that has its body on the same line, and so is not the function that was meant."""
    known, line = _code_of(frame), frame.f_lineno
    defines = known.defining.get(line)
    if defines is None:
        inner = [code for code in known.code.co_consts if type(code) is CodeType and code.co_firstlineno <= line]
        defines = known.defining[line] = any(
            code.co_flags & CO_OPTIMIZED and not code.co_name.startswith("<") and line in _own_lines(code) for code in inner
        )
    return defines


def is_debuggers(frame: FrameType) -> bool:
    return _code_of(frame).is_debugger


def stack_from(top: FrameType | None, count: int = -1) -> list[FrameType]:
    """The program's frames, without the debugger's and those through which it started the program."""
    frames: list[FrameType] = []
    while top is not None and len(frames) != count:
        known = _code_of(top)
        if not known.is_debugger and not known.is_launcher:
            frames.append(top)
        top = top.f_back
    return frames


def _compile(path: str) -> tuple[ast.Module, CodeType]:
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_SOURCE:
            raise Failure("error", f"{path} is not a file of at most {_MAX_SOURCE >> 20} MB that the program can see")
        with open(path, "rb") as file, quietly():
            parsed = ast.parse(file.read(), _FILE)
            return parsed, compile(parsed, _FILE, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise Failure("error", f"{path} has a syntax error at line {error.lineno}: {error.msg}") from None
    except (OSError, ValueError) as error:
        raise Failure("error", f"could not read {path}: {error}") from None


def _own_lines(code: CodeType) -> set[int]:
    """The lines at which Python reports to a debugger. The instructions up to RESUME only set a frame up."""
    begin = next((step.offset for step in dis.get_instructions(code) if step.opname == "RESUME"), -1)
    if begin < 0:
        return {line for _, line in dis.findlinestarts(code) if line}
    return {line for _, end, line in code.co_lines() if line and end > begin + 2}  # type: ignore[attr-defined]


def code_lines(path: str) -> list[int]:
    return sorted({line for code in _nested(_compile(path)[1]) for line in _own_lines(code)})


def functions(path: str) -> list[dict[str, Any]]:
    parsed, module = _compile(path)
    codes = {(code.co_name, code.co_firstlineno): code for code in _nested(module)}
    found = []

    def visit(parent: ast.AST, cls: str, directly_in_class: bool) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ClassDef):
                visit(node, f"{cls}.{node.name}" if directly_in_class else node.name, True)
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                code = codes.get((node.name, min(part.lineno for part in (node, *node.decorator_list))))
                lines = sorted(_own_lines(code)) if code else []
                first = next((line for line in lines if line >= node.body[0].lineno), lines[0] if lines else 0)
                if first:
                    span = {"line": node.lineno, "first": first, "last": node.end_lineno}
                    found.append({"class": cls or _module_name(path), "name": node.name, **span})
                visit(node, cls, False)
            elif not isinstance(node, ast.expr):
                visit(node, cls, directly_in_class)

    visit(parsed, "", False)
    return found
