"""Seeded programs over Python's statements: what the replay calls known has to be what it was."""

import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from truth import outcome_of

START = """\
import contextlib, copy, dataclasses, operator, os
import numpy as np
@dataclasses.dataclass
class Box:
    size: int = 2
    def grow(self):
        self.size += 1
        return self.size
yes, no = os.sep != "", os.sep == ""  # which the replay cannot tell
a, b, c = 1, 2, 3
rows, table, box = [1, 2], {"p": 1, "q": 2}, Box()
other, spare = rows, Box(5)
def bump():
    global a
    a += 1
    return a
def push(into, item=7):
    into.append(item)
def counter():
    count = 0
    def step():
        nonlocal count
        count += 1
        return count
    return step
tick = counter()
def items():
    for i in range(3):
        yield bump() + i
"""
END = "1 / 0, a, b, c, rows, other, table, box, spare\n"

names = st.sampled_from("abc")
keys = st.sampled_from(["'p'", "'q'", "'r'"])
lists, boxes = st.sampled_from(["rows", "other"]), st.sampled_from(["box", "spare"])


def filled(template, *parts):
    def fill(drawn):
        return template.format(*drawn)

    return st.tuples(*parts).map(fill)


plain = st.one_of(names, st.integers(0, 4).map(str))
numbers = st.one_of(
    plain,
    filled("({} + {}) % 7", plain, plain),
    filled("len({})", lists | st.just("table")),
    filled("{}.size", boxes),
    filled("{}.grow()", boxes),
    filled("table.get({}, {})", keys, plain),
    filled("sum({})", lists),
    filled("({} if yes else {})", plain, plain),
    filled("({} or bump())", plain),
    filled("({} := {})", names, plain),
    filled("np.zeros(({} % 5, 2)).size", plain),
    filled("len([x for x in {} if x > {}])", lists, plain),
    st.sampled_from(["bump()", "tick()", "next(items())", "sum(items())", "operator.call(bump)"]),
)
tests = st.one_of(
    st.sampled_from(["yes", "no", "rows", "not table"]),
    filled("{} < {}", plain, numbers),
    filled("{} in table", keys),
)
simple = st.one_of(
    filled("{} = {}", names, numbers),
    filled("{} += {}", names, numbers),
    filled("{} = {}, {}", st.sampled_from(["a, b", "c, a"]), numbers, numbers),
    filled("{}.append({})", lists, numbers),
    filled("{} += [{}]", lists, plain),
    filled("{0} = {0} + [{1}]", lists, plain),
    filled("{} = {}", lists, st.sampled_from(["rows", "other", "list(rows)", "rows[1:]", "[]"])),
    filled("{} = rows if {} else [0]", lists, tests),
    filled("{}[:1] = []", lists),
    filled("del {}[:1]", lists),
    filled("{0} and {0}.pop()", lists),
    filled("{}.{}()", lists, st.sampled_from(["sort", "reverse", "clear"])),
    filled("{}({})", st.sampled_from(["push", "(lambda x: push(x))"]), lists),
    filled("operator.call(push, {})", lists),
    filled("table[{}] = {}", keys, numbers),
    filled("table.pop({}, None)", keys),
    filled("table.setdefault({}, {})", keys, plain),
    filled("table.update(r={})", numbers),
    filled("table |= {{{}: {}}}", keys, plain),
    filled("if {0} in table:\n    del table[{0}]", keys),
    filled("operator.setitem(table, {}, {})", keys, plain),
    filled("{}.size = {}", boxes, numbers),
    filled("setattr({}, 'size', {})", boxes, plain),
    filled("vars({})['size'] = {}", boxes, plain),
    filled("{} = {}", boxes, st.sampled_from(["box", "spare", "copy.copy(box)", "Box(b)"])),
    filled("{0} = dataclasses.replace({0}, size={1})", boxes, numbers),
    filled("list(map(lambda x: {}, range(2)))", st.sampled_from(["bump()", "push(rows)"])),
)


def block(statements):
    return st.lists(statements, min_size=1, max_size=3).map(
        lambda lines: textwrap.indent("\n".join(lines), "    ")
    )


def compound(inner):
    body = block(inner)
    jump = filled("    if {}:\n        {}", tests, st.sampled_from(["break", "continue"]))
    wholes = st.sampled_from(["range(3)", "range(50)", "range(0)", "rows[:3]", "items()", "[4, 5]"])
    failing = st.sampled_from(["table['r']", "int(os.sep)", "rows[2]", "pass"])
    return st.one_of(
        filled("if {}:\n{}", tests, body),
        filled("if {}:\n{}\nelse:\n{}", tests, body, body),
        filled("for {} in {}:\n{}", names, wholes, body),
        filled("for i in {}:\n{}\n{}\nelse:\n{}", wholes, jump, body, body),
        filled("for i in range(50):\n{}\n    if i == {}:\n        break", body, st.integers(0, 45)),
        filled("while tick() % 4:\n    {} += 1", names),
        filled("try:\n{}\n    {}\n{}\nexcept Exception:\n{}", body, failing, body, body),
        filled("try:\n{}\nfinally:\n{}", body, body),
        filled("with contextlib.suppress(Exception):\n    {}\n{}", failing, body),
        filled(
            "match {}:\n  case 1 | 2:\n{}\n  case {} if no:\n{}\n  case _:\n{}",
            *(plain, body, names, body, body),
        ),
    )


programs = st.lists(st.recursive(simple, compound, max_leaves=4), min_size=1, max_size=5)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(
    max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(programs)
def test_no_value_is_wrong_and_nothing_that_runs_is_refused(tmp_path, statements):
    path = tmp_path / "main.py"
    path.write_text(START + "\n".join(statements) + "\n" + END)
    outcome = outcome_of(path)
    assert outcome.wrong == []
    assert {*outcome.refused} <= {outcome.raised}
