//! The figures in `docs/benchmarks.md`.
//!
//! `cargo bench --bench speed -- mesh` runs one group. `ROUNDS=1` makes a quick, noisy pass.

#[path = "groups/parts.rs"]
mod parts;
mod reference;
#[path = "groups/sleepers.rs"]
mod sleepers;

use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};
use reference::{DEFAULT_EDGE_ANGLE, Model, hills, jolt_mesh_builder, tree_in, with_tree};
use std::env;
use std::hint::black_box;
use std::time::Instant;

type Outcome<T = ()> = Result<T, ferrojolt::Error>;
/// Runs once, and returns the milliseconds of the part that counts.
type Trial<'a> = &'a mut dyn FnMut() -> Outcome<f64>;

const DT: f32 = 1.0 / 60.0;

fn main() -> Outcome {
    let wanted: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, group) in [
        ("pyramid", pyramid as fn() -> Outcome),
        ("mesh", mesh),
        ("cooker", cooker),
        ("rollback", rollback),
        ("terrain", terrain),
        ("churn", churn),
        ("events", events),
        ("parts", parts::parts),
        ("sleepers", sleepers::sleepers),
    ] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("{name}");
            group()?;
        }
    }
    Ok(())
}

/// Leaves out the time to drop the result.
fn timed<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<f64> {
    let start = Instant::now();
    let result = black_box(work()?);
    let elapsed = start.elapsed();
    drop(result);
    Ok(elapsed.as_secs_f64() * 1000.0)
}

/// The best time of each. They take turns, so that a busy moment does not fall on one alone.
fn race<const N: usize>(mut trials: [(&str, Trial); N]) -> Outcome<[f64; N]> {
    let rounds = env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(9);
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, (_, trial)) in best.iter_mut().zip(&mut trials) {
            *best = best.min(trial()?);
        }
    }
    trials.iter().zip(best).for_each(|((name, _), best)| println!("  {name:<52}{best:>10.3} ms"));
    Ok(best)
}

fn ratio(name: &str, ratio: f64) {
    println!("  {name:<52}{ratio:>10.2} times");
}

fn world_with(worker_threads: u32) -> Outcome<PhysicsWorld> {
    Ok(PhysicsWorld::new(WorldSettings::default().worker_threads(worker_threads))?)
}

fn placed(motion_type: MotionType, position: Vec3) -> BodySettings {
    BodySettings::new(motion_type).position(to_rvec3(position)).allow_sleeping(false)
}

fn steps(world: &mut PhysicsWorld, count: u32) -> Outcome {
    for _ in 0..count {
        assert!(world.step(DT)?.is_complete());
    }
    Ok(())
}

/// Square layers of 2 m boxes, each a box narrower than the one below, which fall 0.5 m onto each other.
fn pyramid() -> Outcome {
    let run = |worker_threads| {
        let (mut world, brick) =
            (world_with(worker_threads)?, Shape::new_box_with_convex_radius(Vec3::ONE, 0.0)?);
        world.create_body(
            &Shape::new_box(Vec3::new(50.0, 1.0, 50.0))?,
            &placed(MotionType::Static, Vec3::NEG_Y),
        )?;
        for side in 1..=15u8 {
            for number in 0..side * side {
                let [x, z] =
                    [number % side, number / side].map(|at| f32::from(2 * at) - f32::from(side));
                let position = Vec3::new(x, 1.0 + 2.5 * f32::from(15 - side), z);
                world.create_body(&brick, &placed(MotionType::Dynamic, position))?;
            }
        }
        assert_eq!(world.body_count(), 1 + 1240);
        timed(|| steps(&mut world, 300))
    };
    race([
        ("1,240 boxes, 300 steps, one thread", &mut || run(0)),
        ("the same on two threads", &mut || run(1)),
    ])?;
    Ok(())
}

fn rays_down(count: usize, side: f32) -> Vec<RayCast> {
    let mut rng = Rng::with_seed(1);
    let mut origin = || to_rvec3(Vec3::new(rng.f32() * side, 20.0, rng.f32() * side));
    (0..count).map(|_| RayCast::new(origin(), Vec3::NEG_Y * 40.0)).collect()
}

fn cast_each(world: &PhysicsWorld, rays: &[RayCast]) -> Outcome<usize> {
    let hit = |ray| Ok(usize::from(world.cast_ray(ray, &QueryFilter::new())?.is_some()));
    rays.iter().map(hit).sum()
}

fn mesh() -> Outcome {
    let Model { vertices, triangles } = Model::terrain(709, 1.0);
    let (shape, _) = Shape::new_mesh(&vertices, &triangles)?;
    let bytes = shape.save_binary_state()?;
    println!("  {} triangles, {} bytes", triangles.len(), bytes.len());

    // A loader keeps what it loads, so the system must supply new pages each time.
    // The first copies use up what the allocator has left over from cooking.
    let (mut shapes, mut copies) = (Vec::new(), vec![bytes.clone(); 8]);
    let [restore_fresh, copy_fresh] = race([
        ("restore into fresh memory", &mut || {
            timed(|| Ok(Shape::restore_binary_state(&bytes).map(|shape| shapes.push(shape))?))
        }),
        ("copy into fresh memory", &mut || {
            timed(|| {
                copies.push(black_box(bytes.clone()));
                Ok(())
            })
        }),
    ])?;
    drop((shapes, copies));
    let [restore, copy, _] = race([
        ("restore into memory used before", &mut || {
            timed(|| Ok(Shape::restore_binary_state(&bytes)?))
        }),
        ("copy into memory used before", &mut || timed(|| Ok(bytes.clone()))),
        ("save", &mut || timed(|| Ok(shape.save_binary_state()?))),
    ])?;
    let [cook] = race([("cook", &mut || timed(|| Ok(Shape::new_mesh(&vertices, &triangles)?)))])?;
    ratio("restore over copy, fresh memory", restore_fresh / copy_fresh);
    ratio("restore over copy, memory used before", restore / copy);
    ratio("cook over restore into fresh memory", cook / restore_fresh);

    let (mut world, rays, mut hits) = (world_with(1)?, rays_down(200_000, 708.0), Vec::new());
    world.create_body(&shape, &BodySettings::new_static())?;
    race([
        ("200,000 rays, one by one", &mut || timed(|| cast_each(&world, &rays))),
        ("the same as a batch on two threads", &mut || {
            timed(|| Ok(world.cast_rays(&rays, &QueryFilter::new(), &mut hits)?))
        }),
    ])?;
    Ok(())
}

/// Our cooker against Jolt's builder, and queries on the trees of both.
fn cooker() -> Outcome {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let two_threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
    let cook = |model: &Model| Ok(Shape::new_mesh(&model.vertices, &model.triangles)?);
    let jolts = |model: &Model, read: &mut dyn FnMut(&[u8])| {
        let triangles = model.triangles.iter().map(|&corners| (corners, 0, 0));
        jolt_mesh_builder::build(&model.vertices, triangles, DEFAULT_EDGE_ANGLE, false, read);
        Ok(())
    };
    for (name, model) in [
        ("regular terrain", Model::terrain(709, 1.0)),
        ("irregular terrain, shuffled", Model::irregular(709, 1.0)),
        ("heaps of rocks, shuffled", Model::clustered(1_000_000)),
    ] {
        println!("  {name}, {} triangles", model.triangles.len());
        let mut tree = Vec::new();
        let [one, two, jolt] = race([
            ("cook on one thread", &mut || one_thread.install(|| timed(|| cook(&model)))),
            ("cook on two threads", &mut || two_threads.install(|| timed(|| cook(&model)))),
            ("Jolt's builder", &mut || timed(|| jolts(&model, &mut |bytes| tree = bytes.into()))),
        ])?;
        ratio("one thread over Jolt's builder", one / jolt);
        ratio("two threads over Jolt's builder", two / jolt);
        let (ours, _) = cook(&model)?;
        let file = ours.save_binary_state()?;
        ratio("size over that of Jolt's tree", tree_in(&file).len() as f64 / tree.len() as f64);
        compare_queries(&model, [&ours, &with_tree(&file, &tree)?])?;
    }
    for side in [2, 4, 8, 24, 72] {
        let model = Model::irregular(side, 1.0);
        let repeats = 50_000 / model.triangles.len();
        println!("  {repeats} meshes of {} triangles", model.triangles.len());
        let [ours, jolt] = race([
            ("cook", &mut || timed(|| (0..repeats).try_for_each(|_| cook(&model).map(drop)))),
            ("Jolt's builder", &mut || {
                timed(|| (0..repeats).try_for_each(|_| jolts(&model, &mut |_| ())))
            }),
        ])?;
        ratio("over Jolt's builder", ours / jolt);
    }
    Ok(())
}

fn compare_queries(model: &Model, [ours, jolts]: [&Shape; 2]) -> Outcome {
    let (mut worlds, rng) = ([world_with(0)?, world_with(0)?], &mut Rng::with_seed(4));
    worlds[0].create_body(ours, &BodySettings::new_static())?;
    worlds[1].create_body(jolts, &BodySettings::new_static())?;
    let points: Vec<Vec3> = (0..50_000).map(|_| model.point(rng)).collect();
    let through = |&point: &Vec3| {
        let back = Vec3::new(rng.f32() - 0.5, rng.f32(), rng.f32() - 0.5).normalize() * 30.0;
        RayCast::new(to_rvec3(point + back), -2.0 * back)
    };
    let (rays, ball): (Vec<_>, _) = (points.iter().map(through).collect(), Shape::new_sphere(0.5)?);
    let touch = |world: &PhysicsWorld| {
        let contacts = |&point: &Vec3| {
            let position = to_rvec3(point + Vec3::Y * 0.45);
            Ok(world.overlap_shape(&ball, position, &QueryFilter::new())?.len())
        };
        points[..10_000].iter().map(contacts).sum::<Outcome<usize>>()
    };
    let [rays, jolts_rays, contacts, jolts_contacts] = race([
        ("50,000 rays", &mut || timed(|| cast_each(&worlds[0], &rays))),
        ("the same on Jolt's tree", &mut || timed(|| cast_each(&worlds[1], &rays))),
        ("the contacts of 10,000 balls", &mut || timed(|| touch(&worlds[0]))),
        ("the same on Jolt's tree", &mut || timed(|| touch(&worlds[1]))),
    ])?;
    ratio("rays over those on Jolt's tree", rays / jolts_rays);
    ratio("contacts over those on Jolt's tree", contacts / jolts_contacts);
    Ok(())
}

/// A thousand boxes that never sleep, in stacks of `height` on a floor, after a second.
fn thousand_boxes(
    height: u32,
    worker_threads: u32,
    report_contacts: bool,
) -> Outcome<PhysicsWorld> {
    let (mut world, brick) = (world_with(worker_threads)?, Shape::new_box(Vec3::splat(0.5))?);
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 500.0)?, &BodySettings::new_static())?;
    world.create_bodies((0..1000).map(|n| {
        let [x, y, z] = [n / height % 32, n % height, n / height / 32].map(|at| at as f32);
        let position = Vec3::new(1.5 * x, 0.5 + y, 1.5 * z);
        (&brick, placed(MotionType::Dynamic, position).report_contacts(report_contacts))
    }))?;
    steps(&mut world, 60)?;
    Ok(world)
}

/// They never sleep, and have had two seconds to fall.
fn fallen_ragdolls() -> Outcome<PhysicsWorld> {
    let (mut world, skeleton) = (world_with(1)?, RagdollSettings::humanoid(1.8, 75.0)?);
    world.set_simulation(world.simulation().allow_sleeping(false))?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 500.0)?, &BodySettings::new_static())?;
    for number in 0..64u8 {
        let cell = Vec3::from([number % 8, 0, number / 8].map(f32::from));
        world.create_ragdoll(&skeleton, to_rvec3(3.0 * cell + 0.1))?;
    }
    steps(&mut world, 120)?;
    Ok(world)
}

fn rollback() -> Outcome {
    for (scene, build) in [
        ("1,000 awake boxes apart", (|| thousand_boxes(1, 1, false)) as fn() -> _),
        ("in stacks of five", || thousand_boxes(5, 1, false)),
        ("in stacks, all reporting contacts", || thousand_boxes(5, 1, true)),
        ("64 ragdolls", fallen_ragdolls),
    ] {
        println!("  {scene}");
        let [mut stepped, mut restored] = [build()?, build()?];
        let [step, round_trip] = race([
            ("a step on two threads", &mut || Ok(timed(|| steps(&mut stepped, 20))? / 20.0)),
            ("a snapshot, and a restore after a step", &mut || {
                let mut total = 0.0;
                for _ in 0..20 {
                    let mut snapshot = None;
                    total += timed(|| Ok(snapshot.replace(restored.snapshot())))?;
                    steps(&mut restored, 1)?;
                    total += timed(|| {
                        Ok(snapshot.map(|snapshot| restored.restore(&snapshot)).transpose()?)
                    })?;
                }
                Ok(total / 20.0)
            }),
        ])?;
        ratio("snapshot and restore over a step", round_trip / step);
    }
    Ok(())
}

fn terrain() -> Outcome {
    const SIDE: u32 = 1024;
    let samples: Vec<f32> = (0..SIDE * SIDE).map(|n| hills(n % SIDE, n / SIDE)).collect();
    let build = || Ok(Shape::new_height_field(SIDE, &samples, &HeightFieldSettings::default())?);
    let field = build()?;
    let [build, edit] = race([
        ("build a height field of 1,024² samples", &mut || timed(build)),
        ("change 16² of them", &mut || {
            timed(|| Ok(field.with_heights(500, 500, 16, &[-3.0; 256])?))
        }),
    ])?;
    ratio("build over change", build / edit);
    Ok(())
}

fn churn() -> Outcome {
    let (post, rays) = (Shape::new_box(Vec3::splat(0.4))?, rays_down(100_000, 64.0));
    let at = |n: u32| placed(MotionType::Static, Vec3::new((n % 64) as f32, 0.0, (n / 64) as f32));
    let (mut fresh, mut churned, mut rng) = (world_with(0)?, world_with(0)?, Rng::with_seed(2));
    fresh.create_bodies((0..4000).map(|n| (&post, at(n))))?;
    fresh.optimize_broad_phase();
    let (mut ids, mut order) = (Vec::new(), (0..4000).collect::<Vec<u32>>());
    race([("remove and add 4,000 bodies one by one, 60 times", &mut || {
        timed(|| {
            for _ in 0..60 {
                ids.drain(..).try_for_each(|id| churned.remove_body(id))?;
                rng.shuffle(&mut order);
                for &n in &order {
                    ids.push(churned.create_body(&post, &at(n))?);
                }
            }
            Ok(())
        })
    })])?;
    let [optimised, after] = race([
        ("100,000 rays at a new, optimised world", &mut || timed(|| cast_each(&fresh, &rays))),
        ("the same after that churn, with no step", &mut || timed(|| cast_each(&churned, &rays))),
    ])?;
    ratio("after churn over optimised", after / optimised);
    Ok(())
}

fn events() -> Outcome {
    let [mut silent, mut one, mut all] =
        [thousand_boxes(5, 0, false)?, thousand_boxes(5, 0, false)?, thousand_boxes(5, 0, true)?];
    if let Some(id) = one.body_ids().last() {
        one.body_mut(id)?.set_report_contacts(true)?;
    }
    race([
        ("100 steps of 1,000 boxes, none reporting contacts", &mut || {
            timed(|| steps(&mut silent, 100))
        }),
        ("one reporting", &mut || timed(|| steps(&mut one, 100))),
        ("all reporting", &mut || timed(|| steps(&mut all, 100))),
    ])
    .map(drop)
}
