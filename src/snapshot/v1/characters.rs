//! The section of characters.

use super::record::{Record, record};
use super::slots::{Bodies, read_by_body};
use super::stream::{Input, Output};
use super::values::{Id, Maybe, Place, Pose, Valid, Vector};
use crate::character::check_character_body;
use crate::check::{self, Rule, Verdict};
use crate::desc::character::{self as live, CharacterRecord};
use crate::limits::rules;
use std::collections::BTreeMap;

const FAST: Rule<f32> = Rule::from(-1e15, 1e15, "m/s");

record!(pub(super) Settings for live::CharacterSettings {
    up: Vector,
    max_slope: f32,
    step_height: f32,
    snap_distance: f32,
    mass: f32,
    strength: f32,
    padding: f32,
});

record!(pub(super) Ground for live::Ground {
    body: Id,
    sub_shape: u32,
    steep: bool,
    point: Place,
    normal: Vector,
    velocity: Vector,
    pose: Pose,
});

record!(Character for CharacterRecord {
    settings: Valid<Settings>,
    flight: Vector,
    velocity: Vector,
    ground: Maybe<Ground>,
} later {
    "character.drift" => drift: Vector = glam::Vec3::ZERO,
});

pub(crate) fn write(characters: &BTreeMap<u32, CharacterRecord>, out: &mut Output) {
    for (slot, character) in characters {
        out.slot_row(*slot);
        Character::store(character, out);
    }
}

pub(super) fn read(input: &mut Input, bodies: &Bodies) -> Verdict<BTreeMap<u32, CharacterRecord>> {
    let characters = read_by_body(input, bodies, |input, slot, build| {
        check_character_body(build)?;
        let character = Character::load(input, "a character")?;
        check_moves([character.flight, character.drift, character.velocity], character.ground)?;
        Ok((slot, character))
    });
    characters.map(BTreeMap::from_iter)
}

pub(super) fn check_moves(
    [flight, drift, velocity]: [glam::Vec3; 3],
    ground: Option<live::Ground>,
) -> Verdict {
    rules::SPEED.check_length("flight", flight)?;
    rules::SPEED.check_length("drift", drift)?;
    FAST.check_each("velocity", velocity)?;
    ground.map_or(Ok(()), |ground| {
        check::unit_vector("ground.normal", ground.normal)?;
        FAST.check_each("ground.velocity", ground.velocity)
    })
}
