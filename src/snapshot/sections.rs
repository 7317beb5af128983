//! Joints, characters, vehicles, ragdolls and soft bodies as bytes: one section for each kind in use.

use super::Snapshot;
use super::read::read_position;
use super::slots::{id_of, pair_of, read_slots, write_slots};
use crate::character::check_character_body;
use crate::check::{self, Check, Rule, Verdict, require};
use crate::desc::character::{CharacterSettings, CharacterState, Ground};
use crate::desc::joint::{JointDesc, JointKind, JointOptions, JointPath};
use crate::desc::soft_body::{Fabric, SoftBodyDesc, SoftBodyMesh};
use crate::desc::stored_enum;
use crate::desc::vehicle::{VehicleInput, VehicleSettings};
use crate::error::InvalidValue;
use crate::ffi::{JointState, SoftBodyState, VehicleState};
use crate::id::SubShapeId;
use crate::limits::rules;
use crate::math::{Pose, widen};
use crate::stored::{Plain, Put, Reader};
use crate::vehicle::check_chassis;
use crate::world::ledger::{Build, Ledger, RagdollMode, RagdollRecord};
use std::sync::Arc;

/// A section's number is its place here plus one. Numbers are never reused.
const SECTIONS: [Section; 5] = [
    ("joints", write_joints, read_joints),
    ("characters", write_characters, read_characters),
    ("vehicles", write_vehicles, read_vehicles),
    ("ragdolls", write_ragdolls, read_ragdolls),
    ("soft_bodies", write_soft_bodies, read_soft_bodies),
];

/// A writer writes nothing for a world that never had such a thing.
type Section =
    (&'static str, fn(&Snapshot, &mut Vec<u8>), fn(&mut Reader, &mut Snapshot) -> Verdict);

const FAST: Rule<f32> = Rule::from(-1e15, 1e15, "m/s");

stored_enum!(RagdollMode: Limp, Driven, Animated);

pub(super) fn write_sections(snapshot: &Snapshot, out: &mut Vec<u8>) {
    let written = SECTIONS.iter().zip(1u32..).map(|((_, write, _), number)| {
        let mut body = Vec::new();
        write(snapshot, &mut body);
        (number, body)
    });
    let sections: Vec<_> = written.filter(|(_, body)| !body.is_empty()).collect();
    out.put(sections.len() as u32);
    sections.iter().for_each(|(number, body)| _ = out.put(*number).put_bytes(body));
}

pub(super) fn read_sections(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    let mut last = 0;
    for _ in 0..reader.get::<u32>("the further sections")? {
        let known_and_next = Rule::from(last + 1, SECTIONS.len(), "");
        last =
            known_and_next.check("a section's number", reader.get::<u32>("a section")? as usize)?;
        let (name, _, read) = SECTIONS[last - 1];
        let mut body = Reader(reader.bytes(name)?);
        read(&mut body, snapshot).and_then(|()| body.end()).map_err(|cause| cause.within(name))?;
    }
    Ok(())
}

fn write_pose(pose: Pose, out: &mut Vec<u8>) {
    out.put(widen(pose.position).to_array()).put(pose.rotation);
}

fn read_pose(reader: &mut Reader) -> Verdict<Pose> {
    let position = read_position(reader.get("a pose")?)?;
    Ok(Pose::new(position, check::unit_rotation("rotation", reader.get("a pose")?)?))
}

/// A flag, and then the value if there is one.
fn write_if<T>(value: Option<T>, out: &mut Vec<u8>, write: impl FnOnce(T, &mut Vec<u8>)) {
    out.put(value.is_some());
    value.into_iter().zip([write]).for_each(|(value, write)| write(value, out));
}

fn read_if<T>(
    reader: &mut Reader,
    read: impl FnOnce(&mut Reader) -> Verdict<T>,
) -> Verdict<Option<T>> {
    reader.get_exactly::<bool>("a flag")?.then(|| read(reader)).transpose()
}

/// A list whose items hold flags or codes.
fn read_exact_list<T: Plain>(reader: &mut Reader, field: &str) -> Verdict<Vec<T>> {
    (0..reader.get::<u32>(field)?).map(|_| reader.get_exactly(field)).collect()
}

fn body_in(ledger: &Ledger, slot: u32) -> Verdict<&Build> {
    ledger
        .get(slot)
        .map(|record| &*record.build)
        .ok_or_else(|| InvalidValue::new("a body's slot", slot, "in use"))
}

/// For lists by body: the next slot, which must be above `last`.
fn read_body_slot(reader: &mut Reader, last: &mut Option<u32>) -> Verdict<u32> {
    let slot = reader.get("a body's slot")?;
    require(last.replace(slot) < Some(slot), "a body's slot", slot, "above the one before")
        .map(|()| slot)
}

fn write_joints(snapshot: &Snapshot, out: &mut Vec<u8>) {
    let joints = &snapshot.ledger.joints;
    if !joints.records.is_empty() {
        write_slots(joints, out);
    }
    for (joint, state) in joints.records.iter().flatten().zip(&snapshot.attached.joints) {
        out.put(joint.first)
            .put(joint.second)
            .put(joint.options)
            .put(joint.pulleys.map(|pulley| widen(pulley).to_array()));
        joint.frames.into_iter().for_each(|frame| write_pose(frame, out));
        if let Some(path) = &joint.path {
            out.put(path.looping).put(path.rotation).put_list(path.points.iter().copied());
        }
        write_if(state.as_ref(), out, JointState::write);
    }
}

fn read_joints(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    let ledger = &mut snapshot.ledger;
    for slot in read_slots(reader, &mut ledger.joints, rules::JOINTS.max)? {
        let (first, second) =
            (reader.get_exactly("the first body")?, reader.get("the second body")?);
        let options: JointOptions = reader.get_exactly("the options")?;
        let pulleys =
            [read_position(reader.get("pulleys")?)?, read_position(reader.get("pulleys")?)?];
        let frames = [read_pose(reader)?, read_pose(reader)?];
        let mut read_path = || -> Verdict<_> {
            let (looping, rotation) =
                (reader.get_exactly("looping")?, reader.get_exactly("the path's rotation")?);
            Ok(JointPath { looping, rotation, points: reader.list("the path")?.collect() })
        };
        let path = (options.kind == JointKind::Path).then(&mut read_path).transpose()?;
        let joint = JointDesc { first, second, frames, pulleys, path, options }.checked()?;
        joint.body_slots().try_for_each(|body| body_in(ledger, body).map(drop))?;
        ledger.joints.records[slot as usize] = Some(joint);
        ledger.index_joint(slot, true);
        snapshot
            .attached
            .joints
            .push(read_if(reader, |reader| JointState::read(reader, options.kind))?);
    }
    Ok(())
}

fn write_characters(snapshot: &Snapshot, out: &mut Vec<u8>) {
    for (&slot, character) in &snapshot.ledger.characters {
        out.put(slot).put(*character.settings).put([character.flight, character.velocity]);
        write_if(character.ground, out, |ground, out| {
            out.put(pair_of(ground.body.to_bits()))
                .put(ground.sub_shape.to_bits())
                .put(ground.steep);
            write_pose(
                ground.pose,
                out.put(widen(ground.point).to_array()).put([ground.normal, ground.velocity]),
            );
        });
    }
}

fn read_characters(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    let (ledger, mut last) = (&mut snapshot.ledger, None);
    while !reader.0.is_empty() {
        let slot = read_body_slot(reader, &mut last)?;
        check_character_body(body_in(ledger, slot)?)?;
        let settings = reader.get::<CharacterSettings>("the settings")?.checked()?;
        let [flight, velocity] = reader.get("the velocities")?;
        rules::SPEED.check_length("flight", flight)?;
        FAST.check_each("velocity", velocity)?;
        let ground = read_if(reader, |reader| {
            let (body, sub_shape) = (
                id_of(reader.get("the ground")?, ledger.tag),
                SubShapeId::from_bits(reader.get("the ground")?),
            );
            let (steep, point) =
                (reader.get_exactly("steep")?, read_position(reader.get("the ground")?)?);
            let [normal, velocity] = reader.get("the ground")?;
            check::unit_vector("ground.normal", normal)?;
            FAST.check_each("ground.velocity", velocity)?;
            Ok(Ground { body, sub_shape, point, normal, velocity, steep, pose: read_pose(reader)? })
        })?;
        ledger.characters.insert(slot, CharacterState { settings, flight, velocity, ground });
    }
    Ok(())
}

fn write_vehicles(snapshot: &Snapshot, out: &mut Vec<u8>) {
    for ((&slot, (vehicle, input)), state) in
        snapshot.ledger.vehicles.iter().zip(&snapshot.attached.vehicles)
    {
        out.put(slot)
            .put(**input)
            .put(vehicle.kind)
            .put(vehicle.tester)
            .put([vehicle.up, vehicle.forward]);
        out.put([vehicle.max_tilt, vehicle.limited_slip])
            .put(vehicle.engine)
            .put(vehicle.gearbox)
            .put(vehicle.tracks)
            .put(vehicle.lean);
        out.put_list(vehicle.wheels.iter().copied())
            .put_list(vehicle.differentials.iter().copied());
        out.put_list(vehicle.anti_roll_bars.iter().copied());
        out.put_list(vehicle.gear_ratios.iter().copied())
            .put_list(vehicle.reverse_gear_ratios.iter().copied());
        write_if(state.as_ref(), out, VehicleState::write);
    }
}

fn read_vehicles(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    let mut last = None;
    while !reader.0.is_empty() {
        let slot = read_body_slot(reader, &mut last)?;
        check_chassis(&body_in(&snapshot.ledger, slot)?.properties)?;
        let input = reader.get::<VehicleInput>("the input")?.checked()?;
        let settings = VehicleSettings {
            kind: reader.get_exactly("kind")?,
            tester: reader.get_exactly("tester")?,
            up: reader.get("up")?,
            forward: reader.get("forward")?,
            max_tilt: reader.get("max_tilt")?,
            limited_slip: reader.get("limited_slip")?,
            engine: reader.get("engine")?,
            gearbox: reader.get_exactly("gearbox")?,
            tracks: reader.get("tracks")?,
            lean: reader.get("lean")?,
            wheels: read_exact_list(reader, "wheels")?,
            differentials: read_exact_list(reader, "differentials")?,
            anti_roll_bars: reader.list("anti_roll_bars")?.collect(),
            gear_ratios: reader.list("gear_ratios")?.collect(),
            reverse_gear_ratios: reader.list("reverse_gear_ratios")?.collect(),
        };
        let settings = settings.checked()?;
        snapshot
            .attached
            .vehicles
            .push(read_if(reader, |reader| VehicleState::read(reader, &settings))?);
        snapshot.ledger.vehicles.insert(slot, (Arc::new(settings), input));
    }
    Ok(())
}

fn write_ragdolls(snapshot: &Snapshot, out: &mut Vec<u8>) {
    let ragdolls = &snapshot.ledger.ragdolls;
    if !ragdolls.records.is_empty() {
        write_slots(ragdolls, out);
    }
    for ragdoll in ragdolls.records.iter().flatten() {
        out.put(ragdoll.mode).put([ragdoll.blend_time, ragdoll.blend_left]);
        out.put_list(ragdoll.bodies.iter().map(|body| pair_of(body.to_bits())));
        out.put_list(
            ragdoll.joints.iter().map(|joint| joint.map(|joint| pair_of(joint.to_bits()))),
        );
    }
}

fn read_ragdolls(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    let (tag, ragdolls) = (snapshot.ledger.tag, &mut snapshot.ledger.ragdolls);
    for slot in read_slots(reader, ragdolls, rules::JOINTS.max)? {
        let (mode, [blend_time, blend_left]) =
            (reader.get_exactly("mode")?, reader.get("blend_time")?);
        Rule::from(0.0, rules::SLEEP_TIME.check("blend_time", blend_time)?, "s")
            .check("the blend's time left", blend_left)?;
        let bodies: Vec<_> = reader.list("bodies")?.map(|pair| id_of(pair, tag)).collect();
        let joints = read_exact_list::<Option<[u32; 2]>>(reader, "joints")?;
        check::length(
            "joints",
            joints.len(),
            rules::BONES.check("bodies.len()", bodies.len())?,
            "one per bone",
        )?;
        let mut distinct = bodies.clone();
        distinct.sort_unstable();
        distinct.dedup();
        check::length("the distinct bodies", distinct.len(), bodies.len(), "one per bone")?;
        let joints = joints.into_iter().map(|joint| joint.map(|pair| id_of(pair, tag))).collect();
        ragdolls.records[slot as usize] =
            Some(RagdollRecord { bodies, joints, mode, blend_time, blend_left });
    }
    Ok(())
}

fn write_soft_bodies(snapshot: &Snapshot, out: &mut Vec<u8>) {
    let soft_bodies = &snapshot.ledger.soft_bodies;
    if !soft_bodies.records.is_empty() {
        write_slots(soft_bodies, out);
    }
    for (body, state) in soft_bodies.records.iter().flatten().zip(&snapshot.attached.soft_bodies) {
        let fabric: &Fabric = &body.mesh.0;
        out.put(body.settings)
            .put_list(fabric.vertices.iter().copied())
            .put_list(fabric.triangles.iter().copied());
        out.put_list(fabric.tetrahedra.iter().copied()).put_list(fabric.pins.iter().copied());
        state.write(
            out.put_list(fabric.bind_poses.iter().copied())
                .put_list(fabric.skinned.iter().copied()),
        );
    }
}

fn read_soft_bodies(reader: &mut Reader, snapshot: &mut Snapshot) -> Verdict {
    for slot in read_slots(reader, &mut snapshot.ledger.soft_bodies, rules::SOFT_BODIES.max)? {
        let settings = reader.get_exactly("the settings")?;
        let mesh = SoftBodyMesh::of(Fabric {
            vertices: reader.list("vertices")?.collect(),
            triangles: reader.list("triangles")?.collect(),
            tetrahedra: reader.list("tetrahedra")?.collect(),
            pins: reader.list("pins")?.collect(),
            bind_poses: reader.list("bind_poses")?.collect(),
            skinned: read_exact_list(reader, "skinned")?,
        })?;
        snapshot.attached.soft_bodies.push(SoftBodyState::read(reader, &mesh.0)?);
        snapshot.ledger.soft_bodies.records[slot as usize] =
            Some(SoftBodyDesc::of(&mesh, settings)?);
    }
    Ok(())
}
