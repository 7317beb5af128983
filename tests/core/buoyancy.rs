//! What each kind of shape displaces, against a count of the points inside it.

use crate::support::*;
use fastrand::Rng;

/// Points spread evenly through a shape, once for each part that holds them, and the volume of each.
fn fill(shape: &Shape, rng: &mut Rng) -> Outcome<(Vec<Vec3>, f32)> {
    const SIDE: u32 = 32;
    let (min, mut inside) = (shape.bounds().min, Vec::new());
    let cell = (shape.bounds().max - min) / SIDE as f32;
    // One at random in each cell of a grid.
    for number in 0..SIDE.pow(3) {
        let corner = [1, SIDE, SIDE * SIDE].map(|stride| (number / stride % SIDE) as f32);
        let point = min + cell * (Vec3::from(corner) + in_cube(rng, 0.5) + 0.5);
        inside.extend(shape.collide_point(point)?.iter().map(|_| point));
    }
    Ok((inside, cell.element_product()))
}

#[test]
fn every_solid_is_lifted_by_the_volume_that_it_displaces() -> Outcome {
    let cone = Shape::new_tapered_cylinder(0.8, 0.0, 0.5)?;
    let (pear, drum) = (Shape::new_tapered_capsule(0.4, 0.6, 0.1)?, Shape::new_cylinder(0.1, 0.8)?);
    let mixed = Shape::new_compound(&[
        CompoundChild::new(&cone, v(-0.5, 0.0, 0.0)),
        CompoundChild::new(&ball(0.4), v(0.5, 0.2, 0.0)),
    ])?;
    let mut shapes = solids()?;
    shapes.extend([
        ("mirrored cone", Shape::new_scaled(&cone, v(1.5, -0.7, 1.5))?),
        ("mirrored pear", Shape::new_scaled(&pear, Vec3::splat(-1.2))?),
        ("stretched drum", Shape::new_scaled(&drum, v(-0.5, 6.0, 0.5))?),
        ("mirrored compound", Shape::new_scaled(&mixed, v(-1.0, 1.0, 1.0))?),
        ("cone", cone),
        ("drum", drum),
        ("mixed", mixed),
    ]);
    let (rng, mut world) = (&mut Rng::with_seed(41), empty_world());
    for (name, shape) in shapes {
        println!("{name}");
        let (points, each) = fill(&shape, rng)?;
        near(each * points.len() as f32 / shape.volume(), 1.0, 0.01);
        // A tapered capsule must turn as if its centre of mass were where it truly is.
        let pivot = match name {
            "tapered_capsule" | "mirrored pear" => {
                points.iter().sum::<Vec3>() / points.len() as f32
            }
            _ => shape.center_of_mass(),
        };
        // The count is good to a few thousandths of this.
        let size = shape.bounds().max.distance(shape.bounds().min);
        for round in 0..16 {
            let upright = [Quat::IDENTITY, Quat::from_xyzw(0.5, 0.5, 0.5, 0.5)];
            let rotation = upright.get(round / 2).copied().unwrap_or_else(|| turn(rng));
            let level = if round == 15 { 5.0 } else { between(rng, -0.6, 0.6) };
            let up = rotation.inverse() * Vec3::Y;
            let wet = points.iter().filter(|point| point.dot(up) < level);
            let (count, sum) =
                wet.fold((0.0, Vec3::ZERO), |(n, sum), p| (n + 1.0, sum + *p - pivot));
            let (share, lever) = (count / points.len() as f32, sum / points.len() as f32);

            let mass = 1000.0 * shape.volume();
            let start = dynamic(0.0, 0.0, 0.0).mass(mass).inertia(Mat3::IDENTITY * mass);
            let id = world.create_body(&shape, &start.rotation(rotation))?;
            let mut body = world.body_mut(id)?;
            near(body.apply_buoyancy(DT, &Fluid::new(at(0.0, level, 0.0)))?, share, 0.01);
            near(body.linear_velocity() / (G * DT), Vec3::Y * share, 0.01);
            near(
                body.angular_velocity() / (G * DT),
                (rotation * lever).cross(Vec3::Y),
                0.003 * size,
            );
            world.remove_body(id)?;
        }
    }
    Ok(())
}

#[test]
fn a_log_and_a_cone_displace_what_their_closed_forms_say() -> Outcome {
    let (log, cone) = (Shape::new_cylinder(2.0, 0.5)?, Shape::new_tapered_cylinder(1.0, 0.5, 0.0)?);
    let (mut world, lying) = (empty_world(), Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let log = world.create_body(&log, &dynamic(0.0, 0.5, 0.0).rotation(lying))?;
    let cone = world.create_body(&cone, &dynamic(9.0, 1.0, 0.0))?;
    for level in (1..20u8).map(|step| f32::from(step) / 20.0) {
        let water = Fluid::new(at(0.0, level, 0.0));
        let angle = 2.0 * (1.0 - 2.0 * level).acos();
        let segment = (angle - angle.sin()) / std::f32::consts::TAU;
        near(world.body_mut(log)?.apply_buoyancy(DT, &water)?, segment, 1e-4);
        near(world.body_mut(cone)?.apply_buoyancy(DT, &water)?, (level / 2.0).powi(3), 1e-5);
    }
    Ok(())
}
