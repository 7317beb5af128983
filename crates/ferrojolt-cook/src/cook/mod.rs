//! From what was read to a shape or a pack.

mod convex;
#[cfg(feature = "decomposition")]
mod decompose;
mod distance;
mod field;
mod fit;
mod islands;
mod mesh;
mod primitive;
mod scene;
mod simplify;
mod tile;

use crate::error::{Result, fault};
use crate::height_map::HeightMap;
use crate::model::{NO_MATERIAL, Source};
use crate::{Bounds, CookOptions, Model, Origin, Report, ShapeType};
use ferrojolt::glam::{DVec3, Quat, Vec3};
use ferrojolt::limits::MAX_SHAPE_EXTENT;
use ferrojolt::{CompoundChild, PhysicsMaterial, Shape};
use scene::Scene;

/// A shape, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cooked {
    /// Use it, or [save](Shape::save_binary_state) it.
    pub shape: Shape,
    /// What was read, kept and dropped.
    pub report: Report,
}

/// A level in tiles, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CookedPack {
    /// The bytes of a [`ferrojolt_streaming::Pack`].
    pub bytes: Vec<u8>,
    /// What was read, kept and dropped.
    pub report: Report,
}

/// Makes one shape of a model.
///
/// ```
/// use ferrojolt::{ShapeKind, glam::Vec3};
/// use ferrojolt_cook::{CookOptions, Model, ShapeType, cook_model};
///
/// let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
/// let wedge = Model::new(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
/// let cooked = cook_model(wedge, &CookOptions::default().shape(ShapeType::ConvexHull))?;
/// assert_eq!(cooked.shape.kind(), ShapeKind::ConvexHull);
/// # Ok::<(), ferrojolt_cook::Error>(())
/// ```
pub fn cook_model(model: Model, options: &CookOptions) -> Result<Cooked> {
    options.check()?;
    shape(Source::Model(model), options)
}

pub(crate) fn shape(source: Source, options: &CookOptions) -> Result<Cooked> {
    Plan::new(source, options)?.cook(options)
}

pub(crate) fn pack(source: Source, tile_size: f64, options: &CookOptions) -> Result<CookedPack> {
    match Plan::new(source, options)? {
        Plan::Scene(scene) => tile::of_scene(scene, tile_size, options),
        Plan::Field(map) => tile::of_field(map, tile_size, options),
    }
}

/// An input in metres, in the frame of the result.
enum Plan {
    Scene(Scene),
    Field(HeightMap),
}

impl Plan {
    fn new(source: Source, options: &CookOptions) -> Result<Self> {
        Ok(match (source, options.shape) {
            (Source::HeightMap(map), None | Some(ShapeType::HeightField)) => {
                Self::Field(field::place(map, options)?)
            }
            (Source::HeightMap(map), Some(_)) => {
                Self::Scene(Scene::of_field(field::place(map, options)?)?)
            }
            (Source::Model(model), Some(ShapeType::HeightField)) => {
                Self::Field(field::sample(Scene::of_model(model, options)?, options)?)
            }
            (Source::Model(model), _) => Self::Scene(Scene::of_model(model, options)?),
        })
    }

    fn cook(self, options: &CookOptions) -> Result<Cooked> {
        let (Self::Scene(Scene { report, .. }) | Self::Field(HeightMap { report, .. })) = &self;
        check_reach(report, matches!(self, Self::Field(_)), options)?;
        let (pieces, mut report) = match self {
            Self::Scene(scene) => scene.cook(options)?,
            Self::Field(map) => field::cook_whole(map, options)?,
        };
        report.parts = pieces.len() as u64;
        report.add_up();
        Ok(Cooked { shape: assemble(&pieces, DVec3::ZERO)?, report })
    }
}

fn check_reach(
    Report { bounds, hints, .. }: &Report,
    is_field: bool,
    options: &CookOptions,
) -> Result<()> {
    let [min, max] = bounds.corners();
    let (reach, limit) = ((-min).max(max).max_element(), f64::from(MAX_SHAPE_EXTENT));
    if reach <= limit {
        return Ok(());
    }
    // Tiles cut only along X and Z, and hold only meshes and fields.
    let tiles = is_field || matches!(options.shape, None | Some(ShapeType::Mesh));
    let advice = match bounds.size() {
        size if size.max_element() <= 2.0 * limit => "move it with --origin center".into(),
        size if tiles && size.y <= limit => "cut it up with --tile 256".into(),
        size => {
            let scale = options.metres_per_unit() / 10f64.powf((reach / limit).log10().ceil());
            let cause =
                if is_field && size.y > limit { "--height or the unit" } else { "the unit" };
            format!("if {cause} is wrong, it fits with --scale {:e}", scale as f32)
        }
    };
    let error = fault!("it reaches {reach:.0} m from the origin, must reach at most {limit} m");
    // A hint at a unit is of no use unless the model fits in it.
    let hint = hints.first().filter(|_| !is_field && reach * 0.01 <= limit);
    Err(error.advise(hint.map(String::as_str)).advise(Some(&advice)))
}

fn origin_of(bounds: Bounds, options: &CookOptions) -> DVec3 {
    match options.origin {
        Origin::At(origin) => origin,
        Origin::Center => bounds.center(),
    }
}

/// A shape, and where it lies in the result.
#[derive(Clone)]
struct Piece {
    shape: Shape,
    position: DVec3,
    rotation: Quat,
}

impl Piece {
    fn new(shape: Shape, position: DVec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY }
    }
}

/// One shape of all pieces, with its origin at `origin`. A child's user data is its number.
fn assemble(pieces: &[Piece], origin: DVec3) -> Result<Shape> {
    let children: Vec<CompoundChild> = (pieces.iter().zip(0..))
        .map(|(Piece { shape, position, rotation }, user_data)| CompoundChild {
            shape,
            position: (position - origin).as_vec3(),
            rotation: *rotation,
            user_data,
        })
        .collect();
    Ok(match children[..] {
        [only] if (only.position, only.rotation) == (Vec3::ZERO, Quat::IDENTITY) => {
            only.shape.clone()
        }
        [only] => Shape::new_rotated_translated(only.shape, only.position, only.rotation)?,
        _ => Shape::new_compound(&children)?,
    })
}

/// The materials of an input, each made once, so that a file stores it once.
struct Palette {
    named: Vec<PhysicsMaterial>,
    /// For triangles without a material among others with one.
    unnamed: PhysicsMaterial,
}

impl Palette {
    fn new(names: &[String]) -> Result<Self> {
        let named =
            (0..).zip(names).map(|(number, name)| Ok(PhysicsMaterial::with_name(number, name)?));
        Ok(Self { named: named.collect::<Result<_>>()?, unnamed: PhysicsMaterial::new(u64::MAX)? })
    }

    fn get(&self, number: u16) -> Option<&PhysicsMaterial> {
        self.named.get(usize::from(number))
    }

    /// The list for a shape that uses `numbers`, which are distinct.
    fn list(&self, numbers: &[u16]) -> Vec<PhysicsMaterial> {
        let numbers = if numbers == [NO_MATERIAL] { &[] } else { numbers };
        numbers.iter().map(|&number| self.get(number).unwrap_or(&self.unnamed).clone()).collect()
    }
}
