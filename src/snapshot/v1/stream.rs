//! Where records go to, and where they come from.

use super::later::{LaterInput, LaterOutput};
use super::outline::{Key, Outline, Row};
use super::record::Field;
use crate::check::Verdict;
use crate::stored::{Put, Reader};
use std::sync::OnceLock;
use twox_hash::XxHash3_64;

/// A hash is taken in runs of about this many bytes, which stay in the cache.
const RUN: usize = 8192;

/// The bytes of a file or of [rows](super::outline), or those that the state hash is taken of.
pub(crate) struct Output {
    pub(super) bytes: Vec<u8>,
    /// A hash takes both zeros alike, as CPUs differ in which they give.
    pub(super) for_hash: bool,
    /// Whether the [`Details`](super::rows::Details) are left blank.
    pub(super) is_bare: bool,
    pub(super) later: LaterOutput,
    rows: Option<Box<Rows>>,
}

struct Rows {
    /// Without one, the bytes of all rows run on.
    outline: Option<Outline>,
    finished: Vec<Row>,
    key: Key,
    /// The later settings of the record that is being frozen.
    later: Vec<Row>,
}

impl Output {
    pub(super) fn file(start: Vec<u8>) -> Self {
        let later = LaterOutput::default();
        Self { bytes: start, for_hash: false, is_bare: false, later, rows: None }
    }

    fn of_rows(outline: Option<Outline>, write: impl FnOnce(&mut Self)) -> Self {
        let rows = Rows { outline, finished: Vec::new(), key: Key::Head(0), later: Vec::new() };
        let mut out = Self { rows: Some(rows.into()), ..Self::file(Vec::new()) };
        write(&mut out);
        out
    }

    pub(super) fn rows(named: bool, write: impl FnOnce(&mut Self)) -> Vec<Row> {
        let mut out = Self::of_rows(Some(Outline::new(named)), write);
        out.row(Key::Head(0));
        out.rows.map(|rows| rows.finished).unwrap_or_default()
    }

    pub(super) fn one_row(named: bool, write: impl FnOnce(&mut Self)) -> Row {
        Self::rows(named, write).pop().unwrap_or(Row::new(Key::Head(0)))
    }

    pub(super) fn row_bytes(write: impl FnOnce(&mut Self)) -> Vec<u8> {
        Self::of_rows(None, write).bytes
    }

    pub(super) fn is_of_rows(&self) -> bool {
        self.rows.is_some()
    }

    /// Begins the row of the next thing.
    pub(super) fn row(&mut self, next: Key) -> &mut Self {
        if let Some(Rows { outline: Some(outline), finished, key, .. }) = self.rows.as_deref_mut() {
            let row = outline.finish(std::mem::replace(key, next), std::mem::take(&mut self.bytes));
            finished.extend((!row.bytes.is_empty()).then_some(row));
        }
        self
    }

    /// Begins the row of a thing that follows its slot, and writes that.
    pub(super) fn slot_row(&mut self, slot: u32) {
        self.row(Key::Slot(slot)).label("slot").write(&slot);
        self.label("");
    }

    /// Names the records that follow in their row.
    #[inline]
    pub(super) fn label(&mut self, name: &str) -> &mut Self {
        self.label_as(name, false)
    }

    /// The same for the members of a list.
    pub(super) fn label_each(&mut self, name: &str) -> &mut Self {
        self.label_as(name, true)
    }

    #[inline]
    fn label_as(&mut self, name: &str, is_list: bool) -> &mut Self {
        if let Some(Rows { outline: Some(outline), .. }) = self.rows.as_deref_mut() {
            outline.cover(self.bytes.len());
            outline.label(name, is_list);
        }
        self
    }

    /// For rows: writes a later setting after the record that is being frozen.
    pub(super) fn after_record(&mut self, tag: &str, write: impl FnOnce(&mut Self)) {
        let Some(rows) = &mut self.rows else { return };
        let name = super::later::name_in(tag);
        rows.later.push(match &rows.outline {
            Some(outline) => Self::one_row(outline.is_named(), |out| write(out.label(name))),
            None => Row { bytes: Self::row_bytes(write), ..Row::new(rows.key) },
        });
    }

    #[inline(never)]
    fn write_to_row(&mut self, record: &impl Field) {
        let Some(Rows { outline, later, .. }) = self.rows.as_deref_mut() else { return };
        if let Some(outline) = outline {
            outline.cover(self.bytes.len());
            outline.record(record);
        }
        record.write(&mut self.bytes);
        for setting in later.drain(..) {
            self.bytes.extend(&setting.bytes);
            if let Some(outline) = outline {
                outline.append(setting);
            }
        }
    }

    pub(super) fn hash_of(write: impl FnOnce(&mut Self)) -> u64 {
        let mut out = Self { for_hash: true, ..Self::file(Vec::with_capacity(2 * RUN)) };
        write(&mut out);
        XxHash3_64::oneshot(&out.bytes)
    }

    /// Writes a part that never changes. For a hash, that is done once and kept in `digest`.
    #[inline]
    pub(super) fn constant(&mut self, digest: &OnceLock<u64>, write: impl FnOnce(&mut Self)) {
        if self.for_hash {
            self.bytes.put(*digest.get_or_init(|| Self::hash_of(write)));
        } else {
            write(self);
        }
    }

    /// For a hash: replaces the bytes so far by theirs, which also marks the end of a part.
    pub(crate) fn fold(&mut self) {
        let digest = XxHash3_64::oneshot(&self.bytes);
        self.bytes.clear();
        self.bytes.put(digest);
    }

    #[inline]
    pub(super) fn write(&mut self, field: &impl Field) {
        if self.is_of_rows() {
            return self.write_to_row(field);
        }
        field.write(&mut self.bytes);
        if self.for_hash && self.bytes.len() > RUN {
            self.fold();
        }
    }
}

/// One part of a file, with what the rest of the file says about it.
pub(super) struct Input<'a> {
    pub reader: Reader<'a>,
    /// That of the world, which stored ids leave out.
    pub tag: u32,
    pub later: LaterInput<'a>,
}

impl<'a> Input<'a> {
    pub fn of_rows(bytes: &'a [u8], tag: u32) -> Self {
        Self { reader: Reader(bytes), tag, later: LaterInput::after_each_record() }
    }

    /// Reads things until the bytes end.
    pub fn all<T>(&mut self, mut read: impl FnMut(&mut Self) -> Verdict<T>) -> Verdict<Vec<T>> {
        std::iter::from_fn(|| (!self.reader.0.is_empty()).then(|| read(self))).collect()
    }
}
