//! Turns models and height maps into [`ferrojolt`] shapes. [`cook_model`] takes an engine's render
//! mesh, and with the feature `import`, `cook_file` and `cook_pack` do what the `ferrojolt` command does.
//!
//! | feature | effect |
//! |---|---|
//! | `import` | Reads OBJ, glTF, FBX, STL and PLY, and PNG, TIFF and raw height maps. |
//! | `authored` | Reads the colliders that a glTF's author gave it, for engines that load the file themselves. |
//! | `decomposition` (default) | [`ShapeType::Decomposition`]. |
//! | `avx2` (default) and the rest | Those of [`ferrojolt`]. |

// Only files bring names, materials, height maps and tiles.
#![cfg_attr(not(feature = "import"), allow(dead_code))]

mod collider;
mod cook;
mod cooked;
mod error;
mod height_map;
pub mod limits;
mod model;
mod named;
mod naming;
mod options;
mod report;
mod roles;
mod weld;

#[cfg(feature = "authored")]
mod authored;
#[cfg(feature = "import")]
mod file;
#[cfg(feature = "authored")]
mod gltf;
#[cfg(feature = "import")]
mod import;

#[cfg(feature = "authored")]
pub use authored::{AuthoredCollider, AuthoredGeometry, authored_colliders};
pub use cook::cook_model;
pub use cooked::{Cooked, CookedPack};
pub use error::{Error, Place};
pub use model::Model;
pub use named::{NamedNode, NamedRole, roles_by_name};
pub use options::{Channel, CookOptions, Origin, SampleType, ShapeType, UpAxis};
pub use report::{Became, Bounds, Dropped, FileRead, MaterialProperties, Object, Report};
#[cfg(feature = "import")]
pub use {
    file::{cook_file, cook_pack},
    import::Format,
};
