//! Vehicles: bodies that drive.

mod attachment;

pub(crate) use attachment::{SavedVehicle, Vehicles};

use crate::body::{Body, BodyMut, BodySettings, BodyView};
use crate::check::{Check, Verdict, require};
use crate::desc::body::{LockedAxes, MotionType, Properties};
use crate::desc::vehicle::{VehicleInput, VehicleSettings};
use crate::error::BodyError;
use crate::ffi::RunningGear;
use crate::id::{BodyId, SubShapeId};
use crate::math::{Pose, Quat, RVec3, Vec3, narrow};
use crate::shape::Shape;
use crate::view::{lend, view};
use crate::world::PhysicsWorld;
use std::ops::Deref;
use std::sync::Arc;

view! {
    /// A vehicle, borrowed from its world: a dynamic body, the chassis, on wheels that are no bodies.
    ///
    /// A tyre's grip is the root of its friction times the ground's, so give a road a
    /// [friction](BodySettings::friction) of about 1. A low centre of mass keeps a car upright.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 500.0)?, &BodySettings::new_static().friction(1.0))?;
    /// let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
    /// let chassis = Shape::new_offset_center_of_mass(&chassis, Vec3::NEG_Y * 0.3)?;
    /// let body = BodySettings::new_dynamic().position(RVec3::Y).mass(1500.0);
    /// let car = world.create_vehicle(&chassis, &body, &VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35))?;
    ///
    /// world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(1.0))?;
    /// for _ in 0..180 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.vehicle(car)?.speed() > 10.0);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    VehicleView, Vehicle from vehicle, VehicleMut from vehicle_mut
}

/// One wheel, as of the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// Where to draw it. The model is centred on its hub and lined up with the chassis.
    pub pose: Pose,
    /// In rad/s, positive when it rolls forward.
    pub angular_velocity: f32,
    /// In radians, positive to the left.
    pub steer_angle: f32,
    /// From where the suspension is fixed to the hub, in metres.
    pub suspension_length: f32,
    /// What it touches, if anything.
    pub contact: Option<WheelContact>,
}

/// Where a wheel meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelContact {
    /// The ground.
    pub body: BodyId,
    /// The part of its shape, for [`Shape::surface`].
    pub sub_shape: SubShapeId,
    /// On the ground.
    pub point: RVec3,
    /// Of unit length, out of the ground.
    pub normal: Vec3,
    /// What the suspension bore in the last collision step, in N·s.
    pub impulse: f32,
    /// How much faster or slower than the ground a tyre turns, as a share of the ground's speed.
    pub longitudinal_slip: f32,
    /// The angle between where a tyre points and where it goes, in radians.
    pub lateral_slip: f32,
}

pub(crate) fn check_chassis(properties: &Properties) -> Verdict {
    let motion_type = properties.motion_type;
    require(
        motion_type == MotionType::Dynamic,
        "motion_type",
        format_args!("{motion_type:?}"),
        "Dynamic for a vehicle",
    )?;
    let can_move = !properties.locked_axes.contains(LockedAxes::TRANSLATION);
    require(can_move, "locked_axes", "all of TRANSLATION", "less, for a vehicle")
}

impl PhysicsWorld {
    /// Adds a vehicle, and returns the id of its chassis. Removing that body removes the vehicle.
    ///
    /// `body` must be dynamic. The wheels collide with what the chassis does.
    pub fn create_vehicle(
        &mut self,
        chassis: &Shape,
        body: &BodySettings,
        settings: &VehicleSettings,
    ) -> Result<BodyId, BodyError> {
        let record = (Arc::new(settings.clone().checked()?), VehicleInput::default().checked()?);
        check_chassis(&body.properties)?;
        let id = self.create_body(chassis, body)?;
        self.ledger.vehicles.insert(id.slot, record);
        self.build_vehicle(id.slot, None);
        Ok(id)
    }

    /// Makes Jolt's vehicle from the ledger's.
    pub(crate) fn build_vehicle(&mut self, slot: u32, state: Option<&RunningGear>) {
        let (settings, input) = &self.ledger.vehicles[&slot];
        self.raw.set_vehicle(slot, settings);
        self.raw.drive_vehicle(slot, input);
        state.into_iter().for_each(|state| self.raw.restore_vehicle(slot, state));
    }

    /// Extreme settings can make a drivetrain overflow. It then starts again from rest.
    pub(crate) fn restart_stalled_vehicles(&mut self) {
        let stepped = self.raw.stepped_vehicles().iter().copied();
        let stalled = stepped.filter(|&slot| self.raw.vehicle_state(slot).is_none());
        stalled.collect::<Vec<_>>().into_iter().for_each(|slot| self.build_vehicle(slot, None));
    }

    /// A parked vehicle wakes when a wheel finds its ground gone, unless it has forgotten that ground.
    /// `removed` is sorted.
    pub(crate) fn forget_ground_of_wheels(&mut self, removed: &[u32]) {
        for &slot in self.ledger.vehicles.keys() {
            if !self.raw.is_active(slot)
                && let Some(mut state) = self.raw.vehicle_state(slot)
                && state.forget_ground(|ground| removed.binary_search(&ground).is_ok())
            {
                self.raw.restore_vehicle(slot, &state);
            }
        }
    }

    fn find_vehicle(&self, id: BodyId) -> Result<u32, BodyError> {
        Some(self.ledger.find(id)?)
            .filter(|slot| self.ledger.vehicles.contains_key(slot))
            .ok_or(BodyError::NotAVehicle(id))
    }

    /// A vehicle, to read.
    pub fn vehicle(&self, id: BodyId) -> Result<Vehicle<'_>, BodyError> {
        Ok(VehicleView { slot: self.find_vehicle(id)?, world: self })
    }

    /// A vehicle, to read and drive.
    pub fn vehicle_mut(&mut self, id: BodyId) -> Result<VehicleMut<'_>, BodyError> {
        Ok(VehicleView { slot: self.find_vehicle(id)?, world: self })
    }

    /// Every vehicle, by [`BodyId::index`].
    pub fn vehicle_ids(&self) -> impl Iterator<Item = BodyId> {
        self.ledger.vehicles.keys().map(|&slot| self.ledger.id(slot))
    }
}

lend! {
    Vehicle, VehicleMut:
    /// Its chassis.
    body(view) -> Body<'w> { BodyView::new(view.world, view.slot) }
    /// Its settings.
    settings(view) -> &'w VehicleSettings { &view.world.ledger.vehicles[&view.slot].0 }
}

impl<W: Deref<Target = PhysicsWorld>> VehicleView<W> {
    pub(crate) fn running_gear(&self) -> RunningGear {
        self.world
            .raw
            .vehicle_state(self.slot)
            .expect("each step restarts a vehicle that has stalled")
    }

    /// The id of its chassis.
    pub fn id(&self) -> BodyId {
        self.world.ledger.id(self.slot)
    }

    /// What the driver does.
    pub fn input(&self) -> VehicleInput {
        *self.world.ledger.vehicles[&self.slot].1
    }

    /// In m/s, negative when it goes backwards.
    pub fn speed(&self) -> f32 {
        let forward = self.reader().body().rotation().as_dquat()
            * self.reader().settings().forward.as_dvec3();
        self.reader().body().linear_velocity().dot(forward.as_vec3())
    }

    /// The engine's speed, in turns a minute.
    pub fn rpm(&self) -> f32 {
        self.running_gear().drivetrain().rpm
    }

    /// 1 for first gear, 0 for neutral, -1 for the first reverse gear.
    pub fn gear(&self) -> i32 {
        self.running_gear().drivetrain().gear
    }

    /// Its wheels, in the order of its settings.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = WheelState> {
        let (state, chassis, settings, ledger) = (
            self.running_gear(),
            self.reader().body().pose(),
            self.reader().settings(),
            &self.world.ledger,
        );
        let axle = settings.up.cross(settings.forward).normalize();
        let in_use = self.reader().body().enabled();
        settings.wheels.iter().enumerate().map(move |(at, wheel)| {
            let own = &state.wheels()[at];
            let hub = wheel.position + wheel.suspension_direction * own.suspension_length;
            let turn = Quat::from_axis_angle(-wheel.suspension_direction, own.steer_angle)
                * Quat::from_axis_angle(axle, own.angle);
            // A disturbed slot may hold another body by now.
            let touches = in_use
                && ledger.get(own.ground).is_some()
                && !ledger.disturbed.contains(own.ground);
            WheelState {
                pose: Pose::new(chassis.transform_point(hub), chassis.rotation * turn),
                angular_velocity: own.angular_velocity,
                steer_angle: own.steer_angle,
                suspension_length: own.suspension_length,
                contact: touches.then(|| WheelContact {
                    body: ledger.id(own.ground),
                    sub_shape: SubShapeId::from_bits(own.ground_sub_shape),
                    point: narrow(own.point),
                    normal: own.normal.into(),
                    impulse: own.impulses[0] + own.impulses[1],
                    longitudinal_slip: own.slips[0],
                    lateral_slip: own.slips[1],
                }),
            }
        })
    }
}

impl VehicleMut<'_> {
    /// Its chassis, to push or teleport it.
    pub fn body_mut(&mut self) -> BodyMut<'_> {
        BodyView::new(self.world, self.slot)
    }

    /// Changes what the driver does, and wakes the vehicle if that is anything new.
    pub fn set_input(&mut self, input: VehicleInput) -> Result<(), BodyError> {
        if input != self.input() {
            let input = input.checked()?;
            self.world.ledger.vehicles.entry(self.slot).and_modify(|record| record.1 = input);
            self.world.raw.drive_vehicle(self.slot, &input);
            self.world.raw.set_active(self.slot, true);
        }
        Ok(())
    }

    /// Shifts to a [`gear`](Self::gear), with the clutch from 0, open, to 1, closed. An automatic
    /// gearbox goes on from there as it sees fit.
    pub fn set_gear(&mut self, gear: i32, clutch: f32) -> Result<(), BodyError> {
        let state = self.running_gear().with_gear(gear, clutch)?;
        self.world.raw.restore_vehicle(self.slot, &state);
        self.world.raw.set_active(self.slot, true);
        Ok(())
    }

    /// Changes its wheels or drivetrain. With as many wheels as before, it drives on undisturbed.
    pub fn set_settings(&mut self, settings: &VehicleSettings) -> Result<(), BodyError> {
        let settings = Arc::new(settings.clone().checked()?);
        let state = self.running_gear().adapted_to(&settings);
        self.world.ledger.vehicles.entry(self.slot).and_modify(|record| record.0 = settings);
        self.world.build_vehicle(self.slot, state.as_ref());
        self.world.raw.set_active(self.slot, true);
        Ok(())
    }
}
