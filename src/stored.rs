//! The head that every stored file begins with, and reading and writing what follows it.
//!
//! `docs/shape-cooking.md` specifies the bytes.

use crate::check::{self, Verdict};
use crate::error::{BinaryStateError, InvalidValue};
use glam::{Quat, Vec3};
use std::fmt::Display;
use twox_hash::XxHash3_64;

const CHECKSUM_AT: usize = 8;
const VERSION_AT: usize = 16;
const BYTE_ORDER_AT: usize = 20;
const LENGTH_AT: usize = 24;
const BUILD_AT: usize = 32;
const HEAD_SIZE: usize = 48;

const BYTE_ORDER_MARK: u32 = 0x0102_0304;
const JOLT_VERSION: [u8; 4] = [5, 6, 0, 0];

/// What every stored file begins with: a cooked shape, a snapshot or a streaming pack.
///
/// ```
/// # use ferrojolt::prelude::*;
/// use ferrojolt::FileHead;
/// let file = Shape::new_sphere(0.5)?.save_binary_state()?;
/// let head = FileHead::read(&file)?;
/// assert_eq!((&head.magic, head.format_version), (b"FJSHAPE\0", 1));
/// assert_eq!(head.payload_length, (file.len() - FileHead::SIZE) as u64);
///
/// let own = FileHead::wrap(*b"MYLEVEL\0", 1, b"payload");
/// assert_eq!(FileHead::payload(*b"MYLEVEL\0", 1, &own)?, b"payload");
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileHead {
    /// Tells the kind of file.
    pub magic: [u8; 8],
    /// XXH3-64 of the rest of the head and the payload.
    pub checksum: u64,
    /// The version of this kind's format.
    pub format_version: u32,
    /// How many bytes after the head the checksum covers.
    pub payload_length: u64,
    /// Major, minor and patch version of the Jolt that wrote the file.
    pub jolt_version: [u8; 3],
    /// The version of the C shim that wrote the file.
    pub shim_version: u32,
    /// Whether the writer had the feature `double-precision`.
    pub double_precision: bool,
    /// Whether the writer had the feature `cross-platform-deterministic`.
    pub cross_platform_deterministic: bool,
}

impl FileHead {
    /// The length of a head in bytes.
    pub const SIZE: usize = HEAD_SIZE;

    /// The head at the start of `file`, whatever its kind and version. Nothing else is checked.
    pub fn read(file: &[u8]) -> Result<Self, BinaryStateError> {
        let head = file.get(..HEAD_SIZE).ok_or(BinaryStateError::Truncated)?;
        if u32::read(&head[BYTE_ORDER_AT..]) != BYTE_ORDER_MARK {
            return Err(BinaryStateError::OtherBuild);
        }
        Ok(Self {
            magic: Plain::read(head),
            checksum: Plain::read(&head[CHECKSUM_AT..]),
            format_version: Plain::read(&head[VERSION_AT..]),
            payload_length: Plain::read(&head[LENGTH_AT..]),
            jolt_version: Plain::read(&head[BUILD_AT..]),
            shim_version: Plain::read(&head[BUILD_AT + 4..]),
            double_precision: Plain::read(&head[BUILD_AT + 8..]),
            cross_platform_deterministic: Plain::read(&head[BUILD_AT + 9..]),
        })
    }

    /// `payload` behind a head that names this build, for a kind of file defined in another crate.
    pub fn wrap(magic: [u8; 8], format_version: u32, payload: &[u8]) -> Vec<u8> {
        let format = Format { magic, version: format_version };
        let mut file = format.begin(crate::ffi::SHIM_VERSION, payload.len());
        file.extend_from_slice(payload);
        format.finish(file)
    }

    /// What was [wrapped](Self::wrap), if magic, version, length and checksum are right.
    pub fn payload(
        magic: [u8; 8],
        format_version: u32,
        file: &[u8],
    ) -> Result<&[u8], BinaryStateError> {
        Ok(Format { magic, version: format_version }.open(file)?.0)
    }
}

/// One kind of file.
pub(crate) struct Format {
    pub magic: [u8; 8],
    pub version: u32,
}

impl Format {
    /// Starts a file with room for a payload of about `capacity` bytes.
    pub fn begin(&self, shim_version: u32, capacity: usize) -> Vec<u8> {
        let mut file = Vec::with_capacity(HEAD_SIZE + capacity);
        file.put(self.magic).put(0u64).put(self.version).put(BYTE_ORDER_MARK).put(0u64);
        file.put(JOLT_VERSION).put(shim_version);
        file.put(cfg!(feature = "double-precision"));
        file.put(cfg!(feature = "cross-platform-deterministic"));
        file.resize(HEAD_SIZE, 0);
        file
    }

    /// Fills in the length and the checksum.
    pub fn finish(&self, mut file: Vec<u8>) -> Vec<u8> {
        let length = (file.len() - HEAD_SIZE) as u64;
        file[LENGTH_AT..][..8].copy_from_slice(&length.to_le_bytes());
        let checksum = XxHash3_64::oneshot(&file[VERSION_AT..]);
        file[CHECKSUM_AT..][..8].copy_from_slice(&checksum.to_le_bytes());
        file
    }

    /// Checks the head and returns the payload.
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<Reader<'a>, BinaryStateError> {
        if !self.magic.starts_with(&file[..file.len().min(self.magic.len())]) {
            return Err(BinaryStateError::NotBinaryState);
        }
        let (head, payload) =
            file.split_at_checked(HEAD_SIZE).ok_or(BinaryStateError::Truncated)?;
        if (u32::read(&head[VERSION_AT..]), u32::read(&head[BYTE_ORDER_AT..]))
            != (self.version, BYTE_ORDER_MARK)
        {
            return Err(BinaryStateError::OtherBuild);
        }
        match (payload.len() as u64).checked_sub(u64::read(&head[LENGTH_AT..])) {
            None => Err(BinaryStateError::Truncated),
            Some(extra @ 1..) => {
                Err(BinaryStateError::Malformed(format!("{extra} bytes follow the payload")))
            }
            _ if XxHash3_64::oneshot(&file[VERSION_AT..]) != u64::read(&head[CHECKSUM_AT..]) => {
                Err(BinaryStateError::Corrupt)
            }
            _ => Ok(Reader(payload)),
        }
    }
}

/// A value of fixed size for which any bytes will do. Little-endian, without padding.
pub(crate) trait Plain: Copy {
    const SIZE: usize;
    /// Reads from the start of `bytes`, which must be long enough.
    fn read(bytes: &[u8]) -> Self;
    fn write(self, out: &mut Vec<u8>);
}

macro_rules! plain_numbers {
    ($($number:ty),*) => {$(
        impl Plain for $number {
            const SIZE: usize = size_of::<Self>();
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                let mut own = [0; size_of::<Self>()];
                own.copy_from_slice(&bytes[..Self::SIZE]);
                Self::from_le_bytes(own)
            }
            #[inline]
            fn write(self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
plain_numbers!(u8, u16, u32, u64, f32, f64);

impl<T: Plain, const N: usize> Plain for [T; N] {
    const SIZE: usize = N * T::SIZE;
    #[inline]
    fn read(bytes: &[u8]) -> Self {
        let bytes = &bytes[..Self::SIZE];
        std::array::from_fn(|index| T::read(&bytes[index * T::SIZE..]))
    }
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        self.into_iter().for_each(|item| item.write(out));
    }
}

/// Stores a type as another, given the conversions from and to it.
macro_rules! plain_as {
    ($($kind:ty as $stored:ty: $from:expr, $to:expr;)*) => {$(
        impl Plain for $kind {
            const SIZE: usize = <$stored>::SIZE;
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                $from(<$stored>::read(bytes))
            }
            #[inline]
            fn write(self, out: &mut Vec<u8>) {
                let stored: $stored = $to(self);
                stored.write(out);
            }
        }
    )*};
}

plain_as! {
    bool as u8: |byte| byte != 0, u8::from;
    Vec3 as [f32; 3]: Vec3::from_array, Into::into;
    Quat as [f32; 4]: Quat::from_array, Into::into;
}

pub(crate) trait Put {
    fn put(&mut self, value: impl Plain) -> &mut Self;
    /// A `u32` count, then the items.
    fn put_list<T: Plain>(&mut self, items: impl IntoIterator<Item = T>) -> &mut Self;
    /// A `u32` length, then the bytes.
    fn put_bytes(&mut self, bytes: &[u8]) -> &mut Self;
}

impl Put for Vec<u8> {
    #[inline]
    fn put(&mut self, value: impl Plain) -> &mut Self {
        value.write(self);
        self
    }

    fn put_list<T: Plain>(&mut self, items: impl IntoIterator<Item = T>) -> &mut Self {
        let start = self.put(0u32).len();
        items.into_iter().for_each(|item| item.write(self));
        let count = ((self.len() - start) / T::SIZE) as u32;
        self[start - 4..start].copy_from_slice(&count.to_le_bytes());
        self
    }

    fn put_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.put(bytes.len() as u32).extend_from_slice(bytes);
        self
    }
}

/// Bytes still to be read. A count is checked against them before anything is allocated for it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, field: impl Display, size: u64) -> Verdict<&'a [u8]> {
        let left = self.0.len();
        let taken = usize::try_from(size).ok().and_then(|size| self.0.split_off(..size));
        taken.ok_or_else(|| {
            let rule = format_args!("at most the {left} bytes that are left");
            InvalidValue::new(format_args!("the size of {field}"), size, rule)
        })
    }

    pub fn get<T: Plain>(&mut self, field: impl Display) -> Verdict<T> {
        self.take(field, T::SIZE as u64).map(T::read)
    }

    pub fn list<T: Plain>(
        &mut self,
        field: &str,
    ) -> Verdict<impl ExactSizeIterator<Item = T> + Clone + use<'a, T>> {
        let count: u32 = self.get(field)?;
        Ok(self.take(field, u64::from(count) * T::SIZE as u64)?.chunks_exact(T::SIZE).map(T::read))
    }

    pub fn bytes(&mut self, field: &str) -> Verdict<&'a [u8]> {
        let size: u32 = self.get(field)?;
        self.take(field, size.into())
    }

    pub fn end(self) -> Verdict {
        check::require(self.0.is_empty(), "the number of bytes left over", self.0.len(), 0)
    }
}
