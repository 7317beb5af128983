//! How what is kept for pairs keeps in step with the world.

use super::Pairs;
use super::ignored::Ignored;
use super::parts::PartTouch;
use super::soft::SoftTouch;
use crate::attachments::Attachment;
use crate::check::Verdict;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;

/// The lists are sorted.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SavedPairs {
    pub ignored: Ignored,
    pub parts: Vec<PartTouch>,
    pub soft: Vec<SoftTouch>,
}

impl Attachment for Pairs {
    type Saved = SavedPairs;
    type Shift = ();

    /// Their events come before those of sleep, so the step calls for them itself.
    fn after_step(_: &mut PhysicsWorld, _: f32) {}

    fn check_body(_: &PhysicsWorld, _: u32, _: &Build) -> Verdict {
        Ok(())
    }

    fn detach(world: &mut PhysicsWorld, slot: u32) {
        while let Some(other) = { world.pairs.ignored.partners(slot).next() } {
            world.ignore([slot, other], false);
        }
    }

    fn plan_shift(_: &PhysicsWorld, _: RVec3) -> Verdict {
        Ok(())
    }

    fn shift(_: &mut PhysicsWorld, (): ()) {}

    fn save(world: &PhysicsWorld) -> SavedPairs {
        let Pairs { ignored, parts, soft } = &world.pairs;
        SavedPairs { ignored: ignored.clone(), parts: parts.save(), soft: soft.touching.clone() }
    }

    fn release_bodies(world: &mut PhysicsWorld) {
        world.pairs.ignored.iter().for_each(|pair| world.raw.part_bodies(pair, false));
    }

    fn restore(world: &mut PhysicsWorld, SavedPairs { ignored, parts, soft }: &SavedPairs) {
        ignored.iter().for_each(|pair| world.raw.part_bodies(pair, true));
        world.pairs.ignored = ignored.clone();
        world.pairs.parts.restore(parts);
        world.pairs.soft.touching.clone_from(soft);
    }

    fn hash(saved: &SavedPairs, out: &mut Output) {
        v1::pairs::write(saved, out);
    }
}
