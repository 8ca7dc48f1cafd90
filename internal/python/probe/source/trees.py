"""Bounded value trees, in the form of record.Value. Nodes are spent level by level, so that shallow members stay."""

from __future__ import annotations

from collections import OrderedDict
from typing import Any

from .leaves import Node, identity
from .secrecy import is_secret_pair, names_secret
from .shapes import CONTENTS, VALUES, Changing, Contents, NotRun, Shape, shape_of, unwrapped, viewed

_MAX_TEXT = 1 << 20  # characters in one tree; later strings are cut short
_SHORT_TEXT = 16
_SMALL = 1 << 63


class Limits:
    def __init__(self, reading: dict[str, Any]) -> None:
        self.depth: int = reading["maxDepth"]
        self.text: int = reading["maxStrLen"]
        self.elements: int = reading["maxCollSize"]
        self.fields: int = reading["maxFields"]
        self.nodes: int = reading["maxRenderNodes"]


def _common(value: Any, longest: int) -> Node | None:
    """The short way for most of what a tree holds."""
    cls = type(value)
    if cls is str:
        return {"k": "s", "t": "str", "x": True, "v": value} if len(value) <= longest else None
    if cls is int:
        return {"k": "p", "t": "int", "v": str(value)} if -_SMALL < value < _SMALL else None
    if cls is float or cls is bool:
        return {"k": "p", "t": cls.__name__, "v": repr(value)}
    if value is None:
        return {"k": "n", "t": "NoneType", "v": "None"}
    if value is NotRun:
        return {"k": "u", "t": "property", "v": "<property, not run>"}
    return None


def tree(value: Any, limits: Limits, shallow: bool = False) -> Node:
    """With shallow, an object shows only its direct fields."""
    return _common(value, limits.text) or _Builder(limits).build(value, shallow)


def secret_values(view: object, start: int, count: int) -> list[bool]:
    """Which of a dict's values() are under a secret's name, which the view does not show."""
    owner = viewed(view)
    return [names_secret(key) for key, _ in shape_of(owner).part(owner, start, count)]


def _as_in_other_runtimes(fields: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """An exception shows a message and a cause, unless it has other fields of those names."""
    (_, args), rest = fields[0], fields[1:]
    own = dict(rest)
    if "cause" not in own:
        rest = [("cause" if name == "__cause__" else name, member) for name, member in rest]
    if len(args) == 1 and type(args[0]) is str and own.get("message", args[0]) is args[0]:
        return rest if "message" in own else [("message", args[0]), *rest]
    return [fields[0], *rest] if args else rest


class _Builder:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.nodes_left = limits.nodes - 1
        self.text_left = _MAX_TEXT
        self.next_level: list[tuple[Node, Any, tuple[int, ...]]] = []

    def build(self, value: Any, shallow: bool) -> Node:
        root = self._child(value, ())
        depth, deepest = 0, self.limits.depth
        while self.next_level:
            level, self.next_level = self.next_level, []
            for node, member, ancestors in level:
                try:
                    self._fill(node, member, ancestors, depth < deepest and self.nodes_left > 0)
                except Changing as why:
                    node.update(k="u", m=str(why))
            if shallow and root["k"] == "o":
                deepest = 1
            depth += 1
        return root

    def _child(self, value: Any, ancestors: tuple[int, ...]) -> Node:
        node = _common(value, self.limits.text if self.text_left > 0 else _SHORT_TEXT)
        if node is None:
            node = {}
            self.next_level.append((node, value, ancestors))
        else:
            self.text_left -= len(node["v"])
        return node

    def _fill(self, node: Node, value: Any, ancestors: tuple[int, ...], expand: bool) -> None:
        only_contents = type(value) is Contents
        if only_contents:
            value, ancestors = value.collection, ancestors[:-1]
        shape = shape_of(value)
        node["t"] = shape.name
        if shape.leaf and self._fill_leaf(node, value, shape):
            return
        node["i"] = identity(value)
        inner = unwrapped(value)
        if inner is not value:
            value, shape = inner, shape_of(inner)
        fields = [] if only_contents else shape.fields(value)
        if shape.is_error:
            fields = _as_in_other_runtimes(fields)
        is_collection = shape.base is not None and not fields
        if fields and shape.base is not None:
            fields.insert(0, (CONTENTS, Contents(value)))
        total = node["n"] = shape.size(value) if is_collection else len(fields)
        if id(value) in ancestors:
            node.update(k="u", z=is_collection, m="a cycle")
        elif (total and not expand) or (not total and not is_collection and shape.known.hides_state and not shape.is_error):
            node.update(k="u", z=is_collection)
        elif is_collection:
            self._fill_collection(node, value, shape, (*ancestors, id(value)))
        else:
            self._fill_object(node, fields, (*ancestors, id(value)))

    def _fill_leaf(self, node: Node, value: Any, shape: Shape) -> bool:
        assert shape.leaf
        read, base = shape.leaf
        try:
            node.update(read(value, base, self.limits.text if self.text_left > 0 else _SHORT_TEXT))
        except (AttributeError, LookupError, TypeError, ValueError):  # it is half made, so its fields say more
            return False
        self.text_left -= len(node["v"])
        return True

    def _fill_object(self, node: Node, fields: list[tuple[str, Any]], ancestors: tuple[int, ...]) -> None:
        members = []
        for name, member in fields[: min(self.limits.fields, self.nodes_left)]:
            child = self._child(member, ancestors)
            child["f"] = name[:200]
            members.append(child)
        self.nodes_left -= len(members)
        node.update(k="o", e=members)

    def _fill_collection(self, node: Node, value: Any, shape: Shape, ancestors: tuple[int, ...]) -> None:
        count = max(0, min(self.limits.elements, self.nodes_left // 2 if shape.is_map else self.nodes_left))
        part = shape.part(value, 0, count)
        if len(part) < count:
            node["n"] = len(part)  # it may have shrunk since it was measured
        if shape.is_map:
            part = [half for pair in part for half in pair]
            if shape.base is OrderedDict and not shape.keeps_own_order(value):
                node["m"] = "in the order of insertion; a move_to_end does not show"
        members = [self._child(member, ancestors) for member in part]
        if len(members) == 2 and is_secret_pair(value):
            members[1]["c"] = True
        elif shape.base is VALUES:
            for member, secret in zip(members, secret_values(value, 0, count)):
                member["c"] = secret
        self.nodes_left -= len(members)
        node.update(k="m" if shape.is_map else "a", e=members)
