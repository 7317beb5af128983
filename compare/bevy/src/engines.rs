//! Each plugin with its default solver, in the fixed schedules, and with sleep turned off.

use crate::scenes::{CAPSULE_LENGTH, FRICTION, Form, Ground, RADIUS, Scene, hull};
use bevy::prelude::*;

/// Adds the plugin and the ground, and returns the entities of the scene's bodies.
pub type Engine = fn(&mut App, &Scene) -> Vec<Entity>;

pub const ALL: [(&str, Engine); 3] =
    [("bevy_ferrojolt", ferrojolt), ("avian3d", avian), ("bevy_rapier3d", rapier)];

/// `forms` are in the order of [`Form`].
fn spawn<C: Component + Clone>(
    app: &mut App,
    scene: &Scene,
    ground: (C, impl Bundle),
    forms: [C; 4],
    body: impl Bundle + Clone,
) -> Vec<Entity> {
    let depth = match scene.ground {
        Ground::Slab(size) => size.y / 2.0,
        Ground::Mesh(..) => 0.0,
    };
    let world = app.world_mut();
    world.spawn((ground, Transform::from_xyz(0.0, -depth, 0.0)));
    let each = |&(form, at): &(Form, Vec3)| {
        world
            .spawn((body.clone(), forms[form as usize].clone(), Transform::from_translation(at)))
            .id()
    };
    scene.bodies.iter().map(each).collect()
}

fn ferrojolt(app: &mut App, scene: &Scene) -> Vec<Entity> {
    use bevy_ferrojolt::prelude::*;
    app.add_plugins(FerrojoltPlugin::default());
    let ground = match &scene.ground {
        Ground::Slab(size) => Collider::cuboid(size.x, size.y, size.z),
        Ground::Mesh(vertices, triangles) => Collider::trimesh(vertices.clone(), triangles.clone()),
    };
    let forms = [
        Collider::cuboid(1.0, 1.0, 1.0),
        Collider::sphere(RADIUS),
        Collider::capsule(RADIUS, CAPSULE_LENGTH),
        Collider::convex_hull(hull()),
    ];
    spawn(
        app,
        scene,
        (ground, Friction(FRICTION)),
        forms,
        (RigidBody::Dynamic, Friction(FRICTION), SleepingDisabled),
    )
}

fn avian(app: &mut App, scene: &Scene) -> Vec<Entity> {
    use avian3d::prelude::*;
    app.add_plugins(PhysicsPlugins::default());
    let ground = match &scene.ground {
        Ground::Slab(size) => Collider::cuboid(size.x, size.y, size.z),
        Ground::Mesh(vertices, triangles) => Collider::trimesh(vertices.clone(), triangles.clone()),
    };
    let hull = Collider::convex_hull(hull()).expect("the points span a volume");
    let forms = [
        Collider::cuboid(1.0, 1.0, 1.0),
        Collider::sphere(RADIUS),
        Collider::capsule(RADIUS, CAPSULE_LENGTH),
        hull,
    ];
    let friction = Friction::new(FRICTION);
    spawn(
        app,
        scene,
        (ground, (RigidBody::Static, friction)),
        forms,
        (RigidBody::Dynamic, friction, SleepingDisabled),
    )
}

fn rapier(app: &mut App, scene: &Scene) -> Vec<Entity> {
    use bevy_rapier3d::prelude::*;
    app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
    let ground = match &scene.ground {
        Ground::Slab(size) => Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Ground::Mesh(vertices, triangles) => {
            Collider::trimesh(vertices.clone(), triangles.clone()).expect("it has triangles")
        }
    };
    let hull = Collider::convex_hull(&hull()).expect("the points span a volume");
    let forms = [
        Collider::cuboid(0.5, 0.5, 0.5),
        Collider::ball(RADIUS),
        Collider::capsule_y(CAPSULE_LENGTH / 2.0, RADIUS),
        hull,
    ];
    let friction = Friction::coefficient(FRICTION);
    spawn(
        app,
        scene,
        (ground, friction),
        forms,
        (RigidBody::Dynamic, friction, Velocity::zero(), Sleeping::disabled()),
    )
}
