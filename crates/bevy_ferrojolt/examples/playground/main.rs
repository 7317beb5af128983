//! A character, a car and props in a glTF level.
//!
//! `cargo run --release -p bevy_ferrojolt --example playground --features example-window`
//!
//! W, A, S and D walk or drive, Space jumps or pulls the hand brake, E gets into the car or out of it,
//! and F throws a ball.

#![allow(clippy::type_complexity, reason = "queries are long types by nature")]

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_ferrojolt::prelude::*;

const WHEEL_RADIUS: f32 = 0.35;

/// On the character or the car, whichever the keys steer.
#[derive(Component)]
struct Steered;

#[derive(Component)]
struct Ball(Timer);

fn main() -> AppExit {
    let window = Window { title: "playground".into(), resolution: (1000, 560).into(), ..default() };
    let defaults = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(AssetPlugin { file_path: "examples/playground".into(), ..default() });
    App::new()
        .add_plugins((defaults, FerrojoltPlugin::default().interpolate_all(true)))
        .insert_resource(ClearColor(Color::srgb(0.62, 0.78, 0.92)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, (spawn_level, spawn_actors))
        .add_systems(
            Update,
            (steer, change_seats, throw, despawn_balls, follow, weigh_props, grip_ground),
        )
        .run()
}

#[derive(bevy::ecs::system::SystemParam)]
struct Looks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Looks<'_> {
    fn of(
        &mut self,
        mesh: impl Into<Mesh>,
        color: Color,
    ) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let material = StandardMaterial { double_sided: true, cull_mode: None, ..color.into() };
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(material)))
    }
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>, mut looks: Looks) {
    let colliders =
        SceneColliders::default().rule(SceneRule::new("Crate*").body(RigidBody::Dynamic));
    commands.spawn((WorldAssetRoot(assets.load("level.gltf#Scene0")), colliders));

    let flag = Plane3d::new(Vec3::Z, Vec2::new(1.0, 0.6)).mesh().subdivisions(10).build();
    let cloth =
        Cloth::default().pin_where(&flag, |at| at.x < -0.99).force(Vec3::new(25.0, 0.0, 6.0));
    commands.spawn((
        looks.of(flag, Color::srgb(0.85, 0.2, 0.3)),
        cloth,
        Transform::from_xyz(-5.9, 4.4, -9.0),
    ));

    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 9.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::None));
}

fn spawn_actors(mut commands: Commands, mut looks: Looks) {
    let body = Capsule3d::new(0.35, 1.1);
    let look = looks.of(body, Color::srgb(0.95, 0.75, 0.2));
    commands.spawn((
        Steered,
        CharacterController::default(),
        Collider::from(body),
        look,
        Transform::from_xyz(0.0, 1.0, 2.0),
    ));

    let (paint, chassis, cabin) =
        (Color::srgb(0.2, 0.45, 0.85), Cuboid::new(1.7, 0.6, 4.0), Cuboid::new(1.5, 0.55, 1.8));
    let car = commands
        .spawn((
            Vehicle(VehicleSettings::car(Vec3::new(0.85, -0.1, 1.4), WHEEL_RADIUS)),
            (
                Collider::from(chassis),
                looks.of(chassis, paint),
                Mass(1500.0),
                CenterOfMassOffset(Vec3::Y * -0.5),
            ),
            Transform::from_xyz(4.5, 1.0, 0.0).looking_to(Dir3::Z, Dir3::Y),
            children![(
                Collider::from(cabin),
                looks.of(cabin, paint.lighter(0.2)),
                Transform::from_xyz(0.0, 0.55, -0.3)
            )],
        ))
        .id();
    for index in 0..4 {
        let tyre = Mesh::from(Cylinder::new(WHEEL_RADIUS, 0.25))
            .rotated_by(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        commands.spawn((ChildOf(car), Wheel(index), looks.of(tyre, Color::srgb(0.1, 0.1, 0.1))));
    }
}

/// Wooden boxes, light enough to be pushed by hand.
fn weigh_props(mut commands: Commands, props: Query<Entity, (Added<RigidBody>, With<Name>)>) {
    props.iter().for_each(|prop| _ = commands.entity(prop).insert(Density(20.0)));
}

fn grip_ground(mut commands: Commands, parts: Query<Entity, (Added<Collider>, With<Name>)>) {
    parts.iter().for_each(|part| _ = commands.entity(part).insert(Friction(1.0)));
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    steered: Single<(Option<&mut CharacterInput>, Option<&mut VehicleControls>), With<Steered>>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (right, ahead) = (axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyS, KeyCode::KeyW));
    let (character, car) = steered.into_inner();
    if let Some(mut input) = character {
        input.walk = Vec3::new(right, 0.0, -ahead).normalize_or_zero() * 4.0;
        input.jump = input.jump.or(keys.just_pressed(KeyCode::Space).then_some(5.0));
    }
    if let Some(mut controls) = car {
        *controls = VehicleControls::default()
            .throttle(ahead)
            .steer(right)
            .hand_brake(keys.pressed(KeyCode::Space).into());
    }
}

fn change_seats(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    person: Single<(Entity, &Transform, Has<Steered>), With<CharacterController>>,
    car: Single<(Entity, &Transform), With<Vehicle>>,
) {
    let ((person, standing, on_foot), (car, parked)) = (*person, *car);
    if !keys.just_pressed(KeyCode::KeyE) {
    } else if !on_foot {
        let door =
            Transform::from_translation(parked.translation + parked.right() * 1.8 + Vec3::Y * 0.5);
        commands.entity(car).remove::<Steered>().insert(VehicleControls::default().brake(1.0));
        commands.entity(person).remove::<RigidBodyDisabled>().insert((
            Steered,
            door,
            Visibility::Inherited,
        ));
    } else if standing.translation.distance(parked.translation) < 6.0 {
        commands.entity(person).remove::<Steered>().insert((
            RigidBodyDisabled,
            CharacterInput::default(),
            Visibility::Hidden,
        ));
        commands.entity(car).insert(Steered);
    }
}

fn throw(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    from: Single<&Transform, With<Steered>>,
    mut looks: Looks,
) {
    if keys.just_pressed(KeyCode::KeyF) {
        let ball = Sphere::new(0.25);
        commands.spawn((
            (
                Ball(Timer::from_seconds(20.0, TimerMode::Once)),
                looks.of(ball, Color::srgb(0.9, 0.3, 0.2)),
            ),
            (
                RigidBody::Dynamic,
                Collider::from(ball),
                Mass(8.0),
                Restitution(0.4),
                RollingResistance(0.05),
            ),
            (
                Transform::from_translation(from.translation + Vec3::Y * 1.4),
                LinearVelocity(Vec3::new(0.0, 2.0, -14.0)),
            ),
        ));
    }
}

fn despawn_balls(mut commands: Commands, time: Res<Time>, mut balls: Query<(Entity, &mut Ball)>) {
    for (entity, mut ball) in &mut balls {
        if ball.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn follow(
    target: Single<&Transform, With<Steered>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Steered>)>,
) {
    **camera = Transform::from_translation(target.translation + Vec3::new(0.0, 3.5, 8.0))
        .looking_at(target.translation + Vec3::new(0.0, 0.5, -3.0), Vec3::Y);
}
