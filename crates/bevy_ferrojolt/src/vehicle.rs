//! Cars, motorcycles and tanks.

use crate::body::RigidBody;
use crate::directory::Role;
use crate::faults::PhysicsFault;
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, Stage};
use bevy::prelude::*;
use ferrojolt::{VehicleInput, VehicleSettings};

/// Puts a dynamic body on wheels. Drive it with [`VehicleControls`], and show its wheels with [`Wheel`].
///
/// The presets face +Z, as glTF models do. Give it a [`Mass`](crate::Mass), a low
/// [centre](crate::CenterOfMassOffset), and a road with a [`Friction`](crate::Friction) of about 1.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(RigidBody::Dynamic, VehicleControls, VehicleState)]
pub struct Vehicle(pub VehicleSettings);

impl Default for Vehicle {
    /// A car for a chassis of about 1.8 by 0.6 by 4 m.
    fn default() -> Self {
        Self(VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35))
    }
}

/// What the driver does. It holds until you change it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleControls {
    /// From 1, full ahead, to -1, full reverse.
    pub throttle: f32,
    /// From -1, full left, to 1, full right.
    pub steer: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub hand_brake: f32,
}

impl VehicleControls {
    builders! { throttle: f32, steer: f32, brake: f32, hand_brake: f32 }
}

/// A vehicle's instruments, as of the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// In m/s, negative when it goes backwards.
    pub speed: f32,
    /// The engine's speed, in turns a minute.
    pub rpm: f32,
    /// 1 for first gear, 0 for neutral, -1 for the first reverse gear.
    pub gear: i32,
}

/// On a descendant of a [`Vehicle`], keeps its `Transform` at the wheel with this index, as that
/// springs, steers and rolls. It needs no collider.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
pub struct Wheel(pub usize);

pub(crate) fn plugin(app: &mut App) {
    app.role::<Vehicle>(|own| Some(Role::Vehicle(Box::new(own.get::<Vehicle>()?.0.clone()))))
        .component::<VehicleControls>()
        .component::<VehicleState>()
        .component::<Wheel>()
        .add_stage(Stage::Drive, drive_vehicles)
        .add_stage(Stage::Wheels, write_vehicles);
}

fn drive_vehicles(
    mut physics: ResMut<Physics>,
    vehicles: Query<(Entity, &VehicleControls), With<Vehicle>>,
) {
    for (entity, controls) in &vehicles {
        let input = VehicleInput::default()
            .throttle(controls.throttle)
            .steer(controls.steer)
            .brake(controls.brake)
            .hand_brake(controls.hand_brake);
        // It is none yet while its collider is loading.
        physics.act_on(entity, |world, id| {
            world.vehicle_mut(id).map_or(Ok(()), |mut own| own.set_input(input))
        });
    }
}

fn write_vehicles(
    mut physics: ResMut<Physics>,
    mut vehicles: Query<(Entity, &mut VehicleState), With<Vehicle>>,
    wheels: Query<(Entity, &Wheel, &ChildOf)>,
    mut transforms: Query<&mut Transform>,
    parents: Query<&ChildOf>,
) {
    let Physics { world, directory, faults, .. } = &mut *physics;
    let vehicle = |entity| world.vehicle(directory.link(entity)?.body()?).ok();
    for (entity, mut state) in &mut vehicles {
        if let Some(own) = vehicle(entity) {
            state.set_if_neq(VehicleState { speed: own.speed(), rpm: own.rpm(), gear: own.gear() });
        }
    }
    for (entity, &Wheel(index), parent) in &wheels {
        let Some(own) = parents.iter_ancestors(entity).take(MAX_ANCESTORS).find_map(vehicle) else {
            continue;
        };
        let Some(wheel) = own.wheels().nth(index) else {
            let cause = format!("Wheel is {index}, must be below {}", own.wheels().len());
            faults.raise(PhysicsFault::new(entity, cause));
            continue;
        };
        let look_up =
            |at| (transforms.get(at).ok().copied(), parents.get(at).ok().map(ChildOf::parent));
        if let Some(frame) = Frame::of(parent.parent(), look_up)
            && let Ok(mut transform) = transforms.get_mut(entity)
        {
            let (translation, rotation) = frame.local(wheel.pose);
            transform.set_if_neq(Transform { translation, rotation, ..*transform });
        }
    }
}
