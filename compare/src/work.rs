//! A peer's `main`. It does the job that its argument names, and prints a line of numbers per result.

use crate::models::Model;
use crate::scenes::{Body, Primitive, STEPS, Scene, Shape, in_unit_cube};
use crate::{Engine, Vec3};
use fastrand::Rng;
use std::hint::black_box;
use std::time::Instant;

pub fn job() -> String {
    std::env::args().nth(1).expect("the name of a job")
}

pub fn run<E: Engine>() {
    let job = job();
    match job.as_str() {
        "cook" => cook::<E>(&job, &Model::terrain(709, 1.0)),
        "cook-shuffled" => cook::<E>(&job, &Model::irregular(709, 1.0)),
        "mesh" => use_mesh::<E>(),
        "hulls" => hulls::<E>(),
        "create" => create::<E>(),
        "create-unequal" => create_unequal::<E>(),
        "create-bulk" => create_in_bulk::<E>(),
        _ => step::<E>(&job, &Scene::named(&job).expect("a known job")),
    }
    if cfg!(target_os = "linux") {
        print_peak();
    }
}

pub fn print_peak() {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("peak {}", peak.expect("the peak of resident memory"));
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64() * 1e3)
}

fn once<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let (result, time) = timed(work);
    println!("{name} {time}");
    result
}

/// For work that is too short to time once.
fn best_of_seven<T>(name: &str, mut work: impl FnMut() -> T) -> T {
    println!("{name} {}", (0..7).map(|_| timed(&mut work).1).fold(f64::INFINITY, f64::min));
    work()
}

fn vectors<E: Engine>(points: &[Vec3]) -> Vec<E::Vector> {
    points.iter().map(|point| point.to_array().into()).collect()
}

fn step<E: Engine>(name: &str, scene: &Scene) {
    let build = |shape: &Shape| match shape {
        Shape::Primitive(primitive) => E::primitive(*primitive),
        Shape::Hull(points) => E::hull(&vectors::<E>(points)),
        Shape::Mesh(vertices, triangles) => E::mesh(&vectors::<E>(vertices), triangles),
    };
    let (shapes, mut world): (Vec<_>, _) =
        (scene.shapes.iter().map(build).collect(), E::new(10_240));
    let ids: Vec<_> =
        scene.bodies.iter().map(|body| world.add(&shapes[body.shape], body)).collect();
    scene.joints.iter().for_each(|joint| world.join(joint.bodies.map(|body| ids[body]), joint));
    world.prepare_to_step();
    time_steps(name, scene, world, E::step, |world| {
        ids.iter().map(|&id| world.pose(id).0).collect()
    });
}

pub fn time_steps<W>(
    name: &str,
    scene: &Scene,
    mut world: W,
    step: fn(&mut W),
    positions: impl Fn(&W) -> Vec<Vec3>,
) {
    let times: Vec<String> = (0..STEPS).map(|_| timed(|| step(&mut world)).1.to_string()).collect();
    println!("{name} {}", times.join(" "));
    scene.judge(&positions(&world)).into_iter().for_each(|error| println!("error {error}"));
}

fn cook<E: Engine>(name: &str, model: &Model) {
    let vertices = vectors::<E>(&model.vertices);
    let (mut world, rays) =
        with_rays::<E>(&once(name, || E::mesh(&vertices, &model.triangles)), 1000);
    assert_all_hit(world.count_hits(&rays), &rays);
}

fn with_rays<E: Engine>(terrain: &E::Shape, count: usize) -> (E, Vec<E::Ray>) {
    let (mut world, mut rng) = (E::new(16), Rng::with_seed(3));
    world.add(terrain, &Body::GROUND);
    world.optimize();
    let ray = |_| E::ray((in_unit_cube(&mut rng) * 660.0 + 20.0).with_y(20.0), Vec3::NEG_Y * 40.0);
    (world, (0..count).map(ray).collect())
}

/// Unpatched Jolt can let a ray through between two leaves of its tree.
fn assert_all_hit<T>(hits: usize, rays: &[T]) {
    assert!(hits * 1000 >= rays.len() * 999, "{hits} of {} rays hit", rays.len());
}

fn use_mesh<E: Engine>() {
    let model = Model::terrain(709, 1.0);
    let cooked = E::mesh(&vectors::<E>(&model.vertices), &model.triangles);
    let bytes = best_of_seven("save", || E::save(&cooked));
    println!("size {}", bytes.len() as f64 / 1e6);
    best_of_seven("copy", || bytes.clone());
    let (mut world, rays) =
        with_rays::<E>(&best_of_seven("restore", || E::restore(&bytes)), 200_000);
    for _ in 0..2 {
        assert_all_hit(once("rays", || rays.iter().filter(|ray| world.hits(ray)).count()), &rays);
        assert_all_hit(once("rays-bulk", || world.count_hits(&rays)), &rays);
    }
}

fn hulls<E: Engine>() {
    let mut rng = Rng::with_seed(4);
    let points = vectors::<E>(&(0..200_000).map(|_| in_unit_cube(&mut rng)).collect::<Vec<_>>());
    let hulls: Vec<_> = best_of_seven("hulls", || points.chunks(200).map(E::hull).collect());
    let mut world = E::new(16);
    world.add(&hulls[999], &Body::GROUND);
    world.optimize();
    let reaches = |y| world.hits(&E::ray(Vec3::new(0.5, 2.0, 0.5), Vec3::NEG_Y * y));
    assert!(!reaches(0.99) && reaches(1.2), "the hull does not fill its cube");
}

fn crowd() -> Vec<Body> {
    let cell =
        |number: u16| Vec3::from([number % 50, number / 2500, number / 50 % 50].map(f32::from));
    (0..50_000).map(|number| Body::moving(0, cell(number))).collect()
}

/// Times the making of the crowd, and checks that it is there.
fn fill<E: Engine>(name: &str, add: impl FnOnce(&mut E, &[Body]) -> Vec<E::Id>) -> (E, Vec<E::Id>) {
    let (mut world, bodies) = (E::new(50_000), crowd());
    let ids = once(name, || {
        let ids = add(&mut world, &bodies);
        world.optimize();
        ids
    });
    assert!(ids.iter().map(|&id| world.pose(id).0).eq(bodies.iter().map(|body| body.position)));
    assert!(world.hits(&E::ray(Vec3::new(49.0, 30.0, 49.0), Vec3::NEG_Y * 11.0)));
    (world, ids)
}

fn create<E: Engine>() {
    let ball = E::primitive(Primitive::Ball(0.4));
    let (world, ids) = fill::<E>("create", |world, bodies| {
        bodies.iter().map(|body| world.add(&ball, body)).collect()
    });
    best_of_seven("poses", || ids.iter().for_each(|&id| _ = black_box(world.pose(id))));
}

/// Boxes of 1,000 sizes in turn, so that no body is like the one before.
fn create_unequal<E: Engine>() {
    let mut rng = Rng::with_seed(6);
    let block = |_| E::primitive(Primitive::Box(0.2 + 0.25 * in_unit_cube(&mut rng), 0.05));
    let blocks: Vec<_> = (0..1000).map(block).collect();
    fill::<E>("create-unequal", |world, bodies| {
        blocks.iter().cycle().zip(bodies).map(|(block, body)| world.add(block, body)).collect()
    });
}

fn create_in_bulk<E: Engine>() {
    let ball = E::primitive(Primitive::Ball(0.4));
    let (mut world, ids) = fill::<E>("create-bulk", |world, bodies| world.add_all(&ball, bodies));
    assert_eq!(best_of_seven("poses-bulk", || world.read_poses()), ids.len());
}
