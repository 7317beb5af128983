//! Reads a snapshot's bytes, and checks all of it as if the caller had typed it.

use super::sections::read_sections;
use super::slots::read_slots;
use super::{FORMAT, Snapshot, code};
use crate::check::{self, Check, Rule, Verdict, require};
use crate::desc::body::MotionType;
use crate::desc::contact_cache::ContactCache;
use crate::desc::world::SimulationSettings;
use crate::error::{BinaryStateError, InvalidValue, ShapeError};
use crate::event::Contact;
use crate::ffi::Motion;
use crate::id::{BodyId, SubShapeId};
use crate::limits::{MAX_DRIFT, rules};
use crate::math::{Pose, RVec3, Vec3, narrow};
use crate::shape::Shape;
use crate::shape::cooked::Catalogue;
use crate::stored::Reader;
use crate::world::ledger::{Build, Drive, Ledger, Record};
use crate::world::touching::Pair;

const FAR: Rule<f64> = Rule::from(-2.0 * MAX_DRIFT, 2.0 * MAX_DRIFT, "m");
const FINITE: Rule<f32> = Rule::from(f32::MIN, f32::MAX, "");

impl Snapshot {
    /// The snapshot that [`to_bytes`](Self::to_bytes) wrote. Any bytes are safe.
    ///
    /// # Errors
    /// [`BinaryStateError`], which says what is wrong and where.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BinaryStateError> {
        let malformed =
            |cause: &dyn std::error::Error| BinaryStateError::Malformed(cause.to_string());
        let mut reader = FORMAT.open(bytes)?;
        let catalogue = Catalogue::read(&mut reader)?;
        let roots: Vec<u32> =
            reader.list("the bodies' shapes").map_err(|cause| malformed(&cause))?.collect();
        let shapes = catalogue.build(&roots).map_err(|cause| match cause {
            ShapeError::BinaryState(cause) => cause,
            cause => BinaryStateError::Rejected(cause.to_string()),
        })?;
        read_world(reader, &shapes).map_err(|cause| malformed(&cause))
    }
}

fn read_world(mut reader: Reader, shapes: &[Shape]) -> Verdict<Snapshot> {
    let (tag, sizes @ [max_bodies, pairs, constraints]) =
        (reader.get("the tag")?, reader.get("the sizes")?);
    rules::BODIES.check("max_bodies", max_bodies)?;
    rules::BODY_PAIRS.check("max_body_pairs", pairs)?;
    rules::CONSTRAINTS.check("max_contact_constraints", constraints)?;
    let mut ledger =
        Ledger::with_tag(tag, reader.get_exactly::<SimulationSettings>("the settings")?.checked()?);

    let slots = read_slots(&mut reader, &mut ledger.bodies, max_bodies as usize)?;
    for slot in reader.list::<u32>("the disturbed slots")? {
        check::index("a disturbed slot", slot as usize, ledger.records.len(), "slots")?;
        ledger.disturbed.insert(slot);
    }
    check::length("the bodies' shapes", shapes.len(), slots.len(), "one per body")?;
    let mut motions = Vec::with_capacity(slots.len());
    for (slot, shape) in slots.into_iter().zip(shapes) {
        let (record, drive, motion) = read_body(&mut reader, shape)
            .map_err(|cause| cause.within(format_args!("bodies[{slot}]")))?;
        ledger.bodies.records[slot as usize] = Some(record);
        ledger.set_drive(slot, drive);
        motions.push(motion);
    }
    let mut last_key = [0; 2];
    for number in 0..reader.get::<u32>("the touching pairs")? {
        last_key = read_pair(&mut reader, &mut ledger, last_key)
            .map_err(|cause| cause.within(format_args!("touching[{number}]")))?;
    }
    ledger.touching.commit();

    let (delta_time, record) =
        (reader.get("the last step's length")?, reader.bytes("the contact cache")?);
    let contacts = ContactCache::new(delta_time, record.to_vec()).checked()?;
    check::length("the contact cache", record.len(), contacts.record.len(), "what its pairs take")?;
    let needed = contacts.constraints_needed(pairs);
    require(
        needed <= constraints.into(),
        "max_contact_constraints",
        constraints,
        "enough for the contact cache",
    )?;
    let mut snapshot = Snapshot { ledger, motions, contacts, attached: Default::default(), sizes };
    read_sections(&mut reader, &mut snapshot)?;
    reader.end().map(|()| snapshot)
}

pub(super) fn read_position(position: [f64; 3]) -> Verdict<RVec3> {
    FAR.check_each("position", position).map(|()| narrow(position))
}

fn read_body(reader: &mut Reader, shape: &Shape) -> Verdict<(Record, Drive, Motion)> {
    let build = Build::new(shape, reader.get_exactly("the properties")?)?;
    let user_data = reader.get("user_data")?;
    let was_active = reader.get_exactly("was_active")?;
    let drive = match reader.get("drive")? {
        code::FREE => Drive::Free,
        code::TOWARDS => {
            let position = read_position(reader.get("the target")?)?;
            Drive::Towards(Pose::new(
                position,
                check::unit_rotation("rotation", reader.get("the target")?)?,
            ))
        }
        code::ARRIVED => Drive::Arrived,
        unknown => return Err(InvalidValue::new("drive", unknown, "a known code")),
    };
    let kinematic = build.properties.motion_type == MotionType::Kinematic;
    require(
        kinematic || drive == Drive::Free,
        "drive",
        "set",
        "free unless the body is kinematic",
    )?;
    let motion = Motion::read(reader, &build.properties)?;
    Ok((Record { build: build.into(), user_data, was_active }, drive, motion))
}

/// Returns its two slots.
fn read_pair(reader: &mut Reader, ledger: &mut Ledger, last_key: [u32; 2]) -> Verdict<[u32; 2]> {
    let ids: [[u32; 2]; 2] = reader.get("bodies")?;
    let bodies = ids.map(|[slot, generation]| BodyId { slot, generation, world: ledger.tag });
    // A body that is gone leaves its slot disturbed, which is what ends its pairs.
    let known = |id: BodyId| ledger.find(id).is_ok() || ledger.disturbed.contains(id.slot);
    let valid = bodies[0].slot < bodies[1].slot && bodies.into_iter().all(known);
    require(valid, "bodies", format_args!("{ids:?}"), "two of this world, in order")?;
    let kind =
        check::index("kind", reader.get::<u8>("kind")?.into(), code::PAIR_KINDS.len(), "kinds")?;
    let contacts = (0..reader.get::<u32>("contacts")?)
        .map(|_| read_contact(reader, bodies))
        .collect::<Verdict<_>>()?;
    let key = bodies.map(|id| id.slot);
    require(key > last_key, "bodies", format_args!("{ids:?}"), "after the pair before them")?;
    ledger.touching.add(key, || Pair { bodies, kind: code::PAIR_KINDS[kind], contacts });
    Ok(key)
}

fn read_contact(reader: &mut Reader, bodies: [BodyId; 2]) -> Verdict<Contact> {
    let sub_shapes = reader.get::<[u32; 2]>("sub_shapes")?.map(SubShapeId::from_bits);
    let [normal, relative_velocity]: [Vec3; 2] = reader.get("normal")?;
    check::unit_vector("normal", normal)?;
    FINITE.check_each("relative_velocity", relative_velocity)?;
    let depth = FINITE.check("depth", reader.get("depth")?)?;
    let impulse = FINITE.check("impulse", reader.get("impulse")?)?;
    let (stored, mut points) = (reader.list("points")?, [RVec3::ZERO; 4]);
    let point_count = Rule::from(1, points.len(), "").check("points.len()", stored.len())? as u8;
    for (point, stored) in points.iter_mut().zip(stored) {
        *point = read_position(stored)?;
    }
    Ok(Contact {
        bodies,
        sub_shapes,
        normal,
        depth,
        impulse,
        relative_velocity,
        points,
        point_count,
    })
}
