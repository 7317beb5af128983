//! Saying how two snapshots differ.

use super::Snapshot;
use super::v1::outline::{Key, Kind, Row};
use super::v1::rows::{Things, body_row};
use crate::check::Number;
use crate::id::BodyId;
use crate::world::vacancies::Vacancy;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

/// The value of what one snapshot lacks.
const ABSENT: &str = "absent";

/// One field in which two snapshots differ, from [`Snapshot::diff`].
///
/// It reads like `body 7v0: linear_velocity is (0, -1, 0) and (0, -1.5, 0)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The body, character or vehicle that it concerns, or the first of two that touch. The id is that
    /// of the first snapshot if the body is in that, and otherwise that of the second.
    pub body: Option<BodyId>,
    /// What has the field, such as `body 7v0`, `vehicle 2v0`, `joint 4` or `the world`.
    pub thing: String,
    /// Such as `friction` or `wheels[2].angular_velocity`. Where only one has the thing, `existence`.
    pub field: String,
    /// In the first snapshot and in the second. Flags and enums show as numbers, and a shape as its hash.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { thing, field, values: [first, second], .. } = self;
        write!(f, "{thing}: {field} is {first} and {second}")
    }
}

impl Snapshot {
    /// Every field in which `other` differs: those of the bodies by [`BodyId::index`], and then all else.
    ///
    /// It looks at all that [`state_hash`](crate::PhysicsWorld::state_hash) does, so it is empty
    /// exactly if the two worlds had the same hash.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let ball = world.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
    /// let before = world.snapshot();
    /// world.body_mut(ball)?.set_friction(0.5)?;
    ///
    /// let differences = before.diff(&world.snapshot());
    /// assert_eq!(differences[0].body, Some(ball));
    /// assert_eq!(differences[0].to_string(), "body 0v0: friction is 0.2 and 0.5");
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let mut found = Comparison { snapshots: [self, other], differences: Vec::new() };
        found.compare_bodies();
        found.compare_free_slots();
        for ((things, first), (_, second)) in self.named_rows().iter().zip(&other.named_rows()) {
            let mut by_key = BTreeMap::<Key, [Option<&Row>; 2]>::new();
            for (side, rows) in [first, second].into_iter().enumerate() {
                rows.iter().for_each(|row| by_key.entry(row.key).or_default()[side] = Some(row));
            }
            for (key, rows) in by_key {
                let (body, thing) = found.name(*things, key);
                found.compare(body, &thing, rows);
            }
        }
        found.differences
    }
}

struct Comparison<'a> {
    snapshots: [&'a Snapshot; 2],
    differences: Vec<Difference>,
}

impl Comparison<'_> {
    /// The body in a slot, and how to call it.
    fn body(&self, slot: u32) -> (Option<BodyId>, String) {
        let id = self.snapshots.iter().find_map(|Snapshot { ledger, .. }| {
            Some(BodyId {
                slot,
                generation: ledger.bodies.get(slot)?.generation,
                world: ledger.tag,
            })
        });
        (id, id.map_or_else(|| slot.to_string(), |id| id.to_string()))
    }

    fn name(&self, things: Things, key: Key) -> (Option<BodyId>, String) {
        let noun = match things {
            Things::Settings => return (None, "the world".into()),
            Things::Disturbed => "the change since the last step to body",
            Things::Drives => "the target of body",
            Things::Touching => "the touch of bodies",
            Things::Attached { name, .. } => name,
        };
        match key {
            Key::Head(number) => (None, format!("entry {number} before the first {noun}")),
            Key::Listed { list: (_, list), slots, .. } => match slots {
                Some([first, second]) => {
                    (None, format!("the {noun} {first} and {second} ({list})"))
                }
                None => (None, format!("the list of each {noun} ({list})")),
            },
            Key::Slot(slot) if !things.are_by_body() => (None, format!("{noun} {slot}")),
            Key::Slot(slot) => {
                let (id, name) = self.body(slot);
                (id, format!("{noun} {name}"))
            }
            Key::Pair(slots) => {
                let [(id, first), (_, second)] = slots.map(|slot| self.body(slot));
                (id, format!("{noun} {first} and {second}"))
            }
        }
    }

    fn compare_bodies(&mut self) {
        let both = self.snapshots.map(|snapshot| &snapshot.ledger.bodies);
        for slot in both[0].unshared_slots(both[1]) {
            let rows =
                |named| both.map(|bodies| bodies.get(slot).map(|body| body_row(&body, named)));
            if !matches!(rows(false), [Some(first), Some(second)] if first.bytes == second.bytes) {
                let (body, name) = self.body(slot);
                self.compare(
                    body,
                    &format!("body {name}"),
                    rows(true).each_ref().map(Option::as_ref),
                );
            }
        }
    }

    /// They decide the ids to come, so only the first that differs is of interest.
    fn compare_free_slots(&mut self) {
        let both = self.snapshots.map(|snapshot| &snapshot.ledger.bodies.vacancies);
        let common = both[0].common_start(both[1]);
        let next = both.map(|vacancies| vacancies.iter_from(common).next());
        if next != [None; 2] {
            let show = |Vacancy { slot, generation }| format!("{slot}v{generation}");
            let values = next.map(|vacancy| vacancy.map_or(ABSENT.into(), show));
            self.note(None, "the world", &format!("free_body_ids[{common}]"), values);
        }
    }

    fn note(&mut self, body: Option<BodyId>, thing: &str, field: &str, values: [String; 2]) {
        self.differences.push(Difference {
            body,
            thing: thing.into(),
            field: field.into(),
            values,
        });
    }

    fn compare(&mut self, body: Option<BodyId>, thing: &str, rows: [Option<&Row>; 2]) {
        let [Some(first), Some(second)] = rows else {
            let values = rows.map(|row| row.map_or(ABSENT, |_| "present").into());
            return self.note(body, thing, "existence", values);
        };
        if first.bytes == second.bytes {
            return;
        }
        let (mut fields, mut places) = (Vec::<(&str, [Vec<String>; 2])>::new(), HashMap::new());
        for (side, row) in [first, second].into_iter().enumerate() {
            for ((cell, bits), name) in row.values().zip(&row.names) {
                let place = *places.entry(name).or_insert_with(|| {
                    fields.push((name, Default::default()));
                    fields.len() - 1
                });
                fields[place].1[side].push(shown(cell.kind, bits));
            }
        }
        for (field, numbers) in fields.into_iter().filter(|(_, [first, second])| first != second) {
            let values = numbers.map(|numbers| match &numbers[..] {
                [] => ABSENT.into(),
                [number] => number.clone(),
                numbers => format!("({})", numbers.join(", ")),
            });
            self.note(body, thing, field, values);
        }
    }
}

/// Numbers show alike exactly if they hash alike.
fn shown(kind: Kind, bits: u64) -> String {
    let wide = f64::from_bits(bits) + 0.0;
    match kind {
        Kind::F32 => (f32::from_bits(bits as u32) + 0.0).show(),
        Kind::F64 => wide.show(),
        _ => bits.to_string(),
    }
}
