//! A vehicle does the same at any rate, on any ground and over debris.

use crate::garage::*;
use crate::support::*;
use std::f32::consts::{FRAC_PI_2, PI};

fn facing(heading: f32) -> Pose {
    Pose::new(RVec3::ZERO, Quat::from_rotation_y(heading))
}

fn slope(degrees: f32) -> BodySettings {
    road().rotation(Quat::from_rotation_x(degrees.to_radians()))
}

/// How far it moves over its ground in `seconds`, awake, once it has settled.
fn creep(mut rig: Rig, seconds: f32) -> f32 {
    rig.keep_awake();
    rig.run(3.0);
    let start = rig.place_on_ground();
    rig.run(seconds);
    rig.place_on_ground().distance(start)
}

/// A tenth of what anyone would notice.
const PARKED: f32 = 0.002;

#[test]
fn a_parked_vehicle_stays_on_any_slope_that_its_tyres_hold() -> Outcome {
    let centred = HeightFieldSettings::default().offset(v(-16.0, 0.0, -16.0));
    let field = Shape::new_height_field(33, &[0.0; 33 * 33], &centred)?;
    let grounds = [slab(20.0), flat_mesh(16, 2.0), field];
    let mut case = 0;
    for model in models() {
        for degrees in [3.0, 20.0, 40.0] {
            for heading in [0.0, 0.8, FRAC_PI_2, PI] {
                // Steps of different sizes through each list mix them.
                case += 1;
                let (mut model, rate) = (model.clone(), RATES[(case + case / 4) % 4]);
                model.mass *= [1.0, 0.1, 1.2, 1.0, 0.5][case % 5];
                model.settings.tester = TESTERS[case / 2 % 3];
                let ground = &grounds[case % 3];
                let moved =
                    creep(Rig::new(&model, rate, ground, &slope(degrees), facing(heading)), 4.0);
                assert!(moved < PARKED, "{} in case {case}: {moved} m", model.name);
            }
        }
    }
    Ok(())
}

#[test]
fn a_car_that_is_parked_askew_on_a_ridge_stops_rocking() -> Outcome {
    let [car, ..] = models();
    for (case, rise) in (0..60u8).zip([0.08, 0.1, 0.12].into_iter().cycle()) {
        let (vertices, triangles) = grid(2, 10.0, |_, z| -rise * z.abs());
        let ridge = Shape::new_mesh(&vertices, &triangles)?.0;
        let pose = Pose { position: at(0.0, 0.3, 0.0), ..facing(0.3 + 0.017 * f32::from(case)) };
        let mut rig = Rig::new(&car, RATES[usize::from(case) % 4], &ridge, &road(), pose);
        rig.world.body_mut(rig.id)?.set_angular_velocity(v(0.5, 0.0, 0.5))?;
        rig.run(8.0);
        let spin = rig.world.body(rig.id)?.angular_velocity().length();
        assert!(spin < 0.02, "case {case}: {spin} rad/s");
    }
    Ok(())
}

#[test]
fn one_brake_holds_a_car_as_far_as_its_torque_goes() -> Outcome {
    let [car, ..] = models();
    // The pedal gives 5,000 N·m in all.
    let needed = car.mass * G * 15f32.to_radians().sin() * 0.35 / 5000.0;
    let hand_brake = VehicleInput::default().hand_brake(1.0);
    for (input, holds) in [
        (pedals(0.0, 0.0, 1.05 * needed), true),
        (pedals(0.0, 0.0, 0.95 * needed), false),
        (hand_brake, true),
    ] {
        for (rate, collision_steps) in [(30, 1), (30, 4), (240, 1)] {
            let mut rig = Rig::new(&car, rate, &slab(50.0), &slope(15.0), Pose::IDENTITY);
            rig.world
                .set_simulation(SimulationSettings::default().collision_steps(collision_steps))?;
            rig.run(1.5);
            rig.drive(input, 0.0);
            let moved = creep(rig, 2.0);
            assert!(if holds { moved < PARKED } else { moved > 0.5 }, "{input:?}: {moved} m");
        }
    }
    Ok(())
}

#[test]
fn a_parked_vehicle_keeps_its_place_on_a_moving_platform() {
    let deck = BodySettings::new_kinematic().friction(1.0);
    let decks = [
        deck.linear_velocity(v(2.0, 0.0, -1.0)),
        deck.linear_velocity(v(0.0, 1.0, 1.0)).rotation(Quat::from_rotation_z(0.2)),
        deck.angular_velocity(Vec3::Y * 0.5),
    ];
    for model in models() {
        for (deck, rate) in decks.iter().flat_map(|deck| [(deck, 30), (deck, 120)]) {
            let moved =
                creep(Rig::new(&model, rate, &slab(20.0), deck, at(5.0, 0.0, 0.0).into()), 5.0);
            assert!(moved < PARKED, "{} at {rate} Hz on {deck:?}: {moved} m", model.name);
        }
    }
}

/// Named figures of one run through the gears, a coast, a stop and a bend.
fn figures(model: &Model, rate: u16, friction: f32) -> Outcome<Vec<(&'static str, f32)>> {
    let mut rig = Rig::on_road(model, rate, friction);
    let (mut figures, at_rest) = (vec![("ride height", rig.place().y)], rig.world.snapshot());
    rig.drive(pedals(1.0, 0.0, 0.0), 0.0);
    let mut steps_in_first = 0.0;
    for _ in 0..rig.steps_in(7.0) {
        steps_in_first += f32::from(rig.me().gear() < 2);
        rig.step();
    }
    figures.push(("time in first gear", steps_in_first / f32::from(rate)));
    figures.push(("speed", rig.me().speed()));
    figures.push(("distance", rig.place().z));
    assert!(rig.place().x.abs() < 0.02, "{} veers by {} m", model.name, rig.place().x);

    rig.drive(pedals(0.0, 0.0, 0.0), 2.0);
    figures.push(("speed after coasting", rig.me().speed()));
    let start = rig.place().z;
    rig.drive(pedals(0.0, 0.0, 1.0), 6.0);
    figures.push(("braking distance", rig.place().z - start));

    rig.world.restore(&at_rest)?;
    rig.drive(pedals(0.3, 0.4, 0.0), 5.0);
    let turn = rig.me().body().angular_velocity().y;
    figures.push(("radius", rig.velocity().length() / turn));
    Ok(figures)
}

#[test]
fn a_vehicle_drives_straight_and_alike_at_any_rate() -> Outcome {
    for model in models() {
        // On the default ground the wheels spin and lock.
        for friction in [1.0, 0.2] {
            let finest = figures(&model, 240, friction)?;
            for rate in [30, 60, 120] {
                for ((name, found), (_, expected)) in
                    figures(&model, rate, friction)?.into_iter().zip(&finest)
                {
                    let case = format!("{} on {friction} at {rate} Hz", model.name);
                    assert!(
                        (found / expected - 1.0).abs() < 0.05,
                        "{case}: {name} {found}, not {expected}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_car_leans_as_far_in_a_bend_at_any_rate() {
    let [slow, fast] = [30, 240].map(|rate| {
        let mut rig = Rig::on_road(&models()[0], rate, 1.0);
        rig.drive(pedals(0.2, 0.4, 0.0), 6.0);
        (rig.me().body().rotation() * Vec3::X).y
    });
    near(slow / fast, 1.0, 0.05);
}

#[test]
fn a_vehicle_that_is_dropped_dives_as_deep_at_any_rate() {
    for model in models() {
        let [slow, fast] = [30, 240].map(|rate| {
            let mut rig = Rig::new(&model, rate, &slab(20.0), &road(), at(0.0, 1.0, 0.0).into());
            (0..rate).fold(f32::MAX, |lowest, _| {
                rig.step();
                lowest.min(rig.place().y)
            })
        });
        // A twentieth of the suspension's travel.
        near(slow, fast, 0.015);
    }
}

#[test]
fn a_fast_motorcycle_rides_on_straight_after_a_knock() -> Outcome {
    for rate in RATES {
        let mut rig = Rig::on_road(&models()[1], rate, 1.0);
        rig.world.body_mut(rig.id)?.set_linear_velocity(Vec3::Z * 35.0)?;
        rig.drive(pedals(0.15, 0.0, 0.0), 1.0);
        rig.world.body_mut(rig.id)?.set_angular_velocity(v(0.0, 1.0, 1.0))?;
        rig.run(3.0);
        near(rig.velocity().normalize(), Vec3::Z, 0.1);
        near(rig.me().body().angular_velocity(), Vec3::ZERO, 0.05);
    }
    Ok(())
}

#[test]
fn a_wheel_passes_light_debris_without_dipping_or_flinging_it() -> Outcome {
    let log = Shape::new_rotated_translated(
        &Shape::new_cylinder(0.3, 0.04)?,
        Vec3::ZERO,
        Quat::from_rotation_z(FRAC_PI_2),
    )?;
    let rock = Shape::new_convex_hull(&[
        v(0.1, -0.04, 0.1),
        v(-0.1, -0.04, 0.0),
        v(0.0, -0.04, -0.1),
        v(0.0, 0.05, 0.0),
    ])?;
    // Each with whether it is low enough to drive over.
    let debris = [
        (block(0.1, 0.03, 0.05), true),
        (block(0.4, 0.02, 1.0), true),
        (ball(0.04), true),
        (log, true),
        (rock, true),
        (cube(0.11), false),
        (ball(0.12), false),
    ];
    let mut case = 0;
    for model in models() {
        for (shape, is_low) in &debris {
            for mass in [0.005, 0.5, 20.0] {
                case += 1;
                let (mut model, rate, speed) =
                    (model.clone(), RATES[case % 4], [3.0, 6.0, 15.0][case / 2 % 3]);
                model.settings.tester = TESTERS[case / 5 % 3];
                let mut rig = Rig::on_road(&model, rate, 1.0);
                let lying = at(model.settings.wheels[0].position.x, -shape.bounds().min.y, 4.5);
                let piece = rig
                    .world
                    .create_body(shape, &BodySettings::new_dynamic().position(lying).mass(mass))?;
                rig.world.body_mut(rig.id)?.set_linear_velocity(Vec3::Z * speed)?;
                rig.drive(VehicleInput::default(), 0.0);
                let (height, name) = (rig.place().y, model.name);
                for _ in 0..rig.steps_in(0.7 + 7.0 / speed) {
                    rig.step();
                    let (dip, flung) =
                        (height - rig.place().y, velocity(&rig.world, piece).length());
                    assert!(dip < 0.03, "{name} dips by {dip} m in case {case}");
                    assert!(
                        flung < if *is_low { 0.5 } else { 1.1 * speed },
                        "{flung} m/s in case {case}"
                    );
                    assert!(place(&rig.world, piece).y > to_vec3(lying).y - SLOP, "case {case}");
                }
                assert!(rig.place().z > 4.5, "{name} is stopped in case {case}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_car_parked_on_bricks_stands_higher_by_them_and_sleeps_until_they_go() -> Outcome {
    let [car, ..] = models();
    let height = Rig::on_road(&car, 60, 1.0).place().y;
    let mut rig = Rig::new(&car, 60, &slab(20.0), &road(), at(0.0, 0.12, 0.0).into());
    let mut bricks = Vec::new();
    for wheel in &car.settings.wheels {
        for y in [0.03, 0.09] {
            let lying = dynamic(wheel.position.x, y, wheel.position.z).mass(0.5);
            bricks.push(rig.world.create_body(&block(0.1, 0.03, 0.1), &lying)?);
        }
    }
    rig.run(4.0);
    near(rig.place(), Vec3::Y * (height + 0.12), 0.01);
    assert!(!awake(&rig.world, rig.id));
    rig.world.remove_bodies(&bricks)?;
    rig.run(3.0);
    near(rig.place().y, height, 0.005);
    Ok(())
}

#[test]
fn a_light_plank_on_a_pivot_still_tips_under_a_wheel() -> Outcome {
    let [_, bike, _] = models();
    let mut rig = Rig::on_road(&bike, 60, 1.0);
    rig.world.create_body(&block(1.0, 0.1, 0.05), &fixed(0.0, 0.1, 5.0).friction(1.0))?;
    let leaning = dynamic(0.0, 0.23, 4.9).rotation(Quat::from_rotation_x(-0.1)).friction(1.0);
    let plank = rig.world.create_body(&block(0.5, 0.02, 2.0), &leaning.mass(15.0))?;
    rig.drive(pedals(0.05, 0.0, 0.0), 0.0);
    let mut far_end = f32::MAX;
    for _ in 0..240 {
        rig.step();
        far_end =
            far_end.min(to_vec3(rig.world.body(plank)?.pose().transform_point(Vec3::Z * 2.0)).y);
    }
    assert!(far_end < 0.08 && rig.place().z > 8.0, "{far_end} m, at {}", rig.place());
    Ok(())
}
