//! How many hulls a model gets, and what they leave free.

use crate::solids::*;
use crate::*;

/// Checks that the hulls hold the whole surface.
#[track_caller]
fn decompose_with(model: &[[Vec3; 3]], options: CookOptions) -> Result<Cooked> {
    let cooked = cook_triangles(model, &options.shape(ShapeType::Decomposition))?;
    let skin: Triangles = cooked.shape.triangles().collect();
    for point in points_on(model, 60) {
        assert!(holds(&cooked, point)? || distance(point, &skin) < 0.004, "no hull holds {point}");
    }
    Ok(cooked)
}

/// Half the default resolution keeps the tests quick.
#[track_caller]
fn decompose(model: &[[Vec3; 3]]) -> Result<Cooked> {
    decompose_with(model, options().resolution(32))
}

fn holds(cooked: &Cooked, point: Vec3) -> Result<bool> {
    Ok(!cooked.shape.collide_point(point)?.is_empty())
}

/// The one closed surface around the `filled` cells between `borders`.
fn carved(borders: [&[f32]; 3], filled: impl Fn([usize; 3]) -> bool) -> Triangles {
    let [columns, layers, rows] = borders.map(|borders| borders.len() - 1);
    let cells = (0..columns * layers * rows)
        .map(|at| [at % columns, at / columns % layers, at / columns / layers]);
    let mut triangles = Triangles::new();
    for cell in cells.filter(|&cell| filled(cell)) {
        let [min, max] = [0, 1].map(|by| [0, 1, 2].map(|axis| borders[axis][cell[axis] + by]));
        for (side, pair) in block(min, max).chunks(2).enumerate() {
            let (axis, mut next) = (side / 2, cell);
            next[axis] = (cell[axis] + 2 * (side % 2)).wrapping_sub(1);
            if next[axis] >= borders[axis].len() - 1 || !filled(next) {
                triangles.extend(pair);
            }
        }
    }
    triangles
}

fn without_base(mut model: Triangles) -> Triangles {
    model.retain(|corners| corners.iter().any(|corner| corner.y > 0.0));
    model
}

#[test]
fn a_convex_model_is_one_hull() -> Result {
    let cone = lathe(&[[0.0, 0.0], [1.0, 0.0], [0.0, 3.0]], 20);
    let halves = [block([0.0; 3], [1.2, 1.0, 1.0]), block([0.8, 0.0, 0.0], [2.0, 1.0, 1.0])];
    let mut flawed = ball(1.0, 12);
    flawed.drain(300..302);
    for model in [ball(1.0, 10), flawed, miswound(&moved(&cone, turn)), halves.concat()] {
        let report = decompose(&model)?.report;
        assert_eq!((report.parts, report.warnings), (1, vec![]));
    }
    Ok(())
}

#[test]
fn a_table_is_five_boxes_however_it_was_modelled() -> Result {
    let boxes = |leg_height| {
        let leg = |[x, z]: [f32; 2]| block([x, 0.0, z], [x + 0.15, leg_height, z + 0.15]);
        let legs = [[0.1, 0.1], [1.35, 0.1], [0.1, 0.65], [1.35, 0.65]].map(leg);
        [legs.concat(), block([0.0, 0.7, 0.0], [1.6, 0.8, 0.9])].concat()
    };
    let borders: [&[f32]; 3] =
        [&[0., 0.1, 0.25, 1.35, 1.5, 1.6], &[0., 0.7, 0.8], &[0., 0.1, 0.25, 0.65, 0.8, 0.9]];
    let welded = carved(borders, |[x, y, z]| y == 1 || (x % 2 == 1 && z % 2 == 1));
    let inside_out = welded.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let models = [boxes(0.7), without_base(welded.clone()), moved(&welded, turn), inside_out];
    for (number, model) in models.iter().enumerate() {
        let Cooked { shape, report, .. } = decompose(model)?;
        let volume = 1.6 * 0.1 * 0.9 + 4.0 * 0.15 * 0.15 * 0.7;
        assert_eq!(report.parts, 5, "table {number}");
        assert!((shape.volume() / volume - 1.0).abs() < 1e-3, "table {number}: {}", shape.volume());
    }
    assert_eq!(decompose_with(&miswound(&boxes(0.75)), options())?.report.parts, 5);
    Ok(())
}

#[test]
fn a_crate_with_battens_and_a_barrel_with_rims_are_at_most_16_solid_hulls() -> Result {
    let borders = [0.0, 0.05, 0.12, 0.88, 0.95, 1.0];
    let battened = carved([&borders; 3], |cell| {
        cell.iter().filter(|&&at| at == 2).count() < 2 || cell.iter().all(|at| (1..4).contains(at))
    });
    let outline = [
        [0., 0.05],
        [0.3, 0.05],
        [0.3, 0.],
        [0.35, 0.],
        [0.45, 0.5],
        [0.35, 1.],
        [0.3, 1.],
        [0.3, 0.93],
        [0., 0.93],
    ];
    for (model, middle, resolution) in
        [(battened, Vec3::splat(0.5), 64), (lathe(&outline, 8), Vec3::Y * 0.5, 32)]
    {
        let cooked = decompose_with(&model, options().resolution(resolution))?;
        assert!(cooked.report.parts <= 16 && holds(&cooked, middle)?, "{:?}", cooked.report);
    }
    Ok(())
}

#[test]
fn hollows_stay_free() -> Result {
    let walls = [0.0, 0.05, 0.95, 1.0];
    let bin = carved([&walls, &[0.0, 0.05, 0.8], &walls], |cell| cell != [1; 3]);
    let cooked = decompose(&moved(&bin, turn))?;
    assert!(cooked.report.parts == 5 && !holds(&cooked, turn(Vec3::splat(0.06)))?);

    // A thick pipe, and one that is a single sheet and stands on one of its holes.
    let thick = [[0.4, 0.0], [0.5, 0.0], [0.5, 1.0], [0.4, 1.0], [0.4, 0.0]];
    for outline in [&thick[..], &thick[3..]] {
        let cooked = decompose(&lathe(outline, 12))?;
        assert!(cooked.report.parts <= 12);
        for [x, z] in [[0.0, 0.0], [0.3, 0.0], [-0.2, 0.2], [0.0, -0.3]] {
            assert_eq!(height_at(&cooked.shape, x, z), None);
        }
    }

    // A hall of single sheets has room inside, however small its door.
    let sides = [0.0, 0.4, 0.6, 1.0];
    let mut hall = carved([&sides, &[0.0, 0.25, 1.0], &[0.0, 1.0]], |_| true);
    hall.retain(|corners| {
        !corners.iter().all(|at| at.z == 0.0 && at.y < 0.3 && (0.3..0.7).contains(&at.x))
    });
    assert!(!holds(&decompose(&hall)?, Vec3::splat(0.5))?);

    // A flat frame has no volume to go by.
    let mut frame = grid(3, 3, |x, z| Vec3::new(x as f32, 0.0, z as f32));
    frame.drain(8..10);
    let cooked = decompose(&frame)?;
    assert!(cooked.report.parts == 4 && height_at(&cooked.shape, 1.5, 1.5).is_none());
    Ok(())
}

#[test]
fn an_open_model_gets_a_warning_about_its_mass() -> Result {
    let no_bottom = without_base(block([0.0; 3], [1.0; 3]));
    let Cooked { shape, report, .. } = decompose(&no_bottom)?;
    assert!(report.parts == 1 && (shape.volume() - 1.0).abs() < 1e-3);
    assert!(report.warnings[0].contains("open underneath") && report.warnings[0].contains("mass"));

    let no_lid = decompose(&moved(&no_bottom, |at| -at))?;
    assert!(no_lid.report.parts == 5 && !holds(&no_lid, Vec3::splat(-0.5))?);
    assert!(no_lid.report.warnings[0].contains("thin walls"), "{:?}", no_lid.report);
    Ok(())
}

#[test]
fn more_islands_than_hulls_are_merged_with_their_neighbours() -> Result {
    let post = |at: u8| {
        let [x, z] = [at % 6, at / 6].map(f32::from);
        block([x, 0.0, z], [x + 0.3, 1.0, z + 0.3])
    };
    let posts: Triangles = (0..36).flat_map(post).collect();
    assert_eq!(decompose_with(&posts, options().resolution(32).max_hulls(6))?.report.parts, 6);
    Ok(())
}
