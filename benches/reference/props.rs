//! A small game among any number of props, whose snapshots must not depend on those.

use ferrojolt::Error;
use ferrojolt::prelude::{math::*, *};

const DT: f32 = 1.0 / 60.0;

/// 500 sleeping crates, 32 characters and a floor, made in turns with the props.
pub fn level(props: u16, prop: BodySettings) -> Result<PhysicsWorld, Error> {
    let mut world =
        PhysicsWorld::new(WorldSettings::default().max_bodies(21_000).worker_threads(0))?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 1000.0)?, &BodySettings::new_static())?;
    let (block, person) =
        (Shape::new_box(Vec3::splat(0.5))?, Shape::new_standing_capsule(1.8, 0.3)?);
    let spot = |number: u16, z: Real| {
        RVec3::new(Real::from(number % 200), 0.25, z + Real::from(number / 200)) * 2.0
    };
    for turn in 0..32 {
        let share = |count: u16| (turn..count).step_by(32);
        world.create_bodies(
            share(props).map(|number| (&block, prop.position(spot(number, 10.0)))),
        )?;
        let asleep = BodySettings::new_dynamic().asleep(true);
        world
            .create_bodies(share(500).map(|number| (&block, asleep.position(spot(number, 5.0)))))?;
        let start = BodySettings::new_kinematic().position(spot(turn, 0.0));
        world.create_character(&person, &start, &CharacterSettings::default())?;
    }
    tick(&mut world).map(|()| world)
}

pub fn tick(world: &mut PhysicsWorld) -> Result<(), Error> {
    world.step(DT)?;
    for id in Vec::from_iter(world.character_ids()) {
        world.character_mut(id)?.update(DT, Vec3::NEG_Z)?;
    }
    Ok(())
}
