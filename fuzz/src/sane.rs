//! What must hold for everything that the library hands out.

use ferrojolt::limits::{MAX_SHAPE_DEPTH, MAX_SHAPE_EXTENT};
use ferrojolt::prelude::{math::*, *};
use ferrojolt::{Ground, Joint, JointImpulse, WheelContact, WheelState};
use std::fmt::Debug;

pub trait Sane: Debug {
    /// Finite, and within what its documentation promises.
    fn is_sane(&self) -> bool;
}

#[track_caller]
pub fn check<T: Sane>(value: T) -> T {
    assert!(value.is_sane(), "not sane: {value:?}");
    value
}

macro_rules! sane {
    ($($kind:ty: |$value:ident| $holds:expr;)*) => {$(
        impl Sane for $kind {
            fn is_sane(&self) -> bool {
                let $value = self;
                $holds
            }
        }
    )*};
}

/// What a snapshot may hold: within 1% of unit length.
fn is_normal(normal: Vec3) -> bool {
    (normal.length() - 1.0).abs() <= 0.0101
}

fn is_unit(normal: Vec3) -> bool {
    (normal.length_squared() - 1.0).abs() < 1e-3
}

fn is_length(length: f32) -> bool {
    (0.0..=f32::MAX).contains(&length)
}

fn is_along_path(distance: f32, fraction: f32) -> bool {
    is_length(distance) && (0.0..=1.0).contains(&fraction)
}

fn depth(shape: &Shape) -> u32 {
    shape.children().map(|child| 1 + depth(child.shape)).max().unwrap_or(0)
}

sane! {
    f32: |number| number.is_finite();
    Vec3: |vector| vector.is_finite();
    ferrojolt::glam::DVec3: |vector| vector.is_finite();
    Pose: |pose| pose.position.is_finite() && pose.rotation.is_normalized();
    Aabb: |bounds| (bounds.max - bounds.min).is_finite() && bounds.min.cmple(bounds.max).all();
    MassProperties: |mass| {
        is_length(mass.mass) && mass.center_of_mass.is_finite() && mass.inertia.is_finite()
    };
    Shape: |shape| {
        let (Aabb { min, max }, center) = (shape.bounds(), shape.center_of_mass());
        let reach = (min - center).abs().max((max - center).abs());
        // The three are each rounded, at up to twice the extent.
        reach.cmple(Vec3::splat(MAX_SHAPE_EXTENT + 1e-3)).all()
            && min.cmple(max).all()
            && is_length(shape.volume())
            && shape.mass_properties().is_sane()
            && depth(shape) <= MAX_SHAPE_DEPTH
    };
    ShapeHit: |hit| {
        hit.point.is_finite() && is_unit(hit.normal) && is_along_path(hit.distance, hit.fraction)
    };
    ShapeContact: |contact| {
        contact.points[..].is_sane() && is_unit(contact.normal) && is_length(contact.depth)
    };
    Hit: |hit| {
        hit.point.is_finite()
            && is_unit(hit.normal)
            && is_along_path(hit.distance, hit.fraction)
            && is_length(hit.depth)
    };
    ferrojolt::SoftHit: |hit| {
        hit.point.is_finite() && is_unit(hit.normal) && is_along_path(hit.distance, hit.fraction)
    };
    Contact: |contact| {
        (1..=4).contains(&contact.points().len())
            && contact.points().is_sane()
            && is_normal(contact.normal)
            && [contact.depth, contact.impulse][..].is_sane()
            && contact.relative_velocity.is_finite()
    };
    PhysicsEvent: |event| match event {
        PhysicsEvent::ContactBegan(contact)
        | PhysicsEvent::ContactPersisted(contact)
        | PhysicsEvent::PartContactBegan { contact, .. }
        | PhysicsEvent::PartContactPersisted { contact, .. } => contact.is_sane(),
        PhysicsEvent::SoftContactBegan(contact) => contact.point.is_finite() && is_normal(contact.normal),
        _ => true,
    };
    Joint<'_>: |joint| {
        let JointImpulse { linear, angular, .. } = joint.impulse();
        joint.frames()[..].is_sane() && [joint.position(), linear, angular][..].is_sane()
    };
    Ground: |ground| ground.point.is_finite() && is_normal(ground.normal) && ground.velocity.is_finite();
    WheelContact: |contact| {
        let numbers = [contact.impulse, contact.longitudinal_slip, contact.lateral_slip];
        contact.point.is_finite() && contact.normal.is_finite() && numbers[..].is_sane()
    };
    WheelState: |wheel| {
        let numbers = [wheel.angular_velocity, wheel.steer_angle, wheel.suspension_length];
        wheel.pose.is_sane() && numbers[..].is_sane() && wheel.contact.is_sane()
    };
    Body<'_>: |body| {
        body.pose().is_sane()
            && body.center_of_mass().is_finite()
            && body.bounds().is_sane()
            && [body.linear_velocity(), body.angular_velocity()][..].is_sane()
            && body.contacts().all(|contact| contact.is_sane())
    };
}

impl<T: Sane> Sane for [T] {
    fn is_sane(&self) -> bool {
        self.iter().all(T::is_sane)
    }
}

impl<T: Sane> Sane for Vec<T> {
    fn is_sane(&self) -> bool {
        self[..].is_sane()
    }
}

impl<T: Sane + ?Sized> Sane for &T {
    fn is_sane(&self) -> bool {
        T::is_sane(self)
    }
}

impl<T: Sane> Sane for Option<T> {
    fn is_sane(&self) -> bool {
        self.iter().all(T::is_sane)
    }
}

impl<T: Sane, E: Debug> Sane for Result<T, E> {
    fn is_sane(&self) -> bool {
        self.iter().all(T::is_sane)
    }
}

/// Checks all that a world holds.
pub fn check_world(world: &PhysicsWorld) {
    for id in world.body_ids() {
        check(world.body(id).expect("a listed id names a body"));
    }
    for id in world.joint_ids() {
        check(world.joint(id).expect("a listed id names a joint"));
    }
    for id in world.character_ids() {
        let character = world.character(id).expect("a listed id names a character");
        check(character.linear_velocity());
        check(character.ground());
    }
    for id in world.vehicle_ids() {
        let vehicle = world.vehicle(id).expect("a listed id names a vehicle");
        check(&[vehicle.speed(), vehicle.rpm()][..]);
        vehicle.wheels().for_each(|wheel| _ = check(wheel));
    }
    let (mut positions, mut velocities) = (Vec::new(), Vec::new());
    for id in world.soft_body_ids() {
        let body = world.soft_body(id).expect("a listed id names a soft body");
        body.read_positions(&mut positions);
        body.read_velocities(&mut velocities);
        check(&positions);
        check(&velocities);
    }
    check(world.events());
}
