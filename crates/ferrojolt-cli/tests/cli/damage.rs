//! No damaged file makes an importer panic, and what is cooked from one loads.

use crate::gltf::Gltf;
use crate::text_formats::{ascii_stl, binary_stl, ply};
use crate::*;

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

#[test]
fn damaged_files_are_cooked_or_refused_by_name() -> Result {
    let samples: [(&str, Vec<u8>); 9] = [
        (
            "a.obj",
            format!(
                "usemtl a\n{}{}",
                obj_box("a", [0.0; 3], [1.0; 3]),
                obj_box("UCP_b", [2.0; 3], [1.0; 3])
            )
            .into(),
        ),
        ("a.stl", ascii_stl().into()),
        ("a.stl", binary_stl("solid")),
        ("a.ply", ply("ascii", "\n")),
        ("a.ply", ply("binary_big_endian", "\n")),
        ("a.gltf", Gltf::cube().embedded().into()),
        ("a.glb", Gltf::cube().glb()),
        ("a.png", heights::png(png::ColorType::Grayscale, png::BitDepth::Eight, &[9; 15])?),
        ("a.r32", [1.5f32; 16].map(f32::to_le_bytes).concat()),
    ];
    let shapes = [
        ShapeType::Mesh,
        ShapeType::ConvexHull,
        ShapeType::Box,
        ShapeType::Capsule,
        ShapeType::HeightField,
    ];
    let (folder, mut rng, mut outcomes) = (Folder::new()?, fastrand::Rng::with_seed(11), [0; 2]);
    for (name, sample) in samples.iter().cycle().take(9000) {
        let mut bytes = sample.clone();
        let at = rng.usize(..bytes.len());
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 | 2 => _ = bytes.splice(at..=at, WORDS[rng.usize(..WORDS.len())].bytes()),
            3 => bytes[at] = rng.u8(b'0'..=b'9'),
            _ => bytes[at] = rng.u8(..),
        }
        let options = options().shape(shapes[rng.usize(..shapes.len())]).spacing(0.7);
        let outcome = cook_file(folder.write(name, &bytes)?, &options);
        outcomes[usize::from(outcome.is_ok())] += 1;
        match outcome {
            Ok(cooked) => _ = Shape::restore_binary_state(&cooked.shape.save_binary_state()?)?,
            Err(error) => assert_eq!(error.path(), Some(&*folder.path(name))),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "both ways must be taken: {outcomes:?}");
    Ok(())
}
