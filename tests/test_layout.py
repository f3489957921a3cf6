import ast
from pathlib import Path

import pytest

import jaxexplain

ROOT = Path(jaxexplain.__file__).parent
PLAIN = ["_settings", "_budget", "_guard", "_patch", "_diagnosis"]
LAYERS = [
    *("_values", "_source", "_jax", "_replay", "_evidence", "_origins", "_numbers", "_edits"),
    *("_libraries", "_rules", "_repair", "_engine", "_report", "_hosts"),
]
ORDER = [*PLAIN, *LAYERS]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def files_of(layer):
    return sorted((ROOT / layer).rglob("*.py")) or [ROOT / f"{layer}.py"]


@pytest.mark.parametrize("layer", ORDER)
def test_imports_point_one_way(layer):
    later = set(ORDER[ORDER.index(layer) + 1 :])
    if layer == "_diagnosis":
        later.remove("_report")  # `str(diagnosis)` is the report
    upward = [
        (path.name, name)
        for path in files_of(layer)
        for name in imported_by(path)
        if name.startswith("jaxexplain.") and name.split(".")[1] in later
    ]
    assert upward == []


def test_every_module_has_its_place():
    found = {path.stem for path in ROOT.glob("_[a-z]*")}
    assert found == {*ORDER}


def test_no_rule_reads_syntax_by_itself():
    def digs(path):
        attributes = {
            n.attr for n in ast.walk(ast.parse(path.read_text())) if type(n) is ast.Attribute
        }
        return "ast" in imported_by(path) or attributes & {"node", "parents"}

    assert [path.name for path in files_of("_rules") if digs(path)] == []
