//! A seeded game that spawns, removes and changes bodies of every kind as it steps.

use crate::support::*;
use fastrand::Rng;

pub struct Game {
    pub world: PhysicsWorld,
    pub rng: Rng,
    shapes: Vec<Shape>,
}

/// The floor, the terrain, the ramp, the sensor and the paddle, which stay.
const FIXTURES: usize = 5;

impl Game {
    pub fn new(seed: u64, worker_threads: u32) -> Outcome<Self> {
        let mut world = PhysicsWorld::new(small().worker_threads(worker_threads))?;
        let kinds = every_kind()?;
        let wide = |wanted: ShapeKind| {
            let (_, shape) = kinds.iter().find(|(_, shape)| shape.kind() == wanted).unwrap();
            Shape::new_scaled(shape, v(3.0, 2.0, 3.0))
        };
        world.create_bodies([
            (&Shape::new_plane(Vec3::Y, 0.0, 500.0)?, fixed(0.0, 0.0, 0.0)),
            (&wide(ShapeKind::HeightField)?, fixed(-3.0, 0.1, 0.0).report_contacts(true)),
            (&wide(ShapeKind::Mesh)?, fixed(3.0, 0.3, 0.0).contact_hook(true)),
            (&cube(2.0), fixed(0.0, 2.0, 0.0).sensor(true)),
            (&block(2.0, 0.3, 0.3), kinematic(0.0, 0.5, 3.0).surface_velocity(Vec3::X)),
        ])?;
        let shapes = solids()?.into_iter().map(|(_, shape)| shape).collect();
        Ok(Self { world, rng: Rng::with_seed(seed), shapes })
    }

    /// Steps, and then makes a few calls, so that a snapshot also finds changes that wait for a step.
    pub fn tick(&mut self) -> Outcome {
        let delta_time = if self.rng.u8(..20) == 0 { DT / 8.0 } else { DT };
        let report = self.world.step_with_hook(delta_time, |pending| {
            if pending.user_data()[1].is_multiple_of(5) {
                pending.reject();
            }
        })?;
        assert!(report.is_complete());
        while self.rng.u8(..3) == 0 {
            self.act()?;
        }
        Ok(())
    }

    fn act(&mut self) -> Outcome {
        let Self { world, rng, shapes } = self;
        let ids: Vec<BodyId> = world.body_ids().collect();
        let (shape, spot) = (
            &shapes[rng.usize(..shapes.len())],
            in_cube(rng, 1.0) * v(4.0, 1.0, 3.0) + Vec3::Y * 2.0,
        );
        if ids.len() == FIXTURES || rng.u8(..4) == 0 {
            let settings = dynamic(spot.x, spot.y, spot.z)
                .linear_velocity(in_cube(rng, 3.0))
                .angular_damping(2.0)
                .restitution(rng.f32() / 2.0)
                .report_contacts(rng.bool())
                .report_support(rng.bool())
                .report_sleep(true)
                .continuous_collision(rng.bool())
                .user_data(rng.u64(..));
            return Ok(world.create_body(shape, &settings).map(drop)?);
        }
        let (id, simulation) = (ids[rng.usize(FIXTURES..ids.len())], world.simulation());
        let mut body = world.body_mut(id)?;
        let motions =
            [MotionType::Static, MotionType::Kinematic, MotionType::Dynamic, MotionType::Dynamic];
        match rng.u8(..20) {
            0 | 1 => world.remove_body(id)?,
            2 => body.set_shape(shape)?,
            3 => body.set_motion_type(motions[rng.usize(..4)])?,
            4 => body.set_mass(between(rng, 50.0, 2000.0))?,
            5 => body.set_friction(rng.f32())?,
            6 => body.set_enabled(!body.enabled())?,
            7 => body.set_layer(rng.u32(..4))?,
            8 => body.set_sensor(!body.sensor() && body.motion_type() != MotionType::Dynamic)?,
            9 => body.set_locked_axes([LockedAxes::NONE, LockedAxes::PLANE_XY][rng.usize(..2)])?,
            10 => body.set_position(to_rvec3(spot))?,
            11 => body.add_force_at(in_cube(rng, 1e4), to_rvec3(spot))?,
            12 => body.set_linear_velocity(in_cube(rng, 5.0) - Vec3::Y * 30.0 * rng.f32())?,
            13 => body.sleep(),
            14 => body.set_report_contacts(!body.report_contacts())?,
            15 => body.set_allow_sleeping(rng.bool())?,
            16 => world.body_mut(ids[FIXTURES - 1])?.move_to(at(spot.x / 20.0, 0.5, 3.0))?,
            17 => world.set_simulation(simulation.collision_steps(rng.u32(1..3)))?,
            18 => world.shift_origin(at(spot.x / 50.0, 0.0, 0.0))?,
            _ => world.optimize_broad_phase(),
        }
        Ok(())
    }

    /// Plays on, and returns for each tick all that a game can see.
    pub fn play(&mut self, ticks: usize) -> Outcome<Vec<String>> {
        let observe = |_| {
            self.tick()?;
            let world = &self.world;
            let bodies = world.body_ids().map(|id| world.body(id).unwrap());
            let touching: Vec<_> = bodies
                .map(|body| (body.id(), body.pose(), body.support(), body.overlaps().count()))
                .collect();
            let hits = world.cast_ray_all(&ray(v(-9.0, 0.6, 0.0), Vec3::X * 18.0), &ANY)?;
            let seen =
                format!("{:x} {:?} {touching:?} {hits:?}", world.state_hash(), world.events());
            // Only the tag that tells one world's ids from another's may differ.
            let tag = world.body_ids().next().unwrap().to_bits() >> 64;
            Ok(seen.replace(&format!("world: {tag} "), ""))
        };
        (0..ticks).map(observe).collect()
    }
}

#[track_caller]
pub fn assert_same_play(found: &[String], expected: &[String]) {
    assert_eq!(found.len(), expected.len());
    for (tick, (found, expected)) in found.iter().zip(expected).enumerate() {
        let differences =
            found.split("BodyId").zip(expected.split("BodyId")).filter(|(a, b)| a != b);
        assert!(found == expected, "tick {tick}: {:#?}", differences.take(3).collect::<Vec<_>>());
    }
}
