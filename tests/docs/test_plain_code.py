"""An assignment expression is only ever a whole condition, or its plain negation or comparison."""

import ast
from pathlib import Path

import pytest

import robotrl

SOURCE = Path(robotrl.__file__).parent


def hidden_assignments(code):
    nodes, plain = list(ast.walk(ast.parse(code))), set()
    conditions = [node.test for node in nodes if isinstance(node, ast.If | ast.While)]
    conditions += [test for n in nodes if isinstance(n, ast.comprehension) for test in n.ifs]
    for test in conditions:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test = test.operand
        plain.update([test.left, *test.comparators] if isinstance(test, ast.Compare) else [test])
    return [node.lineno for node in nodes if isinstance(node, ast.NamedExpr) and node not in plain]


@pytest.mark.parametrize("code", ["f(a := 1)", "b[a := 1]", "if b and (a := 1): pass"])
def test_a_hidden_assignment_is_found(code):
    assert hidden_assignments(code) == [1]


def test_the_source_hides_no_assignment():
    texts = {p.relative_to(SOURCE).as_posix(): p.read_text("utf-8") for p in SOURCE.rglob("*.py")}
    found = {name: hidden_assignments(text) for name, text in texts.items() if ":=" in text}
    assert not {name: lines for name, lines in found.items() if lines}
