//! The bodies that changed, their shapes, and the free slots.

use super::coder::Coder;
use super::frames::Span;
use crate::body::BodySettings;
use crate::check::{Rule, Verdict, require};
use crate::error::InvalidValue;
use crate::ffi::Motion;
use crate::shape::Shape;
use crate::shape::cooked::{Inventory, Lender};
use crate::snapshot::v1::outline::mixed;
use crate::snapshot::v1::rows::Description;
use crate::world::ledger::{Build, Record};
use crate::world::saved_bodies::{SavedBodies, SavedBody};
use crate::world::vacancies::{Vacancies, Vacancy};
use std::collections::HashMap;
use std::sync::Arc;

const CONTEXT: u32 = 0x4200;
/// What a new body counts for.
const BODY_SIZE: usize = 256;

/// What became of a slot: nothing, or a body and, unless that has the base's shape, the number of its own.
pub(super) type Change = (u32, Option<(SavedBody, Option<usize>)>);

pub(super) fn inventory(bodies: &SavedBodies) -> Inventory {
    let (mut inventory, mut last) = (Inventory::default(), None::<&Shape>);
    bodies.for_each_build(|Build { shape, .. }| {
        if last.replace(shape).is_none_or(|last| !last.is_same(shape)) {
            inventory.add(shape);
        }
    });
    inventory
}

/// What a writer works out first.
#[derive(Default)]
pub(super) struct Plan {
    pub changes: Vec<Change>,
    pub shapes: Vec<Shape>,
    /// The shapes as bytes, and how much their reader copies.
    pub written_shapes: (Vec<u8>, usize),
}

impl Plan {
    pub fn new(base: &SavedBodies, own: &SavedBodies) -> Self {
        let slots = own.unshared_slots(base);
        let shapes_in =
            |&slot: &u32| Some((&own.build(slot)?.shape, base.build(slot).map(|it| &it.shape)));
        let has_others = slots
            .iter()
            .filter_map(shapes_in)
            .any(|(own, base)| base.is_none_or(|base| !base.is_same(own)));
        // Only then is it worth a walk through all the bodies.
        let [of_base, of_own] =
            [base, own].map(|all| if has_others { inventory(all) } else { Inventory::default() });
        let (mut lender, mut plan) = (Lender::new(&of_base, &of_own), Self::default());
        let mut numbers = HashMap::new();
        for slot in slots {
            let (before, Some(body)) = (base.get(slot), own.get(slot)) else {
                plan.changes.push((slot, None));
                continue;
            };
            let shape = &body.record.build.shape;
            let keeps = |other: &Shape| other.is_same(shape) || lender.pair(shape, other);
            let keeps_shape =
                before.as_ref().map(|before| &before.record.build.shape).is_some_and(keeps);
            let is_alike = |before: &SavedBody| {
                before.motion.is_same(&body.motion) && is_described_alike(before, &body)
            };
            if keeps_shape && before.as_deref().is_some_and(is_alike) {
                continue;
            }
            let number = (!keeps_shape).then(|| {
                *numbers.entry(shape.address()).or_insert_with(|| {
                    plan.shapes.push(shape.clone());
                    plan.shapes.len() - 1
                })
            });
            plan.changes.push((slot, Some((body.into_owned(), number))));
        }
        if !plan.shapes.is_empty() {
            plan.written_shapes = lender.write(&plan.shapes);
        }
        plan
    }

    /// How many steps of this length most bodies seem to have made. A snapshot has no clock.
    pub fn steps(&self, base: &SavedBodies, step: f32) -> Option<i32> {
        let mut steps = Vec::from_iter(self.changes.iter().filter_map(|(slot, own)| {
            Span::steps_of([base.get(*slot)?.motion.raw(), own.as_ref()?.0.motion.raw()], step)
        }));
        steps.sort_unstable();
        steps.get(steps.len() / 2).copied()
    }
}

fn is_described_alike(a: &SavedBody, b: &SavedBody) -> bool {
    a.shares_description(b) || Description::of(a).row().bytes == Description::of(b).row().bytes
}

impl Coder<'_> {
    /// A reader gets no changes.
    pub fn bodies(
        &mut self,
        base: &SavedBodies,
        changes: &[Change],
        shapes: &[Shape],
        span: Span,
    ) -> Verdict<Vec<(u32, Option<SavedBody>)>> {
        let (mut coded, mut next_slot) = (Vec::<(u32, Option<SavedBody>)>::new(), 0u64);
        let mut last_new = None;
        for number in 0..self.count(CONTEXT, changes.len()) {
            let (slot, own) =
                changes.get(number).map_or((0, None), |(slot, own)| (*slot, own.as_ref()));
            let gap = self.number(CONTEXT + 1, u64::from(slot).saturating_sub(next_slot));
            let slots = Rule::from(0, u64::from(crate::limits::MAX_BODIES) - 1, "");
            let slot = slots.check("a body's slot", next_slot.saturating_add(gap))? as u32;
            next_slot = u64::from(slot) + 1;
            let before = base.get(slot);
            self.grow(if before.is_some() { 0 } else { BODY_SIZE })?;
            if before.is_some() && self.flag(CONTEXT + 2, own.is_none()) {
                coded.push((slot, None));
                continue;
            }
            let like = before.as_deref().or(last_new.as_ref());
            let body = self.body(like, before.is_some(), own, shapes, span);
            let body = body.map_err(|cause| cause.within(format_args!("bodies[{slot}]")))?;
            if before.is_none() {
                last_new = Some(body.clone());
            }
            coded.push((slot, Some(body)));
        }
        Ok(coded)
    }

    /// `like` is the body as the base has it if `is_old`, and otherwise any.
    fn body(
        &mut self,
        like: Option<&SavedBody>,
        is_old: bool,
        own: Option<&(SavedBody, Option<usize>)>,
        shapes: &[Shape],
        span: Span,
    ) -> Verdict<SavedBody> {
        let (own, number) = own.map_or((None, None), |(body, number)| (Some(body), *number));
        let context = |field| mixed(CONTEXT + 3 + u32::from(is_old), field);
        let shape = match self.count(context(0), number.map_or(0, |number| number + 1)) {
            0 => like.filter(|_| is_old).map(|like| &like.record.build.shape),
            number => shapes.get(number - 1),
        };
        let shape =
            shape.ok_or_else(|| InvalidValue::new("shape", "unknown", "one of the delta"))?;

        let is_alike = like.zip(own).is_some_and(|(like, own)| is_described_alike(like, own));
        let usual = || Description {
            generation: 0,
            properties: BodySettings::new_dynamic().properties,
            user_data: 0,
            was_active: false,
        };
        let before = like.map_or_else(usual, Description::of);
        let (Description { generation, properties, user_data, was_active }, same_properties) =
            if self.flag(context(1), is_alike) {
                (before, true)
            } else {
                let own = own.map(|own| Description::of(own).row());
                let new =
                    Description::read(&self.row(context(2), &before.row(), own.as_ref())?.bytes)?;
                let same = Description { properties: new.properties, ..before }.row().bytes
                    == before.row().bytes;
                (new, same)
            };
        let build = match like.map(|like| &like.record.build) {
            Some(build) if same_properties && build.shape.is_same(shape) => Arc::clone(build),
            _ => match own {
                Some(own) => Arc::clone(&own.record.build),
                None => Arc::new(Build::new(shape, properties)?),
            },
        };

        let [before, given] =
            [like, own].map(|body| body.map(|body| body.motion).unwrap_or_default());
        let motion = self.motion(before.raw(), given.raw(), shape, span);
        let motion =
            if self.is_writing() { given } else { Motion::new(motion, &build.properties)? };
        Ok(SavedBody { generation, record: Record { build, user_data, was_active }, motion })
    }

    /// Returns them, and how many at the start are the base's.
    pub fn vacancies(
        &mut self,
        base: &SavedBodies,
        own: &Vacancies,
    ) -> Verdict<(Vacancies, usize)> {
        let (mut new, common) = (base.vacancies.clone(), base.vacancies.common_start(own));
        let taken = self.count(CONTEXT + 5, new.len() - common);
        require(taken <= new.len(), "the free slots taken", taken, "those of the base")?;
        (0..taken).for_each(|_| _ = new.pop());
        let (kept, added) = (new.len(), self.count(CONTEXT + 6, own.len() - common));
        self.grow(added.saturating_mul(size_of::<Vacancy>()))?;
        let (mut own, mut slot) = (own.iter_from(common), 0);
        for _ in 0..added {
            let own = own.next().unwrap_or(Vacancy { slot: 0, generation: 0 });
            slot = self.word(CONTEXT + 7, slot, own.slot);
            let next = base.get(slot).map_or(0, |body| body.generation).wrapping_add(1);
            new.push(Vacancy { slot, generation: self.word(CONTEXT + 8, next, own.generation) });
        }
        Ok((new, kept))
    }
}

/// Refuses unless each slot is again either free or in use, once. The first `kept` vacancies stay.
pub(super) fn apply(
    base: &SavedBodies,
    changes: Vec<(u32, Option<SavedBody>)>,
    (vacancies, kept): (Vacancies, usize),
) -> Verdict<SavedBodies> {
    let slots_after =
        |vacancies: &Vacancies| Vec::from_iter(vacancies.iter_from(kept).map(|free| free.slot));
    let [mut released, mut claimed] = [&base.vacancies, &vacancies].map(slots_after);
    for (slot, body) in &changes {
        match (base.build(*slot), body) {
            (Some(_), None) => released.push(*slot),
            (None, Some(_)) => claimed.push(*slot),
            _ => {}
        }
    }
    let new = base.with(changes, vacancies);
    let [before, after] = [base, &new].map(|bodies| bodies.slot_count() as u32);
    released.extend(before..after);
    claimed.extend(after..before);
    released.sort_unstable();
    claimed.sort_unstable();
    require(released == claimed, "a body's slot", "unaccounted for", "either free or in use")?;
    Ok(new)
}
