//! What a surface is made of.

use crate::check::{Check, Checked};
use crate::desc::part::Grip;
use crate::error::ShapeError;
use crate::limits::rules;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// What a surface is made of. Hits report it, for the sound of a footstep or a bullet's decal.
///
/// It may have a friction and a restitution, which bodies, wheels and cloth then meet in place of those
/// of its body. Cloning is cheap, and materials with the same values are equal.
///
/// ```
/// # use ferrojolt::prelude::*;
/// const ICE: u64 = 7;
/// let ice = PhysicsMaterial::new(ICE)?.with_friction(0.02)?;
/// let ball = Shape::new_sphere_with_material(0.5, &ice)?;
/// assert_eq!(ball.materials()[0].user_data(), ICE);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PhysicsMaterial(Arc<(u64, Box<str>, Checked<Grip>)>);

// A checked grip holds no NaN.
impl Eq for PhysicsMaterial {}

impl Hash for PhysicsMaterial {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.user_data(), self.name()).hash(state);
    }
}

impl PhysicsMaterial {
    /// A material without a name. This does not fail.
    pub fn new(user_data: u64) -> Result<Self, ShapeError> {
        Self::with_name(user_data, "")
    }

    /// A material with a name of at most 1,024 bytes.
    pub fn with_name(user_data: u64, name: &str) -> Result<Self, ShapeError> {
        rules::MATERIAL_NAME.check("name.len()", name.len())?;
        Ok(Self(Arc::new((user_data, name.into(), Grip::default().checked()?))))
    }

    /// A copy with its own [friction](crate::BodySettings::friction), or with `None` that of the body.
    pub fn with_friction(&self, friction: impl Into<Option<f32>>) -> Result<Self, ShapeError> {
        self.with_grip(Grip { friction: friction.into(), ..**self.grip() })
    }

    /// A copy with its own [restitution](crate::BodySettings::restitution), or with `None` that of the body.
    pub fn with_restitution(
        &self,
        restitution: impl Into<Option<f32>>,
    ) -> Result<Self, ShapeError> {
        self.with_grip(Grip { restitution: restitution.into(), ..**self.grip() })
    }

    pub(crate) fn with_grip(&self, grip: Grip) -> Result<Self, ShapeError> {
        Ok(Self(Arc::new((self.user_data(), self.name().into(), grip.checked()?))))
    }

    /// Its own friction, if it has one.
    pub fn friction(&self) -> Option<f32> {
        self.grip().friction
    }

    /// Its own restitution, if it has one.
    pub fn restitution(&self) -> Option<f32> {
        self.grip().restitution
    }

    pub(super) fn grip(&self) -> &Checked<Grip> {
        &self.0.2
    }

    pub(super) fn has_grip(&self) -> bool {
        **self.grip() != Grip::default()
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
