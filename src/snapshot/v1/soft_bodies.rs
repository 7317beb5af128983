//! The section of soft bodies.

use super::record::{Record, record};
use super::slots::{read_arena, write_arena};
use super::stream::{Input, Output};
use super::values::{Place, Rotation, Vector, load_list, store_list};
use crate::check::Verdict;
use crate::desc::Placement;
use crate::desc::soft_body::{self as live, SoftBodyDesc, SoftBodyMesh};
use crate::ffi::{RawSkinTarget, RawSoftBody, RawSoftVertex, SoftBodyState};
use crate::limits::rules;
use crate::soft_body::SavedSoftBody;
use crate::world::arena::SavedArena;

record!(pub(super) Settings for live::SoftBodySettings {
    mass: f32,
    stretch_compliance: f32,
    bend_compliance: Option<f32>,
    volume_compliance: f32,
    pressure: f32,
    tethered: bool,
    iterations: u32,
    vertex_radius: f32,
    friction: f32,
    restitution: f32,
    linear_damping: f32,
    gravity_scale: f32,
    layer: u32,
    collides_with: u32,
    collision_group: u32,
    allow_sleeping: bool,
    user_data: u64,
} later {
    "soft_body.report_contacts" => report_contacts: bool = false,
});

record!(BindPose for Placement { position: Vector, rotation: Rotation });

record!(SkinnedVertex for live::SkinnedVertex {
    vertex: u32,
    bones: [u32; 4],
    weights: [f32; 4],
    max_distance: f32,
    back_stop: Option<f32>,
});

record!(Fabric for live::Fabric {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    tetrahedra: Vec<[u32; 4]>,
    pins: Vec<u32>,
    bind_poses: Vec<BindPose>,
    skinned: Vec<SkinnedVertex>,
});

record!(State for RawSoftBody {
    position: Place,
    predicted_bounds: [Vector; 2],
    force: Vector,
    sleep_timer: f32,
    active: bool,
    skin_moved: bool,
});

record!(Vertex for RawSoftVertex { position: Vector, velocity: Vector });
record!(SkinTarget for RawSkinTarget { previous: Vector, position: Vector, normal: Vector });

pub(crate) fn write(soft_bodies: &SavedArena<SavedSoftBody>, out: &mut Output) {
    write_arena(soft_bodies, out, |SavedSoftBody { desc, state }, out| {
        let (SoftBodyMesh(fabric, digest), (summary, vertices, targets)) =
            (&desc.mesh, state.parts());
        Settings::store(&desc.settings, out.label("settings"));
        out.label("mesh").constant(digest, |out| Fabric::store(fabric, out));
        State::store(summary, out.label(""));
        store_list::<_, Vertex>(vertices, out.label_each("vertices"));
        store_list::<_, SkinTarget>(targets, out.label_each("skin"));
    });
}

pub(super) fn read(input: &mut Input) -> Verdict<SavedArena<SavedSoftBody>> {
    read_arena(input, rules::SOFT_BODIES.max, |input| {
        let settings = Settings::load(input, "the settings")?;
        let mesh = SoftBodyMesh::of(Fabric::load(input, "the mesh")?)?;
        let state = SoftBodyState::new(
            &mesh.0,
            State::load(input, "the state")?,
            load_list::<_, Vertex>(input, "the vertices")?,
            load_list::<_, SkinTarget>(input, "the skin")?,
        )?;
        Ok(SavedSoftBody { desc: SoftBodyDesc::of(&mesh, settings)?, state })
    })
}

/// Gives each the very mesh that it has in `base`, if that is alike, so that a restore need not build it.
pub(super) fn share_meshes(
    soft_bodies: &mut SavedArena<SavedSoftBody>,
    base: &SavedArena<SavedSoftBody>,
) -> Verdict {
    let bytes = |mesh: &SoftBodyMesh| Output::row_bytes(|out| Fabric::store(&mesh.0, out));
    for entry in &mut soft_bodies.entries {
        let desc = &mut entry.value.desc;
        let before = base.get(entry.slot).map(|before| &before.value.desc.mesh);
        if let Some(mesh) = before.filter(|mesh| bytes(mesh) == bytes(&desc.mesh)) {
            *desc = SoftBodyDesc::of(mesh, desc.settings)?;
        }
    }
    Ok(())
}
