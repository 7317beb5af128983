//! Which slots of an arena are in use, as bytes.

use crate::check::{self, Rule, Verdict, require};
use crate::id::Id;
use crate::stored::{Put, Reader};
use crate::world::arena::Arena;

pub(super) fn write_slots<I, T>(arena: &Arena<I, T>, out: &mut Vec<u8>) {
    out.put_list(arena.generations.iter().copied()).put_list(arena.free_slots.iter().copied());
}

/// Returns the slots in use, which the caller must then fill.
pub(super) fn read_slots<I: Id, T>(
    reader: &mut Reader,
    arena: &mut Arena<I, T>,
    most: usize,
) -> Verdict<Vec<u32>> {
    arena.generations = reader.list("the generations")?.collect();
    let count = Rule::from(0, most, "").check("the number of slots", arena.generations.len())?;
    let mut in_use = vec![true; count];
    arena.free_slots = reader.list("the free slots")?.collect();
    for &slot in &arena.free_slots {
        let at = check::index("a free slot", slot as usize, count, "slots")?;
        require(std::mem::take(&mut in_use[at]), "a free slot", slot, "listed once")?;
    }
    arena.records.resize_with(count, || None);
    Ok((0..count as u32).filter(|&slot| in_use[slot as usize]).collect())
}

/// An id without its world.
pub(super) fn pair_of(bits: u128) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

pub(super) fn id_of<I: Id>([slot, generation]: [u32; 2], tag: u32) -> I {
    I::new(slot, generation, tag)
}
