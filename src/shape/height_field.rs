//! Terrain as a grid of heights.

use super::mesh::DEFAULT_ACTIVE_EDGE_ANGLE;
use super::{Definition, Facts, Mobility, PhysicsMaterial, Shape};
use crate::check::Check;
use crate::desc::builders;
use crate::error::ShapeError;
use crate::ffi::ShapeRef;
use crate::geometry::check_material_indices;
use crate::geometry::height_field::{Field, Grid, Patch, Source};
use crate::geometry::thinness::Thinnest;
use crate::limits::rules;
use glam::Vec3;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

pub(super) struct HeightField {
    pub grid: Grid,
    /// By cell, row by row, or empty.
    pub material_indices: Arc<[u8]>,
    pub thinnest: OnceLock<Thinnest>,
}

/// How [`Shape::new_height_field`] places and packs its samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HeightFieldSettings<'a> {
    /// See [`offset`](Self::offset()).
    pub offset: Vec3,
    /// See [`scale`](Self::scale()).
    pub scale: Vec3,
    /// See [`block_size`](Self::block_size()).
    pub block_size: u32,
    /// See [`bits_per_sample`](Self::bits_per_sample()).
    pub bits_per_sample: u32,
    /// See [`active_edge_angle`](Self::active_edge_angle()).
    pub active_edge_angle: f32,
    /// See [`height_range`](Self::height_range()).
    pub height_range: Option<[f32; 2]>,
    /// See [`materials`](Self::materials()).
    pub materials: &'a [PhysicsMaterial],
    /// See [`materials`](Self::materials()).
    pub material_indices: &'a [u8],
}

impl Default for HeightFieldSettings<'_> {
    fn default() -> Self {
        Self {
            offset: Vec3::ZERO,
            scale: Vec3::ONE,
            block_size: 2,
            bits_per_sample: 8,
            active_edge_angle: DEFAULT_ACTIVE_EDGE_ANGLE,
            height_range: None,
            materials: &[],
            material_indices: &[],
        }
    }
}

impl<'a> HeightFieldSettings<'a> {
    builders! {
        /// Where the first sample lies if its height is 0. Default: the origin.
        offset: Vec3,
        /// The distance between samples along X and Z, and the factor on their heights. All must be
        /// positive. Default: 1.
        scale: Vec3,
        /// The side of the blocks that samples are packed in, 2 to 8. Larger blocks take less
        /// memory and are slower to collide with. Default: 2.
        block_size: u32,
        /// How finely a height is stored within the range of its block, 1 to 16. Default: 8.
        bits_per_sample: u32,
        /// Bodies slide over a ridge that bends by less than this, in radians, as if it were flat.
        /// Default: 5°.
        active_edge_angle: f32,
    }

    /// The heights, before scaling, that [`Shape::with_heights`] is likely to be given. An edit beyond
    /// them still works, but repacks the whole field. Default: those of the samples.
    #[must_use]
    pub fn height_range(self, range: RangeInclusive<f32>) -> Self {
        Self { height_range: Some(range.into_inner().into()), ..self }
    }

    /// Up to 256 materials, and for each cell, row by row, an index into them. A field of `n` samples
    /// a side has `(n - 1)²` cells. One material needs no indices.
    #[must_use]
    pub fn materials(self, materials: &'a [PhysicsMaterial], material_indices: &'a [u8]) -> Self {
        Self { materials, material_indices, ..self }
    }
}

impl Shape {
    /// Terrain through `offset + scale * (x, samples[y * sample_count + x], y)`. For static bodies only.
    ///
    /// So a row of `samples` runs along X, and the rows follow each other along Z. Each cell is cut
    /// along the diagonal from (x, y) to (x + 1, y + 1). A sample of `f32::MAX` removes the triangles
    /// that meet at it. `sample_count` must exceed the block size; the field is padded with holes
    /// to whole blocks, and the padding counts towards its bounds.
    ///
    /// Heights are rounded. [`height_field_position`](Self::height_field_position) gives the result.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let ramp: Vec<f32> = (0..9 * 9).map(|sample| (sample % 9) as f32).collect();
    /// let settings = HeightFieldSettings::default().scale(Vec3::new(2.0, 0.5, 2.0));
    /// let terrain = Shape::new_height_field(9, &ramp, &settings)?;
    /// let corner = terrain.height_field_position(8, 0).unwrap();
    /// assert!(corner.abs_diff_eq(Vec3::new(16.0, 4.0, 0.0), 0.01));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_height_field(
        sample_count: u32,
        samples: &[f32],
        settings: &HeightFieldSettings<'_>,
    ) -> Result<Self, ShapeError> {
        let HeightFieldSettings {
            offset,
            scale,
            block_size,
            bits_per_sample,
            active_edge_angle,
            ..
        } = *settings;
        let (floor, step) = (0.0, 0.0);
        let grid = Grid {
            offset,
            scale,
            floor,
            step,
            sample_count,
            block_size,
            bits_per_sample,
            active_edge_angle,
        };
        let (grid, data) = Source { grid, samples, room: settings.height_range }.pack()?;
        Self::from_field(
            Field { grid, data: &data },
            settings.material_indices.into(),
            settings.materials,
        )
    }

    /// A copy of this height field in which the rectangle that starts at sample (`x`, `y`) and is
    /// `width` samples wide has new heights, given row by row and before scaling.
    ///
    /// Only the blocks under the rectangle are packed again. This shape stays as it is, so install
    /// the copy with [`set_shape`](crate::BodyView::set_shape).
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let settings = HeightFieldSettings::default().height_range(-5.0..=5.0);
    /// let meadow = Shape::new_height_field(64, &[0.0; 64 * 64], &settings)?;
    /// let cratered = meadow.with_heights(30, 30, 2, &[-1.0; 4])?;
    /// assert!((cratered.height_field_position(31, 31).unwrap().y + 1.0).abs() < 0.01);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn with_heights(
        &self,
        x: u32,
        y: u32,
        width: u32,
        samples: &[f32],
    ) -> Result<Self, ShapeError> {
        let Definition::HeightField(own) = &self.0.definition else {
            return Err(self.wrong_kind("a height field").into());
        };
        let (grid, data) = Patch { x, y, width, samples }.apply_to(self.field(own))?;
        Self::from_checked_materials(
            Field { grid, data: &data },
            own.material_indices.clone(),
            &self.0.materials,
        )
    }

    /// Where sample (`x`, `y`) of a height field lies, as stored. `None` for a hole, a sample outside
    /// the field, or another kind of shape.
    pub fn height_field_position(&self, x: u32, y: u32) -> Option<Vec3> {
        let Definition::HeightField(own) = &self.0.definition else { return None };
        self.field(own).position(x, y).map(|position| position.as_vec3())
    }

    pub(super) fn from_field(
        field: Field,
        material_indices: Arc<[u8]>,
        materials: &[PhysicsMaterial],
    ) -> Result<Self, ShapeError> {
        rules::FIELD_MATERIALS.check("materials.len()", materials.len())?;
        let side =
            rules::FIELD_SAMPLES.check("sample_count", field.grid.sample_count)? as usize - 1;
        check_material_indices(&material_indices, materials.len(), side * side, "one per cell")?;
        Self::from_checked_materials(field, material_indices, materials)
    }

    fn from_checked_materials(
        field: Field,
        material_indices: Arc<[u8]>,
        materials: &[PhysicsMaterial],
    ) -> Result<Self, ShapeError> {
        let field = field.checked()?;
        let facts = Facts::surface(field.bounds(), Mobility::Static, field.id_bits());
        let own = HeightField { grid: field.grid, material_indices, thinnest: OnceLock::new() };
        Ok(Self::leaf(
            ShapeRef::height_field(&field)?,
            Definition::HeightField(own),
            materials,
            facts,
        ))
    }

    pub(super) fn field(&self, own: &HeightField) -> Field<'_> {
        Field { grid: own.grid, data: self.raw().buffer() }
    }
}
