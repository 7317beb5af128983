//! Height fields: packing, holes and edits.

use crate::support::*;
use fastrand::Rng;

fn defaults() -> HeightFieldSettings<'static> {
    HeightFieldSettings::default()
}

fn rough(rng: &mut Rng, count: u32, holes: f32) -> Vec<f32> {
    (0..count).map(|_| if rng.f32() < holes { HOLE } else { between(rng, -1.0, 1.0) }).collect()
}

/// Checks the stored heights against `samples`, and Jolt's rays and contacts against the stored heights.
#[track_caller]
fn check(field: &Shape, side: u32, samples: &[f32], tolerance: f32) -> Outcome {
    let probe = ball(0.01);
    for (x, y) in (0..side * side).map(|number| (number % side, number / side)) {
        let (sample, stored) =
            (samples[(y * side + x) as usize], field.height_field_position(x, y));
        assert_eq!(stored.is_none(), sample == HOLE, "({x}, {y})");
        stored.inspect(|&stored| near(stored, v(x as f32, sample, y as f32), tolerance));
        // One triangle on each side of the diagonal.
        for (dx, dy) in [(0, 1), (1, 0)] {
            let corners = [(x, y), (x + dx, y + dy), (x + 1, y + 1)];
            let sum: Option<Vec3> =
                corners.iter().map(|&(x, y)| field.height_field_position(x, y)).sum();
            let [across, along] =
                [(x, dx), (y, dy)].map(|(at, d)| at as f32 + (1 + d) as f32 / 3.0);
            let hit = from_above(field, across, along, 64.0);
            assert_eq!(hit.is_some(), sum.is_some(), "cell ({x}, {y})");
            if let Some((hit, sum)) = hit.zip(sum) {
                near(to_vec3(hit.point), sum / 3.0, 1e-3);
                assert_eq!(hit.surface.cell, Some([x, y]));
                assert!(field.contact(Pose::IDENTITY, &probe, hit.point)?.is_some());
            }
        }
    }
    Ok(())
}

#[test]
fn samples_lie_row_by_row_through_offset_and_scale() -> Outcome {
    let samples: Vec<f32> = (0..25u8).map(f32::from).collect();
    let (offset, scale) = (v(-3.0, 10.0, 7.0), v(2.0, 0.25, 0.5));
    let field = Shape::new_height_field(5, &samples, &defaults().offset(offset).scale(scale))?;
    near(field.height_field_position(3, 1).unwrap(), offset + scale * v(3.0, 8.0, 1.0), 0.01);
    near(to_vec3(from_above(&field, 3.0, 7.5, 20.0).unwrap().point).y, 12.0, 0.01);
    for (x, y) in [(5, 0), (0, 5), (6, 6), (u32::MAX, u32::MAX)] {
        assert_eq!(field.height_field_position(x, y), None);
    }
    assert_eq!(cube(1.0).height_field_position(0, 0), None);
    assert!(!holds(&field, v(3.0, 11.0, 7.5)));
    Ok(())
}

#[test]
fn thirty_three_samples_cover_exactly_thirty_two_cells() {
    let field = flat_field(33);
    assert_eq!(field.triangles().count(), 2 * 32 * 32);
    assert!(from_above(&field, 31.99, 31.98, 1.0).is_some());
    assert!(from_above(&field, 32.01, 5.0, 1.0).or(from_above(&field, 5.0, 32.01, 1.0)).is_none());
}

#[test]
fn every_size_block_and_precision_is_read_back_by_jolt() -> Outcome {
    let rng = &mut Rng::with_seed(13);
    for block in 2..=8 {
        for bits in 1..=16 {
            let (side, holes) = (rng.u32(block + 1..28), [0.0, 0.05, 0.7][rng.usize(..3)]);
            println!("{side} samples, blocks of {block}, {bits} bits");
            let samples = rough(rng, side * side, holes);
            let settings = defaults().block_size(block).bits_per_sample(bits);
            let built = Shape::new_height_field(side, &samples, &settings)?;
            let field = Shape::restore_binary_state(&built.save_binary_state()?)?;
            // Half a step of a block that spans the whole 2 m.
            check(&field, side, &samples, 1.0 / ((1 << bits) - 1) as f32 + 1e-5)?;
            near(to_vec3(field.bounds_at(Pose::IDENTITY)?.max), field.bounds().max, 1e-5);
        }
    }
    Ok(())
}

#[test]
fn bad_fields_are_refused_by_name() {
    let build = |settings: HeightFieldSettings| Shape::new_height_field(4, &[0.0; 16], &settings);
    invalid(Shape::new_height_field(4, &[0.0; 15], &defaults()), "samples.len()");
    invalid(Shape::new_height_field(2, &[0.0; 4], &defaults()), "sample_count");
    invalid(Shape::new_height_field(u32::MAX, &[], &defaults()), "sample_count");
    invalid(build(defaults().block_size(4)), "sample_count");
    invalid(build(defaults().block_size(0)), "block_size");
    invalid(build(defaults().bits_per_sample(17)), "bits_per_sample");
    invalid(build(defaults().scale(v(1.0, -1.0, 1.0))), "scale.y");
    invalid(build(defaults().scale(v(700.0, 1.0, 1.0))), "bounds");
    invalid(build(defaults().offset(Vec3::NAN)), "offset.x");
    invalid(build(defaults().height_range(f32::NAN..=1.0)), "height_range");
    invalid(
        build(defaults().materials(&[material(1), material(2)], &[0; 16])),
        "material_indices.len()",
    );
    for bad in NOT_FINITE.into_iter().chain([2001.0, f32::MIN]) {
        let mut samples = [0.0; 16];
        samples[6] = bad;
        invalid(Shape::new_height_field(4, &samples, &defaults()), "samples[6]");
        invalid(flat_field(8).with_heights(0, 0, 4, &samples), "samples[6]");
    }
    let field = flat_field(8);
    invalid(field.with_heights(8, 0, 1, &[0.0]), "x");
    invalid(field.with_heights(6, 0, 3, &[0.0; 3]), "width");
    invalid(field.with_heights(0, 0, 0, &[]), "width");
    invalid(field.with_heights(0, 7, 2, &[0.0; 4]), "samples.len()");
    invalid(field.with_heights(0, 0, 2, &[0.0; 3]), "samples.len()");
    invalid(cube(1.0).with_heights(0, 0, 1, &[0.0]), "kind");
}

#[test]
fn heights_may_span_the_whole_range() -> Outcome {
    // The bounds hold the rounded heights, and a level of this field is 9 cm.
    let limit = limits::MAX_SHAPE_EXTENT - 0.1;
    for [low, high] in [[-limit, limit], [limit, limit], [-limit, -limit], [0.0, limit]] {
        let samples: Vec<f32> = (0..16).map(|number| [low, high][number / 8]).collect();
        let field = Shape::new_height_field(4, &samples, &defaults())?;
        near(field.height_field_position(3, 3).unwrap().y, high, 0.1);
        near(
            field.with_heights(0, 0, 1, &[-high])?.height_field_position(0, 0).unwrap().y,
            -high,
            10.0,
        );
    }
    Ok(())
}

#[test]
fn a_field_of_holes_is_valid_and_can_be_filled() -> Outcome {
    let holes = Shape::new_height_field(5, &[HOLE; 25], &defaults())?;
    let holes = Shape::restore_binary_state(&holes.save_binary_state()?)?;
    assert_eq!(holes.bounds().min, holes.bounds().max);
    check(&holes, 5, &[HOLE; 25], 0.0)?;
    let mut world = empty_world();
    world.create_body(&holes, &fixed(0.0, 0.0, 0.0))?;
    let id = world.create_body(&cube(1.0), &dynamic(2.0, 1.0, 2.0))?;
    run(&mut world, 60);
    assert!(place(&world, id).y < -3.0);
    check(&holes.with_heights(0, 0, 5, &[3.0; 25])?, 5, &[3.0; 25], 1e-4)
}

#[test]
fn each_cell_reports_its_material() -> Outcome {
    let materials: Vec<_> = (0..256).map(material).collect();
    let indices: Vec<u8> = (0..=255).rev().collect();
    let field =
        Shape::new_height_field(17, &[0.0; 289], &defaults().materials(&materials, &indices))?;
    let edited =
        Shape::restore_binary_state(&field.with_heights(3, 3, 1, &[1.0])?.save_binary_state()?)?;
    for cell in 0..=255u8 {
        let hit = from_above(&edited, f32::from(cell % 16) + 0.3, f32::from(cell / 16) + 0.6, 4.0);
        assert_eq!(hit.unwrap().surface.material.unwrap().user_data(), u64::from(255 - cell));
    }
    Ok(())
}

#[test]
fn edits_match_the_heights_given_and_leave_the_original_alone() -> Outcome {
    let rng = &mut Rng::with_seed(14);
    for round in 0..40 {
        let block = rng.u32(2..=8);
        let side = rng.u32(block + 1..24);
        let mut samples = rough(rng, side * side, 0.05);
        let settings = defaults().block_size(block).bits_per_sample(12);
        let settings = if round % 2 == 0 { settings.height_range(-4.0..=4.0) } else { settings };
        let original = Shape::new_height_field(side, &samples, &settings)?;
        let (saved, mut field) = (original.save_binary_state()?, original.clone());
        for edit in 1..=4u8 {
            let (x, y) = (rng.u32(..side), rng.u32(..side));
            let (width, rows) = (rng.u32(1..=side - x), rng.u32(1..=side - y));
            let mut patch = rough(rng, width * rows, 0.1);
            patch
                .iter_mut()
                .filter(|height| **height != HOLE)
                .for_each(|height| *height *= f32::from(edit));
            field = field.with_heights(x, y, width, &patch)?;
            for (&height, number) in patch.iter().zip(0..) {
                samples[((y + number / width) * side + x + number % width) as usize] = height;
            }
            // Each packing may round by half a step of a block that spans 8 m.
            check(&field, side, &samples, f32::from(edit + 1) * 4.0 / 4095.0)?;
        }
        assert_eq!(original.save_binary_state()?, saved);
    }
    Ok(())
}

/// Equal bytes include the tree and the flags of the edges, which no ray shows.
#[test]
fn an_edit_of_flat_ground_gives_the_bytes_of_a_rebuild() -> Outcome {
    let rng = &mut Rng::with_seed(15);
    for _ in 0..100 {
        let (side, block) = (rng.u32(9..30), rng.u32(2..=8));
        let settings = defaults().block_size(block).height_range(0.0..=4.0);
        let (mut samples, x, y) =
            (vec![0.0; (side * side) as usize], rng.u32(..side - 1), rng.u32(..side));
        let flat = Shape::new_height_field(side, &samples, &settings)?;
        let patch = [between(rng, 1.0, 4.0), [HOLE, 2.0][rng.usize(..2)]];
        samples[(y * side + x) as usize..][..2].copy_from_slice(&patch);
        let rebuilt = Shape::new_height_field(side, &samples, &settings)?;
        assert!(
            flat.with_heights(x, y, 2, &patch)?.save_binary_state()?
                == rebuilt.save_binary_state()?
        );
    }
    Ok(())
}

#[test]
fn a_sleeping_body_falls_into_a_crater_dug_under_it() -> Outcome {
    let (meadow, mut world) = (flat_field(20), empty_world());
    let ground = world.create_body(&meadow, &fixed(0.0, 0.0, 0.0))?;
    world.create_body(&meadow, &fixed(30.0, 0.0, 0.0))?;
    let ids = world.create_bodies([10.0, 40.0].map(|x| (&meadow, dynamic(x, 0.5, 10.0))));
    refused(ids, "bodies[0].motion_type");
    let sinks = world.create_body(&cube(0.5), &dynamic(10.0, 0.5, 10.0))?;
    let stays = world.create_body(&cube(0.5), &dynamic(40.0, 0.5, 10.0))?;
    run(&mut world, 60);
    assert!(!awake(&world, sinks));
    world.body_mut(ground)?.set_shape(&meadow.with_heights(8, 8, 5, &[-2.0; 25])?)?;
    run(&mut world, 120);
    near(place(&world, sinks).y, -1.5, SLOP + 0.005);
    near(place(&world, stays).y, 0.5, SLOP);
    Ok(())
}

#[test]
fn flat_fields_far_above_their_origin_can_be_touched_at_the_far_edge() -> Outcome {
    for side in [3, 4, 5, 6, 10, 12, 17, 33, 100] {
        for height in [0.0, 17.0, 33.0, 100.0, -1000.0, 1999.0] {
            for (sample, offset) in [(height, 0.0), (0.0, height)] {
                let samples = vec![sample; (side * side) as usize];
                let field =
                    Shape::new_height_field(side, &samples, &defaults().offset(Vec3::Y * offset))?;
                let (mut world, edge) = (empty_world(), (side - 1) as f32);
                world.create_body(&field, &fixed(0.0, 0.0, 0.0))?;
                let hits = world.overlap_shape(
                    &cube(200.0),
                    at(edge + 199.5, height, edge + 199.5),
                    &ANY,
                )?;
                assert!(
                    !hits.is_empty()
                        && hits.iter().all(|hit| hit.surface.cell == Some([side - 2; 2]))
                );
                let id = world
                    .create_body(&cube(0.5), &dynamic(edge - 0.2, height + 0.5, edge - 0.2))?;
                run(&mut world, 10);
                near(place(&world, id).y, height + 0.5, SLOP);
            }
        }
    }
    Ok(())
}

#[test]
fn a_scaled_or_mirrored_field_has_its_triangles_and_no_others() -> Outcome {
    let rng = &mut Rng::with_seed(16);
    for round in 0..60 {
        let block = rng.u32(2..=8);
        let (side, height) = (rng.u32(block + 1..26), [0.0, 33.0, -500.0][round % 3]);
        let mut samples = rough(rng, side * side, 0.05);
        let relief = if rng.bool() { 0.0 } else { 1.0 };
        samples.iter_mut().filter(|h| **h != HOLE).for_each(|h| *h = *h * relief + height);
        let field = Shape::new_height_field(side, &samples, &defaults().block_size(block))?;
        // Edits reach the last blocks, of which a level may have an odd number.
        let field = field.with_heights(side - 2, side - 1, 2, &[height + 3.0 * relief; 2])?;
        let scale = [(); 3].map(|()| between(rng, 0.5, 2.0) * if rng.bool() { 1.0 } else { -1.0 });
        let (scaled, mut world) = (Shape::new_scaled(&field, scale.into())?, empty_world());
        world.create_body(&scaled, &fixed(0.0, 0.0, 0.0))?;

        let (middle, count) = (at(0.0, height * scale[1], 0.0), scaled.triangles().count());
        for giant in [cube(200.0), ball(200.0)] {
            assert_eq!(world.overlap_shape(&giant, middle, &ANY)?.len(), count);
            let cast = ShapeCast::new(&giant, middle + at(0.0, 300.0, 0.0), Vec3::NEG_Y * 300.0);
            assert_eq!(world.cast_shape_all(&cast, &ANY)?.len(), count);
        }
    }
    Ok(())
}
