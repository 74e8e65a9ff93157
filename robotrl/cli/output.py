"""How commands meet the user: the operator while they run, and the result at the end."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any

from robotrl.ui.text import printable, wrapped

if TYPE_CHECKING:
    from robotrl.bench.operator import Operator


def operator(as_json: bool, live: bool = True, has_keys: bool = True) -> "Operator":
    """The live view on a terminal, and otherwise plain lines."""
    from rich.console import Console

    from robotrl.ui.lines import LineOperator

    console = Console(stderr=as_json)
    if not (live and console.file.isatty() and console.is_interactive):
        return LineOperator(sys.stderr if as_json else sys.stdout)
    from robotrl.ui.live.operator import LiveOperator

    return LiveOperator(console, has_keys and sys.stdin is not None and sys.stdin.isatty())


def guarding_stdout(as_json: bool) -> AbstractContextManager[object]:
    """Sends what the user's own code prints to stderr, if stdout is kept for JSON."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_stopped(hint: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(printable(f"\nStopped. {hint}"), file=sys.stderr)


def print_result(as_json: bool, facts: Mapping[str, Any], lines: Iterable[str]) -> None:
    stream = sys.stderr if as_json else sys.stdout
    print(wrapped(printable("\n".join(lines)), stream), file=stream)
    if as_json:
        print(json.dumps(facts))
