//! A car accelerates, takes a right turn and brakes.

#[path = "shared/check.rs"]
mod check;

use check::{DT, Outcome, expect};
use ferrojolt::prelude::{math::*, *};

fn main() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(
        &Shape::new_plane(Vec3::Y, 0.0, 500.0)?,
        &BodySettings::new_static().friction(1.0),
    )?;

    let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
    let chassis = Shape::new_offset_center_of_mass(&chassis, Vec3::NEG_Y * 0.3)?;
    let body = BodySettings::new_dynamic().position(RVec3::Y).mass(1500.0);
    let car = world.create_vehicle(
        &chassis,
        &body,
        &VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35),
    )?;

    let drive = |world: &mut PhysicsWorld, input: VehicleInput, seconds: f32| -> Outcome {
        world.vehicle_mut(car)?.set_input(input)?;
        for _ in 0..(seconds / DT) as u32 {
            world.step(DT)?;
        }
        let car = world.vehicle(car)?;
        println!("at {:.1} in gear {} at {:.0} rpm", car.body().position(), car.gear(), car.rpm());
        Ok(())
    };
    let input = VehicleInput::default();

    drive(&mut world, input.throttle(1.0), 4.0)?;
    expect("  speed after 4 s of full throttle, in m/s", world.vehicle(car)?.speed(), 15.0..=28.0)?;

    drive(&mut world, input.throttle(0.2).steer(0.25), 3.0)?;
    let rotation = world.body(car)?.rotation();
    expect(
        "  turned to the right, in rad",
        -(rotation * Vec3::Z).x.atan2((rotation * Vec3::Z).z),
        0.8..=2.4,
    )?;
    expect("  lean, in rad", (rotation * Vec3::Y).angle_between(Vec3::Y), 0.0..=0.15)?;

    drive(&mut world, input.brake(1.0), 5.0)?;
    expect("  speed after braking, in m/s", world.vehicle(car)?.speed().abs(), 0.0..=0.05)?;
    for wheel in world.vehicle(car)?.wheels() {
        expect("  height of a hub, in m", to_vec3(wheel.pose.position).y, 0.34..=0.36)?;
    }
    Ok(())
}
