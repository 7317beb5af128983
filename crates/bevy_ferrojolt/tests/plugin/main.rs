//! The plugin in real headless apps.

mod assets;
mod bodies;
mod events;
mod faults;
mod hierarchy;
mod machines;
mod queries;
mod support;
mod time;
