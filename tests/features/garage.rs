//! Each preset vehicle on a ground of the test's choice, stepped at any rate.

use crate::support::*;
use crate::vehicles::{car, chassis};
use ferrojolt::Vehicle;

pub const RATES: [u16; 4] = [30, 60, 120, 240];
pub const TESTERS: [WheelTester; 3] =
    [WheelTester::Ray, WheelTester::Sphere, WheelTester::Cylinder];

#[derive(Clone)]
pub struct Model {
    pub name: &'static str,
    pub half: Vec3,
    pub mass: f32,
    /// About where its origin rests.
    pub height: f32,
    pub settings: VehicleSettings,
}

/// A car, a motorcycle and a tank.
pub fn models() -> [Model; 3] {
    let bike = VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31);
    let tank = VehicleSettings::tank(v(1.7, -0.4, 2.4), 0.3);
    [
        Model { name: "car", half: v(0.9, 0.3, 2.0), mass: 1500.0, height: 0.74, settings: car() },
        Model { name: "bike", half: v(0.2, 0.3, 0.4), mass: 240.0, height: 0.8, settings: bike },
        Model { name: "tank", half: v(1.7, 0.5, 3.2), mass: 4000.0, height: 0.95, settings: tank },
    ]
}

pub fn pedals(throttle: f32, steer: f32, brake: f32) -> VehicleInput {
    VehicleInput::default().throttle(throttle).steer(steer).brake(brake)
}

pub fn parked() -> VehicleInput {
    pedals(0.0, 0.0, 1.0).hand_brake(1.0)
}

pub fn road() -> BodySettings {
    BodySettings::new_static().friction(1.0)
}

/// A slab whose top passes through its origin.
pub fn slab(half: f32) -> Shape {
    Shape::new_rotated_translated(&block(half, 1.0, half), Vec3::NEG_Y, Quat::IDENTITY).unwrap()
}

pub struct Rig {
    pub world: PhysicsWorld,
    pub ground: BodyId,
    pub id: BodyId,
    pub rate: u16,
}

impl Rig {
    /// Parks it at `pose` in the frame of the ground, which passes through its own origin.
    pub fn new(model: &Model, rate: u16, shape: &Shape, ground: &BodySettings, pose: Pose) -> Self {
        let mut world = empty_world();
        let ground = world.create_body(shape, ground).unwrap();
        let frame = world.body(ground).unwrap().pose();
        let body = BodySettings::new_dynamic()
            .position(frame.transform_point(to_vec3(pose.position) + Vec3::Y * model.height))
            .rotation(frame.rotation * pose.rotation)
            .mass(model.mass);
        let id = world.create_vehicle(&chassis(model.half), &body, &model.settings).unwrap();
        let mut rig = Self { world, ground, id, rate };
        rig.drive(parked(), 0.0);
        rig
    }

    /// Settled on a wide, level road.
    pub fn on_road(model: &Model, rate: u16, friction: f32) -> Self {
        let mut rig =
            Self::new(model, rate, &slab(1500.0), &road().friction(friction), Pose::IDENTITY);
        rig.run(3.0);
        rig
    }

    pub fn keep_awake(&mut self) {
        self.world.body_mut(self.id).unwrap().set_allow_sleeping(false).unwrap();
    }

    pub fn step(&mut self) {
        assert!(self.world.step(1.0 / f32::from(self.rate)).unwrap().is_complete());
    }

    pub fn steps_in(&self, seconds: f32) -> usize {
        (seconds * f32::from(self.rate)).round() as usize
    }

    pub fn run(&mut self, seconds: f32) {
        (0..self.steps_in(seconds)).for_each(|_| self.step());
    }

    pub fn drive(&mut self, input: VehicleInput, seconds: f32) {
        self.world.vehicle_mut(self.id).unwrap().set_input(input).unwrap();
        self.run(seconds);
    }

    pub fn me(&self) -> Vehicle<'_> {
        self.world.vehicle(self.id).unwrap()
    }

    pub fn place(&self) -> Vec3 {
        place(&self.world, self.id)
    }

    pub fn velocity(&self) -> Vec3 {
        velocity(&self.world, self.id)
    }

    /// In the frame of the ground.
    pub fn place_on_ground(&self) -> Vec3 {
        let ground = self.world.body(self.ground).unwrap().pose();
        ground.rotation.inverse() * (self.place() - to_vec3(ground.position))
    }
}
