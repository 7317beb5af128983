//! The state hash: everything in a world counts in it, and nothing else does.

use crate::released::tuned;
use crate::support::*;

/// Gives a world one of two values, of the same kind and with the same side effects.
type Choice = Box<dyn Fn(&mut PhysicsWorld, bool) -> Outcome>;

fn pick<T>(second: bool, [a, b]: [T; 2]) -> T {
    if second { b } else { a }
}

fn body(world: &PhysicsWorld, number: usize) -> BodyId {
    world.body_ids().nth(number).unwrap()
}

/// For each field, runs `$apply` with `$edit` as a function that sets it.
macro_rules! each_field {
    ($all:ident, |$world:ident, $edit:ident: $kind:ty| $apply:expr; $($field:ident: $values:expr),* $(,)?) => {$(
        $all.push((concat!(stringify!($kind), ".", stringify!($field)), Box::new(|$world, second| {
            let $edit = |settings: $kind| settings.$field(pick(second, $values));
            $apply?;
            Ok(())
        })));
    )*};
}

macro_rules! each_call {
    ($all:ident, |$world:ident, $second:ident| $($name:literal => $call:expr,)*) => {$(
        $all.push(($name, Box::new(|$world, $second| {
            $call;
            Ok(())
        })));
    )*};
}

const FLAG: [bool; 2] = [false, true];
const SHARE: [f32; 2] = [0.125, 0.25];
const COUNT: [u32; 2] = [6, 7];
const WAY: [Vec3; 2] = [Vec3::X, Vec3::Z];

fn change_vehicle(world: &mut PhysicsWorld, edit: impl Fn(&mut VehicleSettings)) -> Outcome {
    let mut car = world.vehicle_mut(world.vehicle_ids().min().unwrap())?;
    let mut settings = car.settings().clone();
    edit(&mut settings);
    Ok(car.set_settings(&settings)?)
}

fn settings() -> Vec<(&'static str, Choice)> {
    let mut all: Vec<(_, Choice)> = Vec::new();
    each_field!(all, |world, edit: SimulationSettings| world.set_simulation(edit(world.simulation()));
        gravity: WAY, collision_steps: COUNT, velocity_iterations: COUNT, position_iterations: COUNT,
        baumgarte: SHARE, speculative_distance: SHARE, penetration_slop: SHARE, min_bounce_speed: SHARE,
        time_before_sleep: SHARE, sleep_speed: SHARE, allow_sleeping: FLAG,
    );
    each_field!(all, |world, edit: BodySettings| world.create_body(&ball(0.5), &edit(dynamic(0.0, 50.0, 0.0)));
        motion_type: [MotionType::Dynamic, MotionType::Kinematic], mass: SHARE, density: SHARE,
        inertia: [Mat3::IDENTITY, Mat3::IDENTITY * 2.0], friction: SHARE, restitution: SHARE,
        linear_damping: SHARE, angular_damping: SHARE, gravity_scale: SHARE, max_linear_speed: SHARE,
        max_angular_speed: SHARE, surface_velocity: WAY, surface_angular_velocity: WAY,
        locked_axes: [LockedAxes::ROTATION_X, LockedAxes::ROTATION_Y], freeze_rotation: FLAG,
        layer: COUNT, collides_with: COUNT, collision_group: COUNT, enabled: FLAG, allow_sleeping: FLAG,
        sensor: FLAG, continuous_collision: FLAG, report_contacts: FLAG,
        report_support: FLAG, report_sleep: FLAG, contact_hook: FLAG, user_data: [1, 2], asleep: FLAG,
        position: [RVec3::X, RVec3::Z], rotation: WAY.map(|axis| Quat::from_axis_angle(axis, 1.0)),
        linear_velocity: WAY, angular_velocity: WAY,
    );
    each_field!(all, |world, edit: JointSettings| world.joint_mut(world.joint_ids().min().unwrap())?.change(edit);
        limits: [0.0..=1.0, 0.0..=2.0], spring: SHARE.map(|damping| Spring::frequency(2.0, damping)),
        friction: SHARE, motor: SHARE.map(Motor::velocity), break_force: SHARE, break_torque: SHARE,
        collide: FLAG, enabled: FLAG, user_data: [1, 2], ratio: SHARE,
    );
    each_field!(all, |world, edit: CharacterSettings| {
            let mut walker = world.character_mut(world.character_ids().min().unwrap())?;
            walker.set_settings(&edit(walker.settings()))
        };
        up: WAY, max_slope: SHARE, step_height: SHARE, snap_distance: SHARE, mass: SHARE,
        strength: SHARE, padding: SHARE,
    );
    each_field!(all, |world, edit: SoftBodySettings| {
            let mut jelly = world.soft_body_mut(world.soft_body_ids().min().unwrap())?;
            jelly.set_settings(&edit(jelly.settings()))
        };
        mass: SHARE, stretch_compliance: SHARE, bend_compliance: SHARE.map(Some), volume_compliance: SHARE,
        pressure: SHARE, tethered: FLAG, iterations: COUNT, vertex_radius: SHARE, friction: SHARE,
        restitution: SHARE, linear_damping: SHARE, gravity_scale: SHARE, layer: COUNT, collides_with: COUNT,
        collision_group: COUNT, allow_sleeping: FLAG, user_data: [1, 2],
    );
    each_field!(all, |world, edit: VehicleSettings| change_vehicle(world, |car| *car = edit(car.clone()));
        tester: [WheelTester::Ray, WheelTester::Sphere], up: [Vec3::X, Vec3::Y], forward: WAY,
        max_tilt: SHARE, limited_slip: [2.0, 3.0], gear_ratios: SHARE.map(|ratio| vec![ratio; 3]),
        reverse_gear_ratios: SHARE.map(|ratio| vec![ratio]),
        differentials: [0, 2].map(|left| vec![Differential::new(left, 1)]),
        anti_roll_bars: [0, 2].map(|left| vec![AntiRollBar::new(left, 1)]),
        engine: SHARE.map(|torque| EngineSettings::default().max_torque(torque)),
        gearbox: SHARE.map(|delay| GearboxSettings::default().shift_delay(delay)),
        tracks: SHARE.map(|inertia| TrackSettings::default().inertia(inertia)),
        lean: SHARE.map(|angle| LeanSettings::default().max_angle(angle)),
    );
    each_field!(all, |world, edit: WheelSettings| change_vehicle(world, |car| car.wheels[3] = edit(car.wheels[3]));
        position: WAY, radius: SHARE, max_hand_brake_torque: SHARE,
        lateral_friction: SHARE.map(|grip| VehicleCurve::new(&[[0.0, grip]])),
    );
    each_field!(all, |world, edit: VehicleInput| {
            world.vehicle_mut(world.vehicle_ids().min().unwrap())?.set_input(edit(VehicleInput::default()))
        };
        throttle: SHARE, steer: SHARE, brake: SHARE, hand_brake: SHARE,
    );
    all
}

fn others() -> Vec<(&'static str, Choice)> {
    fn add(world: &mut PhysicsWorld, shape: Shape) -> Result<BodyId, BodyError> {
        world.create_body(&shape, &fixed(0.0, 50.0, 0.0))
    }
    fn join(world: &mut PhysicsWorld, joint: JointSettings) -> Result<JointId, BodyError> {
        world.create_joint(None, body(world, 0), &joint)
    }
    fn doll(world: &mut PhysicsWorld, blend_time: f32) -> Result<RagdollId, BodyError> {
        let mut lone =
            RagdollSettings::new(vec![Bone::new("", &ball(0.5), dynamic(0.0, 50.0, 0.0))]);
        lone.blend_time = blend_time;
        world.create_ragdoll(&lone, RVec3::ZERO)
    }
    fn cloth(world: &mut PhysicsWorld, pins: &[u32]) -> Outcome<SoftBodyId> {
        let mesh = SoftBodyMesh::grid(2, 2, 1.0)?.with_pins(pins)?;
        Ok(world.create_soft_body(&mesh, RVec3::ZERO, &SoftBodySettings::default())?)
    }
    let mut all: Vec<(_, Choice)> = Vec::new();
    each_call!(all, |world, second|
        "a shape's size" => add(world, ball(pick(second, SHARE)))?,
        "a shape's kind" => add(world, pick(second, [ball(0.5), cube(0.5)]))?,
        "a material" => add(world, Shape::new_sphere_with_material(0.5, &material(second.into()))?)?,
        "a child's child" => {
            let inner = Shape::new_scaled(&cube(pick(second, SHARE)), Vec3::splat(2.0))?;
            add(world, Shape::new_rotated_translated(&inner, Vec3::ZERO, Quat::IDENTITY)?)?
        },
        "a mesh's vertex" => {
            let (vertices, triangles) = grid(2, 1.0, |x, _| x * pick(second, SHARE));
            add(world, Shape::new_mesh(&vertices, &triangles)?.0)?
        },
        "a field's height" => add(world, flat_field(4).with_heights(1, 1, 1, &[pick(second, SHARE)])?)?,
        "a force that waits" => world.body_mut(body(world, 1))?.add_force(pick(second, WAY))?,
        "a torque that waits" => world.body_mut(body(world, 3))?.add_torque(pick(second, WAY))?,
        "a kinematic target" => world.body_mut(body(world, 11))?.move_to(to_rvec3(pick(second, WAY)))?,
        "the next body's id" => for _ in 0..pick(second, [1, 2]) {
            let id = add(world, ball(0.5))?;
            world.remove_body(id)?;
        },
        "the order of the ids to come" => {
            let [a, b] = [add(world, ball(0.5))?, add(world, ball(0.5))?];
            world.remove_bodies(&pick(second, [[a, b], [b, a]]))?
        },
        "the next joint's id" => for _ in 0..pick(second, [1, 2]) {
            let id = join(world, JointSettings::point(RVec3::ZERO))?;
            world.remove_joint(id)?;
        },
        "the next soft body's id" => for _ in 0..pick(second, [1, 2]) {
            let id = cloth(world, &[])?;
            world.remove_soft_body(id)?;
        },
        "a joint's anchor" => join(world, JointSettings::point(to_rvec3(pick(second, WAY))))?,
        "a joint's axis" => join(world, JointSettings::hinge(RVec3::ZERO, pick(second, WAY)))?,
        "a pulley's wheel" => {
            let wheels = [to_rvec3(pick(second, WAY)), RVec3::Y];
            join(world, JointSettings::pulley([RVec3::ZERO; 2], wheels).limits(0.0..=9.0))?
        },
        "a joint's path" => {
            let path = JointPath::through(&[Vec3::ZERO, Vec3::Y, pick(second, WAY)], false);
            join(world, JointSettings::path(path, RVec3::ZERO))?
        },
        "a ragdoll's blend time" => doll(world, pick(second, SHARE))?,
        "a ragdoll's mode" => {
            let id = doll(world, 0.0)?;
            let (mut doll, spring) = (world.ragdoll_mut(id)?, Spring::frequency(2.0, 1.0));
            if second { doll.drive_towards(&[Pose::IDENTITY], spring, 1.0)? } else { doll.go_limp()? }
        },
        "a character's flight" => {
            world.character_mut(world.character_ids().min().unwrap())?.launch(pick(second, WAY))?
        },
        "a vehicle's gear" => {
            world.vehicle_mut(world.vehicle_ids().min().unwrap())?.set_gear(pick(second, [1, 3]), 1.0)?
        },
        "a vehicle's clutch" => {
            world.vehicle_mut(world.vehicle_ids().min().unwrap())?.set_gear(1, pick(second, SHARE))?
        },
        "a soft body's pins" => cloth(world, &[second.into()])?,
        "a soft body's force" => {
            world.soft_body_mut(world.soft_body_ids().min().unwrap())?.add_force(pick(second, WAY))?
        },
        "a soft body's skin" => {
            let pose = Pose::from(to_rvec3(pick(second, WAY)));
            world.soft_body_mut(world.soft_body_ids().max().unwrap())?.skin(&[pose; 2])?
        },
    );
    all
}

fn assert_each_counts(choices: Vec<(&str, Choice)>) -> Outcome {
    let (mut world, mut unseen) = (tuned()?, Vec::new());
    let start = world.snapshot();
    for (name, choose) in choices {
        let mut hash_with = |second| -> Outcome<u64> {
            world.restore(&start)?;
            choose(&mut world, second).map_err(|cause| format!("{name}: {cause}"))?;
            Ok(world.state_hash())
        };
        let first = hash_with(false)?;
        assert_eq!(hash_with(false)?, first, "{name}");
        unseen.extend((hash_with(true)? == first).then_some(name));
    }
    assert!(unseen.is_empty(), "the hash leaves out {unseen:#?}");
    Ok(())
}

#[test]
fn every_setting_counts_in_the_hash() -> Outcome {
    assert_each_counts(settings())
}

#[test]
fn shapes_frames_modes_and_the_ids_to_come_count_in_the_hash() -> Outcome {
    assert_each_counts(others())
}

#[test]
fn peers_agree_whatever_their_sizes_and_however_they_share_shapes() -> Outcome {
    let (world, twin) = (tuned()?, tuned()?);
    assert_eq!(twin.state_hash(), world.state_hash());
    let mut joiner = PhysicsWorld::new(small().max_bodies(77).worker_threads(2))?;
    joiner.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
    assert_eq!(joiner.state_hash(), world.state_hash());

    let [mut shared, mut apart] = [empty_world(), empty_world()];
    for (_, shape) in every_kind()?.iter().flat_map(|kind| [kind; 2]) {
        let reloaded = Shape::restore_binary_state(&shape.save_binary_state()?)?;
        shared.create_body(shape, &fixed(0.0, 0.0, 0.0))?;
        apart.create_body(&reloaded, &fixed(0.0, 0.0, 0.0))?;
    }
    assert_eq!(shared.state_hash(), apart.state_hash());
    Ok(())
}

/// CPUs differ in the sign of a zero that they give.
#[test]
fn both_zeros_hash_alike() -> Outcome {
    let [positive, negative] = [0.0, -0.0].map(|zero| {
        let mut world = empty_world();
        let start = dynamic(zero, 1.0, zero).linear_velocity(v(1.0, zero, zero));
        world.create_body(&ball(0.5), &start).unwrap();
        world.state_hash()
    });
    assert_eq!(positive, negative);
    Ok(())
}
