//! Results that once depended on what a restore does not bring back: the broad phase's trees, and the
//! order of the awake bodies.

use crate::findings::{STEP, copy_through_bytes};
use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};

type Outcome<T = ()> = Result<T, ferrojolt::Error>;

const ANY: QueryFilter = QueryFilter::new();

fn at(x: f32, y: f32, z: f32) -> RVec3 {
    to_rvec3(Vec3::new(x, y, z))
}

fn in_cube(rng: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| 2.0 * rng.f32() - 1.0))
}

fn new_world() -> Outcome<PhysicsWorld> {
    Ok(PhysicsWorld::new(WorldSettings::default().max_bodies(64).worker_threads(0))?)
}

/// A copy in which every body has been all around, which leaves its box in the tree that wide.
fn with_wide_boxes(world: &PhysicsWorld) -> Outcome<PhysicsWorld> {
    let (snapshot, mut copy) = (world.snapshot(), new_world()?);
    copy.restore(&snapshot)?;
    for id in world.body_ids() {
        for corner in [RVec3::ONE, RVec3::NEG_ONE] {
            copy.body_mut(id)?.set_position(corner * (30.0 + id.index() as Real))?;
        }
    }
    copy.restore(&snapshot)?;
    Ok(copy)
}

#[test]
fn a_character_that_walks_into_a_cube_replays_exactly() -> Outcome {
    let (floor, cube) =
        (Shape::new_box(Vec3::new(20.0, 0.5, 20.0))?, Shape::new_box(Vec3::splat(0.5))?);
    let figure = Shape::new_standing_capsule(1.8, 0.3)?;
    for (speed, mass) in [(3.0, 50.0), (3.0, 10.0), (1.5, 50.0), (6.0, 200.0)] {
        for distance in [1.5, 1.2, 1.0] {
            let mut world = new_world()?;
            world.create_body(&floor, &BodySettings::new_static().position(at(0.0, -0.5, 0.0)))?;
            world.create_body(
                &cube,
                &BodySettings::new_dynamic().position(at(distance, 0.5, 0.0)).mass(mass),
            )?;
            let id = world.create_character(
                &figure,
                &BodySettings::new_kinematic(),
                &Default::default(),
            )?;
            let play = |world: &mut PhysicsWorld, ticks| -> Outcome<Vec<_>> {
                let tick = |_| {
                    world.character_mut(id)?.update(STEP, Vec3::X * speed)?;
                    world.step(STEP)?;
                    Ok((world.character(id)?.position().x, world.state_hash()))
                };
                (0..ticks).map(tick).collect()
            };
            play(&mut world, 20)?;
            let snapshot = world.snapshot();
            let first = play(&mut world, 60)?;
            world.restore(&snapshot)?;
            let again = play(&mut world, 60)?;
            assert!(
                first == again,
                "{mass} kg at {distance} m, {speed} m/s: x is {:?}, then {:?}",
                first[59].0,
                again[59].0
            );
        }
    }
    Ok(())
}

/// It looks further than it moves, by its padding.
#[test]
fn a_character_stops_short_of_a_wall_whatever_the_tree_holds() -> Outcome {
    let (wall, figure) = (Shape::new_box(Vec3::new(0.5, 5.0, 5.0))?, Shape::new_sphere(0.3)?);
    for padding in [0.01, 0.02, 0.05] {
        let mut world = new_world()?;
        world.create_body(&wall, &BodySettings::new_static().position(at(1.8, 0.0, 0.0)))?;
        let settings = CharacterSettings::default().padding(padding);
        let id = world.create_character(&figure, &BodySettings::new_kinematic(), &settings)?;
        for mut world in [with_wide_boxes(&world)?, world] {
            // The wall is 1 m away, and the move ends halfway into the padding.
            world.character_mut(id)?.move_and_slide(0.1, Vec3::X * 10.0 * (1.0 - 0.5 * padding))?;
            let gap = 1.0 - to_vec3(world.character(id)?.position()).x;
            assert!((gap - padding).abs() < 1e-3, "a gap of {gap} m, for a padding of {padding} m");
        }
    }
    Ok(())
}

/// Tiles in one plane, which overlap their neighbours, so that casts meet several at once.
fn tiled_floor(tile: &Shape) -> Outcome<PhysicsWorld> {
    let mut world = new_world()?;
    let place = |index: u8| at(f32::from(index % 4) - 1.5, -0.3, f32::from(index / 4) - 1.5);
    world.create_bodies(
        (0..16).map(|index| (tile, BodySettings::new_static().position(place(index)))),
    )?;
    Ok(world)
}

#[test]
fn the_first_hit_among_level_tiles_is_the_same_whatever_the_tree_holds() -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let corners =
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.3, z));
    let tiles = [
        Shape::new_box(Vec3::new(1.0, 0.3, 1.0))?,
        Shape::new_cylinder(0.3, 1.2)?,
        Shape::new_mesh(&corners, &[[0, 1, 2], [0, 2, 3]])?.0,
    ];
    let probes = [Shape::new_sphere(0.3)?, Shape::new_box(Vec3::splat(0.4))?];
    for tile in tiles {
        let world = tiled_floor(&tile)?;
        let copy = with_wide_boxes(&world)?;
        for _ in 0..500 {
            let start = in_cube(rng) + Vec3::Y * 3.0;
            let path = (in_cube(rng).with_y(0.0) - start) * (1.1 + 5.0 * rng.f32());
            let ray = RayCast::new(to_rvec3(start), path);
            let hit = world.cast_ray(&ray, &ANY)?.expect("it is aimed at the floor");
            assert_eq!(copy.cast_ray(&ray, &ANY)?, Some(hit), "{ray:?}");

            let cast = ShapeCast::new(&probes[rng.usize(..2)], ray.origin, path);
            let hit = world.cast_shape(&cast, &ANY)?.expect("it is aimed at the floor");
            assert_eq!(copy.cast_shape(&cast, &ANY)?.as_ref(), Some(&hit), "{cast:?}");
            // Jolt's casts stop within 0.1 mm of a surface.
            assert!((hit.distance - world.cast_shape_all(&cast, &ANY)?[0].distance).abs() < 1e-3);
        }
    }
    Ok(())
}

#[test]
fn cloth_on_level_floors_slides_alike_whatever_the_tree_holds() -> Outcome {
    let (mut world, floor) = (new_world()?, Shape::new_box(Vec3::new(5.0, 0.5, 5.0))?);
    let below = BodySettings::new_static().position(at(0.0, -0.5, 0.0)).enabled(false);
    let floors = world.create_bodies([0.0, 0.5, 1.0].map(|grip| (&floor, below.friction(grip))))?;
    // They enter the tree in another order than after a restore.
    for place in [1, 2, 0] {
        world.body_mut(floors[place])?.set_enabled(true)?;
    }
    world.set_gravity(Vec3::new(3.0, -9.0, 0.0))?;
    let cloth = SoftBodyMesh::grid(5, 5, 0.5)?;
    world.create_soft_body(&cloth, at(-1.0, 0.0, -1.0), &SoftBodySettings::default())?;
    let mut copy = copy_through_bytes(&world)?;
    for _ in 0..20 {
        world.step(STEP)?;
        copy.step(STEP)?;
        assert_eq!(world.state_hash(), copy.state_hash());
    }
    Ok(())
}

#[test]
fn bounds_that_just_touch_a_sphere_are_found_or_not_whatever_the_tree_holds() -> Outcome {
    let mut world = new_world()?;
    // Its face is next to the origin, where floats are much finer than at the sphere's centre.
    world.create_body(
        &Shape::new_box(Vec3::splat(0.5))?,
        &BodySettings::new_static().position(at(0.500_000_1, 0.0, 0.0)),
    )?;
    let copy = with_wide_boxes(&world)?;
    for radius in (1..40u8).map(f32::from) {
        let near =
            |world: &PhysicsWorld| world.bodies_near_sphere(at(-radius, 0.0, 0.0), radius, &ANY);
        assert_eq!(near(&world)?, near(&copy)?, "within {radius} m");
    }
    Ok(())
}

#[test]
fn bodies_at_the_speculative_distance_meet_or_not_whichever_woke_first() -> Outcome {
    let cube = Shape::new_box(Vec3::splat(0.25))?;
    // Sums round differently on the two sides of a power of two.
    for edge in [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0] {
        for shift in (0..40u8).map(|step| f32::from(step) * 0.0005) {
            let outcome = |order: [usize; 2]| -> Outcome<_> {
                let mut world = new_world()?;
                let left = edge - shift - 0.25;
                let settings =
                    |x| BodySettings::new_dynamic().position(at(x, 0.0, 0.0)).asleep(true);
                let ids = world.create_bodies([left, left + 0.52].map(|x| (&cube, settings(x))))?;
                for side in order {
                    world.body_mut(ids[side])?.set_linear_velocity(Vec3::X * [3.0, -3.0][side])?;
                }
                world.step(STEP)?;
                Ok(world.body(ids[0])?.linear_velocity())
            };
            assert_eq!(outcome([0, 1])?, outcome([1, 0])?, "{shift} m from {edge} m");
        }
    }
    Ok(())
}
