//! Merges triangles that are too thin to collide with, and simplifies a mesh to a given error.
//!
//! Each triangle carries a bound on its distance from the source, which holds in both directions and
//! for every point. The simplifiers of renderers only estimate that, and know nothing of thinness.

mod collapse;
mod gauge;
mod offsets;
mod sliver;
mod star;
mod surface;

use super::mesh::Face;
use crate::{Bounds, CookOptions, Report};
use collapse::{Collapser, Goal};
use ferrojolt::glam::DVec3;
use gauge::Gauge;
use surface::Surface;

/// The tolerances of mending, in sides of the smallest triangle that collides.
const MENDING_STEPS: [f64; 11] = [0.004, 0.03, 0.06, 0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4];
/// The shares of the tolerance that simplifying spends in turn.
const REDUCING_STEPS: [f64; 4] = [0.02, 0.125, 0.4, 1.0];
/// How often flips and collapses take turns at one tolerance.
const FLIP_ROUNDS: usize = 4;

/// The faces to cook in place of `faces`, or `None` if those will do.
pub(super) fn faces(
    faces: impl Iterator<Item = Face> + Clone,
    tile_size: Option<f64>,
    options: &CookOptions,
    report: &mut Report,
) -> Option<Vec<Face>> {
    let mut with_area = faces.clone().filter(|face| face.cross() != DVec3::ZERO);
    with_area.clone().next()?;
    let bounds = Bounds::of(with_area.clone().flat_map(|face| face.corners));
    let (gauge, size) = (Gauge::new(bounds, tile_size, options), bounds.size().length());
    // Nothing that collides would be like a model of that size. Its scale is wrong.
    if size < 2.0 * gauge.side {
        return None;
    }
    let has_thin = with_area.any(|face| !gauge.allows(face.corners));
    if !has_thin && options.simplify.is_none() {
        return None;
    }

    let mut surface = Surface::new(faces, &gauge, options.one_sided, &mut report.dropped);
    if has_thin {
        mend(&mut surface);
    }
    if let Some(tolerance) = options.simplify {
        let mut collapser = Collapser::new(&surface, Goal::Reduce);
        for share in REDUCING_STEPS {
            // Even a tolerance of 0 lets flat faces merge, within what storing them rounds anyway.
            let tolerance = (tolerance - gauge.rounding).max(gauge.rounding);
            collapser.run(&mut surface, share * tolerance);
        }
    }
    let (faces, error) = finish(&surface);
    let error = error + gauge.rounding;
    report.surface_error = Some(error);
    report.merged_triangles = Some(faces.len() as u64);
    if let Some(asked) = options.simplify.filter(|&asked| error > asked.max(2.0 * gauge.rounding)) {
        report.warnings.push(format!(
            "--simplify is {asked}, but triangles that collide lie up to {error:.6} m from the source"
        ));
    }
    if has_thin && options.simplify.is_none() && error > size / 5.0 {
        report.warnings.push(format!(
            "the model is only {:.1} mm across, and triangles that collide lie up to {:.1} mm from \
             it; check --scale",
            size * 1000.0,
            error * 1000.0
        ));
    }
    Some(faces)
}

fn mend(surface: &mut Surface) {
    let mut collapser = Collapser::new(surface, Goal::Mend);
    for step in MENDING_STEPS {
        let tolerance = step * surface.gauge.side;
        for _ in 0..FLIP_ROUNDS {
            collapser.run(surface, tolerance);
            let (mut any_thin, mut any_flipped) = (false, false);
            for at in 0..surface.triangles.len() as u32 {
                if surface[at].thin {
                    any_thin = true;
                    for vertex in sliver::flip(surface, at, tolerance).into_iter().flatten() {
                        collapser.forget(vertex);
                        any_flipped = true;
                    }
                }
            }
            match (any_thin, any_flipped) {
                (false, _) => return,
                (true, false) => break,
                (true, true) => {}
            }
        }
    }
}

/// Also returns how far they lie from the source.
fn finish(surface: &Surface) -> (Vec<Face>, f64) {
    let (mut faces, mut error) = (Vec::new(), 0f64);
    for triangle in surface.remaining() {
        let (corners @ [a, b, c], offsets) = match triangle.thin {
            true => sliver::widen(surface, triangle),
            false => (surface.positions(triangle.corners), triangle.offsets),
        };
        let (front, back) = triangle.materials;
        faces.push(Face { corners, material: front });
        faces.extend(back.map(|material| Face { corners: [a, c, b], material }));
        error = error.max(offsets.distance());
    }
    (faces, error)
}
