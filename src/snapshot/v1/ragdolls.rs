//! The section of ragdolls.

use super::record::{Record, codes, record};
use super::slots::{read_arena, write_arena};
use super::stream::{Input, Output};
use super::values::Id;
use crate::check::{self, Rule, Verdict};
use crate::limits::rules;
use crate::world::arena::SavedArena;
use crate::world::ledger::{self, RagdollRecord};

codes!(pub(super) RagdollMode for ledger::RagdollMode { Limp = 0, Driven = 1, Animated = 2 });

record!(Ragdoll for RagdollRecord {
    mode: RagdollMode,
    blend_time: f32,
    blend_left: f32,
    bodies: Vec<Id>,
    joints: Vec<Option<Id>>,
});

pub(crate) fn write(ragdolls: &SavedArena<RagdollRecord>, out: &mut Output) {
    write_arena(ragdolls, out, Ragdoll::store);
}

pub(super) fn read(input: &mut Input) -> Verdict<SavedArena<RagdollRecord>> {
    read_arena(input, rules::JOINTS.max, |input| {
        let ragdoll = Ragdoll::load(input, "a ragdoll")?;
        Rule::from(0.0, rules::SLEEP_TIME.check("blend_time", ragdoll.blend_time)?, "s")
            .check("the blend's time left", ragdoll.blend_left)?;
        let bones = rules::BONES.check("bodies.len()", ragdoll.bodies.len())?;
        check::length("joints", ragdoll.joints.len(), bones, "one per bone")?;
        let mut distinct = ragdoll.bodies.clone();
        distinct.sort_unstable();
        distinct.dedup();
        check::length("the distinct bodies", distinct.len(), bones, "one per bone")?;
        Ok(ragdoll)
    })
}
