"""Captures made with Scapy and aioquic, for what the samples lack."""

import ssl
from datetime import UTC, datetime

from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from scapy.contrib.geneve import GENEVE
from scapy.contrib.gtp import GTP_U_Header
from scapy.layers.dns import DNS, DNSQR, DNSRR
from scapy.layers.inet import ICMP, IP, TCP, UDP, fragment
from scapy.layers.inet6 import ICMPv6DestUnreach, IPv6
from scapy.layers.l2 import ARP, GRE, Dot1Q, Ether
from scapy.layers.vxlan import VXLAN
from scapy.utils import wrpcap

CLIENT = ("10.0.0.2", 50000)
SERVER = ("192.0.2.1", 443)


def frame(packet, last_byte=1):
    return Ether(src=f"02:aa:00:00:00:0{last_byte}", dst="02:bb:00:00:00:09") / packet


def ip(sender, receiver):
    return (IPv6 if ":" in sender else IP)(src=sender, dst=receiver)


def udp(sender, receiver, payload):
    return ip(sender[0], receiver[0]) / UDP(sport=sender[1], dport=receiver[1]) / payload


def write(path, frames):
    for place, packet in enumerate(frames):
        packet.time = 1_700_000_000 + place / 20
    wrpcap(str(path), frames)
    return path


def connection(client, server, turns, first_seq=1000):
    """A handshake, each turn's bytes from the client (0) or the server (1), and a close."""
    ends = [client, server]
    seqs = [first_seq, 5000]
    packets = []

    def send(side, flags, payload=b""):
        sender, receiver = ends[side], ends[1 - side]
        ack = seqs[1 - side] if "A" in flags else 0
        header = TCP(sport=sender[1], dport=receiver[1], flags=flags, seq=seqs[side], ack=ack)
        packets.append(ip(sender[0], receiver[0]) / header / payload)
        seqs[side] += len(payload) + ("S" in flags or "F" in flags)

    for side, flags in [(0, "S"), (1, "SA"), (0, "A")]:
        send(side, flags)
    for side, payload in turns:
        send(side, "PA", payload)
    for side, flags in [(0, "FA"), (1, "FA"), (0, "A")]:
        send(side, flags)
    return packets


def tls_hello(name):
    outgoing = ssl.MemoryBIO()
    client = ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), outgoing, server_hostname=name)
    try:
        client.do_handshake()
    except ssl.SSLWantReadError:
        return outgoing.read()


def quic_client(name, version=1, protocols=("h3",)):
    settings = QuicConfiguration(
        server_name=name,
        alpn_protocols=list(protocols),
        supported_versions=[version],
        verify_mode=ssl.CERT_NONE,
    )
    client = QuicConnection(configuration=settings)
    client.connect(SERVER, now=0)
    return client


def quic_handshake(name, version=1, protocols=("h3",), client_end=CLIENT):
    key = ed25519.Ed25519PrivateKey.generate()
    nobody = x509.Name([])
    dates = [datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2040)]
    certificate = x509.CertificateBuilder(nobody, nobody, key.public_key(), 1, *dates)
    settings = QuicConfiguration(is_client=False, alpn_protocols=["h3"], private_key=key)
    settings.certificate = certificate.sign(key, None)
    client = quic_client(name, version, protocols)
    first_id = client.original_destination_connection_id
    server = QuicConnection(configuration=settings, original_destination_connection_id=first_id)
    packets = []
    for now in range(3):
        for sender, receiver, ends in [
            (client, server, (client_end, SERVER)),
            (server, client, (SERVER, client_end)),
        ]:
            for datagram, _ in sender.datagrams_to_send(now / 100):
                packets.append(udp(*ends, datagram))
                receiver.receive_datagram(datagram, ends[0], now / 100)
    return packets


def lookup(name, kind, rcode=0):
    question = DNSQR(qname=name, qtype=kind)
    answers = [DNSRR(rrname=name, rdata="192.0.2.1", ttl=60)] if kind == "A" and not rcode else []
    return DNS(id=7, qd=question), DNS(id=7, qr=1, rcode=rcode, qd=question, an=answers)


def medley():
    """A little of everything that a filter treats in its own way."""
    resolver = ("10.0.0.53", 53)
    hello = tls_hello("Shop.example")
    get = b"GET /a?b=1 HTTP/1.1\r\nHost: web.example\r\nUser-Agent: curl/8\r\n\r\n"
    post = b"POST /form HTTP/1.1\r\nhost: form.example:8000\r\nContent-Length: 8\r\n\r\nname"
    found = b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhello"
    chunked = b"HTTP/1.1 404 Not Found\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n"
    question, answer = (bytes(own) for own in lookup("tcp.example", "A"))
    web = connection(CLIENT, ("192.0.2.7", 80), [(0, get), (1, found), (1, b"world")])
    packets = [
        *web[:4],
        *web[3:],
        *connection(CLIENT, ("192.0.2.7", 80), [(0, get[:9]), (0, get[9:])], first_seq=9000),
        *connection(
            ("2001:db8::2", 50001),
            ("2001:db8:1::7", 8000),
            [(0, post), (0, b"=GET"), (1, chunked), (1, b"0\r\n\r\n")],
        ),
        *connection(("10.0.0.3", 50002), SERVER, [(0, hello[:99]), (0, hello[99:])]),
        *connection(("10.0.0.3", 50003), ("192.0.2.9", 22), [(1, b"SSH-2.0-x\r\n")]),
        *connection(
            ("10.0.0.3", 50004),
            resolver,
            [(0, len(question).to_bytes(2)), (0, question), (1, len(answer).to_bytes(2) + answer)],
        ),
        *quic_handshake("video.example"),
    ]
    for name, kind, rcode in [("Web.example", "A", 0), ("gone.example", 28, 3), (".", 99, 2)]:
        asked, answered = lookup(name, kind, rcode)
        packets += [udp(CLIENT, resolver, asked), udp(resolver, CLIENT, answered)]
    services = DNS(qd=[DNSQR(qname=name, qtype="PTR") for name in ("_ipp.local", "_tv.local")])
    refused = udp(CLIENT, resolver, lookup("refused.example", "A")[0])
    refused_over_6 = udp(("2001:db8::2", 50005), ("2001:db8:1::7", 9), b"GET")
    outer = ("172.16.0.1", "172.16.0.2")
    inner = connection(("10.9.0.1", 50006), ("10.9.0.2", 80), [(0, get)])
    packets += [
        udp(("10.0.0.9", 5353), ("224.0.0.251", 5353), services),
        udp(CLIENT, ("239.255.255.250", 1900), b"M-SEARCH * HTTP/1.1\r\nHOST: all:1900\r\n\r\n"),
        udp(("10.0.0.2", 7), ("10.0.0.2", 7), b"loop"),
        ip(resolver[0], CLIENT[0]) / ICMP(type=3, code=3) / bytes(refused),
        ip("2001:db8:1::7", "2001:db8::2") / ICMPv6DestUnreach(code=4) / bytes(refused_over_6),
        ip(CLIENT[0], SERVER[0]) / ICMP(),
        *fragment(udp(CLIENT, resolver, bytes(lookup("big.example", "A")[0]) + bytes(99)), 64),
        *(
            udp((outer[0], 60000), (outer[1], 4789), VXLAN(flags=8) / frame(own, 5))
            for own in inner
        ),
        udp((outer[0], 60001), (outer[1], 6081), GENEVE() / frame(refused, 6)),
        udp((outer[0], 2152), (outer[1], 2152), GTP_U_Header() / refused),
        ip(*outer) / GRE() / refused_over_6,
        ip(*outer) / refused,
        Dot1Q(vlan=5) / udp(CLIENT, ("192.0.2.123", 123), b"\x23" + bytes(47)),
        ARP(hwsrc="02:aa:00:00:00:01", psrc="10.0.0.2", pdst="10.0.0.1"),
    ]
    return [frame(packet, 1 + place % 2) for place, packet in enumerate(packets)]
