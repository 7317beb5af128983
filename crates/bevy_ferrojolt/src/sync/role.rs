//! How characters, vehicles and streamed bodies differ from plain ones.

use crate::directory::{Home, Role};
use crate::physics::Physics;
use bevy::prelude::*;
use ferrojolt::{BodyError, BodyId, BodySettings, MotionType, PhysicsWorld, Shape};

impl Role {
    pub(super) fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub(super) fn create(
        &self,
        physics: &mut Physics,
        shape: &Shape,
        body: &BodySettings,
    ) -> Result<Home, Box<dyn std::error::Error>> {
        Ok(Home::Body(match self {
            Self::Plain => physics.create_body(shape, body)?,
            Self::Character(own) => physics.create_character(shape, body, own)?,
            Self::Vehicle(own) => physics.create_vehicle(shape, body, own)?,
            Self::Streamed if body.motion_type != MotionType::Static => {
                return Err(format!(
                    "RigidBody is {:?}, must be Static to be Streamed",
                    body.motion_type
                )
                .into());
            }
            Self::Streamed => {
                return Ok(Home::Object(physics.streamer_mut()?.0.insert(shape, body.pose, body)?));
            }
        }))
    }

    pub(super) fn apply(&self, world: &mut PhysicsWorld, id: BodyId) -> Result<(), BodyError> {
        match self {
            Self::Character(own) => world.character_mut(id)?.set_settings(own),
            Self::Vehicle(own) => world.vehicle_mut(id)?.set_settings(own),
            Self::Plain | Self::Streamed => Ok(()),
        }
    }

    /// Returns whether there was room for the shape.
    pub(super) fn reshape(
        &self,
        world: &mut PhysicsWorld,
        id: BodyId,
        shape: &Shape,
        body: &BodySettings,
    ) -> Result<bool, BodyError> {
        match self {
            Self::Character(_) => {
                world.body_mut(id)?.set_settings(body)?;
                world.character_mut(id)?.try_set_shape(shape)
            }
            _ => world.body_mut(id)?.reconfigure(shape, body).map(|()| true),
        }
    }

    /// What is `None` keeps its exact value.
    pub(super) fn throw(
        &self,
        world: &mut PhysicsWorld,
        id: BodyId,
        [linear, angular]: [Option<Vec3>; 2],
    ) -> Result<(), BodyError> {
        if let Self::Character(_) = self {
            return linear.map_or(Ok(()), |linear| world.character_mut(id)?.launch(linear));
        }
        let mut body = world.body_mut(id)?;
        body.set_velocities(
            linear.unwrap_or(body.linear_velocity()),
            angular.unwrap_or(body.angular_velocity()),
        )
    }
}
