//! Changing a body.

use super::{BodyMut, BodySettings};
use crate::check::{Check, require};
use crate::desc::action::{Fluid, Push};
use crate::desc::body::{MotionType, Properties, Velocities};
use crate::desc::world::DeltaTime;
use crate::error::BodyError;
use crate::math::{Pose, Quat, RVec3, Real, Vec3};
use crate::shape::Shape;
use crate::world::ledger::{Build, Drive};
use std::sync::Arc;

impl BodyMut<'_> {
    /// Puts the body somewhere else at once, through whatever is in the way. It keeps its velocity.
    pub fn set_pose(&mut self, pose: impl Into<Pose>) -> Result<(), BodyError> {
        let (given, now) = (pose.into(), self.pose());
        let pose = given.checked()?;
        // A character that only turns stays on its ground.
        let moves = pose.position != now.position;
        self.stop_driving();
        self.world.note_teleport(self.slot);
        if given == now || *pose == now {
            return Ok(());
        }
        self.world.raw.wake_around(&[self.slot]);
        self.world.raw.set_pose(self.slot, &pose);
        self.world.raw.wake_around(&[self.slot]);
        self.world.ledger.disturbed.insert(self.slot);
        self.world.refit_joints(self.slot, false);
        if moves {
            self.world.note_character_teleport(self.slot);
        }
        Ok(())
    }

    /// [`set_pose`](Self::set_pose) with the rotation that it has.
    pub fn set_position(&mut self, position: RVec3) -> Result<(), BodyError> {
        self.set_pose((position, self.rotation()))
    }

    /// [`set_pose`](Self::set_pose) with the position that it has.
    pub fn set_rotation(&mut self, rotation: Quat) -> Result<(), BodyError> {
        self.set_pose((self.position(), rotation))
    }

    /// Moves a kinematic body to `target` during the next step, pushing and carrying what it meets.
    ///
    /// It stops there unless it gets another target. If its top speeds are too low for one step, it
    /// takes several.
    pub fn move_to(&mut self, target: impl Into<Pose>) -> Result<(), BodyError> {
        let (target, motion_type) = (target.into().checked()?, self.motion_type());
        let rule = "Kinematic, to move to a target";
        require(
            motion_type == MotionType::Kinematic,
            "motion_type",
            format_args!("{motion_type:?}"),
            rule,
        )?;
        if !self.is_at(*target) {
            self.world.ledger.set_drive(self.slot, Drive::Towards(*target));
            self.wake();
        } else if self.linear_velocity() != Vec3::ZERO || self.angular_velocity() != Vec3::ZERO {
            self.world.ledger.set_drive(self.slot, Drive::Arrived);
        } else {
            self.world.ledger.set_drive(self.slot, Drive::Free);
        }
        Ok(())
    }

    /// As nearly as a step can bring it there. Jolt leaves out turns below a millionth of a radian.
    fn is_at(&self, target: Pose) -> bool {
        let Pose { position, rotation } = self.pose();
        let rounding = 1e-6 + 2.0 * Real::EPSILON * position.abs();
        let turn = target.rotation.as_dquat() * rotation.as_dquat().conjugate();
        (target.position - position).abs().cmple(rounding).all() && turn.xyz().length() < 1e-6
    }

    /// The velocity that a target gave it ends with the target.
    fn stop_driving(&mut self) {
        if self.world.ledger.drive(self.slot) != Drive::Free {
            self.world.ledger.set_drive(self.slot, Drive::Arrived);
        }
    }

    /// Sets the velocity of its centre of mass, in m/s. A static body ignores it.
    pub fn set_linear_velocity(&mut self, velocity: Vec3) -> Result<(), BodyError> {
        self.set_velocities(velocity, self.angular_velocity())
    }

    /// Sets its axis of spin times the rate, in rad/s. A static body ignores it.
    pub fn set_angular_velocity(&mut self, velocity: Vec3) -> Result<(), BodyError> {
        self.set_velocities(self.linear_velocity(), velocity)
    }

    /// Sets both velocities at once.
    pub fn set_velocities(&mut self, linear: Vec3, angular: Vec3) -> Result<(), BodyError> {
        let velocities = Velocities { linear, angular }.checked()?;
        self.world.ledger.set_drive(self.slot, Drive::Free);
        self.world.raw.set_velocities(self.slot, &velocities);
        if *velocities != Velocities::default() {
            self.wake();
        }
        Ok(())
    }

    fn push(&mut self, push: Push) -> Result<(), BodyError> {
        self.world.raw.push(self.slot, &push.checked()?);
        Ok(())
    }

    /// Pushes its centre of mass during the next step, in newtons. Like the other forces and impulses,
    /// this is along the world's axes, and only a dynamic body responds.
    pub fn add_force(&mut self, force: Vec3) -> Result<(), BodyError> {
        self.push(Push { linear: force, ..Push::default() })
    }

    /// Pushes at a point in the world during the next step, which also turns the body.
    pub fn add_force_at(&mut self, force: Vec3, point: RVec3) -> Result<(), BodyError> {
        self.push(Push { linear: force, point: Some(point), ..Push::default() })
    }

    /// Twists the body during the next step, in N·m.
    pub fn add_torque(&mut self, torque: Vec3) -> Result<(), BodyError> {
        self.push(Push { angular: torque, ..Push::default() })
    }

    /// Changes its momentum at once, in N·s.
    pub fn add_impulse(&mut self, impulse: Vec3) -> Result<(), BodyError> {
        self.push(Push { linear: impulse, impulse: true, ..Push::default() })
    }

    /// Strikes it at a point in the world, which also turns it.
    pub fn add_impulse_at(&mut self, impulse: Vec3, point: RVec3) -> Result<(), BodyError> {
        self.push(Push { linear: impulse, point: Some(point), impulse: true, ..Push::default() })
    }

    /// Changes its angular momentum at once, in N·m·s.
    pub fn add_angular_impulse(&mut self, angular_impulse: Vec3) -> Result<(), BodyError> {
        self.push(Push { angular: angular_impulse, impulse: true, ..Push::default() })
    }

    /// Gives a dynamic body the lift and drag of `fluid` for one step of `delta_time` seconds, and
    /// returns the share of it that is submerged. Call it before each step.
    ///
    /// A body that has come to rest in the fluid stays asleep. Every shape displaces its true
    /// volume, and parts of a compound that overlap each count.
    pub fn apply_buoyancy(&mut self, delta_time: f32, fluid: &Fluid) -> Result<f32, BodyError> {
        let fluid = fluid.checked()?;
        if delta_time == 0.0 {
            return Ok(0.0);
        }
        let (delta_time, density) = (DeltaTime(delta_time).checked()?, self.density());
        Ok(self.world.raw.apply_buoyancy(self.slot, &fluid, density.into(), delta_time))
    }

    /// Wakes the body, and starts its wait for sleep again.
    pub fn wake(&mut self) {
        self.world.raw.set_active(self.slot, true);
    }

    /// Stops the body and puts it to sleep, until something touches or changes it.
    pub fn sleep(&mut self) {
        self.world.ledger.set_drive(self.slot, Drive::Free);
        self.world.raw.set_active(self.slot, false);
    }

    /// Gives the body another shape, at the same position. A mass that follows from density changes.
    pub fn set_shape(&mut self, shape: &Shape) -> Result<(), BodyError> {
        self.rebuild(Build::new(shape, *self.properties())?, false)
    }

    /// Gives the body a shape and all of `settings` at once, apart from the pose, the velocities and
    /// `asleep`. Use it where one change alone would be refused, as from a static mesh to a dynamic hull.
    pub fn reconfigure(&mut self, shape: &Shape, settings: &BodySettings) -> Result<(), BodyError> {
        self.rebuild(Build::new(shape, settings.properties)?, false)?;
        self.set_user_data(settings.user_data)
    }

    /// Gives the body all of `settings` at once, apart from the pose, the velocities and `asleep`.
    pub fn set_settings(&mut self, settings: &BodySettings) -> Result<(), BodyError> {
        self.set_properties(settings.properties)?;
        self.set_user_data(settings.user_data)
    }

    pub(super) fn set_properties(&mut self, properties: Properties) -> Result<(), BodyError> {
        self.rebuild(Build::new(self.shape(), properties)?, true)
    }

    /// A shape that the caller gives always counts as new. Whether it is a clone of the body's differs
    /// between a world and its copy from bytes, and they must go on alike.
    fn rebuild(&mut self, new: Build, same_shape: bool) -> Result<(), BodyError> {
        let (slot, world) = (self.slot, &mut *self.world);
        world.check_role(slot, &new)?;
        world.forget_resting(slot);
        let kept = &mut world.ledger.bodies.record_mut(slot).build;
        let old = std::mem::replace(Arc::make_mut(kept), new.clone());
        let (before, after) = (*old.properties, *new.properties);
        let unseen = Properties { report_sleep: after.report_sleep, ..before };
        if same_shape && unseen == after {
            return Ok(());
        }
        let disturbs =
            !same_shape || what_decides_contacts(&before) != what_decides_contacts(&after);
        // Static bodies never wake, so what rests on one must.
        let affects_others = disturbs || how_it_grips(&before) != how_it_grips(&after);
        if affects_others {
            world.raw.wake_around(&[slot]);
        }
        world.raw.configure_body(slot, new.config());
        world.raw.set_active(slot, true);
        if disturbs {
            world.raw.wake_around(&[slot]);
            world.ledger.disturbed.insert(slot);
            world.refit_joints(slot, true);
        }
        if after.motion_type != MotionType::Kinematic {
            world.ledger.set_drive(slot, Drive::Free);
        }
        Ok(())
    }
}

fn what_decides_contacts(properties: &Properties) -> impl PartialEq + use<> {
    let Properties { motion_type, layer, collides_with, collision_group, enabled, sensor, .. } =
        *properties;
    let Properties { report_contacts, report_support, contact_hook, detect_all, .. } = *properties;
    (
        motion_type,
        layer,
        collides_with,
        collision_group,
        enabled,
        sensor,
        report_contacts,
        report_support,
        contact_hook,
        detect_all,
    )
}

fn how_it_grips(properties: &Properties) -> impl PartialEq + use<> {
    (properties.friction, properties.surface_velocity, properties.surface_angular_velocity)
}
