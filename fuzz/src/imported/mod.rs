//! Fuzzes the importers of `ferrojolt-cli`, cooks whatever they read, and uses what that makes.

mod exports;
mod gltf;
mod height_map;
mod obj;
mod physics;
mod ply;
mod polygons;
mod stl;
mod text;
mod tiff;

use crate::cooked::use_shape::Bench;
use crate::dice::Dice;
use crate::sane::check;
use crate::{Fuzzer, Tally, allocated, fields, trace};
use ferrojolt::Shape;
use ferrojolt::glam::DVec3;
use ferrojolt_cli::{CookOptions, Model, Origin, Report, ShapeType, UpAxis, cook_file, cook_pack};
use ferrojolt_streaming::Pack;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use tempfile::TempDir;

/// A generated file. Where the dice were wild, it is wrong in ways that only its format allows.
pub struct Input {
    extension: &'static str,
    bytes: Vec<u8>,
    /// Another file, which glTF knows as `BUFFER_FILE`.
    buffer: Option<Vec<u8>>,
    /// The triangles that it holds if nothing was wild.
    triangles: usize,
    options: CookOptions,
}

impl Input {
    fn new(extension: &'static str, bytes: Vec<u8>, triangles: usize) -> Self {
        Self { extension, bytes, buffer: None, triangles, options: CookOptions::default() }
    }
}

const BUFFER_FILE: &str = "the data.bin";
/// It lies just above the model's folder, where no glTF may read.
const FORBIDDEN_FILE: &str = "outside.bin";

pub struct Importer {
    generate: fn(&mut Dice) -> Input,
    is_meshopt: bool,
    folder: TempDir,
    bench: Bench,
}

impl Importer {
    pub fn new(name: &str) -> Option<Self> {
        let generate = match name {
            "obj" => obj::generate,
            "gltf" => gltf::generate,
            "stl" => stl::generate,
            "ply" => ply::generate,
            "heights" => height_map::generate,
            "tiff" => tiff::generate,
            "fbx" => exports::fbx,
            "draco" => exports::draco,
            "meshopt" => exports::meshopt,
            _ => return None,
        };
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        fs::create_dir(folder.path().join("model")).expect("it is writable");
        fs::write(folder.path().join(FORBIDDEN_FILE), [0; 4096]).expect("it is writable");
        Some(Self { generate, is_meshopt: name == "meshopt", folder, bench: Bench::new() })
    }
}

impl Fuzzer for Importer {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.0);
        dice.wildness = dice.any([0.0, 0.002, 0.01, 0.01, 0.05]);
        let mut input = (self.generate)(&mut dice);
        let garbled = dice.one_in(5);
        if garbled {
            (0..dice.u32(1..4)).for_each(|_| fields::garble(&mut dice, &mut input.bytes));
        }
        let sound = dice.wildness == 0.0 && !garbled;
        trace!("{}\n{:?}", input.bytes.escape_ascii(), input.options);

        let path = self.folder.path().join("model/input").with_extension(input.extension);
        fs::write(&path, &input.bytes).expect("the folder is writable");
        let buffer = input.buffer.as_deref().unwrap_or_default();
        fs::write(path.with_file_name(BUFFER_FILE), buffer).expect("the folder is writable");

        let start = allocated::bytes();
        let read = Model::read(&path, &input.options);
        let triangles = read.as_ref().map_or(0, |model| model.triangles().len());
        // Deflate and meshopt give a thousand bytes for one, and glTF's instances any number of triangles.
        let is_packed = self.is_meshopt || matches!(input.extension, "png" | "tif" | "fbx");
        let inflation = if is_packed { 20 } else { 1 };
        allocated::check(start, inflation * input.bytes.len() + buffer.len() + triangles);

        let is_map = matches!(input.extension, "png" | "tif" | "r16" | "raw" | "r32");
        let extent = match read {
            Ok(model) => {
                assert!(!sound || triangles == input.triangles, "{triangles} triangles were read");
                check_model(&model)
            }
            Err(_) if is_map => height_map::MOST_SAMPLES_A_SIDE.into(),
            Err(error) => {
                assert!(!sound, "a sound file was refused: {error}");
                assert!(error.to_string().contains("input."), "{error} names no file");
                return tally.note("refused");
            }
        };
        match self.cook(&mut dice, &path, input.options, extent, tally) {
            Ok(report) => {
                assert!(!sound || report.source_triangles == input.triangles as u64, "{report:?}");
                check_report(&report);
                tally.note(&format!("cooked: {}", input.extension));
                tally.note("cooked");
            }
            Err(error) => {
                trace!("{error}");
                tally.note("refused");
            }
        }
    }
}

impl Importer {
    /// Sizes tiles and cells by the `extent` of the input, since fine ones are asked-for work.
    fn cook(
        &mut self,
        dice: &mut Dice,
        path: &Path,
        mut options: CookOptions,
        extent: f64,
        tally: &mut Tally,
    ) -> Result<Report, ferrojolt_cli::Error> {
        use ShapeType::*;
        let scale = if dice.wild() { dice.any([1e-9, 1e-3, 1e3, 1e9]) } else { 1.0 };
        let shape = match dice.u32(..40) {
            0 if cfg!(feature = "decomposition") => Decomposition,
            _ => dice.any([
                Mesh,
                Mesh,
                Mesh,
                HeightField,
                ConvexHull,
                Box,
                Sphere,
                Capsule,
                Cylinder,
            ]),
        };
        let cell = (extent / f64::from(dice.between(2.0, 12.0))).clamp(1e-9, 1e9);
        options = (options.shape(shape).scale(scale).spacing(cell).resolution(8).max_hulls(4))
            .up(dice.any([UpAxis::X, UpAxis::Y, UpAxis::Y, UpAxis::Z]))
            .origin(dice.any([Origin::Center, Origin::At(DVec3::ZERO)]))
            .triggers(dice.one_in(30))
            .ignore_names(dice.one_in(4))
            .height_bits(dice.u32(1..=16));
        if dice.one_in(4) {
            options = options.simplify((cell * scale).min(2000.0)).one_sided(dice.one_in(2));
        }
        let tile = (extent * scale / f64::from(dice.between(0.5, 5.0))).max(1.0);
        trace!("{options:?}, tiles of {tile}");

        if matches!(shape, Mesh | HeightField) && dice.one_in(3) {
            let cooked = cook_pack(path, tile, &options)?;
            let pack = Pack::from_reader(Cursor::new(cooked.bytes)).expect("what was cooked opens");
            for number in 0..pack.tiles().len() {
                check(pack.load(number).expect("what was cooked loads"));
            }
            tally.note("cooked into a pack");
            return Ok(cooked.report);
        }
        let cooked = cook_file(path, &options)?;
        let saved = check(&cooked.shape).save_binary_state().expect("a small shape can be saved");
        let shape = Shape::restore_binary_state(&saved).expect("what was cooked loads");
        self.bench.try_out(dice, &shape, tally);
        tally.note(&format!("cooked as {:?}", shape.kind()));
        Ok(cooked.report)
    }
}

/// Returns its longest side.
fn check_model(model: &Model) -> f64 {
    let positions = check(model.positions());
    assert!(model.triangles().as_flattened().iter().all(|&at| (at as usize) < positions.len()));
    let [min, max] = [DVec3::min, DVec3::max].map(|pick| positions.iter().copied().reduce(pick));
    max.zip(min).map_or(0.0, |(max, min)| (max - min).max_element())
}

fn check_report(report: &Report) {
    check(&[report.bounds.min, report.bounds.max, report.origin].map(DVec3::from)[..]);
    assert!(report.height_error.is_none_or(f64::is_finite), "{report:?}");
    assert_eq!(report.kept_triangles + report.dropped_triangles, report.source_triangles);
    assert!(!report.files_read.iter().any(|file| file.path.ends_with(FORBIDDEN_FILE)));
}
