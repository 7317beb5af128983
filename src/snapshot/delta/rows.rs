//! Any row as its change from a like one.

use super::coder::{Coder, Edit};
use crate::check::{Verdict, require};
use crate::snapshot::v1::outline::{Cell, Key, Kind, Row, mixed};
use std::collections::HashMap;

/// What a new row counts for beside its numbers.
const ROW_SIZE: usize = 16;

impl Coder<'_> {
    /// Returns the bytes of all rows.
    pub fn rows(&mut self, context: u32, base: &[Row], own: &[Row]) -> Verdict<Vec<u8>> {
        let (mut bytes, mut last) = (Vec::new(), Row::new(Key::Head(0)));
        let mut neighbour = base.last();
        let rules = (|a: &Row, b: &Row| a.key.cmp(&b.key), |a: &Row, b: &Row| a.bytes == b.bytes);
        self.list(context, [base, own], rules, |coder, edit| {
            match edit {
                Edit::Kept(rows) => {
                    rows.iter().for_each(|row| bytes.extend(&row.bytes));
                    neighbour = rows.last();
                }
                Edit::Coded { base, own } => {
                    let like = base.or(neighbour).unwrap_or(&last);
                    coder.grow(if base.is_some() { 0 } else { ROW_SIZE + like.bytes.len() })?;
                    (last, neighbour) =
                        (coder.row(mixed(context, base.is_some().into()), like, own)?, None);
                    bytes.extend(&last.bytes);
                }
            }
            Ok(())
        })?;
        Ok(bytes)
    }

    pub fn row(&mut self, context: u32, like: &Row, own: Option<&Row>) -> Verdict<Row> {
        let blank = Row::new(like.key);
        let own = own.unwrap_or(&blank);
        let mut row =
            Row { cells: self.layout(context, &like.cells, &own.cells)?, ..Row::new(like.key) };
        let (mut guesses, mut values) = (like.values(), own.values().map(|(_, bits)| bits));
        // A list of records often repeats itself, as the wheels of a car do.
        let mut earlier = HashMap::new();
        for record in row.cells.chunk_by(|_, next| !next.starts_record) {
            let guess_of = |cell: &Cell| {
                guesses
                    .next()
                    .filter(|(like, _)| like.kind == cell.kind)
                    .map_or(0, |(_, bits)| bits)
            };
            let guesses: Vec<u64> = record.iter().map(guess_of).collect();
            let values: Vec<u64> = record.iter().map(|_| values.next().unwrap_or(0)).collect();
            let is_same = self.flag(mixed(mixed(context, record[0].field), 1), guesses == values);
            for ((cell, guess), value) in record.iter().zip(guesses).zip(values) {
                let bits = if is_same {
                    guess
                } else {
                    let context = mixed(context, cell.field);
                    let bits =
                        self.cell(context, cell.kind, guess, earlier.get(&cell.field), value);
                    earlier.insert(cell.field, [guess, bits]);
                    bits
                };
                row.bytes.extend(&bits.to_le_bytes()[..cell.kind.size()]);
            }
        }
        self.bits.check().map(|()| row)
    }

    /// `earlier` is what the same field of the member before was, and what that became.
    fn cell(
        &mut self,
        context: u32,
        kind: Kind,
        base: u64,
        earlier: Option<&[u64; 2]>,
        own: u64,
    ) -> u64 {
        let guesses = |number: fn(u64) -> f64| {
            let [was, is] = earlier.unwrap_or(&[base; 2]).map(number);
            [number(base), is, number(base) + (is - was)]
        };
        let count = if earlier.is_some() { 3 } else { 1 };
        match kind {
            Kind::F32 => {
                let guesses =
                    guesses(|bits| f32::from_bits(bits as u32).into()).map(|it| [it as f32]);
                self.floats(context, &guesses[..count], [f32::from_bits(own as u32)])[0]
                    .to_bits()
                    .into()
            }
            Kind::F64 => {
                let guesses = guesses(f64::from_bits).map(|guess| [guess]);
                self.doubles(context, [0.0], &guesses[..count], [f64::from_bits(own)])[0].to_bits()
            }
            Kind::U32 => self.word(context, base as u32, own as u32).into(),
            _ => self.whole(context, base, own),
        }
    }

    /// The cells that it has in common with `like`, and then the kinds of the others.
    fn layout(&mut self, context: u32, like: &[Cell], own: &[Cell]) -> Verdict<Vec<Cell>> {
        let common = like.iter().zip(own).take_while(|(a, b)| a.kind == b.kind).count();
        let left_out = self.count(mixed(context, 2), like.len() - common);
        require(left_out <= like.len(), "the numbers left out", left_out, "those of the base")?;
        let mut cells = like[..like.len() - left_out].to_vec();
        let added = self.count(mixed(context, 3), own.len() - common);
        self.grow(added.saturating_mul(size_of::<u64>()))?;
        let mut latest = 0;
        for place in cells.len()..cells.len() + added {
            let kind = own.get(place).map_or(0, |cell| cell.kind as u32);
            let kind = self.bits.symbol(mixed(4, latest), 3, kind);
            let kind = *Kind::ALL.get(kind as usize).unwrap_or(&Kind::U8);
            latest = (latest << 3 | kind as u32) & 0o777;
            cells.push(Cell { kind, starts_record: false, field: latest });
        }
        Ok(cells)
    }
}
