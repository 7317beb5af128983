//! Games that do anything to any entity, before physics and after it, with rollbacks and without.

use crate::arena::*;
use crate::ggrs::session;
use crate::rollback::{load, save};
use crate::support::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy_ggrs::prelude::*;
use fastrand::Rng;
use std::ops::Range;

const TICKS: u32 = 40;

#[derive(Resource)]
struct Script {
    seed: u64,
    sheet: Handle<Mesh>,
}

/// `SEEDS` plays more games.
fn seeds() -> Range<u64> {
    0..std::env::var("SEEDS").map_or(5, |count| count.parse().unwrap())
}

fn begin(game: &mut Game, seed: u64) {
    let floor = game.spawn((Collider::cuboid(40.0, 2.0, 40.0), at(0.0, -1.0, 0.0)));
    begin_match(game.world_mut(), [floor]);
    let sheet = add_mesh(game, Plane3d::default().mesh().subdivisions(1));
    game.insert_resource(Script { seed, sheet });
}

fn any_vector(rng: &mut Rng) -> Vec3 {
    v(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn any_place(rng: &mut Rng) -> Transform {
    Transform::from_translation(any_vector(rng) * v(3.0, 0.8, 3.0) + Vec3::Y)
}

fn any_collider(rng: &mut Rng) -> Collider {
    let size = 0.3 + rng.f32();
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::ONE].map(|at| at * size / 2.0);
    match rng.u8(..8) {
        0 => Collider::trimesh(corners, [[0, 1, 2], [0, 3, 1], [1, 3, 2]]),
        1 => Collider::convex_hull(corners),
        2 | 3 => Collider::sphere(size / 2.0),
        _ => Collider::cuboid(size, 0.6, 0.8),
    }
}

fn any_kind(rng: &mut Rng) -> RigidBody {
    use RigidBody::*;
    rng.choice([Dynamic, Dynamic, Dynamic, Static, Kinematic, Animated]).unwrap()
}

fn toggle<C: Component>(mut own: EntityWorldMut, component: C) {
    match own.contains::<C>() {
        true => own.remove::<C>(),
        false => own.insert(component),
    };
}

fn act<const WHEN: u32>(world: &mut World) {
    world.resource_mut::<Match>().tick += u32::from(WHEN == 0);
    let first = 100 * world.resource::<Match>().tick + 50 * WHEN;
    for deed in first..first + 5 {
        let rng = &mut Rng::with_seed(world.resource::<Script>().seed << 32 | u64::from(deed));
        let mut tagged = world.query_filtered::<(&Tag, Entity), Allow<Disabled>>();
        let mut all: Vec<(Tag, Entity)> =
            tagged.iter(world).map(|(&tag, own)| (tag, own)).collect();
        all.sort();
        if all.len() < 8 || rng.u8(..6) == 0 {
            let body = (any_collider(rng), any_place(rng), any_kind(rng));
            world.spawn((Tag(deed), body, CollisionEventsEnabled, CollidingEntities::default()));
        } else {
            let place = rng.usize(1..all.len());
            edit(world.entity_mut(all[place].1), all[rng.usize(..place)].1, rng);
        }
    }
}

fn edit(mut own: EntityWorldMut, older: Entity, rng: &mut Rng) {
    let entity = own.id();
    match rng.u8(..33) {
        0 | 1 => own.despawn(),
        2 if own.contains::<Rollback>() => {
            let world = own.into_world_mut();
            world.commands().entity(entity).despawn_rollback();
            world.flush();
        }
        2 => toggle(own, Disabled),
        3 => toggle(own, any_kind(rng)),
        4 => _ = own.insert(any_kind(rng)),
        5 => toggle(own, any_collider(rng)),
        6 => _ = own.insert(any_collider(rng)),
        7 => toggle(own, ChildOf(older)),
        8 => _ = own.remove::<RigidBody>().insert(ChildOf(older)),
        9 => _ = own.insert(any_place(rng)),
        10 => own.get_mut::<Transform>().unwrap().scale = Vec3::splat(0.5 + rng.f32()),
        11 => _ = own.insert(LinearVelocity(any_vector(rng) * 5.0)),
        12 => _ = own.insert(ExternalImpulse::new(any_vector(rng) * 500.0)),
        13 => {
            let (mut physics, impulse) = (own.resource_mut::<Physics>(), any_vector(rng) * 500.0);
            physics.forces(entity).iter_mut().for_each(|own| own.add_impulse(impulse).unwrap());
        }
        14 => toggle(own, Sensor),
        15 => toggle(own, Sleeping),
        16 => toggle(own, RigidBodyDisabled),
        17 => toggle(own, ColliderDisabled),
        18 => toggle(own, Friction(rng.f32())),
        19 => toggle(own, Mass(10.0 + 100.0 * rng.f32())),
        20 => toggle(own, Density(100.0 + 1000.0 * rng.f32())),
        21 => toggle(own, LockedAxes::ROTATION),
        22 => toggle(own, CollisionLayers::new(rng.u32(..2), rng.u32(1..4))),
        23 => toggle(own, CollisionEventsEnabled),
        24 => toggle(own, CollidingEntities::default()),
        25 => toggle(own, TransformInterpolation),
        26 => toggle(own, CharacterController::default()),
        27 => _ = own.insert(CharacterInput::default().walk(any_vector(rng) * 3.0).jump(2.0)),
        28 => toggle(own, Vehicle::default()),
        29 => {
            own.insert_if_new(Mesh3d(own.resource::<Script>().sheet.clone()));
            toggle(own, Cloth::default().pins(vec![0]));
        }
        30 => own.into_world_mut().run_schedule(PhysicsSync),
        _ => {
            let anchor = to_rvec3(own.get::<Transform>().unwrap().translation);
            let settings = JointSettings::point(anchor).break_force(rng.bool().then_some(1e3));
            toggle(own, Joint::new(older, entity, settings));
        }
    }
}

fn play_on(straight: &mut Game, replayed: &mut Game) {
    straight.update();
    replayed.update();
    let world = straight.world();
    let at = format!(
        "seed {}, tick {}",
        world.resource::<Script>().seed,
        world.resource::<Match>().tick
    );
    assert_eq!(straight.physics().snapshot().diff(&replayed.physics().snapshot()), [], "{at}");
    assert_eq!(outcome(straight.world_mut()), outcome(replayed.world_mut()), "{at}");
}

#[test]
fn any_game_replays_exactly_after_a_restore() {
    for seed in seeds() {
        let [mut straight, mut game] = [(); 2].map(|()| {
            let mut game = Game::empty();
            begin(&mut game, seed);
            game.add_systems(FixedUpdate, act::<0>)
                .add_systems(FixedLast, (keep_score::<1>, act::<1>).chain());
            game
        });
        for tick in 0..TICKS {
            let saved = save(&mut game);
            (0..=tick % 5).for_each(|_| game.update());
            load(&mut game, &saved);
            play_on(&mut straight, &mut game);
        }
    }
}

#[test]
fn any_game_passes_a_sync_test() {
    for seed in seeds() {
        let [mut straight, mut game] = [0, 3].map(|check_distance| {
            let mut game = session(check_distance);
            begin(&mut game, seed);
            let after = (keep_score::<1>, act::<1>).chain().after(PhysicsSystems::Writeback);
            game.register_required_components::<Tag, Rollback>()
                .rollback_component_with_copy::<Tag>()
                .rollback_component_with_copy::<Transform>()
                .rollback_component_with_clone::<Mesh3d>()
                .rollback_resource_with_clone::<Match>()
                .add_systems(GgrsSchedule, (act::<0>.before(PhysicsSystems::Prepare), after));
            game
        });
        while straight.world().resource::<Match>().tick < TICKS {
            play_on(&mut straight, &mut game);
        }
    }
}
