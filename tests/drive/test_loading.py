from robotrl.bench.operator import Operator
from robotrl.driving.command import load_gaits
from robotrl.runs.options import describe_bench


def test_another_robots_set_is_named_before_it_is_driven(set_file):
    setup, operator, said = describe_bench(), Operator(), []
    operator.warn = said.append
    load_gaits(setup, set_file, operator)
    assert not said
    set_file.write_text(set_file.read_text().replace("quad12", "rex"))
    load_gaits(setup, set_file, operator)
    assert "measured on rex, not quad12" in said[0]
