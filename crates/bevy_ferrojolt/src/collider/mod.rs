//! The shapes of entities.

mod assembly;
mod component;
pub(crate) mod mesh;
mod precooked;
pub(crate) mod scale;
pub(crate) mod solid;

pub(crate) use assembly::{Assembly, Piece};
pub use component::{Collider, ColliderDisabled, CookedShape, SharedShape};
pub use mesh::{IslandShape, MeshCollider};
