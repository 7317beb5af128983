//! Sleepers hold nothing, and have their ground in the step that wakes them.

use crate::*;

/// Nothing here is loaded by a margin or a delay, only by the rules of waking.
fn tight() -> Result<Game> {
    Game::on_road(StreamSettings::default().margin(0.0).look_ahead(0.0).unload_delay(0.0))
}

impl Game {
    fn settle(&mut self) -> Result {
        self.run(400)?;
        let stats = self.level.stats();
        assert_eq!(
            (stats.holders, stats.in_world, stats.in_memory),
            (0, 0, 0),
            "all sleep and hold nothing"
        );
        Ok(())
    }

    /// Runs until `body` wakes, and checks that the step which woke it had the ground under it.
    fn wakes_on_its_ground(&mut self, body: BodyId) -> Result {
        let start = self.world.body(body)?.position();
        for _ in 0..300 {
            self.run(1)?;
            if self.world.body(body)?.is_active() {
                assert!(self.has_ground(start)?, "it moved in a step that lacked its ground");
                return Ok(());
            }
        }
        Err("it never woke".into())
    }

    fn block(&mut self, half_extent: Vec3, position: RVec3) -> Result<BodyId> {
        let settings = BodySettings::new_dynamic().position(position).mass(10.0);
        Ok(self.world.create_body(&Shape::new_box(half_extent)?, &settings)?)
    }

    /// Touching planks from x = 95 to 295. Returns the last.
    fn planks(&mut self) -> Result<BodyId> {
        let mut planks = (0..20u8).map(|n| {
            self.block(Vec3::new(5.0, 0.5, 0.5), at(100.0 + 10.0 * f32::from(n), 0.5, 0.0))
        });
        planks.try_fold(None, |_, plank| plank.map(Some))?.ok_or("no planks".into())
    }

    fn car(&mut self, position: RVec3, half_track: f32) -> Result<BodyId> {
        let mut settings = VehicleSettings::car(Vec3::new(half_track, -0.3, 1.4), 0.35);
        settings.wheels.iter_mut().for_each(|wheel| wheel.max_length = 1.0);
        let body = BodySettings::new_dynamic().position(position).mass(1500.0);
        Ok(self.world.create_vehicle(
            &Shape::new_box(Vec3::new(half_track, 0.3, 2.0))?,
            &body,
            &settings,
        )?)
    }
}

#[test]
fn a_sleeper_stays_put_without_ground_and_any_change_brings_it_back() -> Result {
    let changes: [fn(&mut PhysicsWorld, BodyId) -> Result; 4] = [
        |world, id| Ok(world.body_mut(id).map(|mut body| body.wake())?),
        |world, id| Ok(world.body_mut(id)?.add_impulse(Vec3::NEG_Y * 5000.0)?),
        |world, id| Ok(world.body_mut(id)?.set_position(at(800.0, 0.5, 0.0))?),
        |world, _| Ok(world.set_gravity(Vec3::NEG_Y * 50.0)?),
    ];
    for change in changes {
        let mut game = tight()?;
        let ball = game.ball(at(300.0, 0.5, 0.0))?;
        game.settle()?;
        change(&mut game.world, ball)?;
        for _ in 0..10 {
            game.run(1)?;
            // The penetration slop is 0.02 m.
            assert!(game.world.body(ball)?.position().y > 0.475);
        }
    }
    Ok(())
}

#[test]
fn a_blow_that_runs_through_200_m_of_sleepers_finds_ground_under_the_last() -> Result {
    for collision_steps in [1, 3] {
        let mut game = tight()?;
        game.world.set_simulation(game.world.simulation().collision_steps(collision_steps))?;
        let last = game.planks()?;
        game.settle()?;
        let ball = game.ball(at(60.0, 0.5, 0.0))?;
        game.world.body_mut(ball)?.set_linear_velocity(Vec3::X * 30.0)?;
        game.run(10)?;
        assert!(!game.has_ground(at(200.0, 0.0, 0.0))?, "sleepers hold nothing before it is near");
        game.wakes_on_its_ground(last)?;
    }
    Ok(())
}

#[test]
fn a_swept_shot_wakes_a_row_on_its_ground() -> Result {
    let mut game = tight()?;
    let last = game.planks()?;
    game.settle()?;
    let shot =
        BodySettings::new_dynamic().position(at(60.0, 0.6, 0.0)).linear_velocity(Vec3::X * 400.0);
    game.world.create_body(&Shape::new_sphere(0.1)?, &shot.continuous_collision(true))?;
    game.wakes_on_its_ground(last)
}

#[test]
fn a_sleeping_kinematic_body_that_gets_a_target_wakes_a_row_on_its_ground() -> Result {
    let mut game = tight()?;
    let last = game.planks()?;
    let ram = BodySettings::new_kinematic().position(at(94.5, 0.5, 0.0));
    let ram = game.world.create_body(&Shape::new_box(Vec3::splat(0.5))?, &ram)?;
    game.settle()?;
    game.world.body_mut(ram)?.move_to(at(94.6, 0.5, 0.0))?;
    game.wakes_on_its_ground(last)
}

#[test]
fn a_rope_wakes_a_body_400_m_away_on_its_ground() -> Result {
    let mut game = tight()?;
    let (near, far) = (at(100.0, 0.5, 0.0), at(500.0, 0.5, 0.0));
    let (first, second) = (game.block(Vec3::splat(0.5), near)?, game.block(Vec3::splat(0.5), far)?);
    game.world.create_joint(first, second, &JointSettings::distance(near, far))?;
    game.settle()?;
    game.ball(at(100.0, 3.0, 0.0))?;
    game.wakes_on_its_ground(second)
}

#[test]
fn a_wheel_wakes_a_row_on_its_ground() -> Result {
    let mut game = tight()?;
    let last = game.planks()?;
    game.settle()?;
    // Its rear wheels land on the first plank, and its body stays clear.
    game.car(at(100.0, 4.0, 1.4), 0.8)?;
    game.wakes_on_its_ground(last)
}

#[test]
fn a_parked_car_wakes_with_what_its_wheel_stands_on() -> Result {
    let mut game = tight()?;
    let plate = game.block(Vec3::new(5.0, 0.1, 3.0), at(163.0, 0.1, 0.0))?;
    game.world.body_mut(plate)?.set_mass(5000.0)?;
    // So wide that only its left wheels are on the plate, and its middle is beyond the plate's reach.
    let car = game.car(at(110.0, 1.8, 0.0), 50.0)?;
    game.world.vehicle_mut(car)?.set_input(VehicleInput::default().brake(1.0))?;
    game.run(600)?;
    game.settle()?;
    game.ball(at(166.0, 2.0, 0.0))?;
    game.wakes_on_its_ground(car)
}

#[test]
fn a_soft_body_holds_its_ground_while_awake_and_has_it_back_when_touched() -> Result {
    let mut game = tight()?;
    let pose = at(300.0, 0.3, -1.0);
    let mesh = SoftBodyMesh::grid(81, 3, 1.0)?;
    let carpet = game.world.create_soft_body(&mesh, pose, &SoftBodySettings::default())?;
    game.settle()?;
    let bounds = game.world.soft_body(carpet)?.bounds();
    assert!(
        bounds.min.y > -0.1 && bounds.max.y < 0.2 && bounds.max.x - bounds.min.x > 79.0,
        "{bounds:?}"
    );

    let middle = bounds.min.midpoint(bounds.max);
    game.ball(middle.with_x(bounds.min.x + 1.0).with_y(2.0))?;
    for _ in 0..100 {
        game.run(1)?;
        if game.world.soft_body(carpet)?.is_active() {
            assert!(game.has_ground(middle.with_x(bounds.max.x))?);
            return Ok(());
        }
    }
    Err("it never woke".into())
}

#[test]
fn removing_unloaded_ground_for_good_wakes_what_slept_on_it() -> Result {
    let mut game = Game::new(StreamSettings::default().unload_delay(0.0))?;
    let ledge = game.level.insert(&slab()?, at(0.0, -0.5, 0.0), &BodySettings::new_static())?;
    let ball = game.ball(at(0.0, 0.5, 0.0))?;
    game.settle()?;
    game.level.remove(&mut game.world, ledge)?;
    game.run(60)?;
    assert!(game.world.body(ball)?.position().y < -4.0);
    Ok(())
}
