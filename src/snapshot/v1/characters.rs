//! The section of characters.

use super::record::{Record, record};
use super::slots::{Bodies, read_by_body};
use super::stream::{Input, Output};
use super::values::{Id, Maybe, Place, Pose, Valid, Vector};
use crate::character::check_character_body;
use crate::check::{self, Rule, Verdict};
use crate::desc::character::{self as live, CharacterState};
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

record!(Ground for live::Ground {
    body: Id,
    sub_shape: u32,
    steep: bool,
    point: Place,
    normal: Vector,
    velocity: Vector,
    pose: Pose,
});

record!(Character for CharacterState {
    settings: Valid<Settings>,
    flight: Vector,
    velocity: Vector,
    ground: Maybe<Ground>,
} later {
    "character.drift" => drift: Vector = glam::Vec3::ZERO,
});

pub(crate) fn write(characters: &BTreeMap<u32, CharacterState>, out: &mut Output) {
    for (slot, character) in characters {
        u32::store(slot, out);
        Character::store(character, out);
    }
}

pub(super) fn read(input: &mut Input, bodies: &Bodies) -> Verdict<BTreeMap<u32, CharacterState>> {
    let characters = read_by_body(input, bodies, |input, slot, build| {
        check_character_body(build)?;
        let character = Character::load(input, "a character")?;
        rules::SPEED.check_length("flight", character.flight)?;
        rules::SPEED.check_length("drift", character.drift)?;
        FAST.check_each("velocity", character.velocity)?;
        if let Some(ground) = character.ground {
            check::unit_vector("ground.normal", ground.normal)?;
            FAST.check_each("ground.velocity", ground.velocity)?;
        }
        Ok((slot, character))
    });
    characters.map(BTreeMap::from_iter)
}
