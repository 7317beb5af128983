//! The model that an example runs on: an OBJ file that its first argument names, or a staircase.

use ferrojolt::prelude::math::*;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

pub fn from_arguments() -> Result<Mesh, Box<dyn Error>> {
    match env::args_os().nth(1) {
        Some(path) => {
            Ok(read_obj(path.as_ref()).map_err(|cause| format!("{}: {cause}", path.display()))?)
        }
        None => Ok(staircase()),
    }
}

fn read_obj(path: &Path) -> Result<Mesh, Box<dyn Error>> {
    let bytes = fs::read(path)?;
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let (mut vertices, mut triangles) = Mesh::default();
    for mesh in models.into_iter().map(|model| model.mesh) {
        let first = vertices.len() as u32;
        vertices.extend(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
        triangles.extend(
            mesh.indices
                .as_chunks()
                .0
                .iter()
                .map(|corners: &[u32; 3]| corners.map(|corner| first + corner)),
        );
    }
    if triangles.is_empty() { Err("it holds no faces".into()) } else { Ok((vertices, triangles)) }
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
