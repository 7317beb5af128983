//! The shapes and meshes that a game is built from.

use super::game::{ARENA, Done};
use crate::dice::Dice;
use ferrojolt::prelude::{math::*, *};

const OCTAHEDRON: [[u32; 3]; 8] =
    [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];

pub struct Kit {
    pub nothing: Shape,
    /// Each reaches at most half a metre from its origin. The first is a cube, and the second a ball.
    pub props: Vec<Shape>,
    pub pellets: [Shape; 3],
    /// For characters.
    pub figures: [Shape; 4],
    pub slab: Shape,
    pub cloth: SoftBodyMesh,
    /// Skinned to one bone.
    pub cape: SoftBodyMesh,
    pub balloon: SoftBodyMesh,
    pub jelly: SoftBodyMesh,
}

pub fn block(x: f32, y: f32, z: f32) -> Done<Shape> {
    Ok(Shape::new_box(Vec3::new(x, y, z))?)
}

impl Kit {
    pub fn new(dice: &mut Dice, on_grid: bool) -> Done<Self> {
        let mut size = || if on_grid { dice.any([0.25, 0.5]) } else { dice.between(0.15, 0.5) };
        let [side, radius, long, wide] = [(); 4].map(|()| size());
        let (cube, ball) = (block(side, side, side)?, Shape::new_sphere(radius)?);
        let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
        let cloud = corners.into_iter().chain((0..6).map(|_| dice.in_cube()));
        let rock = Shape::new_convex_hull(&Vec::from_iter(cloud.map(|point| point * wide)))?;
        let (top, leg) = (block(0.5, 0.05, 0.4)?, block(0.05, 0.2, 0.4)?);
        let table = [(&top, 0.0, 0.25), (&leg, -0.4, 0.0), (&leg, 0.4, 0.0)]
            .map(|(part, x, y)| CompoundChild::new(part, Vec3::new(x, y, 0.0)));
        let props = vec![
            cube.clone(),
            ball,
            block(long, 0.1, wide)?,
            Shape::new_capsule(0.5 * long, 0.5 * radius)?,
            Shape::new_cylinder(long, radius)?,
            Shape::new_tapered_cylinder(long, 0.5 * radius, radius)?,
            Shape::new_scaled(&rock, Vec3::new(1.0, 0.6, 0.8))?,
            rock,
            Shape::new_compound(&table)?,
            Shape::new_offset_center_of_mass(&cube, Vec3::NEG_Y * 0.5 * side)?,
        ];
        let standing = |shape| Shape::new_rotated_translated(&shape, Vec3::Y * 0.8, Quat::IDENTITY);
        let cape = SoftBodyMesh::grid(4, 4, 0.25)?;
        let skin =
            Vec::from_iter((0..16).map(|at| SkinnedVertex::new(at, 0, 0.2 * (at / 4) as f32)));
        let corners = corners.map(|corner| corner * 0.5);
        Ok(Self {
            nothing: Shape::new_empty()?,
            props,
            pellets: [
                Shape::new_sphere(0.02)?,
                block(0.05, 0.05, 0.05)?,
                Shape::new_capsule(0.1, 0.03)?,
            ],
            figures: [
                Shape::new_standing_capsule(1.8, 0.3)?,
                Shape::new_standing_capsule(1.0, 0.3)?,
                standing(Shape::new_cylinder(0.8, 0.35)?)?,
                standing(block(0.3, 0.8, 0.3)?)?,
            ],
            slab: block(1.5, 0.1, 1.5)?,
            cloth: SoftBodyMesh::grid(5, 5, 0.35)?,
            cape: cape.with_skin(&[(Vec3::ZERO, Quat::IDENTITY)], &skin)?,
            balloon: SoftBodyMesh::new(&corners, &OCTAHEDRON)?,
            jelly: SoftBodyMesh::solid(&corners, &OCTAHEDRON)?,
        })
    }
}

/// Ground over the whole arena with bumps of up to `bump` metres: a mesh, or else a height field.
pub fn terrain(dice: &mut Dice, samples: u32, bump: f32, as_mesh: bool) -> Done<Shape> {
    let heights = Vec::from_iter((0..samples * samples).map(|_| -bump * dice.f32()));
    let corner = Vec3::new(-ARENA, 0.0, -ARENA);
    let spacing = Vec3::splat(2.0 * ARENA / (samples - 1) as f32).with_y(1.0);
    if !as_mesh {
        let settings = HeightFieldSettings::default().offset(corner).scale(spacing);
        return Ok(Shape::new_height_field(samples, &heights, &settings)?);
    }
    let vertex =
        |(at, &y)| corner + spacing * Vec3::new((at % samples) as f32, y, (at / samples) as f32);
    let vertices = Vec::from_iter((0..).zip(&heights).map(vertex));
    let cells = (0..samples * (samples - 1)).filter(|at| at % samples != samples - 1);
    let halves = |at| [[at, at + samples, at + 1], [at + 1, at + samples, at + samples + 1]];
    Ok(Shape::new_mesh(&vertices, &Vec::from_iter(cells.flat_map(halves)))?.0)
}
