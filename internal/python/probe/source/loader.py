"""Imports the probe's modules from text, and leaves no trace of them in sys.modules."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

PACKAGE = "_tandem_probe"


class _Importer:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=name == PACKAGE) if name.partition(".")[0] == PACKAGE else None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.partition(".")[2] or "__init__"
        # pydevd neither traces nor shows a file whose name begins with "<builtin".
        exec(compile(self.sources[name], f"<builtin tandem.{name}>", "exec", dont_inherit=True), vars(module))


def load(sources: dict[str, str], name: str) -> ModuleType:
    importer: Any = _Importer(sources)
    sys.meta_path.insert(0, importer)
    try:
        return importlib.import_module(f"{PACKAGE}.{name}")
    finally:
        sys.meta_path.remove(importer)
        for loaded in list(sys.modules):
            if loaded.partition(".")[0] == PACKAGE:
                del sys.modules[loaded]
