//! Collision for levels that are too large to keep loaded.
//!
//! A [`Streamer`] keeps static objects in a quadtree, and puts them into a
//! [`PhysicsWorld`](ferrojolt::PhysicsWorld) only while an awake body, a character or a point of
//! interest is near. Objects are shapes in memory, or the tiles of a [`Pack`] on disk, which
//! `ferrojolt cook --tile` or a [`PackWriter`] makes.
//!
//! ```
//! use ferrojolt::prelude::{math::*, *};
//! use ferrojolt_streaming::{StreamSettings, Streamer};
//!
//! let mut world = PhysicsWorld::new(WorldSettings::default())?;
//! let mut level = Streamer::new(StreamSettings::default())?;
//! let slab = Shape::new_box(Vec3::new(50.0, 1.0, 50.0))?;
//! for x in 0..100u8 {
//!     level.insert(&slab, RVec3::X * 100.0 * Real::from(x), &BodySettings::new_static())?;
//! }
//!
//! let dropped = BodySettings::new_dynamic().position(RVec3::new(700.0, 5.0, 0.0));
//! let ball = world.create_body(&Shape::new_sphere(0.5)?, &dropped)?;
//! for _ in 0..90 {
//!     level.step(&mut world, 1.0 / 60.0)?;
//! }
//! assert!(world.body(ball)?.position().y > 1.4);
//! assert_eq!(level.stats().in_world, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Queries see only what is loaded: elsewhere a ray hits nothing. Ask [`Streamer::is_loaded`], or
//! call [`Streamer::load_region`] first.

mod catalogue;
mod error;
mod inspect;
pub mod limits;
mod pack;
mod prefetch;
mod reach;
mod residents;
mod rollback;
mod settings;
mod sleepers;
mod space;
mod streamer;
mod tree;

pub use catalogue::ObjectId;
pub use error::{Missing, PackError, StreamError};
pub use inspect::{CellState, Stats};
pub use pack::{Pack, PackWriter, Tile};
pub use settings::StreamSettings;
pub use streamer::{Holder, PointId, Streamer};
