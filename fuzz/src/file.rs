//! Stored files, taken apart and put together again. This shares no code with the library's reader.

use twox_hash::XxHash3_64;

pub const HEAD_SIZE: usize = 48;

/// The kinds of record.
pub mod kind {
    pub const MATERIAL: u32 = 0;
    pub const PLANE: u32 = 8;
    pub const CONVEX_HULL: u32 = 10;
    pub const MESH: u32 = 11;
    pub const HEIGHT_FIELD: u32 = 12;
    pub const COMPOUND: u32 = 13;
    pub const ROTATED_TRANSLATED: u32 = 14;
    pub const SCALED: u32 = 15;
    pub const OFFSET_CENTER_OF_MASS: u32 = 16;
    pub const TWO_SIDED_MESH: u32 = 17;
    pub const MATERIAL_WITH_GRIP: u32 = 18;
    pub const PART: u32 = 19;
}

/// Zero beyond the end.
pub fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word))
}

pub fn float(bytes: &[u8], at: usize) -> f32 {
    f32::from_bits(word(bytes, at))
}

/// Leaves out what falls beyond the end.
pub fn overwrite(bytes: &mut [u8], at: usize, new: &[u8]) {
    bytes.iter_mut().skip(at).zip(new).for_each(|(old, new)| *old = *new);
}

pub fn float_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn put_words(out: &mut Vec<u8>, words: &[u32]) {
    words.iter().for_each(|word| out.extend(word.to_le_bytes()));
}

/// Gives a changed file the length and checksum that fit it.
pub fn reseal(file: &mut [u8]) {
    let Some(length) = file.len().checked_sub(HEAD_SIZE) else { return };
    overwrite(file, 24, &(length as u64).to_le_bytes());
    let checksum = XxHash3_64::oneshot(&file[16..]);
    overwrite(file, 8, &checksum.to_le_bytes());
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub kind: u32,
    pub children: Vec<u32>,
    pub materials: Vec<u32>,
    pub body: Vec<u8>,
}

/// A cooked shape or a snapshot. Both start with a list of records.
#[derive(Clone)]
pub struct File {
    head: [u8; HEAD_SIZE],
    pub records: Vec<Record>,
    pub rest: Vec<u8>,
}

impl File {
    /// For bytes that the library wrote.
    pub fn parse(bytes: &[u8]) -> Self {
        let (&head, mut rest) = bytes.split_first_chunk().expect("a file has a head");
        let take = |rest: &mut &[u8], size: usize| {
            rest.split_off(..size).expect("a written file is whole").to_vec()
        };
        let number = |rest: &mut &[u8]| word(&take(rest, 4), 0);
        let numbers = |rest: &mut &[u8]| (0..number(rest)).map(|_| number(rest)).collect();
        let record = |rest: &mut &[u8]| {
            let (kind, children, materials) = (number(rest), numbers(rest), numbers(rest));
            let size = number(rest) as usize;
            Record { kind, children, materials, body: take(rest, size) }
        };
        let records = (0..number(&mut rest)).map(|_| record(&mut rest)).collect();
        Self { head, records, rest: rest.to_vec() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let bodies: usize = self.records.iter().map(|record| record.body.len() + 32).sum();
        let mut out = Vec::with_capacity(2 * HEAD_SIZE + bodies + self.rest.len());
        out.extend(self.head);
        put_words(&mut out, &[self.records.len() as u32]);
        for Record { kind, children, materials, body } in &self.records {
            put_words(&mut out, &[*kind, children.len() as u32]);
            put_words(&mut out, children);
            put_words(&mut out, &[materials.len() as u32]);
            put_words(&mut out, materials);
            put_words(&mut out, &[body.len() as u32]);
            out.extend(body);
        }
        out.extend(&self.rest);
        reseal(&mut out);
        out
    }
}
