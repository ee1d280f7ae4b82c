//! Time zones by the names that Wireshark, `date` and Windows print.

/// Minutes east of UTC, and the names that mean just that.
const PLAIN: &[(i32, &str)] = &[
    (-600, "hst, hawaiian, hawaii"),
    (-540, "akst, alaskan, alaska"),
    (-480, "pst, akdt, pacific"),
    (-420, "mst, pdt, mountain, us mountain"),
    (-360, "mdt, central, central america, canada central"),
    (-300, "est, cdt, cot, pet, eastern, us eastern, sa pacific"),
    (-240, "edt, clt, vet, bot, atlantic, pacific sa, sa western, venezuela"),
    (-210, "nst, newfoundland"),
    (
        -180,
        "adt, art, brt, clst, uyt, e. south america, sa eastern, argentina, hora oficial do brasil",
    ),
    (-150, "ndt"),
    (0, "z, ut, utc, gmt, wet, greenwich, greenwich mean, coordinated universal"),
    (
        60,
        "bst, cet, met, mez, wat, west, british summer, w. europe, central europe, central european, romance, w. central africa, mitteleuropäische zeit, paris, madrid",
    ),
    (
        120,
        "cest, mest, mesz, eet, cat, sast, e. europe, eastern european, fle, gtb, egypt, south africa, israel, jerusalem, mitteleuropäische sommerzeit",
    ),
    (180, "eest, eat, msk, trt, idt, russian, russia tz 2, turkey, arab, arabic, e. africa"),
    (210, "irst, iran"),
    (240, "arabian"),
    (300, "pkt, pakistan, west asia"),
    (330, "india, sri lanka"),
    (345, "npt, nepal"),
    (360, "bangladesh"),
    (420, "ict, wib, se asia"),
    (
        480,
        "awst, hkt, myt, pht, sgt, wita, china, taipei, singapore, malay peninsula, w. australia, 中国标准时间",
    ),
    (540, "jst, kst, wit, tokyo, japan, korea, 東京 (標準時), 대한민국 표준시"),
    (570, "acst, aus central, cen. australia"),
    (600, "aest, aus eastern, e. australia, tasmania"),
    (630, "acdt"),
    (660, "aedt"),
    (720, "nzst, new zealand"),
    (780, "nzdt"),
];

/// Minutes east of UTC, and where a name means that.
pub type Meaning = (i32, &'static str);

/// The meaning that is taken, and then the likeliest other.
const AMBIGUOUS: [(&str, [Meaning; 2]); 4] = [
    ("cst", [(-360, "North America's Central Time"), (480, "China")]),
    ("ist", [(330, "India"), (120, "Israel")]),
    ("ast", [(-240, "Atlantic Time"), (180, "Arabia")]),
    ("gst", [(240, "the Gulf"), (-120, "South Georgia")]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    /// Minutes east of UTC.
    Plain(i32),
    Ambiguous([Meaning; 2]),
    Unknown,
}

impl Zone {
    /// `None` if `text`, in lower case, does not look like a zone at all.
    pub fn named(text: &str) -> Option<Self> {
        // As in "+01:00[Europe/Berlin]", "GMT+0100 (Central European Time)" and "+0000 UTC".
        if let Some(minutes) = text.split(['[', ' ']).next().and_then(offset) {
            return Some(Self::Plain(minutes));
        }
        if let Some((_, meanings)) = AMBIGUOUS.iter().find(|own| own.0 == text) {
            return Some(Self::Ambiguous(*meanings));
        }
        let plain =
            |name: &str| PLAIN.iter().find(|own| own.1.split(", ").any(|known| known == name));
        let seasons = [
            ("", 0),
            (" standard time", 0),
            (" time", 0),
            (" daylight time", 60),
            (" summer time", 60),
        ];
        let known = seasons
            .iter()
            .find_map(|(ending, ahead)| Some(plain(text.strip_suffix(ending)?)?.0 + ahead));
        let is_abbreviation = (3..=5).contains(&text.len())
            && text.ends_with('t')
            && text.bytes().all(|letter| letter.is_ascii_alphabetic());
        let is_name = text.ends_with(" time")
            || text.ends_with("zeit")
            || text.starts_with("hora ")
            || text.contains("(heure d")
            || text
                .split_once('/')
                .is_some_and(|(area, _)| AREAS.contains(&area.trim_start_matches('[')));
        known.map(Self::Plain).or((is_abbreviation || is_name).then_some(Self::Unknown))
    }
}

const AREAS: [&str; 9] =
    ["africa", "america", "asia", "atlantic", "australia", "etc", "europe", "pacific", "us"];

/// `+01:00`, `-0530`, `utc+8`.
fn offset(text: &str) -> Option<i32> {
    let signed = text.trim_start_matches("utc").trim_start_matches("gmt").replace(':', "");
    let (sign, digits) =
        signed.split_at_checked(1).filter(|(sign, _)| ["+", "-"].contains(sign))?;
    let number = i32::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    Some(if sign == "-" { -minutes } else { minutes })
}

/// "UTC-5", "UTC+5:30", "UTC-4:00:03".
pub fn zone_name(east_seconds: f64) -> String {
    let sign = if east_seconds < 0.0 { "-" } else { "+" };
    let seconds = east_seconds.abs().round() as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, 0) => "UTC".into(),
        (hours, 0, 0) => format!("UTC{sign}{hours}"),
        (hours, minutes, 0) => format!("UTC{sign}{hours}:{minutes:02}"),
        (hours, minutes, seconds) => format!("UTC{sign}{hours}:{minutes:02}:{seconds:02}"),
    }
}
