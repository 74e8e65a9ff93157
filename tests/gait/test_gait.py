import ast
import copy
import json
import pickle
from pathlib import Path

import pytest
import yaml

import robotrl
from robotrl.gait.gait import Gait
from robotrl.gait.traits import USUAL_LENGTHS
from tests.support import space_of

SPACE = space_of("quad12")
# The same word, for something else: an axis, a knee's way, a column, or a table's own period.
HOMONYMS = {
    "forward": ("body/", "setup/", "driving/ui/view.py", "driving/control/script.py"),
    "period_s": ("ui/fit.py",),
}


def test_no_file_outside_the_gait_package_spells_a_parameter():
    package = Path(robotrl.__file__).parent
    files = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    spelt = [
        f"{name}:{node.lineno}: {node.value}"
        for name, path in files.items()
        if not name.startswith("gait/")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in USUAL_LENGTHS
        if not name.startswith(HOMONYMS.get(node.value, ()))
    ]
    assert files and not spelt


def test_a_gait_is_frozen_and_can_be_a_key():
    gait = SPACE.family.start
    with pytest.raises(TypeError, match="frozen"):
        gait["duty"] = 0.5
    changed = gait
    changed |= {"duty": 0.5}
    assert type(changed) is Gait and gait["duty"] != 0.5
    assert {gait: 1, changed: 2}[pickle.loads(pickle.dumps(gait))] == 1
    assert "forward" not in gait and gait.direction == 1 == -gait.reversed().direction


def test_a_script_may_treat_gaits_as_its_own_dicts():
    run = robotrl.tune(trials=1, check_pairs=0, walk_s=1)
    for gait in run.gait, run.trials[0].gait:
        plain = dict(gait)
        assert len(plain) == 12 and gait == plain == copy.deepcopy(gait)
        assert json.loads(json.dumps(gait)) == yaml.safe_load(yaml.safe_dump(gait)) == plain
        assert pickle.loads(pickle.dumps(gait)) == plain
        gait["duty"] = 0.5
        assert gait == plain | {"duty": 0.5}
    assert run.trials[1].gait["duty"] != 0.5


def test_traits_keep_their_meaning_within_wider_bounds():
    wider, duty = SPACE.within({"duty": (0.15, 0.95)}), SPACE.names.index("duty")
    assert wider.lengths[duty] == pytest.approx(SPACE.lengths[duty] / 2)
    assert wider.fall_log_odds[duty] == pytest.approx(SPACE.fall_log_odds[duty] * 2)
