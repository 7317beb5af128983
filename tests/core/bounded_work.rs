//! Shapes whose parts lie on each other ask for work without end. It is cut off, and that is said.

use crate::support::*;

const CUT: &str = "too much work";

/// `copies` of `leaf` on one spot, nested `depth` deep.
fn heap(leaf: &Shape, copies: usize, depth: u32) -> Shape {
    (0..depth).fold(leaf.clone(), |child, _| {
        Shape::new_compound(&vec![CompoundChild::new(&child, Vec3::ZERO); copies]).unwrap()
    })
}

fn nested_heap() -> Shape {
    heap(&cube(0.5), 4, 9)
}

/// Triangles that all cross the origin, and of which no two are alike.
fn sheaf(triangles: u32) -> Shape {
    let corner = |number: u32| {
        let angle = (number % 3) as f32 * 2.1 + (number / 3) as f32 * 1e-4;
        v(angle.cos(), 0.0, angle.sin())
    };
    let corners: Vec<Vec3> = (0..3 * triangles).map(corner).collect();
    let indices: Vec<_> = (0..triangles).map(|at| [3 * at, 3 * at + 2, 3 * at + 1]).collect();
    Shape::new_mesh(&corners, &indices).unwrap().0
}

/// Unit cubes side by side, from the origin along +X and +Z, with their tops at 0.5.
fn paving(columns: u32, rows: u32) -> Shape {
    let stone = cube(0.5);
    let stone =
        |at| CompoundChild::new(&stone, v((at % columns) as f32, 0.0, (at / columns) as f32));
    Shape::new_compound(&(0..columns * rows).map(stone).collect::<Vec<_>>()).unwrap()
}

fn light(x: f32, y: f32, z: f32) -> BodySettings {
    dynamic(x, y, z).mass(10.0)
}

#[track_caller]
fn assert_cut(world: &mut PhysicsWorld) {
    let report = world.step(DT).unwrap();
    assert!(!report.is_complete() && report.to_string().contains(CUT), "{report}");
    assert_all_finite(world);
}

#[test]
fn a_tiny_save_of_two_nested_heaps_steps_and_says_what_it_left_out() -> Outcome {
    let (mut world, shape) = (empty_world(), nested_heap());
    let first = world.create_body(&shape, &light(0.0, 0.0, 0.0))?;
    world.create_body(&shape, &light(0.0, 0.0, 0.0))?;
    let bytes = world.snapshot().to_bytes();
    assert!(bytes.len() < 3000);

    let mut loaded = empty_world();
    loaded.restore(&Snapshot::from_bytes(&bytes)?)?;
    assert_cut(&mut loaded);
    loaded.remove_body(first)?;
    assert!(loaded.step(DT)?.is_complete());
    Ok(())
}

#[test]
fn heaps_of_every_make_are_cut_off() -> Outcome {
    let (flat, nested) = (heap(&ball(0.5), 3000, 1), nested_heap());
    let wrapped = (0..40).try_fold(cube(0.5), |inner, _| Shape::new_scaled(&inner, Vec3::ONE))?;
    let ground = fixed(0.0, 0.0, 0.0);
    for (still, settings, moving) in [
        (flat.clone(), ground, &flat),
        (heap(&wrapped, 4, 7), ground, &nested),
        (heap(&flat_mesh(20, 0.05), 4, 8), ground, &block(2.0, 0.5, 2.0)),
        (heap(&flat_field(16), 4, 8), ground, &block(20.0, 0.5, 20.0)),
        (sheaf(2000), ground, &nested),
        (sheaf(2000), ground, &nested),
    ] {
        let mut world = empty_world();
        world.create_body(&still, &settings)?;
        world.create_body(moving, &light(0.0, 0.3, 0.0))?;
        assert_cut(&mut world);
    }
    // A sensor needs only one of the overlaps.
    let mut world = empty_world();
    world.create_bodies([(&nested, ground.sensor(true)), (&nested, light(0.0, 0.3, 0.0))])?;
    assert!(matches!(events_of(&mut world, 1)[..], [PhysicsEvent::SensorEntered { .. }]));
    Ok(())
}

#[test]
fn a_crowd_of_heaps_is_cut_off_alike_on_any_threads_and_spares_the_others() -> Outcome {
    let shape = nested_heap();
    let play = |workers, backwards: bool| -> Outcome<u64> {
        let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(workers))?;
        world.create_body(&block(5.0, 0.5, 5.0), &fixed(0.0, -0.5, -20.0))?;
        let bystander = world.create_body(&paving(2, 2), &light(0.0, 0.5, -20.0))?;
        let mut heaps = Vec::new();
        for number in 0..100 {
            let spot = (number / 10) as f32 * 5.0;
            heaps.push(world.create_body(&shape, &light(spot, 0.0, 0.0))?);
        }
        // Another order of the list of awake bodies.
        heaps.iter().try_for_each(|&id| world.body_mut(id).map(|mut body| body.sleep()))?;
        if backwards {
            heaps.reverse();
        }
        heaps.iter().try_for_each(|&id| world.body_mut(id).map(|mut body| body.wake()))?;
        assert_cut(&mut world);
        near(velocity(&world, bystander), Vec3::ZERO, 0.02);
        Ok(world.state_hash())
    };
    assert_eq!(play(0, false)?, play(3, true)?);
    Ok(())
}

#[test]
fn thousands_of_heaps_apart_cost_no_walk_of_their_parts() -> Outcome {
    let (mut world, shape) = (PhysicsWorld::new(WorldSettings::default())?, nested_heap());
    let spot = |number: u32| light((number % 60) as f32 * 3.0, 0.0, (number / 60) as f32 * 3.0);
    let ids = world.create_bodies((0..3600).map(|number| (&shape, spot(number))))?;
    run(&mut world, 10);
    let (bounds, middle) = (world.body(ids[0])?.bounds(), place(&world, ids[0]));
    near(to_vec3(bounds.max) - middle, Vec3::splat(0.5), 1e-3);
    Ok(())
}

#[test]
fn a_small_file_that_wraps_a_heap_many_times_loads() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    let (shape, stone) = (nested_heap(), cube(0.5));
    for number in 0..180 {
        let scaled = Shape::new_scaled(&shape, Vec3::splat(1.0 + number as f32))?;
        let pair = [&scaled, &stone].map(|part| CompoundChild::new(part, Vec3::ZERO));
        world.create_body(&Shape::new_compound(&pair)?, &fixed(0.0, 0.0, 0.0))?;
    }
    assert_eq!(Snapshot::from_bytes(&world.snapshot().to_bytes())?.body_count(), 180);
    Ok(())
}

#[test]
fn a_sweep_of_a_heap_through_another_is_cut_off() -> Outcome {
    let (mut world, shape) = (space(), heap(&ball(0.5), 4, 9));
    world.create_body(&shape, &fixed(3.0, 0.8, 0.8))?;
    let fast = light(0.0, 0.0, 0.0).continuous_collision(true).linear_velocity(Vec3::X * 400.0);
    world.create_body(&shape, &fast)?;
    assert_cut(&mut world);
    Ok(())
}

#[test]
fn wheels_on_a_heap_are_cut_off() -> Outcome {
    let mut world = empty_world();
    // The wheels are within the bounds of every triangle, and touch none.
    let corners = [v(-9.0, 0.0, 9.0), v(9.0, 0.0, 9.0), v(9.0, 0.0, -9.0), v(9.0, 0.0, 8.0)];
    let rim = |at: u32| corners[at as usize % 3] + Vec3::X * 1e-3 * (at / 3) as f32;
    let indices: Vec<_> = (0..500).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    let (mesh, _) = Shape::new_mesh(&(0..1500).map(rim).collect::<Vec<_>>(), &indices)?;
    world.create_body(&heap(&mesh, 4, 9), &fixed(0.0, 0.0, 0.0))?;
    let settings = VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35);
    world.create_vehicle(&block(0.9, 0.2, 2.0), &dynamic(-5.0, 0.6, -5.0), &settings)?;
    assert_cut(&mut world);
    Ok(())
}

#[test]
fn a_cloth_on_a_heap_is_cut_off() -> Outcome {
    for ground in [nested_heap(), heap(&sheaf(4000), 10, 2)] {
        let mut world = empty_world();
        world.create_body(&ground, &fixed(0.0, 0.0, 0.0))?;
        let (cloth, settings) = (SoftBodyMesh::grid(100, 100, 0.004)?, SoftBodySettings::default());
        world.create_soft_body(&cloth, at(0.0, 0.001, 0.0), &settings)?;
        assert_cut(&mut world);
    }
    Ok(())
}

#[test]
fn a_character_that_meets_a_heap_is_refused_and_pushes_nothing() -> Outcome {
    let (mut world, _) = floored();
    let person = Shape::new_standing_capsule(1.8, 0.3)?;
    let settings = CharacterSettings::default();
    let id = world.create_character(&person, &kinematic(0.0, 0.02, 0.0), &settings)?;
    let crate_ = world.create_body(&cube(0.2), &light(0.51, 0.2, 0.3))?;
    world.body_mut(crate_)?.sleep();
    let wall = Shape::new_rotated_translated(&sheaf(500), Vec3::ZERO, Quat::from_rotation_z(1.57))?;
    world.create_body(&heap(&wall, 4, 9), &fixed(0.9, 1.0, 0.0))?;
    world.step(DT)?;

    let before = world.state_hash();
    refused(world.character_mut(id)?.update(0.25, Vec3::X * 5.0), CUT);
    refused(world.character_mut(id)?.try_set_shape(&ball(1.5)), CUT);
    assert_eq!(world.state_hash(), before);
    world.character_mut(id)?.update(DT, Vec3::NEG_X)?;
    assert!(world.character(id)?.position().x < 0.0);
    Ok(())
}

#[test]
fn queries_on_a_heap_are_refused_and_give_no_part_of_an_answer() -> Outcome {
    let (mut world, probe, meshes) = (empty_world(), nested_heap(), heap(&sheaf(500), 4, 9));
    world.create_body(&meshes, &fixed(0.0, 0.0, 0.0))?;
    // Within the bounds of every triangle, and beside all.
    let beside = ray(v(0.8, 1.0, 0.7), v(0.0, -2.0, 0.0));
    refused(world.cast_rays(&[beside; 200], &ANY, &mut Vec::new()), CUT);
    refused(world.cast_ray_all(&beside, &ANY), CUT);
    refused(meshes.collide_point(v(0.8, 0.0, 0.7)), CUT);
    refused(world.closest_point(at(0.0, 0.5, 0.0), 1.0, &ANY), CUT);
    let (pea, start) = (ball(0.01), beside.origin);
    refused(world.cast_shape(&ShapeCast::new(&pea, start, beside.direction), &ANY), CUT);
    refused(probe.contact(RVec3::ZERO, &probe, RVec3::ZERO), CUT);
    // The next query starts afresh.
    assert_eq!(probe.collide_point(Vec3::ZERO)?.len(), 1 << 18);
    Ok(())
}

#[test]
fn drawing_a_heap_is_refused() -> Outcome {
    let (mut world, shape) = (empty_world(), nested_heap());
    // The parts of 48 leave room for a few triangles, and those of 49 for none.
    world.create_bodies([(&shape, fixed(0.0, 0.0, 0.0)); 47])?;
    for draws_some in [true, false] {
        world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
        let mut lines = 0;
        refused(world.debug_draw(&DebugDrawSettings::default(), &mut |_, _, _| lines += 1), CUT);
        assert_eq!(lines > 0, draws_some);
    }
    Ok(())
}

#[test]
fn a_level_of_fifty_thousand_instanced_parts_carries_bodies_and_answers_in_full() -> Outcome {
    let block_of_stones = paving(10, 10);
    let spot = |at: u32| v((at % 25) as f32, 0.0, (at / 25) as f32) * 10.0;
    let blocks: Vec<_> =
        (0..500).map(|at| CompoundChild::new(&block_of_stones, spot(at))).collect();
    let mut world = empty_world();
    world.create_body(&Shape::new_compound(&blocks)?, &fixed(0.0, -0.5, 0.0))?;
    let slab = world.create_body(&block(30.0, 0.5, 30.0), &dynamic(100.0, 0.5, 100.0))?;
    run(&mut world, 10);
    near(place(&world, slab).y, 0.5, SLOP);

    let all = world.overlap_shape(&block(300.0, 0.5, 300.0), at(0.0, 0.4, 0.0), &ANY)?;
    assert_eq!(all.iter().filter(|hit| hit.body != slab).count(), 50_000);
    Ok(())
}

#[test]
fn two_ships_of_ten_thousand_parts_meet_deck_to_deck() -> Outcome {
    let (mut world, ship) = (space(), paving(100, 100));
    let lower = world.create_body(&ship, &dynamic(0.0, 0.0, 0.0))?;
    world.body_mut(lower)?.sleep();
    let coming = dynamic(0.0, 1.0, 0.0).linear_velocity(Vec3::NEG_Y).linear_damping(0.0);
    let upper = world.create_body(&ship, &coming)?;
    run(&mut world, 2);
    // Equal masses that do not bounce share the speed.
    near(velocity(&world, upper), Vec3::NEG_Y / 2.0, 0.02);
    near(velocity(&world, lower), Vec3::NEG_Y / 2.0, 0.02);
    Ok(())
}

#[test]
fn a_blow_wakes_a_row_of_large_compounds_in_one_step() -> Outcome {
    let (mut world, raft) = (space(), paving(12, 12));
    let mut rafts = Vec::new();
    for level in 0..6 {
        rafts.push(world.create_body(&raft, &dynamic(0.0, level as f32, 0.0))?);
    }
    rafts[1..].iter().try_for_each(|&id| world.body_mut(id).map(|mut body| body.sleep()))?;
    run(&mut world, 1);
    assert!(rafts.iter().all(|&id| awake(&world, id)));
    Ok(())
}
