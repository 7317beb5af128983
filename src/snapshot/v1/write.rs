//! A snapshot as bytes, and as a hash.

use super::bodies::{self, Body, Simulation};
use super::contacts::{Pair, write_cache};
use super::record::{Field, Record};
use super::slots::Slots;
use super::values::store_list;
use super::{
    FORMAT, Output, characters, corrections, joints, pairs, ragdolls, section, soft_bodies,
    streamed, vehicles,
};
use crate::attachments::Attached;
use crate::error::BinaryStateError;
use crate::ffi::SHIM_VERSION;
use crate::shape::cooked::RecordWriter;
use crate::snapshot::Snapshot;
use crate::stored::Put;
use crate::world::Size;
use crate::world::ledger::{Drive, SavedLedger};
use crate::world::saved_bodies::{SavedBodies, SavedBody};
use crate::world::slot_tree::Digest;

impl Snapshot {
    /// The snapshot with all its shapes, for a save game or a player who joins late. The bytes load
    /// with any features and in every later release.
    ///
    /// A world whose distinct shapes have over a hundred million parts or a billion scaled triangles
    /// between them is too much work to load. [`try_to_bytes`](Self::try_to_bytes) refuses it now.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (shapes, roots) = self.write_shapes();
        self.write_file(shapes.finish(), roots)
    }

    /// [`to_bytes`](Self::to_bytes), or the error that [`from_bytes`](Self::from_bytes) would give.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, BinaryStateError> {
        let (shapes, roots) = self.write_shapes();
        shapes.check_work()?;
        Ok(self.write_file(shapes.finish(), roots))
    }

    fn write_shapes(&self) -> (RecordWriter, Vec<u32>) {
        let mut shapes = RecordWriter::new(FORMAT.begin(SHIM_VERSION, 0));
        let mut roots = Vec::with_capacity(self.body_count());
        self.ledger.bodies.for_each(|_, body| roots.push(shapes.add(&body.record.build.shape)));
        (shapes, roots)
    }

    fn write_file(&self, shapes: Vec<u8>, roots: Vec<u32>) -> Vec<u8> {
        let Self { ledger, contacts, attached, sizes, note: _ } = self;
        let mut out = Output::file(shapes);
        out.bytes.put_list(roots).put(ledger.tag).put(sizes.map(Size::get));
        write_bodies(ledger, &mut out);
        write_cache(contacts, &mut out);
        write_sections(attached, &mut out);
        FORMAT.finish(out.bytes)
    }
}

/// Of all but the world's tag and sizes, in which peers may differ, and the solver's contacts.
pub(crate) fn hash(ledger: &SavedLedger, attached: &Attached) -> u64 {
    let SavedLedger { tag: _, simulation, bodies, disturbed, drives, touching } = ledger;
    let SavedBodies { awake, resting, vacancies } = bodies;
    let hash_body = |slot: u32, SavedBody { generation, record, motion }: &_, out: &mut Output| {
        out.bytes.put([slot, *generation]);
        Body::store(record, &Drive::Free, motion, out);
    };
    let resting = resting.digest(Digest::State, &|leaf| {
        Output::hash_of(|out| leaf.for_each(|(slot, body)| hash_body(slot, &body.body(), out)))
    });
    Output::hash_of(|out| {
        Simulation::store(simulation, out);
        out.bytes.put([resting, vacancies.digest()]).put([awake.len() as u32, drives.len() as u32]);
        awake.iter().for_each(|(slot, body)| hash_body(*slot, body, out));
        for (slot, drive) in drives {
            u32::store(slot, out);
            bodies::Drive::store(drive, out);
        }
        store_list::<_, u32>(disturbed, out);
        store_list::<_, Pair>(touching, out);
        attached.hash(out);
    })
}

fn write_bodies(ledger: &SavedLedger, out: &mut Output) {
    let SavedLedger { tag: _, simulation, bodies, disturbed, drives, touching } = ledger;
    Simulation::store(simulation, out);
    let mut generations = vec![0; bodies.slot_count()];
    bodies.for_each(|slot, body| generations[slot as usize] = body.generation);
    Slots::of(generations, &bodies.vacancies).write(&mut out.bytes);
    store_list::<_, u32>(disturbed, out);
    let mut drives = drives.iter().peekable();
    bodies.for_each(|slot, SavedBody { record, motion, .. }| {
        let drive = drives.next_if(|(driven, _)| *driven == slot);
        Body::store(record, drive.map_or(&Drive::Free, |(_, drive)| drive), motion, out);
    });
    store_list::<_, Pair>(touching, out);
}

/// Hands over each feature's number, what one of its things is called, and the call that writes them.
pub(super) fn each_section(
    attached: &Attached,
    mut section: impl FnMut(u32, &'static str, &dyn Fn(&mut Output)),
) {
    let Attached {
        joints,
        characters,
        vehicles,
        ragdolls,
        soft_bodies,
        pairs,
        streamed,
        corrections,
    } = attached;
    section(section::JOINTS, "joint", &|out| joints::write(joints, out));
    section(section::CHARACTERS, "character", &|out| characters::write(characters, out));
    section(section::VEHICLES, "vehicle", &|out| vehicles::write(vehicles, out));
    section(section::RAGDOLLS, "ragdoll", &|out| ragdolls::write(ragdolls, out));
    section(section::SOFT_BODIES, "soft body", &|out| soft_bodies::write(soft_bodies, out));
    section(section::PAIRS, "pair", &|out| pairs::write(pairs, out));
    section(section::STREAMED, "streamed body", &|out| streamed::write(streamed, out));
    section(section::CORRECTIONS, "the correction of body", &|out| {
        corrections::write(corrections, out)
    });
}

/// A count, and then the number and the bytes of each section that is not empty.
fn write_sections(attached: &Attached, out: &mut Output) {
    let (count_at, mut sections) = (out.bytes.len(), Vec::new());
    let mut section = |number: u32, write: &dyn Fn(&mut Output)| {
        write(out);
        sections.push((number, out.bytes.split_off(count_at)));
    };
    each_section(attached, |number, _, write| section(number, write));
    // Last, whatever the numbers of the others, as any of them adds to it.
    section(section::LATER_SETTINGS, &|out| out.later.write(&mut out.bytes));

    sections.retain(|(_, body)| !body.is_empty());
    sections.sort_by_key(|&(number, _)| number);
    out.bytes.put(sections.len() as u32);
    sections.iter().for_each(|(number, body)| _ = out.bytes.put(*number).put_bytes(body));
}
