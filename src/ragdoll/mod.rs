//! Ragdolls: skeletons of bodies and joints.

mod attachment;
mod settings;
mod skeleton_map;

pub(crate) use attachment::Ragdolls;
pub use settings::{Bone, RagdollSettings};
pub use skeleton_map::{AnimationBone, SkeletonMap};

use crate::body::{BodySettings, BodyView};
use crate::check::{self, Check, Verdict};
use crate::desc::body::MotionType;
use crate::desc::joint::{JointAxis, JointDesc, Motor, Spring};
use crate::desc::world::DeltaTime;
use crate::error::BodyError;
use crate::id::{BodyId, JointId, RagdollId};
use crate::limits::rules;
use crate::math::{Pose, narrow, widen};
use crate::view::{lend, view};
use crate::world::PhysicsWorld;
use crate::world::ledger::{Build, RagdollMode, RagdollRecord};
use std::ops::Deref;

view! {
    /// A ragdoll, borrowed from its world: a body for each bone, and a joint to each bone's parent.
    ///
    /// Those are ordinary bodies and joints. If you remove one, the rest goes on without it. A *pose*
    /// is one [`Pose`] in the world for each bone, in the order of the skeleton.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let id = world.create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?, RVec3::ZERO)?;
    /// let mut pose = Vec::new();
    /// world.ragdoll(id)?.read_pose(&mut pose);
    ///
    /// // While alive, it follows its animation. Then it is hit, and falls with the speed that it had.
    /// world.ragdoll_mut(id)?.animate(1.0 / 60.0, &pose)?;
    /// world.step(1.0 / 60.0)?;
    /// world.ragdoll_mut(id)?.go_limp()?;
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    RagdollView, Ragdoll from ragdoll, RagdollMut from ragdoll_mut
}

impl PhysicsWorld {
    /// Adds a limp ragdoll, in its rest pose at `pose`.
    pub fn create_ragdoll(
        &mut self,
        settings: &RagdollSettings,
        pose: impl Into<Pose>,
    ) -> Result<RagdollId, BodyError> {
        let (pose, bones) = (pose.into().check()?, &settings.bones);
        rules::BONES.check("bones.len()", bones.len())?;
        rules::SLEEP_TIME.check("blend_time", settings.blend_time)?;
        rules::JOINTS.check("the number of ragdolls", self.ledger.ragdolls.len() + 1)?;
        self.check_room_for_joints(bones.iter().filter(|bone| bone.parent.is_some()).count())?;

        let (mut rest_poses, mut links) = (Vec::new(), Vec::new());
        for (at, bone) in bones.iter().enumerate() {
            let mut plan = || -> Verdict<_> {
                rest_poses.push(bone.body.pose.check()?);
                let Some((parent, joint)) = &bone.parent else { return Ok(None) };
                let parent = check::index("parent", *parent, at, "earlier bones")?;
                // Until the bodies exist, the bones' indices stand for their slots.
                let joint = joint.clone().collide(false).resolve(
                    Some((parent as u32, rest_poses[parent])),
                    (at as u32, rest_poses[at]),
                )?;
                Ok(Some((parent, joint)))
            };
            links.push(plan().map_err(|error| error.within(format_args!("bones[{at}]")))?);
        }
        let placed = |rest: &Pose| {
            Pose::new(
                narrow(pose.transform_wide(widen(rest.position))),
                (pose.rotation.as_dquat() * rest.rotation.as_dquat()).as_quat(),
            )
        };
        let each = bones.iter().zip(&rest_poses).map(|(bone, rest)| {
            (&bone.shape, bone.body.motion_type(MotionType::Dynamic).pose(placed(rest)))
        });
        let bodies = self.create_bodies(each)?;

        let mut join = |(link, body): (Option<(usize, check::Checked<JointDesc>)>, &BodyId)| {
            let (parent, joint) = link?;
            let joint = JointDesc {
                first: Some(bodies[parent].slot),
                second: body.slot,
                ..(*joint).clone()
            };
            joint.checked().ok().map(|joint| self.add_joint(joint))
        };
        let joints = links.into_iter().zip(&bodies).map(&mut join).collect();
        let record = RagdollRecord {
            bodies,
            joints,
            mode: RagdollMode::Limp,
            blend_time: settings.blend_time,
            blend_left: 0.0,
        };
        Ok(self.ledger.ragdolls.insert(record))
    }

    /// Removes a ragdoll with all its bodies and their joints.
    pub fn remove_ragdoll(&mut self, id: RagdollId) -> Result<(), BodyError> {
        let bodies: Vec<BodyId> = self.ragdoll(id)?.living().map(|(_, body)| body).collect();
        self.remove_bodies(&bodies)?;
        self.ledger.ragdolls.remove(id.slot);
        Ok(())
    }

    /// A ragdoll, to read.
    pub fn ragdoll(&self, id: RagdollId) -> Result<Ragdoll<'_>, BodyError> {
        Ok(RagdollView { slot: self.ledger.ragdolls.find(id)?, world: self })
    }

    /// A ragdoll, to read and pose.
    pub fn ragdoll_mut(&mut self, id: RagdollId) -> Result<RagdollMut<'_>, BodyError> {
        Ok(RagdollView { slot: self.ledger.ragdolls.find(id)?, world: self })
    }

    /// Every ragdoll, by [`RagdollId::index`].
    pub fn ragdoll_ids(&self) -> impl Iterator<Item = RagdollId> {
        self.ledger.ragdolls.ids()
    }
}

lend! {
    Ragdoll, RagdollMut:
    /// The body of each bone. That of one which you removed is stale.
    bodies(view) -> &'w [BodyId] { &view.world.ledger.ragdolls.record(view.slot).bodies }
    /// The joint from each bone to its parent. One which is gone is stale.
    joints(view) -> &'w [Option<JointId>] { &view.world.ledger.ragdolls.record(view.slot).joints }
}

impl<W: Deref<Target = PhysicsWorld>> RagdollView<W> {
    pub(crate) fn record(&self) -> &RagdollRecord {
        self.world.ledger.ragdolls.record(self.slot)
    }

    /// The bones that have not been removed, each with its index.
    pub(crate) fn living(&self) -> impl Iterator<Item = (usize, BodyId)> {
        self.reader()
            .bodies()
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, body)| self.world.contains_body(body))
    }

    /// Its id.
    pub fn id(&self) -> RagdollId {
        self.world.ledger.ragdolls.id(self.slot)
    }

    /// What moves its bones.
    pub fn mode(&self) -> RagdollMode {
        self.record().mode
    }

    /// See [`RagdollSettings::blend_time`].
    pub fn blend_time(&self) -> f32 {
        self.record().blend_time
    }

    /// Replaces the contents of `pose` with that of the ragdoll now. A bone that you removed gets the
    /// pose of the one before it.
    pub fn read_pose(&self, pose: &mut Vec<Pose>) {
        pose.clear();
        for &body in self.reader().bodies() {
            pose.push(
                self.world
                    .body(body)
                    .map_or(pose.last().copied().unwrap_or_default(), |body| body.pose()),
            );
        }
    }

    fn check_pose(&self, pose: &[Pose]) -> Verdict<Vec<Pose>> {
        check::length("pose", pose.len(), self.reader().bodies().len(), "one per bone")?;
        let check = |(at, bone): (usize, &Pose)| {
            bone.check().map_err(|error| error.within(format_args!("pose[{at}]")))
        };
        pose.iter().enumerate().map(check).collect()
    }
}

impl RagdollMut<'_> {
    /// Leaves the bones to gravity and contacts, with the velocities that they have.
    pub fn go_limp(&mut self) -> Result<(), BodyError> {
        self.switch_to(RagdollMode::Limp)?;
        self.change_motors(|joint, _| {
            let axes = JointAxis::ALL.into_iter().filter(|axis| axis.is_angular());
            axes.fold(joint, |joint, axis| joint.motor_on(axis, None))
        })
    }

    /// Lets motors bend each joint as it is bent in `pose`, each with a `spring` and at most
    /// `max_torque` N·m. Nothing holds the ragdoll as a whole up, or in place.
    ///
    /// The motors keep pulling until the mode changes. About 20 Hz with a damping ratio of 1 follows
    /// an animation closely.
    pub fn drive_towards(
        &mut self,
        pose: &[Pose],
        spring: Spring,
        max_torque: f32,
    ) -> Result<(), BodyError> {
        let pose = self.check_pose(pose)?;
        Motor::position(0.0, spring).check()?;
        rules::STRENGTH.check("max_torque", max_torque)?;
        self.switch_to(RagdollMode::Driven)?;
        self.change_motors(|joint, [(parent, on_parent), (bone, on_bone)]| {
            let frame =
                |at: usize, local: Pose| pose[at].rotation.as_dquat() * local.rotation.as_dquat();
            let bend = frame(parent, on_parent).conjugate() * frame(bone, on_bone);
            joint.rotation_motor(bend.as_quat(), spring, max_torque)
        })
    }

    /// Makes the bones kinematic, and moves them to `pose` in the next step, of `delta_time` seconds.
    /// Call it before each step. They push what they meet, and nothing pushes them.
    ///
    /// Coming from another mode, they catch up over the [`blend_time`](RagdollSettings::blend_time).
    pub fn animate(&mut self, delta_time: f32, pose: &[Pose]) -> Result<(), BodyError> {
        let pose = self.check_pose(pose)?;
        if delta_time != 0.0 {
            DeltaTime(delta_time).check()?;
        }
        self.switch_to(RagdollMode::Animated)?;
        let blend_left = &mut self.world.ledger.ragdolls.record_mut(self.slot).blend_left;
        let share =
            if *blend_left > delta_time { f64::from(delta_time / *blend_left) } else { 1.0 };
        *blend_left = (*blend_left - delta_time).max(0.0);
        for (at, body) in self.living().collect::<Vec<_>>() {
            let mut body = BodyView::new(&mut *self.world, body.slot);
            let (from, to) = (body.pose(), pose[at]);
            let position = narrow(widen(from.position).lerp(widen(to.position), share));
            let target = Pose::new(
                position,
                from.rotation.as_dquat().lerp(to.rotation.as_dquat(), share).as_quat(),
            );
            // A bone that you made dynamic or static is yours.
            if body.motion_type() == MotionType::Kinematic {
                body.move_to(target.check().unwrap_or(to))?;
            }
        }
        Ok(())
    }

    /// Puts the bones at `pose` at once, and stops them.
    pub fn set_pose(&mut self, pose: &[Pose]) -> Result<(), BodyError> {
        let pose = self.check_pose(pose)?;
        for (at, body) in self.living().collect::<Vec<_>>() {
            let mut body = BodyView::new(&mut *self.world, body.slot);
            body.set_pose(pose[at])?;
            body.set_velocities(glam::Vec3::ZERO, glam::Vec3::ZERO)?;
        }
        Ok(())
    }

    /// What its bones become in `mode`, if they change.
    pub(crate) fn motion_type_for(&self, mode: RagdollMode) -> Option<MotionType> {
        let animated = mode == RagdollMode::Animated;
        let motion_type = if animated { MotionType::Kinematic } else { MotionType::Dynamic };
        (animated != (self.mode() == RagdollMode::Animated)).then_some(motion_type)
    }

    pub(crate) fn switch_to(&mut self, mode: RagdollMode) -> Result<(), BodyError> {
        if let Some(motion_type) = self.motion_type_for(mode) {
            let bodies: Vec<BodyId> = self.living().map(|(_, body)| body).collect();
            // All bones or none: you may have given one a shape that cannot be dynamic.
            for body in bodies.iter().map(|body| BodyView::new(&*self.world, body.slot)) {
                let settings: BodySettings = body.settings().motion_type(motion_type);
                self.world
                    .check_role(body.id().slot, &Build::new(body.shape(), settings.properties)?)?;
            }
            bodies
                .iter()
                .try_for_each(|&body| self.world.body_mut(body)?.set_motion_type(motion_type))?;
            let record = self.world.ledger.ragdolls.record_mut(self.slot);
            record.blend_left = if mode == RagdollMode::Animated { record.blend_time } else { 0.0 };
        }
        self.world.ledger.ragdolls.record_mut(self.slot).mode = mode;
        Ok(())
    }

    /// Hands each joint that has motors to `change`, with each end's bone and frame.
    fn change_motors(
        &mut self,
        change: impl Fn(crate::JointSettings, [(usize, Pose); 2]) -> crate::JointSettings,
    ) -> Result<(), BodyError> {
        for at in 0..self.bodies().len() {
            let Some(joint) = self.joints()[at].and_then(|joint| self.world.joint(joint).ok())
            else {
                continue;
            };
            let (id, [on_parent, on_bone]) = (joint.id(), joint.desc().frames);
            let parent =
                self.bodies()[..at].iter().rposition(|&body| Some(body) == joint.bodies().0);
            if let Some(parent) = parent.filter(|_| joint.kind().has_motor_on(JointAxis::AngularX))
            {
                self.world
                    .joint_mut(id)?
                    .change(|joint| change(joint, [(parent, on_parent), (at, on_bone)]))?;
            }
        }
        Ok(())
    }
}
