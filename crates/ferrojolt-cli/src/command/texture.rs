//! Tells the pictures of a folder that are height maps from those that are textures.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What the last word of a texture's name ends in.
const CHANNELS: [&str; 22] = [
    "albedo",
    "alpha",
    "basecolor",
    "bump",
    "cavity",
    "color",
    "colour",
    "curvature",
    "diffuse",
    "emission",
    "emissive",
    "gloss",
    "glossiness",
    "mask",
    "metallic",
    "metalness",
    "normal",
    "occlusion",
    "opacity",
    "roughness",
    "smoothness",
    "specular",
];
/// What that word is.
const SHORT_CHANNELS: [&str; 11] =
    ["ao", "arm", "diff", "metal", "nor", "norm", "nrm", "orm", "rough", "spec", "splat"];
/// A material has these too.
const RELIEF: [&str; 3] = ["height", "disp", "displacement"];
const TERRAIN: [&str; 6] = ["height", "heights", "heightfield", "terrain", "elevation", "dem"];

pub enum Guess {
    Texture(&'static str),
    HeightMap,
    /// A height map, unless it has only 8 bits.
    ByDepth,
}

/// The words of a file's name, without those for its size, its tile and its convention.
fn words(path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = stem.split(|c: char| !c.is_alphabetic());
    let words = words.filter(|word| !["", "k", "gl", "dx", "map"].contains(word));
    words.map(|word| word.strip_suffix("map").unwrap_or(word).into()).collect()
}

fn is_channel(word: &str) -> bool {
    SHORT_CHANNELS.contains(&word) || CHANNELS.iter().any(|channel| word.ends_with(channel))
}

/// The materials that have a texture among some pictures, by their folders and names.
pub struct Materials(HashSet<(PathBuf, Vec<String>)>);

fn material_of(path: &Path) -> ((PathBuf, Vec<String>), String) {
    let mut words = words(path);
    let last = words.pop().unwrap_or_default();
    ((path.with_file_name(""), words), last)
}

impl Materials {
    pub fn among<'a>(pictures: impl Iterator<Item = &'a Path>) -> Self {
        Self(
            pictures.map(material_of).filter(|(_, last)| is_channel(last)).map(|it| it.0).collect(),
        )
    }

    /// `heights_given` is whether the options speak of a height map.
    pub fn guess(&self, picture: &Path, heights_given: bool) -> Guess {
        let (material, last) = material_of(picture);
        if is_channel(&last) {
            Guess::Texture("it is named as a texture")
        } else if heights_given {
            Guess::HeightMap
        } else if RELIEF.contains(&&*last) && self.0.contains(&material) {
            Guess::Texture("it is named as the relief of the textures beside it")
        } else if material.1.iter().chain([&last]).any(|word| TERRAIN.contains(&&**word)) {
            Guess::HeightMap
        } else {
            Guess::ByDepth
        }
    }
}
