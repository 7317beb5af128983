//! Cars, motorcycles and tanks.

use crate::support::*;
use ferrojolt::Vehicle;

const CORNER: Vec3 = Vec3::new(0.8, -0.1, 1.4);
const MASS: f32 = 1500.0;

pub fn car() -> VehicleSettings {
    VehicleSettings::car(CORNER, 0.35)
}

pub fn chassis(half: Vec3) -> Shape {
    Shape::new_offset_center_of_mass(&Shape::new_box(half).unwrap(), Vec3::NEG_Y * half.y).unwrap()
}

struct Track {
    world: PhysicsWorld,
    id: BodyId,
}

impl Track {
    fn new(half: Vec3, mass: f32, settings: &VehicleSettings) -> Self {
        Self::on(&Shape::new_plane(Vec3::Y, 0.0, 1000.0).unwrap(), half, mass, settings)
    }

    fn on(road: &Shape, half: Vec3, mass: f32, settings: &VehicleSettings) -> Self {
        let mut world = empty_world();
        let below = fixed(0.0, -road.bounds().max.y, 0.0);
        world.create_body(road, &below.friction(1.0)).unwrap();
        let id = world
            .create_vehicle(&chassis(half), &dynamic(0.0, 1.0, 0.0).mass(mass), settings)
            .unwrap();
        run(&mut world, 120);
        Self { world, id }
    }

    fn car(settings: &VehicleSettings) -> Self {
        Self::new(v(0.9, 0.3, 2.0), MASS, settings)
    }

    fn drive(&mut self, throttle: f32, steer: f32, brake: f32, steps: usize) {
        let input = VehicleInput::default().throttle(throttle).steer(steer).brake(brake);
        self.world.vehicle_mut(self.id).unwrap().set_input(input).unwrap();
        run(&mut self.world, steps);
    }

    fn me(&self) -> Vehicle<'_> {
        self.world.vehicle(self.id).unwrap()
    }

    fn axis(&self, axis: Vec3) -> Vec3 {
        self.me().body().rotation() * axis
    }
}

#[test]
fn a_car_rests_at_the_height_that_its_springs_predict_with_each_tester() {
    let stiffness = 30_000.0;
    let length = 0.4 - MASS * G / (4.0 * stiffness);
    for tester in [WheelTester::Ray, WheelTester::Sphere, WheelTester::Cylinder] {
        let mut settings = car().tester(tester);
        settings
            .wheels
            .iter_mut()
            .for_each(|wheel| wheel.spring = Spring::stiffness(stiffness, 5000.0));
        let mut track = Track::car(&settings);
        assert!(!awake(&track.world, track.id));
        track.world.body_mut(track.id).unwrap().set_allow_sleeping(false).unwrap();
        run(&mut track.world, 120);
        near(place(&track.world, track.id), v(0.0, 0.35 + length - CORNER.y, 0.0), 2e-3);
        for (wheel, settings) in track.me().wheels().zip(&settings.wheels) {
            near(wheel.suspension_length, length, 2e-3);
            near(to_vec3(wheel.pose.position), settings.position.with_y(0.35), 2e-3);
            let contact = wheel.contact.unwrap();
            near(contact.impulse / DT, MASS * G / 4.0, stiffness * 2e-3);
            near(contact.normal, Vec3::Y, 1e-3);
        }
        let carried: f32 = track.me().wheels().map(|wheel| wheel.contact.unwrap().impulse).sum();
        near(carried / DT, MASS * G, stiffness * 2e-3);
    }
}

#[test]
fn a_car_accelerates_through_its_gears_brakes_and_reverses() {
    let mut track = Track::car(&car());
    track.drive(1.0, 0.0, 0.0, 120);
    // First gear gives 400 to 500 N·m · 2.66 · 3.42 / 0.35 m, or about 7 m/s² once the clutch has closed.
    let early = track.me().speed();
    assert!((8.0..14.0).contains(&early), "{early} m/s");
    track.drive(1.0, 0.0, 0.0, 180);
    let mut engine_over_wheels = [(); 180].map(|()| {
        track.drive(1.0, 0.0, 0.0, 1);
        let ratio = 3.42 * car().gear_ratios[track.me().gear() as usize - 1];
        track.me().rpm() / (track.me().speed() / 0.35 * ratio * 60.0 / std::f32::consts::TAU)
    });
    // The median, since the clutch is open for a moment after each shift.
    engine_over_wheels.sort_by(f32::total_cmp);
    near(engine_over_wheels[90], 1.1, 0.11);
    let (top, start) = (track.me().speed(), place(&track.world, track.id));
    assert!(
        top > 25.0 && track.me().gear() >= 3 && start.x.abs() < 0.1,
        "{top} m/s in gear {} at {start}",
        track.me().gear()
    );
    track.me().wheels().for_each(|wheel| near(wheel.angular_velocity * 0.35 / top, 1.0, 0.03));

    track.drive(0.0, 0.0, 1.0, 300);
    near(track.me().speed(), 0.0, 0.05);
    // The brakes give 5,000 N·m / 0.35 m, or 9.5 m/s², less what it takes to slow the wheels and the
    // engine, and what the unloaded rear tyres cannot pass on.
    let deceleration = top * top / (2.0 * (place(&track.world, track.id).z - start.z));
    assert!((7.0..9.5).contains(&deceleration), "{deceleration} m/s²");
    track.drive(-1.0, 0.0, 0.0, 120);
    assert!(track.me().speed() < -5.0 && track.me().gear() == -1);
}

#[test]
fn a_tyre_on_level_ground_pushes_at_the_middle_of_its_tread() {
    let mut track = Track::car(&car());
    for _ in 0..240 {
        track.drive(1.0, 0.0, 0.0, 1);
        for wheel in track.me().wheels() {
            let from_hub = to_vec3(wheel.contact.unwrap().point - wheel.pose.position);
            // A tenth of the way to the tread's edge.
            near(from_hub.dot(track.axis(Vec3::X)), 0.0, 0.05 * car().wheels[0].width);
        }
    }
}

#[test]
fn a_slow_car_turns_on_the_circle_of_its_wheelbase() {
    for steer in [0.5f32, -0.5] {
        let mut track = Track::car(&car().differentials(vec![Differential::new(2, 3)]));
        track.drive(0.03, steer, 0.0, 300);
        let radius = track.me().speed() / track.me().body().angular_velocity().y;
        // Its right is -X, so a right turn is clockwise from above. The tyres slip a little outwards.
        let angle = -steer * 30f32.to_radians();
        near(radius / (2.0 * CORNER.z / angle.tan()), 1.05, 0.06);
        let front = track.me().wheels().next().unwrap();
        near(front.steer_angle, angle, 1e-6);
        near(
            front.pose.rotation * Vec3::X,
            track.axis(Quat::from_rotation_y(angle) * Vec3::X),
            1e-4,
        );
    }
}

#[test]
fn a_wheels_pose_rolls_the_way_the_car_goes() {
    let mut track = Track::car(&car());
    track.drive(0.3, 0.0, 0.0, 60);
    let before = track.me().wheels().last().unwrap();
    run(&mut track.world, 1);
    let turn = track.me().wheels().last().unwrap().pose.rotation * before.pose.rotation.inverse();
    near(
        (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() / DT,
        Vec3::X * before.angular_velocity,
        0.1,
    );
}

#[test]
fn grip_follows_the_tyre_curve_and_the_ground() -> Outcome {
    for (tyre, ground) in [(0.25f32, 1.0f32), (1.0, 0.09)] {
        let mut settings = car();
        settings
            .wheels
            .iter_mut()
            .for_each(|wheel| wheel.longitudinal_friction = VehicleCurve::new(&[[0.0, tyre]]));
        settings.wheels.iter_mut().for_each(|wheel| wheel.max_brake_torque = 1e5);
        let mut track = Track::car(&settings);
        let floor = track.world.body_ids().next().unwrap();
        track.world.body_mut(floor)?.set_friction(ground)?;
        track.world.body_mut(track.id)?.set_linear_velocity(Vec3::Z * 20.0)?;
        track.drive(0.0, 0.0, 1.0, 120);
        near((20.0 - track.me().speed()) / 2.0, (tyre * ground).sqrt() * G, 0.1);
        assert!(track.me().wheels().all(|wheel| wheel.contact.unwrap().longitudinal_slip > 0.99));
    }
    Ok(())
}

#[test]
fn anti_roll_bars_lessen_the_lean_and_the_hand_brake_locks_the_rear() -> Outcome {
    let lean = |stiffness: f32| {
        let bars = [(0, 1), (2, 3)]
            .map(|(left, right)| AntiRollBar::new(left, right).stiffness(stiffness));
        let mut track = Track::car(&car().anti_roll_bars(bars.to_vec()));
        track.drive(0.15, 0.5, 0.0, 240);
        track.axis(Vec3::X).y.abs() / track.me().speed().powi(2)
    };
    assert!(lean(3000.0) < 0.7 * lean(0.0), "{} and {}", lean(3000.0), lean(0.0));

    let mut track = Track::car(&car().differentials(vec![Differential::new(0, 1)]));
    track.drive(1.0, 0.0, 0.0, 180);
    track.world.vehicle_mut(track.id)?.set_input(VehicleInput::default().hand_brake(1.0))?;
    run(&mut track.world, 10);
    assert_eq!(
        track.me().wheels().map(|wheel| wheel.angular_velocity > 1.0).collect::<Vec<_>>(),
        [true, true, false, false]
    );
    Ok(())
}

#[test]
fn a_manual_gearbox_stays_in_its_gear_up_to_the_engines_limit() -> Outcome {
    let mut track = Track::car(&car().gearbox(GearboxSettings::default().automatic(false)));
    track.drive(1.0, 0.0, 0.0, 60);
    assert!(track.me().speed().abs() < 0.01 && track.me().rpm() > 5900.0);
    refused(track.world.vehicle_mut(track.id)?.set_gear(6, 1.0), "gear is 6, must be from -1 to 5");
    // The clutch and the tyres slip a little.
    track.world.vehicle_mut(track.id)?.set_gear(1, 1.0)?;
    run(&mut track.world, 600);
    near(track.me().speed(), 6000.0 / 60.0 * std::f32::consts::TAU / (2.66 * 3.42) * 0.35, 0.5);

    // A new engine takes over at speed.
    let faster = track.me().settings().clone().engine(EngineSettings::default().max_rpm(9000.0));
    track.world.vehicle_mut(track.id)?.set_settings(&faster)?;
    run(&mut track.world, 600);
    near(track.me().speed(), 9000.0 / 60.0 * std::f32::consts::TAU / (2.66 * 3.42) * 0.35, 0.7);
    Ok(())
}

#[test]
fn a_motorcycle_stays_up_and_leans_into_a_turn_by_its_speed() {
    let settings = VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31);
    // Against a plane, Jolt does not round the tyres.
    let mut track = Track::on(&block(300.0, 1.0, 300.0), v(0.2, 0.3, 0.4), 240.0, &settings);
    track.drive(0.5, 0.0, 0.0, 240);
    assert!(
        track.me().speed() > 10.0 && track.axis(Vec3::Y).y > 0.99,
        "{} m/s",
        track.me().speed()
    );
    track.drive(0.05, 0.1, 0.0, 240);
    let (up, turn) = (track.axis(Vec3::Y), track.me().body().angular_velocity().y);
    assert!(turn < -0.1, "{turn} rad/s");
    let balanced = (track.me().speed() * -turn / G).atan();
    near(up.y.acos(), balanced, 0.05 * balanced);
    track.drive(0.0, 0.0, 1.0, 400);
    assert!(track.me().speed().abs() < 0.1 && track.axis(Vec3::Y).y > 0.98);
}

#[test]
fn a_tank_drives_straight_and_turns_on_the_spot() {
    let tank =
        || Track::new(v(1.7, 0.5, 3.2), 4000.0, &VehicleSettings::tank(v(1.7, -0.4, 2.4), 0.3));
    let mut track = tank();
    track.drive(1.0, 0.0, 0.0, 240);
    assert!(track.me().speed() > 5.0 && track.axis(Vec3::Z).z > 0.99, "{} m/s", track.me().speed());
    track.drive(0.0, 0.0, 1.0, 180);
    near(track.me().speed(), 0.0, 0.05);
    for steer in [1.0f32, -1.0] {
        let mut track = tank();
        track.drive(1.0, steer, 0.0, 120);
        assert!(track.me().body().angular_velocity().y * -steer > 0.5);
        assert!(place(&track.world, track.id).with_y(0.0).length() < 0.5);
    }
}

#[test]
fn a_vehicle_outlives_its_ground_stays_dynamic_and_goes_with_its_body() -> Outcome {
    let Track { mut world, id } = Track::car(&car());
    let before = world.snapshot().to_bytes();
    refused(world.body_mut(id)?.set_motion_type(MotionType::Static), "Dynamic for a vehicle");
    refused(
        world.vehicle_mut(id)?.set_input(VehicleInput::default().throttle(2.0)),
        "throttle is 2",
    );
    type Spoil = fn(&mut VehicleSettings);
    let changes: [(Spoil, &str); 8] = [
        (|car| car.wheels.clear(), "wheels.len() is 0"),
        (|car| car.wheels[2].min_length = 0.5, "wheels[2].min_length is 0.5"),
        (|car| car.differentials[0].left_wheel = Some(4), "a differential's wheel is 4"),
        (|car| car.differentials[1].left_wheel = Some(0), "on no other"),
        (|car| car.anti_roll_bars[0].right_wheel = 9, "an anti-roll bar's wheel is 9"),
        (|car| car.forward = Vec3::Y, "at right angles to up"),
        (
            |car| car.engine.torque_curve = VehicleCurve::new(&[[0.5, 1.0], [0.5, 1.0]]),
            "torque_curve.points[1].x is 0.5",
        ),
        (|car| car.kind = VehicleKind::Tracked, "as tracks have none"),
    ];
    for (change, text) in changes {
        let mut settings = car();
        change(&mut settings);
        refused(world.create_vehicle(&cube(1.0), &dynamic(0.0, 0.0, 0.0), &settings), text);
        refused(world.vehicle_mut(id)?.set_settings(&settings), text);
    }
    assert_eq!(world.snapshot().to_bytes(), before);

    let floor = world.body_ids().next().unwrap();
    world.remove_body(floor)?;
    assert!(world.vehicle(id)?.wheels().all(|wheel| wheel.contact.is_none()));
    run(&mut world, 30);
    // It wakes during the first step, too late for that step's gravity.
    near(velocity(&world, id).y, -G * (0.5 - DT), 0.04);
    world.remove_body(id)?;
    run(&mut world, 1);
    assert_eq!(world.vehicle_ids().count(), 0);
    Ok(())
}

#[test]
fn a_parked_car_falls_when_the_road_under_its_wheels_is_removed() -> Outcome {
    let (mut world, road) = floored();
    let id = world.create_vehicle(
        &chassis(v(0.9, 0.3, 2.0)),
        &dynamic(0.0, 1.0, 0.0).mass(MASS),
        &car(),
    )?;
    run(&mut world, 240);
    assert!(!awake(&world, id));
    world.remove_body(road)?;
    run(&mut world, 30);
    // It wakes during the first step, too late for that step's gravity.
    near(velocity(&world, id).y, -G * (0.5 - DT), 0.04);
    Ok(())
}

#[test]
fn a_parked_car_sleeps_on_while_its_road_is_unloaded_and_put_back() -> Outcome {
    let (mut world, road) = floored();
    let id = world.create_vehicle(
        &chassis(v(0.9, 0.3, 2.0)),
        &dynamic(0.0, 1.0, 0.0).mass(MASS),
        &car(),
    )?;
    run(&mut world, 240);
    let (shape, settings) = (world.body(road)?.shape().clone(), world.body(road)?.settings());
    let parked = world.body(id)?.pose();
    world.remove_bodies_without_waking(&[road])?;
    run(&mut world, 5);
    let road = world.create_body(&shape, &settings)?;
    run(&mut world, 5);
    assert_eq!((awake(&world, id), world.body(id)?.pose()), (false, parked));
    world.remove_body(road)?;
    run(&mut world, 1);
    assert!(awake(&world, id));
    Ok(())
}
