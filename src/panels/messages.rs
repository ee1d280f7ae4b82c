//! What the page and the worker say to each other.

use serde::{Deserialize, Serialize};

use super::{Answer, Question};
use crate::base::Result;
use crate::experiment::FileId;
use crate::handover::archive::Opened;

/// One asker on the page. Its newest question replaces any that is not yet answered.
pub type Slot = u32;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Reads the blob that comes with the message.
    Load {
        id: FileId,
        name: String,
        class: Option<String>,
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
    Loaded {
        id: FileId,
        outcome: Result<()>,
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
