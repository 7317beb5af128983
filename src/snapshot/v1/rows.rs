//! A snapshot as [rows](super::outline), and back. Its bodies come one by one, as most are shared.

use super::bodies::{self, Body, Properties, Simulation};
use super::contacts::{Pair, check_contact, write_cache};
use super::outline::{Key, Row};
use super::read::{Sections, check_contacts, check_ledger, check_sizes};
use super::record::Record;
use super::stream::{Input, Output};
use super::write::each_section;
use super::{section, soft_bodies};
use crate::check::{Check, Checked, Rule, Verdict, require};
use crate::desc::body::{self, MotionType};
use crate::event::Contact;
use crate::ffi::{ContactCache, RawWheel, RunningGear};
use crate::snapshot::Snapshot;
use crate::stored::{Put, Reader};
use crate::world::Size;
use crate::world::ledger::{Drive, SavedLedger};
use crate::world::saved_bodies::{SavedBodies, SavedBody};
use crate::world::slot_tree::Digest;
use std::collections::BTreeMap;
use twox_hash::XxHash3_64;

/// What one row of each kind of section stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Things {
    Settings,
    Disturbed,
    Drives,
    Touching,
    Attached { number: u32, name: &'static str },
}

impl Things {
    /// Whether the slots in its keys are those of bodies.
    pub fn are_by_body(self) -> bool {
        let has_own_slots = [section::JOINTS, section::RAGDOLLS, section::SOFT_BODIES];
        !matches!(self, Self::Attached { number, .. } if has_own_slots.contains(&number))
    }
}

/// The parts of a snapshot that have no rows.
pub(crate) struct Core {
    pub tag: u32,
    pub sizes: [u32; 3],
    pub bodies: SavedBodies,
    pub contacts: Checked<ContactCache>,
}

/// What a delta leaves out of its rows, since it has better guesses for it.
pub(crate) struct Details {
    /// Of each vehicle.
    pub wheels: Vec<Vec<RawWheel>>,
    /// Of each touching pair.
    pub contacts: Vec<Vec<Contact>>,
}

impl Snapshot {
    /// Always the same sections, in the same order.
    pub(crate) fn named_rows(&self) -> Vec<(Things, Vec<Row>)> {
        let mut sections = Vec::new();
        self.write_rows(|things, write| sections.push((things, Output::rows(true, write))));
        sections
    }

    /// The same without names or [`Details`].
    pub(crate) fn bare_rows(&self) -> Vec<(Things, Vec<Row>)> {
        let mut sections = Vec::new();
        self.write_rows(|things, write| {
            let rows = Output::rows(false, |out| {
                out.is_bare = true;
                write(out);
            });
            sections.push((things, rows));
        });
        sections
    }

    /// Completes what came from bare rows, and checks that as it would a file.
    pub(crate) fn fill_in(&mut self, Details { wheels, contacts }: Details) -> Verdict {
        for (vehicle, wheels) in self.attached.vehicles.iter_mut().zip(wheels) {
            if let Some(state) = &mut vehicle.state {
                *state = RunningGear::new(&vehicle.settings, *state.drivetrain(), &wheels)
                    .map_err(|cause| cause.within("vehicles"))?;
            }
        }
        for (pair, contacts) in self.ledger.touching.iter_mut().zip(contacts) {
            contacts
                .iter()
                .try_for_each(check_contact)
                .map_err(|cause| cause.within("touching"))?;
            pair.contacts = contacts;
        }
        Ok(())
    }

    fn write_rows(&self, mut section: impl FnMut(Things, &dyn Fn(&mut Output))) {
        let SavedLedger { tag: _, simulation, bodies: _, disturbed, drives, touching } =
            &self.ledger;
        section(Things::Settings, &|out| Simulation::store(simulation, out));
        section(Things::Disturbed, &|out| {
            disturbed.iter().for_each(|&slot| out.slot_row(slot));
        });
        section(Things::Drives, &|out| {
            for (slot, drive) in drives {
                out.slot_row(*slot);
                bodies::Drive::store(drive, out.label("drive"));
            }
        });
        section(Things::Touching, &|out| {
            touching.iter().for_each(|pair| Pair::store(pair, out.row(Key::Pair(pair.key()))));
        });
        each_section(&self.attached, |number, name, write| {
            section(Things::Attached { number, name }, write);
        });
    }

    /// Takes the bytes of all rows of each section, and checks them as it would a file.
    pub(crate) fn from_rows(
        core: Core,
        sections: &[(Things, Vec<u8>)],
        base: &Self,
    ) -> Verdict<Self> {
        let Core { tag, sizes, bodies, contacts } = core;
        let (mut input, mut attached) = (Input::of_rows(&[], tag), BTreeMap::new());
        let (simulation, disturbed, drives, touching) =
            (base.ledger.simulation, vec![], vec![], vec![]);
        let mut ledger = SavedLedger { tag, simulation, bodies, disturbed, drives, touching };
        for (things, bytes) in sections {
            let input = &mut input;
            input.reader = Reader(bytes);
            match things {
                Things::Settings => {
                    ledger.simulation = Simulation::load(input, "the settings")?.checked()?;
                    input.reader.end()?;
                }
                Things::Disturbed => {
                    ledger.disturbed = input.all(|input| u32::load(input, "a slot"))?
                }
                Things::Drives => {
                    ledger.drives = input.all(|input| {
                        Ok((u32::load(input, "a slot")?, bodies::Drive::load(input, "a drive")?))
                    })?;
                }
                Things::Touching => {
                    ledger.touching = input.all(|input| Pair::load(input, "a pair"))?
                }
                Things::Attached { .. } if bytes.is_empty() => {}
                Things::Attached { number, .. } => _ = attached.insert(*number, input.reader),
            }
        }
        check_sizes(sizes)?;
        Rule::from(0, sizes[0] as usize, "")
            .check("the number of slots", ledger.bodies.slot_count())?;
        check_drives(&ledger)?;
        check_ledger(&ledger)?;
        check_contacts(&contacts, &ledger, sizes)?;
        let mut attached = Sections { all: &attached, input: &mut input }.read_attached(&ledger)?;
        soft_bodies::share_meshes(&mut attached.soft_bodies, &base.attached.soft_bodies)?;
        Ok(Self { ledger, contacts, attached, sizes: sizes.map(Size::Claimed), note: None })
    }

    /// A hash of every bit but the tag, the sizes and which equal shapes are one.
    pub(crate) fn exact_digest(&self) -> u64 {
        let write_body =
            |slot: u32, SavedBody { generation, record, motion }: &_, out: &mut Output| {
                out.bytes.put([slot, *generation]).put(record.build.shape.digest());
                Body::store(record, &Drive::Free, motion, out);
            };
        let SavedBodies { awake, resting, vacancies } = &self.ledger.bodies;
        let resting = resting.digest(Digest::Exact, &|leaf| {
            let write =
                |out: &mut _| leaf.for_each(|(slot, body)| write_body(slot, &body.body(), out));
            XxHash3_64::oneshot(&Output::row_bytes(write))
        });
        XxHash3_64::oneshot(&Output::row_bytes(|out| {
            out.bytes.put([resting, vacancies.digest()]);
            awake.iter().for_each(|(slot, body)| write_body(*slot, body, out));
            write_cache(&self.contacts, out);
            self.write_rows(|_, write| {
                out.fold();
                write(out);
            });
        }))
    }
}

fn check_drives(SavedLedger { bodies, drives, .. }: &SavedLedger) -> Verdict {
    let mut last = None;
    drives.iter().try_for_each(|&(slot, drive)| {
        let motion_type = bodies.build(slot).map(|build| build.properties.motion_type);
        let drives = drive != Drive::Free && motion_type == Some(MotionType::Kinematic);
        let rule = "that of a kinematic body with a target, and above the one before";
        require(drives && last.replace(slot) < Some(slot), "a driven slot", slot, rule)
    })
}

/// All of a body but its shape and motion.
#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub generation: u32,
    pub properties: body::Properties,
    pub user_data: u64,
    pub was_active: bool,
}

impl Description {
    pub fn of(SavedBody { generation, record, motion: _ }: &SavedBody) -> Self {
        let crate::world::ledger::Record { ref build, user_data, was_active } = *record;
        Self { generation: *generation, properties: *build.properties, user_data, was_active }
    }

    fn write(&self, out: &mut Output) {
        Properties::store(&self.properties, out);
        u32::store(&self.generation, out.label("generation"));
        u64::store(&self.user_data, out.label("user_data"));
        bool::store(&self.was_active, out.label("last_reported_awake"));
    }

    pub fn row(&self) -> Row {
        Output::one_row(false, |out| self.write(out))
    }

    pub fn read(bytes: &[u8]) -> Verdict<Self> {
        let input = &mut Input::of_rows(bytes, 0);
        let description = Self {
            properties: Properties::load(input, "the properties")?,
            generation: u32::load(input, "the generation")?,
            user_data: u64::load(input, "user_data")?,
            was_active: bool::load(input, "whether it was awake")?,
        };
        input.reader.end().map(|()| description)
    }
}

/// All of a body, with a hash for its shape.
pub(crate) fn body_row(body: &SavedBody, named: bool) -> Row {
    Output::one_row(named, |out| {
        bodies::Motion::store(body.motion.raw(), out);
        Description::of(body).write(out);
        u64::store(&body.record.build.shape.digest(), out.label("shape"));
    })
}
