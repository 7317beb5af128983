//! Convex decomposition. The model is taken apart into its islands, cut along planes until no hull
//! takes much free room, and merged again where that holds. Voxels only measure the room: the hulls
//! are those of the real triangles.

mod border;
mod cover;
mod cut;
mod hull;
mod merge;
mod part;
mod space;

use super::convex::{main_material, paint, thick_hull};
use super::mesh::Face;
use super::piece::{Palette, Piece};
use crate::error::{Result, bail};
use crate::limits::{MAX_VOXEL_WORK, at_most};
use crate::weld::Welder;
use crate::{Bounds, CookOptions};
use border::Borders;
use cover::Cover;
use cut::{Cutter, STYLES};
use ferrojolt::glam::DVec3;
use hull::Hull;
use merge::merge;
use part::{Judge, Part, Patch, weld};
use rayon::prelude::*;
use space::{MARGIN, Space};

/// The share of the surface with no solid behind it from which a model counts as open.
const OPEN_SHARE: f64 = 0.25;
/// Trim and rims are not worth more hulls than this,
const FEW_HULLS: usize = 16;
/// so a model gets no more if its hulls then stay within this many times the concavity.
const LENIENCE: f64 = 6.0;

pub(super) fn hulls(
    faces: impl Iterator<Item = Face> + Clone,
    palette: &Palette,
    options: &CookOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Piece>> {
    let faces = faces.filter(|face| face.cross() != DVec3::ZERO);
    if faces.clone().next().is_none() {
        bail!("no triangle has any area");
    }
    let bounds = Bounds::of(faces.clone().flat_map(|face| face.corners));
    let (min, voxel) =
        (bounds.corners()[0], bounds.size().max_element() / f64::from(options.resolution));
    let in_voxels =
        |face: Face| Face { corners: face.corners.map(|at| (at - min) / voxel + MARGIN), ..face };
    let faces = faces.map(in_voxels);
    let (extent, (points, triangles)) = (bounds.size() / voxel, weld(faces.clone()));
    let borders = Borders::of(&points, &triangles, extent.y);
    let walls = faces.clone().map(|face| face.corners);
    let work = |corners| (Bounds::of(corners).size() + 2.0).element_product() as u64;
    let work: u64 = walls.clone().chain(borders.plugs.iter().copied()).map(work).sum();
    at_most("voxels around all triangles", work, MAX_VOXEL_WORK)
        .map_err(|error| error.advise(Some("lower --resolution, or simplify the model")))?;

    let space = Space::around(walls, &borders, extent);
    let volume = space.volume(&Hull::around(&points)?);
    let judge = Judge { space: &space, max_concavity: f64::from(options.concavity) * volume };
    let patch = |(face, is_open): (Face, bool)| Patch {
        face,
        is_sheet: is_open && space.is_free_around(face.corners),
    };
    let patches: Vec<Patch> = faces.clone().zip(borders.is_open).map(patch).collect();
    let area = |only_sheets: bool| -> f64 {
        patches.iter().filter(|patch| patch.is_sheet || !only_sheets).map(Patch::area).sum()
    };
    let is_open = area(true) > OPEN_SHARE * area(false);

    // Cutting too finely does no harm, and gives merging a choice.
    let (max_hulls, material) = (options.max_hulls as usize, main_material(faces));
    let max_parts = 2 * max_hulls + 32;
    let first = judge.parts(patches, max_parts / 2)?;
    let tries = STYLES.par_iter().map(|&style| {
        decompose(first.clone(), &Cutter { judge, style, max_parts }, max_hulls, material)
    });
    let merit = |parts: &Vec<Part>| {
        let excess = parts.iter().filter(|part| !judge.accepts(part)).map(|part| part.concavity);
        let volume: f64 = parts.iter().map(|part| part.hull.volume).sum();
        (excess.sum::<f64>() as u64, parts.len(), volume as u64)
    };
    let tries = tries.collect::<Result<Vec<Vec<Part>>>>()?;
    let mut parts = tries.into_iter().min_by_key(merit).unwrap_or_default();
    if parts.len() > FEW_HULLS {
        let lenient = Judge { max_concavity: LENIENCE * judge.max_concavity, ..judge };
        let few = merge(parts.clone(), judge, FEW_HULLS)?;
        if few.iter().all(|part| lenient.accepts(part)) {
            parts = few;
        }
    }

    if is_open {
        let held = parts.iter().map(|part| part.hull.volume).sum::<f64>() / volume;
        warnings.push(format!(
            "the model is open, so its hulls are thin walls with {:.0}% of the volume that it spans, \
             and a body gets only their mass; close the model, use --shape hull, or give the body a mass",
            100.0 * held.min(1.0)
        ));
    } else if space.sealed as f64 > OPEN_SHARE * (extent.x + 1.0) * (extent.z + 1.0) {
        warnings.push(
            "the model is open underneath; its hulls close that, so a body gets the mass of a solid".into(),
        );
    }
    let piece = |Part { patches, .. }: &Part| {
        let faces = patches.iter().map(|patch| patch.face);
        let corners = faces.clone().flat_map(|face| face.corners);
        let points = Welder::distinct(corners.map(|at| (at - MARGIN) * voxel + min));
        paint(thick_hull(&points)?, main_material(faces), palette)
    };
    parts.iter().map(piece).collect()
}

fn decompose(
    first: Vec<Part>,
    cutter: &Cutter,
    max_hulls: usize,
    material: u16,
) -> Result<Vec<Part>> {
    let (judge, mut aside) = (cutter.judge, Vec::new());
    let mut parts = merge(cutter.cut(first, Some(&mut aside))?, judge, max_hulls)?;

    // The hulls of the surface can miss faces that were set aside, and the core of a thick model.
    let (cover, mut missed) = (Cover::of(&parts), Vec::new());
    for patches in aside {
        let outside = patches.into_iter().flat_map(|patch| cover.outside(patch));
        missed.extend(judge.parts(outside.collect(), 4)?);
    }
    let (core, count) = judge.space.inner_outside(parts.iter().map(|part| &part.hull));
    if count as f64 > judge.max_concavity {
        let point = |at| Patch { face: Face { corners: [at; 3], material }, is_sheet: false };
        missed.extend(judge.parts(core.into_iter().map(point).collect(), 1)?);
    }
    if missed.is_empty() {
        return Ok(parts);
    }
    parts.extend(cutter.cut(missed, None)?);
    merge(parts, judge, max_hulls)
}
