//! What belongs to a surface acts on wheels as it does on bodies.

use crate::garage::*;
use crate::support::*;

#[test]
fn a_belt_carries_a_braked_vehicle_and_a_crate_that_slept_until_it_started() -> Outcome {
    for model in models() {
        let belts = [Vec3::Z, Vec3::X, v(-2.0, 0.0, -1.0), Vec3::Z * 0.02];
        for (belt, rate) in belts.into_iter().zip([60, 30, 240, 60]) {
            let mut rig = Rig::new(&model, rate, &slab(50.0), &road(), Pose::IDENTITY);
            let parcel = rig.world.create_body(&cube(0.2), &dynamic(9.0, 0.2, 0.0))?;
            rig.run(5.0);
            for belt in [belt, Vec3::ZERO, -belt] {
                assert!(
                    belt == Vec3::ZERO || !awake(&rig.world, rig.id) && !awake(&rig.world, parcel)
                );
                rig.world.body_mut(rig.ground)?.set_surface_velocity(belt)?;
                rig.run(4.0);
                near(rig.velocity(), belt, 0.005);
                near(velocity(&rig.world, parcel), belt, 0.005);
            }
        }
    }
    Ok(())
}

#[test]
fn a_turning_belt_carries_a_braked_vehicle_round_its_middle() {
    for (model, rate) in models().iter().zip([30, 60, 120]) {
        let table = road().surface_angular_velocity(Vec3::Y * 0.4);
        let mut rig = Rig::new(model, rate, &slab(20.0), &table, at(5.0, 0.0, 0.0).into());
        rig.run(3.0);
        let start = rig.place();
        rig.run(5.0);
        near(rig.place(), Quat::from_rotation_y(2.0) * start, 0.005);
    }
}

#[test]
fn a_belt_spins_free_wheels_and_takes_along_only_their_inertia() -> Outcome {
    let [mut car, ..] = models();
    car.settings.wheels.iter_mut().for_each(|wheel| wheel.angular_damping = 0.0);
    let mut rig = Rig::on_road(&car, 60, 1.0);
    rig.world.body_mut(rig.id)?.set_linear_damping(0.0)?;
    rig.drive(VehicleInput::default(), 1.0);
    rig.world.body_mut(rig.ground)?.set_surface_velocity(Vec3::Z * 2.0)?;
    rig.run(2.0);
    let wheels = 4.0 * 0.9 / 0.35f32.powi(2);
    let speed = 2.0 * wheels / (car.mass + wheels);
    near(rig.velocity(), Vec3::Z * speed, 0.002);
    rig.me().wheels().for_each(|wheel| near(wheel.angular_velocity * 0.35, speed - 2.0, 0.002));
    Ok(())
}

#[test]
fn a_vehicle_drives_on_a_belt_as_on_a_road() -> Outcome {
    for model in models() {
        let [on_road, on_belt] = [Vec3::ZERO, v(3.0, 0.0, -4.0)].map(|belt| {
            let mut rig =
                Rig::new(&model, 60, &slab(200.0), &road().surface_velocity(belt), Pose::IDENTITY);
            rig.world.body_mut(rig.id).unwrap().set_linear_damping(0.0).unwrap();
            rig.world.body_mut(rig.id).unwrap().set_linear_velocity(belt).unwrap();
            rig.run(2.0);
            rig.drive(pedals(0.5, 0.3, 0.0), 4.0);
            rig.place() - 6.0 * belt
        });
        near(on_belt, on_road, 0.01 * on_road.length());
    }
    Ok(())
}

#[test]
fn a_sleeping_vehicle_slides_when_its_slope_turns_to_ice() -> Outcome {
    for model in models() {
        let slope = road().rotation(Quat::from_rotation_x(0.2));
        let mut rig = Rig::new(&model, 60, &slab(50.0), &slope, Pose::IDENTITY);
        rig.run(5.0);
        assert!(!awake(&rig.world, rig.id));
        rig.world.body_mut(rig.ground)?.set_friction(0.0)?;
        rig.run(1.0);
        // Less a step for waking, and the damping.
        near(rig.velocity().length(), G * 0.2f32.sin(), 0.1);
    }
    Ok(())
}

fn run_with(rig: &mut Rig, steps: usize, hook: impl Fn(&mut PendingContact) + Sync) {
    (0..steps).for_each(|_| _ = rig.world.step_with_hook(DT, &hook).unwrap());
}

#[test]
fn a_hook_makes_a_belt_or_ice_of_the_triangles_under_the_wheels() -> Outcome {
    const ICE: u64 = 7;
    let (vertices, triangles) = grid(2, 100.0, |_, _| 0.0);
    let materials = [material(1), material(ICE)];
    let icy_ahead = MeshSettings::default().materials(&materials, &[0, 0, 0, 0, 1, 1, 1, 1]);
    let (mesh, _) = Shape::new_mesh_with_settings(&vertices, &triangles, &icy_ahead)?;
    for (mut model, tester) in models().into_iter().zip(TESTERS) {
        model.settings.tester = tester;
        for (z, carried) in [(-30.0, 2.0), (30.0, 0.05 * G)] {
            let mut rig =
                Rig::new(&model, 60, &mesh, &road().contact_hook(true), at(0.0, 0.0, z).into());
            rig.keep_awake();
            rig.run(2.0);
            let ground = rig.ground;
            run_with(&mut rig, 60, |pending| {
                assert!(pending.contact().bodies[0] == ground && pending.contact().normal.y > 0.99);
                pending.set_surface_velocity(Vec3::Z * 2.0).unwrap();
                if pending.surfaces()[0].material.as_ref().is_some_and(|own| own.user_data() == ICE)
                {
                    pending.set_friction(0.05).unwrap();
                }
            });
            // A tyre that slides has 91% of its peak.
            near(rig.velocity().z / carried, 0.95, 0.07);
        }
    }
    Ok(())
}

#[test]
fn wheels_pass_through_what_a_hook_rejects_to_the_ground_below() -> Outcome {
    for tester in TESTERS {
        let [mut car, ..] = models();
        car.settings.tester = tester;
        let mut rig = Rig::on_road(&car, 60, 1.0);
        let height = rig.place().y;
        rig.world.create_body(&block(5.0, 0.05, 5.0), &fixed(0.0, 0.05, 0.0).contact_hook(true))?;
        rig.keep_awake();
        run_with(&mut rig, 120, |pending| pending.reject());
        near(rig.place().y, height, 0.005);
        run_with(&mut rig, 120, |_| {});
        near(rig.place().y, height + 0.1, 0.005);
    }
    Ok(())
}
