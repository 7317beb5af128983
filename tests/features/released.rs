//! Snapshots that the first release wrote: they open whole, and are written again as they were.

use crate::ragdolls::{person, pose_of};
use crate::soft_bodies::{globe, vertices};
use crate::support::*;
use crate::vehicles::chassis;
use ferrojolt::FileHead;
use std::f32::consts::PI;

// Within a record no two values are equal, so that two fields which change places show.

fn simulation() -> SimulationSettings {
    SimulationSettings::default()
        .gravity(v(0.25, -9.0, 0.5))
        .collision_steps(2)
        .velocity_iterations(11)
        .position_iterations(3)
        .baumgarte(0.3)
        .speculative_distance(0.035)
        .penetration_slop(0.015)
        .min_bounce_speed(1.5)
        .time_before_sleep(0.75)
        .sleep_speed(0.04)
        .allow_sleeping(false)
}

fn bodies() -> Vec<BodySettings> {
    let limited = |body: BodySettings| body.max_linear_speed(500.0).max_angular_speed(15.0 * PI);
    let plain = limited(BodySettings::new_dynamic());
    let tuned = plain
        .density(700.0)
        .mass(12.0)
        .inertia(Mat3::from_cols(v(4.0, 0.1, 0.2), v(0.1, 5.0, 0.3), v(0.2, 0.3, 6.0)))
        .friction(0.6)
        .restitution(0.35)
        .linear_damping(0.07)
        .angular_damping(0.09)
        .gravity_scale(1.25)
        .max_linear_speed(80.0)
        .max_angular_speed(30.0)
        .surface_velocity(v(0.4, 0.45, 0.5))
        .surface_angular_velocity(v(0.7, 0.8, 0.9))
        .locked_axes(LockedAxes::TRANSLATION_Z | LockedAxes::ROTATION_X)
        .layer(3)
        .collides_with(7)
        .collision_group(9)
        .user_data(0x1122_3344_5566_7788)
        .linear_velocity(v(1.0, -0.5, 0.0))
        .angular_velocity(v(0.0, 2.0, 0.25));
    vec![
        tuned,
        plain.freeze_rotation(true),
        plain.enabled(false),
        plain.allow_sleeping(false),
        plain.sensor(true),
        plain.continuous_collision(true),
        // It had `smooth_inner_edges`, as all bodies now do.
        plain,
        plain.report_contacts(true),
        plain.report_support(true),
        plain.report_sleep(true),
        plain.contact_hook(true),
        limited(BodySettings::new_kinematic()),
    ]
}

pub fn joints() -> Vec<JointSettings> {
    let frame = |x: f32| Pose::new(at(x, 0.125, 0.25), Quat::from_xyzw(0.5, 0.5, -0.5, 0.5));
    let motor = Motor::position(0.15, Spring::stiffness(900.0, 40.0)).with_velocity(0.6);
    let axes = [JointAxis::X, JointAxis::Y, JointAxis::Z];
    let six_dof = axes.into_iter().zip([1.0, 2.0, 3.0]).fold(
        JointSettings::six_dof(RVec3::ZERO).limits_on(JointAxis::AngularY, -0.4..=0.7),
        |joint, (axis, k)| {
            joint
                .limits_on(axis, -0.1 * k..=0.35 * k)
                .spring_on(axis, Spring::frequency(4.5 * k, 0.45))
                .friction_on(axis, 7.0 * k)
                .motor_on(axis, motor.max_force(55.0 * k))
        },
    );
    let points = [
        PathPoint::new(v(0.0, 0.1, 0.2), v(1.0, 0.3, 0.4), Vec3::Y),
        PathPoint::new(v(2.0, 0.5, 0.6), v(0.7, 0.8, 0.9), Vec3::Z),
    ];
    let rotations =
        [PathRotation::Free, PathRotation::Roll, PathRotation::Yaw, PathRotation::Follow];
    let paths = rotations.map(|rotation| {
        let path = JointPath::new(&points, rotation == PathRotation::Yaw).rotation(rotation);
        JointSettings::path(path, RVec3::ZERO)
    });
    let others = [
        six_dof.break_force(1e8).break_torque(2e8).iterations(13, 5).user_data(77).collide(false),
        JointSettings::hinge(RVec3::ZERO, Vec3::X).motor(Motor::velocity(1.5)).enabled(false),
        JointSettings::pulley([RVec3::ZERO; 2], [at(1.0, 9.0, 2.0), at(3.0, 8.0, 4.0)])
            .ratio(1.75)
            .limits(0.5..=90.0),
    ];
    others
        .into_iter()
        .chain(paths)
        .map(|joint| joint.local_frames(frame(0.5), frame(-0.5)))
        .collect()
}

fn character() -> CharacterSettings {
    CharacterSettings::default()
        .up(v(0.0, 0.96, 0.28))
        .max_slope(0.7)
        .step_height(0.35)
        .snap_distance(0.45)
        .mass(65.0)
        .strength(450.0)
        .padding(0.03)
}

fn vehicles() -> [VehicleSettings; 3] {
    let mut car = VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35)
        .max_tilt(1.2)
        .limited_slip(1.6)
        .gear_ratios(vec![3.1, 2.1, 1.1])
        .reverse_gear_ratios(vec![3.3, 2.3])
        .anti_roll_bars(vec![AntiRollBar::new(2, 3).stiffness(800.0)])
        .differentials(vec![
            Differential::new(1, 0).ratio(3.6).split(0.4).limited_slip(1.7).torque_share(2.5),
            Differential::default().left_wheel(Some(3)),
        ])
        .engine(
            EngineSettings::default()
                .max_torque(420.0)
                .min_rpm(900.0)
                .max_rpm(6500.0)
                .torque_curve(VehicleCurve::new(&[[0.1, 0.7], [0.9, 0.95]]))
                .inertia(0.55)
                .angular_damping(0.25),
        )
        .gearbox(
            GearboxSettings::default()
                .automatic(false)
                .shift_up_rpm(4200.0)
                .shift_down_rpm(2100.0)
                .shift_time(0.32)
                .clutch_release_time(0.27)
                .shift_delay(0.6)
                .clutch_strength(12.0),
        )
        .tracks(
            TrackSettings::default()
                .inertia(11.0)
                .angular_damping(0.55)
                .max_brake_torque(14000.0)
                .ratio(5.5),
        )
        .lean(LeanSettings::default().max_angle(0.6).stiffness(140.0).damping(28.0));
    car.wheels[0] = car.wheels[0]
        .suspension_direction(v(0.0, -0.96, 0.28))
        .width(0.22)
        .min_length(0.12)
        .max_length(0.42)
        .spring(Spring::stiffness(30000.0, 3000.0))
        .inertia(0.95)
        .angular_damping(0.18)
        .max_steer_angle(0.5)
        .max_brake_torque(1400.0)
        .max_hand_brake_torque(300.0)
        .longitudinal_friction(VehicleCurve::new(&[[0.01, 0.2], [0.07, 1.3]]))
        .lateral_friction(VehicleCurve::new(&[[0.02, 0.1], [0.04, 1.1], [0.3, 0.9]]));
    [
        car,
        VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31).tester(WheelTester::Ray),
        VehicleSettings::tank(v(1.0, -0.2, 1.5), 0.3).tester(WheelTester::Sphere).forward(-Vec3::Z),
    ]
}

fn input() -> VehicleInput {
    VehicleInput::default().throttle(0.8).steer(-0.3).brake(0.02).hand_brake(0.01)
}

fn soft_bodies() -> [SoftBodySettings; 2] {
    let tuned = SoftBodySettings::default()
        .mass(2.5)
        .stretch_compliance(1e-4)
        .bend_compliance(Some(0.5))
        .volume_compliance(2e-4)
        .pressure(35.0)
        .tethered(false)
        .iterations(4)
        .vertex_radius(0.025)
        .friction(0.45)
        .restitution(0.15)
        .linear_damping(0.3)
        .gravity_scale(0.85)
        .layer(5)
        .collides_with(11)
        .collision_group(13)
        .user_data(99);
    [tuned, SoftBodySettings::default().allow_sleeping(false)]
}

/// A world in which every setting has been changed somewhere, with changes that wait for a step.
pub fn tuned() -> Outcome<PhysicsWorld> {
    let sizes = small().max_bodies(90).max_body_pairs(700).max_contact_constraints(600);
    let mut world = PhysicsWorld::new(sizes.simulation(simulation()))?;
    let (brick, mut ids) = (cube(0.25), Vec::new());
    for (settings, x) in bodies().into_iter().zip(0u8..) {
        ids.push(world.create_body(&brick, &settings.position(at(x.into(), 0.25, 0.0)))?);
    }
    world.create_body(&block(40.0, 1.0, 40.0), &fixed(0.0, -1.0, 0.0).friction(1.0))?;
    let post = world.create_body(&brick, &fixed(-5.0, 3.0, 0.0).collision_group(1))?;
    for (joint, number) in joints().iter().zip(0..) {
        let bob = world.create_body(&brick, &dynamic(-4.0, 3.0, 0.0).collision_group(1))?;
        world.create_joint(Some(post).filter(|_| number != 1), bob, joint)?;
    }
    let capsule = Shape::new_standing_capsule(1.8, 0.3)?;
    let [walker, jumper] = [0.0, 2.0]
        .map(|x| world.create_character(&capsule, &kinematic(x, 0.0, 4.0), &character()).unwrap());
    for (settings, x) in vehicles().iter().zip([-10.0, 0.0, 10.0]) {
        let body = dynamic(x, 0.7, -10.0).mass(900.0);
        let id = world.create_vehicle(&chassis(v(0.5, 0.2, 1.5)), &body, settings)?;
        world.vehicle_mut(id)?.set_input(input())?;
        world.vehicle_mut(id)?.set_gear(2, 0.9)?;
    }
    let mut arm = person();
    arm.bones.truncate(2);
    arm.blend_time = 0.4;
    let [gone, _, driven, animated] =
        [0.0, 2.0, 4.0, 6.0].map(|x| world.create_ragdoll(&arm, at(x, 1.0, 8.0)).unwrap());
    let pose = pose_of(&world, driven);
    world.ragdoll_mut(driven)?.drive_towards(&pose, Spring::frequency(9.0, 1.0), 80.0)?;

    let (points, triangles) = globe();
    let mut skinned = SkinnedVertex::new(4, 0, 0.2);
    (skinned.bones, skinned.weights) = ([1, 0, 1, 0], [0.4, 0.3, 0.2, 0.1]);
    skinned.back_stop = Some(0.05);
    let bones =
        [(v(0.1, 0.2, 0.3), Quat::IDENTITY), (Vec3::X, Quat::from_xyzw(0.6, 0.0, 0.0, 0.8))];
    let cape = SoftBodyMesh::grid(3, 2, 0.2)?.with_pins(&[0, 2])?.with_skin(&bones, &[skinned])?;
    let [jelly, cloth] = soft_bodies();
    let removed = world.create_soft_body(&cape, at(0.0, 9.0, 0.0), &cloth)?;
    world.create_soft_body(
        &SoftBodyMesh::solid(&points, &triangles)?,
        at(9.0, 2.0, 9.0),
        &jelly,
    )?;
    let cape = world.create_soft_body(&cape, at(-9.0, 2.0, 9.0), &cloth)?;

    world.body_mut(ids[11])?.move_to(at(11.0, 0.5, 0.0))?;
    for _ in 0..8 {
        run(&mut world, 1);
        for id in [walker, jumper] {
            world.character_mut(id)?.update(DT, Vec3::X)?;
        }
    }
    world.remove_ragdoll(gone)?;
    world.remove_soft_body(removed)?;
    let pose = pose_of(&world, animated);
    world.ragdoll_mut(animated)?.animate(DT, &pose)?;
    world.character_mut(jumper)?.launch(v(0.5, 4.0, 1.5))?;
    world.body_mut(ids[0])?.add_force_at(v(30.0, 40.0, 50.0), at(1.0, 2.0, 3.0))?;
    world.body_mut(ids[7])?.sleep();
    world.soft_body_mut(cape)?.add_force(v(1.0, 2.0, 3.0))?;
    Ok(world)
}

fn restored(bytes: &[u8]) -> Outcome<PhysicsWorld> {
    let snapshot = Snapshot::from_bytes(bytes)?;
    let mut world = PhysicsWorld::new(snapshot.world_settings().worker_threads(0))?;
    world.restore(&snapshot)?;
    Ok(world)
}

fn tuned_bytes() -> Outcome<Vec<u8>> {
    golden("tuned.snapshot", || Ok(tuned()?.snapshot().to_bytes()))
}

#[test]
fn every_setting_of_the_first_release_is_read_as_it_was_written() -> Outcome {
    let (world, twin) = (restored(&tuned_bytes()?)?, tuned()?);
    assert_eq!(world.settings(), twin.settings());
    for (id, expected) in world.body_ids().zip(bodies()) {
        let at_rest = |settings: BodySettings| {
            settings.pose(Pose::IDENTITY).linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO)
        };
        assert_eq!(at_rest(world.body(id)?.settings().asleep(false)), at_rest(expected));
    }
    assert_eq!((world.body_count(), world.joint_ids().count()), (32, 10));
    for (id, expected) in world.joint_ids().zip(twin.joint_ids()).take(joints().len()) {
        assert_eq!(world.joint(id)?.settings(), twin.joint(expected)?.settings());
    }
    let characters = world.character_ids().map(|id| world.character(id).unwrap().settings());
    assert_eq!(characters.collect::<Vec<_>>(), [character(); 2]);
    let cars: Vec<_> = world.vehicle_ids().map(|id| world.vehicle(id).unwrap()).collect();
    assert!(cars.iter().map(|car| car.settings()).eq(&vehicles()));
    assert!(cars.iter().all(|car| car.input() == input()));
    let modes = world.ragdoll_ids().map(|id| world.ragdoll(id).unwrap().mode());
    assert!(modes.eq([RagdollMode::Limp, RagdollMode::Driven, RagdollMode::Animated]));
    assert!(
        world.soft_body_ids().map(|id| world.soft_body(id).unwrap().settings()).eq(soft_bodies())
    );
    Ok(())
}

/// What a world tells of its state without a step, a line for each thing.
fn readings(world: &PhysicsWorld) -> Outcome<Vec<Vec<f32>>> {
    let mut lines = Vec::new();
    let mut note = |vectors: &[Vec3], numbers: &[f32]| {
        lines.push(vectors.iter().flat_map(Vec3::to_array).chain(numbers.to_vec()).collect());
    };
    for body in world.body_ids().map(|id| world.body(id).unwrap()) {
        let (place, turn) = (to_vec3(body.position()), body.rotation());
        note(
            &[place, turn.xyz(), body.linear_velocity(), body.angular_velocity()],
            &[turn.w, body.sleep_timer(), u8::from(body.is_active()).into()],
        );
        for contact in body.contacts() {
            note(
                &[contact.normal, contact.relative_velocity, to_vec3(contact.points()[0])],
                &[contact.depth, contact.impulse, contact.bodies[1].index() as f32],
            );
        }
    }
    for impulse in world.joint_ids().map(|id| world.joint(id).unwrap().impulse()) {
        note(&[], &[impulse.linear, impulse.angular]);
    }
    for character in world.character_ids().map(|id| world.character(id).unwrap()) {
        let ground = character.ground().ok_or("it stands")?;
        note(
            &[character.linear_velocity(), to_vec3(ground.point), ground.normal, ground.velocity],
            &[ground.body.index() as f32],
        );
    }
    for vehicle in world.vehicle_ids().map(|id| world.vehicle(id).unwrap()) {
        note(&[], &[vehicle.rpm(), vehicle.gear() as f32]);
        for wheel in vehicle.wheels() {
            note(
                &[wheel.pose.rotation.xyz()],
                &[wheel.angular_velocity, wheel.steer_angle, wheel.suspension_length],
            );
            if let Some(ground) = wheel.contact {
                note(
                    &[to_vec3(ground.point), ground.normal],
                    &[ground.impulse, ground.longitudinal_slip, ground.lateral_slip],
                );
            }
        }
    }
    for id in world.soft_body_ids() {
        let mut velocities = Vec::new();
        world.soft_body(id)?.read_velocities(&mut velocities);
        note(&[vertices(world, id)[5], velocities[5]], &[]);
    }
    Ok(lines)
}

#[test]
fn the_state_of_the_first_release_is_read_as_that_release_read_it() -> Outcome {
    let found = readings(&restored(&tuned_bytes()?)?)?;
    let expected = golden("tuned.readings.txt", || {
        let line = |line: &Vec<f32>| line.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
        Ok(found.iter().map(|each| line(each) + "\n").collect::<String>().into_bytes())
    })?;
    let expected = String::from_utf8(expected)?;
    assert_eq!(found.len(), expected.lines().count());
    for (found, line) in found.iter().zip(expected.lines()) {
        assert_eq!(found.len(), line.split(' ').count());
        for (&found, expected) in found.iter().zip(line.split(' ')) {
            // A position is worked out from the centre of mass, with the rounding of each build.
            near(found, expected.parse()?, 1e-5 * found.abs().max(1.0));
        }
    }
    Ok(())
}

#[test]
fn golden_snapshots_are_written_again_byte_for_byte() -> Outcome {
    tuned_bytes()?;
    // One body has the retired flag `smooth_inner_edges`, which is written as 0.
    for (name, flags) in [("pile.snapshot", 0), ("fair.snapshot", 0), ("tuned.snapshot", 1)] {
        let bytes = golden(name, || Err("another test makes it".into()))?;
        for again in [Snapshot::from_bytes(&bytes)?, restored(&bytes)?.snapshot()] {
            let again = again.to_bytes();
            let pairs = bytes.iter().zip(&again).skip(FileHead::SIZE);
            let changes: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
            assert_eq!((again.len(), changes), (bytes.len(), vec![(&1, &0); flags]), "{name}");
        }
    }
    Ok(())
}

#[test]
fn what_a_later_release_has_added_is_named_and_not_skipped() -> Outcome {
    let file = golden("pile.snapshot", || Err("another test makes it".into()))?;
    // It ends with a count of no sections.
    let with_section = |number: u32, body: &[u8]| {
        let head = [1, number, body.len() as u32].map(u32::to_le_bytes);
        let payload = [&file[FileHead::SIZE..file.len() - 4], head.as_flattened(), body].concat();
        Snapshot::from_bytes(&FileHead::wrap(*b"FJWORLD\0", 1, &payload))
    };
    let setting = b"\x0b\0\0\0body.wobble\x08\0\0\0\x01\0\0\0\0\0\x80\x3f";
    let later = "written by a later release of ferrojolt, and uses";
    refused(with_section(6, setting), &format!("{later} the setting `body.wobble`"));
    refused(with_section(60, b"?"), &format!("{later} section 60"));
    refused(with_section(6, &setting[..20]), "malformed");
    Ok(())
}
