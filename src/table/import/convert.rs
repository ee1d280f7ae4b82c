//! Gives a column another type, when someone asks for it.

use super::numbers::Decimal;
use super::times::{self, DateOrder};
use super::typing::Conventions;
use crate::base::Unit;
use crate::table::{Column, LARGEST, Role, Values};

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

/// A computed column under another type. What does not convert is missing. A file's own columns
/// are converted as they are read, while their text is at hand.
pub fn convert(column: &Column, wanted: Type) -> Column {
    let values = &*column.values;
    let numbers = (0..values.len()).map(|row| values.number(row));
    let converted = match (wanted, values) {
        _ if wanted == Type::of(values) => return column.clone(),
        (_, Values::Texts(texts)) => {
            let usual =
                Conventions { decimal: Decimal::Point, dates: DateOrder::Auto, utc_offset: None };
            usual.force(wanted, &column.name, texts, &mut Vec::new())
        }
        (Type::Number, _) => Values::Numbers(numbers.collect()),
        (Type::Category, _) => Values::Texts(values.to_texts().into_owned()),
        (Type::Time, _) => Values::Times(numbers.map(times::from_number).collect()),
    };
    retyped(column, converted)
}

pub(super) fn retyped(column: &Column, values: Values) -> Column {
    let is_time = Type::of(&values) == Type::Time;
    let unit = if is_time { Unit::Clock } else { Unit::Plain };
    let role = if is_time { Role::Clock } else { column.role };
    Column { bounds: (-LARGEST, LARGEST), ..column.with_values(values).unit(unit).role(role) }
}
