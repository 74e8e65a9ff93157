"""Every kind of run names functions that exist."""

from pkgutil import resolve_name
from typing import get_args

import pytest

from robotrl.bench.journal.specs import Spec


@pytest.mark.parametrize("kind", get_args(get_args(Spec)[0]))
def test_a_kind_names_only_functions_that_exist(kind):
    optional = filter(None, [kind.resumed_plan, kind.require_trials, kind.last_write])
    for name in (kind.summary, kind.ending, kind.is_finished, *optional):
        assert callable(resolve_name(name))
