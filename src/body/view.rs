//! Reading a body.

use super::BodySettings;
use crate::desc::body::{Properties, Velocities};
use crate::desc::inertia::MassProperties;
use crate::event::{Contact, Support};
use crate::ffi::RawBodyState;
use crate::id::BodyId;
use crate::math::{Aabb, Pose, Quat, RVec3, Vec3, narrow, to_rvec3, widen};
use crate::shape::Shape;
use crate::world::PhysicsWorld;
use crate::world::touching::Pair;
use glam::DVec3;
use std::fmt;
use std::ops::Deref;

/// A body, borrowed from its world: a [`Body`] to read, or a [`BodyMut`] to change as well.
///
/// A change takes effect at once, and wakes the body and whatever it could affect.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let id = world.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
/// let mut ball = world.body_mut(id)?;
/// ball.set_mass(2.0)?;
/// ball.add_impulse(Vec3::new(10.0, 0.0, 0.0))?;
/// assert_eq!(ball.linear_velocity(), Vec3::new(5.0, 0.0, 0.0));
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct BodyView<W> {
    pub(crate) world: W,
    pub(crate) slot: u32,
}

/// A body to read, from [`PhysicsWorld::body`].
pub type Body<'w> = BodyView<&'w PhysicsWorld>;
/// A body to read and change, from [`PhysicsWorld::body_mut`].
pub type BodyMut<'w> = BodyView<&'w mut PhysicsWorld>;

impl<'w> Body<'w> {
    pub(crate) fn world(&self) -> &'w PhysicsWorld {
        self.world
    }

    /// Its shape.
    pub fn shape(&self) -> &'w Shape {
        &self.world.ledger.record(self.slot).build.shape
    }

    /// Where it touches other bodies as of the last step, each [seen from](Contact::seen_from) this
    /// one. Sleep does not change them.
    ///
    /// Only those are known where one of the two has [`report_contacts`](BodySettings::report_contacts)
    /// or [`report_support`](BodySettings::report_support).
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + use<'w> {
        let id = self.id();
        self.pairs().flat_map(|pair| &pair.contacts).map(move |contact| contact.seen_from(id))
    }

    /// For a sensor, the bodies in it as of the last step. For another body, the sensors that it is in.
    pub fn overlaps(&self) -> impl Iterator<Item = BodyId> + use<'w> {
        let id = self.id();
        self.pairs()
            .filter(|pair| pair.is_overlap())
            .flat_map(|pair| pair.bodies)
            .filter(move |&other| other != id)
    }

    fn pairs(&self) -> impl Iterator<Item = &'w Pair> + use<'w> {
        let world = self.world;
        world
            .ledger
            .touching
            .of_slot(self.slot)
            .map(|(_, pair)| pair)
            .filter(|pair| pair.bodies.iter().all(|&id| world.contains_body(id)))
    }
}

impl BodyMut<'_> {
    /// Its shape.
    pub fn shape(&self) -> &Shape {
        self.as_body().shape()
    }
}

impl<W: Deref<Target = PhysicsWorld>> BodyView<W> {
    pub(crate) fn new(world: W, slot: u32) -> Self {
        Self { world, slot }
    }

    pub(super) fn properties(&self) -> &Properties {
        &self.world.ledger.record(self.slot).build.properties
    }

    fn raw_state(&self) -> RawBodyState {
        self.world.raw.state(self.slot)
    }

    pub(super) fn velocities(&self) -> Velocities {
        let state = self.raw_state();
        Velocities { linear: state.linear_velocity.into(), angular: state.angular_velocity.into() }
    }

    /// The same body, to read only.
    pub fn as_body(&self) -> Body<'_> {
        BodyView::new(&*self.world, self.slot)
    }

    /// Its id.
    pub fn id(&self) -> BodyId {
        self.world.ledger.id(self.slot)
    }

    /// Its position and rotation.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.world.raw.pose(self.slot)
    }

    /// Where its shape's origin is.
    #[inline]
    pub fn position(&self) -> RVec3 {
        self.pose().position
    }

    /// How its shape is turned.
    #[inline]
    pub fn rotation(&self) -> Quat {
        self.pose().rotation
    }

    /// Where its centre of mass is in the world.
    pub fn center_of_mass(&self) -> RVec3 {
        narrow(self.raw_state().center_of_mass)
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.velocities().linear
    }

    /// Its axis of spin times the rate, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.velocities().angular
    }

    /// The velocity that a point in the world would have if it were fixed to the body.
    pub fn velocity_at(&self, point: RVec3) -> Vec3 {
        let arm = (widen(point) - DVec3::from(self.raw_state().center_of_mass)).as_vec3();
        self.linear_velocity() + self.angular_velocity().cross(arm)
    }

    /// A box in the world that holds it.
    pub fn bounds(&self) -> Aabb {
        let [min, max] = self.raw_state().bounds.map(|corner| to_rvec3(corner.into()));
        Aabb::new(min, max)
    }

    /// Whether it is awake. A static or disabled body never is.
    pub fn is_active(&self) -> bool {
        self.world.raw.is_active(self.slot)
    }

    /// For how many seconds it has been slow enough to sleep. Waking it starts the count again.
    pub fn sleep_timer(&self) -> f32 {
        self.world.raw.save_motions(&[self.slot])[0].sleep_timer()
    }

    /// Whether it and `other` would stop each other: both are enabled and no sensors, and their layers,
    /// groups and joints allow it, and the pair is not ignored. Their motion types and parts do not count.
    pub fn can_collide_with(&self, other: BodyId) -> bool {
        let Ok(other) = self.world.body(other) else { return false };
        let (a, b) = (self.properties(), other.properties());
        let solid = |body: &Properties| body.enabled && !body.sensor;
        let masks_match = a.layer & b.collides_with != 0 && b.layer & a.collides_with != 0;
        let grouped = a.collision_group != 0 && a.collision_group == b.collision_group;
        let parted = self.world.ledger.joints_on(self.slot).any(|slot| {
            let joint = self.world.ledger.joints.record(slot);
            let parts = joint.options.enabled && !joint.options.collide;
            parts && joint.body_slots().any(|body| body == other.slot)
        });
        let ignored = self.world.pairs.ignored.contains([self.slot, other.slot]);
        self.slot != other.slot
            && solid(a)
            && solid(b)
            && masks_match
            && !(grouped || parted || ignored)
    }

    /// In kilograms, as given or from its density. Only that of a dynamic body has any effect.
    pub fn mass(&self) -> f32 {
        self.mass_properties().mass
    }

    /// Its mass over its volume, in kg/m³. For a shape without volume, the density that was set.
    pub fn density(&self) -> f32 {
        let facts = self.as_body().shape().facts();
        let volume = facts.solid.volume;
        match self.properties().mass.or(facts.parts.has_density.then(|| self.mass())) {
            Some(mass) if volume > 0.0 => (f64::from(mass) / volume).min(f32::MAX.into()) as f32,
            _ => self.properties().density,
        }
    }

    /// Its mass, centre of mass and inertia, in the frame of its shape.
    pub fn mass_properties(&self) -> MassProperties {
        let facts = self.as_body().shape().facts();
        MassProperties::of(self.properties(), &facts.solid, facts.bounds)
    }

    /// What holds it up and what blocks it, as of the last step, or `None` if it touches nothing.
    /// Sensors do not count. It needs [`report_support`](BodySettings::report_support).
    pub fn support(&self) -> Option<Support> {
        let normals = self.as_body().contacts().map(|contact| -contact.normal);
        normals.map(|normal| Support { normal, block_normal: normal }).reduce(|best, next| {
            Support {
                normal: if next.normal.y > best.normal.y { next.normal } else { best.normal },
                block_normal: if next.normal.y.abs() < best.block_normal.y.abs() {
                    next.normal
                } else {
                    best.block_normal
                },
            }
        })
    }

    /// Settings that would make a body like this one, as it is now.
    pub fn settings(&self) -> BodySettings {
        let (pose, velocities) = (self.pose(), self.velocities());
        BodySettings {
            pose,
            linear_velocity: velocities.linear,
            angular_velocity: velocities.angular,
            asleep: !self.is_active(),
            user_data: self.user_data(),
            properties: *self.properties(),
        }
    }
}

impl<W: Deref<Target = PhysicsWorld>> fmt::Debug for BodyView<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Body");
        fields
            .field("id", &self.id())
            .field("shape", self.as_body().shape())
            .field("settings", &self.settings())
            .finish()
    }
}
