//! What can go wrong.

use crate::{Holder, ObjectId};
use ferrojolt::math::Aabb;
use ferrojolt::{BinaryStateError, BodyError, InvalidValue, QueryError, WorldError};
use std::fmt::Display;

/// Why a pack or one of its tiles cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// From the file system.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is no pack, or its head or index is damaged.
    #[error(transparent)]
    Head(#[from] BinaryStateError),
    /// The index breaks a rule.
    #[error("the pack's index is refused: {cause}")]
    #[non_exhaustive]
    Index {
        /// What is wrong with it.
        cause: String,
    },
    /// One tile is missing or damaged. The others may be whole.
    #[error("tile {number}: {cause}")]
    #[non_exhaustive]
    Tile {
        /// Its place in the index.
        number: usize,
        /// What is wrong with it.
        cause: String,
    },
}

/// An object that something is near, and that could not be put into the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Missing {
    /// The object.
    pub object: ObjectId,
    /// Where it belongs in the world.
    pub bounds: Aabb,
    /// Why it is not there: its tile is damaged, say, or the world is full.
    pub cause: String,
    /// What needs it, and may fall through the gap.
    pub holders: Vec<Holder>,
}

/// Why a [`Streamer`](crate::Streamer) could not do as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// An argument or setting breaks a rule. Nothing changed.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The id was removed, or belongs to another streamer. Nothing changed.
    #[error("the id must name something that is in this streamer now")]
    NotFound,
    /// These objects are needed and not in the world. All other loading and unloading was done.
    #[error("{}", describe(.0))]
    Missing(Vec<Missing>),
    /// The world refused the step.
    #[error(transparent)]
    World(#[from] WorldError),
    /// [`Streamer::audit`](crate::Streamer::audit) found a fault.
    #[error("the audit failed: {cause}")]
    #[non_exhaustive]
    Audit {
        /// The first fault.
        cause: String,
    },
}

fn describe(missing: &[Missing]) -> String {
    let Some(Missing { bounds, cause, .. }) = missing.first() else { return String::new() };
    let first = format!("the ground from {} to {} is missing: {cause}", bounds.min, bounds.max);
    match missing.len() - 1 {
        0 => first,
        others => format!("{first} (and {others} more)"),
    }
}

impl StreamError {
    pub(crate) fn of_query(error: QueryError) -> Self {
        match error {
            QueryError::InvalidValue(value) => value.into(),
            other => {
                InvalidValue::new("a query", format_args!("refused ({other})"), "valid").into()
            }
        }
    }

    pub(crate) fn of_settings(error: BodyError) -> Self {
        match error {
            BodyError::InvalidValue(value) => value.into(),
            other => {
                InvalidValue::new("settings", format_args!("refused ({other})"), "valid").into()
            }
        }
    }
}

pub(crate) fn require(
    holds: bool,
    field: &str,
    value: impl Display,
    rule: impl Display,
) -> Result<(), StreamError> {
    match holds {
        true => Ok(()),
        false => Err(InvalidValue::new(field, value, rule).into()),
    }
}
