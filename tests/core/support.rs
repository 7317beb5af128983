//! Scenes, shapes and assertions that the topics share.

use fastrand::Rng;
pub use ferrojolt::prelude::{math::*, *};
pub use ferrojolt::{PartSettings, limits};
use std::fmt::{Debug, Display};
use std::path::Path;
use std::{env, fs};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub type Change<T> = fn(&mut PhysicsWorld, T) -> Result<(), BodyError>;

pub const DT: f32 = 1.0 / 60.0;
pub const G: f32 = 9.81;
/// How deep the solver lets a body rest in another, and a little for rounding.
pub const SLOP: f32 = 0.0201;
pub const ANY: QueryFilter = QueryFilter::new();
pub const HOLE: f32 = f32::MAX;
pub const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

pub trait Measurable: Copy + Debug {
    fn gap(self, other: Self) -> f32;
}

impl Measurable for f32 {
    fn gap(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Measurable for Vec3 {
    fn gap(self, other: Self) -> f32 {
        self.distance(other)
    }
}

impl Measurable for Mat3 {
    fn gap(self, other: Self) -> f32 {
        (0..3).map(|column| self.col(column).distance(other.col(column))).sum()
    }
}

#[track_caller]
pub fn near<T: Measurable>(found: T, expected: T, tolerance: f32) {
    assert!(
        found.gap(expected) <= tolerance,
        "found {found:?}, expected {expected:?} ± {tolerance}"
    );
}

/// Asserts an error whose message holds `text`.
#[track_caller]
pub fn refused<T: Debug, E: Display>(result: Result<T, E>, text: &str) {
    match result {
        Ok(value) => panic!("expected a refusal with `{text}`, got {value:?}"),
        Err(error) => assert!(error.to_string().contains(text), "`{error}` lacks `{text}`"),
    }
}

/// Asserts [`ShapeError::InvalidValue`] for a field whose name holds `field`.
#[track_caller]
pub fn invalid<T: Debug>(result: Result<T, ShapeError>, field: &str) {
    match result {
        Err(ShapeError::InvalidValue(error)) if error.field().contains(field) => {}
        other => panic!("expected an invalid `{field}`, got {other:?}"),
    }
}

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn at(x: f32, y: f32, z: f32) -> RVec3 {
    to_rvec3(v(x, y, z))
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn in_cube(rng: &mut Rng, half: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(rng, -half, half)))
}

pub fn direction(rng: &mut Rng) -> Vec3 {
    loop {
        let point = in_cube(rng, 1.0);
        if (0.1..1.0).contains(&point.length()) {
            return point.normalize();
        }
    }
}

pub fn turn(rng: &mut Rng) -> Quat {
    Quat::from_axis_angle(direction(rng), between(rng, 0.0, std::f32::consts::TAU))
}

pub fn ball(radius: f32) -> Shape {
    Shape::new_sphere(radius).unwrap()
}

pub fn cube(half: f32) -> Shape {
    block(half, half, half)
}

pub fn block(x: f32, y: f32, z: f32) -> Shape {
    Shape::new_box(v(x, y, z)).unwrap()
}

pub fn material(user_data: u64) -> PhysicsMaterial {
    PhysicsMaterial::new(user_data).unwrap()
}

pub fn rough(friction: f32) -> PhysicsMaterial {
    material(0).with_friction(friction).unwrap()
}

pub fn own() -> PartSettings {
    PartSettings::default()
}

/// A compound of parts, each at a position.
pub fn assembly(parts: &[(&Shape, Vec3, PartSettings)]) -> Shape {
    let shapes = parts.iter().map(|(shape, _, own)| Shape::new_part(shape, own).unwrap());
    let shapes: Vec<_> = shapes.collect();
    let children = shapes.iter().zip(parts).map(|(shape, part)| CompoundChild::new(shape, part.1));
    Shape::new_compound(&children.collect::<Vec<_>>()).unwrap()
}

/// Steps, and returns all events.
pub fn events_of(world: &mut PhysicsWorld, steps: usize) -> Vec<PhysicsEvent> {
    let step = |_| {
        run(world, 1);
        world.events().to_vec()
    };
    (0..steps).flat_map(step).collect()
}

pub fn box_corners(half: Vec3) -> Vec<Vec3> {
    let sign = |corner: u32, axis: u32| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
    (0..8).map(|corner| half * v(sign(corner, 0), sign(corner, 1), sign(corner, 2))).collect()
}

/// A closed cube from -1 to 1, facing out.
pub fn cube_mesh() -> Shape {
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles: Vec<_> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Shape::new_mesh(&box_corners(Vec3::ONE), &triangles).unwrap().0
}

/// A square of `cells` by `cells` around the origin, facing up.
pub fn grid(
    cells: u32,
    spacing: f32,
    mut height: impl FnMut(f32, f32) -> f32,
) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (side, mut vertices, mut triangles) = (cells + 1, Vec::new(), Vec::new());
    for number in 0..side * side {
        let (column, row) = (number % side, number / side);
        let [x, z] = [column, row].map(|index| (index as f32 - cells as f32 / 2.0) * spacing);
        vertices.push(v(x, height(x, z), z));
        if column < cells && row < cells {
            let far = number + side;
            triangles.extend([[number, far, far + 1], [number, far + 1, number + 1]]);
        }
    }
    (vertices, triangles)
}

pub fn flat_mesh(cells: u32, spacing: f32) -> Shape {
    let (vertices, triangles) = grid(cells, spacing, |_, _| 0.0);
    Shape::new_mesh(&vertices, &triangles).unwrap().0
}

pub fn flat_field(samples: u32) -> Shape {
    let heights = vec![0.0; (samples * samples) as usize];
    Shape::new_height_field(samples, &heights, &HeightFieldSettings::default()).unwrap()
}

/// One shape of every kind, from numbers that every platform computes alike.
pub fn every_kind() -> Outcome<Vec<(&'static str, Shape)>> {
    let materials =
        [PhysicsMaterial::with_name(7, "grass")?, PhysicsMaterial::with_name(8, "mud")?];
    let tilt = Quat::from_xyzw(0.0, 0.0, 0.6, 0.8);
    let brick = Shape::new_box_with_material(v(0.5, 0.25, 0.75), 0.02, &materials[0])?;
    let mut cloud = box_corners(v(0.5, 0.4, 0.3));
    cloud.extend([v(0.1, 1.0, 0.0), v(0.9, 0.0, 0.1)]);
    let hull = Shape::new_convex_hull_with_material(&cloud, 0.03, &materials[1])?;

    let (vertices, triangles) = grid(4, 0.5, |x, z| x * z / 4.0);
    let (indices, user_data): (Vec<u8>, Vec<u32>) =
        (0..32).map(|number| (number % 2, 100 + u32::from(number))).unzip();
    let settings = MeshSettings::default().materials(&materials, &indices).user_data(&user_data);
    let (mesh, _) = Shape::new_mesh_with_settings(&vertices, &triangles, &settings)?;

    let mut heights: Vec<f32> = (0..25u8).map(|sample| f32::from(sample % 3) / 8.0).collect();
    heights[24] = HOLE;
    let settings =
        HeightFieldSettings::default().offset(v(-1.0, 0.0, -1.0)).scale(v(0.5, 1.0, 0.5));
    let field =
        Shape::new_height_field(5, &heights, &settings.materials(&materials, &indices[..16]))?;

    let compound = Shape::new_compound(&[
        CompoundChild { shape: &brick, position: v(-1.0, 0.0, 0.0), rotation: tilt, user_data: 1 },
        CompoundChild { user_data: 2, ..CompoundChild::new(&hull, Vec3::ZERO) },
        CompoundChild { user_data: 3, ..CompoundChild::new(&brick, v(1.5, 0.0, 0.5)) },
    ])?;
    Ok(vec![
        ("sphere", Shape::new_sphere(0.5)?),
        ("capsule", Shape::new_capsule(0.5, 0.25)?),
        ("cylinder", Shape::new_cylinder(0.5, 0.375)?),
        ("tapered_capsule", Shape::new_tapered_capsule(0.5, 0.25, 0.5)?),
        ("tapered_cylinder", Shape::new_tapered_cylinder(0.5, 0.25, 0.625)?),
        ("triangle", Shape::new_triangle(v(-1.0, 0.0, -1.0), v(0.0, 0.5, 1.0), v(1.0, 0.0, -1.0))?),
        ("plane", Shape::new_plane(Vec3::Y, 0.25, 4.0)?),
        ("empty", Shape::new_empty()?),
        ("mesh", mesh),
        ("height_field", field),
        ("compound", compound),
        ("rotated_translated", Shape::new_rotated_translated(&brick, v(0.25, 0.5, 0.0), tilt)?),
        ("scaled", Shape::new_scaled(&hull, v(-1.5, 0.5, 1.0))?),
        ("offset_center_of_mass", Shape::new_offset_center_of_mass(&brick, v(0.0, -0.2, 0.1))?),
        ("box", brick),
        ("convex_hull", hull),
    ])
}

/// Those of [`every_kind`] that have a volume.
pub fn solids() -> Outcome<Vec<(&'static str, Shape)>> {
    Ok(every_kind()?.into_iter().filter(|(_, shape)| shape.volume() > 0.0).collect())
}

/// The volume that the triangles enclose, which is negative if they face inwards.
pub fn enclosed_volume(shape: &Shape) -> f32 {
    let center = shape.center_of_mass().as_dvec3();
    let corners = shape.triangles().map(|corners| corners.map(|corner| corner.as_dvec3() - center));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>() as f32
}

pub fn holds(shape: &Shape, point: Vec3) -> bool {
    !shape.collide_point(point).unwrap().is_empty()
}

pub fn ray(origin: Vec3, direction: Vec3) -> RayCast {
    RayCast::new(to_rvec3(origin), direction)
}

/// What a ray from `top` metres up meets on its way to as far down.
pub fn from_above(shape: &Shape, x: f32, z: f32, top: f32) -> Option<ShapeHit> {
    shape.cast_ray(Pose::IDENTITY, &ray(v(x, top, z), Vec3::NEG_Y * 2.0 * top)).unwrap()
}

/// Where a ray crosses a triangle, as a share of the ray, and how far inside its edges.
pub fn crossing([a, b, c]: [Vec3; 3], origin: Vec3, path: Vec3) -> Option<(f32, f32)> {
    let [a, b, c, origin, path] = [a, b, c, origin, path].map(|point| point.as_dvec3());
    let normal = (b - a).cross(c - a);
    let fraction = normal.dot(a - origin) / normal.dot(path);
    let point = origin + path * fraction;
    let inside = [(a, b), (b, c), (c, a)]
        .map(|(from, to)| (to - from).normalize().cross(point - from).dot(normal.normalize()));
    let inside = inside.into_iter().fold(f64::INFINITY, f64::min);
    (0.0..=1.0).contains(&fraction).then_some((fraction as f32, inside as f32))
}

pub fn small() -> WorldSettings {
    WorldSettings::default().max_bodies(512).worker_threads(0)
}

pub fn empty_world() -> PhysicsWorld {
    PhysicsWorld::new(small()).unwrap()
}

pub fn space() -> PhysicsWorld {
    PhysicsWorld::new(small().gravity(Vec3::ZERO)).unwrap()
}

/// A world with a static floor whose top is at y = 0.
pub fn floored() -> (PhysicsWorld, BodyId) {
    let mut world = empty_world();
    let floor = world.create_body(&block(50.0, 1.0, 50.0), &fixed(0.0, -1.0, 0.0)).unwrap();
    (world, floor)
}

pub fn fixed(x: f32, y: f32, z: f32) -> BodySettings {
    BodySettings::new_static().position(at(x, y, z))
}

pub fn kinematic(x: f32, y: f32, z: f32) -> BodySettings {
    BodySettings::new_kinematic().position(at(x, y, z))
}

/// Without damping, which closed forms leave out.
pub fn dynamic(x: f32, y: f32, z: f32) -> BodySettings {
    BodySettings::new_dynamic().position(at(x, y, z)).linear_damping(0.0).angular_damping(0.0)
}

#[track_caller]
pub fn run(world: &mut PhysicsWorld, steps: usize) {
    for _ in 0..steps {
        let report = world.step(DT).unwrap();
        assert!(report.is_complete(), "{report}");
    }
}

pub fn place(world: &PhysicsWorld, id: BodyId) -> Vec3 {
    to_vec3(world.body(id).unwrap().position())
}

pub fn velocity(world: &PhysicsWorld, id: BodyId) -> Vec3 {
    world.body(id).unwrap().linear_velocity()
}

/// Of its motion, and of its height under the default gravity.
pub fn energy(world: &PhysicsWorld, id: BodyId) -> f32 {
    let body = world.body(id).unwrap();
    let (mass, spin) =
        (body.mass_properties(), body.rotation().inverse() * body.angular_velocity());
    let height = to_vec3(body.center_of_mass()).y;
    mass.mass * (0.5 * body.linear_velocity().length_squared() + 9.81 * height)
        + 0.5 * spin.dot(mass.inertia * spin)
}

pub fn awake(world: &PhysicsWorld, id: BodyId) -> bool {
    world.body(id).unwrap().is_active()
}

#[track_caller]
pub fn assert_all_finite(world: &PhysicsWorld) {
    for body in world.body_ids().map(|id| world.body(id).unwrap()) {
        let moving = body.linear_velocity() + body.angular_velocity();
        let finite =
            body.position().is_finite() && body.rotation().is_finite() && moving.is_finite();
        assert!(finite, "{body:?}");
    }
}

/// A file in `tests/golden`. Those that exist are never written again, as users keep such files;
/// with `ADD_GOLDEN_FILES` set, a missing one is made.
pub fn golden(name: &str, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<Vec<u8>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name);
    if env::var_os("ADD_GOLDEN_FILES").is_some() && !path.exists() {
        fs::write(&path, make()?)?;
    }
    Ok(fs::read(&path).map_err(|cause| format!("{}: {cause}", path.display()))?)
}
