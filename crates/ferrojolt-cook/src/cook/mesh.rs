//! Triangle meshes.

use super::piece::{Palette, Piece};
use crate::error::Result;
use crate::weld::Welder;
use crate::{CookOptions, Dropped};
use ferrojolt::glam::{DVec3, Vec3};
use ferrojolt::limits::MAX_MESH_MATERIALS;
use ferrojolt::{MeshError, MeshSettings, Shape, ShapeError};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [DVec3; 3],
    pub material: u16,
}

impl Face {
    /// Along the normal, and twice the area long.
    pub fn cross(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Degenerate,
    Thin,
    Duplicate,
}

impl Cause {
    pub fn count_in(self, dropped: &mut Dropped) {
        *match self {
            Self::Degenerate => &mut dropped.degenerate,
            Self::Thin => &mut dropped.thin,
            Self::Duplicate => &mut dropped.duplicate,
        } += 1;
    }
}

#[derive(Default)]
pub(super) struct Built {
    /// None if every face was dropped.
    pub pieces: Vec<Piece>,
    /// By the number of the face.
    pub dropped: Vec<(u32, Cause)>,
}

/// The faces of as many materials as one mesh can have.
#[derive(Default)]
struct Batch {
    welder: Welder,
    numbers: Vec<u32>,
    materials: Vec<u16>,
    material_indices: Vec<u8>,
}

pub(super) fn settings<'a>(options: &CookOptions) -> MeshSettings<'a> {
    let usual = MeshSettings::default().two_sided(!options.one_sided);
    let extent = options.max_convex_extent.unwrap_or(usual.max_convex_extent);
    usual.max_convex_extent(extent)
}

/// One mesh with its origin at `origin`, or several if there are too many materials for one.
pub(super) fn build(
    faces: impl Iterator<Item = Face>,
    origin: DVec3,
    palette: &Palette,
    options: &CookOptions,
) -> Result<Built> {
    let (mut built, mut batches) = (Built::default(), Vec::<Batch>::new());
    let mut places = BTreeMap::new();
    for (face, number) in faces.zip(0..) {
        if face.cross() == DVec3::ZERO {
            built.dropped.push((number, Cause::Degenerate));
            continue;
        }
        let next = places.len();
        let place = *places.entry(face.material).or_insert(next);
        batches.resize_with(places.len().div_ceil(MAX_MESH_MATERIALS), Batch::default);
        let batch = &mut batches[place / MAX_MESH_MATERIALS];
        batch.materials.extend((place == next).then_some(face.material));
        batch.material_indices.push((place % MAX_MESH_MATERIALS) as u8);
        batch.numbers.push(number);
        // Positions that differ only beyond `f32` are one vertex to Jolt.
        let rounded = face.corners.map(|corner| (corner - origin).as_vec3().as_dvec3());
        batch.welder.add(rounded);
    }

    for Batch { welder, numbers, materials, material_indices } in batches {
        let (vertices, triangles) = welder.finish();
        let vertices: Vec<Vec3> = vertices.into_iter().map(|vertex| vertex.as_vec3()).collect();
        let materials = palette.list(&materials);
        let indices = if materials.len() > 1 { &material_indices[..] } else { &[] };
        let settings = settings(options).materials(&materials, indices);
        match Shape::new_mesh_with_settings(&vertices, &triangles, &settings) {
            Ok((shape, dropped)) => {
                built.pieces.push(Piece::new(shape, origin));
                for (list, cause) in
                    [(dropped.indices(), Cause::Thin), (dropped.duplicates(), Cause::Duplicate)]
                {
                    built.dropped.extend(list.iter().map(|&at| (numbers[at as usize], cause)));
                }
            }
            Err(ShapeError::Mesh(MeshError::NoTriangles)) => {
                built.dropped.extend(numbers.into_iter().map(|number| (number, Cause::Thin)));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(built)
}
