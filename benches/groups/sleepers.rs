//! What joints and vehicles cost while they sleep.

use super::{DT, Outcome, race, ratio, steps, timed};
use ferrojolt::prelude::{math::*, *};

const MAX_BODIES: u32 = 20_000;

/// In rows of a hundred, 6 m apart.
fn place(number: u32, height: f32) -> RVec3 {
    to_rvec3(Vec3::new((number % 100) as f32 * 6.0, height, (number / 100) as f32 * 6.0))
}

fn floored() -> Outcome<PhysicsWorld> {
    let settings = WorldSettings::default().max_bodies(MAX_BODIES).worker_threads(1);
    let mut world = PhysicsWorld::new(settings)?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 1000.0)?, &BodySettings::new_static())?;
    Ok(world)
}

type Add<'a> = &'a dyn Fn(&mut PhysicsWorld, u32) -> Outcome;

pub fn sleepers() -> Outcome {
    let brick = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
    let at =
        |number, height| BodySettings::new_dynamic().position(place(number, height)).mass(1500.0);
    let plain: Add = &|world, number| Ok(world.create_body(&brick, &at(number, 0.3)).map(drop)?);
    let car: Add = &|world, number| {
        let settings = VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35);
        Ok(world.create_vehicle(&brick, &at(number, 0.8), &settings).map(drop)?)
    };
    let door: Add = &|world, number| {
        let floor = world.body_ids().next().expect("it was made first");
        let body = world.create_body(&brick, &at(number, 1.0))?;
        let hinge = JointSettings::hinge(place(number, 1.0), Vec3::Y).break_force(1e9);
        Ok(world.create_joint(floor, body, &hinge).map(drop)?)
    };
    for (name, count, add) in [("cars", 500, car), ("hinges", 10_000, door)] {
        let mut worlds = [asleep(count, plain)?, asleep(count, add)?];
        for (awake, added) in [(0, 0), (1, 1), (1000, 999)] {
            worlds.iter_mut().try_for_each(|world| add_hoverers(world, added))?;
            let [bodies, attached] = &mut worlds;
            let [without, with] = race([
                (&format!("100 steps, {count} bodies asleep, {awake} awake"), &mut || {
                    timed(|| steps(bodies, 100))
                }),
                (&format!("the same with {name}"), &mut || timed(|| steps(attached, 100))),
            ])?;
            ratio(&format!("{name} over bodies"), with / without);
        }
    }
    Ok(())
}

fn asleep(count: u32, add: Add) -> Outcome<PhysicsWorld> {
    let (mut world, mut awake) = (floored()?, Vec::new());
    (0..count).try_for_each(|number| add(&mut world, number))?;
    for _ in 0..300 {
        world.step(DT)?;
    }
    world.read_active_bodies(&mut awake);
    assert!(awake.is_empty());
    Ok(world)
}

/// Between the sleepers, and touching nothing, so that the step is as cheap as it gets.
fn add_hoverers(world: &mut PhysicsWorld, count: u32) -> Outcome {
    let (ball, taken) = (Shape::new_sphere(0.2)?, world.body_count() as u32);
    for number in taken..taken + count {
        let position = place(number % 500, 0.5 + (number / 500 % 3) as f32) + RVec3::X * 3.0;
        let settings = BodySettings::new_dynamic().gravity_scale(0.0).allow_sleeping(false);
        world.create_body(&ball, &settings.position(position))?;
    }
    Ok(())
}
