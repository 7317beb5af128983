//! Walking, climbing, riding and crouching.

use crate::support::*;
use ferrojolt::Character;

const PADDING: f32 = 0.02;

struct Scene {
    world: PhysicsWorld,
    id: BodyId,
}

impl Scene {
    fn new(mut world: PhysicsWorld, x: f32, y: f32) -> Self {
        let id = add_person(&mut world, x, y);
        let mut scene = Self { world, id };
        scene.walk(Vec3::ZERO, 30);
        scene
    }

    fn on_floor() -> Self {
        Self::new(floored().0, 0.0, 0.1)
    }

    fn walk(&mut self, velocity: Vec3, steps: usize) {
        for _ in 0..steps {
            run(&mut self.world, 1);
            self.world.character_mut(self.id).unwrap().update(DT, velocity).unwrap();
        }
    }

    fn me(&self) -> Character<'_> {
        self.world.character(self.id).unwrap()
    }

    fn feet(&self) -> Vec3 {
        to_vec3(self.me().position()) - self.me().settings().up * PADDING
    }

    fn add(&mut self, shape: Shape, settings: BodySettings) -> BodyId {
        self.world.create_body(&shape, &settings).unwrap()
    }

    /// A ramp that rises along +X from x = 1 and is 4 m long.
    fn add_ramp(&mut self, degrees: f32) {
        let tilt = Quat::from_rotation_z(degrees.to_radians());
        let center = v(1.0, 0.0, 0.0) + tilt * v(2.0, -0.5, 0.0);
        self.add(block(2.0, 0.5, 5.0), fixed(center.x, center.y, 0.0).rotation(tilt));
    }
}

fn person() -> Shape {
    Shape::new_standing_capsule(1.8, 0.3).unwrap()
}

fn add_person(world: &mut PhysicsWorld, x: f32, y: f32) -> BodyId {
    world.create_character(&person(), &kinematic(x, y, 0.0), &CharacterSettings::default()).unwrap()
}

#[test]
fn it_falls_by_gravity_lands_and_walks_at_its_speed() -> Outcome {
    let (world, floor) = floored();
    let mut scene = Scene::new(world, 0.0, 5.0);
    assert_eq!((scene.me().ground_state(), scene.me().ground()), (GroundState::InAir, None));
    near(scene.me().linear_velocity(), Vec3::NEG_Y * 0.5 * G, 1e-3);
    scene.walk(Vec3::ZERO, 60);
    near(scene.feet(), Vec3::ZERO, 1e-3);
    let ground = scene.me().ground().unwrap();
    assert_eq!(
        (scene.me().ground_state(), ground.body, ground.velocity),
        (GroundState::OnGround, floor, Vec3::ZERO)
    );
    near(ground.normal, Vec3::Y, 1e-4);
    scene.walk(v(3.0, 9.0, -4.0), 60);
    near(scene.feet(), v(3.0, 0.0, -4.0), 1e-3);
    Ok(())
}

#[test]
fn it_slides_along_a_wall() {
    let mut scene = Scene::on_floor();
    scene.add(block(0.5, 2.0, 10.0), fixed(1.5, 2.0, 0.0));
    scene.walk(v(3.0, 0.0, 2.0), 120);
    near(scene.feet(), v(1.0 - 0.3 - PADDING, 0.0, 4.0), 0.01);
    near(scene.me().linear_velocity(), v(0.0, 0.0, 2.0), 0.01);
    assert!(scene.me().is_on_ground());
}

#[test]
fn it_jumps_to_the_height_of_its_speed_and_stops_at_a_ceiling() -> Outcome {
    for (ceiling, expected) in [(10.0, 25.0 / (2.0 * G) - 2.5 * DT), (2.3, 0.5 - 2.0 * PADDING)] {
        let mut scene = Scene::on_floor();
        scene.add(block(5.0, 0.5, 5.0), fixed(0.0, ceiling + 0.5, 0.0));
        assert!(scene.world.character_mut(scene.id)?.jump(5.0)?);
        let mut heights = Vec::new();
        while heights.len() < 2 || !scene.me().is_on_ground() {
            scene.walk(Vec3::ZERO, 1);
            heights.push(scene.feet().y);
            assert_eq!(scene.world.character_mut(scene.id)?.jump(0.0)?, scene.me().is_on_ground());
        }
        near(heights.iter().copied().fold(0.0, f32::max), expected, 0.005);
        assert!(
            heights.len() < if ceiling < 5.0 { 28 } else { 63 },
            "{} steps in the air",
            heights.len()
        );
    }
    Ok(())
}

#[test]
fn it_climbs_and_stands_on_a_gentle_slope_but_not_a_steep_one() {
    let mut scene = Scene::on_floor();
    scene.add_ramp(40.0);
    scene.walk(Vec3::X * 2.0, 90);
    let stopped = scene.feet();
    assert!(stopped.y > 0.8 && scene.me().is_on_ground(), "{stopped}");
    near(
        scene.me().ground().unwrap().normal,
        Quat::from_rotation_z(40f32.to_radians()) * Vec3::Y,
        1e-3,
    );
    scene.walk(Vec3::ZERO, 120);
    near(scene.feet(), stopped, 1e-3);

    let mut scene = Scene::on_floor();
    scene.add_ramp(60.0);
    scene.walk(Vec3::X * 2.0, 180);
    assert!(scene.feet().y < 0.05 && scene.feet().x < 1.0, "{}", scene.feet());
    scene.world.body_mut(scene.id).unwrap().set_position(at(2.0, 2.2, 0.0)).unwrap();
    scene.walk(Vec3::ZERO, 15);
    assert_eq!(scene.me().ground_state(), GroundState::OnSteepGround);
    scene.walk(Vec3::ZERO, 90);
    assert!(scene.feet().y < 0.01 && scene.me().is_on_ground(), "{}", scene.feet());
}

#[test]
fn it_sticks_to_the_floor_over_a_crest_and_down_a_ramp() {
    let mut scene = Scene::on_floor();
    scene.add_ramp(30.0);
    let (top, edge) = (2.0, 1.0 + 4.0 * 30f32.to_radians().cos());
    scene.add(block(3.0, 1.0, 5.0), fixed(edge + 3.0, top - 1.0, 0.0));
    for (speed, height) in [(6.0, top), (-6.0, 0.0)] {
        for _ in 0..80 {
            scene.walk(Vec3::X * speed, 1);
            assert!(scene.me().is_on_ground(), "in the air at {}", scene.feet());
        }
        near(scene.feet().y, height, 2e-3);
    }
}

#[test]
fn it_walks_up_and_down_stairs_no_higher_than_its_step() {
    for (rise, climbs) in [(0.2, true), (0.38, true), (0.6, false)] {
        let mut scene = Scene::on_floor();
        for step in 1..=4 {
            scene.add(
                block(5.0, rise / 2.0, 2.0),
                fixed(6.0 + 0.5 * step as f32, rise * (step as f32 - 0.5), 0.0),
            );
        }
        scene.walk(Vec3::X * 2.0, 180);
        near(scene.feet().y, if climbs { 4.0 * rise } else { 0.0 }, 2e-3);
        scene.walk(Vec3::X * -2.0, 200);
        near(scene.feet().y, 0.0, 2e-3);
    }
}

#[test]
fn it_takes_a_step_that_it_meets_at_a_slant() {
    let mut scene = Scene::on_floor();
    scene.add(block(5.0, 0.15, 20.0), fixed(6.0, 0.15, 0.0));
    scene.walk(v(1.0, 0.0, 2.0), 120);
    near(scene.feet().y, 0.3, 2e-3);
    near(scene.feet().z, 4.0, 0.1);
}

#[test]
fn it_climbs_steps_whose_edges_are_bevelled_more_steeply_than_it_can_stand() {
    let profile = [(0.0, 0.0), (0.0, 0.2), (0.1, 0.35), (9.0, 0.35), (9.0, 0.0)];
    let corners: Vec<Vec3> =
        profile.iter().flat_map(|&(x, y)| [v(x, y, -2.0), v(x, y, 2.0)]).collect();
    let step = Shape::new_convex_hull(&corners).unwrap();
    let mut scene = Scene::on_floor();
    for at in 0..3 {
        scene.add(step.clone(), fixed(1.0 + 0.5 * at as f32, 0.35 * at as f32, 0.0));
    }
    for (speed, height) in [(2.0, 1.05), (-2.0, 0.0)] {
        for _ in 0..150 {
            scene.walk(Vec3::X * speed, 1);
            assert_ne!(scene.me().ground_state(), GroundState::InAir);
        }
        near(scene.feet().y, height, 2e-3);
    }
}

#[test]
fn it_crosses_the_seams_between_tiles_without_a_bump() {
    let tile_mesh = Shape::new_scaled(&cube_mesh(), v(1.0, 0.1, 1.0)).unwrap();
    for tile in [block(1.0, 0.1, 1.0), tile_mesh] {
        let mut world = empty_world();
        world
            .create_bodies(
                (0..36).map(|at| (&tile, fixed((at % 6 * 2) as f32, -0.1, (at / 6 * 2) as f32))),
            )
            .unwrap();
        let mut scene = Scene::new(world, 0.0, 0.1);
        let velocity = v(4.0, 0.0, 3.0);
        for _ in 0..140 {
            scene.walk(velocity, 1);
            assert!(scene.me().is_on_ground());
            near(scene.feet().y, 0.0, 1e-3);
            // The rounded edge of the next tile can cost one move up to 2 mm.
            near(scene.me().linear_velocity() * DT, velocity * DT, 2e-3);
        }
        near(scene.feet(), velocity * 140.0 * DT, 0.02);
    }
}

#[test]
fn it_stays_on_a_lift_that_goes_up_and_down_at_two_metres_a_second() -> Outcome {
    for motion in [MotionType::Kinematic, MotionType::Dynamic] {
        let mut world = empty_world();
        let lift = world
            .create_body(&block(2.0, 0.1, 2.0), &dynamic(0.0, -0.1, 0.0).motion_type(motion))?;
        let rail = world.create_joint(
            None,
            lift,
            &JointSettings::slider(RVec3::ZERO, Vec3::Y).motor(Motor::velocity(0.0)),
        )?;
        let mut scene = Scene::new(world, 0.0, 0.1);
        for step in 0..360 {
            let speed = if step / 60 % 2 == 0 { 2.0 } else { -2.0 };
            scene.world.joint_mut(rail)?.set_motor(Motor::velocity(speed))?;
            scene.world.body_mut(lift)?.set_linear_velocity(Vec3::Y * speed)?;
            scene.walk(Vec3::X * 0.2, 1);
            assert!(scene.me().is_on_ground(), "{motion:?}: in the air at step {step}");
            near(scene.feet().y, place(&scene.world, lift).y + 0.1, 2e-3);
            // The character's weight reaches a dynamic lift after the motor has had its say.
            near(scene.me().ground().unwrap().velocity.y, speed, 0.01);
        }
        near(scene.feet(), v(1.2, 0.0, 0.0), 0.01);
    }
    Ok(())
}

#[test]
fn it_rides_a_turntable_and_a_belt_and_keeps_their_speed_in_a_jump() -> Outcome {
    let mut world = empty_world();
    let table = world.create_body(&block(20.0, 0.1, 20.0), &kinematic(0.0, -0.1, 0.0))?;
    let mut scene = Scene::new(world, 3.0, 0.1);
    scene.world.body_mut(table)?.set_angular_velocity(Vec3::Y * 1.5)?;
    scene.walk(Vec3::ZERO, 120);
    near(scene.feet(), Quat::from_rotation_y(3.0) * v(3.0, 0.0, 0.0), 2e-3);
    near(scene.me().body().rotation().to_scaled_axis(), Vec3::Y * 3.0, 1e-3);

    scene.world.body_mut(table)?.set_angular_velocity(Vec3::ZERO)?;
    scene.world.body_mut(table)?.set_surface_velocity(Vec3::Z * 2.0)?;
    let start = scene.feet();
    scene.walk(Vec3::ZERO, 30);
    scene.world.character_mut(scene.id)?.jump(4.0)?;
    scene.walk(Vec3::ZERO, 90);
    near(scene.feet() - start, Vec3::Z * 4.0, 0.04);
    Ok(())
}

#[test]
fn it_pushes_what_it_has_the_strength_for_and_weighs_on_what_it_stands_on() -> Outcome {
    // Friction holds the heavy crate with 0.2 · 1000 kg · g, four times the character's strength.
    for (mass, moves) in [(20.0, true), (1000.0, false)] {
        let mut scene = Scene::on_floor();
        let load = scene.add(cube(0.6), dynamic(1.5, 0.6, 0.0).mass(mass));
        scene.walk(Vec3::X, 180);
        assert_eq!(place(&scene.world, load).x > 3.0, moves);
        assert_eq!(place(&scene.world, load).x < 1.52, !moves);
    }

    let mut world = empty_world();
    let scales = world.create_body(&block(1.0, 0.1, 1.0), &dynamic(0.0, -0.1, 0.0).mass(30.0))?;
    let spring = Motor::position(0.0, Spring::stiffness(10_000.0, 2000.0));
    let spring = world.create_joint(
        None,
        scales,
        &JointSettings::slider(RVec3::ZERO, Vec3::Y).motor(spring),
    )?;
    let mut scene = Scene::new(world, 0.0, 0.1);
    scene.walk(Vec3::ZERO, 240);
    near(scene.world.joint(spring)?.position(), -100.0 * G / 10_000.0, 2e-3);
    Ok(())
}

#[test]
fn it_will_not_stand_up_under_a_ceiling() -> Outcome {
    let mut scene = Scene::on_floor();
    scene.add(block(1.0, 0.5, 5.0), fixed(2.0, 1.7, 0.0));
    scene.walk(Vec3::X * 2.0, 60);
    assert!(scene.feet().x < 0.8);
    assert!(
        scene
            .world
            .character_mut(scene.id)?
            .try_set_shape(&Shape::new_standing_capsule(1.0, 0.3)?)?
    );
    for fits in [false, true] {
        scene.walk(Vec3::X * 2.0, 50);
        assert_eq!(scene.world.character_mut(scene.id)?.try_set_shape(&person())?, fits);
        near(scene.me().body().shape().bounds().max.y, if fits { 1.8 } else { 1.0 }, 1e-5);
        near(scene.feet().y, 0.0, 1e-3);
    }
    Ok(())
}

#[test]
fn characters_block_each_other_unless_their_layers_say_otherwise() -> Outcome {
    let mut scene = Scene::on_floor();
    let other = add_person(&mut scene.world, 2.0, PADDING);
    scene.walk(Vec3::X * 2.0, 90);
    near(scene.feet(), v(2.0 - 0.6 - PADDING, 0.0, 0.0), 0.01);
    scene.world.body_mut(other)?.set_collision_group(1)?;
    scene.world.body_mut(scene.id)?.set_collision_group(1)?;
    scene.walk(Vec3::X * 2.0, 60);
    near(scene.feet().x, 4.0 - 0.6 - PADDING, 0.01);
    Ok(())
}

#[test]
fn up_may_be_any_direction() -> Outcome {
    let turn = Quat::from_scaled_axis(v(0.9, 0.3, 2.0));
    let mut world = empty_world();
    let mut add = |shape: Shape, center| {
        world.create_body(&shape, &fixed(0.0, 0.0, 0.0).pose((to_rvec3(turn * center), turn)))
    };
    add(block(20.0, 0.5, 20.0), v(0.0, -0.5, 0.0))?;
    add(block(2.0, 0.15, 2.0), v(3.0, 0.15, 0.0))?;
    let body = kinematic(0.0, 0.0, 0.0).pose((to_rvec3(turn * Vec3::Y), turn));
    let id = world.create_character(
        &person(),
        &body,
        &CharacterSettings::default().up(turn * Vec3::Y),
    )?;
    let mut scene = Scene { world, id };
    scene.walk(Vec3::ZERO, 60);
    near(scene.feet(), Vec3::ZERO, 2e-3);
    scene.walk(turn * Vec3::X * 2.0, 90);
    near((turn.inverse() * scene.feet()).y, 0.3, 2e-3);
    near(scene.me().ground().unwrap().normal, turn * Vec3::Y, 1e-3);
    Ok(())
}

#[test]
fn rays_and_sensors_see_it_and_it_walks_through_the_sensor() -> Outcome {
    let mut scene = Scene::on_floor();
    let gate = scene.add(cube(0.5), fixed(2.0, 1.0, 0.0).sensor(true));
    let mut events = Vec::new();
    for _ in 0..120 {
        scene.walk(Vec3::X * 2.0, 1);
        events.extend_from_slice(scene.world.events());
    }
    let (sensor, body) = (gate, scene.id);
    assert_eq!(
        events,
        [PhysicsEvent::SensorEntered { sensor, body }, PhysicsEvent::SensorLeft { sensor, body }]
    );
    let hit = scene.world.cast_ray(&ray(v(4.0, 5.0, 0.0), Vec3::NEG_Y * 9.0), &ANY)?.unwrap();
    assert_eq!(hit.body, scene.id);
    near(to_vec3(hit.point).y, 1.8 + PADDING, 2e-3);
    Ok(())
}

#[test]
fn it_flies_without_gravity_and_falls_when_its_ground_is_removed() -> Outcome {
    let mut scene = Scene::on_floor();
    for velocity in [Vec3::Y, Vec3::ZERO, Vec3::NEG_Y] {
        (0..60).try_for_each(|_| {
            scene.world.character_mut(scene.id)?.move_and_slide(DT, velocity).map(drop)
        })?;
        near(scene.feet().y, if velocity.y < 0.0 { 0.0 } else { 1.0 }, 2e-3);
    }
    scene.walk(Vec3::ZERO, 2);
    scene.world.remove_body(scene.me().ground().unwrap().body)?;
    scene.walk(Vec3::ZERO, 31);
    near(scene.me().linear_velocity().y, -0.5 * G, 1e-2);
    Ok(())
}

#[test]
fn a_character_stays_what_it_must_be_and_goes_with_its_body() -> Outcome {
    let Scene { mut world, id } = Scene::on_floor();
    let (settings, before) = (CharacterSettings::default(), world.snapshot().to_bytes());
    refused(
        world.create_character(&person(), &dynamic(0.0, 0.0, 0.0), &settings),
        "Kinematic for a character",
    );
    refused(
        world.create_character(&cube_mesh(), &kinematic(0.0, 0.0, 0.0).mass(1.0), &settings),
        "convex",
    );
    refused(
        world.create_character(&person(), &kinematic(0.0, 0.0, 0.0), &settings.up(Vec3::ZERO)),
        "up is (0, 0, 0)",
    );
    refused(world.body_mut(id)?.set_motion_type(MotionType::Dynamic), "Kinematic for a character");
    refused(
        world.body_mut(id)?.set_shape(&Shape::new_offset_center_of_mass(&person(), Vec3::Y)?),
        "convex",
    );
    refused(world.character_mut(id)?.update(DT, Vec3::NAN), "walk_velocity");
    refused(world.character_mut(id)?.update(f32::NAN, Vec3::X), "delta_time is NaN");
    refused(world.character_mut(id)?.update(-1.0, Vec3::X), "delta_time is -1");
    world.character_mut(id)?.update(0.0, Vec3::X)?;
    assert_eq!(world.snapshot().to_bytes(), before);

    world.remove_body(id)?;
    let next = world.create_body(&cube(1.0), &dynamic(0.0, 2.0, 0.0))?;
    assert_eq!(
        (world.character(id).unwrap_err(), world.character_ids().count()),
        (BodyError::NotFound(id), 0)
    );
    assert_eq!(world.character(next).unwrap_err(), BodyError::NotACharacter(next));
    run(&mut world, 90);
    near(place(&world, next).y, 1.0, SLOP);
    Ok(())
}

#[test]
fn a_move_says_what_it_touched() -> Outcome {
    let mut scene = Scene::on_floor();
    let (floor, wall) =
        (scene.me().ground().unwrap().body, scene.add(block(0.5, 2.0, 5.0), fixed(2.5, 2.0, 0.0)));
    let touched = scene.world.character_mut(scene.id)?.update(DT, Vec3::X)?;
    assert!(touched.iter().map(|contact| contact.body).eq([floor]));
    scene.walk(Vec3::X * 3.0, 60);
    let touched = scene.world.character_mut(scene.id)?.update(DT, Vec3::X)?;
    assert!(touched.iter().map(|contact| contact.body).eq([floor, wall]));
    near(touched[1].normal, Vec3::NEG_X, 1e-3);
    near(to_vec3(touched[1].point).x, 2.0, 1e-3);
    Ok(())
}

#[test]
fn a_thrown_body_bounces_off_it_with_an_event_and_does_not_carry_it_along() -> Outcome {
    for (speed, start) in [2.0, 5.0, 10.0, 20.0]
        .into_iter()
        .flat_map(|speed| (0..10).map(move |n| (speed, 1.0 + 0.033 * n as f32)))
    {
        let mut scene = Scene::on_floor();
        let thrown =
            dynamic(-start, 1.0, 0.0).linear_velocity(Vec3::X * speed).mass(1.0).gravity_scale(0.0);
        scene.add(ball(0.1), thrown.linear_damping(0.0).report_contacts(true));
        let mut impulses = Vec::new();
        for _ in 0..40 {
            scene.walk(Vec3::ZERO, 1);
            impulses.extend(scene.world.events().iter().filter_map(|event| match event {
                PhysicsEvent::ContactBegan(contact) => Some(contact.impulse),
                _ => None,
            }));
        }
        assert_eq!(impulses.len(), 1, "at {speed} m/s from {start} m");
        near(impulses[0], speed, 0.05 * speed);
        // It steps out of what the ball went in during one step, and keeps its padding.
        near(scene.feet(), Vec3::ZERO, speed * DT + PADDING);
    }
    Ok(())
}
