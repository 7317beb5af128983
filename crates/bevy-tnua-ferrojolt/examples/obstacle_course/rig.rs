//! A headless app with one Tnua character, which the example and the tests steer.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::prelude::*;
use bevy_tnua::builtins::{TnuaBuiltinJump, TnuaBuiltinWalk};
use bevy_tnua::prelude::*;
use bevy_tnua::{TnuaGhostOverwrites, TnuaGhostSensor};
use bevy_tnua_ferrojolt::prelude::*;

pub const FLOAT_HEIGHT: f32 = 1.5;
pub const SPEED: f32 = 5.0;
pub const JUMP_HEIGHT: f32 = 2.0;

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
pub enum Moves {
    Jump(TnuaBuiltinJump),
}

/// What the player holds.
#[derive(Component, Clone, Copy, Default)]
pub struct Pad {
    pub stick: Vec3,
    pub jump: bool,
}

pub fn app(physics: FerrojoltPlugin, back_end: TnuaFerrojoltPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), physics))
        .add_plugins((TnuaControllerPlugin::<Moves>::new(FixedUpdate), back_end))
        .add_systems(FixedUpdate, (steer, stand_on_ghosts).in_set(TnuaUserControlsSystems))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.update();
    app
}

pub fn spawn_character(app: &mut App, at: Vec3) -> Entity {
    let mut config = MovesConfig { basis: default(), jump: default() };
    (config.basis.float_height, config.basis.speed) = (FLOAT_HEIGHT, SPEED);
    config.jump.height = JUMP_HEIGHT;
    let config = app.world_mut().resource_mut::<Assets<MovesConfig>>().add(config);
    let body = (RigidBody::Dynamic, Collider::capsule(0.4, 1.0), Transform::from_translation(at));
    let tnua = (TnuaController::<Moves>::default(), TnuaConfig::<Moves>(config));
    app.world_mut()
        .spawn((body, tnua, TnuaGhostOverwrites::<Moves>::default(), Pad::default()))
        .id()
}

fn steer(mut characters: Query<(&Pad, &mut TnuaController<Moves>)>) {
    for (pad, mut controller) in &mut characters {
        controller.initiate_action_feeding();
        controller.basis = TnuaBuiltinWalk { desired_motion: pad.stick, ..default() };
        if pad.jump {
            controller.action(Moves::Jump(default()));
        }
    }
}

/// A ghost platform holds the character once all of its body is above it.
fn stand_on_ghosts(
    mut characters: Query<(
        &bevy_tnua::TnuaSensorsEntities<Moves>,
        &mut TnuaGhostOverwrites<Moves>,
    )>,
    sensors: Query<&TnuaGhostSensor>,
) {
    for (entities, mut overwrites) in &mut characters {
        let Some(ghosts) = entities.ground.and_then(|sensor| sensors.get(sensor).ok()) else {
            continue;
        };
        overwrites.ground.set(ghosts.iter().find(|ghost| ghost.proximity > 1.0));
    }
}

/// Runs so many steps with the pad held like this, and returns where the character is after each.
pub fn hold(app: &mut App, character: Entity, pad: Pad, steps: usize) -> Vec<Vec3> {
    app.world_mut().entity_mut(character).insert(pad);
    let mut step = |_| {
        app.update();
        position(app, character)
    };
    (0..steps).map(&mut step).collect()
}

pub fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).map_or(Vec3::NAN, |transform| transform.translation)
}

/// A box whose top has its middle at `top`.
pub fn slab(top: Vec3, length: f32) -> (Collider, Transform) {
    (Collider::cuboid(length, 0.2, 6.0), Transform::from_translation(top - Vec3::Y * 0.1))
}
