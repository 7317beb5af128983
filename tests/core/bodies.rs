//! What a body can be given, asked and changed to.

use crate::support::*;
use std::f32::consts::FRAC_PI_2;

/// A world with a box asleep on the floor: the world, the floor and the box.
fn sleeper() -> Outcome<(PhysicsWorld, BodyId, BodyId)> {
    let (mut world, floor) = floored();
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 0.5, 0.0))?;
    run(&mut world, 60);
    assert!(!awake(&world, id));
    Ok((world, floor, id))
}

#[test]
fn a_property_that_is_changed_acts_like_one_given_at_the_start() -> Outcome {
    let start = dynamic(0.0, 1.0, 0.0)
        .linear_velocity(v(3.0, -1.0, 1.0))
        .angular_velocity(v(1.0, 2.0, 3.0));
    let outcome = |settings: BodySettings,
                   change: &dyn Fn(&mut BodyMut) -> Result<(), BodyError>| {
        let (mut world, _) = floored();
        let id = world.create_body(&cube(0.5), &settings).unwrap();
        change(&mut world.body_mut(id).unwrap()).unwrap();
        run(&mut world, 45);
        (world.body(id).unwrap().pose(), world.state_hash())
    };
    let plain = outcome(start, &|_| Ok(()));
    macro_rules! each {
        ($($name:ident / $setter:ident = $value:expr, $moves:literal;)*) => {$(
            let given = outcome(start.$name($value), &|body| Ok(assert_eq!(body.$name(), $value)));
            assert_eq!(outcome(start, &|body| body.$setter($value)), given, stringify!($name));
            assert_ne!(given.1, plain.1, stringify!($name));
            assert!(!$moves || given.0 != plain.0, stringify!($name));
        )*};
    }
    each! {
        motion_type / set_motion_type = MotionType::Kinematic, true;
        motion_type / set_motion_type = MotionType::Static, true;
        mass / set_mass = 3.0, false;
        density / set_density = 30.0, false;
        friction / set_friction = 0.9, true;
        restitution / set_restitution = 0.9, true;
        linear_damping / set_linear_damping = 1.0, true;
        angular_damping / set_angular_damping = 1.0, true;
        gravity_scale / set_gravity_scale = 0.0, true;
        max_linear_speed / set_max_linear_speed = 1.0, true;
        max_angular_speed / set_max_angular_speed = 1.0, true;
        surface_velocity / set_surface_velocity = Vec3::X * 5.0, true;
        surface_angular_velocity / set_surface_angular_velocity = Vec3::Y * 9.0, true;
        locked_axes / set_locked_axes = LockedAxes::PLANE_XY, true;
        locked_axes / set_locked_axes = LockedAxes::ALL, true;
        freeze_rotation / set_freeze_rotation = true, true;
        layer / set_layer = 0, true;
        collides_with / set_collides_with = 2, true;
        collision_group / set_collision_group = 7, false;
        sensor / set_sensor = true, true;
        enabled / set_enabled = false, true;
        allow_sleeping / set_allow_sleeping = false, false;
        continuous_collision / set_continuous_collision = true, false;
        user_data / set_user_data = u64::MAX, false;
    }
    Ok(())
}

#[test]
fn a_refused_body_or_change_names_its_field_and_changes_nothing() -> Outcome {
    let (mut world, floor, id) = sleeper()?;
    let (before, start) = (world.snapshot().to_bytes(), dynamic(0.0, 0.0, 0.0));
    for bad in NOT_FINITE.into_iter().chain([-1e20]) {
        let vector = v(0.0, bad, 0.0);
        for (settings, field) in [
            (start.position(to_rvec3(vector)), "position.y"),
            (start.rotation(Quat::from_xyzw(0.0, bad, 0.0, 1.0)), "rotation"),
            (start.linear_velocity(vector), "linear_velocity"),
            (start.angular_velocity(vector), "angular_velocity"),
            (start.mass(bad), "mass"),
            (start.inertia(Mat3::from_diagonal(vector + 1.0)), "inertia"),
            (start.friction(bad), "friction"),
            (start.restitution(bad), "restitution"),
            (start.surface_velocity(vector), "surface_velocity"),
        ] {
            refused(world.create_body(&cube(1.0), &settings), field);
        }
        let mut body = world.body_mut(id)?;
        refused(body.set_position(to_rvec3(vector)), "position.y");
        refused(body.set_linear_velocity(vector), "linear_velocity");
        refused(body.add_force(vector), "force.y");
        refused(body.add_torque(vector), "torque.y");
        refused(body.add_impulse_at(Vec3::X, to_rvec3(vector)), "point.y");
        refused(body.add_angular_impulse(vector), "angular_impulse.y");
        refused(body.set_angular_damping(bad), "angular_damping");
        refused(world.step(bad), "delta_time");
        refused(world.set_gravity(vector), "gravity.y");
        refused(world.shift_origin(to_rvec3(vector)), "new_origin.y");
    }
    refused(world.body_mut(id)?.set_mass(0.0), "mass is 0");
    refused(world.body_mut(id)?.set_shape(&cube_mesh()), "motion_type");
    refused(world.body_mut(id)?.set_shape(&cube(1000.0)), "the mass from shape and density");
    refused(world.body_mut(floor)?.move_to(RVec3::ZERO), "motion_type is Static");
    refused(world.remove_bodies(&[id, floor, id]), "given only once");
    refused(
        world.create_bodies([(&cube(1.0), start), (&ball(1.0), start.mass(-1.0))]),
        "bodies[1].mass",
    );
    assert!(world.snapshot().to_bytes() == before);
    Ok(())
}

#[test]
fn a_typed_rotation_is_normalised_and_a_wrong_one_refused() -> Outcome {
    let (mut world, typed) = (empty_world(), Quat::from_xyzw(0.0, 0.707, 0.0, 0.707));
    let id = world.create_body(&cube(1.0), &fixed(0.0, 0.0, 0.0).rotation(typed))?;
    assert!(world.body(id)?.rotation().abs_diff_eq(Quat::from_rotation_y(FRAC_PI_2), 1e-7));
    let turned = Shape::new_rotated_translated(&block(2.0, 1.0, 1.0), Vec3::ZERO, typed)?;
    near(turned.bounds().max, v(1.0, 1.0, 2.0), 1e-6);
    for wrong in [Quat::from_xyzw(0.0, 0.0, 0.0, 0.0), Quat::NAN, typed * 1.02, typed * 0.98] {
        refused(world.body_mut(id)?.set_rotation(wrong), "must be within 1% of unit length");
    }
    Ok(())
}

#[test]
fn a_pair_collides_only_when_each_is_in_the_others_mask() -> Outcome {
    const HIGH: u32 = 1 << 31;
    // The layer, mask and group of a floor and of a ball.
    for (floor, falling, collide) in [
        ([1, !0, 0], [1, !0, 0], true),
        ([HIGH, 2, 0], [2, HIGH, 0], true),
        ([HIGH | 1, 6, 0], [12, HIGH, 0], true),
        ([HIGH, 2, 0], [2, 2, 0], false),
        ([HIGH, 1, 0], [2, HIGH, 0], false),
        ([0, !0, 0], [1, !0, 0], false),
        ([1, !0, 0], [0, !0, 0], false),
        ([1, !0, 5], [1, !0, 5], false),
        ([1, !0, 5], [1, !0, 6], true),
    ] {
        let with = |settings: BodySettings, [layer, mask, group]: [u32; 3]| {
            settings.layer(layer).collides_with(mask).collision_group(group)
        };
        for (ground, speed) in [(fixed(0.0, -0.5, 0.0), 0.0), (kinematic(0.0, -0.5, 0.0), 300.0)] {
            let mut world = empty_world();
            world.create_body(&block(5.0, 0.5, 5.0), &with(ground, floor))?;
            let start = dynamic(0.0, 1.0, 0.0)
                .linear_velocity(Vec3::NEG_Y * speed)
                .continuous_collision(true);
            let id = world.create_body(&ball(0.5), &with(start, falling))?;
            run(&mut world, 60);
            assert_eq!(place(&world, id).y > 0.0, collide, "{floor:?} {falling:?}");
        }
    }
    Ok(())
}

#[test]
fn taking_a_support_away_in_any_manner_wakes_what_slept_on_it() -> Outcome {
    let ways: [Change<BodyId>; 9] = [
        |world, floor| world.remove_body(floor),
        |world, floor| world.remove_bodies(&[floor]),
        |world, floor| world.body_mut(floor)?.set_position(at(0.0, -50.0, 0.0)),
        |world, floor| world.body_mut(floor)?.set_shape(&Shape::new_empty().unwrap()),
        |world, floor| world.body_mut(floor)?.set_enabled(false),
        |world, floor| world.body_mut(floor)?.set_layer(0),
        |world, floor| world.body_mut(floor)?.set_collides_with(0),
        |world, floor| world.body_mut(floor)?.set_sensor(true),
        |world, floor| world.body_mut(floor)?.set_motion_type(MotionType::Dynamic),
    ];
    for (number, take_away) in ways.into_iter().enumerate() {
        let (mut world, floor, lower) = sleeper()?;
        let upper = world.create_body(&cube(0.5), &dynamic(0.0, 1.5, 0.0))?;
        run(&mut world, 90);
        assert!(!awake(&world, upper));
        take_away(&mut world, floor)?;
        run(&mut world, 60);
        assert!(place(&world, lower).y < -3.0 && place(&world, upper).y < -2.0, "way {number}");
    }
    let (mut world, floor, id) = sleeper()?;
    world.remove_bodies_without_waking(&[floor])?;
    run(&mut world, 10);
    assert!(!awake(&world, id));
    Ok(())
}

#[test]
fn a_kinematic_support_that_drives_off_drops_its_sleeping_load() -> Outcome {
    let mut world = empty_world();
    let lift = world.create_body(&block(2.0, 0.5, 2.0), &kinematic(0.0, -0.5, 0.0))?;
    let load = world.create_body(&cube(0.5), &dynamic(0.0, 0.5, 0.0))?;
    run(&mut world, 90);
    assert!(!awake(&world, load) && !awake(&world, lift));
    world.body_mut(lift)?.move_to(at(0.0, -2.5, 0.0))?;
    run(&mut world, 120);
    near(place(&world, load).y, -1.5, SLOP);
    Ok(())
}

#[test]
fn sleep_follows_the_settings_and_the_caller() -> Outcome {
    let (mut world, _, id) = sleeper()?;
    // Waking starts the wait again, so the body stays awake for the whole half second.
    world.body_mut(id)?.wake();
    run(&mut world, 25);
    assert!(awake(&world, id));
    run(&mut world, 10);
    assert!(!awake(&world, id));

    world.body_mut(id)?.set_allow_sleeping(false)?;
    run(&mut world, 120);
    assert!(awake(&world, id));
    world.body_mut(id)?.set_allow_sleeping(true)?;
    world.set_simulation(world.simulation().time_before_sleep(2.0))?;
    run(&mut world, 110);
    assert!(awake(&world, id));
    run(&mut world, 20);
    assert!(!awake(&world, id));
    world.set_simulation(world.simulation().allow_sleeping(false))?;
    run(&mut world, 200);
    assert!(awake(&world, id));

    let hanging = world.create_body(&ball(0.5), &dynamic(5.0, 5.0, 0.0).asleep(true))?;
    let stopped =
        world.create_body(&ball(0.5), &dynamic(9.0, 5.0, 0.0).linear_velocity(Vec3::X))?;
    world.body_mut(stopped)?.sleep();
    run(&mut world, 10);
    assert_eq!([hanging, stopped].map(|id| place(&world, id).y), [5.0; 2]);
    world.body_mut(hanging)?.add_impulse(Vec3::X)?;
    assert!(awake(&world, hanging) && !awake(&world, stopped));
    world.set_gravity(Vec3::Y)?;
    assert!(awake(&world, stopped));
    Ok(())
}

#[test]
fn a_2d_pile_stays_in_its_plane() -> Outcome {
    let (rng, (mut world, _)) = (&mut fastrand::Rng::with_seed(18), floored());
    for (number, (_, shape)) in (0u8..).zip(solids()?) {
        let start = dynamic(rng.f32(), 2.0 + 2.5 * f32::from(number), 0.25)
            .locked_axes(LockedAxes::PLANE_XY);
        let id = world.create_body(&shape, &start.linear_velocity(in_cube(rng, 1.0)))?;
        world.body_mut(id)?.add_impulse_at(in_cube(rng, 100.0), to_rvec3(in_cube(rng, 1.0)))?;
    }
    run(&mut world, 300);
    for id in world.body_ids().skip(1) {
        near(place(&world, id).z, 0.25, 1e-5);
        near(world.body(id)?.rotation() * Vec3::Z, Vec3::Z, 1e-5);
        assert!((-1.0..10.0).contains(&place(&world, id).y));
    }
    Ok(())
}

#[test]
fn contacts_never_turn_a_body_with_frozen_rotation() -> Outcome {
    let ((mut world, _), tilt) = (floored(), Quat::from_rotation_z(0.4));
    let start = dynamic(0.0, 2.0, 0.0).rotation(tilt).linear_velocity(Vec3::X * 4.0);
    let id = world.create_body(&cube(0.5), &start.freeze_rotation(true))?;
    run(&mut world, 120);
    assert!(world.body(id)?.rotation().abs_diff_eq(tilt, 1e-6));
    world.body_mut(id)?.set_freeze_rotation(false)?;
    run(&mut world, 120);
    near(place(&world, id).y, 0.5, SLOP);
    Ok(())
}

#[test]
fn support_and_block_normals_are_as_the_surfaces_act_on_each_body() -> Outcome {
    let (mut world, _) = floored();
    world.create_body(&block(0.5, 5.0, 5.0), &fixed(3.0, 0.0, 0.0))?;
    world.create_body(&cube(1.0), &fixed(0.0, 1.2, 1.2).sensor(true))?;
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 1.0, 0.0).report_support(true))?;
    let normals = |world: &PhysicsWorld, id| {
        let support = world.body(id).unwrap().support()?;
        Some([support.normal, support.block_normal].map(|normal| (normal * 100.0).round() / 100.0))
    };
    run(&mut world, 5);
    assert_eq!(normals(&world, id), None);
    run(&mut world, 90);
    assert_eq!((normals(&world, id), awake(&world, id)), (Some([Vec3::Y; 2]), false));
    assert!(world.events().is_empty());
    for _ in 0..120 {
        world.body_mut(id)?.add_force(Vec3::X * 5000.0)?;
        run(&mut world, 1);
    }
    assert_eq!(normals(&world, id), Some([Vec3::Y, Vec3::NEG_X]));
    world.body_mut(id)?.set_position(at(0.0, 9.0, 0.0))?;
    run(&mut world, 1);
    assert_eq!(normals(&world, id), None);

    let table = world.create_body(&cube(0.5), &fixed(-5.0, 5.0, 0.0).report_support(true))?;
    let cup = world.create_body(&cube(0.1), &dynamic(-5.0, 5.6, 0.0).report_support(true))?;
    run(&mut world, 5);
    assert_eq!([cup, table].map(|id| normals(&world, id).unwrap()[0]), [Vec3::Y, Vec3::NEG_Y]);
    Ok(())
}

#[test]
fn a_kinematic_body_reaches_its_target_stops_and_ignores_pushes() -> Outcome {
    let (mut world, lopsided) =
        (empty_world(), Shape::new_offset_center_of_mass(&cube(0.5), Vec3::X)?);
    let id = world.create_body(&lopsided, &kinematic(0.0, 0.0, 0.0))?;
    for (target, steps) in [
        (Pose::new(at(1.0, 2.0, 3.0), Quat::from_rotation_y(0.5)), 1),
        (Pose::new(at(50.0, 0.0, 0.0), -Quat::from_rotation_x(3.0)), 7),
    ] {
        world.body_mut(id)?.move_to(target)?;
        for wait in [steps, 30] {
            run(&mut world, wait);
            near(place(&world, id), to_vec3(target.position), 1e-4);
            near(world.body(id)?.rotation().dot(target.rotation).abs(), 1.0, 1e-6);
            world.body_mut(id)?.add_impulse(Vec3::X * 1e6)?;
            world.body_mut(id)?.add_force(Vec3::X * 1e6)?;
        }
    }
    // However slow, it must not fall asleep on its way.
    world.body_mut(id)?.set_linear_velocity(Vec3::Y * 0.01)?;
    run(&mut world, 300);
    near(place(&world, id).y, 0.05, 1e-3);
    Ok(())
}

#[test]
fn moving_platforms_belts_and_turntables_carry_what_stands_on_them() -> Outcome {
    let (deck, grip) = (block(20.0, 0.5, 20.0), kinematic(0.0, -0.5, 0.0).friction(1.0));
    for (platform, load_first) in [(grip, false), (grip.motion_type(MotionType::Static), true)] {
        let mut world = empty_world();
        let mut bodies = [(&deck, platform), (&cube(0.5), dynamic(2.0, 0.5, 0.0).friction(1.0))];
        bodies.rotate_left(load_first.into());
        let mut ids = world.create_bodies(bodies)?;
        ids.rotate_left(load_first.into());
        run(&mut world, 60);
        world.body_mut(ids[0])?.set_surface_velocity(Vec3::X * 2.0)?;
        run(&mut world, 60);
        near(velocity(&world, ids[1]), Vec3::X * 2.0, 1e-3);
        world.body_mut(ids[0])?.set_surface_velocity(Vec3::ZERO)?;
        world.body_mut(ids[0])?.set_surface_angular_velocity(Vec3::Y * 0.5)?;
        run(&mut world, 60);
        near(velocity(&world, ids[1]), (Vec3::Y * 0.5).cross(place(&world, ids[1])), 0.03);
        assert_eq!(world.body(ids[0])?.pose(), at(0.0, -0.5, 0.0).into());
    }

    let mut world = empty_world();
    let ids =
        world.create_bodies([(&deck, grip), (&cube(0.5), dynamic(0.0, 0.5, 0.0).friction(1.0))])?;
    for tick in 1..=60u8 {
        world
            .body_mut(ids[0])?
            .move_to(at(0.0, -0.5, 0.0) + to_rvec3(v(1.0, 0.5, 0.0) * f32::from(tick) * DT))?;
        run(&mut world, 1);
    }
    near(velocity(&world, ids[1]), v(1.0, 0.5, 0.0), 1e-2);
    Ok(())
}

#[test]
fn continuous_collision_stops_a_bullet_at_a_thin_dynamic_wall() -> Outcome {
    for continuous in [false, true] {
        let mut world = space();
        world.create_body(&block(0.01, 5.0, 5.0), &dynamic(10.0, 0.0, 0.0).mass(1e6))?;
        let shot = dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * 400.0).report_contacts(true);
        let id = world.create_body(&ball(0.05), &shot.continuous_collision(continuous))?;
        run(&mut world, 2);
        assert_eq!(matches!(world.events(), [PhysicsEvent::ContactBegan(_)]), continuous);
        run(&mut world, 3);
        assert_eq!(place(&world, id).x < 10.0, continuous);
    }
    Ok(())
}

#[test]
fn a_disabled_body_keeps_its_id_and_takes_no_part() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 2.0, 0.0).enabled(false))?;
    let passing = world.create_body(&ball(0.2), &dynamic(0.0, 4.0, 0.0))?;
    world.body_mut(id)?.add_impulse(Vec3::X * 1000.0)?;
    world.body_mut(id)?.wake();
    run(&mut world, 120);
    assert_eq!((place(&world, id), awake(&world, id)), (v(0.0, 2.0, 0.0), false));
    near(place(&world, passing).y, 0.2, SLOP);
    assert_eq!(world.collide_point(at(0.0, 2.0, 0.0), &ANY)?, []);
    world.body_mut(id)?.set_position(at(3.0, 2.0, 0.0))?;
    world.body_mut(id)?.set_enabled(true)?;
    assert_eq!(world.collide_point(at(3.0, 2.0, 0.0), &ANY)?[0].body, id);
    run(&mut world, 120);
    near(place(&world, id), v(3.0, 0.5, 0.0), SLOP);
    Ok(())
}

#[test]
fn a_static_mesh_can_become_a_dynamic_hull_in_one_change() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_body(&cube_mesh(), &fixed(0.0, 3.0, 0.0))?;
    let hull = Shape::new_convex_hull(&box_corners(Vec3::ONE))?;
    world.body_mut(id)?.reconfigure(&hull, &BodySettings::new_dynamic().mass(5.0))?;
    run(&mut world, 120);
    near(to_vec3(world.body(id)?.bounds().min), v(-1.0, 0.0, -1.0), 2.0 * SLOP);
    assert!(world.body(id)?.shape().is_same(&hull));
    Ok(())
}

#[test]
fn moved_poses_keep_a_mirror_of_the_world_exact() -> Outcome {
    let (rng, (mut world, floor), marble) =
        (&mut fastrand::Rng::with_seed(19), floored(), cube(0.3));
    let starts =
        (0..40u8).map(|n| (&marble, dynamic(f32::from(n) - 20.0, between(rng, 0.3, 5.0), 0.0)));
    let ids = world.create_bodies(starts)?;
    let mut mirror = std::collections::BTreeMap::from([(floor, world.body(floor)?.pose())]);
    let (mut moved, mut active) = (Vec::new(), Vec::new());
    for tick in 0..240 {
        if tick == 200 {
            assert_eq!((moved.len(), active.len()), (0, 0));
            world.body_mut(ids[7])?.set_position(at(0.0, 0.3, 9.0))?;
            world.body_mut(ids[7])?.sleep();
        }
        run(&mut world, 1);
        world.read_moved_poses(&mut moved);
        world.read_active_bodies(&mut active);
        assert!(moved.is_sorted_by_key(|(id, _)| id.index()));
        assert!(active.iter().copied().eq(world.body_ids().filter(|&id| awake(&world, id))));
        let mut whole = Vec::new();
        world.read_moved_bodies(&mut whole);
        assert!(whole.iter().map(|body| (body.id, body.pose)).eq(moved.iter().copied()));
        for (own, body) in whole.iter().map(|own| (own, world.body(own.id).unwrap())) {
            assert_eq!(own.linear_velocity, body.linear_velocity());
            assert_eq!(own.angular_velocity, body.angular_velocity());
        }
        mirror.extend(moved.iter().copied());
        assert!(world.body_ids().all(|id| mirror[&id] == world.body(id).unwrap().pose()));
    }
    Ok(())
}

#[test]
fn shifting_the_origin_moves_everything_and_wakes_nothing() -> Outcome {
    let (mut world, _, resting) = sleeper()?;
    let falling = world.create_body(&ball(0.5), &dynamic(5.0, 3.0, 0.0).report_contacts(true))?;
    let driven = world.create_body(&ball(0.5), &kinematic(9.0, 3.0, 0.0))?;
    world.body_mut(driven)?.move_to(at(9.0, 4.0, 0.0))?;
    world.shift_origin(at(1000.0, 16.0, 0.0))?;
    run(&mut world, 120);
    near(place(&world, driven), v(-991.0, -12.0, 0.0), 1e-4);
    near(place(&world, falling), v(-995.0, -15.5, 0.0), SLOP);
    world.shift_origin(at(-1000.0, -16.0, 0.0))?;
    assert!(!awake(&world, resting));
    near(to_vec3(world.body(falling)?.contacts().next().unwrap().points()[0]), Vec3::X * 5.0, SLOP);
    assert_eq!(
        world.cast_ray(&ray(Vec3::Y * 5.0, Vec3::NEG_Y * 9.0), &ANY)?.unwrap().body,
        resting
    );
    Ok(())
}

#[test]
fn the_sleep_timer_counts_rest_and_starts_again_on_waking() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default().gravity(Vec3::ZERO))?;
    let id = world.create_body(&ball(0.5), &BodySettings::new_dynamic())?;
    run(&mut world, 15);
    near(world.body(id)?.sleep_timer(), 15.0 * DT, 1.5 * DT);
    world.body_mut(id)?.wake();
    assert_eq!(world.body(id)?.sleep_timer(), 0.0);
    Ok(())
}

#[test]
fn can_collide_with_foretells_whether_a_ball_lands() -> Outcome {
    let falling = dynamic(0.0, 1.0, 0.0);
    let cases = [
        falling,
        falling.layer(0),
        falling.collides_with(2),
        falling.sensor(true),
        falling.collision_group(7),
        falling.collision_group(8),
    ];
    for (settings, parted) in cases.map(|case| (case, false)).into_iter().chain([(falling, true)]) {
        let (mut world, floor) = floored();
        world.body_mut(floor)?.set_collision_group(7)?;
        let id = world.create_body(&ball(0.5), &falling)?;
        world.body_mut(id)?.set_settings(&settings)?;
        world.create_joint(floor, id, &JointSettings::six_dof(RVec3::ZERO).collide(!parted))?;
        run(&mut world, 60);
        assert_eq!(world.body(id)?.can_collide_with(floor), place(&world, id).y > 0.0);
    }
    Ok(())
}

#[test]
fn settings_can_be_checked_without_a_world() {
    let (good, shape) = (BodySettings::new_dynamic(), ball(0.5));
    assert_eq!(good.check(&shape), Ok(()));
    for bad in [good.mass(-1.0), good.position(RVec3::NAN), good.linear_velocity(Vec3::MAX)] {
        assert_eq!(
            bad.check(&shape).unwrap_err().to_string(),
            empty_world().create_body(&shape, &bad).unwrap_err().to_string()
        );
    }
}
