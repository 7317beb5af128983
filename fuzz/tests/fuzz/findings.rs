//! Faults in shapes, bodies, queries and snapshots. Some show only with the `asserts` feature.

use ferrojolt::prelude::{math::*, *};

pub type Test = Result<(), ferrojolt::Error>;

pub const STEP: f32 = 1.0 / 60.0;

pub fn small() -> WorldSettings {
    WorldSettings::default().max_bodies(16).worker_threads(0)
}

/// The floor's top is at y = 0.
pub fn world_with_floor(settings: WorldSettings) -> Result<PhysicsWorld, ferrojolt::Error> {
    let mut world = PhysicsWorld::new(settings)?;
    let below = BodySettings::new_static().position(RVec3::NEG_Y * 0.5);
    world.create_body(&Shape::new_box(Vec3::new(20.0, 0.5, 20.0))?, &below)?;
    Ok(world)
}

pub fn copy_through_bytes(world: &PhysicsWorld) -> Result<PhysicsWorld, ferrojolt::Error> {
    let snapshot = Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    let mut copy = PhysicsWorld::new(snapshot.world_settings().worker_threads(0))?;
    copy.restore(&snapshot)?;
    Ok(copy)
}

pub fn assert_they_go_on_alike(worlds: [&mut PhysicsWorld; 2]) {
    let [first, second] = worlds.map(|world| {
        assert!(world.step(STEP).is_ok_and(|report| report.is_complete()));
        world.state_hash()
    });
    assert_eq!(first, second);
}

pub fn cube() -> Shape {
    Shape::new_box(Vec3::splat(0.5)).unwrap()
}

pub fn dynamic_at(x: Real, y: Real) -> BodySettings {
    BodySettings::new_dynamic().position(RVec3::new(x, y, 0.0))
}

#[test]
fn a_body_created_asleep_is_at_rest() -> Test {
    let mut world = world_with_floor(small())?;
    let sleeper =
        world.create_body(&cube(), &dynamic_at(0.0, 0.5).asleep(true).linear_velocity(Vec3::X))?;
    assert_eq!(world.body(sleeper)?.linear_velocity(), Vec3::ZERO);
    world.create_body(&cube(), &dynamic_at(0.0, 1.5))?;
    world.step(STEP)?;
    assert!(world.body(sleeper)?.is_active());
    Ok(())
}

#[test]
fn a_fluid_leaves_a_body_with_next_to_no_volume_as_it_is() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let film = Shape::new_box(Vec3::new(1.0, 1.0, 1e-44))?;
    let film =
        world.create_body(&film, &dynamic_at(0.0, -2.0).mass(1e4).linear_velocity(Vec3::X))?;
    let mut film = world.body_mut(film)?;
    assert_eq!(film.apply_buoyancy(STEP, &Fluid::new(RVec3::ZERO))?, 1.0);
    assert!(film.linear_velocity().abs_diff_eq(Vec3::X, 1e-6));
    Ok(())
}

#[test]
fn a_world_steps_without_a_temporary_block() -> Test {
    let mut world = world_with_floor(small().temp_allocator_size(0))?;
    let body = world.create_body(&cube(), &dynamic_at(0.0, 5.0))?;
    world.step(STEP)?;
    assert!(world.body(body)?.linear_velocity().y < 0.0);
    Ok(())
}

#[test]
fn a_scaled_tapered_capsule_collides() -> Test {
    let capsule = Shape::new_scaled(&Shape::new_tapered_capsule(1.0, 0.7, 0.3)?, Vec3::splat(1.1))?;
    let contact = capsule.contact(RVec3::Y * 1.83, &cube(), RVec3::ZERO)?.unwrap();
    // Its lower end is at 1.83 - 1.1 * 1.3, and the cube's top at 0.5.
    assert!((contact.depth - 0.1).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_world_with_room_for_one_contact_keeps_its_contacts_in_a_snapshot() -> Test {
    let mut world = world_with_floor(small().max_body_pairs(1).max_contact_constraints(1))?;
    for level in [0.5, 1.5, 2.5] {
        world.create_body(&cube(), &dynamic_at(0.0, level))?;
    }
    world.step(STEP)?;
    assert_they_go_on_alike([&mut copy_through_bytes(&world)?, &mut world]);
    Ok(())
}

#[test]
fn shapes_without_an_inner_radius_are_stopped_by_continuous_collision() -> Test {
    let cone = Shape::new_tapered_cylinder(0.5, 0.5, 0.0)?;
    let mirrored = Shape::new_scaled(&cube(), Vec3::new(-1.0, 1.0, 1.0))?;
    let triangle = Shape::new_triangle(Vec3::NEG_X, Vec3::X, Vec3::NEG_Y * 0.5)?;
    for shape in [cone, mirrored, triangle] {
        let mut world = world_with_floor(small())?;
        let shot = dynamic_at(0.0, 4.0).linear_velocity(Vec3::NEG_Y * 400.0).mass(1.0);
        let shot = world.create_body(&shape, &shot.continuous_collision(true))?;
        world.step(STEP)?;
        // Each reaches 0.5 m down, and may sink in by the slop of 0.02 m.
        let height = world.body(shot)?.position().y;
        assert!((0.479..0.501).contains(&height), "{shape:?} stopped at {height}");
    }
    Ok(())
}

#[test]
fn a_sweep_meets_the_same_bodies_whatever_the_broad_phase_has_seen() -> Test {
    let mut world = PhysicsWorld::new(small().gravity(Vec3::ZERO))?;
    let wall = Shape::new_box(Vec3::new(0.5, 5.0, 5.0))?;
    let fast = |x, speed: f32| dynamic_at(x, 0.0).linear_velocity(Vec3::X * speed);
    world.create_body(&Shape::new_sphere(0.1)?, &fast(0.0, 60.0).continuous_collision(true))?;
    // The wall comes head on from beyond the shot's own path, which it once stood in.
    let wall = world.create_body(&wall, &fast(1.0, -300.0).continuous_collision(true))?;
    let far = BodySettings::new_static().position(RVec3::Y * 100.0);
    let marker = world.create_body(&cube(), &far)?;
    world.optimize_broad_phase();
    world.body_mut(wall)?.set_position(RVec3::X * 4.0)?;
    world.body_mut(marker)?.set_position(RVec3::Y * 200.0)?;
    assert_they_go_on_alike([&mut copy_through_bytes(&world)?, &mut world]);
    Ok(())
}

#[test]
fn queries_do_not_find_a_plane_where_it_used_to_be() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let plane =
        world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 10.0)?, &BodySettings::new_static())?;
    world.body_mut(plane)?.set_position(RVec3::X * 1000.0)?;
    let (any, down) = (&QueryFilter::new(), Vec3::NEG_Y * 4.0);
    assert_eq!(world.cast_ray(&RayCast::new(RVec3::Y, down), any)?, None);
    assert_eq!(world.cast_shape(&ShapeCast::new(&cube(), RVec3::Y, down), any)?, None);
    assert_eq!(world.overlap_shape(&cube(), RVec3::ZERO, any)?, []);
    assert_eq!(world.closest_point(RVec3::Y, 5.0, any)?, None);
    Ok(())
}

#[test]
fn giving_a_body_its_own_shape_does_the_same_in_a_copy_of_the_world() -> Test {
    let (mut world, shape) = (world_with_floor(small())?, cube());
    let body = world.create_body(&shape, &dynamic_at(0.0, 0.5).asleep(true))?;
    let mut copy = copy_through_bytes(&world)?;
    world.body_mut(body)?.set_shape(&shape)?;
    copy.body_mut(body)?.set_shape(&shape)?;
    assert_they_go_on_alike([&mut copy, &mut world]);
    Ok(())
}

/// Free to turn about Y alone.
fn turntable(y: Real) -> BodySettings {
    let locked = LockedAxes::TRANSLATION | LockedAxes::ROTATION_X | LockedAxes::ROTATION_Z;
    dynamic_at(1.0, y).locked_axes(locked)
}

#[test]
fn a_turntable_sunk_into_the_floor_stays_finite() -> Test {
    let wedge = Shape::new_convex_hull(&[Vec3::NEG_ONE, Vec3::X, Vec3::Y, Vec3::Z])?;
    for slant in 20..50 {
        let mut world = PhysicsWorld::new(small())?;
        let floor = BodySettings::new_static().rotation(Quat::from_rotation_z(0.5f32.powi(slant)));
        world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 20.0)?, &floor)?;
        let table = world.create_body(&wedge, &turntable(0.5).mass(1e-3))?;
        world.step(STEP)?;
        assert!(world.body(table)?.rotation().is_normalized());
    }
    Ok(())
}

#[test]
fn one_boundless_impulse_does_not_cost_a_snapshot_its_contacts() -> Test {
    for slant in 14..26 {
        let mut world = world_with_floor(small())?;
        world.create_body(&cube(), &dynamic_at(-5.0, 0.5))?;
        world.create_body(&cube(), &dynamic_at(-5.1, 1.5))?;
        // The lift pushes against the locked axes, with a lever of next to nothing.
        world.create_body(&cube(), &turntable(10.0).mass(1e9))?;
        let lift = BodySettings::new_kinematic().position(RVec3::new(1.0, 9.1, 0.0));
        let lift = lift.rotation(Quat::from_rotation_z(0.5f32.powi(slant)));
        let deck = Shape::new_box(Vec3::new(2.0, 0.5, 2.0))?;
        world.create_body(&deck, &lift.linear_velocity(Vec3::Y))?;
        for _ in 0..3 {
            assert_they_go_on_alike([&mut copy_through_bytes(&world)?, &mut world]);
        }
    }
    Ok(())
}

#[test]
fn a_huge_round_capsule_touches_a_plane_near_itself() -> Test {
    let (mut world, mut random) = (PhysicsWorld::new(small())?, fastrand::Rng::with_seed(1));
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 50.0)?, &BodySettings::new_static())?;
    for _ in 0..2000 {
        // Its side is a line so short that rounding turns it any way.
        let capsule = Shape::new_capsule(0.5f32.powi(random.i32(10..30)), 1999.0)?;
        let tilt = 0.5f32.powi(random.i32(0..10));
        let [x, y, z] = [(); 3].map(|()| (random.f32() - 0.5) * tilt);
        let sunk = dynamic_at(-2.5, 5.7).rotation(Quat::from_xyzw(x, y, z, 1.0).normalize());
        let body = world.create_body(&capsule, &sunk.mass(1e6).report_contacts(true))?;
        world.step(STEP)?;
        let contact = world.body(body)?.contacts().next().unwrap();
        assert!(contact.points().iter().all(|point| point.length() < 1e4), "{contact:?}");
        world.remove_body(body)?;
    }
    Ok(())
}

#[test]
fn a_cast_between_two_long_slivers_reports_a_point_on_the_one_it_hits() -> Test {
    let sliver = Shape::new_triangle(
        Vec3::new(0.095_997_69, 0.510_923_27, -0.175_240_22),
        Vec3::new(-0.120_179_18, 0.147_184_85, 2000.0),
        Vec3::new(-3.628_219_5e-6, 0.001_585_163_6, -0.310_238),
    )?;
    let mut world = PhysicsWorld::new(small())?;
    let position = to_rvec3(Vec3::new(-0.698_800_56, 0.015_194_688, -0.491_139_23));
    let rotation = Quat::from_xyzw(-7.028_341_5e-9, -5.640_259_4e-9, -4.338_539_7e-9, 1.0);
    let body =
        world.create_body(&sliver, &BodySettings::new_static().pose((position, rotation)))?;
    let start = to_rvec3(Vec3::new(-0.753_417_97, 0.112_792_97, 999.436_04));
    let turn = Quat::from_xyzw(0.0, 0.0, 1.0, 1.0).normalize();
    let cast =
        ShapeCast::new(&sliver, (start, turn), Vec3::new(-2.440_873_1, 1.076_478_8, 1.059_962_4));
    // Whether they touch is within rounding at this length.
    let hit = world.cast_shape(&cast, &QueryFilter::new())?;
    let Aabb { min, max } = world.body(body)?.bounds();
    assert!(hit.is_none_or(|hit| hit.point.distance(hit.point.clamp(min, max)) < 0.01));
    Ok(())
}
