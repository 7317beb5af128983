//! The model that an example runs on: an OBJ file that its first argument names, or a staircase.

#[path = "obj.rs"]
mod obj;

use ferrojolt::prelude::math::*;
use obj::Mesh;
use std::env;
use std::error::Error;

pub fn from_arguments() -> Result<Mesh, Box<dyn Error>> {
    env::args_os().nth(1).map_or_else(|| Ok(staircase()), |path| obj::read(path.as_ref()))
}

/// Eight steps that go down along +Z.
fn staircase() -> Mesh {
    let edge = |number: u32| {
        [-2.0, 2.0]
            .map(|x| Vec3::new(x, 4.0 - (number / 2) as f32 / 2.0, number.div_ceil(2) as f32 / 2.0))
    };
    let quad = |first: u32| [[first, first + 2, first + 3], [first, first + 3, first + 1]];
    ((0..=16).flat_map(edge).collect(), (0..16).flat_map(|number| quad(2 * number)).collect())
}
