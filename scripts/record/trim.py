"""Cut the payloads from a capture, keeping headers, DNS messages and TLS ClientHellos.

Usage: trim.py INPUT.pcap OUTPUT.pcap.gz

Only the captured length changes. Every packet stays, with its time and its length on the wire.
The input is tcpdump's, from the lab: Ethernet, then TCP or UDP directly over IPv4 or IPv6.
"""

import gzip
import struct
import sys
from pathlib import Path

# tcpdump writes in the byte order of the machine that it runs on.
FILE_HEADER = struct.Struct("=IHHiIII")
RECORD_HEADER = struct.Struct("=IIII")
PCAP_MAGIC = 0xA1B2C3D4
LINK_ETHERNET = 1
ETHERNET_LENGTH = 14
IPV4, IPV6 = 0x0800, 0x86DD
TCP, UDP = 6, 17
DNS_PORT, HTTPS_PORT = 53, 443


def find_transport(frame: bytes) -> tuple[int, int]:
    """Return the transport protocol and the offset of its header."""
    (ether_type,) = struct.unpack_from("!H", frame, ETHERNET_LENGTH - 2)
    packet = frame[ETHERNET_LENGTH:]
    if ether_type == IPV4:
        return packet[9], ETHERNET_LENGTH + 4 * (packet[0] & 0x0F)
    if ether_type == IPV6:
        return packet[6], ETHERNET_LENGTH + 40
    raise ValueError(f"unexpected EtherType {ether_type:#06x}")


def is_client_hello(payload: bytes) -> bool:
    """Tell whether the payload is exactly one TLS record that holds a ClientHello."""
    if payload[:2] != b"\x16\x03" or payload[5:6] != b"\x01":
        return False
    return len(payload) == 5 + int.from_bytes(payload[3:5], "big")


def trim_frame(frame: bytes) -> bytes:
    protocol, start = find_transport(frame)
    source_port, destination_port = struct.unpack_from("!HH", frame, start)
    if DNS_PORT in (source_port, destination_port):
        return frame
    if protocol == UDP:
        return frame[: start + 8]
    if protocol != TCP:
        raise ValueError(f"unexpected IP protocol {protocol}")
    end = start + 4 * (frame[start + 12] >> 4)
    if destination_port == HTTPS_PORT and is_client_hello(frame[end:]):
        return frame
    return frame[:end]


def trim_capture(capture: bytes) -> bytes:
    magic, *_, link_type = FILE_HEADER.unpack_from(capture)
    if (magic, link_type) != (PCAP_MAGIC, LINK_ETHERNET):
        raise ValueError("not a classic pcap of Ethernet frames")
    offset = FILE_HEADER.size
    trimmed = bytearray(capture[:offset])
    while offset < len(capture):
        seconds, microseconds, length, wire_length = RECORD_HEADER.unpack_from(capture, offset)
        offset += RECORD_HEADER.size
        frame = trim_frame(capture[offset : offset + length])
        trimmed += RECORD_HEADER.pack(seconds, microseconds, len(frame), wire_length) + frame
        offset += length
    return bytes(trimmed)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.write_bytes(gzip.compress(trim_capture(source.read_bytes()), mtime=0))
