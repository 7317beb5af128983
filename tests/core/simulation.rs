//! Both ends of each setting of a world, on small islands and on those that are split over threads.

use crate::support::*;

type Settings = SimulationSettings;

/// Two layers of touching cubes, 5 cm above a floor, with a chain of 3 or 130 links that hangs beside.
struct Yard {
    world: PhysicsWorld,
    cubes: Vec<BodyId>,
    links: Vec<BodyId>,
}

impl Yard {
    fn new(settings: WorldSettings, large: bool, iterations: [u32; 2]) -> Outcome<Self> {
        let (side, length) = if large { (5, 130) } else { (1, 3) };
        let (mut world, shape, bead) = (PhysicsWorld::new(settings)?, cube(0.5), ball(0.2));
        world.create_body(&block(50.0, 1.0, 50.0), &fixed(0.0, -1.0, 0.0))?;
        let cubes = world.create_bodies((0..2 * side * side).map(|number| {
            let [x, z, y] = [number % side, number / side % side, number / side / side];
            (&shape, dynamic(x as f32, 0.55 + y as f32, z as f32))
        }))?;
        // It lies on the floor, where even the weakest solver can hold it.
        let spot = |number: usize| v(0.5 * number as f32 - 40.0, 0.25, -5.0);
        let links =
            world.create_bodies((0..length).map(|n| (&bead, dynamic(spot(n).x, 0.25, -5.0))))?;
        for (number, pair) in links.windows(2).enumerate() {
            let joint = JointSettings::point(to_rvec3(spot(number) + Vec3::X * 0.25));
            world.create_joint(
                pair[0],
                pair[1],
                &joint.iterations(iterations[0], iterations[1]),
            )?;
        }
        Ok(Self { world, cubes, links })
    }

    #[track_caller]
    fn assert_rests(&self, sinking: f32) {
        let layer = self.cubes.len() / 2;
        let cubes = self.cubes.iter().enumerate().map(|(n, &id)| (id, 0.5 + (n / layer) as f32));
        for (id, height) in cubes.chain(self.links.iter().map(|&id| (id, 0.2))) {
            let (at, bounds) = (place(&self.world, id), self.world.body(id).unwrap().bounds());
            near(at.y, height, sinking);
            near(to_vec3(bounds.min + bounds.max) / 2.0, at, 1e-3);
        }
    }

    fn count_awake(&self) -> usize {
        self.cubes.iter().chain(&self.links).filter(|&&id| awake(&self.world, id)).count()
    }
}

#[test]
fn bodies_rest_and_sleep_at_both_ends_of_each_solver_setting() -> Outcome {
    let usual = Settings::default();
    let ends = [
        usual.position_iterations(0),
        usual.position_iterations(255),
        usual.velocity_iterations(2),
        usual.velocity_iterations(255),
        usual.collision_steps(16),
        usual.baumgarte(0.0),
        usual.baumgarte(1.0),
        usual.speculative_distance(0.0),
        usual.speculative_distance(1.0),
        usual.penetration_slop(0.0),
        usual.penetration_slop(1.0),
        usual.min_bounce_speed(0.0),
        usual.min_bounce_speed(500.0),
    ];
    for (simulation, large) in ends.into_iter().flat_map(|end| [(end, false), (end, true)]) {
        println!("large: {large}, {simulation:?}");
        let mut yard = Yard::new(small().simulation(simulation), large, [0, 0])?;
        run(&mut yard.world, 90);
        yard.assert_rests(2.0 * SLOP);
        assert_eq!(yard.count_awake(), 0);
    }
    Ok(())
}

#[test]
fn without_position_iterations_a_large_island_rests_alike_on_any_threads() -> Outcome {
    let simulation = Settings::default().position_iterations(0);
    for iterations in [[0, 0], [1, 0], [1, 1], [255, 255]] {
        let mut hashes = Vec::new();
        for threads in [0, 2].into_iter().take(if iterations[0] < 255 { 2 } else { 1 }) {
            let mut yard = Yard::new(
                small().simulation(simulation).worker_threads(threads),
                true,
                iterations,
            )?;
            // A force lasts for one step.
            yard.world.body_mut(yard.cubes[49])?.add_force(Vec3::Y * 15_000.0)?;
            run(&mut yard.world, 60);
            yard.assert_rests(2.0 * SLOP);
            assert_eq!(yard.count_awake(), 0);
            hashes.push(yard.world.state_hash());
        }
        assert_eq!(hashes.first(), hashes.last());
    }
    Ok(())
}

#[test]
fn a_slow_body_sleeps_after_the_time_that_is_set_and_a_fast_one_never() -> Outcome {
    let mut failures = Vec::new();
    for collision_steps in [1, 4, 16] {
        for wait in [0.0, 0.001, 0.1, 0.5, 3600.0] {
            for (limit, slow, fast) in
                [(0.0, 0.0, 0.01), (0.03, 0.025, 0.07), (200.0, 180.0, 450.0)]
            {
                let simulation = Settings::default().time_before_sleep(wait).sleep_speed(limit);
                let simulation = simulation.collision_steps(collision_steps).gravity(Vec3::ZERO);
                let mut world = PhysicsWorld::new(small().simulation(simulation))?;
                let ids = [(0.0, slow), (2.0, fast)].map(|(y, speed)| {
                    let drifting = dynamic(0.0, y, 0.0).linear_velocity(Vec3::X * speed);
                    world.create_body(&cube(0.5), &drifting).unwrap()
                });
                let mut time_awake = 0.0;
                for _ in 0..60 {
                    time_awake += if awake(&world, ids[0]) { DT } else { 0.0 };
                    run(&mut world, 1);
                }
                if (time_awake - wait.min(1.0)).abs() > 1.01 * DT || !awake(&world, ids[1]) {
                    failures.push(format!(
                        "{collision_steps} parts, {wait} s, {limit} m/s: {time_awake} s"
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

#[test]
fn only_impacts_above_the_least_speed_bounce() -> Outcome {
    for (least, speed, bounces) in [(0.0, 0.2, true), (500.0, 499.0, false), (400.0, 499.0, true)] {
        let simulation = Settings::default().min_bounce_speed(least).gravity(Vec3::ZERO);
        let mut world = PhysicsWorld::new(small().simulation(simulation))?;
        world.create_body(&cube(1.0), &fixed(0.0, -1.0, 0.0))?;
        let falling = dynamic(0.0, 0.55, 0.0).linear_velocity(Vec3::NEG_Y * speed);
        let id =
            world.create_body(&ball(0.5), &falling.restitution(0.5).continuous_collision(true))?;
        run(&mut world, 20);
        near(velocity(&world, id).y, if bounces { speed / 2.0 } else { 0.0 }, 0.01 * speed);
    }
    Ok(())
}

#[test]
fn the_strongest_gravity_leaves_a_ball_on_the_floor() -> Outcome {
    let (mut world, _) = floored();
    world.set_gravity(Vec3::NEG_Y * limits::MAX_GRAVITY)?;
    let id = world.create_body(&ball(0.5), &dynamic(0.0, 0.5, 0.0))?;
    run(&mut world, 40);
    near(place(&world, id), Vec3::Y * 0.5, SLOP);
    assert!(!awake(&world, id));
    Ok(())
}

#[test]
fn the_sizes_and_threads_of_a_world_change_no_result() -> Outcome {
    let hash = |settings: WorldSettings| -> Outcome<u64> {
        let mut yard = Yard::new(settings, true, [0, 0])?;
        run(&mut yard.world, 12);
        let places = yard.cubes.iter().chain(&yard.links).map(|&id| place(&yard.world, id));
        Ok(places
            .flat_map(|at| at.to_array())
            .fold(0, |sum, x| sum.rotate_left(7) ^ u64::from(x.to_bits())))
    };
    let expected = hash(small())?;
    for settings in [
        small().temp_allocator_size(0),
        small().temp_allocator_size(limits::MAX_TEMP_ALLOCATOR_SIZE),
        small().worker_threads(limits::MAX_WORKER_THREADS),
        small().max_bodies(181),
        small().max_body_pairs(limits::MAX_BODY_PAIRS),
        small().max_contact_constraints(limits::MAX_CONTACT_CONSTRAINTS),
    ] {
        println!("{settings:?}");
        assert_eq!(hash(settings)?, expected);
    }
    Ok(())
}

#[test]
fn a_world_has_room_for_as_many_contacts_as_it_says() -> Outcome {
    for count in [1, 40, 400] {
        let sizes =
            small().max_bodies(count + 1).max_body_pairs(count).max_contact_constraints(count);
        let (mut world, shape) = (PhysicsWorld::new(sizes)?, cube(0.5));
        world.create_body(&block(50.0, 1.0, 50.0), &fixed(0.0, -1.0, 0.0))?;
        let spot = |number: u32| dynamic((number % 20 * 2) as f32, 0.5, (number / 20 * 2) as f32);
        world.create_bodies((0..count).map(|number| (&shape, spot(number))))?;
        run(&mut world, 20);
    }
    Ok(())
}

#[test]
fn a_stack_and_a_chain_stay_calm_when_a_long_step_follows_a_tiny_one() -> Outcome {
    let mut yard =
        Yard::new(small().simulation(Settings::default().allow_sleeping(false)), false, [0, 0])?;
    run(&mut yard.world, 30);
    for _ in 0..10 {
        // The impulses that stop these are no measure of the next step's.
        for id in [yard.cubes[1], yard.links[0]] {
            yard.world.body_mut(id)?.set_linear_velocity(v(0.1, -0.5, 0.0))?;
        }
        yard.world.step(1e-6)?;
        run(&mut yard.world, 1);
        assert!(yard.world.body_ids().all(|id| velocity(&yard.world, id).length() < 0.5));
    }
    Ok(())
}

#[test]
fn one_body_wakes_a_crowd_of_sleepers_in_a_crowd_of_sensors() -> Outcome {
    let mut hashes = Vec::new();
    for threads in [0, 3] {
        let mut world = PhysicsWorld::new(small().max_bodies(2000).worker_threads(threads))?;
        let (pebble, zone) = (ball(0.2), cube(0.1));
        let spots =
            || (0..900).map(|number| [number % 30, number / 30].map(|cell| cell as f32 - 14.5));
        let lift = world.create_body(
            &block(16.0, 0.5, 16.0),
            &dynamic(0.0, -0.6, 0.0).gravity_scale(0.0).mass(1e9),
        )?;
        let ids = world.create_bodies(spots().map(|[x, z]| (&pebble, dynamic(x, 0.2, z))))?;
        world.create_bodies(spots().map(|[x, z]| (&zone, fixed(x, 0.5, z).sensor(true))))?;
        ids.iter().for_each(|&id| world.body_mut(id).unwrap().sleep());
        world.body_mut(lift)?.set_linear_velocity(Vec3::Y * 3.0)?;
        let mut entries = 0;
        for _ in 0..8 {
            run(&mut world, 1);
            entries += world.events().len();
        }
        assert_eq!(entries, ids.len());
        ids.iter().for_each(|&id| near(velocity(&world, id), Vec3::Y * 3.0, 0.02));
        hashes.push(world.state_hash());
    }
    assert_eq!(hashes[0], hashes[1]);
    Ok(())
}
