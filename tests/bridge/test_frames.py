from hypothesis import given
from hypothesis import strategies as st

from robotrl.body.imu import ImuMounting
from robotrl.hal.bridge.frames import MAX_PAYLOAD, Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    TILT_LAYOUT,
    WANTS_POWER,
    Feature,
    Info,
    Kind,
    Power,
    PulseLimits,
    Status,
    pack_arm,
    pack_mount,
    pack_pose,
    pack_pose_at,
)
from tests.bridge.golden import GOLDEN

MEANINGS = {
    "HELLO": Frame(Kind.HELLO, 0, WANTS_POWER),
    "INFO": Frame(Kind.INFO, 0, Info(1, Feature.FIRST_CHIP).pack()),
    "LIMITS": Frame(Kind.LIMITS, 1, PulseLimits(1000, 2000, 1500, 8000).pack(3)),
    "ARM": Frame(Kind.ARM, 2, pack_arm([3])),
    "POSE": Frame(Kind.POSE, 3, pack_pose([1792])),
    "POLL": Frame(Kind.POLL, 4),
    "STATUS": Frame(
        Kind.STATUS,
        4,
        Status(
            0,
            2,
            0x1D,
            70000,
            -150,
            225,
            -17999,
            -35,
            7400,
            1234,
            9,
            1,
            Power(-12500, 5020, 7, True),
        ).pack(),
    ),
    "RELAX": Frame(Kind.RELAX, 5),
    "MOUNT": Frame(Kind.MOUNT, 6, pack_mount(ImuMounting(forward="+y", up="-z").matrix)),
    "STAGGER": Frame(Kind.STAGGER, 8, bytes([6])),
    "POSE_AT": Frame(Kind.POSE_AT, 8, pack_pose_at(70100, [1792])),
    "TILT": Frame(Kind.TILT, 7, TILT_LAYOUT.pack(0, -4500)),
}

frames = st.builds(Frame, st.integers(0, 255), st.integers(0, 255), st.binary(max_size=MAX_PAYLOAD))


def test_every_message_has_a_golden_frame_that_the_host_writes_and_reads():
    assert set(GOLDEN) == {kind.name for kind in Kind}
    assert {name: frame.encode() for name, frame in MEANINGS.items()} == GOLDEN
    assert FrameReader().feed(b"".join(GOLDEN.values())) == list(MEANINGS.values())


@given(st.lists(st.tuples(st.binary(max_size=150), frames), max_size=4), st.integers(1, 40))
def test_frames_survive_any_noise_between_them_and_any_splitting(parts, chunk):
    stream = b"".join(noise + frame.encode() for noise, frame in parts)
    reader = FrameReader()
    found = [f for at in range(0, len(stream), chunk) for f in reader.feed(stream[at : at + chunk])]
    assert found == [frame for _, frame in parts]


def test_no_flipped_bit_makes_a_frame():
    for encoded in GOLDEN.values():
        for bit in range(8, 8 * (len(encoded) - 1)):
            damaged = (int.from_bytes(encoded) ^ 1 << bit).to_bytes(len(encoded))
            assert FrameReader().feed(damaged) == []


def test_an_overlong_frame_is_rejected_though_its_crc_is_right():
    reader = FrameReader()
    assert reader.feed(Frame(Kind.POSE, 1, b"x" * (MAX_PAYLOAD + 1)).encode()) == []
    assert reader.rejected == 1
