//! Soft bodies: cloth, balloons and jelly.

mod attachment;

pub(crate) use attachment::{SavedSoftBody, SoftBodies};

use crate::check::{self, Check, Checked, Verdict};
use crate::desc::action::Push;
use crate::desc::soft_body::{SoftBodyDesc, SoftBodyMesh, SoftBodySettings};
use crate::error::BodyError;
use crate::ffi::SoftBodyState;
use crate::geometry::bounds::Bounds;
use crate::id::{BodyId, SoftBodyId};
use crate::limits::rules;
use crate::math::{Aabb, Pose, RVec3, Vec3, narrow, widen};
use crate::view::{lend, view};
use crate::world::PhysicsWorld;
use std::ops::Deref;

view! {
    /// A soft body, borrowed from its world: vertices that move each on its own, held together by edges.
    ///
    /// Its vertices collide with rigid bodies, and push dynamic ones. It does not collide with itself
    /// or other soft bodies, and characters and wheels pass through it. It has
    /// [queries](PhysicsWorld::cast_ray_soft) and [events](SoftBodySettings::report_contacts) of its own.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let banner = SoftBodyMesh::grid(11, 11, 0.1)?.with_pins(&[0, 10])?;
    /// let banner = world.create_soft_body(&banner, RVec3::Y * 2.0, &SoftBodySettings::default())?;
    /// world.step(1.0 / 60.0)?;
    ///
    /// let mut vertices = Vec::new();
    /// world.soft_body(banner)?.read_positions(&mut vertices);
    /// assert!(vertices[120].y < vertices[0].y);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    SoftBodyView, SoftBody from soft_body, SoftBodyMut from soft_body_mut
}

impl PhysicsWorld {
    /// Adds a soft body, at rest in the shape of `mesh` at `pose`.
    pub fn create_soft_body(
        &mut self,
        mesh: &SoftBodyMesh,
        pose: impl Into<Pose>,
        settings: &SoftBodySettings,
    ) -> Result<SoftBodyId, BodyError> {
        let (desc, pose) = (SoftBodyDesc::of(mesh, *settings)?, pose.into().checked()?);
        rules::SOFT_BODIES.check("the number of soft bodies", self.ledger.soft_bodies.len() + 1)?;
        let id = self.ledger.soft_bodies.insert(desc);
        self.raw.add_soft_body(
            id.slot,
            self.ledger.soft_bodies.record(id.slot),
            &SoftBodyState::posed(&mesh.0, &pose),
        );
        if !mesh.0.skinned.is_empty() {
            self.raw.skin_soft_body(id.slot, &vec![pose; mesh.0.bind_poses.len()], true);
        }
        Ok(id)
    }

    /// Removes a soft body, and wakes whatever rested on it.
    pub fn remove_soft_body(&mut self, id: SoftBodyId) -> Result<(), BodyError> {
        let slot = self.ledger.soft_bodies.find(id)?;
        self.raw.push_soft_body(slot, None);
        self.raw.remove_soft_body(slot);
        self.ledger.soft_bodies.remove(slot);
        Ok(())
    }

    /// A soft body, to read.
    pub fn soft_body(&self, id: SoftBodyId) -> Result<SoftBody<'_>, BodyError> {
        Ok(SoftBodyView { slot: self.ledger.soft_bodies.find(id)?, world: self })
    }

    /// A soft body, to read and change.
    pub fn soft_body_mut(&mut self, id: SoftBodyId) -> Result<SoftBodyMut<'_>, BodyError> {
        Ok(SoftBodyView { slot: self.ledger.soft_bodies.find(id)?, world: self })
    }

    /// Every soft body, by [`SoftBodyId::index`].
    pub fn soft_body_ids(&self) -> impl Iterator<Item = SoftBodyId> {
        self.ledger.soft_bodies.ids()
    }
}

lend! {
    SoftBody, SoftBodyMut:
    /// Its shape at rest, and its triangles.
    mesh(view) -> &'w SoftBodyMesh { &view.world.ledger.soft_bodies.record(view.slot).mesh }
}

impl<W: Deref<Target = PhysicsWorld>> SoftBodyView<W> {
    fn desc(&self) -> &SoftBodyDesc {
        self.world.ledger.soft_bodies.record(self.slot)
    }

    /// Its id.
    pub fn id(&self) -> SoftBodyId {
        self.world.ledger.soft_bodies.id(self.slot)
    }

    /// Its settings.
    pub fn settings(&self) -> SoftBodySettings {
        self.desc().settings
    }

    /// Whether it is awake.
    pub fn is_active(&self) -> bool {
        self.world.raw.soft_body_summary(self.slot).1
    }

    /// The rigid bodies that it touches as of the last step, if it has
    /// [`report_contacts`](SoftBodySettings::report_contacts).
    pub fn touching(&self) -> impl Iterator<Item = BodyId> {
        let (id, all) = (self.id(), &self.world.pairs.soft.touching);
        let own = all[all.partition_point(|touch| touch.soft_body < id)..].iter();
        own.take_while(move |touch| touch.soft_body == id)
            .map(|touch| touch.body)
            .filter(|&body| self.world.contains_body(body))
    }

    /// The box around its vertices.
    pub fn bounds(&self) -> Aabb {
        let mut bounds = Bounds::NOTHING;
        self.world
            .raw
            .soft_vertices(self.slot, |position, _| bounds = bounds.union(Bounds::of([position])));
        Aabb::new(narrow(bounds.min), narrow(bounds.max))
    }

    /// Replaces the contents of `positions` with where its vertices are in the world.
    pub fn read_positions(&self, positions: &mut Vec<RVec3>) {
        positions.clear();
        self.world.raw.soft_vertices(self.slot, |position, _| positions.push(narrow(position)));
    }

    /// Replaces the contents of `velocities` with those of its vertices.
    pub fn read_velocities(&self, velocities: &mut Vec<Vec3>) {
        velocities.clear();
        self.world.raw.soft_vertices(self.slot, |_, velocity| velocities.push(velocity));
    }
}

impl SoftBodyMut<'_> {
    /// Wakes it.
    pub fn wake(&mut self) {
        self.world.raw.push_soft_body(self.slot, None);
    }

    /// Pushes it during the next step, in newtons, spread evenly over its vertices. For wind.
    pub fn add_force(&mut self, force: Vec3) -> Result<(), BodyError> {
        self.world
            .raw
            .push_soft_body(self.slot, Some(&Push { linear: force, ..Push::default() }.checked()?));
        Ok(())
    }

    /// Changes its settings. A new mass, compliance or tether takes about as long as making it.
    pub fn set_settings(&mut self, settings: &SoftBodySettings) -> Result<(), BodyError> {
        let desc = SoftBodyDesc::of(self.mesh(), *settings)?;
        self.replace(desc, self.world.raw.soft_body_state(self.slot));
        Ok(())
    }

    /// Pins these vertices where they are, and frees all others. It takes about as long as making it.
    pub fn set_pins(&mut self, vertices: &[u32]) -> Result<(), BodyError> {
        let desc = SoftBodyDesc::of(&self.mesh().with_pins(vertices)?, self.settings())?;
        let mut state = self.world.raw.soft_body_state(self.slot);
        vertices.iter().try_for_each(|&vertex| state.set_velocity(vertex, Vec3::ZERO))?;
        self.replace(desc, state);
        Ok(())
    }

    fn replace(&mut self, new: Checked<SoftBodyDesc>, state: SoftBodyState) {
        if self.desc().has_same_fabric(&new) {
            self.world.raw.configure_soft_body(self.slot, &new);
        } else {
            self.world.raw.remove_soft_body(self.slot);
            self.world.raw.add_soft_body(self.slot, &new, &state);
        }
        *self.world.ledger.soft_bodies.record_mut(self.slot) = new;
        self.wake();
    }

    fn edit(&mut self, edit: impl FnOnce(&mut SoftBodyState) -> Verdict) -> Result<(), BodyError> {
        let mut state = self.world.raw.soft_body_state(self.slot);
        edit(&mut state)?;
        self.world.raw.restore_soft_body(self.slot, &state);
        self.wake();
        Ok(())
    }

    /// Puts vertices, given by index, at positions in the world. Use it to drag pins along.
    pub fn set_positions(&mut self, vertices: &[(u32, RVec3)]) -> Result<(), BodyError> {
        self.edit(|state| {
            vertices.iter().try_for_each(|&(vertex, position)| {
                rules::POSITION.check_each("position", position)?;
                state.set_position(vertex, widen(position))
            })
        })
    }

    /// Sets the velocities of vertices, given by index. A pin keeps its velocity until it gets another.
    pub fn set_velocities(&mut self, vertices: &[(u32, Vec3)]) -> Result<(), BodyError> {
        self.edit(|state| {
            vertices.iter().try_for_each(|&(vertex, velocity)| state.set_velocity(vertex, velocity))
        })
    }

    /// Gives the poses in the world that the bones of its [skin](SoftBodyMesh::with_skin) reach in
    /// the next step.
    pub fn skin(&mut self, bone_poses: &[Pose]) -> Result<(), BodyError> {
        self.pose_skin(bone_poses, false)
    }

    /// [`skin`](Self::skin), but the skinned vertices are put there at once.
    pub fn teleport_skin(&mut self, bone_poses: &[Pose]) -> Result<(), BodyError> {
        self.pose_skin(bone_poses, true)
    }

    fn pose_skin(&mut self, bone_poses: &[Pose], teleport: bool) -> Result<(), BodyError> {
        let (fabric, (center, _)) =
            (&self.desc().mesh.0, self.world.raw.soft_body_summary(self.slot));
        check::require(
            !fabric.skinned.is_empty(),
            "the mesh",
            "without a skin",
            "made by with_skin",
        )?;
        check::length(
            "bone_poses",
            bone_poses.len(),
            fabric.bind_poses.len(),
            "one per bind pose",
        )?;
        let from_rest = bone_poses.iter().zip(&fabric.bind_poses).map(|(pose, bind)| {
            let pose = pose.check()?;
            check::rounded(
                &rules::CAST,
                "a bone's distance from its soft body",
                widen(pose.position) - center,
            )?;
            let rotation = pose.rotation.as_dquat() * bind.rotation.as_dquat().conjugate();
            Pose::new(
                narrow(widen(pose.position) - rotation * bind.position.as_dvec3()),
                rotation.normalize().as_quat(),
            )
            .checked()
        });
        let from_rest = from_rest.collect::<Verdict<Vec<_>>>()?;
        self.world.raw.skin_soft_body(self.slot, &from_rest, teleport);
        Ok(())
    }
}
