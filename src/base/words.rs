//! Numbers and lists inside sentences.

/// `1234567` as "1,234,567".
pub fn thousands(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn plural(noun: &str) -> String {
    match noun {
        "class" => "classes".into(),
        "leaf" => "leaves".into(),
        _ => format!("{noun}s"),
    }
}

/// "1 flow", "2,000 flows".
pub fn count(number: usize, noun: &str) -> String {
    let noun = if number == 1 { noun.into() } else { plural(noun) };
    format!("{} {noun}", thousands(number))
}

/// `0.314` as "31%". Only nothing reads "0%", and only everything "100%".
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        value if value > 0.0 && value < 1.0 => "<1%".into(),
        value if value > 99.0 && value < 100.0 => ">99%".into(),
        value => format!("{value:.0}%"),
    }
}

/// Formats scores that stand side by side alike: with two decimals, or four if one of `scores`
/// is so near to 1 that two would hide its mistakes.
pub fn decimals(scores: impl IntoIterator<Item = f64>) -> impl Fn(f64) -> String + Copy {
    let digits = if scores.into_iter().any(|score| (0.985..1.0).contains(&score)) { 4 } else { 2 };
    move |score| match score {
        _ if score.is_nan() => "–".into(),
        _ if score.abs() >= 1000.0 => super::Unit::Plain.format(score),
        // What rounds to zero has no sign.
        _ if score.abs() < 0.5 / 10f64.powi(digits as i32) => format!("{:.digits$}", 0.0),
        _ => format!("{score:.digits$}"),
    }
}

pub fn decimal(score: f64) -> String {
    decimals([score])(score)
}

/// "a, b and c", or "a, b, c, d and 7 more".
pub fn list<T: AsRef<str>>(items: &[T]) -> String {
    const SHOWN: usize = 5;
    let mut names: Vec<String> =
        items.iter().take(SHOWN).map(|item| item.as_ref().into()).collect();
    if items.len() > SHOWN {
        names[SHOWN - 1] = format!("{} more", thousands(items.len() - SHOWN + 1));
    }
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// `text`, ending in an ellipsis if it has more than `limit` characters.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// As [`shorten`], but a name of several words keeps its last: "Web Attack XSS" differs there.
pub fn shorten_name(name: &str, limit: usize) -> String {
    let last = name.rsplit_once(' ').map(|(_, last)| (last, last.chars().count()));
    match last.filter(|&(_, len)| len < limit && name.chars().nth(limit).is_some()) {
        Some((last, len)) => {
            format!("{}…{last}", String::from_iter(name.chars().take(limit - len - 1)).trim_end())
        }
        None => shorten(name, limit),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_as_english() {
        assert_eq!(count(1, "class"), "1 class");
        assert_eq!(count(1_234_567, "leaf"), "1,234,567 leaves");
        assert_eq!(list(&["a", "b", "c"]), "a, b and c");
        assert_eq!(list(&["a", "b", "c", "d", "e", "f"]), "a, b, c, d and 2 more");
        assert_eq!(shorten_name("Web Attack – XSS", 10), "Web At…XSS");
        assert_eq!(percent(0.999), ">99%");
    }
}
