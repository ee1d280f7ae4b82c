//! Names the server of each conversation.

use super::clients::Outset;
use super::{Address, Capture, Conversations, Marks};
use crate::base::{Dictionary, NONE, Order};

pub struct Servers {
    /// A code in `names`, or `NONE`.
    pub of_conversation: Vec<u32>,
    pub names: Dictionary<String>,
}

/// For each address: when it was given a name, and which, in order of time.
struct History(Vec<Vec<(i64, u32)>>);

impl History {
    fn sort(&mut self) {
        self.0.iter_mut().for_each(|given| given.order_by(|&(time_ns, _)| time_ns));
    }

    fn latest(&self, address: u32, time_ns: i64) -> Option<u32> {
        let given = &self.0[address as usize];
        Some(given[..given.partition_point(|own| own.0 <= time_ns)].last()?.1)
    }

    fn latest_or_next(&self, address: u32, time_ns: i64) -> Option<u32> {
        self.latest(address, time_ns).or(self.0[address as usize].first().map(|own| own.1))
    }
}

impl Servers {
    /// A conversation's own hello comes first. One address can serve many names, so next comes
    /// the name that it had most recently, from DNS or a hello, and then the first it gets later.
    pub fn name(capture: &Capture, conversations: &Conversations, outsets: &[Outset]) -> Self {
        let mut servers =
            Self { of_conversation: vec![NONE; outsets.len()], names: Dictionary::default() };
        let mut history = servers.read_dns(capture);
        servers.read_hellos(capture, conversations, &mut history);
        for (server, outset) in servers.of_conversation.iter_mut().zip(outsets) {
            let packet = capture.packet(outset.first);
            let local = conversations.local_end(packet);
            let remote = if local == packet.src { packet.dst } else { packet.src };
            let mut name_of = |address: u32| match &capture.addresses[address] {
                Address::Name(name) => (address == remote).then(|| servers.names.code(&**name)),
                Address::Ip(_) => history.latest_or_next(address, packet.time_ns),
            };
            if *server == NONE {
                // Between two local hosts, the client's own name does not say who serves it.
                let may_serve = conversations.is_local(remote)
                    && !capture.addresses[remote].is_group()
                    && outset.starts_with_client != Some(true);
                let ends = match outset.starts_with_client {
                    Some(false) if may_serve => [Some(local), None],
                    _ => [Some(remote), may_serve.then_some(local)],
                };
                *server = ends.into_iter().flatten().find_map(&mut name_of).unwrap_or(NONE);
            }
        }
        servers
    }

    fn read_dns(&mut self, capture: &Capture) -> History {
        let mut history = History(vec![Vec::new(); capture.addresses.len()]);
        for message in capture.dns.iter().filter(|message| !message.is_enclosed) {
            let time_ns = capture.packet(message.packet).time_ns;
            for (address, name) in message.named_addresses() {
                if let Some(address) = capture.addresses.find(&Address::Ip(address)) {
                    history.0[address as usize].push((time_ns, self.names.code(&name)));
                }
            }
        }
        history.sort();
        history
    }

    fn read_hellos(&mut self, capture: &Capture, conversations: &Conversations, dns: &mut History) {
        let looked_up = self.names.len() as u32;
        let mut given = Vec::new();
        for (index, name) in capture.tls_names.iter() {
            let packet = capture.packet(index);
            let conversation = conversations.of_packet[index as usize];
            let Some(server) = self.of_conversation.get_mut(conversation as usize) else {
                continue;
            };
            *server = self.names.code(name);
            // Browsers feign ECH on every hello. A name that was looked up itself is no front.
            if packet.has(Marks::ECH) && *server >= looked_up {
                *server = dns.latest(packet.dst, packet.time_ns).unwrap_or(*server);
            }
            given.push((packet.dst, (packet.time_ns, *server)));
        }
        given.into_iter().for_each(|(address, entry)| dns.0[address as usize].push(entry));
        dns.sort();
    }
}
