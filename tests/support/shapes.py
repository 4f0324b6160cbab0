"""Checks a reply against its declared shape. Pydantic cannot read `typing.TypedDict` before Python 3.12."""

from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

fields = cache(get_type_hints)
# As JSON sees them.
_ALIKE = {float: (int, float), list: (list, tuple)}


def misfits(value, shape, where):
    """Each place at which the value is not what the shape says."""
    kind, inner = get_origin(shape) or shape, get_args(shape)
    if shape is Any:
        return
    if kind in (Union, UnionType):
        found = [list(misfits(value, one, where)) for one in inner]
        yield from found[0] if all(found) else ()
    elif type(value) not in _ALIKE.get(kind, (dict if is_typeddict(kind) else kind,)):
        yield f"{where} is {type(value).__name__}"
    elif is_typeddict(shape):
        yield from (f"{where}.{name} is missing" for name in sorted(shape.__required_keys__ - value.keys()))
        for name, item in value.items():
            if name not in fields(shape):
                yield f"{where}.{name} is not declared"
            elif type(item) is not fields(shape)[name]:
                yield from misfits(item, fields(shape)[name], f"{where}.{name}")
    elif inner:
        for item in value.values() if kind is dict else value:
            yield from misfits(item, inner[-1], f"{where}[]")
