//! The heads of HTTP/1 messages, and of SSDP's, which have their form.

use memchr::memmem;

use super::segments::End;
use super::{Application, Streams};

const METHODS: [&str; 20] = [
    "GET",
    "POST",
    "HEAD",
    "PUT",
    "DELETE",
    "OPTIONS",
    "CONNECT",
    "TRACE",
    "PATCH",
    "NOTIFY",
    "M-SEARCH",
    "SUBSCRIBE",
    "UNSUBSCRIBE",
    "PROPFIND",
    "PROPPATCH",
    "MKCOL",
    "COPY",
    "MOVE",
    "LOCK",
    "UNLOCK",
];

fn first_line(bytes: &[u8]) -> Option<&[u8]> {
    Some(bytes[..memchr::memchr(b'\n', bytes)?].trim_ascii_end())
}

/// What takes a stream on any port for HTTP.
pub fn names_its_version(bytes: &[u8]) -> bool {
    let is_version = |word: &[u8]| word.len() == 8 && word.starts_with(b"HTTP/1.");
    first_line(bytes).is_some_and(|line| {
        let mut words = line.split(|&byte| byte == b' ');
        words.next().is_some_and(is_version) || words.next_back().is_some_and(is_version)
    })
}

fn starts_message(bytes: &[u8]) -> bool {
    let is_method = |method: &&str| {
        bytes.strip_prefix(method.as_bytes()).is_some_and(|rest| rest.starts_with(b" "))
    };
    bytes.starts_with(b"HTTP/") || METHODS.iter().any(is_method)
}

/// Both directions of a stream.
#[derive(Default)]
pub struct Exchange {
    has_messages: bool,
    last_method: String,
    /// Whether a proxy has agreed to pass other bytes on.
    pub is_tunnel: bool,
}

struct Head<'a>(&'a str);

impl<'a> Head<'a> {
    fn word(&self, place: usize) -> Option<&'a str> {
        self.0.lines().next()?.split(' ').filter(|word| !word.is_empty()).nth(place)
    }

    fn status(&self) -> Option<u16> {
        self.word(1).filter(|_| self.0.starts_with("HTTP/"))?.parse().ok()
    }

    fn values(&self, wanted: &'a str) -> impl Iterator<Item = &'a str> {
        let fields = self.0.lines().skip(1).filter_map(|line| line.split_once(':'));
        fields.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|own| own.1.trim())
    }
}

impl Exchange {
    pub fn read_messages(
        &mut self,
        bytes: &[u8],
        may_wait: bool,
        packet: u32,
        found: &mut Streams,
    ) -> Option<(usize, End)> {
        let mut at = 0;
        while at < bytes.len() {
            let rest = &bytes[at..];
            if !starts_message(rest) {
                if may_wait && first_line(rest).is_none() && rest[0].is_ascii_alphabetic() {
                    return Some((at, End::Unknown));
                }
                if self.has_messages {
                    found.applications[packet as usize] |= Application::HTTP;
                }
                return None;
            }
            let ends = [&b"\n\r\n"[..], b"\n\n"];
            let head_len =
                ends.iter().filter_map(|end| Some(memmem::find(rest, end)? + end.len())).min();
            if head_len.is_none() && may_wait {
                return Some((at, End::Unknown));
            }
            let head_len = head_len.unwrap_or(rest.len());
            let text = String::from_utf8_lossy(&rest[..head_len]);
            let head = Head(&text);
            let end = self.end(&head, head_len);
            let len = match end {
                End::AtLength(len) if len <= rest.len() => len,
                End::AtLastChunk if rest.ends_with(b"0\r\n\r\n") => rest.len(),
                _ if may_wait => return Some((at, end)),
                _ => rest.len(),
            };
            found.applications[packet as usize] |= Application::HTTP;
            self.note(&head, packet, found);
            at += len;
        }
        None
    }

    fn end(&self, head: &Head, head_len: usize) -> End {
        let status = head.status();
        let is_bare = status.is_some_and(|status| {
            matches!(status, 100..200 | 204 | 304)
                || ["HEAD", "CONNECT"].contains(&&*self.last_method)
        });
        let length = head.values("content-length").next().and_then(|own| own.parse::<u32>().ok());
        let is_kept_alive =
            head.values("connection").any(|own| own.eq_ignore_ascii_case("keep-alive"));
        match length {
            _ if is_bare => End::AtLength(head_len),
            _ if head.values("transfer-encoding").any(|own| own.ends_with("chunked")) => {
                End::AtLastChunk
            }
            Some(length) => End::AtLength(head_len.saturating_add(length as usize)),
            None if status.is_some()
                && !is_kept_alive
                && head.values("content-type").count() > 0 =>
            {
                End::AtClose
            }
            None => End::AtLength(head_len),
        }
    }

    fn note(&mut self, head: &Head, packet: u32, found: &mut Streams) {
        self.has_messages = true;
        if let Some(status) = head.status() {
            found.statuses.push((packet, status));
            self.is_tunnel |= status == 200 && self.last_method == "CONNECT";
        } else if let Some(method) = head.word(0).filter(|word| !word.starts_with("HTTP/")) {
            self.last_method = method.into();
            found.methods.push(packet, method);
            head.word(1).into_iter().for_each(|uri| found.uris.push(packet, uri));
        }
        head.values("host").for_each(|host| found.hosts.push(packet, host));
        head.values("user-agent").for_each(|agent| found.user_agents.push(packet, agent));
    }
}
