//! The level's five models: read from files, or generated in the same sizes.

use super::obj::{self, Mesh};
use super::{Outcome, heading};
use ferrojolt::prelude::math::*;
use std::f32::consts::TAU;
use std::path::Path;

pub struct Models {
    /// 4 m square, with its top at 0.05 m.
    pub tile: Mesh,
    /// 4 m along X, 4 m high and 1 m thick.
    pub wall: Mesh,
    /// Eight steps of 0.5 m that rise from z = 4 to z = 0.
    pub stairs: Mesh,
    /// 2 m high.
    pub barrel: Mesh,
    pub chair: Mesh,
}

impl Models {
    pub fn read(folder: &Path) -> Outcome<Self> {
        let read = |name: &str| obj::read(&folder.join(name));
        Ok(Self {
            tile: read("floor_tile_large.obj")?,
            wall: read("wall_arched.obj")?,
            stairs: read("stairs.obj")?,
            barrel: read("barrel_large.obj")?,
            chair: read("chair.obj")?,
        })
    }

    pub fn generate() -> Self {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        let slab = |[x, z]: [f32; 2]| [[x - 1.0, -0.1, z - 1.0], [x + 1.0, 0.05, z + 1.0]];
        let step = |index: u8| {
            let back = 0.5 * f32::from(index);
            [[-2.0, 0.0, back], [2.0, 4.0 - back, back + 0.5]]
        };
        let leg = |[x, z]: [f32; 2]| {
            [[0.3 * x - 0.06, 0.0, 0.3 * z - 0.06], [0.3 * x + 0.06, 0.4, 0.3 * z + 0.06]]
        };
        let seat = [[-0.375, 0.4, -0.375], [0.375, 0.5, 0.375]];
        let back = [[-0.375, 0.5, -0.375], [-0.25, 1.2, 0.375]];
        Self {
            tile: blocks(corners.map(slab)),
            wall: blocks([
                [[-2.0, 0.0, -0.25], [2.0, 4.0, 0.25]],
                [[-0.3, 0.0, -0.5], [0.3, 4.0, 0.5]],
            ]),
            stairs: blocks((0..8).map(step)),
            barrel: lathe(&[
                [0.0, 0.0],
                [0.7, 0.0],
                [0.9, 0.7],
                [0.9, 1.3],
                [0.7, 2.0],
                [0.0, 2.0],
            ]),
            chair: blocks(corners.map(leg).into_iter().chain([seat, back])),
        }
    }
}

/// Boxes, each between two corners.
fn blocks(corners: impl IntoIterator<Item = [[f32; 3]; 2]>) -> Mesh {
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let (mut vertices, mut triangles) = Mesh::default();
    for ends in corners {
        let first = vertices.len() as u32;
        vertices.extend(
            (0..8).map(|i| Vec3::new(ends[i & 1][0], ends[i >> 1 & 1][1], ends[i >> 2][2])),
        );
        triangles.extend(faces.into_iter().flat_map(|face| halves(face.map(|i| first + i))));
    }
    (vertices, triangles)
}

/// A profile of radii and heights, turned about Y.
fn lathe(profile: &[[f32; 2]]) -> Mesh {
    const SIDES: u32 = 12;
    let ring = |&[radius, height]: &[f32; 2]| {
        (0..SIDES).map(move |i| heading(TAU * i as f32 / SIDES as f32) * radius + Vec3::Y * height)
    };
    let face = |i: u32| {
        let next = i - i % SIDES + (i + 1) % SIDES;
        halves([i, i + SIDES, next + SIDES, next])
    };
    let faces = SIDES * (profile.len() as u32 - 1);
    (profile.iter().flat_map(ring).collect(), (0..faces).flat_map(face).collect())
}

fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}
