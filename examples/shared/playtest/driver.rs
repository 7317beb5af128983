//! The bot at the wheel.

use super::game::Game;
use super::level::{road, road_pose};
use super::{Outcome, between};
use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};

/// In m/s². No tyre grips better.
const MAX_ACCELERATION: f32 = 15.0;

pub fn parked() -> VehicleInput {
    VehicleInput::default().brake(1.0).hand_brake(1.0)
}

/// Follows the road for a while, parks and gets out.
pub fn drive(game: &mut Game, rng: &mut Rng) -> Outcome {
    game.get_in()?;
    for _ in 0..3 {
        let (from, speed) = (position(game)?, between(rng, 3.0, 11.0));
        follow_road(game, speed, 4.0)?;
        if position(game)?.distance(from) < 2.0 {
            if !is_hindered(game)? {
                game.report.fault(format_args!("the car is stuck at {from}"));
            }
            game.report.count("tows", 1.0);
            let pose = road_pose(from.z.atan2(from.x) + 0.4);
            game.tow_car(Pose::new(pose.position + RVec3::Y, pose.rotation))?;
        }
    }
    hold(game, parked(), 3.0)?;
    let stop = position(game)?;
    hold(game, parked(), 1.0)?;
    let creep = position(game)?.distance(stop);
    if creep > 0.005 && !is_hindered(game)? {
        game.report.fault(format_args!("the parked car creeps by {creep} m at {stop}"));
    }
    let door = stop - stop.with_y(0.0).normalize() * 2.0;
    game.spawn((0..5u8).map(|height| door + Vec3::Y * f32::from(height)))
}

fn position(game: &Game) -> Outcome<Vec3> {
    Ok(to_vec3(game.level.world.body(game.level.car)?.position()))
}

/// Whether the chassis touches something, or a wheel a prop.
fn is_hindered(game: &Game) -> Outcome<bool> {
    let (world, props) = (&game.level.world, &game.level.props);
    let car = world.vehicle(game.level.car)?;
    let mut grounds = car.wheels().filter_map(|wheel| wheel.contact);
    let (chassis, others) = (car.body(), QueryFilter::new().exclude_body(car.id()));
    let around = Shape::new_box(chassis.shape().bounds().max + 0.03)?;
    Ok(grounds.any(|ground| props.iter().any(|prop| prop.id == ground.body))
        || !world.overlap_shape(&around, chassis.pose(), &others)?.is_empty())
}

fn follow_road(game: &mut Game, speed: f32, seconds: f32) -> Outcome {
    for _ in 0..game.ticks(seconds) {
        let (place, car) = (position(game)?, game.level.world.vehicle(game.level.car)?);
        let ahead = car.body().rotation().inverse() * (road(place.z.atan2(place.x) + 0.3) - place);
        let input = VehicleInput::default()
            .steer((-2.0 * ahead.x.atan2(ahead.z)).clamp(-1.0, 1.0))
            .throttle((speed - car.speed()).clamp(0.0, 1.0))
            .brake((car.speed() - speed - 1.0).clamp(0.0, 1.0));
        hold(game, input, game.delta_time)?;
    }
    Ok(())
}

fn hold(game: &mut Game, input: VehicleInput, seconds: f32) -> Outcome {
    let car = game.level.car;
    game.level.world.vehicle_mut(car)?.set_input(input)?;
    for _ in 0..game.ticks(seconds) {
        let before = game.level.world.body(car)?.linear_velocity();
        game.step()?;
        let (body, place) = (game.level.world.body(car)?, position(game)?);
        let (after, upright) = (body.linear_velocity(), (body.rotation() * Vec3::Y).y);
        game.report.count("metres driven", after.length() * game.delta_time);
        // A bump turns its velocity, and a spring adds little to it.
        if after.length() > before.length() + MAX_ACCELERATION * game.delta_time + 0.3 {
            game.report.fault(format_args!("the car goes from {before} to {after} m/s at {place}"));
        }
        if upright < 0.5 {
            game.report.fault(format_args!("the car overturns at {place}"));
            game.tow_car(road_pose(0.0))?;
        }
    }
    Ok(())
}
