use super::cursor::{Cursor, Word};
use crate::base::Result;

pub enum Tree {
    Test(Test),
    Not(Box<Tree>),
    /// Joined by "and" if `all`, and otherwise by "or".
    Chain {
        all: bool,
        first: Box<Tree>,
        others: Vec<Tree>,
    },
}

pub struct Test {
    pub field: Word,
    /// The bits of the field that count, after `&`.
    pub mask: Option<Word>,
    /// Holds if it holds for any operand. Without one, the test is whether the field is there.
    pub comparison: Option<(Operator, Vec<Operand>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtLeast,
    AtMost,
    Above,
    Below,
    Contains,
    Matches,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(Operator, &[&str]); 8] = [
    (Operator::Equal, &["==", "=", "eq"]),
    (Operator::NotEqual, &["!=", "ne"]),
    (Operator::AtLeast, &[">=", "ge"]),
    (Operator::AtMost, &["<=", "le"]),
    (Operator::Above, &[">", "gt"]),
    (Operator::Below, &["<", "lt"]),
    (Operator::Contains, &["contains"]),
    (Operator::Matches, &["matches", "~"]),
];

pub enum Operand {
    Value(Word),
    /// `1..5`, in a set. Both ends are included.
    Range(Word, Word),
}

impl Operand {
    pub fn at(&self) -> usize {
        let (Self::Value(word) | Self::Range(word, _)) = self;
        word.at
    }
}

pub fn parse(text: &str) -> Result<Tree> {
    let mut cursor = Cursor::new(text);
    let tree = chain(&mut cursor, false)?;
    if !cursor.is_at_end() {
        return cursor.fail("Expected an operator such as ==, && or || here.");
    }
    Ok(tree)
}

fn chain(cursor: &mut Cursor, all: bool) -> Result<Tree> {
    let link = |cursor: &mut Cursor| if all { term(cursor) } else { chain(cursor, true) };
    let first = link(cursor)?;
    let mut others = Vec::new();
    while cursor.take(if all { &["&&", "and"] } else { &["||", "or"] }) {
        others.push(link(cursor)?);
    }
    Ok(if others.is_empty() { first } else { Tree::Chain { all, first: Box::new(first), others } })
}

fn term(cursor: &mut Cursor) -> Result<Tree> {
    if cursor.take(&["!", "not"]) {
        return Ok(Tree::Not(Box::new(cursor.nested(term)?)));
    }
    if cursor.take(&["("]) {
        let inner = cursor.nested(|cursor| chain(cursor, false))?;
        cursor.expect(")")?;
        return Ok(inner);
    }
    let field = cursor.name("the name of a field")?;
    let is_masked = !cursor.comes_next("&&") && cursor.take(&["&", "bitwise_and"]);
    let mask = if is_masked { Some(value(cursor)?) } else { None };
    if cursor.take(&["not"]) {
        cursor.expect("in")?;
        let comparison = Some((Operator::Equal, set(cursor)?));
        return Ok(Tree::Not(Box::new(Tree::Test(Test { field, mask, comparison }))));
    }
    let comparison = if cursor.take(&["in"]) {
        Some((Operator::Equal, set(cursor)?))
    } else if let Some((operator, _)) =
        OPERATORS.iter().find(|(_, spellings)| cursor.take(spellings))
    {
        Some((*operator, vec![Operand::Value(value(cursor)?)]))
    } else {
        None
    };
    Ok(Tree::Test(Test { field, mask, comparison }))
}

fn is_value_part(letter: char) -> bool {
    !letter.is_whitespace() && !"(){},&|=<>!\"".contains(letter)
}

fn value(cursor: &mut Cursor) -> Result<Word> {
    cursor.word(is_value_part, "a value")
}

fn set(cursor: &mut Cursor) -> Result<Vec<Operand>> {
    cursor.expect("{")?;
    let mut members = Vec::new();
    while members.is_empty() || !cursor.take(&["}"]) {
        if cursor.is_at_end() {
            return cursor.fail("Expected } here.");
        }
        let low = cursor.word_before("..", is_value_part, "a value")?;
        members.push(match cursor.take(&[".."]) {
            true => Operand::Range(low, value(cursor)?),
            false => Operand::Value(low),
        });
        cursor.take(&[","]);
    }
    Ok(members)
}
