//! The records of the simulation settings and of a body.

use super::record::{Field, Record, codes, fields, record};
use super::stream::{Input, Output};
use super::values::{Matrix, Place, Pose, Rotation, Vector, conversions};
use crate::check::{Verdict, require};
use crate::desc::body::{self, LockedAxes};
use crate::desc::world::{self, SimulationSettings};
use crate::error::InvalidValue;
use crate::ffi;
use crate::shape::Shape;
use crate::stored::{Put, Reader};
use crate::world::ledger::{self, Build};

record!(pub(super) Simulation for SimulationSettings {
    gravity: Vector,
    collision_steps: u32,
    velocity_iterations: u32,
    position_iterations: u32,
    baumgarte: f32,
    speculative_distance: f32,
    penetration_slop: f32,
    min_bounce_speed: f32,
    time_before_sleep: f32,
    sleep_speed: f32,
    allow_sleeping: bool,
} later {
    "simulation.solver" => solver: Solver = world::Solver::Substepping,
});

codes!(Solver for world::Solver { Substepping = 0, Jolt = 1 });

codes!(CombineRule for body::CombineRule {
    GeometricMean = 0,
    Average = 1,
    Minimum = 2,
    Product = 3,
    Maximum = 4,
});

codes!(pub(super) MotionType for body::MotionType { Static = 0, Kinematic = 1, Dynamic = 2 });

/// By bit.
const AXES: [LockedAxes; 6] = [
    LockedAxes::TRANSLATION_X,
    LockedAxes::TRANSLATION_Y,
    LockedAxes::TRANSLATION_Z,
    LockedAxes::ROTATION_X,
    LockedAxes::ROTATION_Y,
    LockedAxes::ROTATION_Z,
];

conversions! {
    u8 as LockedAxes:
        |axes, _| (0..6).map(|bit| u8::from(axes.contains(AXES[bit])) << bit).sum(),
        |bits, _| {
            require(bits < 64, "locked_axes", bits, "of six bits")?;
            let locked = (0..6).filter(|bit| bits >> bit & 1 == 1);
            Ok(locked.fold(LockedAxes::NONE, |axes, bit| axes | AXES[bit]))
        };
}

record!(pub(super) Properties for body::Properties {
    motion_type: MotionType,
    mass: Option<f32>,
    density: f32,
    inertia: Option<Matrix>,
    friction: f32,
    restitution: f32,
    linear_damping: f32,
    angular_damping: f32,
    gravity_scale: f32,
    max_linear_speed: f32,
    max_angular_speed: f32,
    surface_velocity: Vector,
    surface_angular_velocity: Vector,
    locked_axes: u8,
    freeze_rotation: bool,
    layer: u32,
    collides_with: u32,
    collision_group: u32,
    enabled: bool,
    allow_sleeping: bool,
    sensor: bool,
    continuous_collision: bool,
} retired { smooth_inner_edges: bool } {
    report_contacts: bool,
    report_support: bool,
    report_sleep: bool,
    contact_hook: bool,
} later {
    "body.detect_all" => detect_all: bool = false,
    "body.friction_rule" => friction_rule: Option<CombineRule> = None,
    "body.restitution_rule" => restitution_rule: Option<CombineRule> = None,
    "body.rolling_resistance" => rolling_resistance: f32 = 0.0,
});

record!(pub(super) Motion for ffi::RawMotion {
    center_of_mass: Place,
    rotation: Rotation,
    linear_velocity: Vector,
    angular_velocity: Vector,
    force: Vector,
    torque: Vector,
    active: bool,
    sleep_timer: f32,
    sleep_origin: Place,
    sleep_spheres: [[f32; 4]; 3],
} later {
    "motion.effort" => effort: u16 = 0,
});

#[derive(Default)]
pub(super) enum Drive {
    #[default]
    Free,
    Towards(Pose),
    Arrived,
}

impl Field for Drive {
    fn read(reader: &mut Reader, name: &str) -> Verdict<Self> {
        match u8::read(reader, name)? {
            0 => Ok(Self::Free),
            1 => Pose::read(reader, name).map(Self::Towards),
            2 => Ok(Self::Arrived),
            unknown => Err(InvalidValue::new(name, unknown, "a code that this release knows")),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Towards(target) => 1 + target.size(),
            Self::Free | Self::Arrived => 1,
        }
    }

    fn fill(&self, room: &mut &mut [u8]) {
        match self {
            Self::Free => 0u8.fill(room),
            Self::Towards(target) => {
                1u8.fill(room);
                target.fill(room);
            }
            Self::Arrived => 2u8.fill(room),
        }
    }
}

impl Record<ledger::Drive> for Drive {
    fn freeze(live: &ledger::Drive, out: &mut Output) -> Self {
        match live {
            ledger::Drive::Free => Self::Free,
            ledger::Drive::Towards(target) => Self::Towards(Pose::freeze(target, out)),
            ledger::Drive::Arrived => Self::Arrived,
        }
    }

    fn thaw(self, input: &mut Input) -> Verdict<ledger::Drive> {
        Ok(match self {
            Self::Free => ledger::Drive::Free,
            Self::Towards(target) => ledger::Drive::Towards(target.thaw(input)?),
            Self::Arrived => ledger::Drive::Arrived,
        })
    }
}

fields!(State { user_data: u64, was_active: bool, drive: Drive, motion: Motion });

pub(super) struct Body(Properties, State);

impl Body {
    pub fn read(reader: &mut Reader) -> Verdict<Self> {
        Ok(Self(Field::read(reader, "the properties")?, Field::read(reader, "the state")?))
    }

    #[inline]
    pub fn store(
        ledger::Record { build, user_data, was_active }: &ledger::Record,
        drive: &ledger::Drive,
        motion: &ffi::Motion,
        out: &mut Output,
    ) {
        out.constant(&build.digest, |out| {
            // A file has its shapes before all else.
            if out.for_hash {
                out.bytes.put(build.shape.digest());
            }
            Properties::store(&*build.properties, out);
        });
        let (drive, motion) = (Drive::freeze(drive, out), Motion::freeze(motion.raw(), out));
        out.write(&State { user_data: *user_data, was_active: *was_active, drive, motion });
    }

    pub fn thaw(
        self,
        shape: &Shape,
        input: &mut Input,
    ) -> Verdict<(ledger::Record, ledger::Drive, ffi::Motion)> {
        let Self(properties, State { user_data, was_active, drive, motion }) = self;
        let (build, drive) = (Build::new(shape, properties.thaw(input)?)?, drive.thaw(input)?);
        let kinematic = build.properties.motion_type == body::MotionType::Kinematic;
        let rule = "free unless the body is kinematic";
        require(kinematic || drive == ledger::Drive::Free, "drive", "set", rule)?;
        let motion = ffi::Motion::new(motion.thaw(input)?, &build.properties)?;
        Ok((ledger::Record { build: build.into(), user_data, was_active }, drive, motion))
    }
}
