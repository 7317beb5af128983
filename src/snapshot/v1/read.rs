//! Reads a snapshot's bytes, and checks all of it as if the caller had typed it.
//!
//! The records are read before any is converted, since their later settings lie at the file's end.

use super::bodies::{Body, Simulation};
use super::contacts::{Pair, read_cache};
use super::later::LaterInput;
use super::record::{Field, Record};
use super::slots::{Bodies, Slots};
use super::stream::Input;
use super::{
    FORMAT, characters, corrections, joints, pairs, ragdolls, section, soft_bodies, streamed,
    vehicles,
};
use crate::attachments::Attached;
use crate::check::{self, Check, Checked, Verdict, require};
use crate::desc::world::Solver;
use crate::error::{BinaryStateError, ShapeError};
use crate::ffi::{ContactCache, ContactRoom};
use crate::id::BodyId;
use crate::limits::rules;
use crate::shape::Shape;
use crate::shape::cooked::Catalogue;
use crate::snapshot::Snapshot;
use crate::snapshot::message::malformed;
use crate::stored::Reader;
use crate::world::ledger::{Drive, SavedLedger, claim_tag};
use crate::world::{Size, touching};
use std::collections::BTreeMap;
use std::fmt::Display;

impl Snapshot {
    /// The snapshot that [`to_bytes`](Self::to_bytes) wrote. Any bytes are safe.
    ///
    /// # Errors
    /// [`BinaryStateError`], which says what is wrong and where. A file that uses a feature or a
    /// setting of a later release is [`Rejected`](BinaryStateError::Rejected), and never read in part.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BinaryStateError> {
        let mut reader = FORMAT.open(bytes)?;
        let catalogue = Catalogue::read(&mut reader)?;
        let roots: Vec<u32> = reader.list("the bodies' shapes").map_err(malformed)?.collect();
        let shapes = catalogue.build(&roots).map_err(|cause| match cause {
            ShapeError::BinaryState(cause) => cause,
            cause => BinaryStateError::Rejected(cause.to_string()),
        })?;
        let world = World::read(reader, shapes.len()).map_err(malformed)?;
        if let Some(number) = world.sections.keys().find(|&&number| number > section::LAST) {
            return Err(of_a_later_release(format_args!("section {number}")));
        }
        let later = world.sections.get(&section::LATER_SETTINGS).copied().unwrap_or_default();
        let later = LaterInput::read(later).map_err(malformed)?;
        let mut input = Input { reader: Reader::default(), tag: world.tag, later };
        let snapshot = world.thaw(&shapes, &mut input).map_err(malformed)?;
        if let Some(tag) = input.later.unknown_tag() {
            return Err(of_a_later_release(format_args!("the setting `{tag}`")));
        }
        input.later.end().map_err(malformed)?;
        claim_tag(input.tag);
        Ok(snapshot)
    }
}

fn of_a_later_release(part: impl Display) -> BinaryStateError {
    BinaryStateError::Rejected(format!(
        "it was written by a later release of ferrojolt, and uses {part}, which this one lacks"
    ))
}

/// All that follows the shapes.
struct World<'a> {
    tag: u32,
    sizes: [u32; 3],
    simulation: Simulation,
    slots: Slots,
    disturbed: Vec<u32>,
    bodies: Vec<Body>,
    touching: Vec<Pair>,
    last_step_length: f32,
    contact_cache: Reader<'a>,
    sections: BTreeMap<u32, Reader<'a>>,
}

impl<'a> World<'a> {
    fn read(mut reader: Reader<'a>, body_count: usize) -> Verdict<Self> {
        let file = &mut reader;
        let world = Self {
            tag: file.get("the tag")?,
            sizes: file.get("the sizes")?,
            simulation: Field::read(file, "the settings")?,
            slots: Field::read(file, "the slots")?,
            disturbed: Field::read(file, "the disturbed slots")?,
            bodies: (0..body_count).map(|_| Body::read(file)).collect::<Verdict<_>>()?,
            touching: Field::read(file, "the touching pairs")?,
            last_step_length: file.get("the last step's length")?,
            contact_cache: Reader(file.bytes("the contact cache")?),
            sections: read_sections(file)?,
        };
        reader.end().map(|()| world)
    }

    fn thaw(mut self, shapes: &[Shape], input: &mut Input<'a>) -> Verdict<Snapshot> {
        let sizes @ [max_bodies, ..] = self.sizes;
        check_sizes(sizes)?;
        let simulation = self.simulation.thaw(input)?.checked()?;

        let in_use = self.slots.generations.len().saturating_sub(self.slots.free.len());
        check::length("the bodies' shapes", shapes.len(), in_use, "one per body")?;
        let (mut records, mut drives) = (self.bodies.into_iter().zip(shapes), Vec::new());
        let bodies = self.slots.thaw(max_bodies as usize, |slot| {
            let (body, shape) = records.next().expect("there is one for each slot in use");
            let (record, drive, motion) = body
                .thaw(shape, input)
                .map_err(|cause| cause.within(format_args!("bodies[{slot}]")))?;
            drives.extend((drive != Drive::Free).then_some((slot, drive)));
            Ok((record, motion))
        })?;
        let bodies = Bodies::from(bodies);

        self.disturbed.sort_unstable();
        self.disturbed.dedup();
        let touching = self.touching.thaw(input).map_err(|cause| cause.within("touching"))?;
        let (tag, disturbed) = (self.tag, self.disturbed);
        let ledger = SavedLedger { tag, simulation, bodies, disturbed, drives, touching };
        check_ledger(&ledger)?;

        input.reader = self.contact_cache;
        let contacts = read_cache(self.last_step_length, input)?;
        input.reader.end().map_err(|cause| cause.within("the contact cache"))?;
        check_contacts(&contacts, &ledger, sizes)?;

        let attached = Sections { all: &self.sections, input }.read_attached(&ledger)?;
        Ok(Snapshot { ledger, contacts, attached, sizes: sizes.map(Size::Claimed), note: None })
    }
}

fn read_sections<'a>(reader: &mut Reader<'a>) -> Verdict<BTreeMap<u32, Reader<'a>>> {
    let (mut sections, mut last) = (BTreeMap::new(), 0);
    for _ in 0..reader.get::<u32>("the further sections")? {
        let number = reader.get("a section's number")?;
        require(number > last, "a section's number", number, format_args!("above {last}"))?;
        sections.insert(number, Reader(reader.bytes("a section")?));
        last = number;
    }
    Ok(sections)
}

pub(super) fn check_sizes([bodies, pairs, constraints]: [u32; 3]) -> Verdict {
    rules::BODIES.check("max_bodies", bodies)?;
    rules::BODY_PAIRS.check("max_body_pairs", pairs)?;
    rules::CONSTRAINTS.check("max_contact_constraints", constraints).map(drop)
}

/// Only Jolt's solver keeps its contacts in a store of the world's sizes. Ours may hold more.
pub(super) fn check_contacts(
    contacts: &Checked<ContactCache>,
    ledger: &SavedLedger,
    [_, pairs, constraints]: [u32; 3],
) -> Verdict {
    let fits = ledger.simulation.solver != Solver::Jolt
        || contacts.fits(ContactRoom { pairs, constraints }.with_slack());
    require(fits, "max_contact_constraints", constraints, "enough for the contact cache")
}

/// A body that is gone leaves its slot disturbed, which is what ends its pairs.
pub(super) fn may_touch(ledger: &SavedLedger, id: BodyId) -> bool {
    ledger.bodies.get(id.slot).is_some_and(|body| body.generation == id.generation)
        || ledger.disturbed.binary_search(&id.slot).is_ok()
}

pub(super) fn check_ledger(ledger: &SavedLedger) -> Verdict {
    let in_order = ledger.disturbed.is_sorted_by(|a, b| a < b);
    require(in_order, "a disturbed slot", "out of order", "above the one before")?;
    if let Some(&slot) = ledger.disturbed.last() {
        check::index("a disturbed slot", slot as usize, ledger.bodies.slot_count(), "slots")?;
    }
    let known = |&id: &BodyId| may_touch(ledger, id);
    let mut last_key = [0; 2];
    for (number, pair @ touching::Pair { bodies, .. }) in ledger.touching.iter().enumerate() {
        let key = pair.key();
        require(
            key[0] < key[1] && key > last_key && bodies.iter().all(known),
            format_args!("touching[{number}].bodies"),
            format_args!("{} and {}", bodies[0], bodies[1]),
            "two of this world, in order, and after the pair before them",
        )?;
        last_key = key;
    }
    Ok(())
}

pub(super) struct Sections<'a, 'b> {
    pub all: &'b BTreeMap<u32, Reader<'a>>,
    pub input: &'b mut Input<'a>,
}

impl Sections<'_, '_> {
    /// In the order in which they are written, since later settings count records.
    pub fn read_attached(&mut self, ledger: &SavedLedger) -> Verdict<Attached> {
        let bodies: &Bodies = &ledger.bodies;
        Ok(Attached {
            joints: self.read(section::JOINTS, "joints", |input| joints::read(input, bodies))?,
            characters: self
                .read(section::CHARACTERS, "characters", |input| characters::read(input, bodies))?,
            vehicles: self
                .read(section::VEHICLES, "vehicles", |input| vehicles::read(input, bodies))?,
            ragdolls: self.read(section::RAGDOLLS, "ragdolls", ragdolls::read)?,
            soft_bodies: self.read(section::SOFT_BODIES, "soft_bodies", soft_bodies::read)?,
            pairs: self.read(section::PAIRS, "pairs", |input| pairs::read(input, ledger))?,
            streamed: self
                .read(section::STREAMED, "streamed", |input| streamed::read(input, bodies))?,
            corrections: self.read(section::CORRECTIONS, "corrections", |input| {
                corrections::read(input, ledger)
            })?,
        })
    }

    fn read<T: Default>(
        &mut self,
        number: u32,
        name: &str,
        read: impl FnOnce(&mut Input) -> Verdict<T>,
    ) -> Verdict<T> {
        let Some(&section) = self.all.get(&number) else { return Ok(T::default()) };
        self.input.reader = section;
        let whole = read(self.input).and_then(|saved| self.input.reader.end().map(|()| saved));
        whole.map_err(|cause| cause.within(name))
    }
}
