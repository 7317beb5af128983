//! What the core promises at its default settings holds with the plugin's too.

use crate::support::*;

/// Each lays a flat floor of 1 m tiles up to y = 0, from x = -1 to 20.
const FLOORS: [(&str, fn(&mut Game)); 4] = [
    ("bodies", |game| tiles().for_each(|tile| _ = game.spawn((unit_cube(), tile)))),
    ("children", |game| {
        let level = game.spawn(RigidBody::Static);
        tiles().for_each(|tile| _ = game.spawn((unit_cube(), tile, ChildOf(level))));
    }),
    ("meshes", |game| {
        let cube = Collider::from_mesh(add_mesh(game, Cuboid::default()), MeshCollider::Trimesh);
        tiles().for_each(|tile| _ = game.spawn((cube.clone(), tile)));
    }),
    ("a height field", |game| {
        _ = game.spawn(Collider::height_field(vec![0.0; 41 * 41], v(40.0, 1.0, 40.0)))
    }),
];

fn tiles() -> impl Iterator<Item = Transform> {
    (0..21u8).map(|x| at(f32::from(x) - 0.5, -0.5, 0.3))
}

fn floor(lay: fn(&mut Game)) -> Game {
    let mut game = Game::empty();
    lay(&mut game);
    loaded(&mut game);
    game
}

#[test]
fn what_slides_over_seams_neither_hops_nor_slows() {
    const SPEED: f32 = 13.0;
    let things =
        [Collider::cuboid(0.5, 0.5, 0.5), Collider::sphere(0.25), Collider::cylinder(0.25, 0.5)];
    for (name, lay) in FLOORS {
        for thing in &things {
            let mut game = floor(lay);
            let slick = (Friction(0.0), LinearVelocity(Vec3::X * SPEED), CollisionEventsEnabled);
            // A little in the floor, as after a landing, it meets the side of each tile.
            let slider =
                game.spawn((RigidBody::Dynamic, thing.clone(), slick, at(0.0, 0.245, 0.3)));
            for _ in 0..80 {
                game.run(1);
                let (height, velocity) = (game.place(slider).y, game.velocity(slider));
                assert!(
                    height < 0.255 && velocity.distance(Vec3::X * SPEED) < 0.02 * SPEED,
                    "{thing:?} on {name} is at {height} m with {velocity} m/s"
                );
            }
        }
    }
}

#[test]
fn dice_of_a_centimetre_stack_and_fall_asleep() {
    const SIZE: f32 = 0.01;
    let small = (Collider::cuboid(SIZE, SIZE, SIZE), Vec3::ONE);
    for (name, lay) in FLOORS {
        for (die, scale) in [small.clone(), (unit_cube(), Vec3::splat(SIZE))] {
            let mut game = floor(lay);
            let places = [v(0.0, 0.5, 0.0), v(0.1, 1.5, 0.0), v(0.0, 2.5, 0.1)].map(|at| at * SIZE);
            let stack = places.map(|place| {
                let transform = Transform::from_translation(place).with_scale(scale);
                game.spawn((RigidBody::Dynamic, die.clone(), transform))
            });
            game.run(90);
            for (die, place) in stack.into_iter().zip(places) {
                near(game.place(die), place, 0.1 * SIZE);
                assert!(game.has::<Sleeping>(die), "on {name}");
            }
        }
    }
}

#[test]
fn a_marble_that_is_sent_off_rolls_on_at_five_sevenths() {
    const RADIUS: f32 = 0.005;
    for (_, lay) in FLOORS {
        let mut game = floor(lay);
        let start = (at(0.0, RADIUS, 0.3), LinearVelocity(Vec3::X * 3.0), AngularDamping(0.0));
        let marble = game.spawn((RigidBody::Dynamic, Collider::sphere(RADIUS), start));
        game.run(60);
        near(game.velocity(marble), Vec3::X * 3.0 * 5.0 / 7.0, 0.03);
        near(game.place(marble).y, RADIUS, 0.1 * RADIUS);
    }
}
