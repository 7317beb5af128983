//! The components of a body. All but [`RigidBody`] are optional, and removing one restores its default.

use crate::sync::Seen;
use bevy::prelude::*;

/// Makes an entity a body, at its `Transform`. Its shape is its own [`Collider`](crate::Collider) and
/// those of its descendants.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform, LinearVelocity, AngularVelocity, Seen)]
#[non_exhaustive]
pub enum RigidBody {
    /// Moved by gravity, forces and contacts. Writing its `Transform` teleports it.
    #[default]
    Dynamic,
    /// Moved by its velocity alone. Writing its `Transform` teleports it.
    Kinematic,
    /// Travels to its `Transform` during each step, pushing and carrying what it meets.
    Animated,
    /// Is wherever its `Transform` puts it, and carries nothing.
    Static,
}

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($kind:ty) = $default:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
        #[reflect(Component, Default, Debug, PartialEq)]
        pub struct $name(pub $kind);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }
    )*};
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
    /// A contact has the root of the product of both bodies' frictions. Default: 0.5.
    Friction(f32) = 0.5;
    /// From 0 to 1. A contact bounces by the greater of both bodies'. Default: 0.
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
    /// Bodies that share a group other than 0 never collide.
    CollisionGroup(u32) = 0;
    /// Yours. A [`ContactHook`](crate::ContactHook) can read it, where it cannot read components.
    UserData(u64) = 0;
    /// Add it to be told for how many seconds the body has been slow enough to sleep.
    SleepTimer(f32) = 0.0;
}

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[reflect(Component, Default, Debug, PartialEq)]
        $(#[$doc])*
        pub struct $name;
    )*};
}
pub(crate) use markers;

macro_rules! builders {
    ($($name:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("The same with this [`", stringify!($name), "`](field@Self::", stringify!($name), ").")]
        #[must_use]
        pub fn $name(mut self, $name: $kind) -> Self {
            self.$name = $name;
            self
        }
    )*};
}
pub(crate) use builders;

markers! {
    /// Stops nothing, and sends [`SensorEnter`](crate::SensorEnter) and [`SensorExit`](crate::SensorExit).
    /// A collider with this is not part of its ancestor's body, but follows it.
    Sensor;
    /// Contacts never turn the body, which keeps a character upright. Its [`AngularVelocity`] still does.
    FreezeRotation;
    /// Keeps a fast body from passing through dynamic ones. None passes through the others.
    ContinuousCollision;
    /// Takes the body out of the simulation and of queries, and keeps all its state.
    RigidBodyDisabled;
    /// Keeps the body awake.
    SleepingDisabled;
    /// Has the [`ContactHook`](crate::ContactHook) decide on the body's contacts.
    ContactHookEnabled;
    /// There while the body sleeps. Remove it to wake the body, or insert it to put it to sleep.
    #[component(storage = "SparseSet")]
    Sleeping;
}

/// Two bodies collide only if each has a layer in the other's mask.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct CollisionLayers {
    /// The bits of the layers that the body is in. Default: 1.
    pub layer: u32,
    /// The layers that it collides with. Default: all.
    pub collides_with: u32,
}

impl CollisionLayers {
    /// Collides with nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// From its two masks.
    pub const fn new(layer: u32, collides_with: u32) -> Self {
        Self { layer, collides_with }
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// The axes of the world along and about which a body cannot move.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// Pushes a dynamic body in every step, along the world's axes.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExternalForce {
    /// On the centre of mass, in newtons.
    pub force: Vec3,
    /// In N·m.
    pub torque: Vec3,
}

impl ExternalForce {
    /// A force with no torque.
    pub fn new(force: Vec3) -> Self {
        Self { force, ..default() }
    }

    builders! { force: Vec3, torque: Vec3 }
}

/// Strikes a dynamic body in the next step, along the world's axes, and is then zero again.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExternalImpulse {
    /// On the centre of mass, in N·s.
    pub impulse: Vec3,
    /// In N·m·s.
    pub angular_impulse: Vec3,
}

impl ExternalImpulse {
    /// An impulse that gives no spin.
    pub fn new(impulse: Vec3) -> Self {
        Self { impulse, ..default() }
    }

    builders! { impulse: Vec3, angular_impulse: Vec3 }
}

/// The fluid that a dynamic body floats in. By default, still water up to y = 0.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buoyancy {
    /// A point of the surface, in the world.
    pub surface_point: Vec3,
    /// The direction out of the fluid.
    pub surface_normal: Vec3,
    /// In kg/m³. A body floats if it is less dense.
    pub density: f32,
    /// The fluid's velocity, in m/s.
    pub flow: Vec3,
    /// The drag coefficient.
    pub linear_drag: f32,
    /// How strongly the fluid slows a spin.
    pub angular_drag: f32,
}

impl Buoyancy {
    /// Still water below a level surface through `surface_point`.
    pub fn new(surface_point: Vec3) -> Self {
        Self { surface_point, ..default() }
    }

    builders! {
        surface_point: Vec3, surface_normal: Vec3, density: f32, flow: Vec3, linear_drag: f32,
        angular_drag: f32,
    }
}

impl Default for Buoyancy {
    fn default() -> Self {
        Self {
            surface_point: Vec3::ZERO,
            surface_normal: Vec3::Y,
            density: 1000.0,
            flow: Vec3::ZERO,
            linear_drag: 0.5,
            angular_drag: 0.01,
        }
    }
}

/// Add it to be told after each step what holds the body up and what blocks it. Sensors do not count.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// Whether it touches anything. If not, both normals are +Y.
    pub supported: bool,
    /// The contact normal that points most along +Y. It points into the body.
    pub normal: Vec3,
    /// The most horizontal contact normal.
    pub block_normal: Vec3,
}

impl Default for Support {
    fn default() -> Self {
        Self { supported: false, normal: Vec3::Y, block_normal: Vec3::Y }
    }
}

/// Add it to be told after each step of a box in the world that holds the body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct BodyBounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}
