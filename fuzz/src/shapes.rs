//! Random shapes of every kind, from the constructors.

use crate::dice::Dice;
use crate::ranges::*;
use crate::trace;
use ferrojolt::PartSettings;
use ferrojolt::limits::*;
use ferrojolt::prelude::{math::*, *};

type Made = Result<Shape, ShapeError>;

/// Makes the arguments, traces them, and calls the constructor.
macro_rules! make {
    ($constructor:ident($($name:ident = $value:expr),*)) => {{
        $(let ($name,) = ($value,);)*
        trace!("Shape::{}{:?}", stringify!($constructor), ($(&$name,)*));
        Shape::$constructor($($name),*)
    }};
}

/// Compounds and decorators take their children from `parts`.
pub fn any(dice: &mut Dice, parts: &[Shape]) -> Made {
    match dice.u32(..if parts.is_empty() { 7 } else { 12 }) {
        0..4 => primitive(dice),
        4 => hull(dice),
        5 => mesh(dice),
        6 => height_field(dice),
        7 => compound(dice, parts),
        8 => edited_compound(dice, parts),
        9 => assembly(dice, parts),
        _ => {
            let inner = dice.pick(parts);
            decorated(dice, inner)
        }
    }
}

fn gripping(dice: &mut Dice, material: PhysicsMaterial) -> Result<PhysicsMaterial, ShapeError> {
    let friction = dice.one_in(3).then(|| dice.number(FRICTION));
    material
        .with_friction(friction)?
        .with_restitution(dice.one_in(3).then(|| dice.number(FRACTION)))
}

pub fn material(dice: &mut Dice) -> Result<PhysicsMaterial, ShapeError> {
    let material = match dice.count([0, 8], [0, 1024]).min(2000) {
        0 => PhysicsMaterial::new(dice.u64(..)),
        length => PhysicsMaterial::with_name(dice.u64(..), &"x".repeat(length as usize)),
    };
    gripping(dice, material?)
}

pub fn primitive(dice: &mut Dice) -> Made {
    let [a, b, c] = dice.vector(SIZE).to_array();
    let (rounding, half_extent) = (dice.number(CONVEX_RADIUS), Vec3::new(a, b, c));
    let shape = match dice.u32(..15) {
        0 | 1 => make!(new_sphere(radius = a)),
        2 | 3 => make!(new_box(half_extent = half_extent)),
        4 => make!(new_box_with_convex_radius(half_extent = half_extent, rounding = rounding)),
        5 | 6 => make!(new_capsule(half_height = a, radius = b)),
        7 => make!(new_cylinder(half_height = a, radius = b)),
        8 => make!(new_cylinder_with_convex_radius(a = a, b = b, rounding = rounding)),
        9 => make!(new_tapered_capsule(half_height = a, top = b, bottom = c)),
        10 => make!(new_tapered_cylinder(half_height = a, top = b, bottom = dice.any([0.0, c]))),
        11 => make!(new_tapered_cylinder_with_convex_radius(a = a, b = b, c = c, r = rounding)),
        12 => {
            let [a, b, c] = [(); 3].map(|()| dice.vector(COORDINATE));
            make!(new_triangle(a = a, b = b, c = c))
        }
        13 => make!(new_plane(n = dice.normal(), d = dice.number(COORDINATE), size = 9.0 * a)),
        _ => make!(new_empty()),
    }?;
    if dice.one_in(4) { shape.with_material(&material(dice)?) } else { Ok(shape) }
}

/// Stretches, turns and moves `points`, so that clouds and meshes come flat, tiny, huge and far out.
pub fn distort(dice: &mut Dice, points: &mut [Vec3]) {
    let (size, turn, offset) = (dice.vector(SIZE), dice.turn(), dice.vector(COORDINATE));
    let offset = if dice.bool() { Vec3::ZERO } else { offset };
    points.iter_mut().for_each(|point| *point = turn * (*point * size) + offset);
    if dice.wild() && !points.is_empty() {
        points[dice.usize(..points.len())] = dice.vector(COORDINATE);
    }
}

fn hull(dice: &mut Dice) -> Made {
    let (count, style) = (dice.count([4, 14], [4, 300]).min(400), dice.u32(..4));
    let point = |_| match style {
        0 => dice.in_cube().normalize_or_zero(),
        1 => dice.in_cube().round(),
        2 => dice.in_cube().with_y(0.0).normalize_or_zero().with_y(dice.sign()),
        _ => dice.in_cube(),
    };
    let mut points: Vec<Vec3> = (0..count).map(point).collect();
    distort(dice, &mut points);
    let rounding = dice.number(CONVEX_RADIUS);
    match dice.u32(..3) {
        0 => make!(new_convex_hull(points = &points)),
        1 => make!(new_convex_hull_with_convex_radius(points = &points, rounding = rounding)),
        _ => make!(new_convex_hull_with_material(p = &points, r = rounding, m = &material(dice)?)),
    }
}

/// Up to `most` materials, and an index for each of `users`.
fn materials(
    dice: &mut Dice,
    most: usize,
    users: usize,
) -> Result<(Vec<PhysicsMaterial>, Vec<u8>), ShapeError> {
    let count = dice.count([0, 3], [0, most as u32]).min(300);
    let first = gripping(dice, PhysicsMaterial::new(0)?)?;
    let other = |tag: u32| PhysicsMaterial::new(tag.into());
    let list = (0..count).map(|tag| if tag % 2 == 0 { Ok(first.clone()) } else { other(tag) });
    let list = list.collect::<Result<_, _>>()?;
    let users = if count == 0 { 0 } else { users + usize::from(dice.wild() && dice.one_in(4)) };
    let choices = count + u32::from(dice.wild() && dice.one_in(4));
    Ok((list, (0..users).map(|_| dice.u32(..choices) as u8).collect()))
}

pub fn mesh(dice: &mut Dice) -> Made {
    let (side, bumps) = (dice.any([2, 2, 3, 4, 5, 7u32]), dice.any([0.0, 0.1, 1.0]));
    let along = |at: u32| 6.0 * at as f32 / (side - 1) as f32 - 3.0;
    let vertex = |at| Vec3::new(along(at % side), bumps * dice.f32(), along(at / side));
    let mut vertices: Vec<Vec3> = (0..side * side).map(vertex).collect();
    distort(dice, &mut vertices);
    let cells = (0..side * (side - 1)).filter(|at| at % side + 1 < side);
    let mut triangles: Vec<[u32; 3]> = cells
        .flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]])
        .collect();
    for _ in 0..dice.any([0, 0, 1, 6]) {
        triangles.push([(); 3].map(|()| dice.u32(..side * side)));
    }
    if dice.wild() {
        triangles[0][0] = dice.count([0, 1], [0, side * side - 1]);
    }
    if dice.one_in(3) {
        return Ok(make!(new_mesh(vertices = &vertices, triangles = &triangles))?.0);
    }
    let (list, indices) = materials(dice, MAX_MESH_MATERIALS, triangles.len())?;
    let user_data: Vec<u32> = triangles.iter().map(|_| dice.u32(..)).collect();
    let settings = MeshSettings::default()
        .materials(&list, &indices)
        .max_convex_extent(dice.number(SIZE))
        .active_edge_angle(dice.number(ANGLE))
        .keep_triangle_indices(dice.bool())
        .two_sided(dice.bool());
    let settings = if dice.one_in(3) { settings.user_data(&user_data) } else { settings };
    Ok(make!(new_mesh_with_settings(v = &vertices, t = &triangles, settings = &settings))?.0)
}

fn heights(dice: &mut Dice, count: u32) -> Vec<f32> {
    let (base, bumps) = (dice.number(COORDINATE), dice.any([0.0, 1.0]) * dice.number(SIZE));
    let holes = dice.any([0.0, 0.0, 0.0, 0.1, 0.1, 0.6, 1.0]);
    (0..count)
        .map(|_| if dice.f32() < holes { f32::MAX } else { base + bumps * dice.f32() })
        .collect()
}

pub fn height_field(dice: &mut Dice) -> Made {
    let block_size = dice.any([2, 2, 2, 3, 4, 5, 8]);
    let side = block_size + dice.u32(1..10);
    let samples = heights(dice, side * side);
    let (list, indices) = materials(dice, MAX_HEIGHT_FIELD_MATERIALS, (side as usize - 1).pow(2))?;
    let scale = dice.vector(SPACING).with_y(dice.number(SCALE));
    let settings = HeightFieldSettings::default()
        .offset(dice.vector(COORDINATE) - scale.with_y(0.0) * 0.5 * side as f32)
        .scale(scale)
        .block_size(dice.count([block_size; 2], [2, 8]))
        .bits_per_sample(dice.count([1, 16], [1, 16]))
        .active_edge_angle(dice.number(ANGLE))
        .materials(&list, &indices);
    let room = -dice.number(SIZE)..=dice.number(SIZE);
    let settings = if dice.bool() { settings.height_range(room) } else { settings };
    let side = dice.count([side; 2], [side, MAX_HEIGHT_FIELD_SIDE]);
    make!(new_height_field(side = side, samples = &samples, settings = &settings))
}

pub fn with_other_heights(dice: &mut Dice, field: &Shape) -> Made {
    let [x, y, width] = [0, 0, 1].map(|least| dice.count([least, 3], [least, 8]));
    let rows = dice.u32(1..4);
    let samples = heights(dice, width.min(9) * rows);
    trace!("{field:?}.with_heights({x}, {y}, {width}, {samples:?})");
    field.with_heights(x, y, width, &samples)
}

fn child<'a>(dice: &mut Dice, parts: &'a [Shape]) -> CompoundChild<'a> {
    let (position, rotation) = (dice.vector(COORDINATE), dice.rotation());
    CompoundChild { shape: dice.pick(parts), position, rotation, user_data: dice.u32(..) }
}

fn compound(dice: &mut Dice, parts: &[Shape]) -> Made {
    let children: Vec<_> =
        (0..dice.any([0, 1, 2, 2, 3, 5, 7])).map(|_| child(dice, parts)).collect();
    make!(new_compound(children = &children))
}

fn edited_compound(dice: &mut Dice, parts: &[Shape]) -> Made {
    let mut compound = MutableCompound::new()?;
    for _ in 0..dice.u32(..6) {
        let (before, part, index) = (format!("{compound:?}"), child(dice, parts), dice.u32(..3));
        let shape = dice.bool().then_some(part.shape);
        let edit = match dice.u32(..5) {
            0 => compound.remove_shape(index),
            1 => compound.modify_shape(index, part.position, part.rotation, shape),
            _ => compound.add_shape(&part).map(drop),
        };
        assert!(edit.is_ok() || before == format!("{compound:?}"), "{edit:?} changed a compound");
    }
    trace!("{:?}.to_shape()", compound.children().collect::<Vec<_>>());
    compound.to_shape()
}

pub fn scale(dice: &mut Dice) -> Vec3 {
    let size = if dice.one_in(3) { dice.vector(SCALE) } else { Vec3::splat(dice.number(SCALE)) };
    if dice.one_in(3) { size * Vec3::new(dice.sign(), dice.sign(), dice.sign()) } else { size }
}

fn part_settings(dice: &mut Dice) -> PartSettings {
    PartSettings::default()
        .friction(dice.bool().then(|| dice.number(FRICTION)))
        .restitution(dice.one_in(3).then(|| dice.number(FRACTION)))
        .density(dice.one_in(3).then(|| dice.number(DENSITY)))
        .layer(dice.one_in(4).then(|| dice.u32(..4)))
        .collides_with(dice.one_in(4).then(|| dice.u32(..4)))
        .sensor(dice.one_in(4))
        .report_contacts(dice.bool())
        .user_data(dice.u64(..3))
}

/// A compound of a few parts.
fn assembly(dice: &mut Dice, shapes: &[Shape]) -> Made {
    let part = |_| make!(new_part(inner = dice.pick(shapes), settings = &part_settings(dice)));
    let parts = (0..3).map(part).collect::<Result<Vec<_>, _>>()?;
    compound(dice, &parts)
}

pub fn decorated(dice: &mut Dice, inner: &Shape) -> Made {
    let offset = dice.vector(COORDINATE);
    match dice.u32(..6) {
        4 | 5 => make!(new_part(inner = inner, settings = &part_settings(dice))),
        0 => make!(new_rotated_translated(inner = inner, at = offset, turn = dice.rotation())),
        1 => make!(new_offset_center_of_mass(inner = inner, offset = offset)),
        _ => make!(new_scaled(inner = inner, scale = scale(dice))),
    }
}

/// How many shapes `shape` holds, itself included and a shared one at every use.
pub fn expanded_size(shape: &Shape) -> usize {
    1 + shape.children().map(|child| expanded_size(child.shape)).sum::<usize>()
}
