use std::borrow::Cow;
use std::rc::Rc;

use super::{NO_TIME, Texts, Values};
use crate::base::words::thousands;
use crate::base::{Order, Unit, date_and_time};

/// Models square their features. Anything larger than this is a stand-in for infinity.
pub const LARGEST: f64 = 1e140;

crate::choices! {
    /// What a column is to a model. Only features are used without being asked for.
    Role {
        Feature = "feature", "Feature";
        Address = "address", "Address";
        Port = "port", "Port";
        Clock = "clock", "Clock time";
        Identifier = "identifier", "Identifier";
        Text = "text", "Free text";
        Label = "label", "Label";
        Optional = "optional", "Optional";
        Uneven = "uneven", "Only in some files";
    }
}

impl Role {
    pub fn why_left_out(self) -> Option<&'static str> {
        Some(match self {
            Self::Feature => return None,
            Self::Address => "It says who talked, not how, and does not carry over to other hosts.",
            Self::Port => "Any program can use any port, and a model would just learn the list.",
            Self::Clock => "When a capture was made gives its class away.",
            Self::Identifier => "It identifies a row, a connection or a file.",
            Self::Text => "Nearly every row has its own. Count its words to use it.",
            Self::Label => "It is the label, or says the same.",
            Self::Optional => "Few rows have it, so it is used only when switched on.",
            Self::Uneven => "Some files lack it, so its absence gives the file away.",
        })
    }
}

bitflags::bitflags! {
    /// The raw quantities behind a column. Two columns that share one can restate each other.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Measures: u8 {
        const COUNTS = 1;
        const SIZES = 1 << 1;
        const TIMES = 1 << 2;
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub help: Cow<'static, str>,
    pub unit: Unit,
    pub role: Role,
    pub measures: Measures,
    /// Numbers outside these are impossible.
    pub bounds: (f64, f64),
    /// For a column computed from others, their names.
    pub made_from: Vec<String>,
    /// Columns that are listed and switched together, such as the bits of one field, share this.
    pub family: Option<Rc<str>>,
    pub values: Rc<Values>,
}

impl Column {
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        let is_time = matches!(values, Values::Times(_));
        Self {
            name: name.into(),
            help: "".into(),
            unit: if is_time { Unit::Clock } else { Unit::Plain },
            role: if is_time { Role::Clock } else { Role::Feature },
            measures: Measures::empty(),
            bounds: (-LARGEST, LARGEST),
            made_from: Vec::new(),
            family: None,
            values: Rc::new(values),
        }
    }

    pub fn numbers(name: impl Into<String>, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::new(name, Values::Numbers(numbers.into_iter().collect()))
    }

    pub fn texts(name: impl Into<String>, texts: Texts) -> Self {
        Self::new(name, Values::Texts(texts))
    }

    pub fn help(self, help: impl Into<Cow<'static, str>>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub fn measures(self, measures: Measures) -> Self {
        Self { measures, ..self }
    }

    pub fn family(self, family: &Rc<str>) -> Self {
        Self { family: Some(family.clone()), ..self }
    }

    pub fn with_values(&self, values: Values) -> Self {
        Self { values: Rc::new(values), ..self.clone() }
    }

    /// Its own name, and the names of the columns that it was made from.
    pub fn lineage(&self) -> impl Iterator<Item = &String> {
        self.made_from.iter().chain([&self.name])
    }

    /// Tells it from a column of the same name that was computed another way.
    pub fn identity(&self) -> String {
        self.lineage().cloned().collect::<Vec<_>>().join(" ")
    }

    pub fn is_numeric(&self) -> bool {
        self.values.as_texts().is_none()
    }

    /// The number in a row, or NaN if it is missing, infinite or impossible.
    #[inline]
    pub fn usable(&self, row: u32) -> f64 {
        let number = self.values.number(row as usize);
        if number >= self.bounds.0 && number <= self.bounds.1 { number } else { f64::NAN }
    }

    /// The usable numbers among `rows`.
    pub fn usable_in(&self, rows: &[u32]) -> Vec<f64> {
        rows.iter().map(|&row| self.usable(row)).filter(|number| !number.is_nan()).collect()
    }

    pub fn is_usable(&self, row: u32) -> bool {
        match &*self.values {
            Values::Texts(_) => !self.values.is_missing(row as usize),
            _ => !self.usable(row).is_nan(),
        }
    }

    /// A cell as the page shows it. Counts are exact; measurements are rounded.
    pub fn display(&self, row: u32) -> String {
        let number = self.values.number(row as usize);
        match (&*self.values, self.unit) {
            (Values::Texts(texts), _) => texts.get(row as usize).unwrap_or("–").into(),
            (Values::Times(times), _) if times[row as usize] != NO_TIME => {
                date_and_time(times[row as usize], "%F %T%.6f")
            }
            (_, Unit::Bytes) if number >= 0.0 && number.fract() == 0.0 => {
                format!("{} B", thousands(number as usize))
            }
            (_, Unit::Plain | Unit::Packets)
                if (0.0..4e9).contains(&number) && number.fract() == 0.0 =>
            {
                thousands(number as usize)
            }
            (_, unit) => unit.format_to(number, 4),
        }
    }

    /// `rows` in this column's order, with missing values last and ties as they were.
    pub fn sort(&self, rows: &[u32], descending: bool) -> Vec<u32> {
        let ranks = self.values.as_texts().map(|texts| {
            let mut codes: Vec<u32> = (0..texts.dictionary.len() as u32).collect();
            codes.order_by(|&code| &texts.dictionary[code]);
            let mut ranks = vec![0u64; codes.len()];
            (0..).zip(codes).for_each(|(rank, code)| ranks[code as usize] = rank);
            (texts, ranks)
        });
        let key = |row: usize| {
            let ascending = match &ranks {
                _ if self.values.is_missing(row) => return u64::MAX,
                Some((texts, ranks)) => ranks[texts.codes[row] as usize] + 1,
                None => crate::base::stats::sort_key(self.values.number(row)),
            };
            if descending { !ascending } else { ascending }
        };
        let mut keyed: Vec<(u64, u32)> = rows.iter().map(|&row| (key(row as usize), row)).collect();
        keyed.sort_unstable();
        keyed.into_iter().map(|(_, row)| row).collect()
    }
}
