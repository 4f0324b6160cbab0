"""Column types that PostgreSQL stores in its own way. On SQLite they are plain text and bytes."""

import hashlib
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Dialect, LargeBinary, String, TypeDecorator, func, type_coerce
from sqlalchemy.types import UserDefinedType

# A row of an index holds about 2,700 bytes, and may have two keys. A character takes up to four.
_LONGEST_KEY = 300
_HASH = 32


class _Key(TypeDecorator[str]):
    """The end of a long one gives way to a hash, so that equal keys stay equal and others apart."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or len(value) <= _LONGEST_KEY:
            return value
        return value[: _LONGEST_KEY - _HASH] + hashlib.sha256(value.encode()).hexdigest()[:_HASH]


class _Sent(TypeDecorator[bytes]):
    """What `vector_send` gives: four bytes of header, then big-endian floats."""

    impl = LargeBinary
    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and np.frombuffer(value, ">f4", offset=4).astype(np.float32).tobytes()


class _Vector(UserDefinedType[bytes]):
    """pgvector's type, read and written as the bytes of 32-bit floats."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"

    def bind_processor(self, dialect: Dialect) -> Any:
        return vector_text

    def column_expression(self, column: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return type_coerce(func.vector_send(column), _Sent())


def vector_text(vector: bytes) -> str:
    """Nine digits give each float back exactly."""
    values = np.frombuffer(vector, np.float32).tolist()
    return f"[{','.join(['%.9g'] * len(values))}]" % tuple(values)


# Indexed text of any length, which is compared but is not the only copy.
KEY: Any = String().with_variant(_Key(), "postgresql")
VECTOR: Any = LargeBinary().with_variant(_Vector(), "postgresql")
