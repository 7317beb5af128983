//! Jolt's record of the last step's contacts, from which the next step's solver starts.
//!
//! `docs/rollback.md` gives the layout. Jolt trusts its counts, so every record is checked here.

use crate::check::{Check, Checked, Rule, Verdict, require};
use crate::stored::{Plain, Reader};
use glam::Vec3;

const POINT_SIZE: usize = 28;
/// What Jolt's own cache takes for a pair, and for a manifold without its points.
const PAIR_ROOM: u64 = 40;
const MANIFOLD_ROOM: u64 = 52;
const LARGEST_MANIFOLD_ROOM: u64 = MANIFOLD_ROOM + 4 * POINT_SIZE as u64;
/// Jolt makes room for this many pairs and constraints, however few it is asked for.
const LEAST_CAPACITY: u64 = 4;

const LENGTH: Rule<f32> = Rule::from(-1e9, 1e9, "m");
const IMPULSE: Rule<f32> = Rule::from(-1e20, 1e20, "N·s");

#[derive(Clone, Debug)]
pub(crate) struct ContactCache {
    /// The length of the collision step that made it, which its impulses are for.
    pub delta_time: f32,
    pub record: Vec<u8>,
    /// What it takes in Jolt, in bytes. The check finds it.
    room: u64,
}

/// One patch of contact, in the frames of the bodies' centres of mass.
pub(crate) struct Manifold<'a> {
    pub bodies: [u32; 2],
    /// In the frame of the second body.
    pub normal: Vec3,
    points: &'a [u8],
}

impl Manifold<'_> {
    pub fn points_on_second(&self) -> impl Iterator<Item = Vec3> {
        self.points.chunks_exact(POINT_SIZE).map(|point| Vec3::read(&point[12..]))
    }
}

impl ContactCache {
    pub fn new(delta_time: f32, record: Vec<u8>) -> Self {
        Self { delta_time, record, room: 0 }
    }

    /// Checks each pair and manifold and hands it to `visit`. Returns the room that they take in
    /// Jolt, and the bytes after them.
    pub fn walk(&self, mut visit: impl FnMut(Manifold)) -> Verdict<(u64, Reader<'_>)> {
        let (mut reader, mut room, mut last_pair) = (Reader(&self.record), 0, None);
        for _ in 0..reader.get::<u32>("the cached pairs")? {
            let bodies @ [first, second] = reader.get::<[u32; 2]>("a cached pair")?;
            let in_order =
                first < second && last_pair.replace([second, first]) < Some([second, first]);
            require(
                in_order,
                "a cached pair",
                format_args!("{bodies:?}"),
                "distinct and in order",
            )?;
            let [offset, rotation] = reader.get::<[Vec3; 2]>("a cached pair")?;
            LENGTH.check_each("a cached offset", offset)?;
            let turn = rotation.length_squared();
            require(turn <= 1.000_01, "a cached rotation", rotation, "at most of unit length")?;
            room += PAIR_ROOM;

            let mut last_key = None;
            for _ in 0..reader.get::<u32>("a pair's manifolds")? {
                let key = reader.get::<[u32; 4]>("a manifold")?;
                let in_order = [key[0], key[2]] == bodies && last_key.replace(key) < Some(key);
                require(
                    in_order,
                    "a manifold's key",
                    format_args!("{key:?}"),
                    "its pair's, and in order",
                )?;
                let manifold = read_manifold(bodies, &mut reader)?;
                room += MANIFOLD_ROOM + manifold.points.len() as u64;
                visit(manifold);
            }
        }
        Ok((room, reader))
    }
}

fn read_manifold<'a>(bodies: [u32; 2], reader: &mut Reader<'a>) -> Verdict<Manifold<'a>> {
    let count = u32::from(reader.get::<u16>("a manifold")?);
    Rule::from(1, 4, "").check("a manifold's points", count)?;
    let [normal, friction] = reader.get::<[Vec3; 2]>("a manifold")?;
    let unit = (normal.length_squared() - 1.0).abs() <= 1e-3;
    require(unit, "a cached normal", normal, "of unit length")?;
    IMPULSE.check_each("a cached friction impulse", friction)?;
    let points = reader.take("a manifold's points", u64::from(count) * POINT_SIZE as u64)?;
    for point in points.chunks_exact(POINT_SIZE).map(<[f32; 7]>::read) {
        point[..6].iter().try_for_each(|&at| LENGTH.check("a cached point", at).map(drop))?;
        IMPULSE.check("a cached impulse", point[6])?;
    }
    Ok(Manifold { bodies, normal, points })
}

impl Check for ContactCache {
    fn check(mut self) -> Verdict<Self> {
        Rule::from(0.0, 1.0, "s").check("the last step's length", self.delta_time)?;
        let (room, rest) = self.walk(|_| {})?;
        // Jolt ends with the keys of continuous collisions. They carry no impulse, so we drop them.
        let used = self.record.len() - rest.0.len();
        self.record.truncate(used);
        Ok(Self { room, ..self })
    }
}

impl Checked<ContactCache> {
    /// The `max_contact_constraints` that it takes to hold this beside `max_body_pairs`.
    pub fn constraints_needed(&self, max_body_pairs: u32) -> u64 {
        let pairs = u64::from(max_body_pairs).max(LEAST_CAPACITY);
        match self.room.saturating_sub(PAIR_ROOM * pairs).div_ceil(LARGEST_MANIFOLD_ROOM) {
            ..=LEAST_CAPACITY => 1,
            needed => needed,
        }
    }
}
