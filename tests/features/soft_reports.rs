//! The events of soft bodies, and queries on them.

use crate::support::*;

type Removal<'a> = &'a dyn Fn(&mut PhysicsWorld) -> Result<(), BodyError>;

fn reporting() -> SoftBodySettings {
    SoftBodySettings::default().report_contacts(true)
}

/// Each with whether it is a begin.
fn changes(events: &[PhysicsEvent]) -> Vec<(bool, SoftBodyId, BodyId)> {
    let each = events.iter().map(|event| match *event {
        PhysicsEvent::SoftContactBegan(contact) => (true, contact.soft_body, contact.body),
        PhysicsEvent::SoftContactEnded { soft_body, body } => (false, soft_body, body),
        other => panic!("{other:?}"),
    });
    each.collect()
}

#[test]
fn cloth_that_lands_begins_once_sleeps_and_ends_when_either_goes() -> Outcome {
    let (mut world, _) = floored();
    let table = world.create_body(&block(2.0, 0.5, 2.0), &fixed(0.0, 0.5, 0.0))?;
    let mesh = SoftBodyMesh::grid(6, 6, 0.2)?;
    let id = world.create_soft_body(&mesh, at(0.0, 1.5, 0.0), &reporting())?;
    world.create_soft_body(&mesh, at(-1.5, 1.5, 0.0), &SoftBodySettings::default())?;
    let events = events_of(&mut world, 120);
    assert_eq!(changes(&events), [(true, id, table)]);
    let PhysicsEvent::SoftContactBegan(contact) = events[0] else { unreachable!() };
    near(to_vec3(contact.point).y, 1.0, 1e-3);
    near(contact.normal, Vec3::Y, 1e-3);
    assert!(!world.soft_body(id)?.is_active());
    assert_eq!(Vec::from_iter(world.soft_body(id)?.touching()), [table]);

    let snapshot = Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    let removals: [Removal; 4] = [
        &|world| world.remove_body(table),
        &|world| world.remove_soft_body(id),
        &|world| world.body_mut(table)?.set_position(at(9.0, 0.5, 0.0)),
        &|world| world.soft_body_mut(id)?.set_settings(&SoftBodySettings::default()),
    ];
    for remove in removals {
        world.restore(&snapshot)?;
        remove(&mut world)?;
        assert_eq!(changes(&events_of(&mut world, 2)), [(false, id, table)]);
    }
    Ok(())
}

#[test]
fn a_marble_between_the_vertices_of_a_net_touches_it_once() -> Outcome {
    let mut world = empty_world();
    let net = SoftBodyMesh::grid(5, 5, 0.5)?.with_pins(&[0, 4, 20, 24])?;
    let id = world.create_soft_body(&net, RVec3::ZERO, &reporting())?;
    let marble = world.create_body(&ball(0.05), &dynamic(1.15, 0.1, 0.9))?;
    assert_eq!(changes(&events_of(&mut world, 120)), [(true, id, marble)]);
    Ok(())
}

#[test]
fn queries_find_the_triangles_of_cloth_where_they_are_now() -> Outcome {
    let mut world = empty_world();
    let mesh = SoftBodyMesh::grid(9, 9, 0.25)?.with_pins(&[0, 8, 72, 80])?;
    let slack = SoftBodySettings::default().stretch_compliance(0.5).tethered(false);
    let id = world.create_soft_body(&mesh, at(3.0, 2.0, 0.0), &slack.layer(2).user_data(5))?;
    run(&mut world, 20);
    let mut vertices = Vec::new();
    world.soft_body(id)?.read_positions(&mut vertices);
    let triangle =
        |at: usize| mesh.triangles()[at].map(|corner| to_vec3(vertices[corner as usize]));
    assert!(to_vec3(vertices[40]).y < 1.9);

    let (mut rng, probe) = (fastrand::Rng::with_seed(1), ball(0.02));
    for side in [1.0, -1.0].repeat(20) {
        let from = v(between(&mut rng, 3.5, 4.5), 2.0 + 3.0 * side, between(&mut rng, 0.5, 1.5));
        let path = Vec3::Y * -6.0 * side;
        let crossings = (0..128).filter_map(|at| Some((at, crossing(triangle(at), from, path)?)));
        let (at, (fraction, _)) = crossings.max_by(|a, b| a.1.1.total_cmp(&b.1.1)).unwrap();
        let hit = world.cast_ray_soft(&ray(from, path), &ANY)?.unwrap();
        assert_eq!((hit.soft_body, hit.user_data, hit.triangle), (id, 5, at as u32));
        near(hit.fraction, fraction, 1e-4);
        assert!(hit.normal.y * side > 0.5);

        let swept = world.cast_shape_soft(&ShapeCast::new(&probe, to_rvec3(from), path), &ANY)?;
        near(swept.unwrap().distance, hit.distance - 0.023, 0.004);
        let overlaps = world.overlap_shape_soft(&probe, hit.point, &ANY)?;
        assert_eq!(overlaps[0].triangle, hit.triangle);
        let nearest =
            world.closest_point_soft(hit.point + to_rvec3(hit.normal * 0.01), 1.0, &ANY)?;
        near(nearest.unwrap().distance, 0.01, 1e-3);

        assert_eq!(world.cast_ray_soft(&ray(from, path), &ANY.layers(1))?, None);
        assert_eq!(world.cast_ray(&ray(from, path), &ANY)?, None);
    }
    Ok(())
}
