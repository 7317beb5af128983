//! A small game with a bit of everything, to be played straight and with rollbacks.

use crate::support::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;

/// Marks what the game rolls back, and names it alike for peers.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(pub u32);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Bullet {
    pub dies_at: u32,
}

#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Match {
    pub tick: u32,
    /// Starts, ends, entries, exits and broken joints, as read before physics and after it.
    pub score: [[Vec<Entry>; 5]; 2],
    /// Each owner of `CollidingEntities`, followed by those.
    pub touched: Vec<Entry>,
    pub slept: Vec<Entry>,
}

/// A tick, and who took part.
type Entry = (u32, Vec<Tag>);

/// Events also name the level, which is not rolled back, and entities that are gone.
#[derive(Resource, Default)]
pub struct Tags(EntityHashMap<Tag>);

const POOL: std::ops::Range<u32> = 50..53;

pub fn begin_match(world: &mut World, level: impl IntoIterator<Item = Entity>) {
    world.init_resource::<Match>();
    world.insert_resource(Tags(level.into_iter().zip((60..).map(Tag)).collect()));
    world.add_observer(
        |on: On<Add, Tag>, all: Query<&Tag, Allow<Disabled>>, mut tags: ResMut<Tags>| {
            // Nothing may name an entity any more once a rollback has replaced it.
            let tag = *all.get(on.entity).unwrap();
            tags.0.retain(|_, own| *own != tag);
            tags.0.insert(on.entity, tag);
        },
    );
}

pub fn spawn_arena(world: &mut World) {
    let level = world.spawn(RigidBody::Static).id();
    let [left, right] = [-10.0, 10.0].map(|x| {
        world.spawn((Collider::cuboid(20.0, 2.0, 60.0), at(x, -1.0, 0.0), ChildOf(level))).id()
    });
    let gate = world.spawn((Collider::cuboid(1.0, 4.0, 4.0), Sensor, at(-2.0, 2.0, 0.0))).id();
    begin_match(world, [level, left, right, gate]);
    let listening = (CollisionEventsEnabled, CollidingEntities::default());
    for number in 0..8u8 {
        let place = at(
            0.1 * f32::from(number / 2),
            0.5 + f32::from(number / 2),
            f32::from(number % 2) - 0.5,
        );
        world.spawn((
            Tag(number.into()),
            RigidBody::Dynamic,
            unit_cube(),
            place,
            Mass(5.0),
            listening.clone(),
        ));
    }
    world.spawn((Tag(9), crate_at(8.0, 0.5, 8.0)));
    for (tag, x) in [(10, 3.0), (11, 5.0)] {
        world.spawn((
            Tag(tag),
            CharacterController::default(),
            Collider::capsule(0.3, 1.0),
            at(x, 1.0, 4.0),
        ));
    }
    let chassis =
        (Collider::cuboid(1.8, 0.6, 4.0), Mass(1500.0), CenterOfMassOffset(Vec3::Y * -0.3));
    world.spawn((Tag(20), Vehicle::default(), chassis, at(-8.0, 0.9, -10.0)));
    let mut above = None;
    for link in 0..3u8 {
        let x = f32::from(link);
        let own = world
            .spawn((
                Tag(30 + u32::from(link)),
                RigidBody::Dynamic,
                Collider::sphere(0.3),
                Mass(2.0),
                at(x + 1.0, 8.0, -5.0),
            ))
            .id();
        let settings = JointSettings::point(to_rvec3(v(x, 8.0, -5.0)))
            .break_force((link == 2).then_some(30.0));
        let joint = above.map_or(Joint::to_world(own, settings.clone()), |above| {
            Joint::new(above, own, settings)
        });
        world.spawn((Tag(35 + u32::from(link)), joint));
        above = Some(own);
    }
    world.spawn((
        Tag(40),
        RigidBody::Animated,
        Collider::cuboid(3.0, 0.2, 3.0),
        at(5.0, 1.0, -12.0),
    ));
    world.spawn((Tag(41), crate_at(5.0, 1.6, -12.0)));
    for tag in POOL {
        world.spawn((
            Tag(tag),
            RigidBody::Dynamic,
            Collider::sphere(0.2),
            Mass(1.0),
            RigidBodyDisabled,
            listening.clone(),
        ));
    }
}

/// What the players do follows from the tick.
pub fn play(
    mut commands: Commands,
    mut state: ResMut<Match>,
    mut all: Query<(
        Entity,
        &Tag,
        Option<&mut Transform>,
        Option<&mut CharacterInput>,
        Option<&mut VehicleControls>,
    )>,
) {
    state.tick += 1;
    let (tick, time) = (state.tick, state.tick as f32 * DT);
    let shot = |z| (at(-5.0, 1.5, z), LinearVelocity(v(25.0, 1.0, 0.0)));
    for (entity, &Tag(tag), transform, input, controls) in &mut all {
        if let Some(mut input) = input {
            input.walk = Vec3::X * if tag == 10 { 2.0 } else { -2.0 };
            input.jump = (tick % 25 == 0).then_some(3.0);
        }
        if let Some(mut controls) = controls {
            *controls = VehicleControls::default().throttle(1.0).steer((3.0 * time).sin());
        }
        match tag {
            40 => transform.unwrap().translation.x = 5.0 + time.sin(),
            9 if tick == 52 => {
                _ = commands
                    .entity(entity)
                    .insert((Friction(0.1), ExternalImpulse::new(Vec3::X * 2000.0)))
            }
            _ if POOL.contains(&tag) && tick % 21 == (tag - POOL.start) * 7 => {
                commands.entity(entity).remove::<RigidBodyDisabled>().insert(shot(0.4));
            }
            _ if POOL.contains(&tag) && (tick + 6) % 21 == (tag - POOL.start) * 7 => {
                _ = commands.entity(entity).insert(RigidBodyDisabled)
            }
            _ => {}
        }
    }
    if tick % 5 == 0 {
        let body = (
            Tag(100 + 2 * tick),
            Bullet { dies_at: tick + 3 + tick % 17 },
            RigidBody::Dynamic,
            Collider::sphere(0.15),
            Mass(1.0),
        );
        let fin = (
            Tag(101 + 2 * tick),
            Collider::cuboid(0.3, 0.1, 0.1),
            at(-0.2, 0.0, 0.0),
            Friction(0.9),
        );
        commands.spawn((body, shot(-0.4), CollisionEventsEnabled, children![fin]));
    }
}

pub fn keep_score<const WHEN: usize>(
    mut state: ResMut<Match>,
    (mut starts, mut ends): (MessageReader<CollisionStart>, MessageReader<CollisionEnd>),
    (mut enters, mut exits): (MessageReader<SensorEnter>, MessageReader<SensorExit>),
    mut breaks: MessageReader<JointBroken>,
    (lists, sleepers): (Query<(Entity, &CollidingEntities)>, Query<Entity, With<Sleeping>>),
    tags: Res<Tags>,
) {
    let tick = state.tick;
    let entry = |all: &[Entity]| -> Entry { (tick, all.iter().map(|own| tags.0[own]).collect()) };
    let [started, ended, entered, left, broken] = &mut state.score[WHEN];
    started.extend(
        starts.read().map(|on| entry(&[on.entity, on.collider1, on.collider2, on.body1, on.body2])),
    );
    ended.extend(
        ends.read().map(|on| entry(&[on.entity, on.collider1, on.collider2, on.body1, on.body2])),
    );
    entered.extend(enters.read().map(|on| entry(&[on.sensor, on.body])));
    left.extend(exits.read().map(|on| entry(&[on.sensor, on.body])));
    broken.extend(breaks.read().map(|on| entry(&[on.joint])));

    // Queries and sets have no order that peers share.
    let sorted = |mut all: Vec<Entity>| {
        all.sort_by_key(|own| tags.0[own]);
        all
    };
    for owner in sorted(lists.iter().map(|(owner, _)| owner).collect()) {
        let others = sorted(lists.get(owner).unwrap().1.iter().copied().collect());
        state.touched.push(entry(&[vec![owner], others].concat()));
    }
    state.slept.extend(sorted(sleepers.iter().collect()).into_iter().map(|own| entry(&[own])));
}

impl Match {
    /// Whether each kind of thing has happened, as read at `when`.
    pub fn is_eventful(&self, when: usize) -> bool {
        self.score[when].iter().chain([&self.slept]).all(|entries| !entries.is_empty())
            && self.touched.iter().any(|(_, tags)| tags.len() > 1)
    }
}

/// All that two runs must agree on.
pub fn outcome(world: &mut World) -> (Match, Vec<(Tag, Transform)>, u64) {
    let mut places: Vec<_> =
        world.query::<(&Tag, &Transform)>().iter(world).map(|(&tag, &own)| (tag, own)).collect();
    places.sort_by_key(|&(tag, _)| tag);
    (world.resource::<Match>().clone(), places, world.resource::<Physics>().state_hash())
}
