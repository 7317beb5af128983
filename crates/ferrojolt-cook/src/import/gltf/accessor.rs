//! Typed views of buffers. All bounds are checked when one is opened.

use super::buffers::Buffers;
use super::meshopt;
use super::schema::{Accessor, Document, get};
use crate::error::{Result, bail, fault, quote};
use crate::limits::{MAX_FILE_BYTES, MAX_INFLATION, at_most};
use std::cell::{Cell, OnceCell};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("the component type {code} is unknown"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8], normalized: bool) -> f64 {
        let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        let value: f64 = match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(two()).into(),
            Self::U16 => u16::from_le_bytes(two()).into(),
            Self::U32 => u32::from_le_bytes(four()).into(),
            Self::F32 => return f32::from_le_bytes(four()).into(),
        };
        if normalized { (value / self.one()).max(-1.0) } else { value }
    }

    /// What stands for 1 if it is normalised.
    fn one(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }
}

/// The stored value that stands for 1.
pub(super) fn unit_of(accessor: &Accessor) -> Result<f64> {
    Ok(if accessor.normalized { Component::of(accessor.component_type)?.one() } else { 1.0 })
}

/// Elements in a buffer view.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Strided<'a> {
    fn get(self, element: usize) -> &'a [u8] {
        &self.bytes[element * self.stride..]
    }
}

pub(super) struct Values<'a> {
    pub count: usize,
    component: Component,
    normalized: bool,
    /// Without it, the elements are zero.
    base: Option<Strided<'a>>,
    /// The elements that are replaced, ascending, and what replaces them.
    sparse: Option<(Vec<usize>, Strided<'a>)>,
}

impl Values<'_> {
    /// `element` must be below the count, and `N` that of the accessor's type.
    pub fn get<const N: usize>(&self, element: usize) -> [f64; N] {
        let patch = self.sparse.as_ref().and_then(|(elements, values)| {
            Some(values.get(elements.binary_search(&element).ok()?))
        });
        let Some(bytes) = patch.or_else(|| Some(self.base?.get(element))) else { return [0.0; N] };
        std::array::from_fn(|at| {
            self.component.read(&bytes[at * self.component.size()..], self.normalized)
        })
    }

    pub fn holds_indices(&self) -> bool {
        !self.normalized
            && matches!(self.component, Component::U8 | Component::U16 | Component::U32)
    }
}

pub(super) struct Accessors<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    opened: Vec<OnceCell<Values<'a>>>,
    /// Of those opened. Any number of them may share one long list.
    sparse_indices: Cell<usize>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Self {
        Self {
            document,
            buffers,
            opened: document.accessors.iter().map(|_| OnceCell::new()).collect(),
            sparse_indices: Cell::new(0),
        }
    }

    /// An accessor whose elements have `width` components.
    pub fn get(&self, index: usize, width: usize) -> Result<&Values<'a>> {
        let kind = &get(&self.document.accessors, "accessor", index)?.kind;
        let wanted = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        if kind != *wanted {
            bail!("accessor {index} has the type {}, must have {wanted}", quote(kind.as_bytes()));
        }
        if let Some(values) = self.opened[index].get() {
            return Ok(values);
        }
        let values = self
            .open(index, width)
            .map_err(|error| error.within(format_args!("accessor {index}")))?;
        Ok(self.opened[index].get_or_init(|| values))
    }

    fn open(&self, index: usize, width: usize) -> Result<Values<'a>> {
        let accessor = &self.document.accessors[index];
        let (component, count) = (Component::of(accessor.component_type)?, accessor.count);
        let size = width * component.size();
        let base =
            accessor.buffer_view.map(|view| self.view(view, accessor.byte_offset, count, size));
        let mut values = Values {
            count,
            component,
            normalized: accessor.normalized,
            base: base.transpose()?,
            sparse: None,
        };

        if let Some(sparse) = &accessor.sparse {
            let (indices, kind) = (&sparse.indices, Component::of(sparse.indices.component_type)?);
            let indices =
                self.view(indices.buffer_view, indices.byte_offset, sparse.count, kind.size())?;
            self.sparse_indices.update(|sum| sum + sparse.count);
            if self.sparse_indices.get() > self.buffers.total_size.get() {
                bail!("all sparse counts together must be at most the size of the model's files");
            }
            let elements: Vec<usize> =
                (0..sparse.count).map(|at| kind.read(indices.get(at), false) as usize).collect();
            if !elements.iter().chain([&count]).is_sorted_by(|a, b| a < b) {
                bail!("its sparse indices must rise, and stay below {count}");
            }
            let patch = self.view(
                sparse.values.buffer_view,
                sparse.values.byte_offset,
                sparse.count,
                size,
            )?;
            values.sparse = Some((elements, patch));
        }
        if accessor.buffer_view.is_none()
            && count > self.buffers.total_size.get() + self.buffers.unpacked_size.get()
        {
            bail!("its count is {count}, must be at most the size of the model's files");
        }
        Ok(values)
    }

    pub fn view_bytes(&self, index: usize) -> Result<&'a [u8]> {
        let view = get(&self.document.buffer_views, "buffer view", index)?;
        let slice = |number, start, length| {
            let buffer = self.buffers.get(number)?;
            buffer.get(start..).and_then(|rest: &[u8]| rest.get(..length)).ok_or_else(|| {
                let size = buffer.len();
                fault!("buffer {number} is cut short: it has {size} bytes, and view {index} takes {length} from {start}")
            })
        };
        let Some(packed) = &view.extensions.meshopt else {
            return slice(view.buffer, view.byte_offset, view.byte_length);
        };
        if let Some(bytes) = self.buffers.unpacked[index].get() {
            return Ok(bytes);
        }
        let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
        let size = &self.buffers.unpacked_size;
        size.update(|sum| sum.saturating_add(packed.count.saturating_mul(packed.byte_stride)));
        let limit = (self.buffers.total_size.get() as u64 * MAX_INFLATION).min(MAX_FILE_BYTES);
        at_most("bytes that views unpack to", size.get(), limit)?;
        let bytes = meshopt::decode(packed, bytes)
            .map_err(|error| error.within(format_args!("view {index}")))?;
        Ok(self.buffers.unpacked[index].get_or_init(|| bytes))
    }

    fn view(&self, index: usize, offset: usize, count: usize, size: usize) -> Result<Strided<'a>> {
        let bytes = self.view_bytes(index)?;
        let (view, length) = (&self.document.buffer_views[index], bytes.len());
        let stride = view.byte_stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            bail!("the stride of view {index} is {stride}, must be at least {size}");
        }
        let needed =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        match bytes.get(offset..).and_then(|rest| rest.get(..needed)) {
            Some(bytes) => Ok(Strided { bytes, stride }),
            None => bail!(
                "{count} elements from byte {offset} do not fit the {length} bytes of view {index}"
            ),
        }
    }
}
