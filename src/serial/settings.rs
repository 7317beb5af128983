//! The settings and ids that the macros of `desc` do not declare.

use super::{as_fields, by_its_rules, by_way_of};
use crate::check::{self, Check, Verdict, require};
use crate::desc::Placement;
use crate::desc::joint::{AxisSettings, JointOptions};
use crate::desc::soft_body::Fabric;
use crate::limits::rules;
use crate::math::{Aabb, Pose, Quat, RVec3, Vec3};
use crate::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

as_fields!(Pose or Pose::IDENTITY, by_its_rules; position: RVec3, rotation: Quat);

macro_rules! ids {
    ($($name:ident),*) => {$(
        by_way_of!(
            $name,
            [u32; 3],
            |id| [id.slot, id.generation, id.world],
            |[slot, generation, world]| Ok(Self { slot, generation, world })
        );
    )*};
}
ids!(BodyId, JointId, RagdollId, SoftBodyId);
by_way_of!(SubShapeId, u32, |id| id.to_bits(), |bits| Ok(Self::from_bits(bits)));
as_fields!(PartId, |_| Ok(()); body: BodyId, user_data: u64, sub_shape: SubShapeId);

by_way_of!(LockedAxes, u8, |axes| axes.0, |bits| {
    require(LockedAxes::ALL.contains(LockedAxes(bits)), "locked_axes", bits, "of six bits")?;
    Ok(LockedAxes(bits))
});

as_fields!(Fluid or Fluid::new(RVec3::ZERO), by_its_rules;
    surface_point: RVec3,
    surface_normal: Vec3,
    density: f32,
    flow: Vec3,
    linear_drag: f32,
    angular_drag: f32,
);

as_fields!(
    DebugDrawSettings or Default::default(),
    |settings| settings.region.iter().try_for_each(by_its_rules);
    region: Option<Aabb>,
    shapes: bool,
    bounds: bool,
    contacts: bool,
    velocities: bool,
    joints: bool,
);

as_fields!(Spring, by_its_rules; strength: f32, damping: f32, by_frequency: bool);
as_fields!(Motor, by_its_rules;
    velocity: Option<f32>,
    position: Option<f32>,
    spring: Spring,
    max_force: f32,
);
as_fields!(PathPoint, by_its_rules; position: Vec3, tangent: Vec3, normal: Vec3);
as_fields!(JointPath, by_its_rules;
    points: Arc<[PathPoint]>,
    #[serde(default)] looping: bool,
    #[serde(default)] rotation: PathRotation,
);

/// Their rules depend on the joint, so they are read only as part of one.
#[derive(Serialize, Deserialize)]
#[serde(remote = "AxisSettings", default = "AxisSettings::default", deny_unknown_fields)]
struct Axis {
    limits: Option<[f32; 2]>,
    spring: Option<Spring>,
    friction: f32,
    motor: Option<Motor>,
}

mod axes {
    use super::{Axis, AxisSettings, Deserialize, Serialize};

    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct One(#[serde(with = "Axis")] AxisSettings);

    pub fn serialize<S: serde::Serializer>(
        all: &[AxisSettings; 6],
        out: S,
    ) -> Result<S::Ok, S::Error> {
        all.map(One).serialize(out)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        input: D,
    ) -> Result<[AxisSettings; 6], D::Error> {
        <[One; 6]>::deserialize(input).map(|all| all.map(|one| one.0))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "JointOptions", deny_unknown_fields)]
struct Options {
    kind: JointKind,
    #[serde(with = "axes")]
    axes: [AxisSettings; 6],
    ratio: f32,
    break_force: Option<f32>,
    break_torque: Option<f32>,
    velocity_iterations: u32,
    position_iterations: u32,
    collide: bool,
    enabled: bool,
    user_data: u64,
}

as_fields!(JointSettings, check_joint;
    #[serde(with = "Options")] options: JointOptions,
    frames: [Pose; 2],
    directions: Option<[Vec3; 2]>,
    local: [bool; 2],
    pulleys: [RVec3; 2],
    path: Option<JointPath>,
);

/// With each body where it makes the joint shortest, so that this refuses only what any bodies would.
fn check_joint(joint: &JointSettings) -> Verdict {
    let [first, second] = [0, 1].map(|end| match joint.local[end] {
        true => Pose::from(joint.pulleys[end] - joint.frames[end].position),
        false => Pose::from(joint.frames[end].position),
    });
    joint.resolve(Some((0, first)), (1, second)).map(drop)
}

by_way_of!(VehicleCurve, Vec<[f32; 2]>, |curve| curve.points().to_vec(), |points| {
    Ok(VehicleCurve::new(&points).check()?)
});

as_fields!(VehicleSettings or VehicleSettings::new(VehicleKind::Wheeled, Vec::new()), by_its_rules;
    kind: VehicleKind,
    tester: WheelTester,
    up: Vec3,
    forward: Vec3,
    max_tilt: f32,
    wheels: Vec<WheelSettings>,
    differentials: Vec<Differential>,
    limited_slip: f32,
    anti_roll_bars: Vec<AntiRollBar>,
    engine: EngineSettings,
    gearbox: GearboxSettings,
    gear_ratios: Vec<f32>,
    reverse_gear_ratios: Vec<f32>,
    tracks: TrackSettings,
    lean: LeanSettings,
);

as_fields!(
    Bone,
    |bone| bone.body.motion_type(MotionType::Dynamic).check_for(&bone.shape);
    name: String,
    shape: Shape,
    body: BodySettings,
    parent: Option<(usize, JointSettings)>,
);

as_fields!(RagdollSettings or RagdollSettings::new(Vec::new()), check_ragdoll;
    bones: Vec<Bone>,
    blend_time: f32,
);

fn check_ragdoll(ragdoll: &RagdollSettings) -> Verdict {
    rules::BONES.check("bones.len()", ragdoll.bones.len())?;
    rules::SLEEP_TIME.check("blend_time", ragdoll.blend_time)?;
    ragdoll.bones.iter().enumerate().try_for_each(|(at, bone)| {
        let field = format_args!("bones[{at}].parent");
        bone.parent_index()
            .iter()
            .try_for_each(|&up| check::index(field, up, at, "earlier bones").map(drop))
    })
}

as_fields!(SkinnedVertex, by_its_rules;
    vertex: u32,
    bones: [u32; 4],
    weights: [f32; 4],
    max_distance: f32,
    back_stop: Option<f32>,
);
as_fields!(Placement, by_its_rules; position: Vec3, rotation: Quat);
as_fields!(Fabric or Fabric::default(), |_| Ok(());
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    tetrahedra: Vec<[u32; 4]>,
    pins: Vec<u32>,
    bind_poses: Vec<Placement>,
    skinned: Vec<SkinnedVertex>,
);
by_way_of!(SoftBodyMesh, Fabric, |mesh| (**mesh.0).clone(), |fabric| Ok(SoftBodyMesh::of(fabric)?));
