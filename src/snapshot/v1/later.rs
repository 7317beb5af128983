//! The section for the fields that live types have gained since their records were frozen.
//!
//! It holds a column for each such setting: its tag, and the values that differ from the one which
//! older files stand for. Before each value is the number of records of its kind that come before
//! its own in the file. So a world that uses no later setting has no such section.

use super::stream::{Input, Output};
use crate::check::{Verdict, require};
use crate::stored::{Put, Reader};
use std::collections::BTreeMap;
use std::mem::swap;

/// A later field of `Live`.
pub(super) struct Setting<Live> {
    pub tag: &'static str,
    pub is_absent: fn(&Live) -> bool,
    pub store: fn(&Live, &mut Output),
    pub load: fn(&mut Live, &mut Input) -> Verdict,
}

#[derive(Default)]
struct Column<Values> {
    records_so_far: u32,
    values: Values,
}

impl<Values> Column<Values> {
    fn next_record(&mut self) -> u32 {
        self.records_so_far += 1;
        self.records_so_far - 1
    }
}

#[derive(Default)]
pub(super) struct LaterOutput(BTreeMap<&'static str, Column<Vec<u8>>>);

#[derive(Default)]
pub(super) struct LaterInput<'a> {
    columns: BTreeMap<&'a [u8], Column<Reader<'a>>>,
    /// In rows there are no columns: each record is followed by all its later settings.
    pub is_of_rows: bool,
}

impl<Live> Setting<Live> {
    pub fn save(&self, live: &Live, out: &mut Output) {
        if out.for_hash {
            return (self.store)(live, out);
        }
        if out.is_of_rows() {
            return out.after_record(self.tag, |out| (self.store)(live, out));
        }
        let record = out.later.0.entry(self.tag).or_default().next_record();
        if !(self.is_absent)(live) {
            let mut value = Vec::new();
            swap(&mut out.bytes, &mut value);
            (self.store)(live, out);
            swap(&mut out.bytes, &mut value);
            out.later.0.entry(self.tag).or_default().values.put(record).extend(value);
        }
    }

    /// For a field of what is written, and not frozen as one record.
    pub fn save_alone(&self, live: &Live, out: &mut Output) {
        match out.is_of_rows() {
            true => (self.store)(live, out.label(name_in(self.tag))),
            false => self.save(live, out),
        }
    }

    pub fn apply(&self, live: &mut Live, input: &mut Input) -> Verdict {
        if input.later.is_of_rows {
            return (self.load)(live, input);
        }
        let Some(column) = input.later.columns.get_mut(self.tag.as_bytes()) else { return Ok(()) };
        let (record, mut values) = (column.next_record(), column.values);
        if !values.0.is_empty() && values.get::<u32>(self.tag)? == record {
            swap(&mut input.reader, &mut values);
            (self.load)(live, input)?;
            swap(&mut input.reader, &mut values);
            input
                .later
                .columns
                .entry(self.tag.as_bytes())
                .and_modify(|column| column.values = values);
        }
        Ok(())
    }
}

impl LaterOutput {
    pub fn write(&self, bytes: &mut Vec<u8>) {
        for (tag, column) in self.0.iter().filter(|(_, column)| !column.values.is_empty()) {
            bytes.put_bytes(tag.as_bytes()).put_bytes(&column.values);
        }
    }
}

impl<'a> LaterInput<'a> {
    pub fn after_each_record() -> Self {
        Self { columns: BTreeMap::new(), is_of_rows: true }
    }

    pub fn read(mut section: Reader<'a>) -> Verdict<Self> {
        let mut columns = BTreeMap::new();
        while !section.0.is_empty() {
            let (tag, values) = (section.bytes("a setting's tag")?, section.bytes("its values")?);
            let in_order = columns.last_key_value().is_none_or(|(&last, _)| last < tag);
            require(in_order, "a setting's tag", shown(tag), "after the one before")?;
            columns.insert(tag, Column { records_so_far: 0, values: Reader(values) });
        }
        Ok(Self { columns, is_of_rows: false })
    }

    /// Once all records are read: a tag that none has asked for.
    pub fn unknown_tag(&self) -> Option<String> {
        self.columns
            .iter()
            .find(|(_, column)| column.records_so_far == 0)
            .map(|(tag, _)| shown(tag))
    }

    /// Once all records are read.
    pub fn end(&self) -> Verdict {
        let mut columns = self.columns.iter();
        columns.try_for_each(|(tag, column)| {
            require(column.values.0.is_empty(), shown(tag), "left over", "for a record, in order")
        })
    }
}

/// The field's name, without that of its record.
pub(super) fn name_in(tag: &str) -> &str {
    tag.split_once('.').map_or(tag, |(_, name)| name)
}

fn shown(tag: &[u8]) -> String {
    tag[..tag.len().min(64)].escape_ascii().to_string()
}

#[cfg(test)]
mod tests {
    use super::super::record::{Record, record};
    use super::super::values::Vector;
    use super::*;
    use glam::Vec3;

    /// A release's settings, and the same as a later release has them.
    mod first {
        #[derive(Debug, PartialEq)]
        pub struct Tyre {
            pub radius: f32,
        }
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Tyre {
        radius: f32,
        studs: u32,
        offset: Option<Vec3>,
    }

    record!(FirstTyre for first::Tyre { radius: f32 });
    record!(LaterTyre for Tyre { radius: f32 } later {
        "tyre.studs" => studs: u32 = 4,
        "tyre.offset" => offset: Option<Vector> = None,
    });

    const PLAIN: Tyre = Tyre { radius: 0.5, studs: 4, offset: None };

    fn mixed() -> Vec<Tyre> {
        let both = Tyre { radius: 2.0, studs: 9, offset: Some(Vec3::X) };
        vec![PLAIN, Tyre { studs: 0, ..PLAIN }, PLAIN, both, PLAIN]
    }

    /// The records, and the section.
    fn written<L, R: Record<L>>(live: &L) -> (Vec<u8>, Vec<u8>) {
        let (mut out, mut section) = (Output::file(Vec::new()), Vec::new());
        R::store(live, &mut out);
        out.later.write(&mut section);
        (out.bytes, section)
    }

    fn read<L, R: Record<L>>(file: &(Vec<u8>, Vec<u8>)) -> Verdict<(L, LaterInput<'_>)> {
        let later = LaterInput::read(Reader(&file.1))?;
        let mut input = Input { reader: Reader(&file.0), tag: 0, later };
        let live = R::load(&mut input, "the tyres")?;
        input.reader.end().map(|()| (live, input.later))
    }

    #[test]
    fn without_later_values_both_releases_write_and_read_the_same_bytes() -> Verdict {
        let old = written::<_, FirstTyre>(&first::Tyre { radius: 0.5 });
        assert_eq!(old, (0.5f32.to_le_bytes().into(), Vec::new()));
        assert_eq!(written::<_, LaterTyre>(&PLAIN), old);
        assert_eq!(read::<_, LaterTyre>(&old)?.0, PLAIN);
        Ok(())
    }

    #[test]
    fn later_values_return_to_their_own_records() -> Verdict {
        let (file, mut section) = (written::<_, Vec<LaterTyre>>(&mixed()), Vec::new());
        section.put_bytes(b"tyre.offset").put([17u32, 3]).put(true).put(Vec3::X);
        section.put_bytes(b"tyre.studs").put([16u32, 1, 0, 3, 9]);
        assert_eq!(file.1, section);
        let (tyres, later) = read::<Vec<Tyre>, Vec<LaterTyre>>(&file)?;
        assert_eq!((tyres, later.unknown_tag()), (mixed(), None));
        later.end()
    }

    #[test]
    fn the_earlier_release_names_the_tag_that_it_lacks() -> Verdict {
        let file = written::<_, Vec<LaterTyre>>(&mixed());
        let (_, later) = read::<Vec<first::Tyre>, Vec<FirstTyre>>(&file)?;
        assert_eq!(later.unknown_tag().as_deref(), Some("tyre.offset"));
        Ok(())
    }

    #[test]
    fn values_that_are_cut_short_out_of_order_or_for_no_record_are_refused() {
        let records = written::<_, Vec<LaterTyre>>(&vec![PLAIN; 2]).0;
        for values in [&[1u32][..], &[1, 7, 0, 7], &[0, 7, 0, 7], &[2, 7]] {
            let (mut file, mut column) = ((records.clone(), Vec::new()), Vec::new());
            values.iter().for_each(|&value| _ = column.put(value));
            file.1.put_bytes(b"tyre.studs").put_bytes(&column);
            let outcome = read::<Vec<Tyre>, Vec<LaterTyre>>(&file);
            assert!(outcome.and_then(|(_, later)| later.end()).is_err(), "{values:?}");
        }
    }

    #[test]
    fn later_values_count_in_the_hash() {
        let hash = |tyre: Tyre| Output::hash_of(|out| LaterTyre::store(&tyre, out));
        assert_ne!(hash(PLAIN), hash(Tyre { studs: 5, ..PLAIN }));
        assert_ne!(hash(PLAIN), hash(Tyre { offset: Some(Vec3::ZERO), ..PLAIN }));
    }
}
