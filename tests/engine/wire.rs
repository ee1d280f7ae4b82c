//! Builds packets and capture files byte by byte.

pub use pcaplab::capture::tcp_flag::{ACK, FIN, PSH, RST, SYN};

pub type Host = ([u8; 4], u16);
pub const A: Host = ([10, 0, 0, 1], 40_000);
pub const B: Host = ([198, 51, 100, 2], 443);

pub const ETHERNET: u32 = 1;
pub const RAW: u32 = 101;
/// 2023-11-14 22:13:20 UTC.
pub const EPOCH_SECONDS: f64 = 1_700_000_000.0;

pub fn ipv4(from: Host, to: Host, protocol: u8, payload: &[u8]) -> Vec<u8> {
    let total_len = (20 + payload.len() as u16).to_be_bytes();
    [&[0x45, 0][..], &total_len, &[0, 1, 0, 0, 64, protocol, 0, 0], &from.0, &to.0, payload]
        .concat()
}

pub fn ipv6(last_bytes: [u8; 2], next_header: u8, payload: &[u8]) -> Vec<u8> {
    let address = |last: u8| [&[0x20, 0x01, 0x0d, 0xb8][..], &[0; 11], &[last]].concat();
    let len = (payload.len() as u16).to_be_bytes();
    [
        &[0x60, 0, 0, 0][..],
        &len,
        &[next_header, 64],
        &address(last_bytes[0]),
        &address(last_bytes[1]),
        payload,
    ]
    .concat()
}

pub fn segment(
    from: Host,
    to: Host,
    flags: u16,
    (seq, ack): (u32, u32),
    payload: &[u8],
) -> Vec<u8> {
    let (ports, flags) =
        ([from.1.to_be_bytes(), to.1.to_be_bytes()].concat(), (0x5000 | flags).to_be_bytes());
    [&ports[..], &seq.to_be_bytes(), &ack.to_be_bytes(), &flags, &[0x20, 0, 0, 0, 0, 0], payload]
        .concat()
}

pub fn tcp(from: Host, to: Host, flags: u16, numbers: (u32, u32), payload_len: usize) -> Vec<u8> {
    ipv4(from, to, 6, &segment(from, to, flags, numbers, &vec![0xab; payload_len]))
}

pub fn datagram(from: Host, to: Host, payload: &[u8]) -> Vec<u8> {
    [
        &from.1.to_be_bytes()[..],
        &to.1.to_be_bytes(),
        &(8 + payload.len() as u16).to_be_bytes(),
        &[0, 0],
        payload,
    ]
    .concat()
}

pub fn udp(from: Host, to: Host, payload_len: usize) -> Vec<u8> {
    ipv4(from, to, 17, &datagram(from, to, &vec![0xab; payload_len]))
}

/// A handshake, a request, a reply and a close: eight packets, a hundredth of a second apart.
pub fn connection(start: f64, client: Host, server: Host, request: &[u8]) -> Vec<(f64, Vec<u8>)> {
    let first = (start * 1000.0) as u32;
    let sent = first + 1 + request.len() as u32;
    let packets = [
        tcp(client, server, SYN, (first, 0), 0),
        tcp(server, client, SYN | ACK, (0, first + 1), 0),
        tcp(client, server, ACK, (first + 1, 1), 0),
        ipv4(client, server, 6, &segment(client, server, PSH | ACK, (first + 1, 1), request)),
        tcp(server, client, PSH | ACK, (1, sent), 500),
        tcp(client, server, FIN | ACK, (sent, 501), 0),
        tcp(server, client, FIN | ACK, (501, sent + 1), 0),
        tcp(client, server, ACK, (sent + 1, 502), 0),
    ];
    (0..).map(|step| start + f64::from(step) / 100.0).zip(packets).collect()
}

pub fn dns_name(name: &str) -> Vec<u8> {
    let labels =
        name.split('.').flat_map(|label| [&[label.len() as u8], label.as_bytes()].concat());
    labels.chain([0]).collect()
}

/// A question, or with an `answer` its response.
pub fn dns(name: &str, answer: Option<[u8; 4]>) -> Vec<u8> {
    let question = [dns_name(name), vec![0, 1, 0, 1]].concat();
    let (client, resolver) = ((A.0, 50_000), ([10, 0, 0, 53], 53));
    let Some(address) = answer else {
        let message = [&[0, 7, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0][..], &question].concat();
        return ipv4(client, resolver, 17, &datagram(client, resolver, &message));
    };
    let record = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4];
    let message =
        [&[0, 7, 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0][..], &question, &record, &address].concat();
    ipv4(resolver, client, 17, &datagram(resolver, client, &message))
}

/// A ClientHello with `padding` bytes of another extension before the name.
pub fn client_hello(name: &str, padding: usize) -> Vec<u8> {
    tls_record(&hello_message(name, padding, &[]))
}

pub fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_be_bytes(), bytes].concat()
}

pub fn tls_record(handshake: &[u8]) -> Vec<u8> {
    [&[22, 3, 1][..], &sized(handshake)].concat()
}

/// The same without its record, and with `more` extensions after the name.
pub fn hello_message(name: &str, padding: usize, more: &[u8]) -> Vec<u8> {
    let server_name =
        [&[0, 0][..], &sized(&sized(&[&[0][..], &sized(name.as_bytes())].concat()))].concat();
    let extensions = [&[0, 21][..], &sized(&vec![0; padding]), &server_name, more].concat();
    let hello = [&[3, 3][..], &[0; 33], &[0, 2, 0x13, 1, 1, 0], &sized(&extensions)].concat();
    [&[1, 0][..], &sized(&hello)].concat()
}

pub fn ethernet(ether_type: u16, payload: &[u8]) -> Vec<u8> {
    [&[2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1][..], &ether_type.to_be_bytes(), payload].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn pcap_header(link_type: u32, snap_len: u32) -> Vec<u8> {
    words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, snap_len, link_type])
}

pub fn record(seconds: f64, frame: &[u8], wire_len: usize) -> Vec<u8> {
    let micros = (EPOCH_SECONDS * 1e6) as u64 + (seconds * 1e6).round() as u64;
    [
        &words(&[
            (micros / 1_000_000) as u32,
            (micros % 1_000_000) as u32,
            frame.len() as u32,
            wire_len as u32,
        ]),
        frame,
    ]
    .concat()
}

/// Times count from [`EPOCH_SECONDS`].
pub fn pcap(link_type: u32, packets: impl IntoIterator<Item = (f64, Vec<u8>)>) -> Vec<u8> {
    let records =
        packets.into_iter().flat_map(|(seconds, frame)| record(seconds, &frame, frame.len()));
    pcap_header(link_type, 65_535).into_iter().chain(records).collect()
}

/// Raw IP packets, a tenth of a second apart.
pub fn steady(packets: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    pcap(RAW, (0..).map(|tenths| f64::from(tenths) / 10.0).zip(packets))
}

fn padded(bytes: &[u8]) -> Vec<u8> {
    [bytes, &vec![0; bytes.len().next_multiple_of(4) - bytes.len()]].concat()
}

fn block(kind: u32, body: &[u8]) -> Vec<u8> {
    let len = body.len() as u32 + 12;
    [&words(&[kind, len]), body, &words(&[len])].concat()
}

pub fn option(code: u16, value: &[u8]) -> Vec<u8> {
    [words(&[(value.len() as u32) << 16 | u32::from(code)]), padded(value)].concat()
}

pub fn section() -> Vec<u8> {
    block(0x0a0d_0d0a, &words(&[0x1a2b_3c4d, 1, u32::MAX, u32::MAX]))
}

pub fn interface(link_type: u32, options: &[u8]) -> Vec<u8> {
    block(1, &[&words(&[link_type, 0]), options].concat())
}

pub fn enhanced(interface: u32, ticks: u64, frame: &[u8], options: &[u8]) -> Vec<u8> {
    let len = frame.len() as u32;
    block(
        6,
        &[
            &words(&[interface, (ticks >> 32) as u32, ticks as u32, len, len])[..],
            &padded(frame),
            options,
        ]
        .concat(),
    )
}

pub fn simple(frame: &[u8]) -> Vec<u8> {
    block(3, &[words(&[frame.len() as u32]), padded(frame)].concat())
}
