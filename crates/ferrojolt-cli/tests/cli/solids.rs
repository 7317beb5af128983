//! Generated models, as lists of triangles.

use crate::*;
use ferrojolt_cli::{Model, cook_model};
use std::f32::consts::{PI, TAU};

pub type Triangles = Vec<[Vec3; 3]>;

pub fn cook_triangles(triangles: &[[Vec3; 3]], options: &CookOptions) -> Result<Cooked> {
    let indices: Vec<[u32; 3]> =
        (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    Ok(cook_model(Model::new(triangles.as_flattened(), &indices)?, options)?)
}

/// Two triangles for each cell, but for those without area.
pub fn grid(columns: usize, rows: usize, at: impl Fn(usize, usize) -> Vec3) -> Triangles {
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    cells
        .flat_map(|(x, y)| {
            [[at(x, y), at(x, y + 1), at(x + 1, y)], [at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)]]
        })
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .collect()
}

/// Turns an outline of radii and heights about Y.
pub fn lathe(outline: &[[f32; 2]], segments: usize) -> Triangles {
    grid(segments, outline.len() - 1, |segment, at| {
        let (sine, cosine) = (TAU * (segment % segments) as f32 / segments as f32).sin_cos();
        Vec3::new(outline[at][0] * cosine, outline[at][1], outline[at][0] * sine)
    })
}

pub fn ball(radius: f32, rings: usize) -> Triangles {
    let ring = |at: usize| {
        let (sine, cosine) = (PI * at as f32 / rings as f32).sin_cos();
        [if at == rings { 0.0 } else { radius * sine }, -radius * cosine]
    };
    lathe(&(0..=rings).map(ring).collect::<Vec<_>>(), 2 * rings)
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Triangles {
    let corner =
        |number| Vec3::select(cube_corner(number).cmpeq(Vec3::ONE), max.into(), min.into());
    cube_triangles().map(|corners| corners.map(corner)).collect()
}

pub fn moved(triangles: &[[Vec3; 3]], place: impl Fn(Vec3) -> Vec3) -> Triangles {
    triangles.iter().map(|corners| corners.map(&place)).collect()
}

pub fn turn(point: Vec3) -> Vec3 {
    Quat::from_scaled_axis(Vec3::new(0.4, -0.9, 0.6)) * point
}

/// With about half of them wound the other way.
pub fn miswound(triangles: &[[Vec3; 3]]) -> Triangles {
    let mut rng = fastrand::Rng::with_seed(3);
    triangles.iter().map(|&[a, b, c]| if rng.bool() { [a, c, b] } else { [a, b, c] }).collect()
}

/// Random corners, points on edges and points within.
pub fn points_on(triangles: &[[Vec3; 3]], count: usize) -> Vec<Vec3> {
    let mut rng = fastrand::Rng::with_seed(5);
    let point = |at: usize| {
        let [a, b, c] = triangles[rng.usize(..triangles.len())];
        [a, a.lerp(b, rng.f32()), a.lerp(b, rng.f32()).lerp(c, rng.f32())][at % 3]
    };
    (0..count).map(point).collect()
}

/// By brute force, and from nothing that the cooker uses.
pub fn distance(point: Vec3, triangles: &[[Vec3; 3]]) -> f64 {
    let mut least = f64::MAX;
    for corners in triangles {
        let [a, b, c] = corners;
        let (min, max) = (a.min(*b).min(*c), a.max(*b).max(*c));
        if f64::from((min - point).max(point - max).max_element()) > least {
            continue;
        }
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - point.as_dvec3());
        let normal = (b - a).cross(c - a).normalize();
        let edges = [(a, b), (b, c), (c, a)];
        if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) >= 0.0) {
            least = least.min(a.dot(normal).abs());
        }
        for (from, to) in edges {
            let share = from.dot(from - to) / from.distance_squared(to);
            least = least.min(from.lerp(to, share.clamp(0.0, 1.0)).length());
        }
    }
    least
}
