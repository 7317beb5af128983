//! The core of the library, through its public API, against analytic answers and brute force.

mod bodies;
mod bounces;
mod bounded_work;
mod buoyancy;
mod compounds;
mod cooking;
mod crushing;
mod debug_draw;
mod events;
mod far_queries;
mod game;
mod height_fields;
mod hulls;
mod jolt_patches;
mod levels;
mod long_shapes;
mod materials;
mod mesh_cooker;
mod meshes;
mod pairs;
mod parts;
mod physics;
mod primitives;
mod queries;
mod query_options;
#[path = "../../benches/reference/mod.rs"]
mod reference;
mod rollback;
mod room;
#[cfg(not(target_family = "wasm"))]
mod schedulers;
mod seams;
mod settling;
mod simulation;
mod small_things;
mod solver;
mod support;
mod sweeps;
mod threads;
mod tunnelling;
mod worlds;
