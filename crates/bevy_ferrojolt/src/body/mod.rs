//! The components of a body.

mod components;
mod layers;

pub use components::*;
pub use layers::{CollisionLayers, PhysicsLayer};
