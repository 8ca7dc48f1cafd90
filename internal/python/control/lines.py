"""Sets line breakpoints one at a time, and finds the files that they are in.

debugpy's setBreakpoints first removes all of a file's breakpoints, and threads that run meanwhile pass them unseen.
"""

from __future__ import annotations

import ast
import dis
import itertools
import linecache
import os
import re
import sys
from types import CodeType, FrameType, ModuleType
from typing import Any, Callable

from _pydevd_bundle.pydevd_api import PyDevdAPI

_KIND = "python-line"
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_ENTERS_WITH = {"SETUP_WITH", "BEFORE_WITH", "BEFORE_ASYNC_WITH", "LOAD_SPECIAL"}
_ENDS_BLOCK = {"RETURN_VALUE", "RETURN_CONST", "RERAISE", "RAISE_VARARGS", "POP_BLOCK", "PUSH_EXC_INFO"}
_ESCAPE = re.compile(r"\\.")
_JUMPS = {*dis.hasjrel, *dis.hasjabs}


def _head(path: str, line: int) -> tuple[range, ast.stmt | None]:
    """Returns the statement that begins at a line, with its lines up to its body."""
    try:
        # A backslash can only draw a warning, which the program would print or raise. One that continues a line is kept.
        tree = ast.parse(_ESCAPE.sub("__", "".join(linecache.getlines(path))))
    except (SyntaxError, ValueError, RecursionError):
        return range(0), None
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and node.lineno == line:
            body = getattr(node, "body", None)
            return range(line, max(line + 1, body[0].lineno) if body else (node.end_lineno or line) + 1), node
    return range(0), None


def _echoes(code: CodeType, line: int) -> frozenset[int]:
    """Returns the offsets at which Python reports a line again within one run of its statement.

    That happens after arguments on further lines, for each round of a comprehension and as a with block ends.
    Where a jump could lead around the first report, none counts as an echo.
    """
    if code.co_name in _COMPREHENSIONS and code.co_firstlineno == line:
        return frozenset(range(len(code.co_code)))
    head, statement = _head(code.co_filename, line)
    if statement is None or isinstance(statement, (ast.For, ast.AsyncFor, ast.While)):
        return frozenset()
    starts = dict(dis.findlinestarts(code))
    runs: list[list[tuple[dis.Instruction, int | None]]] = [[]]
    at: int | None = None
    instructions = list(dis.get_instructions(code))
    # Python reports no line for the instructions that set a frame up, which are on the line of a def or a lambda.
    set_up = next((each.offset for each in instructions if each.opname == "RESUME"), -1)
    for instruction in instructions:
        at = starts.get(instruction.offset, at)
        if at in head and instruction.offset > set_up:
            runs[-1].append((instruction, at))
        if at not in head or instruction.opname in _ENDS_BLOCK:
            runs.append([])
    echoes: set[int] = set()
    for run in filter(None, runs):
        offsets = [instruction.offset for instruction, at in run if at == line]
        if isinstance(statement, (ast.With, ast.AsyncWith)) and not any(each.opname in _ENTERS_WITH for each, _ in run):
            echoes.update(offsets)
        elif offsets and not any(each.opcode in _JUMPS for each, _ in run if each.offset < offsets[0]):
            echoes.update(offsets[1:])
    return frozenset(echoes)


def _loaded_files() -> list[str]:
    names = [
        ModuleType.__getattribute__(module, "__dict__")
        for module in list(sys.modules.values())
        if issubclass(type(module), ModuleType)
    ]
    return [os.path.abspath(each["__file__"]) for each in names if type(each.get("__file__")) is str]


class Lines:
    def __init__(self, debugger: Any) -> None:
        self._debugger = debugger
        self._judge: Callable[[Any, Any, FrameType], object] = debugger.handle_breakpoint_condition
        self._numbers = itertools.count(1 << 20)  # clear of those that debugpy gives out
        self._set: dict[tuple[str, int], int] = {}
        self._echoes: dict[tuple[int, int], tuple[CodeType, frozenset[int]]] = {}

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        replace(self._debugger, "handle_breakpoint_condition", self._judge_once)

    def close(self) -> None:
        self._echoes.clear()

    def set_lines(self, path: str, conditions: dict[str, str]) -> None:
        """An empty condition removes its line's breakpoint."""
        api = PyDevdAPI()
        for text, condition in conditions.items():
            line = int(text)
            if condition:
                number = self._set.setdefault((path, line), next(self._numbers))
                api.add_breakpoint(self._debugger, path, _KIND, number, line, condition, "None", None, "NONE", None, False)
            elif (path, line) in self._set:
                api.remove_breakpoint(self._debugger, path, _KIND, self._set.pop((path, line)))

    def locate(self, name: str) -> list[str]:
        """Lists the files that a path, or the end of one, can mean. A loaded one comes first."""
        if os.path.isabs(name):
            return [name] if os.path.isfile(name) else []
        name = os.path.normpath(name)
        found = [path for path in _loaded_files() if path.endswith(os.sep + name)]
        found += [os.path.abspath(os.path.join(folder, name)) for folder in ["", *sys.path] if type(folder) is str]
        return [path for path in dict.fromkeys(found) if os.path.isfile(path)]

    def namesakes(self, name: str) -> list[str]:
        """Lists the loaded files with this base name."""
        return [path for path in dict.fromkeys(_loaded_files()) if os.path.basename(path) == name]

    def _judge_once(self, info: Any, point: Any, frame: FrameType) -> object:
        line = getattr(point, "line", None)
        if line is not None:
            code = frame.f_code
            known = self._echoes.get((id(code), line))
            if known is None:
                known = self._echoes[id(code), line] = code, _echoes(code, line)
            if frame.f_lasti in known[1]:
                return False
        return self._judge(info, point, frame)
