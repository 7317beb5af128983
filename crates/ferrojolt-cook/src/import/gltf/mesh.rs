//! The triangles of a glTF mesh, as they are drawn: with its morph weights and its skin.

use super::accessor::{Accessors, Values, unit_of};
use super::draco::Decoded;
use super::schema::{Document, Draco, Primitive, get};
use crate::error::{Result, bail, fault};
use crate::limits::{MAX_MORPH_TARGETS, at_most};
use crate::model::{Model, NO_MATERIAL, checked_position};
use ferrojolt::glam::{DAffine3, DVec3};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// Of four joints each.
const MAX_JOINT_SETS: usize = 8;

#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub material_of: Vec<u16>,
}

/// How a node deforms its mesh.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    pub weights: &'a [f64],
    /// From the mesh to the scene, by joint, and for vertices that have no joint.
    pub skin: Option<(&'a [DAffine3], DAffine3)>,
}

/// Where a primitive has plain data too, that is read.
fn draco_of<'a>(document: &Document, primitive: &'a Primitive) -> Option<&'a Draco> {
    let used = [primitive.attributes.get("POSITION").copied(), primitive.indices];
    let mut accessors = used.into_iter().filter_map(|it| document.accessors.get(it?));
    primitive.extensions.draco.as_ref().filter(|_| accessors.any(|it| it.buffer_view.is_none()))
}

/// For Draco, the most that it may hold.
pub(super) fn triangle_count(document: &Document, primitive: &Primitive) -> Result<usize> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners =
        get(&document.accessors, "accessor", primitive.indices.unwrap_or(positions))?.count;
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        ..TRIANGLES => 0,
        _ if primitive.indices.is_none() && draco_of(document, primitive).is_some() => {
            corners.saturating_mul(4)
        }
        TRIANGLES if corners % 3 == 0 => corners / 3,
        TRIANGLES => bail!("a list of triangles has {corners} corners, must have a multiple of 3"),
        STRIP | FAN => corners.saturating_sub(2),
        mode => bail!("the primitive mode {mode} is unknown"),
    })
}

/// One attribute of all vertices.
enum Column<'a, const N: usize> {
    Plain(&'a Values<'a>),
    /// With the value that stands for 1.
    Unpacked(Vec<f32>, f64),
}

impl<const N: usize> Column<'_, N> {
    fn get(&self, index: usize) -> Result<[f64; N]> {
        let count = match self {
            Self::Plain(values) => values.count,
            Self::Unpacked(values, _) => values.len() / N,
        };
        Ok(match self {
            _ if index >= count => {
                bail!("index {index} is out of range: there are {count} vertices")
            }
            Self::Plain(values) => values.get(index),
            Self::Unpacked(values, one) => {
                values.as_chunks().0[index].map(|it| f64::from(it) / one)
            }
        })
    }
}

struct Vertices<'a> {
    positions: Column<'a, 3>,
    morphs: Vec<(f64, Column<'a, 3>)>,
    /// Joints and their weights.
    influences: Vec<[Column<'a, 4>; 2]>,
    pose: Pose<'a>,
}

impl Vertices<'_> {
    fn get(&self, index: usize) -> Result<DVec3> {
        let mut position = DVec3::from(self.positions.get(index)?);
        for (weight, offsets) in &self.morphs {
            position += weight * DVec3::from(offsets.get(index)?);
        }
        let Some((joints, rigid)) = self.pose.skin else { return checked_position(position) };
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for [numbers, weights] in &self.influences {
            let pairs = numbers.get(index)?.into_iter().zip(weights.get(index)?);
            for (joint, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
                sum += weight * get(joints, "joint", joint as usize)?.transform_point3(position);
                total += weight;
            }
        }
        checked_position(if total == 0.0 { rigid.transform_point3(position) } else { sum / total })
    }
}

pub(super) struct Meshes<'a> {
    pub document: &'a Document,
    pub accessors: &'a Accessors<'a>,
}

impl<'a> Meshes<'a> {
    /// Adds the mesh's materials and warnings to `model`.
    pub fn read(&self, mesh: usize, pose: Pose, model: &mut Model) -> Result<Geometry> {
        let mut geometry = Geometry::default();
        for primitive in &self.document.meshes[mesh].primitives {
            if !primitive.attributes.contains_key("POSITION")
                || primitive.mode.is_some_and(|it| it < TRIANGLES)
            {
                model.warn("points and lines are skipped");
                continue;
            }
            self.add(primitive, pose, &mut geometry)?;
            let material = primitive.material.map_or(Ok(NO_MATERIAL), |number| {
                // A material that is missing or has no name is known by its number.
                let name = self.document.materials.get(number).and_then(|it| it.name.clone());
                model.materials.number(&name.unwrap_or_else(|| format!("material_{number}")))
            })?;
            geometry.material_of.resize(geometry.triangles.len(), material);
        }
        Ok(geometry)
    }

    fn add(&self, primitive: &Primitive, pose: Pose, geometry: &mut Geometry) -> Result<()> {
        let count = triangle_count(self.document, primitive)?;
        let draco = draco_of(self.document, primitive)
            .map(|it| Decoded::new(it, self.accessors.view_bytes(it.buffer_view)?, count))
            .transpose()?;
        let vertices = self.vertices(primitive, draco.as_ref(), pose)?;
        // Primitives may share one large accessor, so only the vertices in use are taken.
        let (mut low, mut high) = (Vec::new(), hashbrown::HashMap::new());
        let mut add = |corners: [usize; 3]| {
            let mut triangle = [0; 3];
            for (taken, index) in triangle.iter_mut().zip(corners) {
                let known = if index < 3 * count {
                    low.resize(low.len().max(index + 1), u32::MAX);
                    &mut low[index]
                } else {
                    high.entry(index).or_insert(u32::MAX)
                };
                if *known == u32::MAX {
                    *known = geometry.positions.len() as u32;
                    geometry.positions.push(vertices.get(index)?);
                }
                *taken = *known;
            }
            geometry.triangles.push(triangle);
            Ok(())
        };
        if let Some(draco) = &draco {
            return draco.triangles().try_for_each(add);
        }
        let indices = primitive.indices.map(|it| self.accessors.get(it, 1)).transpose()?;
        if indices.is_some_and(|indices| !indices.holds_indices()) {
            bail!("indices must be unsigned integers");
        }
        (0..count).try_for_each(|number| {
            let corners = match primitive.mode {
                Some(STRIP) => [number, number + 1 + number % 2, number + 2 - number % 2],
                Some(FAN) => [number + 1, number + 2, 0],
                _ => [3 * number, 3 * number + 1, 3 * number + 2],
            };
            add(corners.map(|at| indices.map_or(at, |indices| indices.get::<1>(at)[0] as usize)))
        })
    }

    fn vertices<'b>(
        &'b self,
        primitive: &Primitive,
        draco: Option<&Decoded>,
        pose: Pose<'b>,
    ) -> Result<Vertices<'b>> {
        let positions = self.column(primitive, draco, "POSITION")?;
        let positions = positions.ok_or_else(|| fault!("it has no positions"))?;
        let mut morphs = Vec::new();
        for (target, &weight) in primitive.targets.iter().zip(pose.weights) {
            if let Some(&offsets) = target.get("POSITION").filter(|_| weight != 0.0) {
                morphs.push((weight, Column::Plain(self.accessors.get(offsets, 3)?)));
            }
        }
        at_most("morph targets with a weight", morphs.len(), MAX_MORPH_TARGETS)?;
        let mut influences = Vec::new();
        for set in (0..MAX_JOINT_SETS).filter(|_| pose.skin.is_some()) {
            let [joints, weights] = ["JOINTS", "WEIGHTS"]
                .map(|name| self.column(primitive, draco, &format!("{name}_{set}")));
            influences.extend(joints?.zip(weights?).map(<[_; 2]>::from));
        }
        Ok(Vertices { positions, morphs, influences, pose })
    }

    fn column<const N: usize>(
        &self,
        primitive: &Primitive,
        draco: Option<&Decoded>,
        name: &str,
    ) -> Result<Option<Column<'a, N>>> {
        let Some(&number) = primitive.attributes.get(name) else { return Ok(None) };
        let accessor = get(&self.document.accessors, "accessor", number)?;
        Ok(Some(match draco.map_or(Ok(None), |draco| draco.attribute(name, N))? {
            Some(values) => Column::Unpacked(values, unit_of(accessor)?),
            None => Column::Plain(self.accessors.get(number, N)?),
        }))
    }
}
