pub use bevy::ecs::system::RunSystemOnce;
pub use bevy::prelude::*;
pub use bevy::time::TimeUpdateStrategy;
pub use bevy_ferrojolt::ferrojolt::math::{to_rvec3, to_vec3};
pub use bevy_ferrojolt::prelude::*;

use bevy::ecs::component::Mutable;
use bevy_ferrojolt::ferrojolt::Body;
use std::fmt::Debug;
use std::path::Path;

pub const DT: f32 = 1.0 / 60.0;
pub const G: f32 = 9.81;
/// How far a resting body may sink in, and a little.
pub const SLOP: f32 = 0.021;

pub trait Distance: Copy + Debug {
    fn to(self, other: Self) -> f32;
}

impl Distance for f32 {
    fn to(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Distance for Vec3 {
    fn to(self, other: Self) -> f32 {
        self.distance(other)
    }
}

#[track_caller]
pub fn near<T: Distance>(found: T, expected: T, tolerance: f32) {
    assert!(
        found.to(expected) <= tolerance,
        "found {found:?}, expected {expected:?} ± {tolerance}"
    );
}

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

pub fn unit_cube() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

pub fn crate_at(x: f32, y: f32, z: f32) -> impl Bundle {
    (RigidBody::Dynamic, unit_cube(), at(x, y, z))
}

#[derive(Resource)]
struct Log<M: Message>(Vec<M>);

#[derive(Deref, DerefMut)]
pub struct Game(pub App);

impl Game {
    pub fn with(physics: FerrojoltPlugin, assets: AssetPlugin) -> Self {
        Self::in_world(WorldSettings::default(), physics, assets)
    }

    pub fn in_world(world: WorldSettings, physics: FerrojoltPlugin, assets: AssetPlugin) -> Self {
        Self::plus(world, physics, assets, |_| {})
    }

    /// With `more` plugins, and assets from `folder`.
    pub fn of(folder: &Path, more: impl FnOnce(&mut App)) -> Self {
        Self::plus(
            default(),
            default(),
            AssetPlugin { file_path: folder.to_str().unwrap().into(), ..default() },
            more,
        )
    }

    fn plus(
        world: WorldSettings,
        physics: FerrojoltPlugin,
        assets: AssetPlugin,
        more: impl FnOnce(&mut App),
    ) -> Self {
        let mut app = App::new();
        let physics = physics.world_settings(world.max_bodies(1000).worker_threads(1));
        app.add_plugins((MinimalPlugins, TransformPlugin, physics, assets))
            .init_asset::<Mesh>()
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        more(&mut app);
        let mut game = Self(app);
        game.record::<PhysicsFault>();
        game.finish();
        game.update();
        game
    }

    pub fn empty() -> Self {
        Self::with(default(), default())
    }

    pub fn weightless() -> Self {
        let mut game = Self::empty();
        game.insert_resource(Gravity(Vec3::ZERO));
        game
    }

    /// With ground up to y = 0.
    pub fn floored() -> (Self, Entity) {
        let mut game = Self::empty();
        let floor = game.spawn((Collider::cuboid(200.0, 2.0, 200.0), at(0.0, -1.0, 0.0)));
        (game, floor)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn get<C: Component + Clone>(&self, entity: Entity) -> C {
        self.world().get::<C>(entity).unwrap().clone()
    }

    pub fn get_mut<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.world().get::<C>(entity).is_some()
    }

    /// Fails on any fault that the test has not taken.
    #[track_caller]
    pub fn run(&mut self, ticks: usize) {
        assert_eq!(self.faults_in(ticks), []);
    }

    pub fn faults_in(&mut self, ticks: usize) -> Vec<PhysicsFault> {
        (0..ticks).for_each(|_| self.update());
        self.take()
    }

    pub fn record<M: Message + Clone>(&mut self) {
        let log = |mut messages: MessageReader<M>, mut log: ResMut<Log<M>>| {
            log.0.extend(messages.read().cloned())
        };
        self.insert_resource(Log::<M>(Vec::new())).add_systems(Last, log);
    }

    pub fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Log<M>>().0)
    }

    /// Where Bevy finds it in the world.
    pub fn place(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.get::<LinearVelocity>(entity).0
    }

    pub fn physics(&self) -> &Physics {
        self.world().resource()
    }

    pub fn body(&self, entity: Entity) -> Body<'_> {
        self.physics().body(self.physics().body_of(entity).unwrap()).unwrap()
    }

    pub fn query<R: 'static>(
        &mut self,
        ask: impl Fn(SpatialQuery) -> R + Send + Sync + 'static,
    ) -> R {
        self.world_mut().run_system_once(move |query: SpatialQuery| ask(query)).unwrap()
    }

    pub fn ray(&mut self, origin: Vec3, direction: Dir3) -> Option<SpatialHit> {
        self.query(move |query| {
            query.cast_ray(origin, direction, f32::INFINITY, &default()).unwrap()
        })
    }

    /// What is highest at a place.
    pub fn top(&mut self, x: f32, z: f32) -> Option<SpatialHit> {
        self.ray(v(x, 50.0, z), Dir3::NEG_Y)
    }
}

pub fn add_mesh(game: &mut Game, mesh: impl Into<Mesh>) -> Handle<Mesh> {
    game.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)
}

/// Loading happens on other threads.
pub fn wait_for(game: &mut Game, mut done: impl FnMut(&mut Game) -> bool) {
    for _ in 0..5000 {
        game.update();
        if done(game) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("it never happened");
}

pub fn in_folder(folder: &Path) -> Game {
    Game::of(folder, |_| {})
}

/// Runs until nothing waits for an asset.
pub fn loaded(game: &mut Game) {
    wait_for(game, |game| !game.physics().is_loading());
}
