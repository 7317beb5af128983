//! From what was read to a shape or a pack.

mod convex;
#[cfg(feature = "decomposition")]
mod decompose;
mod distance;
mod field;
mod fit;
mod islands;
mod mesh;
mod piece;
pub(crate) mod primitive;
mod scene;
mod simplify;
mod tile;

use crate::error::{Result, fault};
use crate::height_map::HeightMap;
use crate::model::Source;
use crate::{CookOptions, Cooked, CookedPack, Model, Report, ShapeType};
use ferrojolt::glam::DVec3;
use ferrojolt::limits::MAX_SHAPE_EXTENT;
use ferrojolt_streaming::limits::MAX_TILES;
use piece::assemble;
use scene::Scene;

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
        Plan::Scene(scene) => tile::of_scene(*scene, tile_size, options),
        Plan::Field(map) => tile::of_field(*map, tile_size, options),
    }
}

/// An input in metres, in the frame of the result.
enum Plan {
    Scene(Box<Scene>),
    Field(Box<HeightMap>),
}

impl Plan {
    fn new(source: Source, options: &CookOptions) -> Result<Self> {
        Ok(match (source, options.shape) {
            (Source::HeightMap(map), None | Some(ShapeType::HeightField)) => {
                Self::Field(field::place(map, options)?.into())
            }
            (Source::HeightMap(map), Some(_)) => {
                Self::Scene(Scene::of_field(field::place(map, options)?)?.into())
            }
            (Source::Model(model), Some(ShapeType::HeightField)) => {
                Self::Field(field::sample(Scene::of_model(model, options)?, options)?.into())
            }
            (Source::Model(model), _) => Self::Scene(Scene::of_model(model, options)?.into()),
        })
    }

    fn cook(self, options: &CookOptions) -> Result<Cooked> {
        let report = match &self {
            Self::Scene(scene) => &scene.report,
            Self::Field(map) => &map.report,
        };
        check_reach(report, matches!(self, Self::Field(_)), options)?;
        let (pieces, mut report) = match self {
            Self::Scene(scene) => scene.cook(options)?,
            Self::Field(map) => field::cook_whole(*map, options)?,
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
    let widest = 128.0 * (MAX_TILES as f64).sqrt();
    let advice = match bounds.size() {
        size if size.max_element() <= 2.0 * limit => "move it with --origin center".into(),
        size if tiles && size.y <= limit && size.x.max(size.z) <= widest => {
            "cut it up with --tile 256".into()
        }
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
