//! Which slots of an arena are in use, and which body a part belongs to.

use super::outline::Key;
use super::record::{Field, Record, fields};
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
    if out.is_of_rows() && arena.slot_count() > 0 {
        // Here each slot has its own row, so that one more or less changes no other.
        u32::store(&(arena.vacancies.len() as u32), out.label("free_ids.len"));
        for (Vacancy { slot, generation }, place) in arena.vacancies.iter().zip(1..) {
            out.row(Key::Head(place)).label("free_id").write(&[slot, generation]);
        }
        for Entry { slot, generation, value } in &arena.entries {
            out.slot_row(*slot);
            u32::store(generation, out.label("generation"));
            write(value, out.label(""));
        }
    } else if arena.slot_count() > 0 {
        Slots::store(arena, out);
        arena.entries.iter().for_each(|entry| write(&entry.value, out));
    }
}

pub(super) fn read_arena<T>(
    input: &mut Input,
    most: usize,
    read: impl Fn(&mut Input) -> Verdict<T>,
) -> Verdict<SavedArena<T>> {
    if !input.later.is_of_rows {
        return Slots::read(&mut input.reader, "the slots")?.thaw(most, |_| read(input));
    }
    let free: Vec<[u32; 2]> = Field::read(&mut input.reader, "the free slots")?;
    let things = input.all(|input| Ok((input.reader.get::<[u32; 2]>("an id")?, read(input)?)))?;
    let mut generations = vec![0; free.len() + things.len()];
    for &[slot, generation] in free.iter().chain(things.iter().map(|(id, _)| id)) {
        let slot = check::index("a slot", slot as usize, generations.len(), "slots")?;
        generations[slot] = generation;
    }
    let (slots, mut things) =
        (Slots { generations, free: free.iter().map(|id| id[0]).collect() }, things.into_iter());
    slots.thaw(most, |slot| {
        let next = things.next().filter(|([own, _], _)| *own == slot);
        Ok(next.ok_or_else(|| InvalidValue::new("a slot", slot, "free, or the next in use"))?.1)
    })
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
