//! Geometry in safe Rust: builders and validators for the data that Jolt takes on trust.
//!
//! Everything derived here uses arithmetic that all CPUs round alike, mostly in `f64`, and no platform
//! trigonometry. So each verdict and each stored byte is the same in every build.

pub(crate) mod bounds;
pub(crate) mod height_field;
pub(crate) mod hull;
pub(crate) mod mesh;
pub(crate) mod primitive;
pub(crate) mod solid;
pub(crate) mod thinness;

use crate::check::{self, Verdict};
use crate::limits::rules;
use crate::stored::Put;
use bounds::Bounds;
use glam::DVec3;

/// What our patches read from a shape's user data, with `jolt/src/shape_marks.h`.
#[derive(Clone, Copy, Default)]
struct Marks {
    overhang: u16,
    two_sided: bool,
}

/// Starts one of Jolt's shape records: its kind, and user data that we leave unused.
fn begin_record(subtype: u8, marks: Marks) -> Vec<u8> {
    let user_data = u64::from(marks.overhang) << 40 | u64::from(marks.two_sided) << 63;
    let mut record = Vec::new();
    record.put(subtype).put(user_data);
    record
}

/// Jolt works relative to the centre of mass, so that is where a shape's reach is measured from.
pub(crate) fn check_bounds(bounds: Bounds, center_of_mass: DVec3) -> Verdict {
    check::rounded(&rules::COORDINATE, "local bounds.min", bounds.min - center_of_mass)?;
    check::rounded(&rules::COORDINATE, "local bounds.max", bounds.max - center_of_mass)
}

/// Without materials there are no indices. One material needs none.
pub(crate) fn check_material_indices(
    indices: &[u8],
    materials: usize,
    expected: usize,
    why: &str,
) -> Verdict {
    if materials > 1 || !indices.is_empty() {
        check::length("material_indices", indices.len(), expected, why)?;
    }
    indices.iter().enumerate().try_for_each(|(number, &index)| {
        let field = format_args!("material_indices[{number}]");
        check::index(field, index.into(), materials, "materials").map(drop)
    })
}

/// The cosine of an active edge angle, the same on every platform.
pub(crate) fn edge_cosine(angle: f32) -> f32 {
    libm::cosf(angle)
}
