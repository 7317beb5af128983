//! Turns OBJ, glTF, STL, PLY and height maps into [`ferrojolt`] shapes. This is the library behind the
//! `ferrojolt` command, for build scripts and engines.
//!
//! ```
//! use ferrojolt_cli::{CookOptions, ShapeType, cook_file};
//!
//! let options = CookOptions::default().shape(ShapeType::ConvexHull).scale(0.5);
//! let cooked = cook_file("samples/windmill.obj", &options)?;
//! for file in &cooked.report.files_read {
//!     println!("cargo::rerun-if-changed={}", file.path.display());
//! }
//! let bytes = cooked.shape.save_binary_state()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | feature | effect |
//! |---|---|
//! | `command` (default) | Builds the `ferrojolt` binary. |
//! | `decomposition` (default) | [`ShapeType::Decomposition`], by parry3d's V-HACD. |
//! | `avx2` (default) and the rest | Those of [`ferrojolt`]. |

mod cook;
mod error;
mod import;
pub mod limits;
mod model;
mod naming;
mod options;
mod polygon;
mod report;
mod weld;

pub use cook::{Cooked, CookedPack, cook_file, cook_model, cook_pack};
pub use error::{Error, Place};
pub use import::{FileRead, Format};
pub use model::Model;
pub use options::{Channel, CookOptions, Origin, ShapeType, UpAxis};
pub use report::{Bounds, Dropped, Report};
