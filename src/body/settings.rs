//! What a body is made with. `properties.rs` adds the settings that a body keeps.

use crate::desc::body::{MotionType, Properties, Velocities};
use crate::desc::builders;
use crate::math::{Pose, Quat, RVec3, Vec3};

/// How a new body starts out. Each setting can be read as a field, and changed later on the body itself.
///
/// Nothing is checked until [`create_body`](crate::PhysicsWorld::create_body), or [`check`](Self::check).
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let thrown = BodySettings::new_dynamic()
///     .position(RVec3::new(0.0, 1.8, 0.0))
///     .linear_velocity(Vec3::new(6.0, 4.0, 0.0))
///     .mass(0.6)
///     .restitution(0.8);
/// let ball = world.create_body(&Shape::new_sphere(0.12)?, &thrown)?;
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodySettings {
    /// See [`pose`](Self::pose()).
    pub pose: Pose,
    /// See [`linear_velocity`](Self::linear_velocity()).
    pub linear_velocity: Vec3,
    /// See [`angular_velocity`](Self::angular_velocity()).
    pub angular_velocity: Vec3,
    /// See [`asleep`](Self::asleep()).
    pub asleep: bool,
    /// See [`user_data`](Self::user_data()).
    pub user_data: u64,
    pub(crate) properties: Properties,
}

impl BodySettings {
    /// A body at the origin and at rest.
    pub fn new(motion_type: MotionType) -> Self {
        let properties = Properties { motion_type, ..Properties::DEFAULT };
        Self {
            pose: Pose::IDENTITY,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            asleep: false,
            user_data: 0,
            properties,
        }
    }

    /// A body that never moves by itself.
    pub fn new_static() -> Self {
        Self::new(MotionType::Static)
    }

    /// A body that moves as you say, and pushes dynamic bodies aside.
    pub fn new_kinematic() -> Self {
        Self::new(MotionType::Kinematic)
    }

    /// A body that gravity, forces and contacts move.
    pub fn new_dynamic() -> Self {
        Self::new(MotionType::Dynamic)
    }

    builders! {
        /// Whether the body starts asleep, and so stays put until something wakes it. Default: `false`.
        asleep: bool,
        /// Yours, such as the body's entity. Hits report it. Default: 0.
        user_data: u64,
    }

    /// Position and rotation at once.
    #[must_use]
    pub fn pose(self, pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), ..self }
    }

    /// Where the shape's origin is.
    #[must_use]
    pub fn position(self, position: RVec3) -> Self {
        self.pose(Pose { position, ..self.pose })
    }

    /// How the shape is turned about its origin. One within 1% of unit length is normalised.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        self.pose(Pose { rotation, ..self.pose })
    }

    /// The velocity of the centre of mass, in m/s. A static body has none.
    #[must_use]
    pub fn linear_velocity(mut self, velocity: Vec3) -> Self {
        self.linear_velocity = velocity;
        self
    }

    /// The axis of spin times its rate, in rad/s. A static body has none.
    #[must_use]
    pub fn angular_velocity(mut self, velocity: Vec3) -> Self {
        self.angular_velocity = velocity;
        self
    }

    pub(crate) fn velocities(&self) -> Velocities {
        Velocities { linear: self.linear_velocity, angular: self.angular_velocity }
    }
}

impl std::ops::Deref for BodySettings {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        &self.properties
    }
}
