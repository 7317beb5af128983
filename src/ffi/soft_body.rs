//! A world's soft bodies.

use super::callback::sink;
use super::{World, sys};
use crate::check::{self, Checked, Rule, Verdict};
use crate::desc::action::Push;
use crate::desc::soft_body::{Fabric, SkinnedVertex, SoftBodyDesc};
use crate::limits::{MAX_DRIFT, MAX_SOFT_BODIES, rules};
use crate::math::Pose;
use glam::{DVec3, Vec3};

const _: () = assert!(MAX_SOFT_BODIES <= sys::FJ_MAX_SOFT_BODIES as usize);

/// How many vertices, skin targets and skin joints a soft body has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Counts([usize; 3]);

impl From<&Fabric> for Counts {
    fn from(fabric: &Fabric) -> Self {
        let skinned = usize::from(!fabric.skinned.is_empty());
        Self([
            fabric.vertices.len(),
            skinned * fabric.vertices.len(),
            skinned * fabric.bind_poses.len(),
        ])
    }
}

/// How far a vertex can be from its body's position. One that gets 1,000 km away is put back.
const SPREAD: Rule<f32> = Rule::from(-4e6, 4e6, "m");

/// Where a soft body's vertices are and how they move. It comes from Jolt or through a check.
#[derive(Clone)]
pub(crate) struct SoftBodyState {
    raw: sys::FjSoftBodyState,
    vertices: Vec<sys::FjSoftVertex>,
    targets: Vec<sys::FjSkinTarget>,
}

impl SoftBodyState {
    /// At rest and awake.
    pub fn posed(fabric: &Checked<Fabric>, pose: &Checked<Pose>) -> Self {
        let turned = |vertex: &Vec3| (pose.rotation.as_dquat() * vertex.as_dvec3()).as_vec3();
        let vertices = fabric.vertices.iter().map(|vertex| sys::FjSoftVertex {
            position: turned(vertex).into(),
            velocity: [0.0; 3],
        });
        let raw = sys::FjSoftBodyState {
            position: sys::FjPose::from(**pose).position,
            active: true,
            ..Default::default()
        };
        Self {
            raw,
            vertices: vertices.collect(),
            targets: vec![Default::default(); Counts::from(&**fabric).0[1]],
        }
    }

    pub fn new(
        fabric: &Fabric,
        raw: sys::FjSoftBodyState,
        vertices: Vec<sys::FjSoftVertex>,
        targets: Vec<sys::FjSkinTarget>,
    ) -> Verdict<Self> {
        let state = Self { raw, vertices, targets };
        let Counts([vertices, targets, _]) = fabric.into();
        check::length("the vertices", state.vertices.len(), vertices, "as in the mesh")?;
        check::length(
            "the skin",
            state.targets.len(),
            targets,
            "one per vertex of a skinned mesh",
        )?;
        Rule::from(-MAX_DRIFT, MAX_DRIFT, "m").check_each("position", raw.position)?;
        raw.predicted_bounds.iter().try_for_each(|&corner| {
            Rule::from(-1e8, 1e8, "m").check_each("the predicted bounds", corner)
        })?;
        Rule::from(-1e30, 1e30, "N").check_each("force", raw.force)?;
        Rule::from(0.0, f32::MAX, "s").check("sleep_timer", raw.sleep_timer)?;
        for vertex in &state.vertices {
            SPREAD.check_each("a vertex", vertex.position)?;
            rules::SPEED.check_length("a vertex's velocity", vertex.velocity.into())?;
        }
        for target in &state.targets {
            let far = Rule::from(-4e12, 4e12, "m");
            [target.previous, target.position]
                .into_iter()
                .try_for_each(|point| far.check_each("a skin target", point))?;
            Rule::from(-1.01, 1.01, "").check_each("a skin normal", target.normal)?;
        }
        Ok(state)
    }

    pub fn parts(&self) -> (&sys::FjSoftBodyState, &[sys::FjSoftVertex], &[sys::FjSkinTarget]) {
        let Self { raw, vertices, targets } = self;
        (raw, vertices, targets)
    }

    pub fn shift(&mut self, offset: DVec3) -> Verdict {
        let position = DVec3::from(self.raw.position) + offset;
        Rule::from(-MAX_DRIFT, MAX_DRIFT, "m")
            .check_each("a soft body's position after the shift", position)?;
        self.raw.position = position.into();
        Ok(())
    }

    fn vertex_mut(&mut self, vertex: u32) -> Verdict<&mut sys::FjSoftVertex> {
        let at = check::index("a vertex", vertex as usize, self.vertices.len(), "vertices")?;
        Ok(&mut self.vertices[at])
    }

    pub fn set_position(&mut self, vertex: u32, position: DVec3) -> Verdict {
        let offset = position - DVec3::from(self.raw.position);
        check::rounded(&rules::CAST, "a vertex's distance from its soft body", offset)?;
        self.vertex_mut(vertex).map(|vertex| vertex.position = offset.as_vec3().into())
    }

    pub fn set_velocity(&mut self, vertex: u32, velocity: Vec3) -> Verdict {
        rules::SPEED.check_length("a vertex's velocity", velocity)?;
        self.vertex_mut(vertex).map(|vertex| vertex.velocity = velocity.into())
    }
}

/// Jolt stops at the first weight of zero, so the heaviest come first.
fn skinned_vertex(vertex: &SkinnedVertex) -> sys::FjSkinnedVertex {
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&a, &b| vertex.weights[b].total_cmp(&vertex.weights[a]));
    let sum: f32 = vertex.weights.iter().sum();
    sys::FjSkinnedVertex {
        vertex: vertex.vertex,
        joints: order.map(|at| vertex.bones[at]),
        weights: order.map(|at| vertex.weights[at] / sum),
        max_distance: vertex.max_distance,
        back_stop: vertex.back_stop.unwrap_or(f32::MAX),
    }
}

impl World {
    fn soft_counts(&self, slot: u32) -> [usize; 3] {
        self.soft_bodies[&slot].0
    }

    pub fn add_soft_body(
        &mut self,
        slot: u32,
        body: &Checked<SoftBodyDesc>,
        state: &SoftBodyState,
    ) {
        let (fabric, settings): (&Fabric, _) = (&body.mesh.0, &body.settings);
        assert!(
            slot < sys::FJ_MAX_SOFT_BODIES
                && self.soft_bodies.insert(slot, fabric.into()).is_none()
        );
        let mut inverse_masses =
            vec![fabric.vertices.len() as f32 / settings.mass; fabric.vertices.len()];
        let fixed_to_skin =
            fabric.skinned.iter().filter(|each| each.max_distance == 0.0).map(|each| &each.vertex);
        fabric.pins.iter().chain(fixed_to_skin).for_each(|&pin| inverse_masses[pin as usize] = 0.0);
        let (inner_edges, skinned): (_, Vec<_>) =
            (fabric.inner_edges(), fabric.skinned.iter().map(skinned_vertex).collect());
        let desc = sys::FjSoftBodyDesc {
            vertices: fabric.vertices.as_ptr().cast(),
            inverse_masses: inverse_masses.as_ptr(),
            vertex_count: fabric.vertices.len(),
            triangles: fabric.triangles.as_ptr().cast(),
            triangle_count: fabric.triangles.len(),
            inner_edges: inner_edges.as_ptr().cast(),
            inner_edge_count: inner_edges.len(),
            tetrahedra: fabric.tetrahedra.as_ptr().cast(),
            tetrahedron_count: fabric.tetrahedra.len(),
            skinned: skinned.as_ptr(),
            skinned_count: skinned.len(),
            joint_count: self.soft_counts(slot)[2] as u32,
            stretch_compliance: settings.stretch_compliance,
            bend_compliance: settings.bend_compliance.unwrap_or(f32::MAX),
            volume_compliance: settings.volume_compliance,
            tethered: settings.tethered,
        };
        // SAFETY: we hold the world alone, the slot was free, every index was checked, and the arrays
        // have the header's layouts and outlive the call.
        unsafe { sys::fj_soft_body_add(self.as_mut_ptr(), slot, &desc) };
        self.configure_soft_body(slot, body);
        self.restore_soft_body(slot, state);
    }

    pub fn remove_soft_body(&mut self, slot: u32) {
        assert!(self.soft_bodies.remove(&slot).is_some(), "slot {slot} holds no soft body");
        // SAFETY: we hold the world alone, and the slot held a soft body.
        unsafe { sys::fj_soft_body_remove(self.as_mut_ptr(), slot) }
    }

    pub fn configure_soft_body(&mut self, slot: u32, body: &Checked<SoftBodyDesc>) {
        assert!(self.soft_bodies.contains_key(&slot), "slot {slot} holds no soft body");
        let settings = &body.settings;
        let properties = sys::FjSoftBodyProperties {
            layer: settings.layer,
            collides_with: settings.collides_with,
            group: settings.collision_group,
            iterations: settings.iterations,
            friction: settings.friction,
            restitution: settings.restitution,
            damping: settings.linear_damping,
            gravity_scale: settings.gravity_scale,
            vertex_radius: settings.vertex_radius,
            pressure_times_volume: body.pressure_times_volume(),
            may_sleep: settings.allow_sleeping,
            record_contacts: settings.report_contacts,
        };
        // SAFETY: we hold the world alone, the slot holds a soft body, and the values were checked.
        unsafe { sys::fj_soft_body_configure(self.as_mut_ptr(), slot, &properties) }
    }

    pub fn soft_body_state(&self, slot: u32) -> SoftBodyState {
        let [vertices, targets, _] = self.soft_counts(slot);
        let mut state = SoftBodyState {
            raw: Default::default(),
            vertices: vec![Default::default(); vertices],
            targets: vec![Default::default(); targets],
        };
        // SAFETY: the world is only read, and both arrays are as long as this soft body's.
        unsafe {
            sys::fj_soft_body_save(
                self.as_ptr(),
                slot,
                &mut state.raw,
                state.vertices.as_mut_ptr(),
                state.targets.as_mut_ptr(),
            )
        };
        state
    }

    pub fn restore_soft_body(&mut self, slot: u32, state: &SoftBodyState) {
        assert_eq!(self.soft_counts(slot)[..2], [state.vertices.len(), state.targets.len()]);
        // SAFETY: we hold the world alone, the state is valid, and its arrays are as long as this soft body's.
        unsafe {
            sys::fj_soft_body_restore(
                self.as_mut_ptr(),
                slot,
                &state.raw,
                state.vertices.as_ptr(),
                state.targets.as_ptr(),
            )
        }
    }

    /// Returns the point that the vertices are relative to, and whether the soft body is awake.
    pub fn soft_body_summary(&self, slot: u32) -> (DVec3, bool) {
        assert!(self.soft_bodies.contains_key(&slot), "slot {slot} holds no soft body");
        let mut state = sys::FjSoftBodyState::default();
        // SAFETY: the world is only read, the slot holds a soft body, and a null sink is allowed.
        unsafe { sys::fj_soft_body_read(self.as_ptr(), slot, &mut state, Default::default()) };
        (state.position.into(), state.active)
    }

    /// Gives each vertex's position in the world and its velocity, in order.
    pub fn soft_vertices(&self, slot: u32, mut take: impl FnMut(DVec3, Vec3)) {
        let (origin, _) = self.soft_body_summary(slot);
        let mut take = |run: &[sys::FjSoftVertex]| {
            run.iter().for_each(|vertex| {
                take(origin + Vec3::from(vertex.position).as_dvec3(), vertex.velocity.into())
            });
        };
        // SAFETY: the world is only read, the slot holds a soft body, and the sink takes `FjSoftVertex`.
        unsafe {
            sys::fj_soft_body_read(self.as_ptr(), slot, &mut Default::default(), sink(&mut take))
        }
    }

    pub fn skin_soft_body(&mut self, slot: u32, poses: &[Checked<Pose>], teleport: bool) {
        assert!(!poses.is_empty() && poses.len() == self.soft_counts(slot)[2]);
        let poses: Vec<sys::FjPose> = poses.iter().map(|&pose| (*pose).into()).collect();
        // SAFETY: we hold the world alone, the soft body is skinned, and there is a pose for each joint.
        unsafe { sys::fj_soft_body_skin(self.as_mut_ptr(), slot, poses.as_ptr(), teleport) }
    }

    /// Also wakes it, and whatever rests on it.
    pub fn push_soft_body(&mut self, slot: u32, push: Option<&Checked<Push>>) {
        assert!(self.soft_bodies.contains_key(&slot), "slot {slot} holds no soft body");
        let force = push.map_or(Vec3::ZERO, |push| push.linear).to_array();
        // SAFETY: we hold the world alone, the slot holds a soft body, and the force is three floats.
        unsafe { sys::fj_soft_body_push(self.as_mut_ptr(), slot, force.as_ptr()) }
    }
}
