//! Cuts a level into the tiles of a pack.

use super::field::{self, Window};
use super::mesh::{self, Face};
use super::piece::{Palette, Piece, assemble};
use super::scene::{Scene, nothing_left};
use crate::error::Result;
use crate::height_map::HeightMap;
use crate::limits::{MAX_PADDING, at_most};
use crate::{Bounds, CookOptions, CookedPack, Report};
use ferrojolt::glam::{DVec3, I64Vec2, Vec3Swizzles};
use ferrojolt_streaming::PackWriter;
use ferrojolt_streaming::limits::MAX_TILES;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

/// The tiles that are cooked side by side before they are written.
const BATCH: usize = 256;

#[derive(Default)]
struct Contents {
    /// Triangles no larger than a tile go whole to the tile of their middle.
    whole: Vec<u32>,
    /// Parts of larger ones, and the triangle that each is from.
    cut: Vec<(Face, u32)>,
    pieces: Vec<Piece>,
}

/// Cooks `tiles` in parallel, and writes and `note`s them in order. A tile without pieces is left out.
fn write<T: Sync, N: Send>(
    tiles: &[T],
    mut report: Report,
    cook: impl Fn(&T) -> Result<(Vec<Piece>, DVec3, N)> + Sync,
    mut note: impl FnMut(N, &mut Report),
) -> Result<CookedPack> {
    let (mut writer, mut count) = (PackWriter::new(Cursor::new(Vec::new()), tiles.len())?, 0);
    for batch in tiles.chunks(BATCH) {
        for outcome in batch.par_iter().map(&cook).collect::<Vec<_>>() {
            let (pieces, origin, notes) = outcome?;
            note(notes, &mut report);
            if !pieces.is_empty() {
                writer.add(&assemble(&pieces, origin)?, origin)?;
                report.parts += pieces.len() as u64;
                count += 1;
            }
        }
    }
    if count == 0 {
        return Err(nothing_left());
    }
    report.tiles = Some(count);
    report.add_up();
    Ok(CookedPack { bytes: writer.finish()?.into_inner(), report })
}

fn check_count(tiles: f64) -> Result<()> {
    at_most("tiles", tiles as u64, MAX_TILES as u64)
        .map_err(|error| error.advise(Some("raise --tile")))
}

/// Whole metres stay exact in a single-precision world, so that neighbours meet.
fn tile_origin(bounds: Bounds) -> DVec3 {
    bounds.center().round() + 0.0
}

pub(super) fn of_field(map: HeightMap, size: f64, options: &CookOptions) -> Result<CookedPack> {
    // Neighbours share their last and first samples.
    let cut = |samples: usize, spacing: f64| {
        let cells = (size / spacing * (1.0 + 1e-9)).clamp(1.0, samples as f64) as usize;
        (0..samples - 1).step_by(cells).map(move |first| first..samples.min(first + cells + 1))
    };
    let (columns, rows) = (cut(map.columns, map.spacing.x), cut(map.rows, map.spacing.y));
    check_count(columns.len() as f64 * rows.len() as f64)?;
    let windows: Vec<Window> = rows
        .flat_map(|rows| columns.clone().map(move |columns| Window { columns, rows: rows.clone() }))
        .filter(|window| window.triangles(&map).any(|solid| solid))
        .collect();

    // Each field is padded to a square, which can multiply a narrow map by thousands.
    let side = |window: &Window| window.columns.len().max(window.rows.len()) as u64;
    let padded: u64 = windows.iter().map(|window| side(window).pow(2)).sum();
    at_most("samples in square tiles", padded, MAX_PADDING + 4 * map.samples.len() as u64)
        .map_err(|error| error.advise(Some("lower --tile")))?;

    let palette = Palette::new(&map.report)?;
    let cook = |window: &Window| {
        let origin = tile_origin(window.bounds(&map));
        let (piece, error) = field::cook(&map, window, origin, &palette, options)?;
        Ok((vec![piece], origin, error))
    };
    write(&windows, map.report.clone(), cook, |error, report| {
        report.height_error = Some(report.height_error.unwrap_or_default().max(error));
    })
}

pub(super) fn of_scene(mut scene: Scene, size: f64, options: &CookOptions) -> Result<CookedPack> {
    // As a whole, so that the tiles still meet.
    scene.simplify(Some(size), options);
    let is_large = |face: &Face| Bounds::of(face.corners).size().xz().max_element() > size;
    // About how many tiles a triangle lies in: those that it covers, and those along its edges.
    let touched = |face: Face| {
        (face.cross().y.abs() / 2.0 / size + Bounds::of(face.corners).size().xz().element_sum())
            / size
    };
    check_count(scene.faces(&scene.plain).filter(is_large).map(touched).sum())?;

    let mut tiles = BTreeMap::<[i64; 2], Contents>::new();
    let key = |point: DVec3| (point.zx() / size).floor().as_i64vec2().to_array();
    // For each triangle that was cut, how many of its parts have not been dropped.
    let mut parts_left = HashMap::<u32, u32>::new();
    for triangle in scene.plain.iter().flat_map(|part| part.triangles.clone()) {
        let (face, number) = (scene.face(triangle), triangle as u32);
        if !is_large(&face) || face.cross() == DVec3::ZERO {
            tiles.entry(key(Bounds::of(face.corners).center())).or_default().whole.push(number);
            continue;
        }
        clip(face.corners.into(), [I64Vec2::MIN, I64Vec2::MAX], size, &mut |cell, corners| {
            tiles.entry([cell.y, cell.x]).or_default().cut.push((Face { corners, ..face }, number));
            *parts_left.entry(number).or_default() += 1;
        });
    }
    for piece in scene.named_pieces()? {
        tiles.entry(key(piece.position)).or_default().pieces.push(piece);
    }
    check_count(tiles.len() as f64)?;

    let cook = |Contents { whole, cut, pieces }: &Contents| {
        let faces =
            whole.iter().map(|&at| scene.face(at as usize)).chain(cut.iter().map(|cut| cut.0));
        let points = faces
            .clone()
            .flat_map(|face| face.corners)
            .chain(pieces.iter().map(|piece| piece.position));
        let origin = tile_origin(Bounds::of(points));
        let mut built = mesh::build(faces, origin, &scene.palette, options)
            .map_err(|error| error.within(format_args!("the tile at {origin}")))?;
        for (number, _) in &mut built.dropped {
            let at = *number as usize;
            *number = whole.get(at).copied().unwrap_or_else(|| cut[at - whole.len()].1);
        }
        built.pieces.extend_from_slice(pieces);
        Ok((built.pieces, origin, built.dropped))
    };
    // A level is large by nature, so its size says nothing about its unit.
    let report = Report { hints: Vec::new(), ..scene.report.clone() };
    write(&tiles.into_values().collect::<Vec<_>>(), report, cook, |dropped, report| {
        for (triangle, cause) in dropped {
            let left = parts_left.get_mut(&triangle).map_or(0, |left| {
                *left -= 1;
                *left
            });
            if left == 0 {
                cause.count_in(&mut report.dropped);
            }
        }
    })
}

/// Halves a convex polygon along the borders of tiles until each part lies in one, and fans those.
/// `within` are the first and last tile that it can lie in, whatever the rounding.
fn clip(
    polygon: Vec<DVec3>,
    within: [I64Vec2; 2],
    size: f64,
    emit: &mut impl FnMut(I64Vec2, [DVec3; 3]),
) {
    if polygon.len() < 3 {
        return;
    }
    let [min, max] = Bounds::of(polygon.iter().copied()).corners().map(|corner| corner.xz() / size);
    let first = min.floor().as_i64vec2().clamp(within[0], within[1]);
    let last = (max.ceil() - 1.0).as_i64vec2().clamp(first, within[1]);
    if first == last {
        return polygon[1..]
            .windows(2)
            .for_each(|pair| emit(first, [polygon[0], pair[0], pair[1]]));
    }
    let side = (last - first).max_position();
    let (mut low_end, mut high_start) = (last, first);
    low_end[side] = first[side] + (last - first)[side] / 2;
    high_start[side] = low_end[side] + 1;
    let (axis, border) = (2 * side, high_start[side] as f64 * size);

    let (mut low, mut high) = (Vec::new(), Vec::new());
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        low.extend((from[axis] <= border).then_some(from));
        high.extend((from[axis] >= border).then_some(from));
        // Always from the lower end, so that the neighbour across the edge finds the same point.
        let (a, b) = if from[axis] < to[axis] { (from, to) } else { (to, from) };
        if a[axis] < border && border < b[axis] {
            let mut crossing = a + (b - a) * ((border - a[axis]) / (b[axis] - a[axis]));
            crossing[axis] = border;
            low.push(crossing);
            high.push(crossing);
        }
    }
    clip(low, [first, low_end], size, emit);
    clip(high, [high_start, last], size, emit);
}
