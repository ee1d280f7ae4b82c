//! Gives a column another type, when someone asks for it.

use super::numbers::{self, Decimal};
use super::times::{self, DateOrder, parse_time};
use crate::base::Unit;
use crate::table::{Column, LARGEST, NO_TIME, Role, Values};

crate::choices! {
    Type {
        Number = "number", "Number";
        Category = "category", "Category";
        Time = "time", "Time";
    }
}

impl Type {
    pub fn of(values: &Values) -> Self {
        match values {
            Values::Numbers(_) | Values::Bit(..) | Values::Sparse(..) => Self::Number,
            Values::Times(_) => Self::Time,
            Values::Texts(_) => Self::Category,
        }
    }
}

/// A column under another type. What does not convert is missing.
pub fn convert(column: &Column, wanted: Type) -> Column {
    let values = &*column.values;
    let numbers = || match values {
        Values::Texts(texts) => texts.map(f64::NAN, |text| {
            let either = [Decimal::Point, Decimal::Comma];
            either.iter().find_map(|&decimal| numbers::parse(text, decimal)).unwrap_or(f64::NAN)
        }),
        _ => (0..values.len()).map(|row| values.number(row)).collect(),
    };
    let converted = match (wanted, values) {
        _ if wanted == Type::of(values) => return column.clone(),
        (Type::Number, _) => Values::Numbers(numbers()),
        (Type::Category, _) => Values::Texts(values.to_texts().into_owned()),
        (Type::Time, Values::Texts(texts)) => Values::Times(texts.map(NO_TIME, |text| {
            let epoch = || times::from_epoch(text.parse().ok()?);
            parse_time(text, DateOrder::MonthFirst).or_else(epoch).unwrap_or(NO_TIME)
        })),
        (Type::Time, _) => {
            let time =
                |number: f64| times::from_epoch(number).unwrap_or(times::from_seconds(number));
            Values::Times(
                numbers()
                    .into_iter()
                    .map(|n| if n.is_finite() { time(n) } else { NO_TIME })
                    .collect(),
            )
        }
    };
    let (unit, role) =
        if wanted == Type::Time { (Unit::Clock, Role::Clock) } else { (Unit::Plain, column.role) };
    Column { bounds: (-LARGEST, LARGEST), ..column.with_values(converted).unit(unit).role(role) }
}
