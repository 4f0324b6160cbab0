"""`max(column)` over the few rows that another column's index finds."""

from typing import Any

from sqlalchemy import Integer
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class Maximum(FunctionElement[int]):
    type = Integer()
    inherit_cache = True


@compiles(Maximum)
def _plain(element: Maximum, compiler: SQLCompiler, **options: Any) -> str:
    return f"max({compiler.process(element.clauses, **options)})"


@compiles(Maximum, "postgresql")
def _unindexed(element: Maximum, compiler: SQLCompiler, **options: Any) -> str:
    """Without the sum, it walks down the column's own index until a row matches, which may be all the way."""
    return f"max({compiler.process(element.clauses, **options)} + 0)"
