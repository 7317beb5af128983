//! What players and scripts do between steps. One that is refused must not have changed anything.

use super::game::{Answer, Done, Game, Role};
use super::{joints, pieces};
use crate::dice::Dice;
use crate::trace;
use ferrojolt::prelude::{math::*, *};

pub type Action = (&'static str, fn(&mut Game) -> Done);

pub const ACTIONS: &[Action] = &[
    ("action: spawn", spawn),
    ("action: shoot", shoot),
    ("action: remove", remove),
    ("action: teleport", teleport),
    ("action: push", push),
    ("action: put to sleep", put_to_sleep),
    ("action: change a body", change_body),
    ("action: change a body", change_body),
    ("action: join", join),
    ("action: change a joint", change_joint),
    ("action: command a character", command_character),
    ("action: drive", drive),
    ("action: pose a ragdoll", pose_ragdoll),
    ("action: change a soft body", change_soft_body),
    ("action: change the world", change_world),
];

pub fn simulation(dice: &mut Dice) -> SimulationSettings {
    let settings = SimulationSettings::default()
        .collision_steps(dice.any([1, 1, 1, 1, 2, 3]))
        .time_before_sleep(dice.any([0.1, 0.1, 0.25, 0.5]))
        .sleep_speed(dice.any([0.03, 0.1, 0.3]));
    match dice.u32(..12) {
        0 => settings.velocity_iterations(4).position_iterations(1),
        1 => settings.speculative_distance(0.05).penetration_slop(0.005),
        2 => settings.gravity(Vec3::new(0.5, -20.0, 0.0)),
        _ => settings,
    }
}

/// For the largest piece or volley.
fn has_room(game: &Game) -> bool {
    game.world.body_count() + 20 < game.rules.max_bodies as usize
}

fn spawn(game: &mut Game) -> Done {
    if has_room(game) { game.dice.pick(pieces::PIECES)(game) } else { Ok(()) }
}

fn shoot(game: &mut Game) -> Done {
    let (target, count) = (game.target(), game.dice.any([1, 1, 2, 5]));
    if has_room(game) { pieces::volley(game, target, count) } else { Ok(()) }
}

fn remove(game: &mut Game) -> Done {
    let (id, bullets) = (game.any_body(), game.all(Role::Bullet));
    trace!("        {id}");
    Ok(match game.dice.u32(..4) {
        0 => game.world.remove_bodies(&bullets),
        1 => game.world.remove_bodies_without_waking(&[id]),
        _ => game.world.remove_body(id),
    }?)
}

fn chosen<'a>(game: &'a mut Game) -> Done<(&'a mut Dice, BodyMut<'a>)> {
    let id = game.any_body();
    trace!("        {id}");
    Ok((&mut game.dice, game.world.body_mut(id)?))
}

fn teleport(game: &mut Game) -> Done {
    let height = game.dice.any([0.5, 1.0, 2.0]);
    let (place, heading) = (game.spot(height), game.heading());
    let (dice, mut body) = chosen(game)?;
    Ok(match dice.u32(..3) {
        0 => body.set_rotation(heading),
        1 => body.set_position(body.position() + to_rvec3(dice.in_cube() * 0.05)),
        _ => body.set_pose((place, heading)),
    }?)
}

fn push(game: &mut Game) -> Done {
    let water = Fluid::new(game.spot(1.0)).flow(Vec3::X);
    let (dice, mut body) = chosen(game)?;
    let (kick, point) = (dice.in_cube() * 4.0, body.position() + to_rvec3(dice.in_cube() * 0.2));
    Ok(match dice.u32(..5) {
        0 => body.add_impulse_at(kick * body.mass().min(100.0), point),
        1 => body.add_force_at(kick * 100.0, point),
        2 => body.set_velocities(kick, dice.in_cube()),
        3 => body.set_velocities(Vec3::ZERO, Vec3::ZERO),
        _ => body.apply_buoyancy(1.0 / 60.0, &water).map(drop),
    }?)
}

fn put_to_sleep(game: &mut Game) -> Done {
    let ids = match game.dice.u32(..8) {
        0 => Vec::from_iter(game.world.body_ids()),
        1..4 => game.all(Role::Vehicle),
        _ => vec![game.any_body()],
    };
    for id in ids {
        game.world.body_mut(id)?.sleep();
    }
    Ok(())
}

fn change_body(game: &mut Game) -> Done {
    use MotionType::*;
    let shape = game.dice.pick(&game.rules.kit.props);
    let (dice, mut body) = chosen(game)?;
    let (choice, on) = (dice.u32(..15), dice.bool());
    trace!("        change {choice}, {on}");
    Ok(match choice {
        0 => body.set_motion_type(dice.any([Static, Kinematic, Dynamic, Dynamic])),
        1 => body.set_enabled(!body.enabled()),
        2 => body.set_shape(shape),
        3 => body.set_mass(dice.any([1.0, 30.0, 500.0])),
        4 => body.set_friction(dice.f32()),
        5 => body.set_restitution(dice.f32()),
        6 => body.set_sensor(!body.sensor()),
        7 => body.set_collision_group(dice.u32(..2)),
        8 => body.set_collides_with(dice.any([0, u32::MAX])),
        9 => body.set_continuous_collision(on),
        10 => body.set_locked_axes(dice.any([LockedAxes::NONE, LockedAxes::PLANE_XY])),
        11 => body.set_allow_sleeping(on),
        12 => body.set_report_contacts(on),
        13 => body.set_contact_hook(on),
        _ => body.set_gravity_scale(dice.any([0.0, 1.0, 2.0])),
    }?)
}

/// Joins a body to one beside it, or to the world.
fn join(game: &mut Game) -> Done {
    let second = game.any_body();
    let anchor = game.world.body(second)?.position();
    let near =
        game.world.bodies_near_sphere(anchor, 1.0, &QueryFilter::new().exclude_body(second))?;
    let first = game.dice.choice(near);
    let joint = joints::any(&mut game.dice, anchor, first.is_some());
    trace!("        {first:?} and {second}, {:?}", joint.kind());
    let id = game.world.create_joint(first, second, &joint)?;
    game.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

fn change_joint(game: &mut Game) -> Done {
    let Some(id) = game.dice.choice(Vec::from_iter(game.world.joint_ids())) else { return Ok(()) };
    let (dice, mut joint) = (&mut game.dice, game.world.joint_mut(id)?);
    Ok(match dice.u32(..5) {
        0 => game.world.remove_joint(id),
        1 => joint.set_enabled(!joint.enabled()),
        2 => joint.change(|joint| joint.collide(dice.bool())),
        _ => joint.set_motor(joints::motor(dice)),
    }?)
}

fn command_character(game: &mut Game) -> Done {
    let id = game.one_of(game.all(Role::Character));
    let (dice, mut character) = (&mut game.dice, game.world.character_mut(id)?);
    match dice.u32(..5) {
        0 => character.launch(dice.in_cube() * 5.0)?,
        1 => character.set_settings(&pieces::character_settings(dice))?,
        2 => game
            .answers
            .push(Answer::Fits(character.try_set_shape(dice.pick(&game.rules.kit.figures))?)),
        _ => _ = character.jump(4.0)?,
    }
    Ok(())
}

fn drive(game: &mut Game) -> Done {
    let id = game.one_of(game.all(Role::Vehicle));
    let (dice, mut vehicle) = (&mut game.dice, game.world.vehicle_mut(id)?);
    Ok(match dice.u32(..6) {
        0 => vehicle.set_gear(dice.i32(-1..3), 1.0),
        1 => {
            let settings = vehicle.settings().clone().tester(pieces::wheel_tester(dice));
            vehicle.set_settings(&settings.max_tilt(dice.any([0.3, 1.0])))
        }
        _ => vehicle.set_input(pieces::vehicle_input(dice)),
    }?)
}

fn pose_ragdoll(game: &mut Game) -> Done {
    let Some(id) = game.dice.choice(Vec::from_iter(game.world.ragdoll_ids())) else {
        return Ok(());
    };
    let (dice, mut ragdoll, mut pose) = (&mut game.dice, game.world.ragdoll_mut(id)?, Vec::new());
    ragdoll.read_pose(&mut pose);
    Ok(match dice.u32(..8) {
        0 => game.world.remove_ragdoll(id),
        1 => ragdoll.set_pose(&pose),
        2 | 3 => ragdoll.go_limp(),
        4 | 5 => ragdoll.animate(1.0 / 60.0, &pose),
        _ => {
            pose.iter_mut().for_each(|bone| bone.rotation = Quat::IDENTITY);
            ragdoll.drive_towards(&pose, joints::spring(dice), 200.0)
        }
    }?)
}

fn change_soft_body(game: &mut Game) -> Done {
    let Some(id) = game.dice.choice(Vec::from_iter(game.world.soft_body_ids())) else {
        return Ok(());
    };
    let (dice, mut body) = (&mut game.dice, game.world.soft_body_mut(id)?);
    let settings = body.settings();
    Ok(match dice.u32(..7) {
        0 => game.world.remove_soft_body(id),
        1 => body.set_pins(&[0, 3][..dice.usize(..3)]),
        2 => body.set_velocities(&[(1, dice.in_cube() * 3.0)]),
        3 => body.set_settings(&settings.friction(dice.f32()).iterations(dice.u32(2..8))),
        4 => body.set_settings(&settings.mass(dice.any([1.0, 10.0]))),
        _ => body.add_force(dice.in_cube() * 50.0),
    }?)
}

fn change_world(game: &mut Game) -> Done {
    if game.dice.bool() {
        return Ok(game.world.set_simulation(simulation(&mut game.dice))?);
    }
    let origin = game.target() + to_rvec3(game.dice.in_cube() * game.dice.any([0.0, 100.0]));
    game.world.shift_origin(origin)?;
    game.note("origin shifts");
    Ok(())
}
