//! The plugin in real headless apps.
// Queries are long types by nature.
#![allow(clippy::type_complexity)]

mod arena;
mod assets;
mod bodies;
mod defaults;
mod events;
mod faults;
mod figures;
#[cfg(feature = "ggrs")]
mod ggrs;
mod hierarchy;
mod machines;
mod queries;
#[cfg(feature = "ggrs")]
mod random_play;
mod rollback;
mod saving;
#[cfg(feature = "gltf")]
mod scenes;
mod support;
mod task_pool;
mod time;
