//! Tests of the importers and the command, in one binary.

mod colliders;
#[cfg(feature = "command")]
mod command;
mod damage;
#[cfg(feature = "decomposition")]
mod decomposition;
mod exports;
#[cfg(feature = "command")]
mod folders;
mod gltf;
mod heights;
mod library;
mod names;
mod raw_heights;
mod shapes;
mod simplifying;
mod solids;
mod text_formats;
mod tiff_heights;
mod tiles;

use ferrojolt::glam::{Affine3A, DVec3};
use ferrojolt::prelude::{math::*, *};
use ferrojolt_cli::{CookOptions, Cooked, ShapeType, cook_file};
use std::fmt::Write;
use std::path::PathBuf;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A folder that is removed when dropped.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().ok_or("no parent")?)?;
        std::fs::write(&path, bytes)?;
        Ok(path)
    }
}

fn options() -> CookOptions {
    CookOptions::default()
}

fn cook_with(name: &str, bytes: impl AsRef<[u8]>, options: &CookOptions) -> Result<Cooked> {
    Ok(cook_file(Folder::new()?.write(name, bytes)?, options)?)
}

fn cook(name: &str, bytes: impl AsRef<[u8]>) -> Result<Cooked> {
    cook_with(name, bytes, &options())
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let message =
        cook(name, bytes).map_or_else(|error| error.to_string(), |_| "it was cooked".into());
    assert!(message.contains(&format!("{name}: ")) && message.contains(expected), "{message}");
}

#[track_caller]
fn assert_warned(cooked: &Cooked, expected: &str) {
    let warnings = &cooked.report.warnings;
    assert!(warnings.iter().any(|warning| warning.contains(expected)), "{warnings:?}");
}

fn sample(name: &str) -> Result<Vec<u8>> {
    Ok(std::fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("samples").join(name))?)
}

#[track_caller]
fn assert_bounds(cooked: &Cooked, min: [f32; 3], max: [f32; 3]) {
    let (reported, real) = (cooked.report.bounds, cooked.shape.triangles().flatten());
    let real = real.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
    for [low, high] in [[reported.min, reported.max].map(|at| DVec3::from(at).as_vec3()), real] {
        // Meshes round to 21 bits of their size, and height fields to 16.
        assert!(
            low.abs_diff_eq(min.into(), 2e-3) && high.abs_diff_eq(max.into(), 2e-3),
            "{low} to {high}"
        );
    }
}

/// The sum of the triangles' normals, each as long as its area.
fn area(shape: &Shape) -> Vec3 {
    shape.triangles().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// What the triangles enclose: negative if they face inwards.
fn enclosed(shape: &Shape) -> f32 {
    shape.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn from_above(shape: &Shape, x: f32, z: f32) -> Option<ShapeHit> {
    shape
        .cast_ray(
            Pose::IDENTITY,
            &RayCast::new(to_rvec3(Vec3::new(x, 200.0, z)), Vec3::NEG_Y * 400.0),
        )
        .ok()?
}

fn height_at(shape: &Shape, x: f32, z: f32) -> Option<f32> {
    from_above(shape, x, z).map(|hit| to_vec3(hit.point).y)
}

fn material_at(shape: &Shape, x: f32, z: f32) -> Option<String> {
    Some(from_above(shape, x, z)?.surface.material?.name().into())
}

/// The corners of the unit cube are numbered by their bits. Its faces point outwards.
const CUBE_FACES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

fn cube_corner(number: u32) -> Vec3 {
    [1, 2, 4].map(|bit| if number & bit == 0 { 0.0 } else { 1.0 }).into()
}

fn cube_triangles() -> impl Iterator<Item = [u32; 3]> {
    CUBE_FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
}

/// An OBJ object: the unit cube after `transform`.
fn obj_cube(name: &str, transform: Affine3A) -> String {
    let mut text = format!("o {name}\n");
    for Vec3 { x, y, z } in (0..8).map(|corner| transform.transform_point3(cube_corner(corner))) {
        let _ = writeln!(text, "v {x} {y} {z}");
    }
    for [a, b, c, d] in CUBE_FACES.map(|face| face.map(|corner| corner as i32 - 8)) {
        let _ = writeln!(text, "f {a} {b} {c} {d}");
    }
    text
}

fn obj_box(name: &str, min: [f32; 3], size: [f32; 3]) -> String {
    obj_cube(name, Affine3A::from_translation(min.into()) * Affine3A::from_scale(size.into()))
}
