//! Version 1 of a snapshot's bytes, which `docs/rollback.md` specifies.
//!
//! The records here are frozen: released files consist of them. Each converts to and from a live
//! type by naming all of its fields, so a field that is added there does not compile until it is
//! listed as `later` in the [`record!`](record::record) of its type.
//!
//! The state hash is a hash of the same records, so no field can be stored and not hashed.

mod bodies;
pub(crate) mod characters;
mod contacts;
pub(crate) mod corrections;
pub(crate) mod joints;
mod later;
pub(crate) mod outline;
pub(crate) mod pairs;
pub(crate) mod ragdolls;
mod read;
mod record;
pub(crate) mod rows;
mod slots;
pub(crate) mod soft_bodies;
pub(crate) mod states;
mod stream;
pub(crate) mod streamed;
mod values;
pub(crate) mod vehicles;
mod write;

pub(crate) use stream::Output;
pub(crate) use write::hash;

use crate::stored::Format;

const FORMAT: Format = Format { magic: *b"FJWORLD\0", version: 1 };

/// The numbers of the sections. None is ever reused.
mod section {
    pub const JOINTS: u32 = 1;
    pub const CHARACTERS: u32 = 2;
    pub const VEHICLES: u32 = 3;
    pub const RAGDOLLS: u32 = 4;
    pub const SOFT_BODIES: u32 = 5;
    pub const LATER_SETTINGS: u32 = 6;
    pub const PAIRS: u32 = 7;
    pub const STREAMED: u32 = 8;
    pub const CORRECTIONS: u32 = 9;
    pub const LAST: u32 = CORRECTIONS;
}

#[test]
fn settings_are_stored_in_the_released_order() {
    use record::Field;
    let layouts = [
        bodies::Properties::LAYOUT,
        bodies::Simulation::LAYOUT,
        characters::Settings::LAYOUT,
        soft_bodies::Settings::LAYOUT,
        vehicles::Wheel::LAYOUT,
        vehicles::Engine::LAYOUT,
        vehicles::Gearbox::LAYOUT,
        vehicles::Differential::LAYOUT,
        vehicles::AntiRollBar::LAYOUT,
        vehicles::Tracks::LAYOUT,
        vehicles::Lean::LAYOUT,
        vehicles::Driver::LAYOUT,
    ];
    let released = include_str!("../../../tests/golden/settings.txt").lines();
    let fields = released.map(|line| line.trim_start_matches(char::is_alphabetic));
    assert_eq!(Vec::from_iter(fields), layouts);
}
