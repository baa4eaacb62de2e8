"""Holds data that came from a file to the annotations of its dataclasses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_hints: Any = cache(get_type_hints)


def check_type(value: Any, hint: Any, where: str) -> None:
    """Raises TypeError unless `value`, and all that it holds, is what its annotation says.

    A float must also be finite, an int must fit 64 bits, and a str must be one that UTF-8 can hold.
    """
    origin, args = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        # The members of a union are of different classes, so the value's own class picks one.
        member = next((each for each in args if _is_a(value, each)), args[0])
        check_type(value, member, where)
    elif not _is_a(value, hint):
        raise TypeError(f"{where} cannot be {value!r:.60}")
    elif is_dataclass(value) or hasattr(value, "_fields"):
        for name in [each.name for each in fields(value)] if is_dataclass(value) else value._fields:
            check_type(getattr(value, name), _hints(type(value))[name], f"{where}.{name}")
    elif args and isinstance(value, Mapping):
        for key, item in value.items():
            check_type(key, args[0], f"a key of {where}")
            check_type(item, args[1], f"{where}[{key!r}]")
    elif args and origin is not Literal:
        hints = args if origin is tuple and args[-1] is not ... else args[:1] * len(value)
        if len(hints) != len(value):
            raise TypeError(f"{where} cannot have {len(value)} items")
        for i, (item, each) in enumerate(zip(value, hints, strict=True)):
            check_type(item, each, f"{where}[{i}]")


def _is_a(value: Any, hint: Any) -> bool:
    """Without looking at what the value holds."""
    origin = get_origin(hint) or hint
    if origin in (int, float) and type(value) is int:
        return abs(value) < (2**63 if origin is int else 1e300)
    if origin is float:
        return isinstance(value, float) and math.isfinite(value)
    if origin is str:
        return isinstance(value, str) and value.encode(errors="replace").decode() == value
    if origin in (tuple, Sequence):
        return isinstance(value, tuple | list)
    if origin is Literal:
        return value in get_args(hint)
    return origin is Any or (origin is not int and isinstance(value, origin))
