//! What became of an input.

use ferrojolt::glam::DVec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A file that a result depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileRead {
    /// As it was opened.
    pub path: PathBuf,
    /// XXH3-64 of the bytes that were read.
    #[doc(hidden)]
    pub hash: u64,
}

/// An axis-aligned box in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bounds {
    /// The lowest x, y and z.
    pub min: [f64; 3],
    /// The highest x, y and z.
    pub max: [f64; 3],
}

impl Bounds {
    pub(crate) fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let none = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (min, max) = points.into_iter().fold(none, |(min, max), at| (min.min(at), max.max(at)));
        // Adding zero turns -0 into 0.
        Self { min: (min + 0.0).into(), max: (max + 0.0).into() }
    }

    pub(crate) fn corners(self) -> [DVec3; 2] {
        [self.min.into(), self.max.into()]
    }

    pub(crate) fn size(self) -> DVec3 {
        DVec3::from(self.max) - DVec3::from(self.min)
    }

    pub(crate) fn center(self) -> DVec3 {
        DVec3::from(self.min).midpoint(self.max.into())
    }
}

/// How many triangles were left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Dropped {
    /// They have no area.
    pub degenerate: u64,
    /// They are too small or thin to collide with.
    pub thin: u64,
    /// They repeat an earlier one.
    pub duplicate: u64,
    /// The file's colliders or names, or a pattern, leave them out. [`Report::objects`] says which.
    pub visual_only: u64,
    /// They touch a hole in a height map.
    pub hole: u64,
}

/// What an object was cooked as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Became {
    /// It was left out.
    #[default]
    Nothing,
    /// Triangles of a mesh.
    Mesh,
    /// A convex hull, or one for each of its islands.
    Hull,
    /// Hulls of a decomposition.
    Decomposition,
    /// A box.
    Box,
    /// A sphere.
    Sphere,
    /// A capsule, which may taper.
    Capsule,
    /// A cylinder, which may taper.
    Cylinder,
    /// Heights of a height field.
    HeightField,
}

/// An object, group, solid, node or collider of a model, with all its instances.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Object {
    /// Empty if it has none.
    pub name: String,
    /// 0 for an authored primitive.
    pub triangles: u64,
    /// What it was cooked as.
    pub became: Became,
    /// Why it was left out, with the name of the object or the pattern that did it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What a file says of a physics material. The cooked material has the dynamic friction and the restitution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MaterialProperties {
    /// The friction at rest.
    pub static_friction: f64,
    /// The friction while sliding.
    pub dynamic_friction: f64,
    /// 0 for no bounce, and 1 for a bounce without loss.
    pub restitution: f64,
}

/// What was read, and what became of it. The command's `--json` prints its serialised form, with
/// further keys for the files, the time and the status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Report {
    /// After triangulation and instancing. A cell of a height map counts as two.
    pub source_triangles: u64,
    /// Those that are in the result, or that it was fitted to.
    pub kept_triangles: u64,
    /// The rest.
    pub dropped_triangles: u64,
    /// Why they were dropped.
    pub dropped: Dropped,
    /// Around the geometry that was cooked, in the frame of the result.
    pub bounds: Bounds,
    /// The point of the input, in metres and with +Y up, that is the origin of the result.
    pub origin: [f64; 3],
    /// The meshes, hulls, primitives and height fields of the result.
    pub parts: u64,
    /// The tiles of a pack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiles: Option<u64>,
    /// The worst rounding of a sample in a height field, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_error: Option<f64>,
    /// What the kept triangles of a mesh became, if thin ones were merged or it was simplified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_triangles: Option<u64>,
    /// How far those may lie from the source, and the source from them, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface_error: Option<f64>,
    /// The names of the materials. A material's user data is its place here.
    pub materials: Vec<String>,
    /// By name, those of the materials that are physics materials.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub material_properties: BTreeMap<String, MaterialProperties>,
    /// What each object of a model became.
    pub objects: Vec<Object>,
    /// What was skipped, or may not be as meant.
    pub warnings: Vec<String>,
    /// Options that the input seems to need.
    pub hints: Vec<String>,
    /// The input, and then every file that it led to.
    #[serde(skip)]
    pub files_read: Vec<FileRead>,
}

impl Report {
    pub(crate) fn add_up(&mut self) {
        let Dropped { degenerate, thin, duplicate, visual_only, hole } = self.dropped;
        self.dropped_triangles = degenerate + thin + duplicate + visual_only + hole;
        self.kept_triangles = self.source_triangles - self.dropped_triangles;
        if thin > self.source_triangles / 20 {
            self.hints.push(THIN_ADVICE.into());
        }
    }
}

const THIN_ADVICE: &str = "triangles that are too small to collide with leave gaps: \
    check --scale, simplify the model, or lower --max-convex-extent";
