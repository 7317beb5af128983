//! A Tnua character runs a course, headless, and the example fails if it does not arrive.
//!
//! `cargo run -p bevy-tnua-ferrojolt --example obstacle_course`

mod rig;

use bevy::prelude::*;
use bevy_ferrojolt::prelude::*;
use bevy_tnua::{TnuaGhostPlatform, TnuaGravity, TnuaObstacleRadar};
use bevy_tnua_ferrojolt::prelude::*;
use rig::{FLOAT_HEIGHT, Pad, hold, position, slab};

const WALK: Pad = Pad { stick: Vec3::X, jump: false };
const JUMP: Pad = Pad { stick: Vec3::ZERO, jump: true };
const WAIT: Pad = Pad { stick: Vec3::ZERO, jump: false };

struct Course {
    app: App,
    runner: Entity,
}

impl Course {
    fn until(
        &mut self,
        what: &str,
        pad: Pad,
        done: impl Fn(&App, Vec3) -> bool,
    ) -> Result<(), String> {
        for steps in 1..=600 {
            let at = hold(&mut self.app, self.runner, pad, 1)[0];
            if done(&self.app, at) {
                println!("{what}: at {at:.2} after {steps} steps");
                return Ok(());
            }
        }
        Err(format!("not done: {what}; stuck at {:.2}", position(&self.app, self.runner)))
    }

    fn settles(&mut self, what: &str, ground: f32) -> Result<(), String> {
        hold(&mut self.app, self.runner, WAIT, 90);
        self.until(what, WAIT, |_, at| (at.y - ground - FLOAT_HEIGHT).abs() < 0.01)
    }
}

fn main() -> Result<(), String> {
    let mut app = rig::app(FerrojoltPlugin::default(), TnuaFerrojoltPlugin::default());
    let runner = rig::spawn_character(&mut app, Vec3::Y * 2.0);
    let world = app.world_mut();
    world.entity_mut(runner).insert((TnuaObstacleRadar::new(1.0, 1.0), CollisionLayers::new(1, 1)));
    world.spawn(slab(Vec3::X * 5.0, 14.0));
    world.spawn((slab(Vec3::new(3.0, 1.0, 0.0), 1.0), Sensor));
    world.spawn((slab(Vec3::new(6.0, 1.0, 0.0), 1.0), CollisionLayers::new(2, 2)));
    let ferry = world.spawn((slab(Vec3::X * 17.0, 6.0), RigidBody::Kinematic)).id();
    world.spawn(slab(Vec3::X * 37.0, 14.0));
    world.spawn((slab(Vec3::new(35.0, 1.7, 0.0), 4.0), TnuaGhostPlatform, CollisionLayers::NONE));
    let wall =
        world.spawn((Collider::cuboid(1.0, 10.0, 6.0), Transform::from_xyz(43.0, 5.0, 0.0))).id();
    world.spawn(slab(Vec3::new(40.0, 10.2, 0.0), 6.0));
    let mut course = Course { app, runner };

    course.settles("floats", 0.0)?;
    course.until("walks through a sensor and another layer", WALK, |_, at| {
        at.x > 11.5 && (at.y - FLOAT_HEIGHT).abs() < 0.01
    })?;
    course.until("jumps the gap", Pad { jump: true, ..WALK }, |_, at| at.x > 15.5)?;
    course.settles("lands on the ferry", 0.0)?;

    course.app.world_mut().entity_mut(ferry).insert(LinearVelocity(Vec3::X * 3.0));
    course.until("rides it", WAIT, |app, at| position(app, ferry).x > 27.0 && at.x > 25.0)?;
    course.app.world_mut().entity_mut(ferry).insert(LinearVelocity(Vec3::ZERO));
    course.until("walks under the ghost platform", WALK, |_, at| at.x > 34.5)?;
    course.settles("stays below it", 0.0)?;
    course.until("jumps up through it", JUMP, |_, at| at.y > 3.3)?;
    course.settles("stands on it", 1.7)?;

    course.until("finds the wall by radar", WALK, |app, _| {
        app.world().get::<TnuaObstacleRadar>(runner).is_some_and(|radar| radar.has_blip(wall))
    })?;
    course.app.world_mut().entity_mut(runner).insert(TnuaGravity(Vec3::Y * 9.81));
    course.settles("falls up to the goal, under its own gravity", 10.0 - 2.0 * FLOAT_HEIGHT)
}

#[test]
fn the_character_arrives() -> Result<(), String> {
    main()
}
