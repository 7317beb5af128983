//! For each kind of number: what a game would use, and the limits of `docs/limits.md`.

use ferrojolt::limits::*;
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct Range {
    pub usual: [f32; 2],
    pub limits: [f32; 2],
}

pub const fn range(usual: [f32; 2], limits: [f32; 2]) -> Range {
    Range { usual, limits }
}

pub const fn signed(usual: f32, limit: f32) -> Range {
    range([-usual, usual], [-limit, limit])
}

pub const SIZE: Range = range([0.1, 1.2], [0.0, MAX_SHAPE_EXTENT]);
pub const COORDINATE: Range = signed(1.0, MAX_SHAPE_EXTENT);
pub const CONVEX_RADIUS: Range = range([0.0, 0.1], [0.0, f32::MAX]);
pub const SCALE: Range = range([0.5, 2.0], [1e-6, MAX_SCALE]);
pub const ANGLE: Range = range([0.0, 0.5], [0.0, PI]);
pub const SPACING: Range = range([0.2, 1.5], [1e-3, MAX_SHAPE_EXTENT]);
pub const SPEED: Range = range([0.0, 8.0], [0.0, MAX_SPEED]);
pub const ANGULAR_SPEED: Range = range([0.0, 8.0], [0.0, MAX_ANGULAR_SPEED]);
pub const MASS: Range = range([0.5, 200.0], [1e-6, MAX_MASS]);
pub const DENSITY: Range = range([100.0, 3000.0], [1e-3, MAX_DENSITY]);
pub const GYRATION: Range = range([0.1, 1.0], [1e-5, 1e4]);
pub const FRICTION: Range = range([0.0, 1.0], [0.0, MAX_FRICTION]);
pub const FRACTION: Range = range([0.0, 0.8], [0.0, 1.0]);
pub const DAMPING: Range = range([0.0, 0.5], [0.0, MAX_DAMPING]);
pub const GRAVITY_SCALE: Range = range([0.0, 2.0], [-1000.0, 1000.0]);
pub const PUSH: Range = signed(2000.0, MAX_FORCE);
pub const GRAVITY: Range = signed(10.0, MAX_GRAVITY);
pub const DELTA_TIME: Range = range([1.0 / 120.0, 1.0 / 30.0], [1e-6, MAX_DELTA_TIME]);
pub const CONTACT_DISTANCE: Range = range([0.0, 0.05], [0.0, 1.0]);
pub const SLEEP_TIME: Range = range([0.0, 0.2], [0.0, 3600.0]);
pub const CAST: Range = signed(6.0, MAX_CAST_COMPONENT);
pub const TURN: Range = signed(2.0, PI);
pub const MOTOR_SPEED: Range = signed(5.0, MAX_SPEED);
pub const STRENGTH: Range = range([0.0, 3000.0], [0.0, MAX_FORCE]);
pub const FREQUENCY: Range = range([0.5, 20.0], [1e-2, 1e3]);
pub const STIFFNESS: Range = range([10.0, 1e5], [1e-3, 1e12]);
pub const RATIO: Range = range([0.3, 3.0], [1e-3, 1e3]);
pub const SLOPE: Range = range([0.3, 1.2], [0.02, 1.55]);
pub const WHEEL_SIZE: Range = range([0.1, 0.6], [0.01, 100.0]);
pub const PART_INERTIA: Range = range([0.1, 10.0], [1e-4, 1e6]);
pub const STEER_ANGLE: Range = signed(0.6, PI / 2.0);
pub const TORQUE: Range = range([0.0, 3000.0], [0.0, 1e8]);
pub const GEAR_RATIO: Range = range([0.5, 5.0], [1e-2, 100.0]);
pub const SLIP_RATIO: Range = range([1.1, 3.0], [1.001, 1e9]);
pub const CONTROL: Range = signed(1.0, 1.0);
pub const COMPLIANCE: Range = range([0.0, 0.01], [0.0, 1e3]);
pub const PRESSURE: Range = range([0.0, 2000.0], [0.0, 1e7]);

pub const fn rpm(low: f32, high: f32) -> Range {
    range([low, high], [1.0, 1e5])
}
