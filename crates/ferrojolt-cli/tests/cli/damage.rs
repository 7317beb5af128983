//! No damaged file makes an importer panic, and what is cooked from one loads.

use crate::gltf::Gltf;
use crate::text_formats::{ascii_stl, binary_stl, ply};
use crate::*;
use ferrojolt_cli::Format;

const WORDS: [&str; 12] = [
    "0",
    "-1",
    "1e11",
    "1e-30",
    "nan",
    "4294967295",
    "99999999999999999999",
    "\n",
    " ",
    "\\",
    "#",
    "\u{feff}",
];

fn samples_of(format: Format) -> Result<Vec<Vec<u8>>> {
    Ok(match format {
        Format::Obj => {
            let boxes = [obj_box("a", [0.0; 3], [1.0; 3]), obj_box("UCP_b", [2.0; 3], [1.0; 3])];
            vec![format!("usemtl a\n{}", boxes.concat()).into()]
        }
        Format::Stl => vec![ascii_stl().into(), binary_stl("solid")],
        Format::Ply => vec![ply("ascii", "\n"), ply("binary_big_endian", "\n")],
        Format::Gltf => vec![
            Gltf::cube().embedded().into(),
            Gltf::cube().glb(),
            sample("gate-draco.glb")?,
            sample("gate-meshopt.glb")?,
        ],
        Format::Fbx => vec![sample("gate.fbx")?, sample("gate-ascii.fbx")?],
        Format::Png => {
            vec![heights::png(png::ColorType::Grayscale, png::BitDepth::Eight, &[9; 15])?]
        }
        Format::Tiff => vec![tiff_heights::survey(false)?],
        Format::R16 => vec![[300u16; 16].map(u16::to_le_bytes).concat()],
        Format::R32 => vec![[1.5f32; 16].map(f32::to_le_bytes).concat()],
        other => return Err(format!("{other:?} has no sample").into()),
    })
}

#[test]
fn damaged_files_are_cooked_or_refused_by_name() -> Result {
    let mut samples = Vec::new();
    for format in Format::all() {
        let name = format!("a.{}", format.extensions()[0]);
        samples.extend(samples_of(format)?.into_iter().map(|bytes| (name.clone(), bytes)));
    }
    let shapes = [
        ShapeType::Mesh,
        ShapeType::ConvexHull,
        ShapeType::Box,
        ShapeType::Capsule,
        ShapeType::HeightField,
    ];
    let (folder, mut rng, mut outcomes) = (Folder::new()?, fastrand::Rng::with_seed(11), [0; 2]);
    for (name, sample) in samples.iter().cycle().take(4800) {
        let mut bytes = sample.clone();
        let at = rng.usize(..bytes.len());
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 | 2 => _ = bytes.splice(at..=at, WORDS[rng.usize(..WORDS.len())].bytes()),
            3 => bytes[at] = rng.u8(b'0'..=b'9'),
            _ => bytes[at] = rng.u8(..),
        }
        let options = options().shape(shapes[rng.usize(..shapes.len())]).spacing(1.7);
        let outcome = cook_file(folder.write(name, &bytes)?, &options);
        outcomes[usize::from(outcome.is_ok())] += 1;
        match outcome {
            Ok(cooked) => _ = Shape::restore_binary_state(&cooked.shape.save_binary_state()?)?,
            Err(error) => assert_eq!(error.path(), Some(&*folder.path(name))),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "both ways must be taken: {outcomes:?}");
    Ok(())
}
