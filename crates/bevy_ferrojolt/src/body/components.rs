//! The components of a body. All but [`RigidBody`] are optional, and removing one restores its default.

use crate::macros::{builders, markers, values};
use bevy::ecs::VariantDefaults;
use bevy::prelude::*;

/// Makes an entity a body, at its `Transform`. Its shape is its own [`Collider`](crate::Collider) and
/// those of its descendants.
#[derive(Component, Reflect, VariantDefaults, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform, LinearVelocity, AngularVelocity)]
#[non_exhaustive]
pub enum RigidBody {
    /// Moved by gravity, forces and contacts. Writing its `Transform` teleports it.
    #[default]
    Dynamic,
    /// Moved by its velocity alone. Writing its `Transform` teleports it.
    Kinematic,
    /// Travels to its `Transform`, pushing and carrying what it meets. Move it in any schedule.
    Animated,
    /// Is wherever its `Transform` puts it, and carries nothing.
    Static,
}

values! {
    /// Of the centre of mass, in m/s. Written after each step, and yours to change.
    LinearVelocity(Vec3) = Vec3::ZERO;
    /// The axis of spin times the rate, in rad/s. Written after each step, and yours to change.
    AngularVelocity(Vec3) = Vec3::ZERO;
    /// Of a dynamic body, in kilograms. Without it, the mass follows from the [`Density`].
    Mass(f32) = 1.0;
    /// Of a dynamic body without a [`Mass`], in kg/m³. Default: 1,000.
    Density(f32) = 1000.0;
    /// Of a dynamic body about its centre of mass, in kg·m². Without it, that of the shape.
    Inertia(Mat3) = Mat3::IDENTITY;
    /// Moves the centre of mass from where the shape has it, in metres along the body's axes.
    CenterOfMassOffset(Vec3) = Vec3::ZERO;
    /// A contact has the root of the product of both frictions, unless a [`FrictionCombine`] says otherwise.
    /// Default: 0.5.
    Friction(f32) = 0.5;
    /// From 0 to 1. A contact bounces by the greater of both bodies', unless one has a [`RestitutionCombine`].
    /// Default: 0.
    Restitution(f32) = 0.0;
    /// The share of its velocity that it loses each second. Default: 0.
    LinearDamping(f32) = 0.0;
    /// The share of its spin that it loses each second. Default: 0.05.
    AngularDamping(f32) = 0.05;
    /// The factor on [`Gravity`](crate::Gravity). Default: 1.
    GravityScale(f32) = 1.0;
    /// In m/s. Default: 2,000, which is the most.
    MaxLinearSpeed(f32) = ferrojolt::limits::MAX_SPEED;
    /// In rad/s. Default: 10,000, which is the most.
    MaxAngularSpeed(f32) = ferrojolt::limits::MAX_ANGULAR_SPEED;
    /// The share of a contact's load that resists rolling, from 0 to 1. Default: 0.
    RollingResistance(f32) = 0.0;
    /// Bodies that share a group other than 0 never collide.
    CollisionGroup(u32) = 0;
    /// Yours. A [`ContactHook`](crate::ContactHook) can read it, where it cannot read components.
    UserData(u64) = 0;
}

markers! {
    /// Stops nothing, and sends [`SensorEnter`](crate::SensorEnter) and [`SensorExit`](crate::SensorExit).
    /// A collider with this is not part of its ancestor's body, but follows it.
    Sensor;
    /// Contacts never turn the body, which keeps a character upright. Its [`AngularVelocity`] still does.
    FreezeRotation;
    /// Keeps a fast body from passing through dynamic ones. None passes through the others.
    ContinuousCollision;
    /// Takes the body out of the simulation and of queries, and keeps all its state. Meanwhile it follows
    /// its ancestors.
    RigidBodyDisabled;
    /// Keeps the body awake.
    SleepingDisabled;
    /// Has the [`ContactHook`](crate::ContactHook) decide on the body's contacts.
    ContactHookEnabled;
    /// There while the body sleeps. Remove it to wake the body, or insert it to put it to sleep.
    #[component(storage = "SparseSet", clone_behavior = Ignore)]
    Sleeping;
}

/// The axes of the world along and about which a body cannot move.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct LockedAxes {
    /// Along X, Y and Z.
    pub translation: BVec3,
    /// About X, Y and Z.
    pub rotation: BVec3,
}

impl LockedAxes {
    /// It does not turn at all.
    pub const ROTATION: Self = Self { translation: BVec3::FALSE, rotation: BVec3::TRUE };
    /// It only turns.
    pub const TRANSLATION: Self = Self { translation: BVec3::TRUE, rotation: BVec3::FALSE };
    /// For a 2D game seen from the side.
    pub const PLANE_XY: Self = Self::plane(BVec3::new(false, false, true));
    /// For a 2D game seen from above.
    pub const PLANE_XZ: Self = Self::plane(BVec3::new(false, true, false));

    const fn plane(normal: BVec3) -> Self {
        Self { translation: normal, rotation: BVec3::new(!normal.x, !normal.y, !normal.z) }
    }
}

/// Runs the body's surface like a belt, which drags along what stands on it. The body stays put.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceVelocity {
    /// In m/s, along the world's axes.
    pub linear: Vec3,
    /// In rad/s, about the centre of mass.
    pub angular: Vec3,
}

impl SurfaceVelocity {
    /// A belt that runs straight.
    pub fn new(linear: Vec3) -> Self {
        Self { linear, ..default() }
    }

    builders! { linear: Vec3, angular: Vec3 }
}

/// How a contact gets its friction or restitution from its two surfaces. Where both bodies have a rule,
/// the later in this list counts.
#[derive(Reflect, VariantDefaults, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum CombineRule {
    /// The root of the product.
    #[default]
    GeometricMean,
    /// Half the sum.
    Average,
    /// The lesser.
    Minimum,
    /// One times the other.
    Product,
    /// The greater.
    Maximum,
}

impl From<CombineRule> for ferrojolt::CombineRule {
    fn from(rule: CombineRule) -> Self {
        match rule {
            CombineRule::GeometricMean => Self::GeometricMean,
            CombineRule::Average => Self::Average,
            CombineRule::Minimum => Self::Minimum,
            CombineRule::Product => Self::Product,
            CombineRule::Maximum => Self::Maximum,
        }
    }
}

values! {
    /// The rule for the [`Friction`] of the body's contacts.
    FrictionCombine(CombineRule) = CombineRule::GeometricMean;
    /// The rule for the [`Restitution`] of the body's contacts.
    RestitutionCombine(CombineRule) = CombineRule::Maximum;
}
