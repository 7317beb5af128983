//! A snapshot as its change from another. `docs/networking.md` gives the bytes.
//!
//! Bodies, contacts and wheels, which are most of what changes, are guessed from each other. All else
//! goes as rows of numbers, whatever fields those have.

mod bits;
mod bodies;
mod coder;
mod contacts;
mod frames;
mod motion;
mod rows;
mod touching;
mod wheels;

use super::Snapshot;
use super::message::{self, malformed};
use super::v1::outline::Row;
use super::v1::rows::{Core, Details, Things};
use crate::check::{Check, Rule, Verdict, require};
use crate::error::{BinaryStateError, ShapeError};
use crate::ffi::ContactCache;
use crate::shape::Shape;
use crate::shape::cooked::read_lent_shapes;
use crate::stored::{Put, Reader};
use crate::world::Size;
use crate::world::ledger::claim_tag;
use crate::world::saved_bodies::SavedBodies;
use crate::world::vacancies::Vacancies;
use bits::Bits;
use bodies::Plan;
use coder::{Coder, MOST_GROWTH};
use frames::Span;

const MAGIC: [u8; 4] = *b"FJDT";
const CONTEXT: u32 = 0x5700;

impl Snapshot {
    /// What [`from_delta`](Self::from_delta) needs to make this snapshot out of `base`, to the last bit.
    ///
    /// Its size follows what changed, and it leaves out the shapes that `base` has. The base may be
    /// earlier or later, and may have come from bytes or from another delta. Only the same release
    /// reads a delta, so keep save games as [`to_bytes`](Self::to_bytes).
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut server = PhysicsWorld::new(WorldSettings::default())?;
    /// # server.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
    /// let acknowledged = server.snapshot();
    /// let on_client = Snapshot::from_bytes(&acknowledged.to_bytes())?;
    ///
    /// server.step(1.0 / 60.0)?;
    /// let delta = server.snapshot().delta_from(&acknowledged);
    /// assert!(delta.len() < 100);
    /// assert_eq!(Snapshot::from_delta(&on_client, &delta)?.to_bytes(), server.snapshot().to_bytes());
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn delta_from(&self, base: &Snapshot) -> Vec<u8> {
        let plan = Plan::new(&base.ledger.bodies, &self.ledger.bodies);
        let (shapes, growth) = &plan.written_shapes;
        let mut coder = Coder { bits: Bits::writer(), growth: *growth, most_growth: usize::MAX };
        let parts = coder.snapshot(base, Some(self), &plan);
        parts
            .and_then(|parts| coder.details(base, self, parts.span))
            .expect("a writer refuses nothing");
        let (least_size, [learnt, plain]) =
            (coder.growth.div_ceil(MOST_GROWTH), coder.bits.finish());

        let mut payload = Vec::new();
        payload.put(base.exact_digest()).put(self.exact_digest() as u32);
        payload.put_bytes(shapes).put_bytes(&learnt).extend(plain);
        payload.resize(payload.len().max(least_size), 0);
        message::seal(MAGIC, &payload)
    }

    /// The snapshot whose [`delta_from`](Self::delta_from) gave `bytes`. Any bytes are safe.
    ///
    /// It shares all that did not change with `base`, so keeping it and restoring it are cheap too.
    /// A peer that has built the same scene may give its own snapshot as the base, and keeps its own ids.
    ///
    /// # Errors
    /// [`BinaryStateError::WrongBase`] if the delta was made from another base, and the errors of
    /// [`from_bytes`](Self::from_bytes) for bytes that are damaged or of another release.
    pub fn from_delta(base: &Snapshot, bytes: &[u8]) -> Result<Snapshot, BinaryStateError> {
        let mut reader = message::open(MAGIC, bytes)?;
        if reader.get::<u64>("the base's hash").map_err(malformed)? != base.exact_digest() {
            return Err(BinaryStateError::WrongBase);
        }
        let snapshot = read(base, reader, bytes.len()).map_err(|cause| match cause {
            ShapeError::BinaryState(cause) => cause,
            ShapeError::InvalidValue(cause) => malformed(cause),
            cause => BinaryStateError::Rejected(cause.to_string()),
        })?;
        claim_tag(snapshot.ledger.tag);
        Ok(snapshot)
    }
}

fn read(base: &Snapshot, mut reader: Reader, size: usize) -> Result<Snapshot, ShapeError> {
    let digest: u32 = reader.get("the hash of the result")?;
    let (shapes, learnt) = (reader.bytes("the shapes")?, reader.bytes("the changes")?);
    let (bits, most_growth) = (Bits::reader([learnt, reader.0]), size.saturating_mul(MOST_GROWTH));
    let mut coder = Coder { bits, growth: 0, most_growth };
    let shapes: Vec<Shape> = match shapes {
        [] => Vec::new(),
        _ => read_lent_shapes(Reader(shapes), &bodies::inventory(&base.ledger.bodies), |size| {
            coder.grow(size)
        })?,
    };
    let parts = coder.snapshot(base, None, &Plan { shapes, ..Plan::default() })?;
    let Parts { tag, sizes, span, bodies, contacts, sections } = parts;
    let core = Core { tag, sizes, bodies, contacts: contacts.checked()? };
    let mut snapshot = Snapshot::from_rows(core, &sections, base)?;
    let details = coder.details(base, &snapshot, span)?;
    snapshot.fill_in(details)?;
    let found = snapshot.exact_digest() as u32;
    require(digest == found, "the hash of the result", digest, found)?;
    Ok(snapshot)
}

/// A snapshot that is yet to be checked as a whole.
struct Parts {
    tag: u32,
    sizes: [u32; 3],
    span: Span,
    bodies: SavedBodies,
    contacts: ContactCache,
    sections: Vec<(Things, Vec<u8>)>,
}

impl Coder<'_> {
    /// A reader has no `own`, and only the shapes of the plan.
    fn snapshot(&mut self, base: &Snapshot, own: Option<&Snapshot>, plan: &Plan) -> Verdict<Parts> {
        let tag = own.map_or(0, |own| own.ledger.tag);
        let is_same_world = self.flag(CONTEXT - 1, tag == base.ledger.tag);
        let tag = if is_same_world { base.ledger.tag } else { self.word(CONTEXT, 0, tag) };
        // The sizes are no part of the base's hash, so nothing is guessed from them.
        let sizes = own
            .map_or([0; 3], |own| own.sizes.map(Size::get))
            .map(|size| self.word(CONTEXT, 0, size));
        let delta_time = self.float(
            CONTEXT + 1,
            base.contacts.delta_time,
            own.map_or(0.0, |own| own.contacts.delta_time),
        );
        Rule::from(0.0, 1.0, "s").check("the last step's length", delta_time)?;
        let usual = base.ledger.simulation.collision_steps;
        let steps = plan.steps(&base.ledger.bodies, delta_time).map_or(usual, i32::cast_unsigned);
        let span =
            Span { step: delta_time, steps: self.word(CONTEXT - 2, usual, steps).cast_signed() };

        let (old, none) = (&base.ledger.bodies, Vacancies::default());
        let changes = self.bodies(old, &plan.changes, &plan.shapes, span)?;
        let vacancies =
            self.vacancies(old, own.map_or(&none, |own| &own.ledger.bodies.vacancies))?;
        let bodies = match own {
            Some(own) => own.ledger.bodies.clone(),
            None => bodies::apply(old, changes, vacancies)?,
        };

        let unknown = ContactCache { delta_time, ..ContactCache::default() };
        let contacts = self.contacts(
            &base.contacts,
            own.map_or(&unknown, |own| &own.contacts),
            [old, &bodies],
        )?;

        let (mut sections, own_rows) =
            (Vec::new(), own.map(Snapshot::bare_rows).unwrap_or_default());
        for (number, (things, rows)) in base.bare_rows().into_iter().enumerate() {
            let own: &[Row] = own_rows.get(number).map_or(&[], |(_, rows)| rows);
            sections.push((things, self.rows(CONTEXT + 2 + number as u32, &rows, own)?));
        }
        Ok(Parts { tag, sizes, span, bodies, contacts, sections })
    }

    /// They come last, as they are guessed from all the rest of `new`.
    fn details(&mut self, base: &Snapshot, new: &Snapshot, span: Span) -> Verdict<Details> {
        let (wheels, contacts) = (self.wheels(base, new, span), self.touching(base, new, span)?);
        self.bits.check().map(|()| Details { wheels, contacts })
    }
}
