//! Adding, changing, reading and removing a world's bodies.

use super::callback::sink;
use super::{Motion, ShapeRef, World, sys};
use crate::check::Checked;
use crate::desc::action::{Fluid, Push};
use crate::desc::body::{CombineRule, LockedAxes, MotionType, Properties, Velocities};
use crate::desc::inertia::Inverses;
use crate::desc::world::DeltaTime;
use crate::math::{Pose, widen};
use glam::Vec3;
use std::marker::PhantomData;

/// A body's shape and properties, as the shim takes them.
#[derive(Clone, Copy)]
pub(crate) struct BodyConfig<'a>(sys::FjBodyProperties, PhantomData<&'a ShapeRef>);

fn rule_code(rule: Option<CombineRule>) -> u32 {
    match rule {
        None => sys::FJ_COMBINE_USUAL,
        Some(CombineRule::GeometricMean) => sys::FJ_COMBINE_GEOMETRIC_MEAN,
        Some(CombineRule::Average) => sys::FJ_COMBINE_AVERAGE,
        Some(CombineRule::Minimum) => sys::FJ_COMBINE_MINIMUM,
        Some(CombineRule::Product) => sys::FJ_COMBINE_PRODUCT,
        Some(CombineRule::Maximum) => sys::FJ_COMBINE_MAXIMUM,
    }
}

impl<'a> BodyConfig<'a> {
    /// `of_parts` has the bits of the layers that the shape's parts are in, and that they collide with.
    pub fn new(
        shape: &'a ShapeRef,
        of_parts: [u32; 2],
        properties: &Checked<Properties>,
        inverses: Inverses,
    ) -> Self {
        let flags = [
            (properties.enabled, sys::FJ_BODY_ENABLED),
            (properties.allow_sleeping, sys::FJ_BODY_MAY_SLEEP),
            (properties.sensor, sys::FJ_BODY_SENSOR),
            (properties.continuous_collision, sys::FJ_BODY_CONTINUOUS),
            (properties.records_contacts(), sys::FJ_BODY_RECORD_CONTACTS),
            (properties.contact_hook, sys::FJ_BODY_HOOK),
            (properties.detect_all, sys::FJ_BODY_DETECTS_ALL),
        ];
        let locked = properties.all_locked_axes();
        let (inverse_mass, inverse_moments, axes) = inverses.parts();
        // Jolt needs one free axis. It gets a rotation that nothing can start.
        let (free_axes, max_angular_speed) = match locked {
            LockedAxes::ALL => ((LockedAxes::TRANSLATION).free_bits(), 0.0),
            _ => (locked.free_bits(), properties.max_angular_speed),
        };
        let raw = sys::FjBodyProperties {
            shape: shape.as_ptr(),
            motion_type: match properties.motion_type {
                MotionType::Static => sys::FJ_STATIC,
                MotionType::Kinematic => sys::FJ_KINEMATIC,
                MotionType::Dynamic => sys::FJ_DYNAMIC,
            },
            flags: flags.into_iter().map(|(set, flag)| if set { flag } else { 0 }).sum(),
            free_axes,
            layer: properties.layer,
            collides_with: properties.collides_with,
            layers_of_parts: of_parts[0],
            collides_with_of_parts: of_parts[1],
            group: properties.collision_group,
            friction: properties.friction,
            restitution: properties.restitution,
            friction_rule: rule_code(properties.friction_rule),
            restitution_rule: rule_code(properties.restitution_rule),
            rolling_resistance: properties.rolling_resistance,
            linear_damping: properties.linear_damping,
            angular_damping: properties.angular_damping,
            gravity_scale: properties.gravity_scale,
            max_linear_speed: properties.max_linear_speed,
            max_angular_speed,
            inverse_mass: if locked.contains(LockedAxes::TRANSLATION) { 0.0 } else { inverse_mass },
            inverse_inertia: if locked.contains(LockedAxes::ROTATION) {
                Vec3::ZERO
            } else {
                inverse_moments
            }
            .into(),
            inertia_rotation: axes.into(),
            surface_linear_velocity: properties.surface_velocity.into(),
            surface_angular_velocity: properties.surface_angular_velocity.into(),
        };
        Self(raw, PhantomData)
    }
}

#[repr(transparent)]
pub(crate) struct NewBody<'a>(sys::FjBodyDesc, PhantomData<&'a ShapeRef>);

impl<'a> NewBody<'a> {
    pub fn new(
        slot: u32,
        config: BodyConfig<'a>,
        pose: &Checked<Pose>,
        velocities: &Checked<Velocities>,
        active: bool,
    ) -> Self {
        let desc = sys::FjBodyDesc {
            body: slot,
            properties: config.0,
            pose: (**pose).into(),
            linear_velocity: velocities.linear.into(),
            angular_velocity: velocities.angular.into(),
            active,
        };
        Self(desc, PhantomData)
    }

    /// At rest, near where `motion` will put it, so that the broad phase files it well.
    pub fn awaiting(slot: u32, config: BodyConfig<'a>, motion: &Motion) -> Self {
        Self(
            sys::FjBodyDesc {
                body: slot,
                properties: config.0,
                pose: motion.rough_pose(),
                ..Default::default()
            },
            PhantomData,
        )
    }
}

impl World {
    pub fn add_bodies(&mut self, bodies: &[NewBody]) {
        for sys::FjBodyDesc { body: slot, properties, .. } in bodies.iter().map(|body| &body.0) {
            assert!(*slot < self.capacity().max_bodies, "slot {slot} is beyond the world");
            let at = *slot as usize;
            self.occupied.resize(self.occupied.len().max(at + 1), false);
            self.dynamic.resize(self.occupied.len(), false);
            self.heads.resize(self.occupied.len(), None);
            assert!(!std::mem::replace(&mut self.occupied[at], true), "slot {slot} is taken");
            self.dynamic[at] = properties.motion_type == sys::FJ_DYNAMIC;
        }
        // SAFETY: we hold the world alone, the slots were free, a `NewBody` is an `FjBodyDesc` of
        // checked values, and it borrows its shape, of which Jolt takes its own reference.
        unsafe {
            sys::fj_bodies_add(self.as_unadmitted_ptr(), bodies.as_ptr().cast(), bodies.len())
        }
        bodies.iter().for_each(|body| self.find_head(body.0.body));
    }

    pub fn remove_bodies(&mut self, slots: &[u32]) {
        for &slot in slots {
            let slot = self.live(slot);
            let joints = self.joint_counts.remove(&slot).unwrap_or(0);
            assert!(
                joints == 0 && !self.vehicles.contains_key(&slot),
                "slot {slot} is still in use"
            );
            (self.occupied[slot as usize], self.heads[slot as usize]) = (false, None);
        }
        // SAFETY: we hold the world alone, and the loop above has met each slot live, so once, and
        // with nothing left that points at its body.
        unsafe { sys::fj_bodies_remove(self.as_mut_ptr(), slots.as_ptr(), slots.len()) }
    }

    /// Wakes the bodies, and what touches them and can collide with them.
    pub fn wake_around(&mut self, slots: &[u32]) {
        // SAFETY: we hold the world alone, and the slots are live.
        unsafe { sys::fj_bodies_wake_around(self.as_mut_ptr(), self.all_live(slots), slots.len()) }
    }

    /// Keeps two bodies from colliding, or takes one such call back.
    pub fn part_bodies(&mut self, slots: [u32; 2], apart: bool) {
        let [first, second] = slots.map(|slot| self.live(slot));
        // SAFETY: we hold the world alone, and the slots are live.
        unsafe { sys::fj_bodies_part(self.as_mut_ptr(), first, second, apart) }
    }

    /// In no particular order.
    pub fn active_bodies(&self, mut take: impl FnMut(&[u32])) {
        // SAFETY: the world is only read, and the sink takes slots.
        unsafe { sys::fj_bodies_active(self.as_ptr(), sink(&mut take)) }
    }

    pub fn configure_body(&mut self, slot: u32, config: BodyConfig) {
        self.journal.note(slot);
        self.dynamic[slot as usize] = config.0.motion_type == sys::FJ_DYNAMIC;
        assert!(
            self.dynamic[slot as usize] || !self.vehicles.contains_key(&slot),
            "a vehicle must stay dynamic"
        );
        // SAFETY: we hold the world alone, the slot is live, and `config` borrows its shape.
        unsafe { sys::fj_body_configure(self.as_mut_ptr(), self.live(slot), &config.0) }
        self.find_head(slot);
    }

    pub fn state(&self, slot: u32) -> sys::FjBodyState {
        let mut state = sys::FjBodyState::default();
        // SAFETY: the world is only read, and the slot is live.
        unsafe { sys::fj_body_state(self.as_ptr(), self.live(slot), &mut state) };
        state
    }

    pub fn is_active(&self, slot: u32) -> bool {
        // SAFETY: the world is only read, and the slot is live.
        unsafe { sys::fj_body_is_active(self.as_ptr(), self.live(slot)) }
    }

    pub fn set_pose(&mut self, slot: u32, pose: &Checked<Pose>) {
        self.journal.note(slot);
        // SAFETY: we hold the world alone, and the slot is live.
        unsafe { sys::fj_body_set_pose(self.as_mut_ptr(), self.live(slot), &(**pose).into()) }
    }

    pub fn set_velocities(&mut self, slot: u32, velocities: &Checked<Velocities>) {
        self.journal.note(slot);
        let [linear, angular] = [velocities.linear, velocities.angular].map(|v| v.to_array());
        // SAFETY: we hold the world alone, the slot is live, and each array has three floats.
        unsafe {
            sys::fj_body_set_velocities(
                self.as_mut_ptr(),
                self.live(slot),
                linear.as_ptr(),
                angular.as_ptr(),
            )
        }
    }

    pub fn set_active(&mut self, slot: u32, active: bool) {
        if !active {
            self.journal.note(slot);
        }
        // SAFETY: we hold the world alone, and the slot is live.
        unsafe { sys::fj_body_set_active(self.as_mut_ptr(), self.live(slot), active) }
    }

    pub fn push(&mut self, slot: u32, push: &Checked<Push>) {
        self.journal.note(slot);
        let push = sys::FjPush {
            linear: push.linear.into(),
            angular: push.angular.into(),
            point: widen(push.point.unwrap_or_default()).into(),
            at_point: push.point.is_some(),
            impulse: push.impulse,
        };
        // SAFETY: we hold the world alone, and the slot is live.
        unsafe { sys::fj_body_push(self.as_mut_ptr(), self.live(slot), &push) }
    }

    /// Returns the fraction of the body that is submerged.
    pub fn apply_buoyancy(
        &mut self,
        slot: u32,
        fluid: &Checked<Fluid>,
        body_density: f64,
        delta_time: Checked<DeltaTime>,
    ) -> f32 {
        let buoyancy = sys::FjBuoyancy {
            surface_point: widen(fluid.surface_point).into(),
            surface_normal: fluid.surface_normal.into(),
            flow: fluid.flow.into(),
            // Lift of a million times gravity reaches the top speed in any step.
            density_ratio: (f64::from(fluid.density) / body_density).min(1e6) as f32,
            linear_drag: fluid.linear_drag,
            angular_drag: fluid.angular_drag,
            delta_time: delta_time.0,
        };
        // SAFETY: we hold the world alone, and the slot is live.
        unsafe { sys::fj_body_apply_buoyancy(self.as_mut_ptr(), self.live(slot), &buoyancy) }
    }
}
