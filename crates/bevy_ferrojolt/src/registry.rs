//! Where each feature says what its components do.

use crate::body::{Friction, LinearDamping, RigidBody};
use crate::changes::{Change, Inbox, Stale};
use crate::directory::Role;
use crate::physics::Physics;
use crate::remains::ComponentCopy;
use crate::schedule::{PhysicsSync, SyncStage};
use crate::written::Written;
use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::reflect::GetTypeRegistration;
use ferrojolt::{BodySettings, MotionType, PartSettings, Shape};

type Describe = Box<dyn Fn(BodySettings, EntityRef) -> BodySettings + Send + Sync>;
type DescribePart = Box<dyn Fn(PartSettings, EntityRef, &Shape) -> PartSettings + Send + Sync>;

/// Brings what one feature has in the world for an entity up to date. Returns whether to try again in
/// the next tick. The entity is `is_live` unless it is despawned or disabled.
pub(crate) type Attachment = fn(&mut World, &mut Physics, &Registry, Entity, bool) -> bool;

#[derive(Resource, Default)]
pub(crate) struct Registry {
    body: Vec<Describe>,
    /// These count on any of a body's colliders.
    collider: Vec<Describe>,
    part: Vec<DescribePart>,
    roles: Vec<fn(EntityRef) -> Option<Role>>,
    /// Made before the bodies that may stand on them.
    pub grounds: Vec<Attachment>,
    pub attachments: Vec<Attachment>,
    pub copies: Vec<fn(EntityRef) -> Option<ComponentCopy>>,
    #[cfg(feature = "ggrs")]
    pub columns: Vec<crate::columns::Save>,
}

impl Registry {
    /// All but its pose and velocities.
    pub fn describe<'a>(
        &self,
        own: EntityRef<'a>,
        kind: RigidBody,
        colliders: impl Iterator<Item = EntityRef<'a>>,
    ) -> BodySettings {
        let start = match kind {
            RigidBody::Static => BodySettings::new_static(),
            RigidBody::Dynamic => BodySettings::new_dynamic(),
            // Its mass has no effect, but a mesh must be given one.
            RigidBody::Kinematic | RigidBody::Animated => {
                BodySettings::new(MotionType::Kinematic).mass(1.0)
            }
        };
        let start = start
            .friction(Friction::default().0)
            .linear_damping(LinearDamping::default().0)
            .report_sleep(true);
        let settings = self.body.iter().fold(start, |settings, set| set(settings, own));
        let all = colliders.filter(|collider| collider.id() != own.id()).chain([own]);
        all.fold(settings, |settings, at| {
            self.collider.iter().fold(settings, |settings, set| set(settings, at))
        })
    }

    /// What a child collider has of its own.
    pub fn describe_part(&self, own: EntityRef, shape: &Shape) -> PartSettings {
        self.part.iter().fold(default(), |settings, set| set(settings, own, shape))
    }

    /// Whether an entity asks for its contacts.
    pub fn listens(&self, own: EntityRef) -> bool {
        self.collider
            .iter()
            .fold(BodySettings::new_static(), |settings, set| set(settings, own))
            .report_contacts
    }

    pub fn role_of(&self, own: EntityRef) -> Role {
        self.roles.iter().find_map(|role| role(own)).unwrap_or(Role::Plain)
    }
}

pub(crate) trait Ours:
    Component<Mutability = Mutable> + Clone + PartialEq + GetTypeRegistration
{
}

impl<C: Component<Mutability = Mutable> + Clone + PartialEq + GetTypeRegistration> Ours for C {}

/// All but `note_presence` and `arrives` register their component, so use one of those once for each.
pub(crate) trait Register {
    fn app(&mut self) -> &mut App;

    /// Reflects it and rolls it back.
    fn component<C: Ours>(&mut self) -> &mut App {
        #[cfg(feature = "ggrs")]
        registry(self.app()).columns.push(crate::columns::save::<C>);
        registry(self.app()).copies.push(|own| {
            let saved = own.get::<C>()?.clone();
            Some(Box::new(move |to| _ = to.insert(saved.clone())))
        });
        self.app().register_type::<C>()
    }

    fn note_presence<C: Component>(&mut self, change: Change) -> &mut App {
        note::<Add, C>(self.app(), change);
        note::<Remove, C>(self.app(), change)
    }

    /// It puts something into the world.
    fn arrives<C: Component>(&mut self) -> &mut App {
        note::<Add, C>(self.app(), Change::Arrived);
        note::<Despawn, C>(self.app(), Change::Despawned)
    }

    fn watch_presence<C: Ours>(&mut self, change: Change) -> &mut App {
        self.component::<C>().note_presence::<C>(change)
    }

    fn watch_value<C: Ours>(&mut self, change: Change) -> &mut App {
        let inbox = inbox(self.app());
        let find = move |own: Written<C>| own.for_each(|entity, _| inbox.push(entity, change));
        note::<Remove, C>(
            self.component::<C>().add_systems(PhysicsSync, find.in_set(SyncStage::Watch)),
            change,
        )
    }

    fn body_setting<C: Ours>(&mut self, set: fn(BodySettings, &C) -> BodySettings) -> &mut App {
        registry(self.app()).body.push(describe(set));
        self.watch_value::<C>(Change::Body(Stale::SETTINGS))
    }

    /// A setting of a body that a child collider may have of its own.
    fn part_setting<C: Ours>(
        &mut self,
        set: fn(BodySettings, &C) -> BodySettings,
        set_part: fn(PartSettings, &C, &Shape) -> PartSettings,
    ) -> &mut App {
        let mut registry = registry(self.app());
        registry.body.push(describe(set));
        registry.part.push(Box::new(move |part, own, shape| {
            own.get().map_or(part, |own| set_part(part, own, shape))
        }));
        self.watch_value::<C>(Change::Body(Stale::BUILD))
    }

    /// Only its presence counts.
    fn body_marker<C: Ours>(&mut self, set: fn(BodySettings) -> BodySettings) -> &mut App {
        registry(self.app()).body.push(describe(move |body, _: &C| set(body)));
        self.watch_presence::<C>(Change::Body(Stale::SETTINGS))
    }

    /// Its presence counts, on a body or on any of its colliders.
    fn collider_marker<C: Ours>(&mut self, set: fn(BodySettings) -> BodySettings) -> &mut App {
        registry(self.app()).collider.push(describe(move |body, _: &C| set(body)));
        self.watch_presence::<C>(Change::Body(Stale::BUILD))
    }

    /// It makes a body something special. Of several, the first that was registered counts.
    fn role<C: Ours>(&mut self, role: fn(EntityRef) -> Option<Role>) -> &mut App {
        registry(self.app()).roles.push(role);
        self.watch_value::<C>(Change::Body(Stale::SETTINGS))
    }

    /// It puts something other than a body into the world.
    fn attachment<C: Ours>(&mut self, sync: Attachment) -> &mut App {
        registry(self.app()).attachments.push(sync);
        self.arrives::<C>().watch_value::<C>(Change::Attachment)
    }

    /// An attachment that bodies may stand on.
    fn ground<C: Ours>(&mut self, sync: Attachment) -> &mut App {
        registry(self.app()).grounds.push(sync);
        self.arrives::<C>().watch_value::<C>(Change::Attachment)
    }
}

impl Register for App {
    fn app(&mut self) -> &mut App {
        self
    }
}

fn registry(app: &mut App) -> Mut<'_, Registry> {
    app.world_mut().get_resource_or_init()
}

fn inbox(app: &App) -> Inbox {
    app.world().resource::<Physics>().inbox.clone()
}

fn describe<C: Component>(
    set: impl Fn(BodySettings, &C) -> BodySettings + Send + Sync + 'static,
) -> Describe {
    Box::new(move |body, own| own.get().map_or(body, |own| set(body, own)))
}

fn note<E: EntityEvent, C: Component>(app: &mut App, change: Change) -> &mut App {
    let inbox = inbox(app);
    app.add_observer(move |on: On<E, C>| inbox.push(on.event().event_target(), change))
}
