//! Convex decomposition by V-HACD. Voxels only decide where to cut; the hulls hug the triangles.

use super::convex::{main_material, paint, thick_hull};
use super::mesh::Face;
use super::{Palette, Piece};
use crate::error::{Result, bail, fault};
use crate::limits::{MAX_VOXEL_WORK, at_most};
use crate::model::NO_MATERIAL;
use crate::{Bounds, CookOptions};
use ferrojolt::glam::DVec3;
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::VoxelSet;
use std::collections::BTreeMap;

pub(super) fn hulls(
    faces: impl Iterator<Item = Face> + Clone,
    palette: &Palette,
    options: &CookOptions,
) -> Result<Vec<Piece>> {
    // Parry's tolerances suit a model of about unit size at the origin.
    let solid = faces.filter(|face| face.cross() != DVec3::ZERO);
    let bounds = Bounds::of(solid.clone().flat_map(|face| face.corners));
    let (center, size) = (bounds.center(), bounds.size().max_element());
    let voxels = |face: Face| {
        let span = Bounds::of(face.corners).size() / size * f64::from(options.resolution);
        (span + 2.0).element_product() as u64
    };
    at_most("voxels around all triangles", solid.clone().map(voxels).sum::<u64>(), MAX_VOXEL_WORK)
        .map_err(|error| error.advise(Some("lower --resolution, or simplify the model")))?;
    let corners = solid.clone().flat_map(|face| face.corners);
    let points: Vec<Vector> =
        corners.map(|at| ((at - center) / size).as_vec3().to_array().into()).collect();
    if points.is_empty() {
        bail!("no triangle has any area");
    }
    let triangles: Vec<[u32; 3]> =
        (0..points.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();

    let parameters = VHACDParameters {
        resolution: options.resolution,
        concavity: options.concavity,
        // Parry halves the parts once more than it takes to reach this number.
        max_convex_hulls: 1 << (options.max_hulls.ilog2() - 1),
        ..VHACDParameters::default()
    };
    let clouds = std::panic::catch_unwind(|| {
        let parts = VHACD::decompose(&parameters, &points, &triangles, true);
        let cloud = |part: &VoxelSet| {
            let mut cloud = part.compute_primitive_intersections(&points, &triangles);
            cloud.extend(inner_points(part));
            cloud
        };
        parts.voxel_parts().iter().filter(|part| !part.is_empty()).map(cloud).collect::<Vec<_>>()
    });
    let clouds =
        clouds.map_err(|_| fault!("the decomposition failed; try another --resolution"))?;

    let piece = |cloud: &Vec<Vector>| {
        let place = |at: &Vector| DVec3::from(at.to_array().map(f64::from)) * size + center;
        let cloud: Vec<DVec3> = cloud.iter().map(place).collect();
        let [min, max] = Bounds::of(cloud.iter().copied()).corners();
        let near = solid.clone().filter(|face| {
            let [low, high] = Bounds::of(face.corners).corners();
            (low.cmple(max) & high.cmpge(min)).all()
        });
        let material = if palette.named.is_empty() { NO_MATERIAL } else { main_material(near) };
        paint(thick_hull(&cloud)?, material, palette)
    };
    clouds.iter().filter(|cloud| !cloud.is_empty()).map(piece).collect()
}

/// The corners of the voxels that are wholly inside. Without them a part would be only its skin.
fn inner_points(part: &VoxelSet) -> impl Iterator<Item = Vector> {
    let inner = part.voxels().iter().filter(|voxel| !voxel.is_on_surface);
    let mut columns = BTreeMap::new();
    for voxel in inner {
        // Only the ends of a column can be on the hull.
        let at = part.get_voxel_point(voxel);
        let (low, high) = columns.entry([voxel.coords.x, voxel.coords.y]).or_insert((at, at));
        (*low, *high) = (at.min(*low), at.max(*high));
    }
    let half = part.scale / 2.0;
    columns.into_values().flat_map(move |(low, high)| {
        [(-half, -half), (-half, half), (half, -half), (half, half)].into_iter().flat_map(
            move |(x, y)| [low + Vector::new(x, y, -half), high + Vector::new(x, y, half)],
        )
    })
}
