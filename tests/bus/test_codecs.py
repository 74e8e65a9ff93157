"""Byte vectors from the makers' protocol manuals, and agreement with their SDKs."""

import dynamixel_sdk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.hal.bus.codec import BROADCAST, Instruction, Packet, PacketReader, Register, Reply
from robotrl.hal.bus.dynamixel import DYNAMIXEL, crc16
from robotrl.hal.bus.feetech import FEETECH

FT, DXL = FEETECH.codec, DYNAMIXEL.codec
both = pytest.mark.parametrize("codec", [FT, DXL], ids=["feetech", "dynamixel"])
# Rich in the bytes of a header, so that stuffing and false starts are met.
payloads = st.lists(st.sampled_from([b"\xff", b"\xfd", b"\0", b"\xff\xff\xfd", b"7"]), max_size=20)
packets = st.builds(Packet, st.integers(0, 252), st.integers(0, 255), payloads.map(b"".join))
AT_SPEED = 1000 << 32 | 2048  # goal 2048, time 0 and speed 1000, as one six-byte value


def write(codec, servo, register, value):
    address = register.address.to_bytes(codec.width, "little")
    return Packet(servo, Instruction.WRITE, address + codec.pack(value, register.size))


REQUESTS = [
    (FT, Packet(1, Instruction.PING), "FF FF 01 02 01 FB"),
    (FT, FT.read(1, FEETECH.position), "FF FF 01 04 02 38 02 BE"),
    (FT, write(FT, BROADCAST, Register(5), 1), "FF FF FE 04 03 05 01 F4"),
    (FT, write(FT, 1, Register(42, 6), AT_SPEED), "FF FF 01 09 03 2A 00 08 00 00 E8 03 D5"),
    (FT, Packet(BROADCAST, Instruction.ACTION), "FF FF FE 02 05 FA"),
    (
        FT,
        FT.sync_write(Register(42, 6), dict.fromkeys([1, 2, 3, 4], AT_SPEED)),
        "FF FF FE 20 83 2A 06 01 00 08 00 00 E8 03 02 00 08 00 00 E8 03 03 00 08 00 00 E8 03"
        "04 00 08 00 00 E8 03 58",
    ),
    (FT, FT.sync_read(FEETECH.state, [1, 2]), "FF FF FE 06 82 38 08 01 02 36"),
    (DXL, Packet(1, Instruction.PING), "FF FF FD 00 01 03 00 01 19 4E"),
    (DXL, Packet(BROADCAST, Instruction.PING), "FF FF FD 00 FE 03 00 01 31 42"),
    (DXL, DXL.read(1, DYNAMIXEL.position), "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15"),
    (DXL, write(DXL, 1, DYNAMIXEL.goal, 512), "FF FF FD 00 01 09 00 03 74 00 00 02 00 00 CA 89"),
    (DXL, Packet(1, Instruction.REBOOT), "FF FF FD 00 01 03 00 08 2F 4E"),
    (
        DXL,
        DXL.sync_read(DYNAMIXEL.position, [1, 2]),
        "FF FF FD 00 FE 09 00 82 84 00 04 00 01 02 CE FA",
    ),
    (
        DXL,
        DXL.sync_write(DYNAMIXEL.goal, {1: 150, 2: 170}),
        "FF FF FD 00 FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87",
    ),
]
REPLIES = [
    (FT, Reply(1, 0), "FF FF 01 02 00 FC"),
    (FT, Reply(1, 0, FT.pack(1304, 2)), "FF FF 01 04 00 18 05 DD"),
    (DXL, Reply(1, 0), "FF FF FD 00 01 04 00 55 00 A1 0C"),
    (DXL, Reply(1, 0, DXL.pack(1030, 2) + b"\x26"), "FF FF FD 00 01 07 00 55 00 06 04 26 65 5D"),
    (DXL, Reply(1, 0, DXL.pack(166, 4)), "FF FF FD 00 01 08 00 55 00 A6 00 00 00 8C C0"),
    (DXL, Reply(2, 0, DXL.pack(2079, 4)), "FF FF FD 00 02 08 00 55 00 1F 08 00 00 BA BE"),
]


@pytest.mark.parametrize(("codec", "packet", "printed"), REQUESTS)
def test_requests_are_as_the_manuals_print_them(codec, packet, printed):
    assert codec.encode(packet) == bytes.fromhex(printed)
    assert PacketReader(codec).feed(bytes.fromhex(printed)) == [packet]


@pytest.mark.parametrize(("codec", "reply", "printed"), REPLIES)
def test_replies_are_as_the_manuals_print_them(codec, reply, printed):
    assert codec.encode(codec.from_reply(reply)) == bytes.fromhex(printed)
    assert codec.to_reply(codec.decode(bytes.fromhex(printed))) == reply


def test_feetechs_printed_readings_are_understood():
    printed = "FF FF 01 0A 00 00 08 00 00 00 00 79 1E 55 FF FF 02 0A 00 FF 07 00 00 00 00 77 23 53"
    replies = map(FT.to_reply, PacketReader(FT).feed(bytes.fromhex(printed)))
    states = [FEETECH.parse_state(reply)[:4] for reply in replies]
    assert states == [(2048, 12.1, 30, 0), (2047, 11.9, 35, 0)]


def test_each_maker_has_its_own_negative_numbers():
    assert (FT.pack(-100, 2), FT.unpack(b"\x64\x80")) == (b"\x64\x80", -100)
    assert (DXL.pack(-2, 4), DXL.unpack(b"\xfe\xff\xff\xff")) == (b"\xfe\xff\xff\xff", -2)


def test_a_header_in_the_data_is_stuffed_and_counted():
    frame = DXL.encode(write(DXL, 1, DYNAMIXEL.goal, 0x00FDFFFF))
    assert frame == bytes.fromhex("FF FF FD 00 01 0A 00 03 74 00 FF FF FD FD 00 21 E7")


@given(packets)
def test_robotis_sdk_agrees_on_crc_and_undoes_our_stuffing(packet):
    sdk, frame = dynamixel_sdk.PacketHandler(2.0), DXL.encode(packet)
    assert crc16(frame[:-2]) == sdk.updateCRC(0, list(frame), len(frame) - 2)
    plain = sdk.removeStuffing(list(frame))
    assert bytes(plain[7 : 7 + plain[5] - 2]) == bytes([packet.code]) + packet.data


@both
@given(st.lists(packets, max_size=4), st.integers(1, 9), st.sampled_from([b"", b"\xff", b"\0x"]))
def test_packets_survive_any_split_and_stray_bytes_between_them(codec, sent, step, stray):
    stream, reader = b"".join(stray + codec.encode(packet) for packet in sent), PacketReader(codec)
    pieces = (stream[at : at + step] for at in range(0, len(stream), step))
    assert [packet for piece in pieces for packet in reader.feed(piece)] == sent


@both
def test_no_flipped_bit_gives_a_wrong_reading_or_costs_more_than_the_next(codec):
    first, other = (codec.from_reply(Reply(n, 0, b"\x18\x05\0\0\0\0\x4a\x1e")) for n in (1, 2))
    for bit in range(8 * len(codec.encode(first))):
        damaged = bytearray(codec.encode(first))
        damaged[bit // 8] ^= 1 << bit % 8
        found = PacketReader(codec).feed(damaged + 20 * codec.encode(other))
        # Feetech's sum passes a length that is one too long, so the bus also checks sizes.
        assert [p for p in found if len(p.data) == len(other.data)] in (19 * [other], 20 * [other])
