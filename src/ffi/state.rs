//! The state that the simulation changes, copied out and back exactly.

use super::{World, sys};
use crate::check::{Check, Checked, Rule, Verdict, require, show_all};
use crate::desc::Point;
use crate::desc::body::{MotionType, Properties, Velocities};
use crate::limits::MAX_DRIFT;
use crate::math::{Pose, Quat, RVec3, narrow, widen};
use glam::{DVec3, Vec3};

const DRIFT: Rule<f64> = Rule::from(-MAX_DRIFT, MAX_DRIFT, "m");

/// One body's motion. It comes from Jolt or through [`Motion::new`], so Jolt can take it back.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Motion(sys::FjBodyMotion);

/// A motion of which all else is zero.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    center_of_mass: RVec3,
    rotation: [f32; 4],
}

impl From<Placed> for Motion {
    fn from(Placed { center_of_mass, rotation }: Placed) -> Self {
        let center_of_mass = widen(center_of_mass).into();
        Self(sys::FjBodyMotion { center_of_mass, rotation, ..Default::default() })
    }
}

impl Motion {
    pub fn new(raw: sys::FjBodyMotion, properties: &Properties) -> Verdict<Self> {
        DRIFT.check_each("center_of_mass", raw.center_of_mass)?;
        let length: f32 = raw.rotation.iter().map(|part| part * part).sum();
        let shown = std::fmt::from_fn(|f| f.write_str(&show_all(raw.rotation)));
        require((length - 1.0).abs() <= 2e-6, "rotation", shown, "of unit length")?;
        let velocities =
            Velocities { linear: raw.linear_velocity.into(), angular: raw.angular_velocity.into() };
        velocities.check()?;
        let accumulated = Rule::from(-1e30, 1e30, "");
        accumulated.check_each("force", raw.force)?;
        accumulated.check_each("torque", raw.torque)?;
        Rule::from(0.0, f32::MAX, "s").check("sleep_timer", raw.sleep_timer)?;
        let most_effort = if raw.active { sys::FJ_MOST_EFFORT } else { 0 };
        Rule::from(0, most_effort, "").check("the solver's effort", raw.effort.into())?;
        let sleep_test = raw.sleep_spheres.as_flattened().iter().map(|&value| value.into());
        for value in sleep_test.chain(raw.sleep_origin) {
            Rule::from(-4.0 * MAX_DRIFT, 4.0 * MAX_DRIFT, "m")
                .check("a value of the sleep test", value)?;
        }
        let moves = properties.motion_type != MotionType::Static;
        // A soft body can nudge a sleeping one by less than what wakes it.
        let is_nudge = |velocity: Vec3| velocity.length_squared() <= 1e-12;
        let still = is_nudge(velocities.linear) && is_nudge(velocities.angular);
        let asleep = properties.enabled && !raw.active;
        require(
            if moves { still || !asleep } else { velocities == Velocities::default() },
            "a static or sleeping body",
            "moving",
            "at rest",
        )?;
        require(
            !raw.active || (moves && properties.enabled),
            "a static or disabled body",
            "awake",
            "asleep",
        )?;
        Ok(Self(raw))
    }

    pub fn raw(&self) -> &sys::FjBodyMotion {
        &self.0
    }

    pub fn is_active(&self) -> bool {
        self.0.active
    }

    pub fn sleep_timer(&self) -> f32 {
        self.0.sleep_timer
    }

    /// To the bit.
    pub fn is_same(&self, other: &Self) -> bool {
        fn bits(raw: &sys::FjBodyMotion) -> impl PartialEq + use<> {
            let sys::FjBodyMotion {
                center_of_mass,
                sleep_origin,
                rotation,
                linear_velocity,
                angular_velocity,
                force,
                torque,
                sleep_spheres: [first, second, third],
                sleep_timer,
                effort,
                active,
            } = *raw;
            (
                [center_of_mass, sleep_origin].map(|place| place.map(f64::to_bits)),
                [linear_velocity, angular_velocity, force, torque].map(|xyz| xyz.map(f32::to_bits)),
                [rotation, first, second, third].map(|xyzw| xyzw.map(f32::to_bits)),
                (sleep_timer.to_bits(), effort, active),
            )
        }
        bits(&self.0) == bits(&other.0)
    }

    pub fn placed(&self) -> Option<Placed> {
        let placed =
            Placed { center_of_mass: narrow(self.0.center_of_mass), rotation: self.0.rotation };
        self.is_same(&placed.into()).then_some(placed)
    }

    /// That of a body whose shape has its centre of mass at `center`.
    pub fn pose(&self, center: DVec3) -> Pose {
        let rotation = Quat::from_array(self.0.rotation);
        let position = DVec3::from(self.0.center_of_mass) - rotation.as_dquat() * center;
        Pose::new(narrow(position), rotation)
    }

    pub(super) fn rough_pose(&self) -> sys::FjPose {
        sys::FjPose { position: self.0.center_of_mass, rotation: self.0.rotation }
    }
}

impl World {
    pub fn save_motions(&self, slots: &[u32]) -> Vec<Motion> {
        let mut motions = vec![Motion::default(); slots.len()];
        // SAFETY: the world is only read, the slots are live, and there is an `FjBodyMotion` for each.
        unsafe {
            sys::fj_bodies_save(
                self.as_ptr(),
                self.all_live(slots),
                slots.len(),
                motions.as_mut_ptr().cast(),
            )
        };
        motions
    }

    pub fn restore_motions(&mut self, slots: &[u32], motions: &[Motion]) {
        assert_eq!(slots.len(), motions.len());
        let resting = slots.iter().zip(motions).filter(|(_, motion)| !motion.is_active());
        resting.for_each(|(&slot, _)| self.journal.note(slot));
        // SAFETY: we hold the world alone, the slots are live, and there is a valid motion for each.
        // The shim activates no body that is static or disabled.
        unsafe {
            sys::fj_bodies_restore(
                self.as_mut_ptr(),
                self.all_live(slots),
                slots.len(),
                motions.as_ptr().cast(),
            )
        }
    }

    /// Moves the bodies by minus `origin`, unless one would end up too far out.
    pub fn shift_origin(&mut self, slots: &[u32], origin: Checked<Point>) -> Verdict {
        let offset = -widen(origin.1);
        for &slot in slots {
            let center = DVec3::from(self.state(slot).center_of_mass) + offset;
            DRIFT.check_each("a body's position after the shift", center)?;
        }
        slots.iter().for_each(|&slot| self.journal.note(slot));
        // SAFETY: we hold the world alone, the loop above has met each slot live, and `offset` is
        // three doubles.
        unsafe {
            sys::fj_world_shift(
                self.as_mut_ptr(),
                slots.as_ptr(),
                slots.len(),
                offset.to_array().as_ptr(),
            )
        };
        Ok(())
    }
}
