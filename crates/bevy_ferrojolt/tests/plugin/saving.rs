//! Scenes, save games and inspectors.

use crate::figures::figure;
use crate::support::*;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::scene::ScenePlugin;
use bevy::world_serialization::WorldSerializationPlugin;
use bevy::world_serialization::serde::WorldDeserializer;
use serde::de::DeserializeSeed;
use std::fmt::Debug;

#[test]
fn a_scene_asset_with_colliders_spawns() {
    let mut game = Game::of("".as_ref(), |app| {
        app.add_plugins(WorldSerializationPlugin)
            .register_type::<Transform>()
            .register_type::<GlobalTransform>()
            .register_type::<TransformTreeChanged>();
        app.register_type::<ChildOf>().register_type::<Children>();
    });
    let mut scene = World::new();
    scene.spawn((
        crate_at(0.0, 0.0, 0.0),
        TransformInterpolation,
        children![(unit_cube(), at(3.0, 0.0, 0.0))],
    ));
    let scene = game.world_mut().resource_mut::<Assets<WorldAsset>>().add(WorldAsset::new(scene));
    game.spawn((WorldAssetRoot(scene), at(10.0, 0.0, 0.0)));
    game.run(3);
    assert_eq!(game.top(13.0, 0.0).unwrap().body, game.top(10.0, 0.0).unwrap().entity);
}

#[test]
fn a_save_game_in_ron_goes_on_in_another_app() {
    let [mut game, mut other] =
        [(); 2].map(|()| Game::of("".as_ref(), |app| _ = app.register_type::<Transform>()));
    game.spawn((
        Collider::from(Shape::new_box(v(50.0, 1.0, 50.0)).unwrap()),
        at(0.0, -1.0, 0.0),
        Friction(1.0),
    ));
    let door = game.spawn((crate_at(10.0, 3.0, 0.0), CollidingEntities::default()));
    game.spawn((Collider::height_field([2.0; 16], Vec3::ONE), at(-20.0, 0.0, 0.0)));
    game.spawn(Joint::to_world(
        door,
        JointSettings::hinge(to_rvec3(v(8.0, 3.0, 0.0)), Vec3::Y).motor(Motor::velocity(1.0)),
    ));
    let car = game.spawn((
        Vehicle::default(),
        Collider::cuboid(1.8, 0.6, 4.0),
        Mass(1500.0),
        at(0.0, 0.8, 0.0),
    ));
    game.spawn((CharacterController::default(), Collider::capsule(0.3, 1.0), at(-5.0, 0.9, 0.0)));
    game.run(30);
    *game.get_mut::<Vehicle>(car).path_mut::<f32>(".0.wheels[0].radius").unwrap() = 0.4;

    let world = game.world_mut();
    let entities: Vec<Entity> =
        world.query_filtered::<Entity, Or<(With<Collider>, With<Joint>)>>().iter(world).collect();
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let saved = DynamicWorldBuilder::from_world(world, &registry)
        .extract_entities(entities.into_iter())
        .build();
    let text = saved.serialize(&registry).unwrap();
    let mut server = other.world().resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut server };
    let read = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    (0..7).for_each(|_| _ = other.spawn(()));
    let mut map = EntityHashMap::new();
    read.write_to_world(other.world_mut(), &mut map).unwrap();

    [&mut game, &mut other].into_iter().for_each(|own| own.run(30));
    near(other.top(-20.0, 0.0).unwrap().point.y, 2.0, 1e-3);
    near(other.place(map[&door]), game.place(door), 0.01);
    near(other.place(map[&car]), game.place(car), 0.02);
    assert_eq!(
        other.physics().vehicle(other.body(map[&car]).id()).unwrap().settings().wheels[0].radius,
        0.4
    );
}

/// Maps all entities to one, and reads them off the value's text, so that no field can be forgotten.
fn maps_all<T: Debug>(mut value: T, map: fn(&mut T, &mut EntityHashMap<Entity>)) {
    let target = Entity::from_raw_u32(9999).unwrap();
    let all = (0..9999).filter_map(Entity::from_raw_u32);
    map(&mut value, &mut all.map(|entity| (entity, target)).collect());
    let text = format!("{value:?}");
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let mut entities = words.filter(|word| word.ends_with("v0")).peekable();
    assert!(entities.peek().is_some() && entities.all(|own| own == "9999v0"), "{text}");
}

#[test]
fn all_that_names_an_entity_can_be_mapped() {
    let (mut game, _) = Game::floored();
    macro_rules! each {
        ($($kind:ty),* => $do:ident) => { $($do::<$kind>(&mut game);)* };
    }
    fn record<M: Message + Clone>(game: &mut Game) {
        game.record::<M>();
    }
    fn message<M: Message + MapEntities + Debug>(game: &mut Game) {
        maps_all(game.take::<M>().remove(0), M::map_entities);
    }
    fn component<C: Component + MapEntities + FromReflect + Debug>(game: &mut Game) {
        let own = game.world_mut().query::<&C>().iter(game.world()).next().unwrap();
        maps_all(C::from_reflect(own).unwrap(), <C as MapEntities>::map_entities);
        maps_all(C::from_reflect(own).unwrap(), <C as Component>::map_entities);
    }
    each!(CollisionStart, CollisionEnd, SensorEnter, SensorExit, JointBroken => record);

    let lists = (CollidingEntities::default(), Contacts::default());
    game.spawn((crate_at(5.0, 0.5, 0.0), lists));
    game.spawn((CharacterController::default(), Collider::sphere(0.5), at(10.0, 0.5, 0.0)));
    game.spawn((
        RayCaster::new(Vec3::ZERO, Dir3::NEG_Y),
        ShapeCaster::new(unit_cube(), Vec3::ZERO, Dir3::NEG_Y),
        at(15.0, 2.0, 0.0),
    ));
    game.spawn((unit_cube(), Sensor, at(20.0, 0.5, 0.0)));
    let ball = game.spawn((crate_at(20.0, 0.5, 0.0), CollisionEventsEnabled));
    let load = game.spawn(crate_at(25.0, 9.0, 0.0));
    let weak = JointSettings::point(to_rvec3(v(25.0, 10.0, 0.0))).break_force(Some(1.0));
    game.spawn(Joint::to_world(load, weak));
    figure(&mut game, Ragdoll::default());
    game.run(5);
    game.edit(ball).insert(at(30.0, 9.0, 0.0));
    game.run(2);
    game.edit(load).insert(Mass(-1.0));
    game.update();

    each!(CollisionStart, CollisionEnd, SensorEnter, SensorExit, JointBroken, PhysicsFault => message);
    each!(CollidingEntities, Contacts, CharacterState, RayHits, ShapeHits, Joint => component);
    each!(RagdollBone, RagdollPartOf, RagdollParts => component);
    maps_all(game.top(5.0, 0.0).unwrap(), SpatialHit::map_entities);
}

#[test]
fn an_inspector_reaches_into_a_joint() {
    let mut game = Game::weightless();
    let door = game.spawn(crate_at(0.0, 0.0, 0.0));
    let hinge = game.spawn(Joint::to_world(
        door,
        JointSettings::hinge(to_rvec3(Vec3::ZERO), Vec3::Y).motor(Motor::velocity(1.0)),
    ));
    game.run(1);
    *game
        .get_mut::<Joint>(hinge)
        .path_mut::<f32>("settings.options.axes[3].motor.0.velocity.0")
        .unwrap() = -2.0;
    game.run(5);
    near(game.get::<AngularVelocity>(door).y, -2.0, 0.01);
}

#[cfg(feature = "serialize")]
#[test]
fn components_pass_through_serde() {
    let joint =
        Joint::to_world(Entity::from_raw_u32(7).unwrap(), JointSettings::point(to_rvec3(Vec3::X)));
    let compound = Collider::compound([(Vec3::X, Quat::IDENTITY, Collider::capsule(0.5, 1.0))]);
    let all = (
        RigidBody::Animated,
        compound,
        Friction(0.3),
        LockedAxes::PLANE_XY,
        joint,
        Vehicle::default(),
        Cloth::default(),
    );
    let read = ron::from_str(&ron::to_string(&all).unwrap()).unwrap();
    assert_eq!(all, read);
    assert!(ron::to_string(&Collider::cooked(default())).is_err());
}

#[test]
fn bsn_spawns_bodies_and_joints() {
    let mut game = Game::of("".as_ref(), |app| _ = app.add_plugins(ScenePlugin));
    let scene = bsn! {
        Transform
        Children [
            (#Lamp RigidBody::Dynamic Collider::sphere(0.5) Mass(2.0) CollisionLayers { layer: 2 }),
            (Joint { second: #Lamp }),
        ]
    };
    game.world_mut().spawn_scene(scene).unwrap();
    game.run(20);
    let lamp = game.top(0.0, 0.0).unwrap();
    near(lamp.point.y, 0.5, 0.01);
    assert_eq!((game.body(lamp.body).mass(), game.body(lamp.body).layer()), (2.0, 2));
}
