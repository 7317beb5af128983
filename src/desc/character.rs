//! How a character moves, and what it remembers from one move to the next.

use super::settings::{Unit, settings};
use crate::check::{Check, Checked, Verdict};
use crate::id::{BodyId, SubShapeId};
use crate::limits::rules;
use crate::math::{Pose, RVec3, Vec3};

settings! {
    /// How a character moves. Its layers, user data and gravity scale are those of its body.
    CharacterSettings;

    /// Which way is up. It falls the other way, as fast as the world's gravity makes things fall.
    /// Turn its body to match. Default: +Y.
    up: Vec3 = Vec3::Y => Unit,
    /// The steepest ground that it can stand on and walk up, in radians. Default: 50°.
    max_slope: f32 = 50f32.to_radians() => rules::SLOPE,
    /// The highest step that it walks up, in metres from the ground at the step's foot. Default: 0.4.
    step_height: f32 = 0.4 => rules::SIZE_OR_ZERO,
    /// How far it follows ground that drops away, in metres, before it falls instead. Default: 0.5.
    snap_distance: f32 = 0.5 => rules::SIZE_OR_ZERO,
    /// What it weighs on a dynamic body that it stands on, in kilograms. A body without joints bears at
    /// most ten times its own weight. Default: 70.
    mass: f32 = 70.0 => rules::MASS,
    /// The most force with which it pushes dynamic bodies, in newtons. Default: 500.
    strength: f32 = 500.0 => rules::STRENGTH,
    /// The gap that it keeps to everything, the ground included, in metres. It keeps 1 mm at least.
    /// Default: 0.02.
    padding: f32 = 0.02 => rules::CONTACT_DISTANCE,
}

impl Check for CharacterSettings {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}

/// What holds a character up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroundState {
    /// Ground that it can stand on.
    OnGround,
    /// Ground that is too steep, which it slides down.
    OnSteepGround,
    /// Nothing.
    InAir,
}

/// The ground under a character, as of its last move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The body, which may have been removed since.
    pub body: BodyId,
    /// The part of its shape, for [`Shape::surface`](crate::Shape::surface).
    pub sub_shape: SubShapeId,
    /// Where the character touches it.
    pub point: RVec3,
    /// Of unit length, out of the ground.
    pub normal: Vec3,
    /// How fast it moves there, its surface velocity included.
    pub velocity: Vec3,
    pub(crate) steep: bool,
    /// The body's, so that the next move can tell how far it has carried the character.
    pub(crate) pose: Pose,
}

/// Something that a character touched in a move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterContact {
    /// The body.
    pub body: BodyId,
    /// The part of its shape, for [`Shape::surface`](crate::Shape::surface).
    pub sub_shape: SubShapeId,
    /// Where the character touched it.
    pub point: RVec3,
    /// Of unit length, out of the body.
    pub normal: Vec3,
}

#[derive(Clone, Copy)]
pub(crate) struct CharacterRecord {
    pub settings: Checked<CharacterSettings>,
    /// From gravity and a jump, on top of `drift`. Zero while it stands.
    pub flight: Vec3,
    /// The velocity of its ground, which it keeps in the air.
    pub drift: Vec3,
    /// What its last move came to.
    pub velocity: Vec3,
    pub ground: Option<Ground>,
}

/// How a character is moved other than by itself.
#[derive(Clone, Default)]
pub(crate) struct Ride {
    /// The slot of what it stands on.
    pub ground: Option<u32>,
    /// How far that has carried it since its last move or, in the air, how far it has drifted.
    pub way: Vec3,
    /// How fast the ground's surface moves it.
    pub belt: Vec3,
    /// The slots of the others on that ground who have yet to be carried, and how far.
    pub riders: Vec<(u32, Vec3)>,
}

/// One move, beside the settings.
#[derive(Clone, Default)]
pub(crate) struct Stride {
    pub rotation: glam::Quat,
    pub ride: Ride,
    pub velocity: Vec3,
    pub gravity: Vec3,
    /// Whether it keeps to the ground, and takes steps.
    pub stands: bool,
    /// Of the world's steps.
    pub collision_steps: u32,
}

impl Check for Stride {
    fn check(self) -> Verdict<Self> {
        rules::SPEED.check_length("velocity", self.velocity)?;
        let Ride { way, belt, riders, .. } = &self.ride;
        for way in [way, belt].into_iter().chain(riders.iter().map(|(_, way)| way)) {
            rules::COORDINATE.check_each("the ground's movement", *way)?;
        }
        rules::PUSH.check_each("gravity", self.gravity)?;
        Ok(Self { rotation: crate::check::unit_rotation("rotation", self.rotation)?, ..self })
    }
}
