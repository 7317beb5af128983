//! What the JSON of a glTF says, without its buffers.

pub(crate) mod physics;
pub(crate) mod schema;
mod whole;
