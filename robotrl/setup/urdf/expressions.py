"""Works out xacro's expressions: arithmetic, text and look-ups, without Python's `eval`."""

import ast
import math
from collections.abc import Callable, Mapping
from typing import Any

import simpleeval

_MOST_ITEMS = 10_000
_COSTLY = ("comb", "factorial", "lcm", "perm", "prod")  # on integers of any size
_METHODS = {
    str: ("endswith", "find", "join", "lower", "replace", "split", "startswith", "strip", "upper"),
    list: ("append", "count", "index", "pop"),
    dict: ("get", "items", "keys", "values"),
}


def _range(*ends: int) -> list[int]:
    numbers = range(*ends)
    if len(numbers) > _MOST_ITEMS:
        raise ValueError(f"a range is over the limit of {_MOST_ITEMS} numbers")
    return list(numbers)


def _power(base: float, exponent: float) -> float:
    math.pow(base, exponent)  # overflows at once where integers would grow without end
    result: float = base**exponent
    return result


MATH = {k: v for k, v in vars(math).items() if not k.startswith("_") and k not in _COSTLY}
_PURE: list[Callable[..., Any]] = [abs, all, any, bool, dict, divmod, enumerate, float, int, len]
_PURE += [list, map, max, min, reversed, round, sorted, str, sum, tuple, zip]
BUILT_INS = {function.__name__: function for function in _PURE} | {"range": _range}


class _Evaluator(simpleeval.EvalWithCompoundTypes):  # type: ignore[misc]
    def _eval_attribute(self, node: ast.Attribute) -> Any:
        """A dot reaches a namespace's or YAML file's entry, or one of a few methods."""
        owner = self._eval(node.value)
        if isinstance(owner, dict) and node.attr in owner:
            return owner[node.attr]
        if any(isinstance(owner, kind) and node.attr in names for kind, names in _METHODS.items()):
            return getattr(owner, node.attr)
        raise ValueError(f"'.{node.attr}' is not available")


def evaluate(expression: str, symbols: Mapping[str, Any], functions: Mapping[str, Any]) -> Any:
    operators = simpleeval.DEFAULT_OPERATORS | {ast.Pow: _power}
    tree = ast.parse(expression.strip(), mode="eval")
    return _Evaluator(operators, dict(functions), symbols).eval(expression, tree.body)
