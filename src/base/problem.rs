use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why there is no result, and what to try, in words for a student.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Problem(pub String);

/// Returns a [`Problem`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::base::Problem(format!($($message)*)))
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Ordinary, but part of the account.
    Note,
    /// Something was lost or changed.
    Warning,
}

/// Something to know about a result that still stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub severity: Severity,
    pub text: String,
    /// The other choice, where the notice is of a guess.
    pub fix: Option<Fix>,
}

/// A button on the page, and settings on the command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    pub settings: Vec<(String, String)>,
}

impl Notice {
    pub fn note(text: impl Into<String>) -> Self {
        Self { severity: Severity::Note, text: text.into(), fix: None }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, text: text.into(), fix: None }
    }

    pub fn with_fix(self, label: impl Into<String>, settings: &[(&str, &str)]) -> Self {
        let settings = settings.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { fix: Some(Fix { label: label.into(), settings }), ..self }
    }
}

/// As the command line prints it.
impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)?;
        let Some(fix) = &self.fix else { return Ok(()) };
        write!(out, " {}:", fix.label)?;
        let is_plain = |letter: char| letter.is_alphanumeric() || "._:+-".contains(letter);
        fix.settings.iter().try_for_each(|(key, value)| match value.chars().all(is_plain) {
            true => write!(out, " --set {key}={value}"),
            false => write!(out, " --set '{key}={}'", value.replace('\'', r"'\''")),
        })
    }
}
