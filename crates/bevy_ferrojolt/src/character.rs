//! Characters that walk.

use crate::step::delta_time;
use crate::{Physics, RigidBody};
use bevy::prelude::*;
use ferrojolt::{CharacterSettings, GroundState};

/// Makes a kinematic body a character, which slides along what it meets, climbs stairs, falls and rides
/// platforms. Steer it with [`CharacterInput`].
///
/// Writing its [`LinearVelocity`](crate::LinearVelocity) throws it. A new [`Collider`](crate::Collider)
/// takes effect once there is room for it, so it does not stand up under a ceiling.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(RigidBody::Kinematic, CharacterInput, CharacterState)]
pub struct CharacterController {
    /// It falls the other way. Default: +Y.
    pub up: Dir3,
    /// The steepest ground that it stands on, in radians. Default: 50°.
    pub max_slope: f32,
    /// The highest step that it walks up, in metres. Default: 0.4.
    pub step_height: f32,
    /// How far it follows ground that drops away, in metres. Default: 0.5.
    pub snap_distance: f32,
    /// What it weighs on a dynamic body, in kilograms. Default: 70.
    pub mass: f32,
    /// The most force with which it pushes dynamic bodies, in newtons. Default: 500.
    pub strength: f32,
    /// The gap that it keeps to everything, in metres. Default: 0.02.
    pub padding: f32,
}

impl Default for CharacterController {
    fn default() -> Self {
        let CharacterSettings {
            max_slope,
            step_height,
            snap_distance,
            mass,
            strength,
            padding,
            ..
        } = default();
        Self { up: Dir3::Y, max_slope, step_height, snap_distance, mass, strength, padding }
    }
}

impl CharacterController {
    pub(crate) fn settings(&self) -> CharacterSettings {
        CharacterSettings::default()
            .up(*self.up)
            .max_slope(self.max_slope)
            .step_height(self.step_height)
            .snap_distance(self.snap_distance)
            .mass(self.mass)
            .strength(self.strength)
            .padding(self.padding)
    }
}

/// What a character is told to do.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct CharacterInput {
    /// The velocity to walk at, in m/s along the world's axes. It holds until you change it.
    pub walk: Vec3,
    /// The speed to jump at, if it is on the ground. The next step takes it either way.
    pub jump: Option<f32>,
}

/// What holds a character up, as of the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Whether it is on ground that it can stand on.
    pub on_ground: bool,
    /// The collider that it stands on or slides down.
    pub ground: Option<Entity>,
    /// The normal of that ground, or zero.
    pub ground_normal: Vec3,
    /// The velocity of that ground under it, or zero.
    pub ground_velocity: Vec3,
}

pub(crate) fn move_characters(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    mut characters: Query<
        (Entity, &mut CharacterInput, &mut CharacterState),
        With<CharacterController>,
    >,
) {
    for (entity, mut input, mut state) in &mut characters {
        let mut found = None;
        physics.act_on(entity, |world, id| {
            // It is none yet while its collider is loading.
            let Ok(mut character) = world.character_mut(id) else { return Ok(()) };
            if let Some(speed) = input.jump {
                input.jump = None;
                character.jump(speed)?;
            }
            character.update(delta_time(&time), input.walk)?;
            found = Some((character.ground_state(), character.ground()));
            Ok(())
        });
        if let Some((ground_state, ground)) = found {
            state.set_if_neq(ground.map_or_else(default, |ground| CharacterState {
                on_ground: ground_state == GroundState::OnGround,
                ground: Some(physics.collider_of(ground.body, ground.sub_shape)),
                ground_normal: ground.normal,
                ground_velocity: ground.velocity,
            }));
        }
    }
}
