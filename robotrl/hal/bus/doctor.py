"""The checks that `doctor` makes on a servo bus. They write nothing."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from statistics import median

from robotrl.body.description import Body
from robotrl.hal.bus import gains, survey, torque
from robotrl.hal.bus.bus import Bus, id_list
from robotrl.hal.bus.codec import Register
from robotrl.hal.bus.encoders import EncoderMap
from robotrl.hal.bus.family import Family, InferredLoad, SupplyCurrent
from robotrl.hal.guard import COOL_TEMPERATURE_C, tilt_finding
from robotrl.hal.marker import served_twin
from robotrl.hal.robot import Telemetry
from robotrl.hal.setup import Finding, absence_findings, battery_finding
from robotrl.hal.streaming import TICK_S

_ALL_IDS = range(253)
_ROUND_TRIPS = 20
_MOST_LOSS = 0.1
_HELD_BACK_S = 0.012  # a bare read is under 4 ms, unless a 16 ms latency timer holds it
_WAIT_S = 0.25


def examine(family: Family, body: Body, port: str) -> Iterator[Finding]:
    with closing(Bus(family, port, body.baud)) as bus:
        bus.open()
        models, findings = survey.scan(bus, body)
        if served_twin(port):
            yield Finding("handshake", "a served twin")
        yield from findings
        if len(models) < len(body.wired) and findings[0].topic != "round trip":
            yield from _other_servos(bus, body, models)
        if not models:
            return
        yield from _models(family, body, models)
        if mix := survey.firmware_mix(bus, body, models):
            yield mix
            bus.loss_hint = "The mix of firmware may also be the cause."
        yield from list(survey.settings(bus, body, models)) or [Finding("settings", "in order")]
        yield from gains.findings(bus, body, models)
        plan = survey.plan_reads(bus, body, models)
        yield survey.timing(bus, plan.wire_s)
        yield _feedback(plan)
        yield from _link(bus, models, plan.span)
        calibrated = [j.wiring.channel for j in body.wired if j.wiring.calibrated]
        if known := [servo for servo in calibrated if servo in models]:
            yield from survey.reach(body, family, survey.travel(bus, known))
        yield from _health(bus, body, models)
        yield from absence_findings(body, ["battery", *["power"] * _reads(plan, InferredLoad)])


def _other_servos(bus: Bus, body: Body, found: Collection[int]) -> Iterator[Finding]:
    """Look for the missing servos at other IDs and other baud rates."""
    servos = EncoderMap(body).servos
    if others := bus.read_each(bus.family.model, [n for n in _ALL_IDS if n not in servos]):
        yield Finding("other servos", f"{id_list(others)}, not in the robot file")
    if found:  # or else the scan has tried the other rates
        wanted = {survey.FACTORY_ID, *servos} - (set(found) - {survey.FACTORY_ID})
        for baud, others_there in survey.at_other_bauds(bus, wanted):
            yield Finding("other servos", f"{id_list(others_there)}, at {baud} baud")


def _models(family: Family, body: Body, models: Mapping[int, int]) -> Iterator[Finding]:
    """Compare each joint's servo with the file's, if it is one that a file can name."""
    wrong: dict[tuple[str, str], list[int]] = {}
    for joint, servo in zip(body.joints, body.servos, strict=True):
        name = family.catalogue.get(models.get(joint.wiring.channel, 0), servo.model)
        if name != servo.model:
            wrong.setdefault((name, servo.model), []).append(joint.wiring.channel)
    for (name, expected), servos in wrong.items():
        line = f"`model: {name}` under `servo`"
        if len(servos) < len(models) or any(joint.servo for joint in body.joints):
            line = f"`servo: {name}` in each such joint"
        yield Finding(
            "models",
            f"{name} at {survey.servo_names(body, servos)}, but the robot file says {expected}",
            f"Gaits are sized by the servo's torque and speed. Write {line}.",
        )
    if not wrong:
        names = {family.catalogue.get(model, f"model {model}") for model in models.values()}
        yield Finding("models", ", ".join(sorted(names)))


def _reads(plan: survey.ReadPlan, blind: type) -> bool:
    """Whether every servo gives feedback, and of another kind than this."""
    return bool(plan.feedback) and blind not in map(type, plan.feedback.values())


def _feedback(plan: survey.ReadPlan) -> Finding:
    power, load = (
        "read from the servos" if _reads(plan, blind) else "estimated"
        for blind in (InferredLoad, SupplyCurrent)
    )
    return Finding("current", f"power is {power}; load is {load}")


def _link(bus: Bus, servos: Collection[int], span: Register) -> Iterator[Finding]:
    family, first, times_s, answers = bus.family, [min(servos)], [], 0
    for _ in range(_ROUND_TRIPS):
        bus.drain()
        start = time.perf_counter()
        bus.request_all(family.torque, first)
        if bus.listen(family.torque, first, _WAIT_S):
            times_s.append(time.perf_counter() - start)
        bus.request_all(span, servos)
        answers += len(bus.listen(span, servos, _WAIT_S))
        if not (times_s or answers):
            update = f"Check the cables, and update the servos' firmware with {family.tool}."
            yield Finding("link", "the servos answer one by one, but not a sync read", update)
            return
    if times_s:
        yield _round_trip(median(times_s))
    loss = 1 - answers / _ROUND_TRIPS / len(servos)
    echo = "; the adapter echoes, which is allowed for" if bus.echoes else ""
    remedy = f"Use shorter servo cables, and check their plugs. {bus.loss_hint}".rstrip()
    yield Finding(
        "link", f"{loss:.0%} of readings lost{echo}", remedy if loss > _MOST_LOSS else None
    )


def _round_trip(seconds: float) -> Finding:
    if seconds > 2 * TICK_S:
        return survey.slow_round_trip(seconds)
    detail = f"median {1000 * seconds:.1f} ms"
    if seconds > _HELD_BACK_S:
        detail += ", so readings come a tick late; a latency timer of 1 ms would cure that"
    return Finding("round trip", detail)


def _health(bus: Bus, body: Body, servos: Collection[int]) -> Iterator[Finding]:
    states = bus.states(servos)
    readings = Telemetry(0, battery_v=median(state.volts for state in states.values()))
    yield battery_finding(body, readings)
    hottest = max(servos, key=lambda servo: states[servo].temperature_c)
    heat_c = states[hottest].temperature_c
    yield Finding(
        "temperature",
        f"at most {heat_c} C, in {survey.servo_names(body, [hottest])}",
        "Let it cool." if heat_c > COOL_TEMPERATURE_C else None,
    )
    faults = bus.faults(states)
    for servo, fault in faults:
        yield Finding.of("alarm", torque.alarm(body, servo, fault))
    flagged = {servo for servo, state in states.items() if state.status}
    warned = flagged - {servo for servo, _ in faults}
    if bus.family.voltage_warning and warned:
        detail = f"set in {id_list(warned)}, as is usual on a charged battery; they keep running"
        yield Finding("voltage flag", detail)
    if driven := [servo for servo, on in bus.values(bus.family.torque, servos).items() if on]:
        remedy = (
            "A program left them driven, and they warm up. Hold the robot and switch the servo "
            "power off, or run `robotrl walk`, which relaxes them."
        )
        yield Finding("torque", f"on in {id_list(driven)}", remedy)
    yield tilt_finding(readings)
