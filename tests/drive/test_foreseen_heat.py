from robotrl.bench.operator import Operator
from robotrl.driving.command import load_gaits
from robotrl.runs.options import describe_bench


def test_on_a_port_a_sets_heat_is_taken_as_more_than_the_nominal_twins(gait_set, set_file):
    assert {anchor.servo_heat for anchor in gait_set.anchors} == {None}
    setup = describe_bench(port="COM7")
    for anchor in load_gaits(setup, set_file, Operator()).anchors:
        assert anchor.servo_heat > setup.forecast.effort(anchor.cycle)["servo_heat"] > 0.2
