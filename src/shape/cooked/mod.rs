//! Shapes as bytes. `docs/shape-cooking.md` specifies them.
//!
//! A file is a list of records, each a material or a shape that refers only to earlier ones. The
//! reader hands each record to the constructor of its kind, so it obeys the same rules.

mod loans;
mod read;
mod records;
mod write;

pub(crate) use loans::{Inventory, Lender, read_lent_shapes};
pub(crate) use read::Catalogue;
pub(crate) use write::RecordWriter;

use super::Shape;
use crate::error::{BinaryStateError, ShapeError};
use crate::ffi::SHIM_VERSION;
use crate::stored::Format;

const FORMAT: Format = Format { magic: *b"FJSHAPE\0", version: 1 };

/// The kinds of record. A number is never reused, and a new kind needs no new format version.
mod kind {
    pub const MATERIAL: u32 = 0;
    pub const SPHERE: u32 = 1;
    pub const BOX: u32 = 2;
    pub const CAPSULE: u32 = 3;
    pub const CYLINDER: u32 = 4;
    pub const TAPERED_CAPSULE: u32 = 5;
    pub const TAPERED_CYLINDER: u32 = 6;
    pub const TRIANGLE: u32 = 7;
    pub const PLANE: u32 = 8;
    pub const EMPTY: u32 = 9;
    pub const CONVEX_HULL: u32 = 10;
    pub const MESH: u32 = 11;
    pub const HEIGHT_FIELD: u32 = 12;
    pub const COMPOUND: u32 = 13;
    pub const ROTATED_TRANSLATED: u32 = 14;
    pub const SCALED: u32 = 15;
    pub const OFFSET_CENTER_OF_MASS: u32 = 16;
    pub const TWO_SIDED_MESH: u32 = 17;
    pub const MATERIAL_WITH_GRIP: u32 = 18;
    pub const PART: u32 = 19;

    pub fn is_material(kind: u32) -> bool {
        matches!(kind, MATERIAL | MATERIAL_WITH_GRIP)
    }
}

impl Shape {
    /// The shape, its children and its materials as bytes, for
    /// [`restore_binary_state`](Self::restore_binary_state).
    ///
    /// What is shared is saved once, and shared again when restored. Shapes that were built alike
    /// give the same bytes within one release. They load with any features and in every later release.
    ///
    /// # Errors
    /// [`BinaryStateError::Rejected`] if restoring would pass a limit on work: that takes scaled
    /// meshes with a billion triangles between them.
    pub fn save_binary_state(&self) -> Result<Vec<u8>, ShapeError> {
        let mut writer = RecordWriter::new(FORMAT.begin(SHIM_VERSION, 0));
        writer.add(self);
        writer.check_work()?;
        Ok(FORMAT.finish(writer.finish()))
    }

    /// The shape that [`save_binary_state`](Self::save_binary_state) saved, without building it again.
    ///
    /// Any bytes are safe, also those of a mod or another player. Every record is validated before
    /// Jolt sees it, so the result is an error or a shape within all limits.
    ///
    /// # Errors
    /// [`ShapeError::BinaryState`], which says what is wrong and in which record.
    ///
    /// ```
    /// # use ferrojolt::prelude::*;
    /// let mut bytes = Shape::new_sphere(0.5)?.save_binary_state()?;
    /// assert_eq!(Shape::restore_binary_state(&bytes)?.save_binary_state()?, bytes);
    ///
    /// *bytes.last_mut().unwrap() ^= 1;
    /// let error = Shape::restore_binary_state(&bytes).unwrap_err();
    /// assert_eq!(error, ShapeError::BinaryState(BinaryStateError::Corrupt));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn restore_binary_state(bytes: &[u8]) -> Result<Shape, ShapeError> {
        let mut payload = FORMAT.open(bytes)?;
        let catalogue = Catalogue::read(&mut payload)?;
        payload.end().map_err(|cause| {
            BinaryStateError::Malformed(format!("after the last record, {cause}"))
        })?;
        let root = catalogue.len().wrapping_sub(1);
        Ok(catalogue.build(&[root])?.remove(0))
    }
}
