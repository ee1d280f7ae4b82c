//! Names the server of each conversation.

use super::{Address, Capture, Conversations};
use crate::base::{Dictionary, NONE, Order};

pub struct Servers {
    /// A code in `names`, or `NONE`.
    pub of_conversation: Vec<u32>,
    pub names: Dictionary<String>,
}

impl Servers {
    /// A conversation's own TLS server name comes first. One address can serve many names, so next
    /// comes the name that it had most recently, from DNS or TLS, and then the first it gets later.
    pub fn name(capture: &Capture, conversations: &Conversations, first_packets: &[u32]) -> Self {
        let mut names = Dictionary::default();
        // For each address: when it was given a name, and which.
        let mut history: Vec<Vec<(i64, u32)>> = vec![Vec::new(); capture.addresses.len()];
        for message in capture.dns.iter().filter(|message| !message.name.is_empty()) {
            for &answer in &message.answers {
                if let Some(address) = capture.addresses.find(&Address::Ip(answer)) {
                    let time_ns = capture.packet(message.packet).time_ns;
                    history[address as usize].push((time_ns, names.code(&message.name)));
                }
            }
        }
        let mut of_conversation = vec![NONE; first_packets.len()];
        for (index, name) in capture.tls_names.iter() {
            let (packet, name) = (capture.packet(index), names.code(name));
            if packet.has_addresses() {
                history[packet.dst as usize].push((packet.time_ns, name));
                of_conversation[conversations.of_packet[index as usize] as usize] = name;
            }
        }
        history.iter_mut().for_each(|given| given.order_by(|&(time_ns, _)| time_ns));

        for (server, &first) in of_conversation.iter_mut().zip(first_packets) {
            let packet = capture.packet(first);
            let local = conversations.local_end(packet);
            let remote = if local == packet.src { packet.dst } else { packet.src };
            let mut name_of = |address: u32| match &capture.addresses[address] {
                Address::Name(name) => (address == remote).then(|| names.code(&**name)),
                Address::Ip(_) => {
                    let given = &history[address as usize];
                    let earlier = given.partition_point(|&(time_ns, _)| time_ns <= packet.time_ns);
                    given.get(earlier.saturating_sub(1)).map(|&(_, name)| name)
                }
            };
            if *server == NONE {
                let both_local = conversations.is_local(remote);
                *server = name_of(remote)
                    .or_else(|| name_of(local).filter(|_| both_local))
                    .unwrap_or(NONE);
            }
        }
        Self { of_conversation, names }
    }
}
