//! What became of one entry of a folder.

use crate::outcome::{Outcome, failure_json};
use crate::output::{complain, say};
use serde_json::{Value, json};
use std::path::Path;

/// Those that pass an entry over hold the reason.
pub enum Fate {
    Done(Box<Outcome>),
    Texture(String),
    Skipped(String),
    Failed(String),
}

impl Fate {
    pub fn outcome(&self) -> Option<&Outcome> {
        if let Self::Done(outcome) = self { Some(outcome) } else { None }
    }

    /// With `json`, only what goes to standard error.
    pub fn print(&self, input: &Path, json: bool) {
        match self {
            Self::Done(outcome) => {
                if !json && outcome.seconds.is_some() {
                    outcome.print();
                }
                outcome.print_advice();
            }
            Self::Failed(error) => complain("error", error),
            _ if json => {}
            Self::Texture(reason) | Self::Skipped(reason) => {
                say(format_args!("{} is passed over: {reason}", input.display()));
            }
        }
    }

    pub fn json(&self, input: &Path) -> Value {
        let passed = |status, reason| json!({ "input": input.to_string_lossy(), "status": status, "reason": reason });
        match self {
            Self::Done(outcome) => outcome.json(),
            Self::Texture(reason) => passed("texture", reason),
            Self::Skipped(reason) => passed("skipped", reason),
            Self::Failed(error) => failure_json(input, error),
        }
    }
}
