"""Draws display filters from Wireshark's grammar, with values that a capture holds."""

import ipaddress

KINDS = {
    "presence": """frame eth ip ipv6 tcp udp icmp icmpv6 arp dns mdns tls http quic ssh ntp ssdp gre
        vxlan tls.handshake http.request http.response tcp.analysis.retransmission""",
    "whole": """frame.number frame.len frame.cap_len ip.proto ip.ttl ip.len ipv6.hlim tcp.port
        tcp.srcport tcp.dstport tcp.stream tcp.len tcp.flags tcp.window_size_value udp.port
        udp.srcport udp.dstport udp.stream udp.length dns.id dns.qry.type dns.flags.rcode
        tls.handshake.type http.response.code""",
    "flag": """tcp.flags.syn tcp.flags.ack tcp.flags.fin tcp.flags.reset tcp.flags.push
        dns.flags.response""",
    "seconds": "frame.time_relative frame.time_delta frame.time_epoch tcp.analysis.ack_rtt",
    "address": "ip.addr ip.src ip.dst ipv6.addr ipv6.src ipv6.dst",
    "mac": "eth.addr eth.src eth.dst",
    "text": """dns.qry.name http.host http.request.method http.request.uri http.user_agent
        tls.handshake.extensions_server_name""",
}
FIELDS = {field: kind for kind, fields in KINDS.items() for field in fields.split()}
ORDERS = ["==", "!=", "<", "<=", ">", ">=", "eq", "ne", "gt", "le"]
NAMED = {
    "ip.proto": ["TCP", "UDP", '"ICMP"'],
    "dns.flags.rcode": ['"No error"', '"No such name"'],
    "tls.handshake.type": ['"Client Hello"', '"Server Hello"'],
}
SEARCHED = ["frame", "eth", "ip", "ipv6", "tcp", "udp", "tcp.payload", "udp.payload"]
NEEDLES = ['"GET"', '"example"', r'"\r\n\r\n"', r'"\x16\x03"', "16:03:01", "00-01", '"HTTP/1.1"']
PATTERNS = ['"get /"', r'r"host: \w+"', '"^e"', r'"ex[a-m]+ple\\.?"']


class Grammar:
    def __init__(self, random, values):
        """`values` lists, for each field, what tshark prints for it."""
        self.random = random
        self.pick = random.choice
        self.values = values

    def filter(self, depth=2):
        roll = self.random.random()
        if depth == 0 or roll < 0.5:
            return self.test()
        if roll < 0.6:
            return self.pick(["!({})", "not ({})", "!{}"]).format(self.filter(depth - 1))
        join = self.pick(["&&", "||", "and", "or"])
        joined = f"{self.filter(depth - 1)} {join} {self.filter(depth - 1)}"
        return self.pick(["{}", "({})"]).format(joined)

    def test(self):
        field = self.pick(list(FIELDS))
        kind = FIELDS[field]
        roll = self.random.random()
        if roll < 0.08:
            search = self.pick([f"contains {self.pick(NEEDLES)}", f"matches {self.pick(PATTERNS)}"])
            return f"{self.pick(SEARCHED)} {search}"
        if roll < 0.12:
            # Of any type, so mostly of the wrong one.
            other = self.pick([own for own in FIELDS if FIELDS[own] not in ("presence", "text")])
            return f"{field} {self.pick(ORDERS)} {self.pick([other, self.value(other)])}"
        if kind == "presence" or roll < 0.16:
            return field
        if roll < 0.24:
            return f"{field} {self.pick(ORDERS)} {self.pick(KINDS[kind].split())}"
        if roll < 0.45 and kind != "flag":
            members = ", ".join(self.member(field) for _ in range(self.random.randint(1, 3)))
            return f"{field} {self.pick(['in', 'not in'])} {{{members}}}"
        if roll < 0.6 and kind == "whole":
            mask = self.pick(["1", "0x02", "0x12", "7"])
            return f"{field} & {mask}" + self.pick(["", " == 2", " != 0", f" == {mask}"])
        if roll < 0.8 and kind == "text":
            part = self.raw(field)[1:6]
            return field + self.pick([f' contains "{part}"', rf' matches r"^\w{part[:2].upper()}"'])
        return f"{field} {self.pick(ORDERS)} {self.value(field)}"

    def raw(self, field):
        usual = {"address": "::1" if "v6" in field else "10.0.0.1", "text": "a.example"}
        return self.pick(self.values[field] or [usual.get(FIELDS[field], "1")])

    def member(self, field):
        if FIELDS[field] in ("text", "mac") or self.random.random() < 0.5:
            return self.value(field)
        return f"{self.raw(field)}{self.pick(['..', ' .. '])}{self.raw(field)}"

    def value(self, field):
        raw = self.raw(field)
        match FIELDS[field]:
            case "whole":
                number = int(raw, 0)
                return self.pick([raw, raw, hex(number), f"0{number:o}", *NAMED.get(field, [])])
            case "flag":
                return self.pick(["0", "1", "True", "False"])
            case "address":
                bits = ipaddress.ip_address(raw).max_prefixlen
                return self.pick([raw, raw, f"{raw}/{self.pick([bits // 4, bits - 8, bits - 2])}"])
            case "mac":
                return self.pick([raw, raw.upper(), raw.replace(":", "-"), raw.replace(":", ".")])
            case "text":
                return f'"{self.pick([raw, raw, raw.lower()])}"'
        return raw
