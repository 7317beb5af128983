//! Height fields, from height maps and from models seen from above.

use super::piece::{Palette, Piece, origin_of};
use super::scene::Scene;
use crate::error::{Result, bail};
use crate::height_map::HeightMap;
use crate::limits::{MAX_SAMPLES, MAX_SAMPLING_WORK, at_most};
use crate::model::NO_MATERIAL;
use crate::{Bounds, CookOptions, Report};
use ferrojolt::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use ferrojolt::limits::{MAX_HEIGHT_FIELD_MATERIALS, MAX_HEIGHT_FIELD_SIDE};
use ferrojolt::{HeightFieldSettings, Shape};
use std::ops::Range;

/// A rectangle of samples.
#[derive(Clone)]
pub(super) struct Window {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Window {
    fn whole(map: &HeightMap) -> Self {
        Self { columns: 0..map.columns, rows: 0..map.rows }
    }

    fn samples(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.clone().flat_map(|row| self.columns.clone().map(move |column| (column, row)))
    }

    pub fn bounds(&self, map: &HeightMap) -> Bounds {
        Bounds::of(self.samples().filter_map(|(column, row)| map.position(column, row)))
    }

    /// For each triangle, whether it is free of holes.
    pub fn triangles(&self, map: &HeightMap) -> impl Iterator<Item = bool> {
        let cells =
            self.samples().filter(|(x, z)| x + 1 < self.columns.end && z + 1 < self.rows.end);
        let triangles = cells.flat_map(|(column, row)| HeightMap::cell(column, row));
        triangles
            .map(|corners| corners.iter().all(|&[column, row]| map.position(column, row).is_some()))
    }
}

/// Moves a map into the frame of the result, and counts its triangles.
pub(super) fn place(mut map: HeightMap, options: &CookOptions) -> Result<HeightMap> {
    let whole = Window::whole(&map);
    map.report.source_triangles = 2 * (map.columns as u64 - 1) * (map.rows as u64 - 1);
    map.report.dropped.hole = whole.triangles(&map).filter(|&solid| !solid).count() as u64;
    if map.report.dropped.hole == map.report.source_triangles {
        bail!("it has no triangles: each touches a hole");
    }
    let bounds = whole.bounds(&map);
    let origin = origin_of(bounds, options);
    map.start -= origin;
    map.report.origin = origin.into();
    map.report.bounds = Bounds::of(bounds.corners().map(|corner| corner - origin));
    Ok(map)
}

/// The top of a model at each point of a grid that spans it. Where there is nothing, there is a hole.
pub(super) fn sample(scene: Scene, options: &CookOptions) -> Result<HeightMap> {
    let (start, size) = (DVec3::from(scene.report.bounds.min), scene.report.bounds.size().xz());
    if size.min_element() <= 0.0 {
        bail!("seen from above it has no area; check --up");
    }
    let wanted = options
        .spacing
        .map_or(size.max_element() / 256.0, |spacing| spacing * options.metres_per_unit());
    let cells = (size / wanted).round().max(DVec2::ONE);
    at_most("samples", (cells + 1.0).element_product() as u64, MAX_SAMPLES)?;
    let (spacing, [columns, rows]) =
        (size / cells, cells.to_array().map(|cells| cells as usize + 1));

    // A sample on an edge belongs to both triangles, whatever the rounding.
    const SLACK: f64 = 1e-7;
    let flat = |corners: [DVec3; 3]| corners.map(|corner| (corner - start).xz() / spacing);
    let under = |[a, b, c]: [DVec2; 3]| {
        let (first, last) =
            ((a.min(b).min(c) - SLACK).ceil(), (a.max(b).max(c) + SLACK).floor().min(cells));
        Window {
            columns: first.x as usize..last.x as usize + 1,
            rows: first.y as usize..last.y as usize + 1,
        }
    };
    let faces = || scene.all_faces().chain(scene.primitive_faces());
    let windows = faces().map(|face| under(flat(face.corners)));
    let work: u64 =
        windows.map(|window| window.columns.len() as u64 * window.rows.len() as u64).sum();
    at_most("samples under all triangles", work, MAX_SAMPLING_WORK)?;

    let (mut samples, mut material_of) =
        (vec![f32::NAN; columns * rows], vec![NO_MATERIAL; columns * rows]);
    for face in faces() {
        let corners @ [a, b, c] = flat(face.corners);
        let area = (b - a).perp_dot(c - a);
        for (column, row) in under(corners).samples().filter(|_| area.abs() > SLACK * SLACK) {
            let [a, b, c] = corners.map(|corner| corner - DVec2::new(column as f64, row as f64));
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            let height = weights.dot(face.corners.map(|corner| corner.y - start.y).into()) as f32;
            let at = row * columns + column;
            if weights.min_element() >= -SLACK && (samples[at].is_nan() || samples[at] < height) {
                (samples[at], material_of[at]) = (height, face.material);
            }
        }
    }
    Ok(HeightMap {
        columns,
        rows,
        samples,
        material_of,
        start,
        spacing,
        unit: 1.0,
        report: scene.report,
    })
}

pub(super) fn cook_whole(
    mut map: HeightMap,
    options: &CookOptions,
) -> Result<(Vec<Piece>, Report)> {
    let whole = Window::whole(&map);
    if !whole.triangles(&map).any(|solid| solid) {
        bail!("no cell of the height field is covered; lower --spacing");
    }
    let (piece, error) = cook(&map, &whole, DVec3::ZERO, &Palette::new(&map.report)?, options)?;
    map.report.height_error = Some(error);
    Ok((vec![piece], map.report))
}

/// A field with its origin at `origin`, and the worst rounding of its samples.
pub(super) fn cook(
    map: &HeightMap,
    window: &Window,
    origin: DVec3,
    palette: &Palette,
    options: &CookOptions,
) -> Result<(Piece, f64)> {
    // Jolt's fields are square, with at least three samples a side. Holes fill the rest.
    let side = window.columns.len().max(window.rows.len()).max(3);
    at_most("samples along a side of one height field", side, MAX_HEIGHT_FIELD_SIDE.into())
        .map_err(|error| error.advise(Some("cut it up with --tile, in tiles of fewer")))?;
    let (first_column, first_row) = (window.columns.start, window.rows.start);
    let heights = || {
        window.samples().filter_map(|(column, row)| {
            Some((column - first_column, row - first_row, map.position(column, row)?.y - origin.y))
        })
    };
    let mut samples = vec![f32::MAX; side * side];
    heights().for_each(|(x, z, height)| samples[z * side + x] = height as f32);

    let (mut used, mut material_indices) = (Vec::new(), Vec::new());
    if !palette.named.is_empty() {
        material_indices.resize((side - 1) * (side - 1), 0);
        for (x, z, _) in heights().filter(|&(x, z, _)| x.max(z) < side - 1) {
            let material = map.material_of[(first_row + z) * map.columns + first_column + x];
            let place = used.iter().position(|&known| known == material).unwrap_or(used.len());
            used.extend((place == used.len()).then_some(material));
            at_most(
                "materials of one height field",
                used.len(),
                MAX_HEIGHT_FIELD_MATERIALS as u64,
            )?;
            material_indices[z * (side - 1) + x] = place as u8;
        }
    }
    let materials = palette.list(&used);
    let first =
        (map.start - origin).xz() + map.spacing * DVec2::new(first_column as f64, first_row as f64);
    let settings = HeightFieldSettings::default()
        .offset(Vec3::new(first.x as f32, 0.0, first.y as f32))
        .scale(Vec3::new(map.spacing.x as f32, 1.0, map.spacing.y as f32))
        .bits_per_sample(options.height_bits)
        .materials(&materials, if materials.len() > 1 { &material_indices } else { &[] });
    let shape = Shape::new_height_field(side as u32, &samples, &settings)?;

    let errors = heights().filter_map(|(x, z, height)| {
        Some((f64::from(shape.height_field_position(x as u32, z as u32)?.y) - height).abs())
    });
    let worst = errors.fold(0.0, f64::max);
    Ok((Piece::new(shape, origin), worst))
}
