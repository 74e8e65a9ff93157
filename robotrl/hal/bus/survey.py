"""Read-only checks that a bus has the robot file's servos, set up to be driven."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from robotrl.body.description import Body
from robotrl.errors import RobotError
from robotrl.hal.bus.bus import BITS_PER_BYTE, Bus, id_list
from robotrl.hal.bus.codec import Register
from robotrl.hal.bus.encoders import EncoderMap
from robotrl.hal.bus.family import STEPS_PER_TURN, Family, Feedback
from robotrl.hal.setup import Finding
from robotrl.hal.streaming import TICK_S

FACTORY_ID = 1
_USUAL_BAUD = 1_000_000
_MOST_WIRE_S = 0.8 * TICK_S  # leaves room for jitter, or one tick would talk over the last
_REPLY_DELAY_UNIT_S = 2e-6
_MOST_ROUND_TRIP_S = 0.2  # beyond this, reads would give up on answers that are on their way
_TIMINGS = 3  # so that one stall of the computer is not blamed on the adapter
_MOST_HOMING_OFFSET = 1024  # a larger one is ignored in position control


class ReadPlan(NamedTuple):
    """The registers that each tick reads, and how to interpret them."""

    span: Register
    wire_s: float  # for which a pose and these readings hold the wire
    feedback: Mapping[int, Feedback]  # by servo; empty if the span leaves the current out


def require(port: str, findings: Iterable[Finding]) -> None:
    """Raise every problem at once."""
    if problems := [f"{port}: {f.detail}. {f.remedy}" for f in findings if f.remedy]:
        raise RobotError("\n".join(problems))


def servo_names(body: Body, servos: Collection[int]) -> str:
    if len(servos) > 3:
        return id_list(servos)
    named = (j for j in body.wired if j.wiring.channel in servos)
    return ", ".join(f"ID {joint.wiring.channel} ({joint.name})" for joint in named)


def scan(bus: Bus, body: Body) -> tuple[dict[int, int], list[Finding]]:
    """Return the model number of each usable servo, and findings on the others."""
    family, servos = bus.family, EncoderMap(body).servos
    stray_before = bus.stray_bytes
    if late_s := _lateness_s(bus, servos):
        return {}, [slow_round_trip(late_s)]
    replies = bus.read_each(family.model, servos)
    replies |= bus.read_each(family.model, [servo for servo in servos if servo not in replies])
    shared = [] if replies else _garbled(bus, [FACTORY_ID], stray_before)
    if shared:
        return {}, [_shared_id(family, shared)]
    if not replies:
        return {}, [_no_answer(bus, servos)]
    models = {servo: bus.codec.unpack(reply.data) for servo, reply in replies.items()}
    findings = []
    if foreign := {servo for servo, model in models.items() if model not in family.models}:
        detail = f"{servo_names(body, foreign)} is model {models[min(foreign)]}"
        remedy = f"This driver knows only the registers of {family.name} servos. Fit one of those."
        findings.append(Finding("models", detail, remedy))
    usable = [servo for servo in models if servo not in foreign]
    # Two servos of one ID give the same model number in unison, but not the same position.
    answering = bus.read_each(family.state, usable)
    doubtful = [servo for servo in servos if servo not in answering and servo not in foreign]
    if shared := _garbled(bus, doubtful, stray_before):
        findings.append(_shared_id(family, shared))
    if missing := [servo for servo in servos if servo not in models and servo not in shared]:
        remedy = (
            "Check the servo cables. If they are sound, the servo has another ID or baud rate: "
            f"set those with {family.tool}, or correct `channel` in the robot file."
        )
        findings.append(Finding("IDs", f"no answer from {servo_names(body, missing)}", remedy))
    findings = findings or [Finding("IDs", f"all {len(servos)} servos answer")]
    return {servo: models[servo] for servo in usable if servo not in shared}, findings


def slow_round_trip(seconds: float) -> Finding:
    remedy = "Plug the adapter in without a hub, and set its latency timer to 1 ms."
    return Finding("round trip", f"an answer takes {1000 * seconds:.0f} ms", remedy)


def firmware_mix(bus: Bus, body: Body, models: Mapping[int, int]) -> Finding | None:
    """Report servos of one model with different firmware, where that can spoil replies."""
    family = bus.family
    if family.mixes_firmware:
        return None
    replies = bus.require(family.firmware, models)
    versions = {servo: ".".join(map(str, reply.data)) for servo, reply in replies.items()}
    if len({(models[servo], versions[servo]) for servo in models}) == len(set(models.values())):
        return None
    detail = " and ".join(
        f"{version} on {servo_names(body, [s for s in versions if versions[s] == version])}"
        for version in dict.fromkeys(versions.values())
    )
    remedy = f"That can spoil their answers. Update them all to the newest with {family.tool}."
    return Finding("versions", f"firmware {detail}", remedy)


def at_other_bauds(bus: Bus, servos: Collection[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each other baud rate at which some of these servos answer, with their IDs."""
    own = bus.baud
    for baud in bus.family.bauds:
        if baud != own:
            try:
                bus.open(baud)
            except RobotError:  # the adapter cannot do this rate
                found = []
            else:
                found = sorted(bus.read_each(bus.family.model, servos))
            bus.open(own)
            if found:
                yield baud, found


def settings(bus: Bus, body: Body, servos: Collection[int]) -> Iterator[Finding]:
    for setting in bus.family.settings:
        values = bus.values(setting.register, servos)
        if wrong := [servo for servo, value in values.items() if value not in setting.allowed]:
            detail = f"{setting.name} is {values[wrong[0]]} on {servo_names(body, wrong)}"
            yield Finding(
                "settings", detail, f"Set it to {setting.wanted}, with {bus.family.tool}."
            )


def plan_reads(bus: Bus, body: Body, models: Mapping[int, int]) -> ReadPlan:
    """Choose the span to read: with the current, if every servo gives one and there is time."""
    family, codec, everyone = bus.family, bus.codec, EncoderMap(body).servos
    delays = bus.values(family.reply_delay, models).values() if family.reply_delay else [0]

    def wire_s(span: Register) -> float:
        size = len(codec.encode(codec.sync_write(family.goal, dict.fromkeys(everyone, 0))))
        size += len(codec.encode(codec.sync_read(span, everyone)))
        size += len(everyone) * codec.reply_bytes(span)
        return size * BITS_PER_BYTE / bus.baud + _REPLY_DELAY_UNIT_S * sum(delays)

    if wire_s(family.full_state) <= _MOST_WIRE_S and _all_give_feedback(bus, models):
        feedback = {servo: family.feedback[model] for servo, model in models.items()}
        return ReadPlan(family.full_state, wire_s(family.full_state), feedback)
    return ReadPlan(family.state, wire_s(family.state), {})


def _all_give_feedback(bus: Bus, models: Mapping[int, int]) -> bool:
    if bus.family.no_current_flag:
        register, mask = bus.family.no_current_flag
        if any(flags & mask for flags in bus.values(register, models).values()):
            return False
    return all(model in bus.family.feedback for model in models.values())


def timing(bus: Bus, wire_s: float) -> Finding:
    family = bus.family
    detail = f"a pose and its readings take {1000 * wire_s:.1f} ms at {bus.baud} baud"
    if wire_s <= _MOST_WIRE_S:
        return Finding("baud rate", detail)
    change = (
        "Return Delay Time to 0"
        if family.reply_delay and bus.baud >= _USUAL_BAUD
        else f"baud rate to {_USUAL_BAUD}, as well as `baud` in the robot file,"
    )
    remedy = (
        f"That must be under {1000 * _MOST_WIRE_S:.0f} ms for {1 / TICK_S:.0f} poses a second. "
        f"Set every servo's {change} with {family.tool}."
    )
    return Finding("baud rate", detail, remedy)


def travel(bus: Bus, servos: Collection[int]) -> dict[int, range]:
    """Return the goals that each servo takes, and reaches without going the long way round."""
    family = bus.family
    lows, highs = (bus.values(end, servos) for end in (family.min_position, family.max_position))
    offsets = bus.values(family.homing_offset, servos) if family.homing_offset else {}
    spans = {}
    for servo in servos:
        offset = offsets.get(servo, 0)
        seam = offset if abs(offset) <= _MOST_HOMING_OFFSET else 0
        spans[servo] = range(max(lows[servo], seam), min(highs[servo] + 1, seam + STEPS_PER_TURN))
    return spans


def reach(body: Body, family: Family, spans: dict[int, range]) -> Iterator[Finding]:
    """Report the joints whose limits lie beyond their servo's travel."""
    encoders, shafts = EncoderMap(body), body.shafts
    at_min, at_max = encoders.from_shafts(shafts.min_rad), encoders.from_shafts(shafts.max_rad)
    for servo, span in spans.items():
        low, high = sorted((at_min[servo], at_max[servo]))
        if low not in span or high not in span:
            yield out_of_travel(family, servo_names(body, [servo]), low, high, span)


def out_of_travel(family: Family, name: str, low: int, high: int, span: range) -> Finding:
    detail = (
        f"{name} needs steps {low} to {high}, but the servo goes only from {span.start} to "
        f"{span.stop - 1}"
    )
    remedy = (
        f"Refit its horn so that the joint's middle is near step {STEPS_PER_TURN // 2}, or widen "
        f"its position limits with {family.tool}. Then calibrate that joint."
    )
    return Finding("travel", detail, remedy)


def _lateness_s(bus: Bus, servos: Collection[int]) -> float | None:
    """Return the round trip's time, if it is always too long for a scan."""
    times_s = []
    for _ in range(_TIMINGS):
        times_s.append(bus.round_trip_s(bus.family.model, servos) or 0.0)
        if times_s[-1] <= _MOST_ROUND_TRIP_S:
            return None
    return min(times_s)


def _garbled(bus: Bus, servos: Iterable[int], stray_before: int) -> list[int]:
    """Find the servos whose turn to answer brings only noise, twice running."""

    def garbles(servo: int) -> bool:
        before = bus.stray_bytes
        return not bus.read_each(bus.family.state, [servo]) and bus.stray_bytes > before

    if bus.stray_bytes == stray_before:
        return []
    return [servo for servo in servos if garbles(servo) and garbles(servo)]


def _shared_id(family: Family, servos: Collection[int]) -> Finding:
    remedy = (
        f"Two or more servos probably share it: they all leave the factory as ID {FACTORY_ID}. "
        f"Connect one at a time, and give each its own with {family.tool}. If they have their "
        "own already, check that this is the servo adapter's port."
    )
    return Finding("IDs", f"the answers from {id_list(servos)} are garbled", remedy)


def _no_answer(bus: Bus, servos: Collection[int]) -> Finding:
    detail = f"no {bus.family.name} servo answers at {bus.baud} baud"
    for baud, found in at_other_bauds(bus, {FACTORY_ID, *servos}):
        remedy = f"Set every servo to {bus.baud} baud with {bus.family.tool}."
        return Finding("IDs", f"{detail}, but {len(found)} did at {baud}", remedy)
    remedy = (
        "Switch the servo power on, as USB does not supply it, and check the adapter's cable, "
        "and `driver` and each `channel` in the robot file."
    )
    return Finding("IDs", detail, remedy)
