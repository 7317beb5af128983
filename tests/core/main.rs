//! The core of the library, through its public API, against analytic answers and brute force.

mod bodies;
mod bounded_work;
mod buoyancy;
mod compounds;
mod cooking;
mod debug_draw;
mod events;
mod far_queries;
mod game;
mod height_fields;
mod hulls;
mod jolt_patches;
mod long_shapes;
mod mesh_cooker;
mod meshes;
mod physics;
mod primitives;
mod queries;
#[path = "../../benches/reference/mod.rs"]
mod reference;
mod rollback;
mod room;
mod simulation;
mod support;
mod sweeps;
mod threads;
mod worlds;
