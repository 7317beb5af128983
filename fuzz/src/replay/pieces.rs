//! What stands in an arena.

use super::game::{ARENA, Answer, Done, Game, Role};
use super::joints;
use super::kit::{block, terrain};
use crate::dice::Dice;
use ferrojolt::prelude::{MotionType::*, math::*, *};

pub const PIECES: &[fn(&mut Game) -> Done] = &[
    prop,
    prop,
    stack,
    character,
    character,
    vehicle,
    parked_on_deck,
    mechanism,
    mechanism,
    ragdoll,
    soft_body,
    platform,
    belt,
    sensor,
    ledge,
    stairs,
];

pub fn arena(game: &mut Game) -> Done {
    floor(game)?;
    stack(game)?;
    // A character is always awake, and a world with nothing awake is stepped in another way.
    if !game.dice.one_in(4) {
        character(game)?;
    }
    (0..game.dice.u32(3..9)).try_for_each(|_| game.dice.pick(PIECES)(game))
}

pub fn add(game: &mut Game, shape: &Shape, settings: BodySettings) -> Done<BodyId> {
    let id = game.world.create_body(shape, &settings)?;
    game.answers.push(Answer::Id(id.to_bits()));
    Ok(id)
}

pub fn offset(x: f32, y: f32, z: f32) -> RVec3 {
    to_rvec3(Vec3::new(x, y, z))
}

fn scenery(game: &mut Game, shape: &Shape, pose: impl Into<Pose>) -> Done {
    let settings = game.body(Role::Scenery, Static, pose);
    add(game, shape, settings).map(drop)
}

/// Its top is at the marker, and walls stand around it.
pub fn floor(game: &mut Game) -> Done {
    let (center, bump) = (game.center(), game.dice.any([0.0, 0.2]));
    match game.dice.u32(..5) {
        0 => scenery(game, &block(ARENA, 0.5, ARENA)?, center - offset(0.0, 0.5, 0.0))?,
        1 => scenery(game, &Shape::new_plane(Vec3::Y, 0.0, 50.0)?, center)?,
        2 => {
            let (tile, along) = (block(2.0, 0.25, 2.0)?, |at: i32| 4.0 * (at - 1) as f32);
            for at in 0..9 {
                scenery(game, &tile, center + offset(along(at % 3), -0.25, along(at / 3)))?;
            }
        }
        style => {
            let ground = terrain(&mut game.dice, 8, bump, style == 3)?;
            scenery(game, &ground, center)?;
        }
    }
    let wall = block(0.1, 2.0, ARENA)?;
    (0..4u8).try_for_each(|side| {
        let turn = Quat::from_rotation_y(f32::from(side) * std::f32::consts::FRAC_PI_2);
        scenery(game, &wall, (center + to_rvec3(turn * Vec3::new(ARENA, 1.5, 0.0)), turn))
    })
}

fn stairs(game: &mut Game) -> Done {
    let (foot, heading, step) = (game.spot(0.0), game.heading(), block(0.5, 0.1, 1.0)?);
    if game.dice.bool() {
        let slope = Quat::from_rotation_z(game.dice.any([0.2, 0.5, 1.0]));
        return scenery(game, &game.rules.kit.slab, (foot, heading * slope));
    }
    (0..3u8).map(f32::from).try_for_each(|at| {
        let rise = heading * Vec3::new(0.4 * at, 0.1 + 0.2 * at, 0.0);
        scenery(game, &step, (foot + to_rvec3(rise), heading))
    })
}

fn prop(game: &mut Game) -> Done {
    let (height, shape) = (game.dice.between(0.5, 2.5), game.dice.pick(&game.rules.kit.props));
    let pose = (game.spot(height), game.dice.turn());
    let (settings, dice) = (game.body(Role::Prop, Dynamic, pose), &mut game.dice);
    let settings = settings
        .mass(dice.any([1.0, 10.0, 50.0, 200.0]))
        .linear_velocity(dice.in_cube() * dice.any([0.0, 3.0, 10.0]))
        .angular_velocity(dice.in_cube() * dice.any([0.0, 5.0]))
        .continuous_collision(dice.one_in(6))
        .contact_hook(dice.one_in(8));
    add(game, shape, settings).map(drop)
}

/// Cubes on and beside each other, mostly asleep.
fn stack(game: &mut Game) -> Done {
    let cube = &game.rules.kit.props[0];
    let side = 2.0 * cube.bounds().max.y;
    // The second gap is the distance from which bodies get contacts.
    let (foot, gap, asleep) =
        (game.spot(0.5 * side), game.dice.any([0.0, 0.02]), !game.dice.one_in(4));
    for at in 0..game.dice.u8(1..7) {
        let place = foot + offset(f32::from(at % 2) * (side + gap), f32::from(at / 2) * side, 0.0);
        let settings = game.body(Role::Prop, Dynamic, place).mass(50.0).asleep(asleep);
        add(game, cube, settings)?;
    }
    Ok(())
}

pub fn character_settings(dice: &mut Dice) -> CharacterSettings {
    CharacterSettings::default()
        .max_slope(dice.any([0.6, 0.8, 1.0]))
        .step_height(dice.any([0.0, 0.3, 0.5]))
        .snap_distance(dice.any([0.0, 0.2, 0.5]))
        .strength(dice.any([100.0, 500.0, 2000.0]))
        .padding(dice.any([0.01, 0.02, 0.05]))
}

pub fn character(game: &mut Game) -> Done {
    let (height, shape) =
        (game.dice.any([0.05, 0.05, 1.0]), game.dice.pick(&game.rules.kit.figures));
    let pose = (game.spot(height), game.heading());
    let body = game.body(Role::Character, Kinematic, pose);
    let settings =
        if game.dice.bool() { character_settings(&mut game.dice) } else { Default::default() };
    let id = game.world.create_character(shape, &body, &settings)?;
    game.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

pub fn vehicle_input(dice: &mut Dice) -> VehicleInput {
    let input = VehicleInput::default();
    match dice.u32(..4) {
        0 => input.brake(1.0),
        1 => input.hand_brake(dice.any([0.0, 1.0])),
        _ => input.throttle(dice.between(-1.0, 1.0).signum()).steer(dice.between(-1.0, 1.0)),
    }
}

pub fn wheel_tester(dice: &mut Dice) -> WheelTester {
    dice.any([WheelTester::Ray, WheelTester::Sphere, WheelTester::Cylinder])
}

/// On ground at `place`, and every other one with a trailer.
pub fn vehicle_at(game: &mut Game, place: RVec3, heading: Quat, parked: bool) -> Done {
    let corner = Vec3::new(0.6, -0.1, 0.8);
    let (half, mass, wheels) = match game.dice.u32(..5) {
        0 => {
            (Vec3::new(0.2, 0.2, 0.4), 240.0, VehicleSettings::motorcycle(corner.with_x(0.0), 0.3))
        }
        1 => (Vec3::new(0.7, 0.2, 1.1), 4000.0, VehicleSettings::tank(corner, 0.3)),
        _ => (Vec3::new(0.7, 0.2, 1.1), 1200.0, VehicleSettings::car(corner, 0.3)),
    };
    let shape = Shape::new_offset_center_of_mass(&Shape::new_box(half)?, Vec3::NEG_Y * half.y)?;
    let behind = |distance: f32| place + to_rvec3(heading * Vec3::new(0.0, 0.7, -distance));
    let speed = heading * Vec3::Z * if parked { 0.0 } else { game.dice.any([0.0, 5.0]) };
    let body = game.body(Role::Vehicle, Dynamic, (behind(0.0), heading)).mass(mass);
    let wheels = wheels.tester(wheel_tester(&mut game.dice));
    let id =
        game.world.create_vehicle(&shape, &body.asleep(parked).linear_velocity(speed), &wheels)?;
    if game.dice.bool() {
        let (shape, wheels) =
            (block(0.6, 0.2, 0.5)?, VehicleSettings::car(corner.with_z(0.3), 0.3));
        let body = game.body(Role::Trailer, Dynamic, (behind(half.z + 0.8), heading)).mass(300.0);
        let trailer = match game.dice.bool() {
            true => game.world.create_vehicle(&shape, &body, &wheels)?,
            false => add(game, &shape, body)?,
        };
        let hitch = JointSettings::point(behind(half.z + 0.15)).collide(game.dice.bool());
        game.world.create_joint(id, trailer, &hitch)?;
    }
    if !parked {
        game.world.vehicle_mut(id)?.set_input(vehicle_input(&mut game.dice))?;
    }
    Ok(())
}

fn vehicle(game: &mut Game) -> Done {
    let (place, heading, parked) = (game.spot(0.0), game.heading(), game.dice.one_in(4));
    vehicle_at(game, place, heading, parked)
}

fn parked_on_deck(game: &mut Game) -> Done {
    let (place, heading) = (game.spot(0.1), game.heading());
    let deck = game.body(Role::Deck, Dynamic, (place, heading)).mass(2000.0);
    let (asleep, parked) = (game.dice.bool(), !game.dice.one_in(4));
    add(game, &game.rules.kit.slab, deck.asleep(asleep))?;
    vehicle_at(game, place + offset(0.0, 0.1, 0.0), heading, parked)
}

/// A short chain of joints of any kinds, which may hang from the world.
fn mechanism(game: &mut Game) -> Done {
    let (height, along) = (game.dice.any([0.5, 1.5]), to_rvec3(game.heading() * Vec3::X * 0.45));
    let (mut place, mut previous) = (game.spot(height), None);
    let shape = game.dice.pick(&game.rules.kit.props);
    for _ in 0..game.dice.u32(2..5) {
        let settings = game.body(Role::Link, Dynamic, place + along).mass(10.0);
        let link = add(game, shape, settings)?;
        if previous.is_some() || game.dice.bool() {
            let joint = joints::any(&mut game.dice, place, previous.is_some());
            game.world.create_joint(previous, link, &joint)?;
        }
        (place, previous) = (place + along + along, Some(link));
    }
    Ok(())
}

pub fn ragdoll(game: &mut Game) -> Done {
    let person = RagdollSettings::humanoid(game.dice.between(1.2, 2.0), 70.0)?;
    let lean = Quat::from_rotation_x(game.dice.any([0.0, 0.5, 1.5]));
    let pose = (game.spot(0.3), game.heading() * lean);
    let id = game.world.create_ragdoll(&person, pose)?;
    for bone in game.world.ragdoll(id)?.bodies().to_vec() {
        game.world.body_mut(bone)?.set_report_contacts(true)?;
    }
    game.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

pub fn soft_body(game: &mut Game) -> Done {
    let (kit, settings) =
        (&game.rules.kit, SoftBodySettings::default().mass(game.dice.any([1.0, 10.0])));
    let (mesh, settings) = match game.dice.u32(..5) {
        0 => (kit.cloth.clone(), settings),
        1 => (kit.cloth.with_pins(&[0, 4, 20])?, settings.bend_compliance(Some(1e-3))),
        2 => (kit.cape.clone(), settings),
        3 => (kit.balloon.clone(), settings.pressure(200.0)),
        _ => (kit.jelly.clone(), settings.stretch_compliance(1e-4)),
    };
    let pose = (game.target() + offset(0.0, 0.8, 0.0), game.heading());
    let id = game.world.create_soft_body(&mesh, pose, &settings.vertex_radius(0.02))?;
    game.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

fn platform(game: &mut Game) -> Done {
    let pose = (game.spot(0.1), game.heading());
    let settings = game.body(Role::Platform, Kinematic, pose).angular_velocity(Vec3::Y * 0.8);
    add(game, &game.rules.kit.slab, settings).map(drop)
}

fn belt(game: &mut Game) -> Done {
    let (place, heading) = (game.spot(0.0), game.heading());
    let settings = game.body(Role::Belt, Static, (place, heading));
    let settings = match game.dice.one_in(3) {
        true => settings.surface_angular_velocity(Vec3::Y),
        false => settings.surface_velocity(heading * Vec3::X * 2.0),
    };
    add(game, &game.rules.kit.slab, settings).map(drop)
}

fn sensor(game: &mut Game) -> Done {
    let (place, motion_type) =
        (game.spot(1.0), game.dice.any([Static, Static, Kinematic, Dynamic]));
    let settings = game.body(Role::Sensor, motion_type, place).sensor(true).gravity_scale(0.0);
    let drift = game.dice.in_cube().with_y(0.0) * game.dice.any([0.0, 2.0]);
    add(game, &block(1.5, 1.0, 1.5)?, settings.linear_velocity(drift)).map(drop)
}

fn ledge(game: &mut Game) -> Done {
    let height = game.dice.any([0.1, 0.5, 1.0]);
    let place = game.spot(height);
    let settings = game.body(Role::Ledge, Static, place).contact_hook(true);
    add(game, &game.rules.kit.slab, settings).map(drop)
}

/// Shoots `count` pellets at `target`, from a square whose rows are 12 cm apart.
pub fn volley(game: &mut Game, target: RVec3, count: u32) -> Done {
    let (shape, speed) =
        (game.dice.pick(&game.rules.kit.pellets), game.dice.any([30.0, 100.0, 300.0]));
    let aim = game.heading() * Quat::from_rotation_x(game.dice.any([0.0, 0.5, 1.2]));
    let (rows, distance) = (count.isqrt(), game.dice.between(1.5, 3.0));
    let spread = game.dice.any([0.0, 0.8]);
    let pellets = (0..count).map(|at| {
        let across = (Vec3::new((at % rows) as f32, (at / rows) as f32, 0.0)
            - Vec3::X * (rows / 2) as f32)
            * 0.12;
        let path = aim * (Vec3::Z * distance - across * (1.0 - spread));
        let start = target + to_rvec3(aim * (across - Vec3::Z * distance));
        let settings = game.body(Role::Bullet, Dynamic, (start, aim * Quat::from_rotation_x(1.5)));
        (
            shape,
            settings
                .mass(0.05)
                .continuous_collision(true)
                .linear_velocity(path.normalize() * speed),
        )
    });
    let pellets = Vec::from_iter(pellets);
    let ids = game.world.create_bodies(pellets)?;
    game.answers.push(Answer::Bodies(ids));
    Ok(())
}
