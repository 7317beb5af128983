//! The section of joints.

use super::later::Setting;
use super::record::{Field, Record, codes, fields, record};
use super::slots::{Bodies, body_in, read_arena, write_arena};
use super::stream::{Input, Output};
use super::values::{Place, Pose, Vector};
use crate::check::{Check, Verdict};
use crate::desc::joint::{self as live, JointDesc};
use crate::ffi::JointState;
use crate::joint::SavedJoint;
use crate::limits::rules;
use crate::stored::Put;
use crate::world::arena::SavedArena;

codes!(JointKind for live::JointKind {
    Fixed = 0,
    Point = 1,
    Distance = 2,
    Hinge = 3,
    Slider = 4,
    Cone = 5,
    SwingTwist = 6,
    SixDof = 7,
    Path = 8,
    Gear = 9,
    RackAndPinion = 10,
    Pulley = 11,
});

/// By the code of a joint's kind: how many `f32` its stored state has.
const STATE_LENGTHS: [usize; 12] = [6, 3, 4, 7, 7, 7, 9, 18, 9, 1, 1, 7];

record!(pub(super) Spring for live::Spring { strength: f32, damping: f32, by_frequency: bool });

record!(pub(super) Motor for live::Motor {
    velocity: Option<f32>,
    position: Option<f32>,
    spring: Spring,
    max_force: f32,
});

record!(Axis for live::AxisSettings {
    limits: Option<[f32; 2]>,
    spring: Option<Spring>,
    friction: f32,
    motor: Option<Motor>,
});

record!(Options for live::JointOptions {
    kind: JointKind,
    axes: [Axis; 6],
    ratio: f32,
    break_force: Option<f32>,
    break_torque: Option<f32>,
    velocity_iterations: u32,
    position_iterations: u32,
    collide: bool,
    enabled: bool,
    user_data: u64,
});

codes!(PathRotation for live::PathRotation { Free = 0, Roll = 1, Yaw = 2, Follow = 3 });
record!(PathPoint for live::PathPoint { position: Vector, tangent: Vector, normal: Vector });
record!(Path for live::JointPath { looping: bool, rotation: PathRotation, points: Vec<PathPoint> });

fields!(
    /// A path follows if it is of that kind, and then a flag and the state.
    Joint { first: Option<u32>, second: u32, options: Options, pulleys: [Place; 2], frames: [Pose; 2] }
);

const GEAR_LEAD: Setting<JointState> = Setting {
    tag: "joint.gear_lead",
    is_absent: |state| state.lead() == 0.0,
    store: |state, out| f32::store(&state.lead(), out),
    load: |state, input| state.set_lead(f32::load(input, "a gear's lead")?),
};

pub(crate) fn write(joints: &SavedArena<SavedJoint>, out: &mut Output) {
    write_arena(joints, out, |SavedJoint { desc, state }, out| {
        let JointDesc { first, second, frames, pulleys, path, options } = &**desc;
        let joint = Joint {
            first: *first,
            second: *second,
            options: Record::freeze(options, out),
            pulleys: Record::freeze(pulleys, out),
            frames: Record::freeze(frames, out),
        };
        out.write(&joint);
        if let Some(path) = path {
            Path::store(path, out.label("path"));
        }
        out.label("has_state").bytes.put(state.is_some());
        out.label_each("solver_state");
        state.iter().flat_map(JointState::values).for_each(|value| f32::store(value, out));
        state.iter().for_each(|state| GEAR_LEAD.save_alone(state, out));
    });
}

pub(super) fn read(input: &mut Input, bodies: &Bodies) -> Verdict<SavedArena<SavedJoint>> {
    read_arena(input, rules::JOINTS.max, |input| {
        let Joint { first, second, options, pulleys, frames } =
            Field::read(&mut input.reader, "a joint")?;
        let (code, options) = (options.kind.code, options.thaw(input)?);
        let has_path = options.kind == live::JointKind::Path;
        let desc = JointDesc {
            first,
            second,
            frames: frames.thaw(input)?,
            pulleys: pulleys.thaw(input)?,
            path: has_path.then(|| Path::load(input, "the path")).transpose()?,
            options,
        };
        let desc = desc.checked()?;
        desc.body_slots().try_for_each(|body| body_in(bodies, body).map(drop))?;
        let state = bool::load(input, "the state's flag")?.then(|| {
            let values =
                (0..STATE_LENGTHS[usize::from(code)]).map(|_| input.reader.get("the state"));
            let mut state = JointState::new(options.kind, &values.collect::<Verdict<Vec<f32>>>()?)?;
            GEAR_LEAD.apply(&mut state, input).map(|()| state)
        });
        Ok(SavedJoint { desc, state: state.transpose()? })
    })
}
