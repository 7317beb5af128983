//! Which slots of an arena are in use, and which body a part belongs to.

use super::record::{Field, fields};
use super::stream::{Input, Output};
use crate::check::{self, Rule, Verdict, require};
use crate::error::InvalidValue;
use crate::stored::Put;
use crate::world::arena::{Entry, SavedArena};
use crate::world::ledger::Build;
use crate::world::saved_bodies::SavedBodies;
use crate::world::vacancies::{Vacancies, Vacancy};

fields!(pub(super) Slots { generations: Vec<u32>, free: Vec<u32> });

impl Slots {
    pub fn store<T>(arena: &SavedArena<T>, out: &mut Output) {
        let SavedArena { entries, vacancies } = arena;
        if out.for_hash {
            out.bytes.put_list(entries.iter().map(|entry| [entry.slot, entry.generation]));
            out.bytes.put(vacancies.digest());
            return;
        }
        let mut generations = vec![0; arena.slot_count()];
        entries.iter().for_each(|entry| generations[entry.slot as usize] = entry.generation);
        Self::of(generations, vacancies).write(&mut out.bytes);
    }

    /// `generations` has a place for each slot, and is filled in for those in use.
    pub fn of(mut generations: Vec<u32>, vacancies: &Vacancies) -> Self {
        vacancies.iter().for_each(|free| generations[free.slot as usize] = free.generation);
        Self { generations, free: vacancies.iter().map(|free| free.slot).collect() }
    }

    /// Asks `value` for the thing in each slot in use, ascending.
    pub fn thaw<T>(
        self,
        most: usize,
        mut value: impl FnMut(u32) -> Verdict<T>,
    ) -> Verdict<SavedArena<T>> {
        let count = Rule::from(0, most, "").check("the number of slots", self.generations.len())?;
        let (mut arena, mut in_use) = (SavedArena::default(), vec![true; count]);
        for slot in self.free {
            let at = check::index("a free slot", slot as usize, count, "slots")?;
            require(std::mem::take(&mut in_use[at]), "a free slot", slot, "listed once")?;
            arena.vacancies.push(Vacancy { slot, generation: self.generations[at] });
        }
        for (slot, generation) in (0..).zip(self.generations) {
            if in_use[slot as usize] {
                arena.entries.push(Entry { slot, generation, value: value(slot)? });
            }
        }
        Ok(arena)
    }
}

/// A section of slots and then the things in them, or nothing if the world never had one.
pub(super) fn write_arena<T>(arena: &SavedArena<T>, out: &mut Output, write: fn(&T, &mut Output)) {
    if arena.slot_count() > 0 {
        Slots::store(arena, out);
        arena.entries.iter().for_each(|entry| write(&entry.value, out));
    }
}

pub(super) fn read_arena<T>(
    input: &mut Input,
    most: usize,
    read: impl Fn(&mut Input) -> Verdict<T>,
) -> Verdict<SavedArena<T>> {
    Slots::read(&mut input.reader, "the slots")?.thaw(most, |_| read(input))
}

pub(super) type Bodies = SavedBodies;

pub(super) fn body_in(bodies: &Bodies, slot: u32) -> Verdict<&Build> {
    bodies.build(slot).ok_or_else(|| InvalidValue::new("a body's slot", slot, "in use"))
}

/// A section of things that each follow the slot of their body, ascending.
pub(super) fn read_by_body<T>(
    input: &mut Input,
    bodies: &Bodies,
    read: impl Fn(&mut Input, u32, &Build) -> Verdict<T>,
) -> Verdict<Vec<T>> {
    let (mut things, mut last) = (Vec::new(), None);
    while !input.reader.0.is_empty() {
        let slot = input.reader.get("a body's slot")?;
        require(last.replace(slot) < Some(slot), "a body's slot", slot, "above the one before")?;
        things.push(read(input, slot, body_in(bodies, slot)?)?);
    }
    Ok(things)
}
