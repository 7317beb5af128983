//! Hundreds of one thing at once, which fill the batches and buffers of a step.

use super::game::{Done, Game, Role};
use super::joints;
use super::kit::{block, terrain};
use super::pieces::{self, add, offset};
use crate::trace;
use ferrojolt::prelude::{MotionType::*, math::*, *};

/// A name, and what builds a crowd of about that many.
type Crowd = (&'static str, fn(&mut Game, u32) -> Done);

const CROWDS: &[Crowd] = &[
    ("bullets at one sleeper", bullets_at_one_sleeper),
    ("a bullet for each sleeper", bullet_for_each_sleeper),
    ("a sleeping pile", sleeping_pile),
    ("sensors", sensors),
    ("bodies in one sensor", bodies_in_one_sensor),
    ("bodies on one deck", bodies_on_one_deck),
    ("joints on one body", joints_on_one_body),
    ("a body on many triangles", body_on_many_triangles),
    ("characters", |game, count| (0..count / 5).try_for_each(|_| pieces::character(game))),
    ("vehicles", vehicles),
    ("ragdolls", |game, count| (0..count / 25).try_for_each(|_| pieces::ragdoll(game))),
    ("soft bodies", |game, count| (0..count / 3).try_for_each(|_| pieces::soft_body(game))),
];

/// The seeds go through the crowds in turn, and from the second round on add another.
pub fn gather(game: &mut Game) -> Done {
    pieces::arena(game)?;
    let (seed, kinds) = (game.rules.seed, CROWDS.len() as u64);
    let second = (seed >= kinds).then(|| *game.dice.pick(CROWDS));
    [CROWDS[(seed % kinds) as usize]].into_iter().chain(second).try_for_each(|(name, crowd)| {
        // Jolt's batches hold 64, 128, 256 or 512.
        let count = game.dice.any([128, 128, 256, 256, 512]) + game.dice.u32(..12) - 2;
        trace!("{name}: {count}");
        crowd(game, count)
    })
}

/// The places of a level square about `center`, whose rows are `spacing` apart.
fn square(center: RVec3, count: u32, spacing: f32) -> impl Iterator<Item = RVec3> {
    let rows = count.isqrt();
    let along = move |at: u32| (at as f32 - 0.5 * rows as f32) * spacing;
    (0..count).map(move |at| center + offset(along(at % rows), 0.0, along(at / rows)))
}

/// Cubes of 20 cm.
fn cubes(game: &mut Game, places: impl Iterator<Item = RVec3>, asleep: bool) -> Done<Vec<BodyId>> {
    let (cube, hooked) = (block(0.1, 0.1, 0.1)?, game.dice.one_in(3));
    let mut add_cube = |place| {
        let settings = game.body(Role::Prop, Dynamic, place).asleep(asleep).contact_hook(hooked);
        add(game, &cube, settings)
    };
    places.map(&mut add_cube).collect()
}

fn bullets_at_one_sleeper(game: &mut Game, count: u32) -> Done {
    let place = game.spot(6.0);
    let settings = game.body(Role::Prop, Dynamic, place).asleep(true).report_contacts(true);
    add(game, &block(1.0, 1.0, 1.0)?, settings)?;
    pieces::volley(game, place, count)
}

fn bullet_for_each_sleeper(game: &mut Game, count: u32) -> Done {
    let center = game.spot(0.1);
    cubes(game, square(center, count, 0.3), true)?;
    for place in square(center + offset(0.0, 2.0, 0.0), count, 0.3) {
        let settings =
            game.body(Role::Bullet, Dynamic, place).mass(0.05).continuous_collision(true);
        add(
            game,
            &game.rules.kit.pellets[0],
            settings.report_contacts(true).linear_velocity(Vec3::NEG_Y * 300.0),
        )?;
    }
    Ok(())
}

/// One island, which a ball wakes.
fn sleeping_pile(game: &mut Game, count: u32) -> Done {
    let (foot, spacing) = (game.spot(0.1), game.dice.any([0.2, 0.22]));
    let layer =
        |level: u8| square(foot + offset(0.0, 0.2 * f32::from(level), 0.0), count / 2, spacing);
    cubes(game, (0..2).flat_map(layer), true)?;
    let ball = game.body(Role::Prop, Dynamic, foot + offset(0.0, 1.0, 0.0));
    add(game, &game.rules.kit.props[1], ball.linear_velocity(Vec3::NEG_Y * 10.0)).map(drop)
}

fn sensors(game: &mut Game, count: u32) -> Done {
    // Above the other crowds, with which they would make more pairs than a world has room for.
    let center = game.spot(14.0);
    for place in square(center, count, 0.05) {
        let motion_type = if game.dice.one_in(32) { Kinematic } else { Static };
        let settings = game.body(Role::Sensor, motion_type, place).sensor(true);
        add(game, &game.rules.kit.props[1], settings)?;
    }
    let falling = game.body(Role::Prop, Dynamic, center + offset(0.0, 0.8, 0.0));
    add(game, &game.rules.kit.slab, falling.linear_velocity(Vec3::NEG_Y * 10.0)).map(drop)
}

fn bodies_in_one_sensor(game: &mut Game, count: u32) -> Done {
    let center = game.spot(0.1);
    cubes(game, square(center, count, 0.25), true)?;
    let settings = game.body(Role::Sensor, Static, center).sensor(true);
    add(game, &block(4.0, 1.0, 4.0)?, settings).map(drop)
}

fn bodies_on_one_deck(game: &mut Game, count: u32) -> Done {
    let (center, asleep) = (game.spot(0.1), game.dice.bool());
    let deck = game.body(Role::Deck, Dynamic, center).report_contacts(true);
    add(game, &block(3.0, 0.1, 3.0)?, deck)?;
    cubes(game, square(center + offset(0.0, 0.2, 0.0), count, 0.25), asleep).map(drop)
}

fn joints_on_one_body(game: &mut Game, count: u32) -> Done {
    let center = game.spot(3.0);
    let hub = game.body(Role::Link, Dynamic, center + offset(0.0, 0.5, 0.0));
    let hub = add(game, &game.rules.kit.slab, hub)?;
    for link in cubes(game, square(center, count, 0.25), false)? {
        let joint = joints::any(&mut game.dice, game.world.body(link)?.position(), true);
        game.world.create_joint(hub, link, &joint)?;
    }
    Ok(())
}

fn body_on_many_triangles(game: &mut Game, count: u32) -> Done {
    let (center, bump, as_mesh) =
        (game.center() + offset(0.0, 0.3, 0.0), game.dice.any([0.0, 0.1]), game.dice.bool());
    let ground = terrain(&mut game.dice, 4 * count.isqrt(), bump, as_mesh)?;
    let settings = game.body(Role::Scenery, Static, center);
    add(game, &ground, settings)?;
    let slab = game.body(Role::Deck, Dynamic, center + offset(0.0, 0.08, 0.0));
    add(game, &game.rules.kit.slab, slab).map(drop)
}

/// On a ferry above the arena.
fn vehicles(game: &mut Game, count: u32) -> Done {
    let (center, motion_type) = (game.spot(8.0), game.dice.any([Static, Dynamic]));
    let ferry =
        game.body(Role::Deck, motion_type, center - offset(0.0, 0.5, 0.0)).gravity_scale(0.0);
    add(game, &block(25.0, 0.5, 25.0)?, ferry)?;
    square(center, count / 4, 3.5).try_for_each(|place| {
        let parked = game.dice.bool();
        pieces::vehicle_at(game, place, Quat::IDENTITY, parked)
    })
}
