//! Joints: making, reading, changing, breaking and removing them.

mod attachment;
mod frames;
mod settings;
mod strain;

pub(crate) use attachment::{Joints, SavedJoint};
pub use settings::JointSettings;

use crate::body::BodyView;
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::MotionType;
use crate::desc::joint::{JointAxis, JointDesc, JointKind, JointOptions, Motor};
use crate::desc::world::Solver;
use crate::error::BodyError;
use crate::event::PhysicsEvent;
use crate::id::{BodyId, JointId};
use crate::limits::rules;
use crate::math::{Pose, narrow, widen};
use crate::view::view;
use crate::world::PhysicsWorld;
use std::ops::Deref;

/// What a joint applied to hold its bodies in the last collision step in which they were awake.
/// Divide by the length of that step for a force and a torque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointImpulse {
    /// The magnitude, in N·s.
    pub linear: f32,
    /// The magnitude, in N·m·s.
    pub angular: f32,
}

view! {
    /// A joint, borrowed from its world. A change takes effect at once, and wakes its bodies.
    JointView, Joint from joint, JointMut from joint_mut
}

impl PhysicsWorld {
    /// Joins two bodies or, with `None` for the first, a body to the world.
    ///
    /// Removing either body removes the joint too.
    pub fn create_joint(
        &mut self,
        first: impl Into<Option<BodyId>>,
        second: BodyId,
        settings: &JointSettings,
    ) -> Result<JointId, BodyError> {
        let first = first.into().map(|id| self.ledger.find(id)).transpose()?;
        let joint = self.resolve_joint(first, self.ledger.find(second)?, settings)?;
        let dynamic = |slot| BodyView::new(&*self, slot).motion_type() == MotionType::Dynamic;
        let can_mesh =
            !settings.kind().is_geared() || (first.is_some() && joint.body_slots().all(dynamic));
        require(
            can_mesh,
            "a body",
            "not dynamic",
            "dynamic, at both ends of a gear or a rack and pinion",
        )?;
        self.check_room_for_joints(1)?;
        Ok(self.add_joint(joint))
    }

    fn resolve_joint(
        &self,
        first: Option<u32>,
        second: u32,
        settings: &JointSettings,
    ) -> Verdict<Checked<JointDesc>> {
        let posed = |slot| (slot, BodyView::new(self, slot).pose());
        settings.resolve(first.map(posed), posed(second))
    }

    pub(crate) fn check_room_for_joints(&self, added: usize) -> Verdict {
        rules::JOINTS.check("the number of joints", self.ledger.joints.len() + added).map(drop)
    }

    pub(crate) fn add_joint(&mut self, joint: Checked<JointDesc>) -> JointId {
        let id = self.ledger.joints.insert(joint);
        self.ledger.index_joint(id.slot, true);
        self.raw.set_joint(id.slot, self.ledger.joints.record(id.slot), None);
        self.stir_joint_if_enabled(id.slot, !self.ledger.joints.record(id.slot).options.collide);
        id
    }

    /// Removes a joint, and wakes its bodies and so all that hung from it.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), BodyError> {
        let slot = self.ledger.joints.find(id)?;
        self.stir_joint_if_enabled(slot, !self.ledger.joints.record(slot).options.collide);
        self.drop_joint(slot);
        Ok(())
    }

    pub(crate) fn drop_joint(&mut self, slot: u32) {
        self.raw.remove_joint(slot);
        self.ledger.index_joint(slot, false);
        self.ledger.joints.remove(slot);
    }

    pub(crate) fn stir_joint_if_enabled(&mut self, slot: u32, contacts_change: bool) {
        if self.ledger.joints.record(slot).options.enabled {
            self.stir_joint(slot, contacts_change);
        }
    }

    /// Wakes the joint's bodies, and has their contacts looked at again if those may change.
    fn stir_joint(&mut self, slot: u32, contacts_change: bool) {
        let joint = self.ledger.joints.record(slot);
        joint.body_slots().for_each(|body| self.raw.set_active(body, true));
        // One that is awake will do. Disturbing a static body would end the contacts of what sleeps on it.
        let awake = joint.body_slots().find(|&body| self.raw.is_active(body));
        awake
            .filter(|_| contacts_change)
            .into_iter()
            .for_each(|body| self.ledger.disturbed.insert(body));
    }

    /// Makes Jolt's joint again after its description or a body has changed.
    pub(crate) fn rebuild_joint(&mut self, slot: u32, keep_state: bool) {
        let state = self.raw.joint_state(slot).filter(|_| keep_state);
        self.raw.set_joint(slot, self.ledger.joints.record(slot), state.as_ref());
    }

    pub(crate) fn replace_joint(&mut self, slot: u32, new: Checked<JointDesc>) {
        let old = self.ledger.joints.record(slot);
        if *old == new {
            return;
        }
        // A six-axis joint keeps impulses for parts that other settings leave unused.
        let parts = |joint: &JointDesc| {
            joint.options.axes.map(|axis| {
                (axis.limits, axis.spring, axis.friction, axis.motor.map(Motor::without_targets))
            })
        };
        let keep_state = new.options.kind != JointKind::SixDof || parts(old) == parts(&new);
        let keeps_apart = |joint: &JointDesc| joint.options.enabled && !joint.options.collide;
        let contacts_change = keeps_apart(old) != keeps_apart(&new);
        let options = JointOptions { user_data: new.options.user_data, ..old.options };
        let acts = (old.options.enabled || new.options.enabled)
            && *new != JointDesc { options, ..(**old).clone() };
        let lets_go = self.stops_straining(old, &new);
        *self.ledger.joints.record_mut(slot) = new;
        self.rebuild_joint(slot, keep_state);
        if acts {
            self.stir_joint(slot, contacts_change);
        }
        if lets_go {
            self.relax_around(slot);
        }
    }

    /// Breaks the joints that the last step overloaded, and restarts those whose solver overflowed, as
    /// every later step would start from their NaN impulses.
    pub(crate) fn review_solved_joints(&mut self, collision_step_time: f32) {
        let fate = |&slot: &u32| {
            let options = &self.ledger.joints.record(slot).options;
            let limits = [options.break_force, options.break_torque];
            let state = self.raw.joint_state(slot);
            let impulses = || state.map_or([f32::INFINITY; 2], |state| state.impulses());
            let exceeds = |part: usize| {
                limits[part].is_some_and(|limit| impulses()[part] > limit * collision_step_time)
            };
            let breaks = exceeds(0) || exceeds(1);
            (breaks || state.is_none()).then_some((slot, breaks))
        };
        // Our own solver forgets impulses that have diverged.
        let only_breakable = self.ledger.simulation.solver == Solver::Substepping;
        let mut failed: Vec<_> = self.raw.solved_joints(only_breakable).filter_map(fate).collect();
        failed.sort_unstable();
        for (slot, breaks) in failed {
            if breaks { self.break_joint(slot) } else { self.rebuild_joint(slot, false) }
        }
    }

    fn break_joint(&mut self, slot: u32) {
        let mut broken = (**self.ledger.joints.record(slot)).clone();
        broken.options.enabled = false;
        if let Ok(broken) = broken.checked() {
            self.replace_joint(slot, broken);
        }
        self.events.push(PhysicsEvent::JointBroken(self.ledger.joints.id(slot)));
    }

    /// After a body was moved, or given another shape or role. Jolt's joints hold their frames
    /// relative to the centre of mass, and must rest while a body is disabled.
    pub(crate) fn refit_joints(&mut self, slot: u32, rebuild: bool) {
        for joint in self.ledger.joints_on(slot).collect::<Vec<_>>() {
            if rebuild {
                self.rebuild_joint(joint, true);
            }
            self.stir_joint_if_enabled(joint, false);
        }
    }

    /// A joint, to read.
    pub fn joint(&self, id: JointId) -> Result<Joint<'_>, BodyError> {
        Ok(JointView { slot: self.ledger.joints.find(id)?, world: self })
    }

    /// A joint, to read and change.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>, BodyError> {
        Ok(JointView { slot: self.ledger.joints.find(id)?, world: self })
    }

    /// Every joint, by [`JointId::index`].
    pub fn joint_ids(&self) -> impl Iterator<Item = JointId> {
        self.ledger.joints.ids()
    }

    /// The joints on a body, by [`JointId::index`].
    pub fn joints_of(&self, body: BodyId) -> Result<impl Iterator<Item = JointId>, BodyError> {
        Ok(self.ledger.joints_on(self.ledger.find(body)?).map(|slot| self.ledger.joints.id(slot)))
    }
}

impl<W: Deref<Target = PhysicsWorld>> JointView<W> {
    pub(crate) fn desc(&self) -> &JointDesc {
        self.world.ledger.joints.record(self.slot)
    }

    /// Its id.
    pub fn id(&self) -> JointId {
        self.world.ledger.joints.id(self.slot)
    }

    /// Which constructor made it.
    pub fn kind(&self) -> JointKind {
        self.desc().options.kind
    }

    /// Its first body, or `None` for the world, and its second.
    pub fn bodies(&self) -> (Option<BodyId>, BodyId) {
        (
            self.desc().first.map(|slot| self.world.ledger.id(slot)),
            self.world.ledger.id(self.desc().second),
        )
    }

    /// Whether it is enabled, which a broken joint is not.
    pub fn enabled(&self) -> bool {
        self.desc().options.enabled
    }

    /// See [`JointSettings::user_data`].
    pub fn user_data(&self) -> u64 {
        self.desc().options.user_data
    }

    /// Its settings as they are now, with the frames in the bodies' own.
    pub fn settings(&self) -> JointSettings {
        JointSettings::of(self.desc())
    }

    /// Where its frame on each body is in the world now.
    pub fn frames(&self) -> [Pose; 2] {
        let joint = self.desc();
        let bodies = [joint.first, Some(joint.second)];
        [0, 1].map(|end| {
            let body =
                bodies[end].map_or(Pose::IDENTITY, |slot| BodyView::new(&*self.world, slot).pose());
            let Pose { position, rotation } = joint.frames[end];
            Pose::new(
                narrow(body.transform_wide(widen(position))),
                (body.rotation.as_dquat() * rotation.as_dquat()).as_quat(),
            )
        })
    }

    /// A hinge's angle, a slider's offset, the length of a distance or pulley joint, the place on a
    /// path, the twist of a swing-twist joint or the swing of a cone.
    pub fn position(&self) -> f32 {
        match self.kind() {
            JointKind::Cone => libm::hypotf(
                self.position_on(JointAxis::AngularY),
                self.position_on(JointAxis::AngularZ),
            ),
            kind => self.position_on(kind.main_axis()),
        }
    }

    /// How far the second frame has moved along an axis of the first, or turned about it within ±π.
    pub fn position_on(&self, axis: JointAxis) -> f32 {
        let (joint, [first, second]) = (self.desc(), self.frames());
        let inverse = first.rotation.as_dquat().conjugate();
        let anchors = [first, second].map(|frame| widen(frame.position));
        let position = match (self.kind(), axis) {
            (JointKind::Path, JointAxis::X) => self.world.raw.place_on_path(self.slot).into(),
            (kind @ (JointKind::Distance | JointKind::Pulley), JointAxis::X) => {
                frames::length(kind, anchors, joint.pulleys, joint.options.ratio)
            }
            _ if axis.is_angular() => {
                frames::angles_of(inverse * second.rotation.as_dquat())[axis as usize % 3]
            }
            _ => (inverse * (anchors[1] - anchors[0]))[axis as usize],
        };
        position as f32
    }

    /// What it applied in the last step, its limits, friction and motors included.
    pub fn impulse(&self) -> JointImpulse {
        let [linear, angular] =
            self.world.raw.joint_state(self.slot).map(|state| state.impulses()).unwrap_or_default();
        JointImpulse { linear, angular }
    }
}

impl JointMut<'_> {
    /// Changes any of its settings but its kind, by the builders that made them.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// # let body = world.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
    /// # let piston = world.create_joint(None, body, &JointSettings::slider(RVec3::ZERO, Vec3::Y))?;
    /// world.joint_mut(piston)?.change(|joint| joint.limits(0.0..=2.0).motor(None).friction(50.0))?;
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn change(
        &mut self,
        change: impl FnOnce(JointSettings) -> JointSettings,
    ) -> Result<(), BodyError> {
        let (settings, kind) = (change(self.settings()), self.kind());
        let joint = self.world.resolve_joint(self.desc().first, self.desc().second, &settings)?;
        let shown = format_args!("{:?}", settings.kind());
        require(settings.kind() == kind, "kind", shown, format_args!("{kind:?}, as it was made"))?;
        self.world.replace_joint(self.slot, joint);
        Ok(())
    }

    /// Changes [`JointSettings::motor`].
    pub fn set_motor(&mut self, motor: impl Into<Option<Motor>>) -> Result<(), BodyError> {
        self.change(|joint| joint.motor(motor))
    }

    /// Changes [`JointSettings::enabled`]. Enabling a broken joint mends it.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), BodyError> {
        self.change(|joint| joint.enabled(enabled))
    }
}
