//! Tells which triangles a cooked mesh will keep.

use crate::cook::mesh;
use crate::{Bounds, CookOptions};
use ferrojolt::MeshSettings;
use ferrojolt::glam::{DVec3, Vec3};
use ferrojolt::limits::MAX_SHAPE_EXTENT;

pub(super) struct Gauge {
    settings: MeshSettings<'static>,
    size: Vec3,
    in_tiles: bool,
    /// That of the smallest equilateral triangle that is kept anywhere in the mesh.
    pub side: f64,
    /// How far storing the mesh can move a vertex.
    pub rounding: f64,
}

impl Gauge {
    pub fn new(bounds: Bounds, tile_size: Option<f64>, options: &CookOptions) -> Self {
        let (mut size, [min, max]) = (bounds.size(), bounds.corners());
        let mut reach = max.max(-min);
        let mut settings = mesh::settings(options);
        if let Some(tile) = tile_size {
            // Triangles overhang a tile by up to half of it, and its origin is rounded.
            size = size.min(DVec3::new(2.0 * tile, 2.0 * f64::from(MAX_SHAPE_EXTENT), 2.0 * tile));
            reach = size / 2.0 + 0.5;
            // The place in the tile is not known yet. The rule adds it to the extent, and both the
            // tile and this gauge round the corners.
            settings.max_convex_extent += 2.0 * reach.max_element() as f32;
        }
        let mut gauge = Self {
            settings,
            // Widened triangles may stick out.
            size: (1.01 * size + 0.1).as_vec3(),
            in_tiles: tile_size.is_some(),
            side: 0.001,
            // Half a step of the grid of 21 bits, and the roundings to `f32` before and after it.
            rounding: (size + reach).length() * 4.0 * f64::from(f32::EPSILON),
        };
        let tilted = |side: f64| DVec3::AXES.map(|axis| reach + axis * side / 2f64.sqrt());
        while gauge.side < 1.0 && !gauge.allows(tilted(gauge.side)) {
            gauge.side *= 1.1;
        }
        gauge
    }

    pub fn allows(&self, corners: [DVec3; 3]) -> bool {
        let origin = if self.in_tiles { corners[0] } else { DVec3::ZERO };
        self.settings.keeps(corners.map(|corner| (corner - origin).as_vec3()), self.size)
    }
}
