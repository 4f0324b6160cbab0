"""The tests' own layout."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_file_imports_a_test_file():
    found = []
    for path in (*ROOT.glob("tests/**/*.py"), *ROOT.glob("bench/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(one.name for one in node.names)]
                if any(part.startswith("test_") for name in names for part in name.split(".")):
                    found.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert found == [], "what two files share goes in tests/support"
