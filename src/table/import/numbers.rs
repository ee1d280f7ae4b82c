//! Numbers as people and spreadsheets write them.

crate::choices! {
    Decimal {
        Auto = "auto", "Automatic";
        Point = "point", "Point: 1,234.5";
        Comma = "comma", "Comma: 1.234,5";
    }
}

impl Decimal {
    pub fn other(self) -> Self {
        if self == Self::Comma { Self::Point } else { Self::Comma }
    }
}

/// Spellings of "no value" in any column.
pub fn is_blank(text: &str) -> bool {
    matches!(text, "" | "?" | "-" | "(empty)" | "NaN" | "nan" | "N/A" | "#N/A" | "NULL" | "\\N")
}

/// Spellings of "no value" that could be a category's name, were the column not numeric.
pub fn is_blank_number(text: &str) -> bool {
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    is_blank(text)
        || is_spreadsheet_error
        || ["na", "n/a", "null", "none", "nan", "–", "—"]
            .iter()
            .any(|blank| text.eq_ignore_ascii_case(blank))
}

/// Whole numbers with more digits than this are identifiers: an `f64` would round them.
const MAX_EXACT_DIGITS: usize = 15;

/// A number as a program writes it.
#[inline]
pub fn parse_plain(text: &str) -> Option<f64> {
    // So are hexadecimal ones that happen to read as a number, such as 0011223344e5.
    let is_identifier = text.len() > 7
        && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (text.len() > MAX_EXACT_DIGITS
            || text.len() >= 12 && text.starts_with('0')
            || text.contains(['e', 'E']));
    if is_identifier { None } else { text.parse().ok().or_else(|| parse_hexadecimal(text)) }
}

fn parse_hexadecimal(text: &str) -> Option<f64> {
    const MOST_DIGITS: usize = 8;
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"))?;
    let is_number = digits.len() <= MOST_DIGITS && !digits.starts_with('+');
    Some(u32::from_str_radix(digits, 16).ok().filter(|_| is_number)?.into())
}

/// The seconds in `25:30`, `1:02.5` or `1:02:10`, as a stopwatch shows them.
pub fn parse_minutes(text: &str) -> Option<f64> {
    let (before, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = before.split_once(':').unwrap_or(("0", before));
    let whole =
        |digits: &str| digits.parse::<u16>().ok().filter(|_| digits.len() <= 3).map(f64::from);
    let has_two_digits = seconds.split(['.', ',']).next()?.len() == 2;
    let seconds: f64 = seconds
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|own| has_two_digits && (0.0..60.0).contains(own))?;
    Some(whole(hours)? * 3600.0 + whole(minutes)? * 60.0 + seconds)
}

/// A number that may have its thousands grouped, a percent sign, a typographic minus, or brackets for one.
pub fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, group) = if decimal == Decimal::Comma { (',', '.') } else { ('.', ',') };
    let is_group = |letter: char| {
        letter == group || matches!(letter, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’')
    };
    if let Some(percentage) = text.strip_suffix('%').filter(|rest| !rest.ends_with('%')) {
        return parse(percentage.trim_end(), decimal).map(|number| number / 100.0);
    }
    if let Some(debt) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return debt
            .starts_with(|digit: char| digit.is_ascii_digit())
            .then(|| parse(debt, decimal))?
            .map(|number| -number);
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.split(is_group);
    let lead = groups.next()?.trim_start_matches(['-', '+', '−']);
    let is_grouped = whole.contains(is_group);
    let is_well_grouped = (1..=3).contains(&lead.len())
        && !lead.starts_with('0')
        && groups.all(|digits| digits.len() == 3);
    if is_grouped && !is_well_grouped {
        return None;
    }
    let mut plain = whole.replace(is_group, "").replace('−', "-");
    if text.contains(mark) {
        plain = format!("{plain}.{fraction}");
    }
    parse_plain(&plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_must_be_in_threes() {
        assert_eq!(parse("1,234.5", Decimal::Point), Some(1234.5));
        assert_eq!(parse("1.234,5", Decimal::Comma), Some(1234.5));
        assert_eq!(parse("−1 234", Decimal::Comma), Some(-1234.0));
        assert_eq!(parse("12,5 %", Decimal::Comma), Some(0.125));
        assert_eq!(parse("(1,234.5)", Decimal::Point), Some(-1234.5));
        assert_eq!(parse("28,7", Decimal::Point), None);
        assert_eq!(parse("0.125", Decimal::Comma), None);
        assert_eq!(parse("10.0.0.1", Decimal::Comma), None);
    }
}
