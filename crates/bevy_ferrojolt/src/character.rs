//! Characters that walk.

use crate::body::RigidBody;
use crate::directory::Role;
use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, Stage, delta_time};
use crate::streaming::Stranded;
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use ferrojolt::math::to_vec3;
use ferrojolt::{CharacterSettings, GroundState};

/// Makes a kinematic body a character, which slides along what it meets, climbs stairs, falls and rides
/// platforms. Steer it with [`CharacterInput`].
///
/// Writing its [`LinearVelocity`](crate::LinearVelocity) throws it. A new [`Collider`](crate::Collider)
/// takes effect once there is room for it, so it does not stand up under a ceiling. While it has no collider,
/// or all are [disabled](crate::ColliderDisabled), it has no body and stays where it is.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(RigidBody::Kinematic, CharacterInput, CharacterState)]
#[non_exhaustive]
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
    builders! {
        up: Dir3, max_slope: f32, step_height: f32, snap_distance: f32, mass: f32, strength: f32,
        padding: f32,
    }

    fn settings(&self) -> CharacterSettings {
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
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterInput {
    /// The velocity to walk at, in m/s along the world's axes. It holds until you change it.
    pub walk: Vec3,
    /// The speed to jump at, if it is on the ground. The next step takes it either way.
    pub jump: Option<f32>,
}

impl CharacterInput {
    builders! { walk: Vec3 }

    /// The same with a jump at `speed` m/s.
    #[must_use]
    pub fn jump(self, speed: f32) -> Self {
        Self { jump: Some(speed), ..self }
    }
}

/// What holds a character up and what it touched, as of the last step.
#[derive(Component, Reflect, MapEntities, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Whether it is on ground that it can stand on.
    pub on_ground: bool,
    /// The collider that it stands on or slides down.
    #[entities]
    pub ground: Option<Entity>,
    /// The normal of that ground, or zero.
    pub ground_normal: Vec3,
    /// The velocity of that ground under it, or zero.
    pub ground_velocity: Vec3,
    /// What it touched in its last move, the ground included. These send no events.
    #[entities]
    pub contacts: Vec<CharacterContact>,
}

/// One of [`CharacterState::contacts`].
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterContact {
    /// The collider.
    #[entities]
    pub entity: Entity,
    /// The body that it is part of, which may be the same entity.
    #[entities]
    pub body: Entity,
    /// Where the character touched it.
    pub point: Vec3,
    /// Of unit length, out of the collider.
    pub normal: Vec3,
}

pub(crate) fn plugin(app: &mut App) {
    app.role::<CharacterController>(|own| {
        Some(Role::Character(own.get::<CharacterController>()?.settings()))
    })
    .component::<CharacterInput>()
    .component::<CharacterState>()
    .add_stage(Stage::Walk, move_characters);
}

fn move_characters(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    stranded: Res<Stranded>,
    mut characters: Query<
        (Entity, &mut CharacterInput, &mut CharacterState),
        With<CharacterController>,
    >,
) {
    // They meet each other, so their order must be the same for peers.
    let mut all: Vec<_> = characters.iter_mut().collect();
    all.sort_by_key(|&(entity, ..)| physics.seen.order(entity));
    for (entity, mut input, mut state) in all {
        let mut found = None;
        physics.act_on(entity, |world, id| {
            // It is none yet while its collider is loading.
            let Ok(mut character) = world.character_mut(id) else { return Ok(()) };
            let jump = input.jump.inspect(|_| input.jump = None);
            if stranded.bodies.contains(&id) {
                return Ok(());
            }
            if let Some(speed) = jump {
                character.jump(speed)?;
            }
            let touched = character.update(delta_time(&time), input.walk)?;
            found = Some((character.ground_state(), character.ground(), touched));
            Ok(())
        });
        let Some((ground_state, ground, touched)) = found else { continue };
        let contacts = touched.into_iter().map(|contact| CharacterContact {
            entity: physics.collider_of(contact.body, contact.sub_shape),
            body: physics.entity_of(contact.body),
            point: to_vec3(contact.point),
            normal: contact.normal,
        });
        state.set_if_neq(CharacterState {
            on_ground: ground_state == GroundState::OnGround,
            ground: ground.map(|ground| physics.collider_of(ground.body, ground.sub_shape)),
            ground_normal: ground.map_or(Vec3::ZERO, |ground| ground.normal),
            ground_velocity: ground.map_or(Vec3::ZERO, |ground| ground.velocity),
            contacts: contacts.collect(),
        });
    }
}
