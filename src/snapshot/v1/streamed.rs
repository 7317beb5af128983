//! The section of what streamers have noted.

use super::record::{Record, record};
use super::slots::{Bodies, read_by_body};
use super::stream::{Input, Output};
use super::values::{Maybe, Place, Valid};
use crate::check::{Checked, Verdict};
use crate::stored::Put;
use crate::streamed::{LevelNote, Notes, ObjectNote};
use crate::world::slot_tree::Digest;

record!(Level for LevelNote { clock: f64, origin: Place });
record!(Object for ObjectNote { level: u32, object: u32, digest: u32, idle_since: Option<f64> });

type Levels = Vec<Maybe<Valid<Level>>>;

fn write_object(slot: u32, note: &Checked<ObjectNote>, out: &mut Output) {
    out.slot_row(slot);
    Object::store(note, out);
}

pub(super) fn write(Notes { levels, objects }: &Notes, out: &mut Output) {
    if !levels.is_empty() || objects.len() > 0 {
        Levels::store(levels, out.label("levels"));
        objects.for_each(|slot, note| write_object(slot, note, out));
    }
}

pub(crate) fn hash(Notes { levels, objects }: &Notes, out: &mut Output) {
    Levels::store(levels, out);
    out.bytes.put(objects.digest(Digest::State, &|leaf| {
        Output::hash_of(|out| leaf.for_each(|(slot, note)| write_object(slot, note, out)))
    }));
}

pub(super) fn read(input: &mut Input, bodies: &Bodies) -> Verdict<Notes> {
    let mut notes = Notes { levels: Levels::load(input, "the levels")?, ..Notes::default() };
    let read =
        |input: &mut Input, slot, _: &_| Ok((slot, Valid::<Object>::load(input, "an object")?));
    for (slot, note) in read_by_body(input, bodies, read)? {
        notes.objects.insert(slot, note);
    }
    Ok(notes)
}
