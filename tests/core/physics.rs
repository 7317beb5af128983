//! Motion, against closed forms.

use crate::support::*;

/// The height that a ball's underside reaches after its first bounce.
fn rebound(radius: f32, restitution: f32, drop: f32, delta_time: f32) -> Outcome<f32> {
    let (mut world, _) = floored();
    let id = world
        .create_body(&ball(radius), &dynamic(0.0, drop + radius, 0.0).restitution(restitution))?;
    let (mut bounced, mut peak) = (false, 0f32);
    for _ in 0..(3.0 / delta_time) as u32 {
        world.step(delta_time)?;
        bounced |= velocity(&world, id).y > 0.0;
        if bounced {
            peak = peak.max(place(&world, id).y - radius);
        }
    }
    Ok(peak)
}

#[test]
fn free_fall_follows_gravity_and_its_scale() -> Outcome {
    for (gravity, scale) in [(v(0.0, -G, 0.0), 1.0), (v(1.0, 2.0, -3.0), -2.0), (Vec3::Y, 0.0)] {
        let mut world = PhysicsWorld::new(small().gravity(gravity))?;
        let thrown = dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * 3.0).gravity_scale(scale);
        let id = world.create_body(&ball(0.5), &thrown)?;
        run(&mut world, 60);
        // Velocity is updated before position, which adds g·t·dt/2.
        near(place(&world, id), Vec3::X * 3.0 + gravity * scale * (1.0 + DT) / 2.0, 1e-4);
        near(velocity(&world, id), Vec3::X * 3.0 + gravity * scale, 1e-4);
    }
    Ok(())
}

#[test]
fn collision_steps_split_a_step_evenly() -> Outcome {
    let mut world =
        PhysicsWorld::new(small().simulation(SimulationSettings::default().collision_steps(16)))?;
    let id = world.create_body(&ball(0.5), &dynamic(0.0, 0.0, 0.0))?;
    world.step(1.0)?;
    near(place(&world, id).y, -G * (1.0 + 1.0 / 16.0) / 2.0, 1e-4);
    Ok(())
}

#[test]
fn bodies_rest_at_their_half_height_on_every_kind_of_ground() -> Outcome {
    let grounds = [
        Shape::new_plane(Vec3::Y, 0.0, 50.0)?,
        flat_mesh(10, 4.0),
        flat_field(20),
        Shape::new_rotated_translated(&block(50.0, 1.0, 50.0), Vec3::NEG_Y, Quat::IDENTITY)?,
    ];
    let shapes = [
        ball(0.5),
        cube(0.5),
        Shape::new_capsule(0.2, 0.3)?,
        Shape::new_cylinder(0.5, 0.6)?,
        Shape::new_tapered_cylinder(0.5, 0.0, 0.6)?,
        Shape::new_tapered_capsule(0.1, 0.3, 0.4)?,
        Shape::new_convex_hull(&box_corners(v(0.7, 0.5, 0.6)))?,
    ];
    for ground in grounds {
        let mut world = empty_world();
        world.create_body(&ground, &fixed(0.0, 0.0, 0.0))?;
        let upright = |x: f32| dynamic(2.0 * x + 2.3, 1.5, 3.1).freeze_rotation(true);
        let ids = world
            .create_bodies(shapes.iter().zip(0u8..).map(|(shape, x)| (shape, upright(x.into()))))?;
        run(&mut world, 180);
        for id in ids {
            near(place(&world, id).y, 0.5, SLOP);
            assert!(!awake(&world, id));
        }
    }
    Ok(())
}

#[test]
fn a_bounce_returns_the_square_of_the_restitution() -> Outcome {
    for restitution in [0.0, 0.5, 0.8] {
        // The bounce comes up to one step's travel, 1 cm, from the floor.
        near(rebound(0.5, restitution, 2.0, 1.0 / 600.0)?, 2.0 * restitution * restitution, 0.015);
    }
    Ok(())
}

#[test]
fn a_small_ball_bounces_as_high_as_a_large_one() -> Outcome {
    // At 60 Hz the ball travels 5 cm in the step that holds the impact.
    near(rebound(0.014, 0.8, 0.5, DT)?, 0.32, 0.03);
    near(rebound(0.014, 0.8, 0.5, 1.0 / 600.0)?, 0.32, 0.005);
    Ok(())
}

#[test]
fn a_box_slides_or_sticks_and_a_ball_rolls_by_coulombs_law() -> Outcome {
    let (sine, cosine) = 0.5f32.sin_cos();
    for (shape, friction, acceleration) in [
        (block(1.0, 0.5, 1.0), 0.0, sine),
        (block(1.0, 0.5, 1.0), 0.3, sine - 0.3 * cosine),
        (block(1.0, 0.5, 1.0), 0.6, 0.0),
        (ball(0.5), 1.0, sine * 5.0 / 7.0),
    ] {
        let (mut world, slope) = (empty_world(), Quat::from_rotation_z(-0.5));
        let ground = Shape::new_plane(slope * Vec3::Y, 0.0, 50.0)?;
        world.create_body(&ground, &fixed(0.0, 0.0, 0.0).friction(friction))?;
        let start = dynamic(0.0, 0.0, 0.0).pose(Pose::new(to_rvec3(slope * Vec3::Y * 0.5), slope));
        let id = world.create_body(&shape, &start.friction(friction))?;
        run(&mut world, 60);
        near(velocity(&world, id), slope * Vec3::X * G * acceleration, 0.01);
    }
    Ok(())
}

#[test]
fn a_collision_keeps_momentum_and_returns_the_restitution() -> Outcome {
    for restitution in [0.0, 0.5, 1.0] {
        let (mut world, marble) = (space(), ball(0.5));
        let fast = dynamic(-2.0, 0.0, 0.0).mass(1.0).linear_velocity(Vec3::X * 6.0);
        let light = world.create_body(&marble, &fast.restitution(restitution))?;
        let heavy = world.create_body(&marble, &dynamic(0.0, 0.0, 0.0).mass(3.0))?;
        run(&mut world, 30);
        let (a, b) = (velocity(&world, light), velocity(&world, heavy));
        near(a + 3.0 * b, Vec3::X * 6.0, 1e-5);
        near(b - a, Vec3::X * 6.0 * restitution, 1e-4);
    }
    Ok(())
}

#[test]
fn damping_takes_its_share_each_step() -> Outcome {
    let mut world = space();
    let moving =
        dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * 10.0).angular_velocity(Vec3::Y * 10.0);
    let id = world.create_body(&ball(0.5), &moving.linear_damping(0.5).angular_damping(2.0))?;
    run(&mut world, 60);
    near(velocity(&world, id).x, 10.0 * (1.0 - 0.5 * DT).powi(60), 1e-4);
    near(world.body(id)?.angular_velocity().y, 10.0 * (1.0 - 2.0 * DT).powi(60), 1e-4);
    Ok(())
}

#[test]
fn impulses_act_at_once_and_forces_for_one_step() -> Outcome {
    let mut world = space();
    // Its inertia is 2 kg·m² about every axis.
    let id = world.create_body(&cube(0.5), &dynamic(1.0, 0.0, 0.0).mass(12.0))?;
    let mut body = world.body_mut(id)?;
    body.add_impulse(Vec3::X * 24.0)?;
    body.add_impulse_at(Vec3::Y * 12.0, at(1.5, 0.0, 0.0))?;
    body.add_angular_impulse(Vec3::X * 2.0)?;
    body.add_force(Vec3::Z * 12.0 / DT)?;
    body.add_force_at(Vec3::Y * -12.0 / DT, at(1.5, 0.0, 0.0))?;
    body.add_torque(Vec3::Y * 4.0 / DT)?;
    near(body.linear_velocity(), v(2.0, 1.0, 0.0), 1e-6);
    near(body.angular_velocity(), v(1.0, 0.0, 3.0), 1e-6);
    near(body.velocity_at(at(2.0, 0.0, 0.0)), v(2.0, 4.0, 0.0), 1e-6);
    run(&mut world, 3);
    near(velocity(&world, id), v(2.0, 0.0, 1.0), 1e-5);
    near(world.body(id)?.angular_velocity(), v(1.0, 2.0, 0.0), 1e-5);
    Ok(())
}

#[test]
fn every_solid_spins_by_its_inertia_tensor() -> Outcome {
    let (rotation, spin) =
        (Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.3), v(1.0, -2.0, 0.5));
    let given = Mat3::from_cols(v(5.0, 1.0, 0.5), v(1.0, 4.0, -1.0), v(0.5, -1.0, 6.0));
    for (_, shape) in solids()? {
        let own = shape.mass_properties();
        let start = dynamic(0.0, 0.0, 0.0).rotation(rotation);
        for (settings, inertia) in [
            (start, own.inertia),
            (start.density(250.0), own.inertia * 0.25),
            (start.mass(2.0), own.inertia * (2.0 / own.mass)),
            (start.inertia(given), given),
        ] {
            let mut world = space();
            let id = world.create_body(&shape, &settings)?;
            world
                .body_mut(id)?
                .add_angular_impulse(rotation * (inertia * (rotation.inverse() * spin)))?;
            near(world.body(id)?.angular_velocity(), spin, 1e-4);
        }
    }
    Ok(())
}

#[test]
fn a_die_of_four_grams_spins_by_its_own_inertia() -> Outcome {
    let (mut world, die) = (space(), cube(0.008));
    let made = world.create_body(&die, &dynamic(0.0, 0.0, 0.0).mass(0.004))?;
    let changed = world.create_body(&cube(1.0), &fixed(5.0, 0.0, 0.0))?;
    let mut body = world.body_mut(changed)?;
    body.set_motion_type(MotionType::Dynamic)?;
    body.set_shape(&die)?;
    body.set_mass(0.004)?;
    body.set_locked_axes(LockedAxes::ROTATION_X)?;
    for id in [made, changed] {
        world.body_mut(id)?.add_angular_impulse(Vec3::Y * 10.0 * 0.004 * 0.016 * 0.016 / 6.0)?;
        near(world.body(id)?.angular_velocity(), Vec3::Y * 10.0, 1e-4);
    }
    Ok(())
}

#[test]
fn a_body_floats_as_deep_as_its_density_says() -> Outcome {
    let (mut world, water) = (empty_world(), Fluid::new(RVec3::ZERO).linear_drag(5.0));
    let raft = block(1.0, 0.25, 1.0);
    let light =
        world.create_body(&raft, &dynamic(0.0, 0.3, 0.0).density(250.0).linear_damping(2.0))?;
    let heavy = world.create_body(&raft, &dynamic(5.0, 0.3, 0.0).density(2000.0))?;
    let carried = world.create_body(&ball(0.5), &dynamic(-9.0, -5.0, 0.0))?;
    let mut shares = [0.0; 3];
    for _ in 0..600 {
        let fluids = [(light, water), (heavy, water), (carried, water.flow(Vec3::Z * 2.0))];
        for (share, (id, fluid)) in shares.iter_mut().zip(fluids) {
            *share = world.body_mut(id)?.apply_buoyancy(DT, &fluid)?;
        }
        run(&mut world, 1);
    }
    near(Vec3::from(shares), v(0.25, 1.0, 1.0), 0.02);
    near(place(&world, light).y, 0.125, 0.01);
    assert!(place(&world, heavy).y < -5.0);
    near(velocity(&world, carried).z, 2.0, 0.05);
    // From rest, drag is ½·ρ·v²·c·A. Jolt takes A from the box around the ball, 1 m².
    let still = world.create_body(&ball(0.5), &dynamic(0.0, -5.0, 9.0).mass(100.0))?;
    world.body_mut(still)?.apply_buoyancy(DT, &water.flow(Vec3::Z).linear_drag(0.5))?;
    near(velocity(&world, still).z, 0.5 * 1000.0 * 0.5 * DT / 100.0, 1e-5);
    refused(world.body_mut(light)?.apply_buoyancy(DT, &water.density(-1.0)), "density is -1");
    Ok(())
}

#[test]
fn bodies_work_across_the_promised_range_of_positions_speeds_and_masses() -> Outcome {
    let far: Real = if cfg!(feature = "double-precision") { 1e7 } else { 5e3 };
    for mass in [1e-3, 1e6] {
        let mut world = empty_world();
        world.create_body(
            &block(5.0, 1.0, 5.0),
            &fixed(0.0, 0.0, 0.0).position(RVec3::new(far, -1.0, -far)),
        )?;
        let start = dynamic(0.0, 0.0, 0.0).position(RVec3::new(far, 1.0, -far)).mass(mass);
        let resting = world.create_body(&cube(0.5), &start)?;
        let bullet =
            dynamic(0.0, 0.0, 0.0).mass(mass).gravity_scale(0.0).linear_velocity(Vec3::X * 500.0);
        let bullet = world.create_body(&ball(0.1), &bullet)?;
        world.body_mut(bullet)?.add_impulse(Vec3::X * limits::MAX_FORCE)?;
        run(&mut world, 60);
        near(place(&world, resting).y, 0.5, SLOP);
        near(place(&world, bullet).x, limits::MAX_SPEED, 0.01);
        let down = RayCast::new(RVec3::new(far + 0.25, 9.0, -far), Vec3::NEG_Y * 20.0);
        assert_eq!(world.cast_ray(&down, &ANY)?.map(|hit| hit.body), Some(resting));
    }
    Ok(())
}
