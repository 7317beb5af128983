//! Snapshots that know their entities.

use crate::body::{AngularVelocity, LinearVelocity};
use crate::changes::{Change, Inbox, Stale, entities_with};
use crate::directory::{ClothLink, Directory, Home, JointLink, Link};
use crate::physics::{Physics, Rewound};
use crate::schedule::{AfterRestore, PhysicsSync, Revive, SyncStage};
use crate::seen::{Record, Seen};
use crate::sleep::show_sleep;
use crate::touches::Touches;
use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::{BodyId, JointId, Snapshot, SoftBodyId, WorldError};
use std::sync::Arc;

/// The plugin's side of a snapshot.
#[derive(Clone)]
struct Note {
    directory: Arc<Directory>,
    touches: Arc<Touches>,
    seen: Seen,
    changes: Vec<(Entity, Change)>,
    /// Tells the app that it came from.
    inbox: Inbox,
}

impl Physics {
    /// The world as it is now, and which entity each thing in it stands for. The bytes of a snapshot
    /// leave the entities out.
    pub fn snapshot(&self) -> Snapshot {
        self.world.snapshot().with_note(Note {
            directory: self.directory.clone(),
            touches: self.touches.clone(),
            seen: self.seen.clone(),
            changes: self.inbox.lock().clone(),
            inbox: self.inbox.clone(),
        })
    }

    /// Goes back to a [`snapshot`](Self::snapshot). Roll your components back first; a replay is then
    /// exact, with the same events.
    ///
    /// It spawns and despawns none of your entities. The body of one that is gone is removed, and one that
    /// came later gets a new body. A `Transform`, a velocity, `Sleeping` and the parts of a
    /// [`Ragdoll`](crate::Ragdoll) are set back if you leave them alone, before the fixed schedules or in the
    /// next [`PhysicsSync`]. Any other component that differs from then counts as an edit.
    ///
    /// With a snapshot from bytes or from another app, each entity keeps the body with its shared id.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), WorldError> {
        self.restore_mapped(snapshot, &default())
    }

    /// [`restore`](Self::restore) for a rollback that has spawned entities again. `respawned` has the new
    /// entity for the old, and each gets its body back exactly.
    pub fn restore_mapped(
        &mut self,
        snapshot: &Snapshot,
        respawned: &EntityHashMap<Entity>,
    ) -> Result<(), WorldError> {
        match &mut self.level.streamer {
            Some(streamer) => streamer.restore(&mut self.world, snapshot)?,
            None => self.world.restore(snapshot)?,
        }
        let note = snapshot.note::<Note>().filter(|note| note.inbox.is_same(&self.inbox));
        let mut parts: Vec<Entity> = self.directory.parts.keys().copied().collect();
        let mut before = match note.cloned() {
            Some(note) => self.go_back_to(note, respawned),
            None => self.keep_what_is_left(),
        };
        if let Some(earlier) = self.rewound.take() {
            before = earlier.before;
            parts.extend(earlier.parts);
        }
        // Those that came with a scene just before the snapshot have no link in it yet.
        let arrived = note.map(|note| entities_with(&note.changes, Change::Arrived));
        parts.retain(|part| arrived.as_ref().is_some_and(|all| !all.contains(part)));
        self.rewound = Some(Rewound { before, is_bare: note.is_none(), parts });
        Ok(())
    }

    /// For entities that the plugin has spawned again itself.
    pub(crate) fn map_entities(&mut self, respawned: &EntityHashMap<Entity>) {
        map_entities((&mut self.directory, &mut self.touches, &mut self.seen), respawned);
    }

    /// Returns what was seen until now.
    fn go_back_to(&mut self, note: Note, respawned: &EntityHashMap<Entity>) -> Seen {
        let Note { mut directory, mut touches, mut seen, mut changes, .. } = note;
        map_entities((&mut directory, &mut touches, &mut seen), respawned);
        changes
            .iter_mut()
            .for_each(|(entity, _)| *entity = *respawned.get(entity).unwrap_or(entity));
        let mut before = std::mem::replace(&mut self.seen, seen);
        let later = std::mem::take(&mut *self.inbox.lock());
        let (arrived, despawned) =
            (entities_with(&changes, Change::Arrived), entities_with(&later, Change::Despawned));
        // What had just been despawned or disabled goes in its turn, as it did then.
        let due = &entities_with(&changes, Change::Despawned)
            | &entities_with(&changes, Change::Anything);
        // A rollback inserts components in any order, which must not count as spawning.
        let is_known = |entity| {
            arrived.contains(&entity) || self.seen.get(entity).is_some_and(|own| own.order > 0)
        };
        changes.extend(later.iter().filter_map(|&(entity, change)| match change {
            Change::Arrived if is_known(entity) => None,
            // A teleport or a throw that was refused is no mere hint.
            Change::Body(stale) => Some((entity, Change::Body(stale & Stale::BUILD))),
            _ => Some((entity, change)),
        }));
        let mut fresh = entities_with(&later, Change::Arrived);
        fresh.extend(respawned.values());
        let is_ghost = |entity| {
            let is_gone = despawned.contains(&entity)
                || (before.get(entity).is_none() && !fresh.contains(&entity));
            is_gone && !due.contains(&entity)
        };
        let comes_back = |part| directory.parts.get(&part).is_some_and(|link| !is_ghost(link.root));
        let ghosts = self.seen.iter().filter(|own| is_ghost(own.entity) && !comes_back(own.entity));
        let mut ghosts: Vec<(u64, Entity)> = ghosts.map(|own| (own.order, own.entity)).collect();
        ghosts.sort_unstable();

        despawned.iter().for_each(|&entity| _ = before.remove(entity));
        self.seen.arrivals = self.seen.arrivals.max(before.arrivals);
        for &record in before.iter() {
            if self.seen.get(record.entity).is_none() && !arrived.contains(&record.entity) {
                self.seen.insert(record);
            }
        }
        self.touches = touches;
        self.unwritten.clear();
        let current = std::mem::replace(&mut self.directory, directory);
        if !Arc::ptr_eq(&current, &self.directory) {
            let bodies = differing(current.links(), self.directory.links());
            let others = [
                differing(&current.joints, &self.directory.joints),
                differing(&current.cloths, &self.directory.cloths),
            ];
            changes.extend(
                bodies
                    .iter()
                    .chain(others.iter().flatten())
                    .map(|&entity| (entity, Change::Anything)),
            );
            bodies.into_iter().for_each(|entity| self.keep_if_streamed(entity, &current));
        }
        *self.inbox.lock() = changes;
        ghosts.into_iter().for_each(|(_, entity)| self.remove_body_of(entity));
        before
    }

    /// The streamer's objects are not rolled back, so their links must not be.
    fn keep_if_streamed(&mut self, entity: Entity, current: &Directory) {
        let (now, then) = (current.links().get(&entity), self.directory.link(entity));
        match (now.map(|link| link.home), then.map(|link| link.home), now) {
            (Some(Home::Object(id)), Some(Home::Body(_)), _) => self.remove_object(id),
            (Some(Home::Object(_)), _, Some(now)) => {
                self.directory_mut().set_link(entity, now.clone())
            }
            (_, Some(Home::Object(_)), _) => _ = self.directory_mut().remove_link(entity),
            _ => {}
        }
    }

    /// For a snapshot that knows no entities. Returns what was seen until now.
    fn keep_what_is_left(&mut self) -> Seen {
        let (old, world) = (self.directory.clone(), &mut self.world);
        let mut new = Directory::new(old.anonymous, old.gravity);
        for (&entity, link) in old.links() {
            let home = match link.home {
                Home::Body(id) => Home::Body(BodyId::from_shared_bits(id.to_shared_bits(), world)),
                object => object,
            };
            match home {
                Home::Body(id) if !world.contains_body(id) => {
                    self.inbox.push(entity, Change::Anything)
                }
                _ => new.set_link(entity, Link { home, ..Link::clone(link) }),
            }
        }
        for (&entity, link) in &old.joints {
            let id = JointId::from_shared_bits(link.id.to_shared_bits(), world);
            new.set_joint(entity, JointLink { id, ..JointLink::clone(link) });
            self.inbox.push(entity, Change::Attachment);
        }
        for (&entity, link) in &old.cloths {
            let id = SoftBodyId::from_shared_bits(link.id.to_shared_bits(), world);
            new.cloths.insert(entity, Arc::new(ClothLink { id, ..ClothLink::clone(link) }));
            self.inbox.push(entity, Change::Attachment);
        }
        let is_ghost = |&id: &BodyId| old.slot(id).is_some() && new.slot(id).is_none();
        for ghost in world.body_ids().filter(is_ghost).collect::<Vec<_>>() {
            // It has just been listed.
            _ = world.remove_body(ghost);
        }
        let mut moved = Vec::new();
        world.read_moved_bodies(&mut moved);
        self.unwritten.append(&mut moved);
        self.seen.edited.extend(world.body_ids());
        self.directory = Arc::new(new);
        self.seen.clone()
    }
}

fn map_entities(
    (directory, touches, seen): (&mut Arc<Directory>, &mut Arc<Touches>, &mut Seen),
    respawned: &EntityHashMap<Entity>,
) {
    if !respawned.is_empty() {
        let map = &|entity| respawned.get(&entity).copied().unwrap_or(entity);
        *directory = Arc::new(directory.mapped(map));
        Arc::make_mut(touches).map_entities(map);
        seen.map_entities(map);
    }
}

fn differing<T>(a: &EntityHashMap<Arc<T>>, b: &EntityHashMap<Arc<T>>) -> Vec<Entity> {
    let changed = a
        .iter()
        .filter(|(entity, own)| !b.get(*entity).is_some_and(|other| Arc::ptr_eq(own, other)));
    changed
        .map(|(entity, _)| entity)
        .chain(b.keys().filter(|&entity| !a.contains_key(entity)))
        .copied()
        .collect()
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PhysicsSync, catch_up.in_set(SyncStage::Begin));
}

/// After a restore, sets back the components that the user has not written since the plugin did.
pub(crate) fn catch_up(world: &mut World) {
    if world.resource::<Physics>().rewound.is_some() {
        world.run_schedule(Revive);
    }
    let physics = world.resource::<Physics>();
    let Some(Rewound { before, .. }) = &physics.rewound else { return };
    let pairs = physics.seen.iter().map(|own| (*own, before.get(own.entity).copied()));
    let differing: Vec<(Record, Option<Record>)> =
        pairs.filter(|(own, before)| Some(*own) != *before).collect();
    let inbox = physics.inbox.clone();
    let sleep_edits = entities_with(&inbox.lock(), Change::Sleep);
    // These were still to get their bodies, so `Sleeping` tells of what came later.
    let unseen = before.iter().filter(|own| own.asleep && physics.seen.get(own.entity).is_none());
    let unseen: Vec<Entity> = unseen.map(|own| own.entity).collect();
    for entity in unseen.into_iter().filter(|entity| !sleep_edits.contains(entity)) {
        show_sleep(world, &inbox, entity, false);
    }
    for (then, before) in differing {
        let entity = then.entity;
        inbox.push(entity, Change::Anything);
        let Some(before) = before else { continue };
        if world.get(entity).map(ChildOf::parent) == then.parent {
            set_back(world, entity, before.transform, then.transform);
        }
        set_back(world, entity, LinearVelocity(before.linear), LinearVelocity(then.linear));
        set_back(world, entity, AngularVelocity(before.angular), AngularVelocity(then.angular));
        if then.asleep != before.asleep && !sleep_edits.contains(&entity) {
            show_sleep(world, &inbox, entity, then.asleep);
        }
    }
    world.run_schedule(AfterRestore);
    world.resource_mut::<Physics>().rewound = None;
}

fn set_back<C: Component<Mutability = Mutable> + PartialEq>(
    world: &mut World,
    entity: Entity,
    before: C,
    then: C,
) {
    let (ticks, now) = (world.resource::<Physics>().ticks, world.change_tick());
    let Some(mut own) = world.get_mut::<C>(entity) else { return };
    let written = own.last_changed();
    let is_ours = !written.is_newer_than(ticks.looked, now)
        || [ticks.stepped, ticks.shown].contains(&Some(written));
    if is_ours && *own == before {
        own.set_if_neq(then);
    }
}
