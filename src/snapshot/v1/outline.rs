//! Things as rows of numbers, each with its kind and, if asked for, its name.
//!
//! Deltas and differences work on these, and so cover every field that a record has or gains.

use super::record::Field;
use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::U8, Self::U16, Self::U32, Self::U64, Self::F32, Self::F64];

    pub fn size(self) -> usize {
        [1, 2, 4, 8, 4, 8][self as usize]
    }
}

/// One number of a row.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub kind: Kind,
    pub starts_record: bool,
    /// The same for the same field of all things, and of all members of a list.
    pub field: u32,
}

/// Which thing of its section a row stands for. Rows come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// Something of the section as a whole.
    Head(u32),
    Slot(u32),
    Pair([u32; 2]),
    /// The length of one of the section's lists or, with its two slots, a member. `repeat` counts the
    /// members before it that have the same.
    Listed {
        list: (u8, &'static str),
        slots: Option<[u32; 2]>,
        repeat: u32,
    },
}

/// A thing's records, each followed by its later settings.
#[derive(Clone)]
pub(crate) struct Row {
    pub key: Key,
    pub bytes: Vec<u8>,
    pub cells: Vec<Cell>,
    /// One for each cell, or none.
    pub names: Vec<String>,
}

impl Row {
    pub fn new(key: Key) -> Self {
        Self { key, bytes: Vec::new(), cells: Vec::new(), names: Vec::new() }
    }

    /// Each cell with its bits.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (Cell, u64)> + Clone {
        let mut rest = &self.bytes[..];
        self.cells.iter().map(move |&cell| {
            let own = rest.split_off(..cell.kind.size()).expect("the cells cover the bytes");
            (cell, own.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        })
    }
}

/// The cells of what is being written.
#[derive(Default)]
pub(super) struct Outline {
    cells: Vec<Cell>,
    names: Option<Vec<String>>,
    /// How many bytes the cells take.
    size: usize,
    starts_record: bool,
    field: u32,
    name: String,
    /// If the records that follow are a list: how many came before.
    member: Option<usize>,
}

pub(crate) fn mixed(context: u32, number: u32) -> u32 {
    (context.rotate_left(13) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b1)
}

impl Outline {
    pub fn new(named: bool) -> Self {
        Self { names: named.then(Vec::new), ..Self::default() }
    }

    pub fn is_named(&self) -> bool {
        self.names.is_some()
    }

    /// Names the records that follow.
    pub fn label(&mut self, name: &str, is_list: bool) {
        (self.field, self.member) =
            (name.bytes().map(u32::from).fold(0, mixed), is_list.then_some(0));
        if self.is_named() {
            name.clone_into(&mut self.name);
        }
    }

    pub fn record(&mut self, record: &impl Field) {
        self.starts_record = true;
        self.within(0, Step::Member(self.member), record);
        self.member = self.member.map(|before| before + 1);
    }

    /// Outlines a part of a field. `place` tells it from other parts that are not like it.
    #[inline]
    pub fn within(&mut self, place: u32, step: Step, part: &impl Field) {
        let (field, length) = (self.field, self.name.len());
        self.field = mixed(field, place);
        if self.is_named() {
            _ = match step {
                Step::Name(name) if length == 0 => write!(self.name, "{name}"),
                Step::Name(name) => write!(self.name, ".{name}"),
                Step::Member(Some(number)) => write!(self.name, "[{number}]"),
                Step::Member(None) => Ok(()),
            };
        }
        part.outline(self);
        self.field = field;
        self.name.truncate(length);
    }

    #[inline]
    pub fn cell(&mut self, kind: Kind) {
        let starts_record = std::mem::take(&mut self.starts_record);
        self.cells.push(Cell { kind, starts_record, field: self.field });
        self.size += kind.size();
        if let Some(names) = &mut self.names {
            names.push(self.name.clone());
        }
    }

    /// Takes what was put there without a record as bytes, up to `size` in all.
    pub fn cover(&mut self, size: usize) {
        (self.size..size).for_each(|_| self.cell(Kind::U8));
    }

    pub fn append(&mut self, row: Row) {
        self.size += row.bytes.len();
        self.cells.extend(row.cells);
        if let Some(names) = &mut self.names {
            names.extend(row.names);
        }
    }

    /// Ends the row that has these bytes.
    pub fn finish(&mut self, key: Key, bytes: Vec<u8>) -> Row {
        self.cover(bytes.len());
        let next =
            Self { cells: Vec::with_capacity(self.cells.len()), ..Self::new(self.is_named()) };
        let Self { cells, names, .. } = std::mem::replace(self, next);
        Row { key, bytes, cells, names: names.unwrap_or_default() }
    }
}

/// What a part adds to the name of its whole.
pub(super) enum Step {
    Name(&'static str),
    Member(Option<usize>),
}
