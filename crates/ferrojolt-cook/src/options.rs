//! What to make of an input.

use crate::Became;
use crate::error::{Result, bail, fault};
use crate::limits::{MAX_COORDINATE, MAX_TILE_SIZE};
use ferrojolt::glam::DVec3;
use ferrojolt::limits::MAX_SHAPE_EXTENT;
use glob::Pattern;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// The kind of collision to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShapeType {
    /// The triangles as they are, for static and kinematic bodies.
    Mesh,
    /// One convex hull.
    ConvexHull,
    /// Several convex hulls, which leave hollows free.
    Decomposition,
    /// A box, turned to fit.
    Box,
    /// A sphere.
    Sphere,
    /// A capsule, turned to fit.
    Capsule,
    /// A cylinder, turned to fit.
    Cylinder,
    /// A grid of heights; a model is sampled from above.
    HeightField,
}

impl From<ShapeType> for Became {
    fn from(shape: ShapeType) -> Self {
        match shape {
            ShapeType::Mesh => Self::Mesh,
            ShapeType::ConvexHull => Self::Hull,
            ShapeType::Decomposition => Self::Decomposition,
            ShapeType::Box => Self::Box,
            ShapeType::Sphere => Self::Sphere,
            ShapeType::Capsule => Self::Capsule,
            ShapeType::Cylinder => Self::Cylinder,
            ShapeType::HeightField => Self::HeightField,
        }
    }
}

/// The axis that points up in a model. It is turned to +Y, and never mirrored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// (x, y, z) becomes (-y, x, z).
    X,
    /// As in ferrojolt and glTF
    #[default]
    Y,
    /// (x, y, z) becomes (x, z, -y).
    Z,
}

impl UpAxis {
    pub(crate) fn turn(self, point @ DVec3 { x, y, z }: DVec3) -> DVec3 {
        match self {
            Self::X => DVec3::new(-y, x, z),
            Self::Y => point,
            Self::Z => DVec3::new(x, z, -y),
        }
    }
}

/// The point of the input that becomes the origin of the result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Origin {
    /// This one, in metres and with +Y up.
    At(DVec3),
    /// The middle of the bounds.
    Center,
}

/// The channel of a picture that holds the heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// Red, or grey.
    Red,
    /// Green, or grey.
    Green,
    /// Blue, or grey.
    Blue,
    /// Alpha.
    Alpha,
}

/// How a raw height map stores a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SampleType {
    /// 0 to 255, for 0 to the full height.
    U8,
    /// 0 to 65,535, for 0 to the full height.
    U16,
    /// A signed height of 16 bits.
    I16,
    /// A signed height of 32 bits.
    I32,
    /// A floating-point height of 32 bits.
    F32,
    /// A floating-point height of 64 bits.
    F64,
}

macro_rules! options {
    ($($(#[$doc:meta])* $name:ident($given:ty): $stored:ty = $default:expr,)*) => {
        /// How to read and cook an input. Options for another kind of input have no effect.
        #[derive(Clone, Debug, PartialEq)]
        pub struct CookOptions {
            $(pub(crate) $name: $stored,)*
        }

        impl Default for CookOptions {
            fn default() -> Self {
                Self { $($name: $default),* }
            }
        }

        impl CookOptions {$(
            $(#[$doc])*
            #[must_use]
            pub fn $name(mut self, $name: $given) -> Self {
                self.$name = $name.into();
                self
            }
        )*}
    };
}

options! {
    /// What to make. Default: a mesh of a model, and a height field of a height map.
    shape(ShapeType): Option<ShapeType> = None,
    /// Metres per unit of the input. Default: 1.
    scale(f64): Option<f64> = None,
    /// The axis that points up in a model. Default: Y.
    up(UpAxis): UpAxis = UpAxis::Y,
    /// The point that becomes the origin. Default: the input's own.
    origin(Origin): Origin = Origin::At(DVec3::ZERO),
    /// Whether to disregard the collision names of Godot and Unreal. Default: `false`.
    ignore_names(bool): bool = false,
    /// Whether to cook a glTF's render meshes in place of its authored colliders. Default: `false`.
    ignore_colliders(bool): bool = false,
    /// Whether to cook a glTF's triggers, and nothing else, for a sensor. Default: `false`.
    triggers(bool): bool = false,
    /// Patterns such as `Wall*`, in any case. Only objects that match one are cooked, with what is
    /// below them. Default: all objects.
    include(Vec<String>): Vec<String> = Vec::new(),
    /// Patterns for objects that are left out, with what is below them.
    exclude(Vec<String>): Vec<String> = Vec::new(),
    /// A folder that a glTF may read buffers from, beside its own.
    buffer_root(PathBuf): Option<PathBuf> = None,
    /// See [`ferrojolt::MeshSettings::max_convex_extent`]. A lower value keeps thinner triangles.
    max_convex_extent(f32): Option<f32> = None,
    /// Whether bodies pass through the back of a mesh. Default: `false`, so that a flipped face is
    /// no hole. See [`ferrojolt::MeshSettings::two_sided`].
    one_sided(bool): bool = false,
    /// How far a simplified mesh may lie from the source, in metres. Default: triangles are merged
    /// only where they are too thin to collide with.
    simplify(f64): Option<f64> = None,
    /// The most hulls of a decomposition, 4 to 1,024. Default: 256.
    max_hulls(u32): u32 = 256,
    /// The voxels along the longest side for a decomposition, 8 to 256. Default: 64.
    resolution(u32): u32 = 64,
    /// The free room that a hull of a decomposition may take, weighted by its depth, as a share of
    /// the volume of the whole model's hull. Default: 0.001.
    concavity(f32): f32 = 0.001,
    /// The distance between heights, before `scale`. Default: 1 for a height map, and for a model
    /// 1/256 of its longer side.
    spacing(f64): Option<f64> = None,
    /// The height of the highest unsigned sample, or the factor on other samples, before `scale`.
    /// Default: 1.
    height(f64): Option<f64> = None,
    /// The bits that a height is stored in, 1 to 16. Default: 16.
    height_bits(u32): u32 = 16,
    /// The columns and rows of a raw height map. Default: a square.
    raw_size([u32; 2]): Option<[u32; 2]> = None,
    /// The samples of a raw height map. Default: as its extension says.
    sample_type(SampleType): Option<SampleType> = None,
    /// Whether a raw height map is big-endian. Default: `false`.
    big_endian(bool): bool = false,
    /// Whether a height map's first row lies at the far end of Z. Default: `false`.
    flip_rows(bool): bool = false,
    /// The channel to take from a picture in colour.
    channel(Channel): Option<Channel> = None,
    /// The sample, as stored in the file, that stands for a hole. NaN always does.
    no_data(f64): Option<f64> = None,
    /// Whether a picture of 8 bits is refused as a texture.
    #[doc(hidden)]
    refuse_eight_bits(bool): bool = false,
}

impl CookOptions {
    /// Checks every option against its range. Cooking does so too.
    pub fn check(&self) -> Result<()> {
        for (name, value) in
            [("scale", self.scale), ("spacing", self.spacing), ("height", self.height)]
        {
            value.map_or(Ok(()), |value| check_range(name, value, 1e-9..=1e9))?;
        }
        if let Origin::At(origin) = self.origin {
            for coordinate in origin.to_array() {
                check_range("origin", coordinate, -MAX_COORDINATE..=MAX_COORDINATE)?;
            }
        }
        self.patterns()?;
        if self.triggers && self.ignore_colliders {
            bail!("--triggers and --ignore-colliders exclude each other");
        }
        let extent = self.max_convex_extent.unwrap_or_default();
        check_range("max-convex-extent", extent, 0.0..=MAX_SHAPE_EXTENT)?;
        check_range("simplify", self.simplify.unwrap_or_default(), 0.0..=MAX_SHAPE_EXTENT.into())?;
        check_range("max-hulls", self.max_hulls, 4..=1024)?;
        check_range("resolution", self.resolution, 8..=256)?;
        check_range("concavity", self.concavity, 0.0..=1.0)?;
        check_range("bits", self.height_bits, 1..=16)
    }

    /// [`check`](Self::check) for `cook_pack`.
    #[doc(hidden)]
    pub fn check_for_pack(&self, tile_size: f64) -> Result<()> {
        check_range("tile", tile_size, 1.0..=MAX_TILE_SIZE)?;
        if !matches!(self.shape, None | Some(ShapeType::Mesh | ShapeType::HeightField)) {
            bail!("with --tile, --shape must be mesh or height-field");
        }
        self.check()
    }

    /// Those to include, and those to exclude.
    pub(crate) fn patterns(&self) -> Result<[Vec<Pattern>; 2]> {
        let compile = |flag: &str, patterns: &[String]| -> Result<Vec<Pattern>> {
            let one = |text: &String| {
                Pattern::new(text).map_err(|error| fault!("--{flag} is {text:?}: {}", error.msg))
            };
            patterns.iter().map(one).collect()
        };
        Ok([compile("include", &self.include)?, compile("exclude", &self.exclude)?])
    }

    pub(crate) fn metres_per_unit(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }
}

fn check_range<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if !range.contains(&value) {
        bail!("--{name} is {value}, must be from {} to {}", range.start(), range.end());
    }
    Ok(())
}
