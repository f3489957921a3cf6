import sys
import textwrap

import pytest

from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding, Field
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source


def module(text):
    source = Source.of_text("<test>", textwrap.dedent(text).lstrip("\n"))
    return Site(source, source.tree, {})


def read(top, name, line):
    return next(
        s for s in top.walk(forms.Name) if (s.name, s.line) == (name, line) and not s.is_target
    )


def lines(sites):
    return sorted(site.line for site in sites)


def test_a_name_belongs_to_the_nearest_scope_that_binds_it():
    top = module("""
        x = 1
        def outer(x):
            def inner():
                return x
            return [x for x in range(x)]
        print(x)
    """)
    assert lines(Binding.of(read(top, "x", 6)).reads) == [6]
    assert Binding.of(read(top, "x", 4)).scope.name == "outer"
    assert lines(Binding.of(read(top, "x", 4)).reads) == [4, 5]
    assert Binding.of(read(top, "print", 6)) is None


@pytest.mark.parametrize(
    ("program", "line", "reaching"),
    [
        ("x = 1\nx = 2\nx", 3, [2]),
        ("x = 1\nx = x + 1", 2, [1]),
        ("x = 1\nif a:\n    x = 2\nx", 4, [1, 3]),
        ("x = 1\nfor _ in a:\n    x\n    x = 2", 3, [1, 4]),
        ("x = 1\nfor _ in a:\n    x = 2\n    x\n    x = 3", 4, [3]),
        ("x = 1\ndef f():\n    global x\n    x = 2\nx", 5, [1, 4]),
        ("x = 1\ndef f():\n    return x\nx = 2", 3, [1, 4]),
    ],
)
def test_the_stores_that_reach_a_read(program, line, reaching):
    use = read(module(program), "x", line)
    assert lines(Binding.of(use).stores_reaching(use)) == reaching


def test_changes_and_calls():
    top = module("""
        rows = []
        same = rows
        rows.append(1)
        rows[0] = 2
        first = rows[0]
        rows()
    """)
    binding = Binding(top, "rows")

    assert (lines(binding.changes), lines(binding.calls)) == ([3, 4], [6])
    assert lines(binding.reads_after(read(top, "rows", 4))) == [5, 6]


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "shelf": "LIMIT = [3]\nclass Box:\n    def __init__(self):\n        self.lid_size = 1\n",
        "by_name": "from shelf import LIMIT as most\n\nmost\n",
        "by_module": "import shelf\nLIMIT = 0\nLIMIT\nshelf.LIMIT\nshelf.Box().lid_size\n",
    }
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)
    for name in files:
        __import__(name)
    source = Source.of(str(tmp_path / "shelf.py"))
    yield Site(source, source.tree, vars(sys.modules["shelf"]))
    for name in files:
        del sys.modules[name]


def test_a_global_is_read_in_other_files_by_any_name(project):
    assert sorted(s.where for s in Binding(project, "LIMIT").reads) == [
        "by_module.py:4",
        "by_name.py:3",
    ]


def test_a_field_is_found_in_all_files(project):
    field = Field(project, "lid_size")
    assert [site.where for site in (*field.stores, *field.reads)] == [
        "shelf.py:4",
        "by_module.py:5",
    ]
