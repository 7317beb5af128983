//! A Bevy game for the browser, without a picture. `.ci/release` links it beside `wasm-bindgen`, and runs it in Node.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

/// The height at which a ball of that radius comes to rest on a mesh.
#[wasm_bindgen]
pub fn drop_ball(radius: f32) -> Option<f32> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, FerrojoltPlugin::default()));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let corners = [vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0)];
    app.world_mut().spawn(Collider::trimesh(corners, [[0, 1, 2]]));
    let ball = (RigidBody::Dynamic, Collider::sphere(radius), Transform::from_xyz(0.0, 4.0, 0.0));
    let ball = app.world_mut().spawn(ball).id();
    (0..120).for_each(|_| app.update());
    Some(app.world().get::<Transform>(ball)?.translation.y)
}
