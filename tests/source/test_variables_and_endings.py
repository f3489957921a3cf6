import functools
import textwrap

import pytest

from jaxexplain._source import forms
from jaxexplain._source.endings import definitions_run_by, open_ends
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source
from jaxexplain._source.variables import (
    is_filled_later,
    is_renewed,
    reads_like,
    reads_of_part,
)
from jaxexplain._values.trees import Key


def first(text, kind, code=None):
    source = Source.of_text("<test>", textwrap.dedent(text))
    found = Site(source, source.tree, {}).walk(kind)
    return next(site for site in found if code in (None, site.code) and not site.is_target)


@pytest.mark.parametrize(
    ("later", "expected"), [("g(d['a'])", True), ("g(d['b'])", False), ("lambda d: d['a']", False)]
)
def test_an_item_is_read_again_only_under_the_same_key(later, expected):
    reads = reads_like(first(f"d = {{}}\nf(d['a'])\n{later}", forms.Subscript))
    assert (len(reads) > 1) is expected


def test_a_variable_of_the_same_name_elsewhere_does_not_fill_it():
    assert is_filled_later(first("rows = make()\nrows[0] = 1", forms.Call))
    assert not is_filled_later(first("rows = make()\ndef f(rows): rows[0] = 1", forms.Call))


def test_a_statement_renews_what_it_reads_and_assigns():
    assert is_renewed(first("a, b = f(a)", forms.Name, "a"))
    assert not is_renewed(first("c, b = f(a)", forms.Name, "a"))


def test_a_part_is_read_through_an_alias_and_with_what_holds_it():
    text = """
        def f(tree):
            inner = tree["a"]
            return inner["b"] + inner["c"] + tree["d"] + g(tree)
    """
    function = first(text, forms.Function)
    reads = reads_of_part(function, "tree", [Key("a"), Key("b")])
    assert sorted(read.code for read in reads) == ['inner["b"]', "tree"]
    assert reads_of_part(function, "other", []) is None


@pytest.mark.parametrize(
    ("body", "ends"),
    [
        ("x + 1", ["x + 1"]),
        ("if x: return 1\n    else: y = 2", ["y = 2"]),
        ("if x: return\n    y = 2", []),
        ("yield x", []),
        ("raise x", []),
    ],
)
def test_open_ends(body, ends):
    function = first(f"def f(x):\n    {body}", forms.Function)
    assert [end.code for end in open_ends(function)] == ends


def test_the_wrappers_of_decorators_come_before_the_function():
    def decorate(function):
        @functools.wraps(function)
        def wrapper():
            function()

        return wrapper

    @decorate
    @decorate
    def inner():
        return 1

    found = definitions_run_by(inner, first("x", forms.Name))
    assert [definition.name for definition in found] == ["wrapper", "wrapper", "inner"]
