use crate::support::*;
use fastrand::Rng;

#[test]
fn a_snapshot_answers_casts_as_its_world_did() -> Outcome {
    let (mut world, rng, probe) = (space(), &mut Rng::with_seed(5), ball(0.2));
    let mut chosen = Vec::new();
    for (number, (_, shape)) in (0..).zip(solids()?.iter().cycle().take(40)) {
        let settings = BodySettings::new_kinematic().pose((to_rvec3(in_cube(rng, 5.0)), turn(rng)));
        let moving =
            settings.linear_velocity(in_cube(rng, 9.0)).angular_velocity(in_cube(rng, 9.0));
        let id = world.create_body(shape, &moving.user_data(number).enabled(number != 4))?;
        chosen.extend((number % 2 == 0).then_some(id));
    }
    run(&mut world, 3);
    let (then, is_chosen) = (world.snapshot(), |body: Body| body.user_data().is_multiple_of(2));
    let (filter, pose) = (QueryFilter::new().predicate(&is_chosen), world.body(chosen[0])?.pose());
    let mut asked = Vec::new();
    for _ in 0..200 {
        let (start, aim) = (direction(rng) * 12.0, place(&world, chosen[rng.usize(..20)]));
        let ray = ray(start, (aim + in_cube(rng, 0.5) - start) * 1.5);
        let cast = ShapeCast::new(&probe, ray.origin, ray.direction);
        asked.push((
            ray,
            cast,
            [world.cast_ray(&ray, &filter)?, world.cast_shape(&cast, &filter)?],
        ));
    }
    run(&mut world, 10);
    world.remove_body(chosen[0])?;
    world.body_mut(chosen[1])?.set_shape(&cube(9.0))?;
    chosen.push(world.create_body(&cube(9.0), &fixed(0.0, 0.0, 0.0))?);

    near(to_vec3(then.body_pose(chosen[0]).unwrap().position), to_vec3(pose.position), 1e-6);
    assert_eq!(then.body_pose(chosen[20]), None);
    let mut hits = 0;
    for (ray, cast, expected) in asked {
        for pair in [then.cast_ray(&ray, &chosen, &ANY)?, then.cast_shape(&cast, &chosen, &ANY)?]
            .into_iter()
            .zip(expected)
        {
            let (Some(found), Some(expected)) = pair else {
                assert_eq!(pair, (None, None));
                continue;
            };
            assert_eq!((found.body, found.user_data), (expected.body, expected.user_data));
            assert_eq!(found.surface, expected.surface);
            // A sweep converges to within a millimetre.
            near(found.distance, expected.distance, 1e-3);
            hits += 1;
        }
    }
    assert!(hits > 200, "{hits}");
    refused(
        then.cast_ray(&ray(Vec3::ZERO, Vec3::X), &[floored().1], &ANY),
        "bodies[0] is 0v0, must be of the snapshot's world",
    );
    Ok(())
}

#[test]
fn after_a_restore_only_what_it_changed_has_moved() -> Outcome {
    let ((mut world, _), shape) = (floored(), cube(0.4));
    let prop =
        |x: u8| [fixed, dynamic][usize::from(x % 2)](f32::from(x) - 40.0, 0.4, 0.0).asleep(true);
    let props = world.create_bodies((0..80).map(|x| (&shape, prop(x))))?;
    run(&mut world, 2);
    let (start, mut moved) = (world.snapshot(), Vec::new());
    for snapshot in [Snapshot::from_bytes(&start.to_bytes())?, start] {
        world.body_mut(props[10])?.set_position(at(0.0, 9.0, 9.0))?;
        world.body_mut(props[21])?.set_linear_velocity(Vec3::Z)?;
        world.remove_body(props[30])?;
        world.create_body(&shape, &dynamic(0.0, 20.0, 0.0))?;
        world.create_body(&shape, &dynamic(0.0, 30.0, 0.0))?;
        run(&mut world, 3);
        world.restore(&snapshot)?;
        world.read_moved_bodies(&mut moved);
        assert_eq!(
            Vec::from_iter(moved.iter().map(|body| body.id)),
            [10, 21, 30].map(|at| props[at])
        );
    }
    Ok(())
}

#[test]
fn a_walking_character_has_moved_at_its_own_velocity() -> Outcome {
    let ((mut world, _), mut moved) = (floored(), Vec::new());
    let shape = Shape::new_standing_capsule(1.8, 0.3)?;
    let id = world.create_character(
        &shape,
        &kinematic(0.0, 0.02, 0.0),
        &CharacterSettings::default(),
    )?;
    let walk = |world: &mut PhysicsWorld, velocity: Vec3| -> Outcome<Snapshot> {
        run(world, 1);
        world.character_mut(id)?.update(DT, velocity)?;
        Ok(world.snapshot())
    };
    walk(&mut world, Vec3::ZERO)?;
    let walking = walk(&mut world, Vec3::X * 3.0)?;
    for snapshot in [None, Some(&walking)] {
        snapshot.map(|snapshot| world.restore(snapshot)).transpose()?;
        world.read_moved_bodies(&mut moved);
        near(moved[0].linear_velocity, Vec3::X * 3.0, 1e-3);
        walk(&mut world, Vec3::Z)?;
    }
    Ok(())
}

#[test]
fn peers_that_build_the_same_scene_share_ids() -> Outcome {
    let build = || -> Outcome<_> {
        let (mut world, floor) = floored();
        world.remove_body(floor)?;
        let body = world.create_body(&ball(0.5), &dynamic(0.0, 0.0, 0.0))?;
        let joint = world.create_joint(None, body, &JointSettings::point(RVec3::ZERO))?;
        Ok((world, floor, body, joint))
    };
    let ((_, floor, body, joint), (peer, _, own_body, own_joint)) = (build()?, build()?);
    assert_eq!(body.to_shared_bits(), own_body.to_shared_bits());
    assert_eq!(BodyId::from_shared_bits(body.to_shared_bits(), &peer), own_body);
    assert_eq!(JointId::from_shared_bits(joint.to_shared_bits(), &peer), own_joint);
    for stale in [floor.to_shared_bits(), u64::MAX] {
        assert!(!peer.contains_body(BodyId::from_shared_bits(stale, &peer)));
    }
    assert!(!peer.contains_body(body));
    Ok(())
}

#[test]
fn a_snapshot_sifts_sensors_layers_and_parts_as_its_world_did() -> Outcome {
    let part = |shape: Shape, own| Shape::new_part(&shape, &own);
    let shells = [
        part(ball(3.0), ferrojolt::PartSettings::default().sensor(true))?,
        part(ball(2.0), ferrojolt::PartSettings::default().layer(Some(0)))?,
        part(ball(1.0), ferrojolt::PartSettings::default().layer(Some(2)))?,
        ball(0.5),
    ];
    let onion =
        Shape::new_compound(&shells.each_ref().map(|it| CompoundChild::new(it, Vec3::ZERO)))?;
    let mut world = space();
    let robot = world.create_body(&onion, &dynamic(0.0, 0.0, 0.0).layer(1))?;
    let bodies = [robot, world.create_body(&ball(0.5), &fixed(0.0, 0.0, 6.0).sensor(true))?];
    let (then, shot) = (world.snapshot(), ray(Vec3::Z * 10.0, Vec3::NEG_Z * 20.0));
    let sensors = ANY.include_sensors(true);
    for (filter, distance) in [
        (ANY, Some(9.0)),
        (ANY.layers(1), Some(9.5)),
        (ANY.layers(4), None),
        (ANY.include_layerless(true), Some(8.0)),
        (ANY.margin(0.25), Some(8.75)),
        (sensors, Some(3.5)),
        (sensors.exclude_body(bodies[1]), Some(7.0)),
    ] {
        for hit in [world.cast_ray(&shot, &filter)?, then.cast_ray(&shot, &bodies, &filter)?] {
            near(hit.map_or(-1.0, |hit| hit.distance), distance.unwrap_or(-1.0), 1e-3);
        }
    }
    refused(then.cast_ray(&shot, &bodies, &ANY.predicate(&|_| true)), "predicate");
    Ok(())
}
