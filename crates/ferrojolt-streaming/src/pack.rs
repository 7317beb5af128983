//! A level on disk: a head, an index, and one cooked shape for each tile. `docs/streaming.md`
//! specifies the bytes.

use crate::error::PackError;
use crate::limits::{MAX_COORDINATE, MAX_TILE_BYTES, MAX_TILES};
use crate::space::Region;
use ferrojolt::glam::DVec3;
use ferrojolt::math::{Aabb, Vec3};
use ferrojolt::{BinaryStateError, FileHead, Shape};
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

const VERSION: u32 = 1;
const ENTRY_SIZE: usize = 68;
/// How far a shape may pass the bounds in the index, in metres: a later release may round them otherwise.
const BOUNDS_SLACK: f32 = 0.01;

/// What a pack's index says of one tile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// Where the origin of its shape lies in the level.
    pub origin: DVec3,
    /// The bounds of its shape, from that origin.
    pub bounds: Aabb<Vec3>,
    /// Where its cooked shape starts in the file.
    pub offset: u64,
    /// The size of its cooked shape in bytes.
    pub length: u32,
    /// That of its cooked shape, which binds the shape to this entry.
    checksum: u64,
}

impl Tile {
    pub(crate) fn region(&self) -> Region {
        Region { min: self.bounds.min.as_dvec3(), max: self.bounds.max.as_dvec3() }
            .moved(self.origin)
    }

    fn write(&self, index: &mut Vec<u8>) {
        index.extend(self.origin.to_array().map(f64::to_le_bytes).as_flattened());
        for corner in [self.bounds.min, self.bounds.max] {
            index.extend(corner.to_array().map(f32::to_le_bytes).as_flattened());
        }
        index.extend(self.offset.to_le_bytes());
        index.extend(self.length.to_le_bytes());
        index.extend(self.checksum.to_le_bytes());
    }

    fn read(entry: &[u8; ENTRY_SIZE]) -> Self {
        fn field<const N: usize>(entry: &[u8], at: usize) -> [u8; N] {
            std::array::from_fn(|byte| entry[at + byte])
        }
        let corner =
            |at: usize| [at, at + 4, at + 8].map(|at| f32::from_le_bytes(field(entry, at))).into();
        Self {
            origin: [0, 8, 16].map(|at| f64::from_le_bytes(field(entry, at))).into(),
            bounds: Aabb::new(corner(24), corner(36)),
            offset: u64::from_le_bytes(field(entry, 48)),
            length: u32::from_le_bytes(field(entry, 56)),
            checksum: u64::from_le_bytes(field(entry, 60)),
        }
    }

    /// Returns where the tile ends. Tiles may not share bytes, so a small file cannot be much work.
    fn check(&self, number: usize, earliest: u64) -> Result<u64, PackError> {
        let Self { origin, bounds: Aabb { min, max }, offset, length, .. } = *self;
        let refuse = |what| Err(PackError::Index { cause: format!("tile {number}: {what}") });
        // A shape stays within the limit of its centre of mass, and that within the limit of its origin.
        let reach = 2.0 * f64::from(ferrojolt::limits::MAX_SHAPE_EXTENT);
        if !(Region { min: min.as_dvec3(), max: max.as_dvec3() }).is_within(reach) {
            return refuse(format!(
                "bounds are {min} to {max}, must be in order and within {reach} m"
            ));
        }
        if !self.region().is_within(MAX_COORDINATE) {
            return refuse(format!("origin is {origin}, must be within {MAX_COORDINATE} m"));
        }
        if length > MAX_TILE_BYTES {
            return refuse(format!("length is {length}, must be at most {MAX_TILE_BYTES} bytes"));
        }
        match offset.checked_add(length.into()) {
            Some(end) if offset >= earliest => Ok(end),
            _ => refuse(format!("offset is {offset}, must be at least {earliest} and in a file")),
        }
    }
}

fn index_size(tiles: u64) -> Result<usize, PackError> {
    if tiles > MAX_TILES as u64 {
        let cause = format!("the number of tiles is {tiles}, must be at most {MAX_TILES}");
        return Err(PackError::Index { cause });
    }
    Ok(FileHead::SIZE + tiles as usize * ENTRY_SIZE)
}

trait Storage: Read + Seek + Send {}
impl<T: Read + Seek + Send> Storage for T {}

/// An open pack: its index is in memory, and a tile is read when it is asked for.
///
/// Cloning is cheap. Any bytes are safe to open and load.
#[derive(Clone)]
pub struct Pack(Arc<Shared>);

struct Shared {
    storage: Mutex<Box<dyn Storage>>,
    path: Option<PathBuf>,
    head: FileHead,
    tiles: Box<[Tile]>,
}

impl Pack {
    /// The first eight bytes of a pack.
    pub const MAGIC: [u8; 8] = *b"FJPACK\0\0";

    /// Opens a file, and reads and checks its index. The file stays open.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PackError> {
        let path = path.as_ref();
        Self::read(File::open(path)?, Some(std::path::absolute(path)?))
    }

    /// [`open`](Self::open) for a pack in memory or in an archive. It starts at offset 0 of `reader`.
    pub fn from_reader(reader: impl Read + Seek + Send + 'static) -> Result<Self, PackError> {
        Self::read(reader, None)
    }

    fn read(mut reader: impl Storage + 'static, path: Option<PathBuf>) -> Result<Self, PackError> {
        let mut index = read_up_to(&mut reader, 0, FileHead::SIZE)?;
        if !index.starts_with(&Self::MAGIC) {
            return Err(BinaryStateError::NotBinaryState.into());
        }
        let head = FileHead::read(&index)?;
        if head.format_version == VERSION {
            let size = index_size(head.payload_length.div_ceil(ENTRY_SIZE as u64))?;
            index = read_up_to(&mut reader, 0, size)?;
        }
        // The length was rounded up to whole entries, so a part of one is refused here.
        let (entries, []) = FileHead::payload(Self::MAGIC, VERSION, &index)?.as_chunks() else {
            return Err(BinaryStateError::Truncated.into());
        };
        let tiles: Box<[Tile]> = entries.iter().map(Tile::read).collect();
        (tiles.iter().enumerate()).try_fold(index.len() as u64, |earliest, (number, tile)| {
            tile.check(number, earliest)
        })?;
        Ok(Self(Arc::new(Shared { storage: Mutex::new(Box::new(reader)), path, head, tiles })))
    }

    /// Goes over to the file that is now at its path, if that has the same index.
    pub(crate) fn reopen(&self) {
        let Some(Ok(mut file)) = self.0.path.as_ref().map(File::open) else { return };
        let Ok(head) = read_up_to(&mut file, 0, FileHead::SIZE) else { return };
        if FileHead::read(&head).is_ok_and(|head| head.checksum == self.0.head.checksum) {
            *self.0.storage.lock().unwrap_or_else(PoisonError::into_inner) = Box::new(file);
        }
    }

    /// The head of the file.
    pub fn head(&self) -> FileHead {
        self.0.head
    }

    /// The index. A tile's number is its place here.
    pub fn tiles(&self) -> &[Tile] {
        &self.0.tiles
    }

    /// Reads a tile, and validates it as [`Shape::restore_binary_state`] does and against the index.
    pub fn load(&self, number: usize) -> Result<Shape, PackError> {
        let refuse = |cause: String| PackError::Tile { number, cause };
        let count = self.tiles().len();
        let tile = self.tiles().get(number).ok_or_else(|| refuse(format!("there are {count}")))?;
        // Every read seeks first, so a reader that panicked has left nothing to repair.
        let mut storage = self.0.storage.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = read_up_to(&mut *storage, tile.offset, tile.length as usize);
        drop(storage);

        let bytes = bytes.map_err(|error| refuse(error.to_string()))?;
        if bytes.len() < tile.length as usize {
            return Err(refuse("it is missing, because the file is cut short".into()));
        }
        let shape =
            Shape::restore_binary_state(&bytes).map_err(|error| refuse(error.to_string()))?;
        let Aabb { min, max } = shape.bounds();
        if FileHead::read(&bytes)?.checksum != tile.checksum {
            Err(refuse("it is not the shape that the index names".into()))
        } else if (tile.bounds.min - min).max(max - tile.bounds.max).max_element() > BOUNDS_SLACK {
            Err(refuse("it reaches beyond its bounds in the index".into()))
        } else {
            Ok(shape)
        }
    }
}

/// Allocates no more than the file holds.
fn read_up_to(from: &mut (impl Read + Seek), at: u64, size: usize) -> std::io::Result<Vec<u8>> {
    let left = from.seek(SeekFrom::End(0))?.saturating_sub(at);
    let mut bytes = vec![0; left.min(size as u64) as usize];
    if !bytes.is_empty() {
        from.seek(SeekFrom::Start(at))?;
        from.read_exact(&mut bytes)?;
    }
    Ok(bytes)
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack").field("tiles", &self.tiles().len()).finish_non_exhaustive()
    }
}

/// Writes a [`Pack`] tile by tile, so that a generated level never has to be in memory whole.
///
/// ```
/// use ferrojolt::{Shape, glam::{DVec3, Vec3}};
/// use ferrojolt_streaming::{Pack, PackWriter};
///
/// let slab = Shape::new_box(Vec3::new(50.0, 1.0, 50.0))?;
/// let mut writer = PackWriter::new(std::io::Cursor::new(Vec::new()), 100)?;
/// for x in 0..100 {
///     writer.add(&slab, DVec3::X * 100.0 * f64::from(x))?;
/// }
/// let pack = Pack::from_reader(writer.finish()?)?;
/// assert_eq!(pack.load(99)?.bounds(), slab.bounds());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct PackWriter<W> {
    out: W,
    index: Vec<u8>,
    capacity: usize,
    end: u64,
}

impl<W: Write + Seek> PackWriter<W> {
    /// Starts a pack of at most `capacity` tiles at offset 0 of `out`, and sets aside room for their index.
    pub fn new(mut out: W, capacity: usize) -> Result<Self, PackError> {
        let end = index_size(capacity as u64)? as u64;
        out.seek(SeekFrom::Start(end))?;
        Ok(Self { out, index: Vec::new(), capacity, end })
    }

    /// Adds a tile whose shape has its origin at `origin` in the level.
    ///
    /// Whole metres are best: they stay exact in a single-precision world, so tiles meet without gaps.
    /// After an error the tile is left out, and the writer can go on.
    pub fn add(&mut self, shape: &Shape, origin: DVec3) -> Result<(), PackError> {
        let number = self.index.len() / ENTRY_SIZE;
        if number == self.capacity {
            let cause = format!("the writer was made for {number} tiles");
            return Err(PackError::Index { cause });
        }
        let refuse = |error| PackError::Tile { number, cause: format!("{error}") };
        let bytes = shape.save_binary_state().map_err(refuse)?;
        let tile = Tile {
            origin,
            bounds: shape.bounds(),
            offset: self.end,
            length: bytes.len().try_into().unwrap_or(u32::MAX),
            checksum: FileHead::read(&bytes)?.checksum,
        };
        let end = tile.check(number, self.end)?;
        // An earlier call may have failed halfway through its tile.
        self.out.seek(SeekFrom::Start(self.end))?;
        self.out.write_all(&bytes)?;
        self.end = end;
        tile.write(&mut self.index);
        Ok(())
    }

    /// Writes the head and the index, without which the file is no pack.
    pub fn finish(mut self) -> Result<W, PackError> {
        self.out.rewind()?;
        self.out.write_all(&FileHead::wrap(Pack::MAGIC, VERSION, &self.index))?;
        self.out.flush()?;
        Ok(self.out)
    }
}
