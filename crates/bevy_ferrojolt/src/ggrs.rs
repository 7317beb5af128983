//! Rollback with `bevy_ggrs`.

use crate::body::{AngularVelocity, LinearVelocity};
use crate::collider::Collider;
use crate::columns::Column;
use crate::events::{CollisionEnd, CollisionStart, SensorEnter, SensorExit};
use crate::joint::JointBroken;
use crate::physics::Physics;
use crate::ragdoll::{RagdollBone, link_parts};
use crate::registry::Registry;
use crate::rollback::catch_up;
use crate::schedule::{AddStage, PhysicsClock, Stage, TickSchedule, physics_runs};
use crate::step::Gravity;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy::ecs::message::MessageCursor;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumPart, GgrsSchedule, GgrsSnapshots, LoadWorld,
    LoadWorldSystems, Rollback, RollbackFrameCount, RollbackId, SaveWorld, SaveWorldSystems,
};
use ferrojolt::Snapshot;

/// Rolls physics back with `bevy_ggrs`. Add it after `FerrojoltPlugin::new(GgrsSchedule)`.
///
/// It saves the world, [`Gravity`] and [`PhysicsClock`], and for each entity with `Rollback` all components
/// of this crate and the `Transform` of a bone or one that physics depends on. It adds the world's `state_hash` to the
/// checksum. A system in `GgrsSchedule` reads each collision message once in a replay, whether it runs
/// before or after [`PhysicsSystems`](crate::PhysicsSystems).
#[derive(Clone, Copy, Debug, Default)]
pub struct FerrojoltGgrsPlugin;

struct Saved {
    world: Snapshot,
    entities: HashMap<RollbackId, Entity>,
    transforms: Vec<(Entity, Transform)>,
    columns: Vec<Box<dyn Column>>,
    gravity: Gravity,
    clock: PhysicsClock,
}

type History = GgrsSnapshots<Saved>;

/// The new id of each entity that the last load has spawned again.
#[derive(Resource, Default)]
struct Respawned(EntityHashMap<Entity>);

#[derive(Component)]
struct WorldChecksum;

impl Plugin for FerrojoltGgrsPlugin {
    fn build(&self, app: &mut App) {
        let tick = app.world().get_resource::<TickSchedule>().map(|own| own.0);
        if tick != Some(GgrsSchedule.intern()) {
            error!("FerrojoltGgrsPlugin must come after FerrojoltPlugin::new(GgrsSchedule)");
            app.add_systems(First, |mut exit: MessageWriter<AppExit>| {
                _ = exit.write(AppExit::error())
            });
            return;
        }
        app.world_mut().spawn((
            Name::new("Checksum of physics"),
            WorldChecksum,
            ChecksumPart::default(),
        ));
        let saving =
            (History::sync_depth, History::discard_old_snapshots, link_parts, save).chain();
        app.init_resource::<History>()
            .init_resource::<Respawned>()
            .register_required_components::<RagdollBone, Rollback>()
            .add_systems(
                SaveWorld,
                (sum.in_set(SaveWorldSystems::Checksum), saving.in_set(SaveWorldSystems::Snapshot)),
            )
            .add_systems(LoadWorld, (load, catch_up).chain().after(LoadWorldSystems::Mapping))
            .add_plugins((replay::<CollisionStart>, replay::<CollisionEnd>, replay::<JointBroken>))
            .add_plugins((replay::<SensorEnter>, replay::<SensorExit>));
    }
}

fn sum(physics: Res<Physics>, mut part: Single<&mut ChecksumPart, With<WorldChecksum>>) {
    part.0 = physics.state_hash().into();
}

fn save(world: &mut World) {
    let columns =
        world.resource::<Registry>().columns.clone().into_iter().map(|save| save(world)).collect();
    // Any of them may get a ragdoll before the next rollback.
    let mut skins = world.query_filtered::<&SkinnedMesh, With<RollbackId>>();
    let bones: EntityHashSet = skins.iter(world).flat_map(|skin| &skin.joints).copied().collect();
    let mut all =
        world
            .query::<(&RollbackId, Entity, Option<&Transform>, Has<Collider>, Has<LinearVelocity>)>(
            );
    let physics = world.resource::<Physics>();
    let all = all.query(world);
    let physical = all.iter().filter(|&(_, entity, _, collides, moves)| {
        collides || moves || bones.contains(&entity) || physics.seen.get(entity).is_some()
    });
    let saved = Saved {
        world: physics.snapshot(),
        entities: all.iter().map(|(&id, entity, ..)| (id, entity)).collect(),
        transforms: physical
            .filter_map(|(_, entity, transform, ..)| Some((entity, *transform?)))
            .collect(),
        columns,
        gravity: *world.resource(),
        clock: *world.resource(),
    };
    let frame = world.resource::<RollbackFrameCount>().0;
    world.resource_mut::<History>().push(frame, saved);
}

fn load(world: &mut World) -> Result {
    world.resource_scope(|world, mut history: Mut<History>| {
        let saved = history.rollback(world.resource::<RollbackFrameCount>().0).get();
        let mut all = world.query::<(&RollbackId, Entity)>();
        let then_and_now =
            all.iter(world).filter_map(|(id, now)| Some((*saved.entities.get(id)?, now)));
        let mut respawned: EntityHashMap<Entity> =
            then_and_now.filter(|(then, now)| then != now).collect();

        saved.columns.iter().for_each(|column| column.load(world, &mut respawned));
        saved.columns.iter().for_each(|column| column.prune(world, &mut respawned));
        for &(entity, transform) in &saved.transforms {
            let Ok(mut own) = world.get_entity_mut(respawned.get_mapped(entity)) else { continue };
            // Being written tells that they are rolled back, even where they were right already.
            own.insert(transform);
            own.get_mut::<LinearVelocity>().into_iter().for_each(|mut own| own.set_changed());
            own.get_mut::<AngularVelocity>().into_iter().for_each(|mut own| own.set_changed());
        }
        *world.resource_mut() = saved.gravity;
        *world.resource_mut() = saved.clock;
        world.resource_mut::<Physics>().restore_mapped(&saved.world, &respawned)?;
        world.resource_mut::<Respawned>().0 = respawned;
        Ok(())
    })
}

/// The messages of the last tick. A system that runs before physics has yet to read them, so they are sent
/// again if a rollback or their age has dropped them. They are taken back before the others can see them.
#[derive(Resource)]
struct LastTick<M: Message> {
    messages: Vec<M>,
    cursor: MessageCursor<M>,
    is_resent: bool,
    history: GgrsSnapshots<M, Vec<M>>,
}

fn replay<M: Message + MapEntities + Clone>(app: &mut App) {
    let note = |mut last: ResMut<LastTick<M>>, all: Res<Messages<M>>| {
        last.messages = last.cursor.read(&all).cloned().collect();
    };
    let save =
        |mut last: ResMut<LastTick<M>>, frame: Res<RollbackFrameCount>, depth: Res<History>| {
            let LastTick { messages, history, .. } = &mut *last;
            history.set_depth(depth.depth()).push(frame.0, messages.clone());
        };
    let load_last = |mut last: ResMut<LastTick<M>>,
                     frame: Res<RollbackFrameCount>,
                     mut respawned: ResMut<Respawned>,
                     mut all: ResMut<Messages<M>>| {
        last.messages = last.history.rollback(frame.0).get().clone();
        last.messages.iter_mut().for_each(|own| own.map_entities(&mut respawned.0));
        all.clear();
    };
    let resend = |mut last: ResMut<LastTick<M>>, mut all: ResMut<Messages<M>>| {
        last.is_resent = all.is_empty() && !last.messages.is_empty();
        if last.is_resent {
            all.write_batch(last.messages.iter().cloned());
        }
    };
    let take_back = |mut last: ResMut<LastTick<M>>, mut all: ResMut<Messages<M>>| {
        if std::mem::take(&mut last.is_resent) {
            all.clear();
        }
    };
    let last = LastTick::<M> {
        messages: Vec::new(),
        cursor: default(),
        is_resent: false,
        history: default(),
    };
    app.insert_resource(last)
        .add_systems(
            AdvanceWorld,
            (resend.in_set(AdvanceWorldSystems::First), note.in_set(AdvanceWorldSystems::Last)),
        )
        .add_stage(Stage::Stepped, take_back)
        .add_stage(Stage::Prepared, take_back.run_if(not(physics_runs)))
        .add_systems(SaveWorld, save.after(SaveWorldSystems::Snapshot))
        .add_systems(LoadWorld, load_last.after(load));
}
