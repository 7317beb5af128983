//! `ferrojolt info`, `ferrojolt verify` and `ferrojolt diff`.

use crate::failure::{Result, about};
use crate::output::{self, complain, count, say};
use ferrojolt::glam::{Quat, Vec3};
use ferrojolt::{BinaryStateError, FileHead, Shape, ShapeError, ShapeKind, Snapshot};
use ferrojolt_cli::limits::MAX_FILE_BYTES;
use ferrojolt_streaming::Pack;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The parts, tiles or differences that are listed without `--all`.
const SHORT_LIST: usize = 50;

pub enum Stored {
    Shape(Shape),
    Pack(Pack),
    Snapshot(Box<Snapshot>),
}

impl Stored {
    pub fn open(path: &Path) -> Result<(FileHead, Self)> {
        Ok(Self::read(path).map_err(about(path))?)
    }

    fn read(path: &Path) -> Result<(FileHead, Self)> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err("this is not a regular file".into());
        }
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file).take(FileHead::SIZE as u64).read_to_end(&mut bytes)?;
        if bytes.starts_with(&Pack::MAGIC) {
            let pack = Pack::from_reader(file)?;
            return Ok((pack.head(), Self::Pack(pack)));
        } else if metadata.len() > MAX_FILE_BYTES {
            return Err(format!(
                "the size is {}, must be at most {MAX_FILE_BYTES} bytes",
                metadata.len()
            )
            .into());
        }
        file.read_to_end(&mut bytes)?;
        let stored = match Shape::restore_binary_state(&bytes) {
            Err(ShapeError::BinaryState(BinaryStateError::NotBinaryState)) => {
                match Snapshot::from_bytes(&bytes) {
                    Err(BinaryStateError::NotBinaryState) => {
                        return Err("this is no cooked shape, pack or snapshot".into());
                    }
                    snapshot => Self::Snapshot(snapshot?.into()),
                }
            }
            shape => Self::Shape(shape?),
        };
        Ok((FileHead::read(&bytes)?, stored))
    }
}

pub fn verify(files: &[PathBuf]) -> Result<()> {
    let mut failed = 0;
    for path in files {
        let faults: Vec<String> = match Stored::open(path) {
            Ok((_, Stored::Pack(pack))) => {
                let damaged = (0..pack.tiles().len()).filter_map(|tile| pack.load(tile).err());
                damaged.map(about(path)).collect()
            }
            Ok(_) => Vec::new(),
            Err(error) => vec![error.to_string()],
        };
        faults.iter().for_each(|fault| complain("error", fault));
        match faults.len() {
            0 => say(about(path)("ok")),
            _ => failed += 1,
        }
    }
    match failed {
        0 => Ok(()),
        _ => Err(format!("{failed} of {} did not load", count(files.len() as u64, "file")).into()),
    }
}

pub fn diff(paths: [&Path; 2], all: bool) -> Result<()> {
    let [first, second] = paths.map(|path| match Stored::open(path)? {
        (_, Stored::Snapshot(snapshot)) => Ok(snapshot),
        _ => Result::Err(about(path)("this is no snapshot").into()),
    });
    let differences = first?.diff(&*second?);
    if differences.is_empty() {
        say("the snapshots are alike");
        return Ok(());
    }
    let shown = if all { usize::MAX } else { SHORT_LIST };
    differences.iter().take(shown).for_each(say);
    if differences.len() > shown {
        say("... --all lists the rest");
    }
    Err(format!("the snapshots differ in {}", count(differences.len() as u64, "field")).into())
}

pub fn info(path: &Path, all: bool) -> Result<()> {
    let (head, stored) = Stored::open(path)?;
    let kind = match stored {
        Stored::Shape(_) => "cooked shape",
        Stored::Pack(_) => "streaming pack",
        Stored::Snapshot(_) => "snapshot",
    };
    let [major, minor, patch] = head.jolt_version;
    let precision = if head.double_precision { "double" } else { "single" };
    let determinism =
        if head.cross_platform_deterministic { ", cross-platform deterministic" } else { "" };
    say(format_args!("{}: {kind}, format version {}", path.display(), head.format_version));
    say(format_args!(
        "  payload     {} bytes, checksum {:016x}",
        head.payload_length, head.checksum
    ));
    say(format_args!(
        "  written by  Jolt {major}.{minor}.{patch}, shim {}, {precision} precision{determinism}",
        head.shim_version
    ));

    let mut lines_left = if all { usize::MAX } else { SHORT_LIST };
    let complete = match stored {
        Stored::Shape(shape) => {
            say(format_args!("  memory      {} bytes", shape.memory_usage()));
            print_tree(&shape, "", 0, &mut lines_left)
        }
        Stored::Pack(pack) => {
            say(format_args!("  tiles       {}", pack.tiles().len()));
            let mut tiles = pack.tiles().iter().enumerate();
            tiles.all(|(number, tile)| {
                let place = format!("tile {number}, {} bytes at {}: ", tile.length, tile.origin);
                match pack.load(number) {
                    Ok(shape) => print_tree(&shape, &place, 0, &mut lines_left),
                    Err(error) => print_line(|| error.to_string(), &mut lines_left),
                }
            })
        }
        Stored::Snapshot(_) => true,
    };
    if !complete {
        say("... --all lists the rest");
    }
    Ok(())
}

fn print_line(line: impl FnOnce() -> String, lines_left: &mut usize) -> bool {
    lines_left.checked_sub(1).map(|left| *lines_left = left).inspect(|()| say(line())).is_some()
}

/// Returns whether all of it was printed.
fn print_tree(shape: &Shape, place: &str, depth: usize, lines_left: &mut usize) -> bool {
    print_line(|| format!("{}{place}{}", "  ".repeat(depth), describe(shape)), lines_left)
        && shape.children().all(|child| {
            let mut place = String::new();
            if child.position != Vec3::ZERO {
                place += &format!("at {:.3} ", child.position);
            }
            if child.rotation != Quat::IDENTITY {
                place += &format!("turned {:.3} ", child.rotation);
            }
            print_tree(child.shape, &place, depth + 1, lines_left)
        })
}

fn describe(shape: &Shape) -> String {
    let mut facts = vec![format!("{:?}", shape.kind())];
    match shape.kind() {
        ShapeKind::Mesh | ShapeKind::HeightField => {
            facts.push(count(shape.triangles().count() as u64, "triangle"))
        }
        ShapeKind::Compound => facts.push(count(shape.children().len() as u64, "part")),
        ShapeKind::Scaled => facts.push(format!("by {}", shape.scale())),
        _ => {}
    }
    if shape.is_two_sided() {
        facts.push("two-sided".into());
    }
    let [min, max] =
        [shape.bounds().min, shape.bounds().max].map(|corner| corner.as_dvec3().into());
    facts.push(output::bounds(min, max));
    if shape.volume() > 0.0 {
        facts.push(format!("{:.4} m³", shape.volume()));
    }
    if !shape.materials().is_empty() {
        let names: Vec<&str> = shape.materials().iter().map(|material| material.name()).collect();
        facts.push(format!("materials {names:?}"));
    }
    facts.join(", ")
}
