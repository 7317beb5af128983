//! [`ferrojolt_cook`] with its importers: the library behind the `ferrojolt` command.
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
//! The feature `command` builds the binary. The others are those of [`ferrojolt_cook`].

pub use ferrojolt_cook::*;
