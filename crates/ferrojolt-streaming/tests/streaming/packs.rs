//! The pack format, reading on demand, and damage.

use crate::*;
use ferrojolt::FileHead;
use ferrojolt_streaming::{Holder, Pack, PackError, StreamError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};
use std::time::Duration;

const ENTRY: usize = 68;
const GOLDEN: &[u8] = include_bytes!("golden-v1.pack");

fn open(bytes: impl Into<Vec<u8>>) -> std::result::Result<Pack, PackError> {
    Pack::from_reader(Cursor::new(bytes.into()))
}

/// Changes the index, and gives it the right checksum again.
fn forged(pack: &[u8], change: impl FnOnce(&mut [u8])) -> Result<Vec<u8>> {
    let end = FileHead::SIZE + FileHead::read(pack)?.payload_length as usize;
    let mut index = pack[FileHead::SIZE..end].to_vec();
    change(&mut index);
    Ok([&FileHead::wrap(Pack::MAGIC, 1, &index), &pack[end..]].concat())
}

#[test]
fn the_golden_pack_loads_and_is_laid_out_as_documented() -> Result {
    let pack = open(GOLDEN)?;
    assert_eq!((&GOLDEN[..8], pack.head().payload_length), (&b"FJPACK\0\0"[..], 2 * ENTRY as u64));
    let origins: Vec<DVec3> = pack.tiles().iter().map(|tile| tile.origin).collect();
    assert_eq!(origins, [DVec3::new(5.0, 0.0, 5.0), DVec3::new(15.0, 1.0, 5.0)]);
    for (number, tile) in pack.tiles().iter().enumerate() {
        let entry = &GOLDEN[FileHead::SIZE + number * ENTRY..][..ENTRY];
        let cooked = &GOLDEN[tile.offset as usize..][..tile.length as usize];
        assert_eq!((&entry[..8], &entry[60..]), (&tile.origin.x.to_le_bytes()[..], &cooked[8..16]));
        let shape = pack.load(number)?;
        assert_eq!((shape.triangles().count(), shape.materials()[0].name()), (2, "road"));
    }
    Ok(())
}

/// Tells which thread reads where.
struct Spy(Cursor<Vec<u8>>, Sender<(ThreadId, u64)>);

impl Read for Spy {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let _ = self.1.send((thread::current().id(), self.0.position()));
        self.0.read(buffer)
    }
}

impl Seek for Spy {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it needs a thread")]
fn tiles_are_read_once_on_demand_and_those_ahead_in_the_background() -> Result {
    let (sender, reads) = channel();
    let pack = Pack::from_reader(Spy(Cursor::new(road_pack(100)?), sender))?;
    let mut game = Game::new(StreamSettings::default().prefetch_margin(10.0))?;
    game.level.insert_pack(&pack, &BodySettings::new_static())?;
    game.run(1)?;
    assert!(reads.try_iter().all(|(_, offset)| offset == 0), "only the index is read at first");

    let camera = game.level.add_point(at(500.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    let mut seen = Vec::new();
    for _ in 0..3 {
        let (thread, offset) = reads.recv_timeout(Duration::from_secs(60))?;
        seen.push((
            pack.tiles().iter().position(|tile| tile.offset == offset),
            thread == thread::current().id(),
        ));
    }
    seen.sort();
    assert_eq!(seen, [(Some(49), false), (Some(50), true), (Some(51), false)]);
    assert_eq!(game.level.stats().in_world, 1);

    game.level.move_point(camera, at(510.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    assert!(game.has_ground(at(510.0, 0.0, 0.0))?);
    assert_eq!(reads.recv_timeout(Duration::from_secs(60))?.1, pack.tiles()[52].offset);
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it needs a temporary folder")]
fn a_damaged_tile_stops_the_step_until_it_is_mended() -> Result {
    let (whole, folder) = (road_pack(100)?, tempfile::tempdir()?);
    let (mut damaged, path) = (whole.clone(), folder.path().join("road.pack"));
    damaged[open(whole.clone())?.tiles()[10].offset as usize + 60] ^= 1;
    std::fs::write(&path, damaged)?;
    let mut game = Game::new(StreamSettings::default())?;
    let tiles = game.level.insert_pack(&Pack::open(&path)?, &BodySettings::new_static())?;
    let ball = game.ball(at(0.0, 0.5, 0.0))?;
    game.world.body_mut(ball)?.set_linear_velocity(Vec3::X * 50.0)?;

    let error = (0..600).find_map(|_| game.level.step(&mut game.world, DT).err());
    let Some(StreamError::Missing(missing)) = &error else {
        return Err(format!("{error:?}").into());
    };
    assert_eq!(
        (missing.len(), missing[0].object, &missing[0].holders[..]),
        (1, tiles[10], &[Holder::Body(ball)][..])
    );
    assert_eq!(missing[0].cause, "tile 10: the file is damaged: its checksum does not match");
    let stopped = game.world.body(ball)?.position();
    assert!(stopped.x < 95.0 && game.level.step(&mut game.world, DT).is_err());
    assert_eq!(game.world.body(ball)?.position(), stopped);

    std::fs::write(&path, whole)?;
    game.level.retry();
    game.run(120)?;
    let end = game.world.body(ball)?.position();
    assert!(end.x > 110.0 && end.y > 0.4, "{end}");
    Ok(())
}

#[test]
fn a_pack_that_is_cut_short_lacks_only_its_last_tile_and_a_stand_in_will_do() -> Result {
    let bytes = road_pack(10)?;
    let mut game = Game::new(StreamSettings::default())?;
    let tiles =
        game.level.insert_pack(&open(&bytes[..bytes.len() - 1])?, &BodySettings::new_static())?;
    game.ball(at(0.0, 0.5, 0.0))?;
    game.run(1)?;
    let ball = game.ball(at(90.0, 0.5, 0.0))?;
    let error = game.run(1).unwrap_err().to_string();
    assert!(error.ends_with("tile 9: it is missing, because the file is cut short"), "{error}");

    game.level.remove(&mut game.world, tiles[9])?;
    game.level.insert(&slab()?, at(90.0, -0.5, 0.0), &BodySettings::new_static())?;
    game.run(30)?;
    assert!(game.world.body(ball)?.position().y > 0.45);
    Ok(())
}

#[test]
fn every_changed_byte_and_every_cut_is_noticed() {
    let loads =
        |bytes: &[u8]| open(bytes).is_ok_and(|pack| (0..2).all(|tile| pack.load(tile).is_ok()));
    for at in 0..GOLDEN.len() {
        let mut changed = GOLDEN.to_vec();
        changed[at] ^= 0x40;
        assert!(!loads(&changed) && !loads(&GOLDEN[..at]), "byte {at}");
    }
}

#[test]
fn a_forged_index_is_refused_with_its_cause() -> Result {
    let second = FileHead::SIZE as u64 + 2 * ENTRY as u64;
    let cases: [(usize, &[u8], &str); 7] = [
        (0, &f64::NAN.to_le_bytes(), "tile 0: origin is"),
        (24, &1e30f32.to_le_bytes(), "tile 0: bounds are"),
        (36, &0f32.to_le_bytes(), "tile 0: it reaches beyond its bounds"),
        (48, &u64::MAX.to_le_bytes(), "tile 0: offset is"),
        (56, &u32::MAX.to_le_bytes(), "tile 0: length is"),
        (60, &[0; 8], "tile 0: it is not the shape that the index names"),
        (ENTRY + 48, &second.to_le_bytes(), "tile 1: offset is"),
    ];
    for (at, value, cause) in cases {
        let bytes = forged(GOLDEN, |index| index[at..][..value.len()].copy_from_slice(value))?;
        let error = open(bytes).and_then(|pack| pack.load(0)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut endless = GOLDEN.to_vec();
    endless[24..32].fill(0xff);
    assert!(open(endless).unwrap_err().to_string().contains("must be at most 4194304"));
    assert!(open(FileHead::wrap(Pack::MAGIC, 1, &[0; ENTRY - 1])).is_err());
    assert!(matches!(
        open(FileHead::wrap(Pack::MAGIC, 2, &[])),
        Err(PackError::Head(BinaryStateError::OtherBuild))
    ));
    Ok(())
}

/// Cut to 32 bits, each would be right.
#[test]
fn a_length_or_an_offset_above_32_bits_is_refused_on_every_target() -> Result {
    let mut long = GOLDEN.to_vec();
    long[24 + 4] = 1;
    assert!(open(long).unwrap_err().to_string().contains("must be at most 4194304"));
    let far = open(forged(GOLDEN, |index| index[ENTRY + 48 + 4] = 1)?)?;
    let error = far.load(1).unwrap_err().to_string();
    assert!(error.ends_with("it is missing, because the file is cut short"), "{error}");
    Ok(())
}

#[test]
fn whatever_a_forged_index_lets_through_can_be_streamed() -> Result {
    let (mut rng, mut opened) = (fastrand::Rng::with_seed(1), 0);
    let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
    for _ in 0..1000 {
        let Ok(pack) = open(forged(GOLDEN, |index| index[rng.usize(..index.len())] = rng.u8(..))?)
        else {
            continue;
        };
        let mut level = Streamer::new(StreamSettings::default())?;
        level.insert_pack(&pack, &BodySettings::new_static())?;
        level.add_point(RVec3::ZERO, 1e5)?;
        match level.step(&mut world, DT) {
            Ok(_) => level.audit(&world)?,
            Err(error) => assert!(matches!(error, StreamError::Missing(_))),
        }
        level.unload_all(&mut world);
        opened += 1;
    }
    assert!(opened > 500 && world.body_count() == 0);
    Ok(())
}

#[test]
fn a_writer_keeps_to_its_capacity_and_may_leave_some_unused() -> Result {
    let mut writer = PackWriter::new(Cursor::new(Vec::new()), 1)?;
    assert!(writer.add(&slab()?, DVec3::INFINITY).is_err());
    writer.add(&slab()?, DVec3::X * 9e7)?;
    assert!(writer.add(&slab()?, DVec3::ZERO).is_err());
    assert_eq!(Pack::from_reader(writer.finish()?)?.load(0)?.kind(), ShapeKind::Box);
    assert!(
        Pack::from_reader(PackWriter::new(Cursor::new(Vec::new()), 9)?.finish()?)?
            .tiles()
            .is_empty()
    );
    Ok(())
}

#[test]
fn invalid_settings_are_refused_at_insertion() -> Result {
    let mut level = Streamer::new(StreamSettings::default())?;
    let settings = BodySettings::new_static().friction(f32::NAN);
    for outcome in [
        level.insert(&slab()?, RVec3::ZERO, &settings).map(drop),
        level.insert_pack(&open(GOLDEN)?, &settings).map(drop),
    ] {
        assert!(
            matches!(&outcome, Err(StreamError::InvalidValue(value)) if value.field() == "friction"),
            "{outcome:?}"
        );
    }
    assert_eq!(level.stats().objects, 0);
    // Their pose and motion type do not count.
    level.insert(&slab()?, RVec3::ZERO, &BodySettings::new_dynamic().position(RVec3::NAN))?;
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it needs a temporary folder")]
fn retry_finds_a_file_that_was_renamed_into_place_unless_it_is_another_pack() -> Result {
    let (whole, folder) = (road_pack(10)?, tempfile::tempdir()?);
    let [path, new] = ["road.pack", "new.pack"].map(|name| folder.path().join(name));
    std::fs::write(&path, &whole[..whole.len() - 1])?;
    let (mut game, pack) = (Game::new(StreamSettings::default())?, Pack::open(&path)?);
    game.level.insert_pack(&pack, &BodySettings::new_static())?;
    game.ball(at(90.0, 0.5, 0.0))?;
    assert!(game.run(1).is_err());
    for (bytes, mends) in [(road_pack(3)?, false), (whole, true)] {
        std::fs::write(&new, bytes)?;
        std::fs::rename(&new, &path)?;
        game.level.retry();
        assert_eq!(game.run(1).is_ok(), mends);
        pack.load(0)?;
    }
    Ok(())
}

/// Fails once, when it has taken this many bytes.
struct Faltering(Cursor<Vec<u8>>, Option<usize>);

impl Write for Faltering {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.1.take_if(|left| *left == 0).is_some() {
            return Err(std::io::ErrorKind::StorageFull.into());
        }
        let count = bytes.len().min(self.1.unwrap_or(usize::MAX));
        self.1 = self.1.map(|left| left - count);
        self.0.write(&bytes[..count])
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Seek for Faltering {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_write_that_fails_halfway_spoils_no_later_tile() -> Result {
    let mut writer = PackWriter::new(Faltering(Cursor::default(), Some(10)), 2)?;
    assert!(matches!(writer.add(&slab()?, DVec3::ZERO), Err(PackError::Io(_))));
    writer.add(&slab()?, DVec3::X)?;
    let pack = Pack::from_reader(writer.finish()?.0)?;
    assert_eq!((pack.tiles().len(), pack.load(0)?.kind()), (1, ShapeKind::Box));
    Ok(())
}
