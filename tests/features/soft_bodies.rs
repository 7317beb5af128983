//! Cloth, balloons and jelly.

use crate::support::*;

pub fn vertices(world: &PhysicsWorld, id: SoftBodyId) -> Vec<Vec3> {
    let mut positions = Vec::new();
    world.soft_body(id).unwrap().read_positions(&mut positions);
    positions.into_iter().map(to_vec3).collect()
}

/// A sphere of radius 0.5 with 128 triangles.
pub fn globe() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut points = vec![Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    let mut triangles = vec![
        [0, 1, 2],
        [1, 3, 2],
        [3, 4, 2],
        [4, 0, 2],
        [1, 0, 5],
        [3, 1, 5],
        [4, 3, 5],
        [0, 4, 5],
    ];
    for _ in 0..2 {
        let mut split = |[a, b, c]: [u32; 3]| {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
                let middle = (points[from as usize] + points[to as usize]).normalize();
                points
                    .iter()
                    .position(|&point| point == middle)
                    .unwrap_or_else(|| (points.len(), points.push(middle)).0) as u32
            });
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        triangles = triangles.into_iter().flat_map(&mut split).collect();
    }
    (points.into_iter().map(|point| point * 0.5).collect(), triangles)
}

fn volume(points: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    triangles
        .iter()
        .map(|triangle| triangle.map(|corner| points[corner as usize]))
        .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
        .sum()
}

fn cloth() -> SoftBodyMesh {
    SoftBodyMesh::grid(11, 11, 0.1).unwrap()
}

fn calm() -> SoftBodySettings {
    SoftBodySettings::default().linear_damping(3.0)
}

#[test]
fn a_free_cloth_falls_and_takes_a_force_like_any_mass() -> Outcome {
    let mut world = empty_world();
    let id = world.create_soft_body(
        &cloth(),
        at(0.0, 0.0, 0.0),
        &SoftBodySettings::default().linear_damping(0.0).mass(2.0),
    )?;
    for _ in 0..60 {
        world.soft_body_mut(id)?.add_force(Vec3::X * 6.0)?;
        run(&mut world, 1);
    }
    let mut velocities = Vec::new();
    world.soft_body(id)?.read_velocities(&mut velocities);
    // Velocities are differences of positions over a sub-step, so they carry their rounding.
    velocities.iter().for_each(|&velocity| near(velocity, v(3.0, -G, 0.0), 0.02));
    near(vertices(&world, id)[0], v(3.0, -G, 0.0) * (1.0 + DT / 5.0) / 2.0, 0.01);
    Ok(())
}

#[test]
fn a_pinned_cloth_hangs_at_its_length_follows_its_pins_and_drops_without_them() -> Outcome {
    let (mut world, _) = floored();
    let top: Vec<u32> = (0..11).collect();
    let id = world.create_soft_body(&cloth().with_pins(&top)?, at(0.0, 3.0, 0.0), &calm())?;
    run(&mut world, 400);
    let hung = vertices(&world, id);
    near(hung[10], v(1.0, 3.0, 0.0), 1e-4);
    near(hung[115].with_z(0.0), v(0.5, 2.0, 0.0), 2e-3);
    assert!(!world.soft_body(id)?.is_active());

    // One jerk would whip the flat sheet into folds, which stay or not by the last bit.
    for lift in (1..=20u8).map(|tick| Vec3::Y * 0.01 * f32::from(tick)) {
        let pulled = top.iter().map(|&pin| (pin, to_rvec3(hung[pin as usize] + lift)));
        world.soft_body_mut(id)?.set_positions(&pulled.collect::<Vec<_>>())?;
        run(&mut world, 1);
    }
    run(&mut world, 200);
    near(vertices(&world, id)[115].y, 2.2, 0.01);

    world.soft_body_mut(id)?.set_pins(&[])?;
    run(&mut world, 300);
    let Aabb { min, max } = world.soft_body(id)?.bounds();
    assert!(to_vec3(min).y > 0.009 && to_vec3(max).y < 0.3, "{min} to {max}");
    Ok(())
}

#[test]
fn an_edge_stretches_by_its_compliance() -> Outcome {
    // A weight of 1 kg hangs by two edges of 1 m, which are nearly parallel.
    let mesh = SoftBodyMesh::new(
        &[v(-0.01, 0.0, 0.0), v(0.01, 0.0, 0.0), v(0.0, -1.0, 0.0)],
        &[[0, 1, 2]],
    )?
    .with_pins(&[0, 1])?;
    let mut world = empty_world();
    let id = world.create_soft_body(
        &mesh,
        RVec3::ZERO,
        &calm().mass(3.0).tethered(false).allow_sleeping(false),
    )?;
    for compliance in [0.0, 0.01, 0.03] {
        let settings = world.soft_body(id)?.settings().stretch_compliance(compliance);
        world.soft_body_mut(id)?.set_settings(&settings)?;
        run(&mut world, 400);
        near(vertices(&world, id)[2].y, -1.0 - compliance * G / 2.0, 0.005);
    }
    Ok(())
}

#[test]
fn bending_stiffness_holds_a_flap_out() -> Outcome {
    let tip = |bend| -> Outcome<f32> {
        let mut world = empty_world();
        let flap = SoftBodyMesh::grid(4, 5, 0.1)?.with_pins(&[0, 1, 2, 3, 4, 5, 6, 7])?;
        let id = world.create_soft_body(
            &flap,
            RVec3::ZERO,
            &calm().bend_compliance(bend).iterations(20),
        )?;
        run(&mut world, 200);
        Ok(vertices(&world, id)[17].y)
    };
    assert!(
        tip(None)? < -0.25 && tip(Some(0.0))? > -0.05,
        "{} and {}",
        tip(None)?,
        tip(Some(0.0))?
    );
    Ok(())
}

#[test]
fn a_cloth_drapes_over_a_ball_and_a_hammock_carries_one() -> Outcome {
    let mut world = empty_world();
    world.create_body(&ball(0.3), &fixed(0.5, 0.0, 0.5).friction(1.0))?;
    let id = world.create_soft_body(&cloth(), at(0.0, 0.5, 0.0), &calm().friction(1.0))?;
    run(&mut world, 180);
    let draped = vertices(&world, id);
    near(draped[60].y, 0.31, 1e-3);
    assert!(
        draped[0].y < 0.1 && draped.iter().all(|vertex| vertex.distance(v(0.5, 0.0, 0.5)) > 0.305)
    );

    let mut world = empty_world();
    let rim: Vec<u32> = (0..121).filter(|at| at % 11 % 10 == 0 || at / 11 % 10 == 0).collect();
    let hammock =
        world.create_soft_body(&cloth().with_pins(&rim)?, RVec3::ZERO, &calm().mass(5.0))?;
    let load =
        world.create_body(&ball(0.25), &dynamic(0.5, 0.5, 0.5).mass(1.0).angular_damping(2.0))?;
    run(&mut world, 400);
    for _ in 0..60 {
        run(&mut world, 1);
        // The cloth sags by less than half of the ball's radius.
        assert!((0.125..0.26).contains(&place(&world, load).y), "{}", place(&world, load));
    }
    world.remove_soft_body(hammock)?;
    let before = velocity(&world, load).y;
    run(&mut world, 30);
    near(velocity(&world, load).y - before, -0.5 * G, 0.1);
    Ok(())
}

#[test]
fn layers_decide_what_a_soft_body_lands_on_and_queries_pass_through_it() -> Outcome {
    let (mut world, floor) = floored();
    let [lands, sinks] = [1, 0].map(|mask| {
        world.create_soft_body(&cloth(), at(0.0, 0.5, 0.0), &calm().collides_with(mask)).unwrap()
    });
    run(&mut world, 120);
    assert!(vertices(&world, lands)[0].y > 0.0 && vertices(&world, sinks)[0].y < -1.0);
    assert_eq!(
        world.cast_ray(&ray(v(0.55, 1.0, 0.52), Vec3::NEG_Y * 50.0), &ANY)?.unwrap().body,
        floor
    );
    assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 100.0, &ANY)?, [floor]);
    world.remove_body(floor)?;
    run(&mut world, 60);
    assert!(vertices(&world, lands)[0].y < -1.0);
    Ok(())
}

#[test]
fn pressure_carries_a_balloon_that_would_otherwise_collapse() -> Outcome {
    let (points, triangles) = globe();
    let share_left = |mesh: &SoftBodyMesh, settings: SoftBodySettings| -> Outcome<f32> {
        let (mut world, _) = floored();
        let id = world.create_soft_body(
            mesh,
            at(0.0, 0.6, 0.0),
            &settings.mass(10.0).stretch_compliance(1e-3),
        )?;
        run(&mut world, 300);
        Ok(volume(&vertices(&world, id), &triangles) / volume(&points, &triangles))
    };
    let (shell, jelly) =
        (SoftBodyMesh::new(&points, &triangles)?, SoftBodyMesh::solid(&points, &triangles)?);
    let shares = [
        share_left(&shell, calm())?,
        share_left(&shell, calm().pressure(500.0))?,
        share_left(&jelly, calm())?,
    ];
    assert!(shares[0] < 0.6 && shares[1] > 1.0 && (shares[2] - 1.0).abs() < 0.02, "{shares:?}");
    Ok(())
}

/// Jolt takes a tetrahedron's volume without its sign, and drives one that is inside out further that way.
#[test]
fn a_jelly_that_is_turned_inside_out_recovers() -> Outcome {
    let ((points, triangles), mut world) = (globe(), space());
    let id = world.create_soft_body(
        &SoftBodyMesh::solid(&points, &triangles)?,
        RVec3::ZERO,
        &calm().stretch_compliance(1e-2),
    )?;
    world.soft_body_mut(id)?.set_positions(&[(0, at(-0.7, 0.0, 0.0))])?;
    run(&mut world, 120);
    near(volume(&vertices(&world, id), &triangles) / volume(&points, &triangles), 1.0, 0.01);
    Ok(())
}

#[test]
fn pressure_accelerates_a_slack_skin_as_a_gas_would() -> Outcome {
    let (points, triangles) = globe();
    let mut world = space();
    let settings = SoftBodySettings::default()
        .mass(50.0)
        .pressure(20.0)
        .stretch_compliance(1000.0)
        .linear_damping(0.0);
    let id =
        world.create_soft_body(&SoftBodyMesh::new(&points, &triangles)?, RVec3::ZERO, &settings)?;
    run(&mut world, 3);
    let mut velocities = Vec::new();
    world.soft_body(id)?.read_velocities(&mut velocities);
    // The sum of r·F over the skin is 3pV.
    let virial: f32 = points
        .iter()
        .zip(&velocities)
        .map(|(point, velocity)| point.dot(*velocity) * 50.0 / points.len() as f32)
        .sum();
    near(virial / (3.0 * DT), 3.0 * 20.0 * volume(&points, &triangles), 0.3);
    Ok(())
}

/// Jolt divides the pressure by the volume, and lets the result run to infinity.
#[test]
fn a_crushed_balloon_at_the_limits_stays_finite() -> Outcome {
    let (points, triangles) = globe();
    let (mut world, _) = floored();
    let settings = SoftBodySettings::default()
        .mass(1e-6)
        .pressure(1e7)
        .stretch_compliance(1000.0)
        .bend_compliance(Some(0.0));
    let id =
        world.create_soft_body(&SoftBodyMesh::new(&points, &triangles)?, RVec3::Y, &settings)?;
    let crushed: Vec<_> = points
        .iter()
        .zip(0..)
        .map(|(&point, at)| (at, RVec3::Y + to_rvec3(point * 1e-6)))
        .collect();
    world.soft_body_mut(id)?.set_positions(&crushed)?;
    for _ in 0..30 {
        world.step(1.0)?;
        assert!(vertices(&world, id).iter().all(|vertex| vertex.is_finite()));
        Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    }
    Ok(())
}

#[test]
fn skinned_vertices_follow_their_joints_within_their_distance() -> Outcome {
    // The first row is fixed between two joints, and the rest may stray 5 cm from the first joint.
    let skin = (0..121).map(|vertex| {
        let mut skinned = SkinnedVertex::new(vertex, 0, if vertex < 11 { 0.0 } else { 0.05 });
        if vertex < 11 {
            (skinned.bones, skinned.weights) = ([1, 1, 0, 1], [0.0, 0.5, 0.5, 0.0]);
        }
        skinned
    });
    let binds = [(v(0.5, 0.0, 0.0), Quat::from_rotation_y(0.4)), (Vec3::ZERO, Quat::IDENTITY)];
    let mesh = cloth().with_skin(&binds, &skin.collect::<Vec<_>>())?;
    let mut world = empty_world();
    let id =
        world.create_soft_body(&mesh, RVec3::Y, &calm().tethered(false).stretch_compliance(1.0))?;
    run(&mut world, 60);
    near(vertices(&world, id)[120], v(1.0, 0.95, 1.0), 0.01);

    let turn = Quat::from_rotation_y(1.0);
    let poses = [
        Pose::new(to_rvec3(turn * binds[0].0 + v(4.0, 2.0, 0.0)), turn * binds[0].1),
        Pose::new(at(4.0, 2.04, 0.0), turn),
    ];
    for teleport in [true, false] {
        let mut cloth = world.soft_body_mut(id)?;
        if teleport {
            cloth.teleport_skin(&poses)?
        } else {
            cloth.skin(&poses)?
        }
        run(&mut world, 60);
        near(vertices(&world, id)[10], turn * Vec3::X + v(4.0, 2.02, 0.0), 1e-3);
        near(vertices(&world, id)[120], turn * v(1.0, 0.0, 1.0) + v(4.0, 1.95, 0.0), 0.01);
    }
    refused(world.soft_body_mut(id)?.skin(&poses[1..]), "bone_poses.len() is 1, must be 2");
    Ok(())
}

#[test]
fn bad_soft_bodies_are_refused_and_change_nothing() -> Outcome {
    refused(SoftBodyMesh::new(&Vec3::AXES, &[[0, 1, 3]]), "an index in triangles is 3");
    refused(SoftBodyMesh::new(&Vec3::AXES, &[[0, 1, 2], [0, 1, 1]]), "triangles[1] is degenerate");
    refused(
        SoftBodyMesh::new(&Vec3::AXES, &[[0, 1, 2]; 65]),
        "the number of triangles at vertex 0 is 65",
    );
    refused(SoftBodyMesh::solid(&Vec3::AXES, &[[0, 1, 2]]), "must be closed");
    refused(SoftBodyMesh::grid(300, 300, 1.0), "columns * rows is 90000");
    refused(cloth().with_tetrahedra(&[[0, 1, 11, 12]]), "tetrahedra[0] is flat");
    refused(cloth().with_pins(&[121]), "an index in pins is 121");
    refused(
        cloth().with_skin(&[], &[SkinnedVertex::new(0, 0, 0.0)]),
        "a skinned vertex's bone is 0",
    );

    let mut world = empty_world();
    let id = world.create_soft_body(&cloth(), RVec3::ZERO, &calm())?;
    let before = world.snapshot().to_bytes();
    refused(
        world.create_soft_body(&cloth(), RVec3::ZERO, &calm().pressure(1.0)),
        "0 unless the mesh is closed",
    );
    refused(world.soft_body_mut(id)?.set_settings(&calm().iterations(0)), "iterations is 0");
    refused(
        world.soft_body_mut(id)?.set_positions(&[(0, RVec3::X), (121, RVec3::X)]),
        "a vertex is 121",
    );
    refused(world.soft_body_mut(id)?.set_velocities(&[(0, Vec3::X), (1, Vec3::NAN)]), "velocity");
    refused(world.soft_body_mut(id)?.teleport_skin(&[]), "without a skin");
    assert_eq!(world.snapshot().to_bytes(), before);
    world.remove_soft_body(id)?;
    assert_eq!(world.soft_body(id).unwrap_err(), BodyError::SoftBodyNotFound(id));
    Ok(())
}

#[test]
fn a_soft_body_sleeps_only_below_the_speed_that_is_set() -> Outcome {
    for (limit, speed) in [(0.03, 0.02), (0.03, 0.1), (9.0, 6.0), (9.0, 12.0)] {
        let mut world = space();
        world.set_simulation(world.simulation().sleep_speed(limit))?;
        let settings = SoftBodySettings::default().linear_damping(0.0);
        let id = world.create_soft_body(&cloth(), at(0.0, 0.0, 0.0), &settings)?;
        let drift: Vec<_> = (0..121).map(|vertex| (vertex, Vec3::X * speed)).collect();
        world.soft_body_mut(id)?.set_velocities(&drift)?;
        run(&mut world, 40);
        assert_eq!(world.soft_body(id)?.is_active(), speed > limit, "{speed} m/s");
    }
    Ok(())
}

#[test]
fn a_bullet_wakes_a_cloth_and_shares_its_momentum() -> Outcome {
    let mut world = space();
    let settings = SoftBodySettings::default().linear_damping(0.0).mass(12.1);
    let id = world.create_soft_body(&cloth(), at(0.0, 0.0, 0.0), &settings)?;
    run(&mut world, 40);
    assert!(!world.soft_body(id)?.is_active());
    let shot = dynamic(0.52, 0.4, 0.54).linear_velocity(Vec3::NEG_Y * 60.0).mass(0.01);
    let bullet = world.create_body(&ball(0.02), &shot.continuous_collision(true))?;
    run(&mut world, 1);
    let mut velocities = Vec::new();
    world.soft_body(id)?.read_velocities(&mut velocities);
    let left = velocity(&world, bullet).y;
    assert!(left > -5.0 && place(&world, bullet).y > 0.0, "{left} m/s");
    near(0.1 * velocities.iter().sum::<Vec3>().y + 0.01 * left, -0.6, 0.03);
    Ok(())
}
