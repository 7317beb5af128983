//! Reads the triangles of an OBJ file.

use ferrojolt::prelude::math::*;
use std::error::Error;
use std::fs;
use std::path::Path;

pub type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

pub fn read(path: &Path) -> Result<Mesh, Box<dyn Error>> {
    Ok(parse(path).map_err(|cause| format!("{}: {cause}", path.display()))?)
}

fn parse(path: &Path) -> Result<Mesh, Box<dyn Error>> {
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
