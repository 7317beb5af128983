//! Merging thin triangles, and simplifying to an error.

use crate::solids::*;
use crate::*;
use ferrojolt_cli::cook_pack;
use ferrojolt_streaming::Pack;

#[track_caller]
fn assert_within(source: &[[Vec3; 3]], result: &[[Vec3; 3]], reported: f64) {
    for (from, to) in [(source, result), (result, source)] {
        let distances = points_on(from, 150).into_iter().map(|point| distance(point, to));
        let worst = distances.fold(0.0, f64::max);
        assert!(worst <= reported, "{worst} m apart, but {reported} m were reported");
    }
}

/// Checks that nothing was dropped, and that the report is true and no more than `most` metres.
#[track_caller]
fn cook_within(source: &[[Vec3; 3]], options: &CookOptions, most: f64) -> Result<Shape> {
    let Cooked { shape, report, .. } = cook_triangles(source, options)?;
    let error = report.surface_error.ok_or("no error was reported")?;
    assert!(report.dropped.thin == 0 && error <= most, "{:?}, {error} m", report.dropped);
    assert_within(source, &shape.triangles().collect::<Triangles>(), error);
    Ok(shape)
}

#[track_caller]
fn assert_no_ray_escapes(shape: &Shape, from: Vec3) -> Result {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let ray = (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize() * 10.0;
        let hit = shape.cast_ray(Pose::IDENTITY, &RayCast::new(to_rvec3(from), ray))?;
        assert!(hit.is_some(), "a hole along {ray}");
    }
    Ok(())
}

/// A lumpy pebble with noise on each vertex.
fn scan(radius: f32, rings: usize) -> Triangles {
    moved(&ball(1.0, rings), |at| {
        let seed = (at + 0.0)
            .to_array()
            .iter()
            .fold(0, |seed: u64, at| 31 * seed + u64::from(at.to_bits()));
        let noise = fastrand::Rng::with_seed(seed).f32() * 0.2 / rings as f32;
        at * radius * (1.0 + 0.1 * (4.0 * at.x).sin() * (5.0 * at.y).sin() + noise)
    })
}

fn hills(cells: usize, spacing: f32) -> Triangles {
    grid(cells, cells, |x, z| {
        Vec3::new(x as f32, (x as f32 / 9.0).sin() * (z as f32 / 7.0).cos() * 2.0, z as f32)
            * spacing
    })
}

#[test]
fn a_dense_scan_has_no_holes_however_it_is_wound() -> Result {
    let pebble = scan(0.012, 40);
    for source in [miswound(&pebble), pebble.clone()] {
        assert_no_ray_escapes(&cook_within(&source, &options(), 0.001)?, Vec3::ZERO)?;
    }
    let shape = cook_within(&pebble, &options().one_sided(true), 0.001)?;
    assert!(shape.triangles().all(|[a, b, c]| a.dot(b.cross(c)) > 0.0));
    Ok(())
}

#[test]
fn a_small_turned_part_keeps_its_bore_and_carries_a_box() -> Result {
    // A flanged bush of 12 mm with chamfers of 0.05 mm, in strips narrower than 0.2 mm.
    let outline = [
        [3., 0.],
        [5.95, 0.],
        [6., 0.05],
        [6., 2.],
        [5., 2.],
        [5., 9.95],
        [4.95, 10.],
        [3., 10.],
        [3., 0.],
    ];
    let bush = moved(&lathe(&outline, 256), |at| at / 1000.0);
    assert_no_ray_escapes(
        &cook_within(&moved(&bush, turn), &options(), 0.0015)?,
        turn(Vec3::new(0.004, 0.005, 0.0)),
    )?;
    let shape = cook_within(&bush, &options(), 0.001)?;
    assert_eq!(height_at(&shape, 0.0, 0.0), None);

    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&shape, &BodySettings::new_static())?;
    let id = world.create_body(
        &Shape::new_box(Vec3::splat(0.1))?,
        &BodySettings::new_dynamic().position(RVec3::Y * 0.12),
    )?;
    (0..10).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
    // Falling freely, it would be below 0 by now.
    assert!(world.body(id)?.position().y > 0.08);
    Ok(())
}

#[test]
fn slivers_wires_foils_and_specks_are_kept() -> Result {
    let floor = [[Vec3::ZERO, Vec3::Z, Vec3::X]];
    let (near_edge, up) = (Vec3::new(0.5, 0.0, -1e-5), Vec3::Y * 0.01);
    for extra in [
        vec![[Vec3::ZERO, Vec3::X, near_edge]],
        vec![
            [Vec3::ZERO, Vec3::X, near_edge],
            [Vec3::ZERO, near_edge, Vec3::NEG_Z],
            [near_edge, Vec3::X, Vec3::NEG_Z],
        ],
        lathe(&[[2e-5, 0.0], [2e-5, 0.5]], 8),
        block([0.0, 0.1, 0.0], [0.3, 0.10002, 0.3]),
        vec![[up, up + Vec3::X * 1e-4, up + Vec3::Z * 1e-4]],
    ] {
        cook_within(&[&floor[..], &extra].concat(), &options(), 0.0012)?;
    }
    Ok(())
}

#[test]
fn a_model_too_small_for_any_triangle_is_refused_and_a_sound_one_left_alone() -> Result {
    let error = cook_triangles(&ball(2e-4, 4), &options()).map(drop).unwrap_err();
    assert!(error.to_string().contains("--scale"), "{error}");
    let Cooked { shape, report, .. } = cook_triangles(&hills(8, 1.0), &options())?;
    assert_eq!((shape.triangles().count(), report.surface_error), (128, None));
    Ok(())
}

#[test]
fn simplifying_stays_within_the_error_and_saves_more_as_that_grows() -> Result {
    for source in [miswound(&scan(1.0, 32)), hills(48, 0.04)] {
        let mut before = source.len();
        for error in [0.01, 0.05] {
            let count =
                cook_within(&source, &options().simplify(error), error)?.triangles().count();
            assert!(count < before * 3 / 4, "{count} of {before}");
            before = count;
        }
    }
    let rough = cook_within(&ball(1.0, 12), &options().simplify(100.0), 100.0)?;
    assert!(rough.triangles().count() >= 4);
    Ok(())
}

#[test]
fn simplifying_keeps_corners_materials_and_both_sides_of_a_sheet() -> Result {
    let flat = grid(16, 16, |x, z| Vec3::new(x as f32, 0.0, z as f32));
    let mut text = String::new();
    for corners in &flat {
        let material = if corners.iter().all(|at| at.x <= 5.0) { "ice" } else { "mud" };
        corners.iter().try_for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}"))?;
        writeln!(text, "usemtl {material}\nf -3 -2 -1\nf -1 -2 -3")?;
    }
    for (one_sided, count) in [(false, 4), (true, 8)] {
        let cooked = cook_with("a.obj", &text, &options().simplify(0.5).one_sided(one_sided))?;
        assert_bounds(&cooked, [0.0; 3], [16.0, 0.0, 16.0]);
        assert_eq!(cooked.shape.triangles().count(), count);
        for (x, material) in [(4.9, "ice"), (5.1, "mud")] {
            assert_eq!(material_at(&cooked.shape, x, 7.7).as_deref(), Some(material));
        }
    }
    Ok(())
}

#[test]
fn an_error_too_fine_to_collide_gets_a_warning() -> Result {
    let report = cook_triangles(&scan(0.006, 16), &options().simplify(1e-5))?.report;
    assert!(report.warnings[0].contains("--simplify is 0.00001"), "{report:?}");
    Ok(())
}

#[test]
fn the_reported_error_holds_for_tangles_of_triangles() -> Result {
    let mut rng = fastrand::Rng::with_seed(7);
    for round in 0..24 {
        let size = [0.002, 0.01, 1.0][round % 3];
        let mut point = || Vec3::new(rng.f32(), rng.f32() * rng.f32(), rng.f32()) * size;
        let mut points: Vec<Vec3> = (0..12).map(|_| point()).collect();
        points.extend([points[0] + 1e-5, points[1].lerp(points[2], 0.3) + 1e-6]);
        let mut source = vec![[Vec3::ZERO, Vec3::X * 0.01, Vec3::Z * 0.01]];
        for _ in 0..30 {
            rng.shuffle(&mut points);
            source.push([points[0], points[1], points[2]]);
        }
        let options = options().simplify(f64::from(size) / 3.0).one_sided(round % 2 == 0);
        cook_within(&source, &options, 1.0)?;
    }
    Ok(())
}

#[test]
fn the_tiles_of_a_simplified_pack_meet() -> Result {
    let folder = Folder::new()?;
    for (source, options, most) in [
        (hills(40, 0.25), options().simplify(0.1), 0.1),
        (moved(&hills(40, 0.0005), |at| at + Vec3::new(2.99, 0.0, 2.99)), options(), 0.001),
    ] {
        let mut text = String::new();
        for corners in &source {
            corners.iter().try_for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}"))?;
            text += "f -3 -2 -1\n";
        }
        let cooked = cook_pack(folder.write("a.obj", text)?, 3.0, &options)?;
        let pack = Pack::from_reader(std::io::Cursor::new(cooked.bytes))?;
        let mut result = Triangles::new();
        for (number, tile) in pack.tiles().iter().enumerate() {
            let origin = tile.origin.as_vec3();
            result.extend(
                pack.load(number)?.triangles().map(|corners| corners.map(|at| at + origin)),
            );
        }
        let error = cooked.report.surface_error.ok_or("no error was reported")?;
        assert!(pack.tiles().len() >= 4 && result.len() < source.len() / 2);
        assert!(cooked.report.dropped_triangles == 0 && error <= most, "{:?}", cooked.report);
        assert_within(&source, &result, error);
        // Seen from above, a gap or an overlap would change the area.
        let area =
            |all: &Triangles| all.iter().map(|&[a, b, c]| (b - a).cross(c - a).y).sum::<f32>();
        assert!(
            (area(&result) / area(&source) - 1.0).abs() < if most > 0.01 { 1e-4 } else { 0.02 }
        );
    }
    Ok(())
}
