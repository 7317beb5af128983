//! What a surface is made of.

use crate::error::ShapeError;
use crate::limits::rules;
use std::sync::Arc;

/// A label for a surface, which hits report: for the sound of a footstep, or a bullet's decal.
///
/// It does not change how bodies move. Set friction on the body, or per contact in a
/// [hook](crate::PhysicsWorld::step_with_hook). Cloning is cheap, and materials with the same user
/// data and name are equal.
///
/// ```
/// # use ferrojolt::prelude::*;
/// const ICE: u64 = 7;
/// let ball = Shape::new_sphere_with_material(0.5, &PhysicsMaterial::new(ICE)?)?;
/// assert_eq!(ball.materials()[0].user_data(), ICE);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PhysicsMaterial(Arc<(u64, Box<str>)>);

impl PhysicsMaterial {
    /// A material without a name. This does not fail.
    pub fn new(user_data: u64) -> Result<Self, ShapeError> {
        Self::with_name(user_data, "")
    }

    /// A material with a name of at most 1,024 bytes.
    pub fn with_name(user_data: u64, name: &str) -> Result<Self, ShapeError> {
        rules::MATERIAL_NAME.check("name.len()", name.len())?;
        Ok(Self(Arc::new((user_data, name.into()))))
    }

    /// The number that it was made with.
    pub fn user_data(&self) -> u64 {
        self.0.0
    }

    /// The name that it was made with, or an empty one.
    pub fn name(&self) -> &str {
        &self.0.1
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}
