//! The states of single things: given to another, or to the same one later, whole or damaged.

use super::{Call, Done, Program};
use crate::dice::Dice;
use crate::saved::{layout, reseal_message};
use crate::{fields, trace};
use ferrojolt::prelude::*;
use ferrojolt::{BodyState, CharacterState, RagdollState, VehicleState};

pub(super) const CALLS: &[Call] = &[("state: read", 2, read), ("state: set", 3, set)];

/// A state as bytes, with the bits of the id that it was read from.
pub(super) type Sent = (u128, Vec<u8>);

fn read(program: &mut Program) -> Done {
    let (id, world) = (program.body_id(), &*program.world);
    let ragdoll = program.dice.choice(Vec::from_iter(world.ragdoll_ids()));
    let sent = if let Some(ragdoll) = ragdoll.filter(|_| program.dice.bool()) {
        (ragdoll.to_bits(), world.ragdoll(ragdoll)?.state().to_bytes())
    } else if let Ok(character) = world.character(id) {
        (id.to_bits(), character.state().to_bytes())
    } else if let Ok(vehicle) = world.vehicle(id) {
        (id.to_bits(), vehicle.state().to_bytes())
    } else {
        (id.to_bits(), world.body(id)?.state().to_bytes())
    };
    program.game.states.push(sent);
    Ok(())
}

fn damage(dice: &mut Dice, bytes: &mut Vec<u8>) {
    match layout::guess(dice, bytes, 12) {
        Some(field) if !dice.one_in(8) => fields::change(dice, bytes, field),
        _ => fields::garble(dice, bytes),
    }
    reseal_message(bytes);
}

fn set(program: &mut Program) -> Done {
    if program.game.states.is_empty() {
        return read(program);
    }
    let (source, mut bytes) = program.dice.pick(&program.game.states).clone();
    let (bits, is_whole) = (
        if program.dice.one_in(4) { program.body_id().to_bits() } else { source },
        !program.dice.wild(),
    );
    if !is_whole {
        damage(&mut program.dice, &mut bytes);
    }
    trace!("    {} of {source:x} goes to {bits:x}", bytes[..bytes.len().min(4)].escape_ascii());
    let (id, world) = (BodyId::from_bits(bits), &mut *program.world);
    if let Ok(state) = BodyState::from_bytes(&bytes) {
        let also = Some(BodyId::from_bits(source)).filter(|&also| also != id && bits % 2 == 0);
        world.set_states([id].into_iter().chain(also).map(|id| (id, &state)))?;
    } else if let Ok(state) = CharacterState::from_bytes(&bytes) {
        world.character_mut(id)?.set_state(&state)?;
    } else if let Ok(state) = VehicleState::from_bytes(&bytes) {
        world.vehicle_mut(id)?.set_state(&state)?;
    } else if let Ok(state) = RagdollState::from_bytes(&bytes) {
        world.ragdoll_mut(RagdollId::from_bits(bits))?.set_state(&state)?;
    } else {
        let refusals = [
            BodyState::from_bytes(&bytes).err(),
            CharacterState::from_bytes(&bytes).err(),
            VehicleState::from_bytes(&bytes).err(),
            RagdollState::from_bytes(&bytes).err(),
        ];
        assert!(!is_whole, "the state of a thing in a world must load: {refusals:?}");
    }
    Ok(())
}
