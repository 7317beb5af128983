//! The stored forms that records are made of: numbers, flags, options, lists, vectors and ids.

use super::outline::{Key, Kind, Outline, Step};
use super::record::{Field, Record, fields};
use super::stream::{Input, Output};
use crate::check::{self, Check, Checked, Rule, Verdict, require};
use crate::id::{BodyId, JointId, SoftBodyId, SubShapeId};
use crate::limits::MAX_DRIFT;
use crate::math::{self, Mat3, Quat, RVec3, Vec3, narrow, widen};
use crate::stored::{Put, Reader};
use std::sync::Arc;

pub(super) type Vector = [f32; 3];
pub(super) type Rotation = [f32; 4];
pub(super) type Matrix = [f32; 9];
/// A position in the world, in either precision.
pub(super) type Place = [f64; 3];
/// A slot and a generation.
pub(super) type Id = [u32; 2];

const FAR: Rule<f64> = Rule::from(-2.0 * MAX_DRIFT, 2.0 * MAX_DRIFT, "m");

#[inline]
fn take<'a>(room: &mut &'a mut [u8], size: usize) -> &'a mut [u8] {
    room.split_off_mut(..size).expect("a field's size is what it fills")
}

macro_rules! numbers {
    ($($number:ty: $kind:ident),*) => {$(
        impl Field for $number {
            const IS_NUMBER: bool = true;

            #[inline]
            fn outline(&self, outline: &mut Outline) {
                outline.cell(Kind::$kind);
            }

            #[inline]
            fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
                reader.get(name)
            }

            #[inline(always)]
            fn size(&self) -> usize {
                size_of::<Self>()
            }

            #[inline(always)]
            fn fill(&self, room: &mut &mut [u8]) {
                take(room, self.size()).copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
numbers!(u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);

/// Declares conversions that need no other record.
macro_rules! conversions {
    ($($stored:ty as $live:ty: |$from:ident, $out:pat_param| $freeze:expr, |$to:ident, $input:pat_param| $thaw:expr;)*) => {$(
        impl Record<$live> for $stored {
            #[inline(always)]
            fn freeze($from: &$live, $out: &mut Output) -> Self {
                $freeze
            }

            #[inline]
            fn thaw(self, $input: &mut Input) -> Verdict<$live> {
                let $to = self;
                $thaw
            }
        }
    )*};
}
pub(super) use conversions;

conversions! {
    bool as bool: |flag, _| *flag, |flag, _| Ok(flag);
    u16 as u16: |number, _| *number, |number, _| Ok(number);
    u32 as u32: |number, _| *number, |number, _| Ok(number);
    u32 as i32: |number, _| number.cast_unsigned(), |number, _| Ok(number.cast_signed());
    u64 as u64: |number, _| *number, |number, _| Ok(number);
    f32 as f32: |x, out| if out.for_hash { x + 0.0 } else { *x }, |x, _| Ok(x);
    f64 as f64: |x, out| if out.for_hash { x + 0.0 } else { *x }, |x, _| Ok(x);
    Vector as Vec3: |vector, out| Self::freeze(&vector.to_array(), out), |xyz, _| Ok(xyz.into());
    Rotation as Quat:
        |rotation, out| Self::freeze(&rotation.to_array(), out),
        |xyzw, _| Ok(Quat::from_array(xyzw));
    Matrix as Mat3:
        |matrix, out| Self::freeze(&matrix.to_cols_array(), out),
        |cells, _| Ok(Mat3::from_cols_array(&cells));
    Place as RVec3:
        |position, out| Self::freeze(&widen(*position).to_array(), out),
        |xyz, _| FAR.check_each("position", xyz).map(|()| narrow(xyz));
    u32 as SubShapeId: |id, _| id.to_bits(), |bits, _| Ok(SubShapeId::from_bits(bits));
    Id as BodyId:
        |id, _| [id.slot, id.generation],
        |id, input| Ok(BodyId { slot: id[0], generation: id[1], world: input.tag });
    Id as SoftBodyId:
        |id, _| [id.slot, id.generation],
        |id, input| Ok(SoftBodyId { slot: id[0], generation: id[1], world: input.tag });
    Id as JointId:
        |id, _| [id.slot, id.generation],
        |id, input| Ok(JointId { slot: id[0], generation: id[1], world: input.tag });
}

fields!(pub(super) Pose { position: Place, rotation: Rotation });

impl Record<math::Pose> for Pose {
    fn freeze(math::Pose { position, rotation }: &math::Pose, out: &mut Output) -> Self {
        Self { position: Record::freeze(position, out), rotation: Record::freeze(rotation, out) }
    }

    fn thaw(self, input: &mut Input) -> Verdict<math::Pose> {
        let rotation = check::unit_rotation("rotation", self.rotation.thaw(input)?)?;
        Ok(math::Pose { position: self.position.thaw(input)?, rotation })
    }
}

impl Field for bool {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        let byte = u8::read(reader, name)?;
        require(byte <= 1, name, byte, "0 or 1").map(|()| byte == 1)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        1
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        u8::from(*self).fill(room);
    }
}

fn all_ok<T, const N: usize>(items: [Verdict<T>; N]) -> Verdict<[T; N]> {
    match items.iter().find_map(|item| item.as_ref().err()) {
        Some(cause) => Err(cause.clone()),
        None => Ok(items.map(|item| item.expect("none is an error"))),
    }
}

impl<R: Field, const N: usize> Field for [R; N] {
    #[inline]
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        all_ok(std::array::from_fn(|_| R::read(reader, name)))
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.iter().map(R::size).sum()
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        self.iter().for_each(|item| R::fill(item, room));
    }

    fn outline(&self, outline: &mut Outline) {
        for (place, item) in self.iter().enumerate() {
            outline.within(place as u32, Step::Member((!R::IS_NUMBER).then_some(place)), item);
        }
    }
}

impl<L, R: Record<L>, const N: usize> Record<[L; N]> for [R; N] {
    #[inline(always)]
    fn freeze(live: &[L; N], out: &mut Output) -> Self {
        std::array::from_fn(|at| R::freeze(&live[at], out))
    }

    #[inline]
    fn thaw(self, input: &mut Input) -> Verdict<[L; N]> {
        all_ok(self.map(|item| item.thaw(input)))
    }
}

/// A flag, and then the value or zeros in its place.
impl<R: Field + Default> Field for Option<R> {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        let (present, rest) = (bool::read(reader, name)?, reader.0);
        let value = R::read(reader, name)?;
        let is_zero = || rest[..rest.len() - reader.0.len()].iter().all(|&byte| byte == 0);
        require(present || is_zero(), name, "absent", "followed by zeros")?;
        Ok(present.then_some(value))
    }

    #[inline(always)]
    fn size(&self) -> usize {
        1 + self.as_ref().map_or_else(|| R::default().size(), R::size)
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        self.is_some().fill(room);
        let mut own = take(room, self.size() - 1);
        if let Some(value) = self {
            value.fill(&mut own);
        }
    }

    fn outline(&self, outline: &mut Outline) {
        outline.within(0, Step::Name("is_some"), &true);
        outline.within(1, Step::Member(None), self.as_ref().unwrap_or(&R::default()));
    }
}

impl<L, R: Record<L> + Default> Record<Option<L>> for Option<R> {
    #[inline(always)]
    fn freeze(live: &Option<L>, out: &mut Output) -> Self {
        live.as_ref().map(|value| R::freeze(value, out))
    }

    fn thaw(self, input: &mut Input) -> Verdict<Option<L>> {
        self.map(|value| value.thaw(input)).transpose()
    }
}

/// A flag, and then the value only if there is one.
#[derive(Default)]
pub(super) struct Maybe<R>(Option<R>);

impl<R: Field> Field for Maybe<R> {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        bool::read(reader, name)?.then(|| R::read(reader, name)).transpose().map(Self)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        1 + self.0.as_ref().map_or(0, R::size)
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        self.0.is_some().fill(room);
        if let Some(value) = &self.0 {
            value.fill(room);
        }
    }

    fn outline(&self, outline: &mut Outline) {
        outline.within(0, Step::Name("is_some"), &true);
        self.0.iter().for_each(|value| outline.within(1, Step::Member(None), value));
    }
}

impl<L, R: Record<L>> Record<Option<L>> for Maybe<R> {
    fn freeze(live: &Option<L>, out: &mut Output) -> Self {
        Self(live.as_ref().map(|value| R::freeze(value, out)))
    }

    fn thaw(self, input: &mut Input) -> Verdict<Option<L>> {
        self.0.map(|value| value.thaw(input)).transpose()
    }
}

/// A `u32` count, and then the items. The list grows as they are read, so a count alone gets no memory.
impl<R: Field> Field for Vec<R> {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        (0..u32::read(reader, name)?).map(|_| R::read(reader, name)).collect()
    }

    #[inline(always)]
    fn size(&self) -> usize {
        4 + self.iter().map(R::size).sum::<usize>()
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        (self.len() as u32).fill(room);
        self.iter().for_each(|item| R::fill(item, room));
    }

    fn outline(&self, outline: &mut Outline) {
        outline.within(0, Step::Name("len"), &0u32);
        for (place, item) in self.iter().enumerate() {
            outline.within(1, Step::Member(Some(place)), item);
        }
    }
}

impl<L, R: Record<L>> Record<Vec<L>> for Vec<R> {
    fn freeze(live: &Vec<L>, out: &mut Output) -> Self {
        live.iter().map(|item| R::freeze(item, out)).collect()
    }

    fn thaw(self, input: &mut Input) -> Verdict<Vec<L>> {
        self.into_iter().map(|item| item.thaw(input)).collect()
    }
}

impl<L, R: Record<L>> Record<Arc<[L]>> for Vec<R> {
    fn freeze(live: &Arc<[L]>, out: &mut Output) -> Self {
        live.iter().map(|item| R::freeze(item, out)).collect()
    }

    fn thaw(self, input: &mut Input) -> Verdict<Arc<[L]>> {
        self.into_iter().map(|item| item.thaw(input)).collect()
    }
}

/// Writes what a `Vec<R>` would, with no copy of the items.
pub(super) fn store_list<L, R: Record<L>>(items: &[L], out: &mut Output) {
    out.bytes.put(items.len() as u32);
    items.iter().for_each(|item| R::store(item, out));
}

/// [`store_list`] with a row for each item, which are sorted by their `slots`.
pub(super) fn store_rows<L, R: Record<L>>(
    list: (u8, &'static str),
    items: &[L],
    slots: impl Fn(&L) -> [u32; 2],
    out: &mut Output,
) {
    u32::store(
        &(items.len() as u32),
        out.row(Key::Listed { list, slots: None, repeat: 0 }).label("len"),
    );
    for (item, repeat) in
        items.chunk_by(|a, b| slots(a) == slots(b)).flat_map(|run| run.iter().zip(0..))
    {
        R::store(item, out.row(Key::Listed { list, slots: Some(slots(item)), repeat }));
    }
}

/// Reads what either of those wrote.
pub(super) fn load_list<L, R: Record<L>>(input: &mut Input, name: &str) -> Verdict<Vec<L>> {
    (0..u32::read(&mut input.reader, name)?).map(|_| R::load(input, name)).collect()
}

/// A record whose live value is checked as if the caller had typed it.
#[derive(Default)]
pub(super) struct Valid<R>(R);

impl<R: Field> Field for Valid<R> {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        R::read(reader, name).map(Self)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.0.size()
    }

    #[inline(always)]
    fn fill(&self, room: &mut &mut [u8]) {
        self.0.fill(room);
    }

    fn outline(&self, outline: &mut Outline) {
        self.0.outline(outline);
    }
}

impl<L: Check, R: Record<L>> Record<Checked<L>> for Valid<R> {
    fn freeze(live: &Checked<L>, out: &mut Output) -> Self {
        Self(R::freeze(live, out))
    }

    fn thaw(self, input: &mut Input) -> Verdict<Checked<L>> {
        self.0.thaw(input)?.checked()
    }
}
