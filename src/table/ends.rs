//! The columns that hold the two ends of each row's connection.

use super::{Column, Role, Table, plain_name};

const OF_THE_SOURCE: [&str; 9] =
    ["src", "source", "orig", "client", "sa", "saddr", "sip", "sp", "sport"];
const OF_THE_DESTINATION: [&str; 9] =
    ["dst", "dest", "resp", "server", "da", "daddr", "dip", "dp", "dport"];

impl Table {
    /// Up to two, the source's first. A card's address or a maker's prefix counts only for want of others.
    pub fn address_columns(&self) -> Vec<&Column> {
        let is_of_a_card = |column: &&Column| {
            let name = plain_name(&column.name);
            name.starts_with("eth_") || ["mac", "oui"].iter().any(|word| name.contains(word))
        };
        let (cards, hosts): (Vec<_>, Vec<_>) = self.of_role(Role::Address).partition(is_of_a_card);
        both_ends(if hosts.is_empty() { cards } else { hosts })
    }

    /// Up to two, the source's first.
    pub fn port_columns(&self) -> Vec<&Column> {
        both_ends(self.of_role(Role::Port).collect())
    }

    fn of_role(&self, role: Role) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| column.role == role && column.family.is_none())
    }
}

/// By their names where those tell, and otherwise the first two.
fn both_ends(mut columns: Vec<&Column>) -> Vec<&Column> {
    let named = |hints: [&str; 9]| {
        let is_hint = |word: &str| {
            hints.iter().any(|hint| word == *hint || hint.len() > 2 && word.starts_with(hint))
        };
        columns.iter().position(|column| plain_name(&column.name).split('_').any(is_hint))
    };
    match (named(OF_THE_SOURCE), named(OF_THE_DESTINATION)) {
        (Some(source), Some(destination))
            if source != destination && columns[destination].name != "server" =>
        {
            vec![columns[source], columns[destination]]
        }
        _ => {
            columns.truncate(2);
            columns
        }
    }
}
