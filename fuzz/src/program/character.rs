//! Characters.

use super::{Call, Done, Program, body, call, vary, world};
use crate::dice::Dice;
use crate::ranges::*;
use ferrojolt::prelude::*;
use ferrojolt::{CharacterMut, PendingCharacterContact};

pub const CALLS: &[Call] = &[
    ("character: create", 3, create),
    ("character: move", 16, walk),
    ("character: change", 4, change),
];

fn settings(dice: &mut Dice) -> CharacterSettings {
    vary!(dice, CharacterSettings::default();
        up = dice.normal(),
        max_slope = dice.number(SLOPE),
        step_height = dice.number(SIZE),
        snap_distance = dice.number(SIZE),
        mass = dice.number(MASS),
        strength = dice.number(STRENGTH),
        padding = dice.number(CONTACT_DISTANCE),
    )
}

fn shape(program: &mut Program) -> Result<Shape, ShapeError> {
    let (radius, length) = (program.dice.number(SIZE), program.dice.number(SIZE));
    match program.dice.bool() {
        true => Shape::new_standing_capsule(radius + length, 0.5 * radius),
        false => Ok(program.shape()),
    }
}

fn create(program: &mut Program) -> Done {
    let (shape, body) = (shape(program)?, body::settings(program));
    let body = if program.dice.one_in(16) { body } else { body.motion_type(MotionType::Kinematic) };
    let settings = settings(&mut program.dice);
    let id =
        call!(program.world, create_character(shape = &shape, body = &body, with = &settings))?;
    body::remember(program, &[id]);
    Ok(())
}

fn chosen<'a>(program: &'a mut Program) -> Result<(&'a mut Dice, CharacterMut<'a>), BodyError> {
    let living = program.world.character_ids().map(BodyId::to_bits).collect();
    let id = BodyId::from_bits(program.id_among(living));
    Ok((&mut program.dice, call!(program.world, character_mut(id = id))?))
}

fn walk(program: &mut Program) -> Done {
    let (dice, mut character) = chosen(program)?;
    let (time, velocity) = (world::delta_time(dice), dice.arrow(SPEED) * dice.any([1.0, 1.0, 5.0]));
    let seed = dice.u32(..);
    let hook = |pending: &mut PendingCharacterContact| {
        let contact = *pending.contact();
        assert!(contact.point.is_finite() && pending.gap().is_finite(), "{pending:?}");
        _ = (pending.user_data(), pending.surface());
        match (seed ^ contact.body.index() ^ contact.sub_shape.to_bits()) % 3 {
            0 => pending.reject(),
            1 => pending.do_not_push(),
            _ => {}
        }
    };
    crate::trace!("    for {time} s at {velocity}");
    let touched = match dice.u32(..8) {
        0 => character.move_and_slide_with_hook(time, velocity, hook),
        1 => character.update_with_hook(time, velocity, hook),
        2 | 3 => call!(character, move_and_slide(time = time, velocity = velocity)),
        _ => call!(character, update(time = time, velocity = velocity)),
    }?;
    for contact in touched {
        let known = program.world.contains_body(contact.body);
        assert!(
            known && contact.point.is_finite() && contact.normal.is_normalized(),
            "{contact:?}"
        );
    }
    Ok(())
}

fn change(program: &mut Program) -> Done {
    let shape = shape(program)?;
    let (dice, mut character) = chosen(program)?;
    Ok(match dice.u32(..4) {
        0 => call!(character, set_settings(settings = &settings(dice))),
        1 => call!(character, jump(speed = dice.number(SPEED))).map(drop),
        2 => call!(character, launch(velocity = dice.arrow(SPEED))),
        _ => call!(character, try_set_shape(shape = &shape)).map(drop),
    }?)
}
