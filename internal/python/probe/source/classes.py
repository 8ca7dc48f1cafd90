"""What a class holds, read without asking it.

A metaclass or a property can run the program's code behind isinstance, getattr, ==, in and hash. So the probe compares
classes by identity, keys them by id, and reads them through the descriptors of type itself.
"""

from __future__ import annotations

import ctypes
import gc
import sys
from functools import cached_property
from types import GetSetDescriptorType, MemberDescriptorType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

MISSING: Any = object()
MAX_CACHED = 4096

mro_of = vars(type)["__mro__"].__get__
namespace_of = vars(type)["__dict__"].__get__
_qualified_name = vars(type)["__qualname__"].__get__
_module = vars(type)["__module__"].__get__
_dict_offset = vars(type)["__dictoffset__"].__get__
_generic_dict = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)(
    ("PyObject_GenericGetDict", ctypes.pythonapi)
)


def is_a(value: object, cls: Any) -> bool:
    """isinstance for a built-in cls, which believes no __class__."""
    return issubclass(type(value), cls)


def module_of(cls: type) -> str:
    try:
        module = _module(cls)
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def short_name(cls: type) -> str:
    return str.rpartition(_qualified_name(cls), "<locals>.")[2]


def standard_name(cls: type) -> str:
    """Gives "uuid.UUID" for the class that its module exports under that name, without importing the module."""
    module, name = module_of(cls).partition(".")[0], short_name(cls)
    loaded = sys.modules.get(module)
    return f"{module}.{name}" if type(loaded) is type(sys) and vars(loaded).get(name) is cls else ""


class Class:
    """The layout of a class. Its namespaces are live, so a method that is patched in later is seen."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.mro: tuple[type, ...] = mro_of(cls)
        self.namespaces = [namespace_of(base) for base in self.mro]
        self.standard_names = [standard_name(base) for base in self.mro]
        module = module_of(cls)
        self.name = short_name(cls) if module in ("builtins", "__main__", "") else f"{module}.{short_name(cls)}"
        self.slots: list[tuple[str, Any]] = []
        self.properties: list[str] = []
        for namespace in reversed(self.namespaces):
            for name, member in list(namespace.items()):
                if type(name) is not str or name.startswith("__") or self.lookup(name) is not member:
                    continue
                if type(member) is MemberDescriptorType:
                    self.slots.append((name, member))
                elif is_a(member, (property, cached_property)) and not name.startswith("_"):
                    self.properties.append(name)
        # Without fields to show, an object that is written in C must not pass for an empty one.
        self.hides_state = cls is object or any(
            is_a(member, (MethodDescriptorType, WrapperDescriptorType))
            for namespace in self.namespaces[:-1]
            for member in list(namespace.values())
        )
        self._has_dict = _dict_offset(cls) != 0 and not issubclass(cls, type)
        self._dict_descriptor = self._find_dict_descriptor()
        # The namespaces themselves, which are quicker to search than their proxies.
        self.own_namespaces = [gc.get_referents(namespace)[0] for namespace in self.namespaces[:-1]]
        self.read_dict = self._dict_descriptor.__get__ if self._has_dict and self._dict_descriptor is not None else None

    def _find_dict_descriptor(self) -> Any:
        for namespace in self.namespaces:
            found = namespace.get("__dict__")
            # Python gives its classes a descriptor with this text. That of a proxy written in C would ask its target.
            ordinary = type(found) is GetSetDescriptorType and (found.__doc__ or "").startswith("dictionary for inst")
            if (ordinary or type(found) is MemberDescriptorType) and any(b is found.__objclass__ for b in self.mro):
                return found
        return None

    def lookup(self, name: str) -> Any:
        for namespace in self.namespaces:
            if name in namespace:
                return namespace.get(name, MISSING)
        return MISSING

    def dict_of(self, instance: object) -> dict[Any, Any]:
        if not self._has_dict:
            return {}
        if self._dict_descriptor is not None:
            found = self._dict_descriptor.__get__(instance)
        else:
            found = _generic_dict(ctypes.py_object(instance), None)
        return found if type(found) is dict else dict(dict.items(found)) if is_a(found, dict) else {}


_classes: dict[int, Class] = {}


def described(cls: type) -> Class:
    known = _classes.get(id(cls))
    if known is None or known.mro is not mro_of(cls):
        if len(_classes) >= MAX_CACHED:
            _classes.clear()
        known = _classes[id(cls)] = Class(cls)
    return known


def class_of(value: object) -> Class:
    return described(type(value))


def plain_field(value: object, name: str) -> Any:
    """The short way to most attributes: one in the object's dict, of which its class knows nothing. Otherwise MISSING."""
    cls = type(value)
    known = _classes.get(id(cls))
    if known is None or known.read_dict is None or known.mro is not mro_of(cls):
        return MISSING
    for namespace in known.own_namespaces:
        if name in namespace or "__getattribute__" in namespace:
            return MISSING
    own = known.read_dict(value)
    return own.get(name, MISSING) if type(own) is dict else MISSING
