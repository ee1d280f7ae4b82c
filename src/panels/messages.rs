//! What the page and the worker say to each other.

use serde::{Deserialize, Serialize};

use super::{Answer, Question};
use crate::base::{Problem, Result};
use crate::experiment::FileId;
use crate::handover::archive::Opened;
use crate::settings::Settings;

/// One asker on the page. Its newest question replaces any that is not yet answered.
pub type Slot = u32;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Reads the blob that comes with the message.
    Load {
        id: FileId,
        name: String,
        class: Option<String>,
        settings: Settings,
    },
    /// Stops reading a file, or forgets it if it has been read.
    Forget(FileId),
    Ask {
        slot: Slot,
        serial: u32,
        question: Box<Question>,
    },
    /// The asker is gone.
    Withdraw(Slot),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The engine has been downloaded, and runs.
    Ready,
    Progress {
        id: FileId,
        bytes: u64,
    },
    Loaded(FileId),
    Refused {
        id: FileId,
        problem: Problem,
        /// Whether other settings for tables might read it.
        is_text: bool,
    },
    /// The file was a saved experiment or a package, with these inputs in it.
    Opened {
        id: FileId,
        opened: Box<Opened>,
        inputs: Vec<(String, serde_bytes::ByteBuf)>,
    },
    Answered {
        slot: Slot,
        serial: u32,
        answer: Result<Answer>,
    },
}
