//! Shows the scene from the side.

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy_ferrojolt::prelude::*;

pub fn plugin(app: &mut App) {
    let window = Window { title: "box_pour".into(), resolution: (900, 560).into(), ..default() };
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .insert_resource(ClearColor(Color::srgb(0.09, 0.1, 0.13)))
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, dress);
}

fn spawn_camera(mut commands: Commands) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 8.0 };
    let view = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::Orthographic(view)));
}

fn dress(
    mut commands: Commands,
    colliders: Query<(Entity, &Collider, Has<RigidBody>), Added<Collider>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for (entity, collider, moves) in &colliders {
        let (mesh, hue) = match *collider {
            Collider::Cuboid { size, .. } => (Mesh::from(Rectangle::from_size(size.xy())), 20.0),
            Collider::Sphere { radius, .. } => (Mesh::from(Circle::new(radius)), 175.0),
            _ => continue,
        };
        let hue = hue + (entity.index_u32() % 8 * 4) as f32;
        let color = if moves { Color::hsl(hue, 0.7, 0.6) } else { Color::srgb(0.4, 0.42, 0.55) };
        commands
            .entity(entity)
            .insert((Mesh2d(meshes.add(mesh)), MeshMaterial2d(materials.add(color))));
    }
}
