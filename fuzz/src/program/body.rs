//! Making, changing, reading and removing bodies.

use super::{Answer, Call, Done, Program, call, world};
use crate::dice::Dice;
use crate::ranges::*;
use crate::sane::check;
use crate::{shapes, trace};
use ferrojolt::CombineRule;
use ferrojolt::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] = &[
    ("body: create", 6, create),
    ("body: create many", 1, create_many),
    ("body: remove", 2, |p| Ok(call!(p.world, remove_body(id = p.body_id()))?)),
    ("body: remove many", 1, remove_many),
    ("body: set a property", 12, set_property),
    ("body: ignore a pair", 2, |p| {
        let (pair, ignored) = ([p.body_id(), p.body_id()], !p.dice.one_in(3));
        Ok(call!(p.world, set_pair_ignored(a = pair[0], b = pair[1], ignored = ignored))?)
    }),
    ("body: set mass", 3, set_mass),
    ("body: set shape", 3, set_shape),
    ("body: move", 6, move_body),
    ("body: push", 5, push),
    ("body: buoyancy", 2, buoyancy),
    ("body: read", 2, read),
];

fn layers(dice: &mut Dice) -> u32 {
    dice.any([0, 1, 1, 2, 3, 1 << 31, u32::MAX])
}

fn locked_axes(dice: &mut Dice) -> LockedAxes {
    use LockedAxes as L;
    let [x, y, z] = [L::TRANSLATION_X, L::TRANSLATION_Y, L::TRANSLATION_Z];
    let all = [x, y, z, L::ROTATION_X, L::ROTATION_Y, L::ROTATION_Z, L::PLANE_XY, L::TRANSLATION];
    (0..dice.u32(..6)).fold(L::NONE, |axes, _| axes | dice.any(all))
}

fn motion_type(dice: &mut Dice) -> MotionType {
    use MotionType::*;
    dice.any([Static, Kinematic, Dynamic, Dynamic, Dynamic, Dynamic])
}

/// For a body of `mass`.
fn inertia(dice: &mut Dice, mass: f32) -> Mat3 {
    let (radii, axes) = (dice.vector(GYRATION), Mat3::from_quat(dice.turn()));
    let mut inertia = axes * Mat3::from_diagonal(radii * radii.abs() * mass) * axes.transpose();
    if dice.wild() {
        inertia.x_axis.y = dice.extreme(MASS);
    }
    inertia
}

/// Each property with its builder, getter and setter, and how to draw a value.
macro_rules! properties {
    ($dice:ident; $($name:ident / $setter:ident = $value:expr,)*) => {
        const BUILDERS: &[fn(&mut Dice, BodySettings) -> BodySettings] =
            &[$(|$dice, settings| settings.$name($value)),*];

        const SETTERS: &[fn(&mut Dice, &mut BodyMut) -> Result<(), BodyError>] = &[$(
            |$dice, body| {
                let value = $value;
                call!(body, $setter(value = value))?;
                assert_eq!(body.$name(), value);
                Ok(())
            }
        ),*];
    };
}

fn combine_rule(dice: &mut Dice) -> Option<CombineRule> {
    use CombineRule::*;
    dice.one_in(3).then(|| dice.any([GeometricMean, Average, Minimum, Product, Maximum]))
}

properties! { dice;
    motion_type / set_motion_type = motion_type(dice),
    friction / set_friction = dice.number(FRICTION),
    restitution / set_restitution = dice.number(FRACTION),
    friction_rule / set_friction_rule = combine_rule(dice),
    restitution_rule / set_restitution_rule = combine_rule(dice),
    rolling_resistance / set_rolling_resistance = if dice.one_in(3) { dice.number(FRACTION) } else { 0.0 },
    linear_damping / set_linear_damping = dice.number(DAMPING),
    angular_damping / set_angular_damping = dice.number(DAMPING),
    gravity_scale / set_gravity_scale = dice.number(GRAVITY_SCALE),
    max_linear_speed / set_max_linear_speed = dice.number(range([1.0, MAX_SPEED], SPEED.limits)),
    max_angular_speed / set_max_angular_speed =
        dice.number(range([1.0, MAX_ANGULAR_SPEED], ANGULAR_SPEED.limits)),
    surface_velocity / set_surface_velocity = dice.arrow(SPEED),
    surface_angular_velocity / set_surface_angular_velocity = dice.arrow(ANGULAR_SPEED),
    locked_axes / set_locked_axes = locked_axes(dice),
    freeze_rotation / set_freeze_rotation = dice.bool(),
    layer / set_layer = layers(dice),
    collides_with / set_collides_with = layers(dice),
    collision_group / set_collision_group = dice.u32(..3),
    enabled / set_enabled = dice.bool(),
    allow_sleeping / set_allow_sleeping = dice.bool(),
    sensor / set_sensor = dice.bool(),
    detect_all / set_detect_all = dice.bool(),
    continuous_collision / set_continuous_collision = dice.bool(),
    report_contacts / set_report_contacts = dice.bool(),
    report_support / set_report_support = dice.bool(),
    report_sleep / set_report_sleep = dice.bool(),
    contact_hook / set_contact_hook = dice.bool(),
    user_data / set_user_data = dice.u64(..),
}

pub fn settings(program: &mut Program) -> BodySettings {
    let (pose, dice) = (program.pose(), &mut program.dice);
    let mut settings = BodySettings::new(motion_type(dice))
        .pose(pose)
        .asleep(dice.one_in(8))
        .report_contacts(dice.bool())
        .contact_hook(dice.one_in(4))
        .detect_all(dice.one_in(6))
        .continuous_collision(dice.one_in(4));
    if dice.bool() {
        settings =
            settings.linear_velocity(dice.arrow(SPEED)).angular_velocity(dice.arrow(ANGULAR_SPEED));
    }
    let mass = dice.number(MASS);
    settings = match dice.u32(..6) {
        0..3 => settings.mass(mass),
        3 => settings.mass(mass).inertia(inertia(dice, mass)),
        4 => settings.density(dice.number(DENSITY)),
        _ => settings,
    };
    (0..dice.any([0, 2, 4, 12])).fold(settings, |settings, _| dice.pick(BUILDERS)(dice, settings))
}

pub fn remember(program: &mut Program, ids: &[BodyId]) {
    program.game.bodies.extend(ids);
    program.answers.extend(ids.iter().copied().map(Answer::Body));
}

pub fn create_floor(program: &mut Program) -> Done {
    let floor = match program.dice.u32(..4) {
        0 => Shape::new_box(Vec3::new(20.0, 0.5, 20.0)),
        1 => Shape::new_plane(Vec3::Y, 0.0, 50.0),
        2 => shapes::mesh(&mut program.dice),
        _ => shapes::height_field(&mut program.dice),
    }?;
    let settings = BodySettings::new_static().position(program.game.center - RVec3::Y);
    let id = call!(program.world, create_body(shape = &floor, settings = &settings))?;
    program.game.shapes.push(floor);
    remember(program, &[id]);
    Ok(())
}

pub fn create(program: &mut Program) -> Done {
    let newest = program.game.shapes.last().cloned().filter(|_| program.dice.bool());
    let shape = newest.unwrap_or_else(|| program.shape());
    let id = call!(program.world, create_body(shape = &shape, settings = &settings(program)))?;
    remember(program, &[id]);
    Ok(())
}

fn create_many(program: &mut Program) -> Done {
    let bodies: Vec<_> =
        (0..program.dice.u32(..5)).map(|_| (program.shape(), settings(program))).collect();
    trace!("    {bodies:?}");
    let ids =
        program.world.create_bodies(bodies.iter().map(|(shape, settings)| (shape, *settings)))?;
    remember(program, &ids);
    Ok(())
}

fn remove_many(program: &mut Program) -> Done {
    let ids: Vec<BodyId> = (0..program.dice.u32(..4)).map(|_| program.body_id()).collect();
    Ok(match program.dice.bool() {
        true => call!(program.world, remove_bodies(ids = &ids)),
        false => call!(program.world, remove_bodies_without_waking(ids = &ids)),
    }?)
}

fn chosen<'a>(program: &'a mut Program) -> Result<(&'a mut Dice, BodyMut<'a>), BodyError> {
    let id = program.body_id();
    Ok((&mut program.dice, call!(program.world, body_mut(id = id))?))
}

fn set_property(program: &mut Program) -> Done {
    let (dice, mut body) = chosen(program)?;
    Ok(dice.pick(SETTERS)(dice, &mut body)?)
}

fn set_mass(program: &mut Program) -> Done {
    let (dice, mut body) = chosen(program)?;
    Ok(match dice.u32(..5) {
        0 | 1 => call!(body, set_mass(mass = dice.number(MASS))),
        2 => call!(body, set_density(density = dice.number(DENSITY))),
        3 => call!(body, set_inertia(inertia = Some(inertia(dice, body.mass())))),
        _ => call!(body, set_inertia(inertia = None)),
    }?)
}

fn set_shape(program: &mut Program) -> Done {
    let (shape, settings) = (program.shape(), settings(program));
    let (dice, mut body) = chosen(program)?;
    Ok(match dice.u8(..3) {
        0 => call!(body, set_shape(shape = &shape)),
        1 => call!(body, set_settings(settings = &settings)),
        _ => call!(body, reconfigure(shape = &shape, settings = &settings)),
    }?)
}

fn move_body(program: &mut Program) -> Done {
    let pose = program.pose();
    let (dice, mut body) = chosen(program)?;
    let (linear, angular) = (dice.arrow(SPEED), dice.arrow(ANGULAR_SPEED));
    let kinematic = body.motion_type() == MotionType::Kinematic;
    match dice.u32(..if kinematic { 16 } else { 9 }) {
        0 => call!(body, set_pose(pose = pose))?,
        1 => call!(body, set_position(position = pose.position))?,
        2 => call!(body, set_rotation(rotation = pose.rotation))?,
        3 => call!(body, set_linear_velocity(linear = linear))?,
        4 => call!(body, set_angular_velocity(angular = angular))?,
        5 => call!(body, set_velocities(linear = linear, angular = angular))?,
        6 => call!(body, wake()),
        7 => call!(body, sleep()),
        _ => call!(body, move_to(target = pose))?,
    }
    Ok(())
}

fn push(program: &mut Program) -> Done {
    let point = program.position();
    let (dice, mut body) = chosen(program)?;
    let push = dice.vector(PUSH) * dice.any([0.01, 1.0]);
    Ok(match dice.u32(..6) {
        0 => call!(body, add_force(force = push)),
        1 => call!(body, add_force_at(force = push, point = point)),
        2 => call!(body, add_torque(torque = push)),
        3 => call!(body, add_impulse(impulse = push)),
        4 => call!(body, add_impulse_at(impulse = push, point = point)),
        _ => call!(body, add_angular_impulse(impulse = push)),
    }?)
}

fn buoyancy(program: &mut Program) -> Done {
    let surface = program.position();
    let (dice, mut body) = chosen(program)?;
    let fluid = Fluid::new(surface)
        .surface_normal(dice.normal())
        .density(dice.number(DENSITY))
        .flow(dice.arrow(SPEED))
        .linear_drag(dice.number(DAMPING))
        .angular_drag(dice.number(DAMPING));
    let share = call!(body, apply_buoyancy(time = world::delta_time(dice), fluid = &fluid))?;
    assert!((0.0..=1.0).contains(&share), "a share of {share} is submerged");
    Ok(())
}

fn read(program: &mut Program) -> Done {
    let (mut active, mut moved, id) = (Vec::new(), Vec::new(), program.body_id());
    let world = &*program.world;
    world.read_active_bodies(&mut active);
    world.read_moved_poses(&mut moved);
    let awake = world.body_ids().filter(|&id| world.body(id).is_ok_and(|body| body.is_active()));
    assert!(awake.eq(active), "the active bodies are not those that are awake");
    let mut whole = Vec::new();
    world.read_moved_bodies(&mut whole);
    assert!(whole.iter().map(|body| (body.id, body.pose)).eq(moved.iter().copied()));
    for (id, pose) in moved {
        assert_eq!(world.body(id).map(|body| body.pose()), Ok(pose));
    }
    let body = world.body(id)?;
    check(body.mass_properties());
    check(body.density());
    check(body.velocity_at(body.position()));
    check(body.sleep_timer());
    for other in world.body_ids().take(4).filter_map(|other| world.body(other).ok()) {
        assert_eq!(body.can_collide_with(other.id()), other.can_collide_with(id));
    }
    check(body.support().map(|support| vec![support.normal, support.block_normal]));
    program.answers.extend(body.overlaps().map(Answer::Body));
    Ok(())
}
