//! Checks that read the memory of the whole process, and so are one test in its own binary.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

#[path = "../src/ffi/malloc_count.rs"]
mod malloc_count;
#[path = "../benches/reference/props.rs"]
mod props;

use ferrojolt::prelude::{math::*, *};
use ferrojolt::{FileHead, limits};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;
use std::error::Error;
use std::fs;

type Outcome = Result<(), Box<dyn Error>>;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn memory_is_used_sparingly() -> Outcome {
    a_tiny_file_gets_a_small_world_whatever_it_claims()?;
    a_snapshot_forgets_a_pile_of_contacts()?;
    a_snapshot_forgets_a_crowd()?;
    a_ring_of_snapshots_shares_the_props()?;
    a_steady_step_allocates_nothing()?;
    nothing_leaks()?;
    // Last, as the heap that it leaves would hide a leak.
    a_default_world_is_small()
}

fn kilobytes(name: &str) -> i64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

fn resident_kilobytes() -> i64 {
    kilobytes("RssAnon:")
}

/// A leak grows in each of three runs, while the heap settles in one. The least leak, of 32 bytes a
/// round, takes 64 kB in 2,000 rounds.
fn stays_flat(name: &str, rounds: u32, mut round: impl FnMut() -> Outcome) -> Outcome {
    let mut growths = [0; 3];
    for growth in &mut growths {
        let before = resident_kilobytes();
        (0..rounds).try_for_each(|_| round())?;
        *growth = resident_kilobytes() - before;
    }
    assert!(growths.iter().any(|&growth| growth < 32), "{name}: grew by {growths:?} kB");
    Ok(())
}

fn nested_shape() -> Result<Shape, ShapeError> {
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::Y];
    let material = PhysicsMaterial::new(1)?.with_friction(0.5)?;
    let hull = Shape::new_convex_hull_with_material(&corners, 0.0, &material)?;
    let hull = Shape::new_part(&hull, &Default::default())?;
    let parts = [
        Shape::new_scaled(&hull, Vec3::splat(2.0))?,
        Shape::new_offset_center_of_mass(&Shape::new_tapered_capsule(1.0, 0.5, 0.2)?, Vec3::Y)?,
        Shape::new_rotated_translated(
            &Shape::new_mesh(&corners, &[[0, 1, 2]])?.0,
            Vec3::Y,
            Quat::IDENTITY,
        )?,
        Shape::new_height_field(3, &[0.0; 9], &HeightFieldSettings::default())?.with_heights(
            1,
            1,
            1,
            &[0.5],
        )?,
    ];
    Shape::new_compound(&parts.each_ref().map(|part| CompoundChild::new(part, Vec3::ZERO)))
}

/// Counts all that is reserved, since Windows and browsers make that real.
fn a_default_world_is_small() -> Outcome {
    let brick = Shape::new_box(Vec3::splat(0.5))?;
    let piled = || -> Result<PhysicsWorld, Box<dyn Error>> {
        let mut world = PhysicsWorld::new(WorldSettings::default())?;
        world.create_body(&Shape::new_plane(Vec3::Y, 0.5, 50.0)?, &BodySettings::new_static())?;
        let spot = |at: u8| RVec3::from([at % 5, at / 25, at / 5 % 5].map(Real::from));
        world.create_bodies(
            (0..100).map(|at| (&brick, BodySettings::new_dynamic().position(spot(at)))),
        )?;
        (0..10).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
        Ok(world)
    };
    let threads = || fs::read_dir("/proc/self/task").map(Iterator::count);
    // The first starts the pool.
    let (_first, threads_before, before) = (piled()?, threads()?, kilobytes("VmSize:"));
    let worlds = (0..100).map(|_| piled()).collect::<Result<Vec<_>, _>>()?;
    let each = (kilobytes("VmSize:") - before) / worlds.len() as i64;
    println!("a default world of 100 bodies reserves {each} kB");
    assert!(each < 8_000_000 / 1024);
    assert_eq!(threads()?, threads_before);
    Ok(())
}

fn a_tiny_file_gets_a_small_world_whatever_it_claims() -> Outcome {
    let sizes =
        WorldSettings::default().max_bodies(77).max_body_pairs(88).max_contact_constraints(99);
    let mut world = PhysicsWorld::new(sizes)?;
    world.create_bodies([(&Shape::new_sphere(0.5)?, BodySettings::new_dynamic()); 10])?;
    // Jolt numbers soft bodies after all the rigid ones that there is room for.
    let cloth = SoftBodyMesh::grid(2, 2, 1.0)?;
    world.create_soft_body(&cloth, RVec3::Y, &SoftBodySettings::default())?;
    let mut payload = world.snapshot().to_bytes().split_off(FileHead::SIZE);
    let [honest, largest] = [
        [77, 88, 99],
        [limits::MAX_BODIES, limits::MAX_BODY_PAIRS, limits::MAX_CONTACT_CONSTRAINTS],
    ]
    .map(|sizes| sizes.map(u32::to_le_bytes).concat());
    let at = payload.windows(12).position(|bytes| bytes == honest).unwrap();
    payload[at..at + 12].copy_from_slice(&largest);
    let mut file = FileHead::wrap(*b"FJWORLD\0", 1, &payload);

    // The claim must not pass for the program's own once it was saved again, or read from the world.
    let mut settings = None;
    for round in 0..3 {
        let before = ["RssAnon:", "VmSize:"].map(kilobytes);
        let snapshot = Snapshot::from_bytes(&file)?;
        let sizes = settings.filter(|_| round == 2).unwrap_or(snapshot.world_settings());
        let mut world = PhysicsWorld::new(sizes.worker_threads(0))?;
        world.restore(&snapshot)?;
        for _ in 0..10 {
            assert!(world.step(1.0 / 60.0)?.is_complete());
            world.restore(&world.snapshot())?;
        }
        let (resident, reserved) =
            (kilobytes("RssAnon:") - before[0], kilobytes("VmSize:") - before[1]);
        println!("a file of {} bytes takes {resident} kB, and reserves {reserved} kB", file.len());
        assert!(resident < 20_000 && reserved < 200_000);
        (file, settings) = (world.snapshot().to_bytes(), Some(world.settings()));
    }
    Ok(())
}

/// What it takes to make a snapshot, to restore it and to hash the world.
fn bytes_allocated_by_a_rollback(world: &mut PhysicsWorld) -> Result<usize, WorldError> {
    let region = Region::new(ALLOCATOR);
    world.restore(&world.snapshot())?;
    world.state_hash();
    Ok(region.change().bytes_allocated)
}

fn spot(number: u16) -> RVec3 {
    RVec3::new(Real::from(number % 100), 0.0, Real::from(number / 100)) * 2.0
}

fn a_snapshot_forgets_a_pile_of_contacts() -> Outcome {
    let mut sizes = Vec::new();
    for piled in [false, true] {
        let settings = WorldSettings::default().gravity(Vec3::ZERO).worker_threads(0);
        let (mut world, ball) = (PhysicsWorld::new(settings)?, Shape::new_sphere(0.5)?);
        let start = |number| {
            let position = spot(number) * if piled { 0.001 } else { 1.0 };
            (&ball, BodySettings::new_dynamic().report_contacts(true).position(position))
        };
        let balls = world.create_bodies((0..300).map(start))?;
        world.step(1.0 / 60.0)?;
        assert_eq!(world.events().len(), if piled { 300 * 299 / 2 } else { 0 });
        for (id, number) in balls.into_iter().zip(0..) {
            world.body_mut(id)?.set_position(spot(number))?;
        }
        (0..3).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
        let region = Region::new(ALLOCATOR);
        let snapshot = world.snapshot();
        let size = region.change().bytes_allocated;
        sizes.push([size, bytes_allocated_by_a_rollback(&mut world)?, snapshot.to_bytes().len()]);
    }
    println!("a snapshot of 300 balls takes {} bytes", sizes[1][0]);
    assert_eq!(sizes[1], sizes[0]);
    Ok(())
}

/// The slots that a crowd leaves decide the ids to come, but need not be copied each time.
fn a_snapshot_forgets_a_crowd() -> Outcome {
    let mut sizes = Vec::new();
    for crowd in [0, 10_000] {
        let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
        let (ball, still) = (Shape::new_sphere(0.5)?, BodySettings::new_kinematic());
        let ids = world.create_bodies((0..crowd).map(|at| (&ball, still.position(spot(at)))))?;
        for &id in ids.iter().step_by(10) {
            world.body_mut(id)?.move_to(RVec3::Y)?;
            world.create_joint(None, id, &JointSettings::point(RVec3::ZERO))?;
        }
        world.remove_bodies(&ids)?;
        world.create_bodies((0..100).map(|at| (&ball, still.position(spot(at)))))?;
        world.step(1.0 / 60.0)?;
        bytes_allocated_by_a_rollback(&mut world)?;
        sizes.push(bytes_allocated_by_a_rollback(&mut world)?);
    }
    assert!(sizes[1] < sizes[0] + 1000, "{sizes:?}");
    Ok(())
}

fn a_ring_of_snapshots_shares_the_props() -> Outcome {
    let mut sizes = Vec::new();
    for count in [0, 20_000] {
        let mut world = props::level(count, BodySettings::new_static())?;
        let (region, mut ring, mut held) =
            (Region::new(ALLOCATOR), Vec::new(), Vec::with_capacity(60));
        for _ in 0..60 {
            props::tick(&mut world)?;
            ring.push(world.snapshot());
            held.push(region.change().bytes_allocated - region.change().bytes_deallocated);
        }
        bytes_allocated_by_a_rollback(&mut world)?;
        sizes.push([held[0], held[59] - held[0], bytes_allocated_by_a_rollback(&mut world)?]);
    }
    println!("one snapshot, 59 more and a rollback take {sizes:?} bytes, without and with props");
    let [first, rest, rollback] = [0, 1, 2].map(|at| sizes[1][at].saturating_sub(sizes[0][at]));
    let [without, with] = [0, 1].map(|at| sizes[at][0] + sizes[at][1]);
    // In double precision the props' positions alone are over a third of the ring without them.
    let most = if cfg!(feature = "double-precision") { 2.05 } else { 2.0 };
    assert!((with as f64) < most * without as f64, "{with} bytes with props, {without} without");
    // The one copy of the props is mostly their poses.
    assert!(first < 20_000 * (size_of::<Pose>() + 28) && rest < 4000 && rollback == 0);
    Ok(())
}

/// Returns a character.
fn add_the_rarer_things(world: &mut PhysicsWorld) -> Result<BodyId, Box<dyn Error>> {
    let beyond = |x, y| RVec3::new(x, y, 70.0);
    let corners = [[-5.0, -5.0], [-5.0, 5.0], [5.0, 5.0], [5.0, -5.0]];
    let corners = corners.map(|[x, z]| Vec3::new(x, 0.0, z));
    let mesh = Shape::new_mesh(&corners, &[[0, 1, 2], [0, 2, 3]])?.0;
    let centred = HeightFieldSettings::default().offset(Vec3::new(-4.0, 0.0, -4.0));
    let field = Shape::new_height_field(9, &[0.0; 81], &centred)?;
    let awake = BodySettings::new_dynamic().allow_sleeping(false);
    let bullet = awake.continuous_collision(true).contact_hook(true).restitution(1.0);
    for (x, ground) in [(0.0, mesh), (20.0, field)] {
        world.create_body(&ground, &BodySettings::new_static().position(beyond(x, 0.0)))?;
        world.create_body(&Shape::new_sphere(0.05)?, &bullet.position(beyond(x + 3.3, 4.0)))?;
        world.create_body(&Shape::new_box(Vec3::ONE)?, &awake.position(beyond(x, 1.0)))?;
    }
    world.set_simulation(world.simulation().allow_sleeping(false))?;
    world.create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?, beyond(-3.0, 0.1))?;
    let cloth = SoftBodyMesh::grid(8, 8, 0.1)?;
    world.create_soft_body(&cloth, beyond(20.0, 2.2), &SoftBodySettings::default())?;
    let (person, start) = (Shape::new_standing_capsule(1.8, 0.3)?, BodySettings::new_kinematic());
    Ok(world.create_character(&person, &start.position(beyond(17.0, 0.0)), &Default::default())?)
}

/// Stacks rest on the floor while balls bounce through a sensor, so contacts begin, last and end.
fn a_steady_step_allocates_nothing() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(1))?;
    let (brick, ball) = (Shape::new_box(Vec3::splat(0.5))?, Shape::new_sphere(0.3)?);
    let slab = Shape::new_box(Vec3::new(50.0, 0.1, 50.0))?;
    world.create_body(&slab, &BodySettings::new_static())?;
    world.create_body(&slab, &BodySettings::new_static().sensor(true).position(RVec3::Y))?;
    let lift =
        world.create_body(&brick, &BodySettings::new_kinematic().position(RVec3::Y * 9.0))?;
    let awake = BodySettings::new_dynamic().allow_sleeping(false).report_contacts(true);
    for number in 0..40u8 {
        let [x, y] = [number / 2 * 2, number % 2].map(Real::from);
        world.create_body(&brick, &awake.position(RVec3::new(x, 0.6 + y, 0.0)))?;
        let above = RVec3::new(x, 2.0, 3.0 + y);
        world.create_body(&ball, &awake.position(above).restitution(1.0).linear_damping(0.0))?;
    }
    let car = VehicleSettings::car(Vec3::new(0.8, -0.3, 1.4), 0.35);
    world.create_vehicle(&brick, &awake.position(RVec3::new(-9.0, 1.0, 0.0)), &car)?;
    let bob = world.create_body(&ball, &awake.position(RVec3::new(2.0, 9.0, 0.0)))?;
    world.create_joint(lift, bob, &JointSettings::point(RVec3::Y * 9.0).break_force(1e9))?;
    // One island, large enough for Jolt to sort and split.
    let paving = BodySettings::new_dynamic().allow_sleeping(false);
    for number in 0..100u8 {
        let [x, z] = [number / 10, number % 10].map(Real::from);
        world.create_body(&brick, &paving.position(RVec3::new(x - 30.0, 0.6, z)))?;
    }
    let own = ferrojolt::PartSettings::default().report_contacts(true);
    let parts = [own.friction(Some(0.1)), own.friction(Some(0.9)), own.sensor(true)];
    let parts =
        parts.iter().map(|own| Shape::new_part(&brick, own)).collect::<Result<Vec<_>, _>>()?;
    let row = [0, 1, 2].map(|at| CompoundChild::new(&parts[at], Vec3::X * at as f32));
    world.create_body(&Shape::new_compound(&row)?, &paving.position(RVec3::new(0.0, 0.6, -9.0)))?;
    let walker = add_the_rarer_things(&mut world)?;
    let (mut poses, mut begun) = (Vec::new(), 0);
    let mut allocations_in = |steps: u16| -> Result<usize, Box<dyn Error>> {
        let mut count = 0;
        begun = 0;
        for step in 0..steps {
            let way = if step % 60 < 30 { Vec3::X } else { Vec3::NEG_X };
            world.character_mut(walker)?.update(1.0 / 60.0, way)?;
            let before = malloc_count::so_far();
            world.body_mut(lift)?.move_to(RVec3::new(0.01 * Real::from(step), 9.0, 0.0))?;
            world.step_with_hook(1.0 / 60.0, |contact| _ = contact.set_friction(0.5))?;
            world.read_moved_poses(&mut poses);
            let began = |event: &&_| matches!(event, PhysicsEvent::ContactBegan { .. });
            begun += world.events().iter().filter(began).count();
            count += malloc_count::so_far() - before;
        }
        Ok(count)
    };
    let (rusts, before) = (Region::new(ALLOCATOR), malloc_count::so_far());
    allocations_in(300)?;
    let all = malloc_count::so_far() - before;
    let rusts = rusts.change().allocations + rusts.change().reallocations;
    assert!(all > rusts, "the count must take in Jolt's allocations");
    assert_eq!(allocations_in(300)?, 0);
    assert!(begun >= 40 && poses.len() >= 199);
    Ok(())
}

fn nothing_leaks() -> Outcome {
    stays_flat("shapes", 5000, || {
        let shape = nested_shape()?;
        let bytes = shape.save_binary_state()?;
        assert!(Shape::restore_binary_state(&bytes)?.triangles().count() > 0);
        assert!(Shape::restore_binary_state(&bytes[1..]).is_err());
        assert!(Shape::new_scaled(&shape, Vec3::splat(1e-5)).is_err());
        assert!(Shape::new_offset_center_of_mass(&shape, Vec3::X * 2000.0).is_err());
        Ok(())
    })?;

    let sizes =
        WorldSettings::default().max_bodies(4).max_body_pairs(64).max_contact_constraints(64);
    let (level, ball) = (nested_shape()?, Shape::new_sphere(0.5)?);
    let (ground, moving) =
        (BodySettings::new_static(), BodySettings::new_dynamic().report_contacts(true));
    for (threads, rounds) in [(0, 2000), (2, 300)] {
        stays_flat("worlds", rounds, || {
            let mut world = PhysicsWorld::new(sizes.worker_threads(threads))?;
            world.create_bodies([(&nested_shape()?, ground), (&ball, moving)])?;
            Ok(world.step(1.0 / 60.0).map(drop)?)
        })?;
    }

    let mut world = PhysicsWorld::new(sizes.worker_threads(0))?;
    world.create_body(&level, &ground)?;
    stays_flat("bodies and snapshots", 5000, || {
        let id = world.create_body(&Shape::new_sphere(0.5)?, &moving)?;
        world.step(1.0 / 60.0)?;
        let snapshot = world.snapshot();
        world.body_mut(id)?.set_shape(&Shape::new_box(Vec3::ONE)?)?;
        assert!(world.body_mut(id)?.set_shape(&level).is_err());
        assert!(world.create_bodies([(&Shape::new_sphere(1.0)?, moving); 3]).is_err());
        world.restore(&snapshot)?;
        Ok(world.remove_body(id)?)
    })?;

    stays_flat("queries", 100_000, || {
        assert!(
            !world.overlap_shape(&ball, RVec3::new(1.8, 0.3, 1.8), &QueryFilter::new())?.is_empty()
        );
        assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 1.0, &QueryFilter::new())?.len(), 1);
        Ok(())
    })
}
