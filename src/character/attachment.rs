//! How characters keep in step with their bodies and their world.

use super::check_character_body;
use crate::attachments::Attachment;
use crate::check::Verdict;
use crate::desc::character::CharacterRecord;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;
use std::collections::BTreeMap;

pub(crate) struct Characters;

impl Attachment for Characters {
    /// By the slot of the body.
    type Saved = BTreeMap<u32, CharacterRecord>;
    type Shift = RVec3;

    /// A character moves when its owner says so.
    fn after_step(_: &mut PhysicsWorld, _: f32) {}

    fn check_body(world: &PhysicsWorld, slot: u32, build: &Build) -> Verdict {
        world.ledger.characters.get(&slot).map_or(Ok(()), |_| check_character_body(build))
    }

    fn detach(world: &mut PhysicsWorld, slot: u32) {
        world.set_ground(slot, None);
        world.ledger.characters.remove(&slot);
    }

    fn plan_shift(_: &PhysicsWorld, offset: RVec3) -> Verdict<RVec3> {
        Ok(offset)
    }

    fn shift(world: &mut PhysicsWorld, offset: RVec3) {
        for ground in world.ledger.characters.values_mut().filter_map(|each| each.ground.as_mut()) {
            ground.point += offset;
            ground.pose.position += offset;
        }
    }

    fn save(world: &PhysicsWorld) -> Self::Saved {
        world.ledger.characters.clone()
    }

    fn release_bodies(world: &mut PhysicsWorld) {
        world.ledger.characters.keys().for_each(|&slot| world.raw.set_character_ground(slot, None));
    }

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        world.ledger.characters.clone_from(saved);
        for (&slot, character) in saved {
            world.raw.set_character_ground(slot, character.ground.map(|ground| ground.body.slot));
        }
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::characters::write(saved, out);
    }
}
