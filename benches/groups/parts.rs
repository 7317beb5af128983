//! What parts and the grips of materials cost, where they are used and where they are not.

use super::{Outcome, placed, race, ratio, steps, timed, world_with};
use ferrojolt::PartSettings;
use ferrojolt::prelude::{math::*, *};

/// 1,000 crates that stay awake on a height field with stripes of two materials.
fn yard(materials: &[PhysicsMaterial], shapes: [&Shape; 2]) -> Outcome<PhysicsWorld> {
    let cells: Vec<u8> = (0..63 * 63).map(|cell| (cell % 63 / 8 % 2) as u8).collect();
    let settings = HeightFieldSettings::default().materials(materials, &cells);
    let mut world = world_with(0)?;
    let field = Shape::new_height_field(64, &[0.0; 64 * 64], &settings)?;
    world.create_body(&field, &BodySettings::new_static())?;
    for number in 0..1000u16 {
        let [x, z] = [number % 32, number / 32].map(|at| 2.0 + 1.7 * f32::from(at));
        let settings = placed(MotionType::Dynamic, Vec3::new(x, 0.5, z));
        world.create_body(shapes[usize::from(number > 0)], &settings)?;
    }
    steps(&mut world, 30).map(|()| world)
}

/// The first crate detects all and ignores the second, and a cloth that reports its contacts sleeps beside them.
fn with_one_of_each(mut world: PhysicsWorld) -> Outcome<PhysicsWorld> {
    let crates = Vec::from_iter(world.body_ids().skip(1).take(2));
    world.body_mut(crates[0])?.set_detect_all(true)?;
    world.body_mut(crates[0])?.set_contact_hook(true)?;
    world.set_pair_ignored(crates[0], crates[1], true)?;
    let reporting = SoftBodySettings::default().report_contacts(true);
    world.create_soft_body(
        &SoftBodyMesh::grid(2, 2, 1.0)?,
        RVec3::new(60.0, 0.1, 60.0),
        &reporting,
    )?;
    steps(&mut world, 120).map(|()| world)
}

pub fn parts() -> Outcome {
    let plain = [PhysicsMaterial::new(0)?, PhysicsMaterial::new(1)?];
    let gripping = [plain[0].with_friction(0.1)?, plain[1].with_friction(0.9)?];
    let cube = Shape::new_box(Vec3::splat(0.5))?;
    let own = PartSettings::default().friction(Some(0.5));
    let (part, loud) =
        (Shape::new_part(&cube, &own)?, Shape::new_part(&cube, &own.report_contacts(true))?);
    let mut worlds = [
        with_one_of_each(yard(&plain, [&loud, &cube])?)?,
        yard(&plain, [&cube; 2])?,
        yard(&plain, [&part, &cube])?,
        yard(&plain, [&part; 2])?,
        yard(&plain, [&loud; 2])?,
        yard(&gripping, [&cube; 2])?,
    ];
    let [each, none, one, all, reporting, striped] = &mut worlds;
    let times = race([
        ("100 steps of 1,000 crates on a height field", &mut || timed(|| steps(none, 100))),
        ("one is a part", &mut || timed(|| steps(one, 100))),
        ("one has every feature", &mut || timed(|| steps(each, 100))),
        ("all are parts", &mut || timed(|| steps(all, 100))),
        ("all are parts that report", &mut || timed(|| steps(reporting, 100))),
        ("the field has two frictions", &mut || timed(|| steps(striped, 100))),
    ])?;
    let names =
        ["one part", "one with every feature", "all parts", "all reporting", "two frictions"];
    names.iter().zip(&times[1..]).for_each(|(name, time)| ratio(name, time / times[0]));
    Ok(())
}
