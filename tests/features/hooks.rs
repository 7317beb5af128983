//! The hooks of characters and wheels.

use crate::garage::*;
use crate::support::*;
use ferrojolt::PendingCharacterContact;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

fn floor_and_character() -> Outcome<(PhysicsWorld, BodyId)> {
    let ((mut world, _), shape) = (floored(), Shape::new_standing_capsule(1.8, 0.3)?);
    let id = world.create_character(
        &shape,
        &kinematic(0.0, 0.02, 0.0),
        &CharacterSettings::default(),
    )?;
    world.character_mut(id)?.update(DT, Vec3::ZERO)?;
    Ok((world, id))
}

fn walk(
    world: &mut PhysicsWorld,
    id: BodyId,
    velocity: Vec3,
    hook: impl Fn(&mut PendingCharacterContact),
) -> Outcome {
    for _ in 0..90 {
        run(world, 1);
        world.character_mut(id)?.update_with_hook(DT, velocity, &hook)?;
    }
    Ok(())
}

#[test]
fn a_character_jumps_up_through_a_ledge_and_lands_on_it() -> Outcome {
    let slab =
        Shape::new_rotated_translated(&block(2.0, 0.05, 2.0), Vec3::Y * -0.05, Quat::IDENTITY)?;
    for ledge in [slab, flat_mesh(8, 0.5)] {
        let (mut world, id) = floor_and_character()?;
        world.create_body(&ledge, &fixed(0.1, 2.0, 0.2).user_data(1))?;
        assert!(world.character_mut(id)?.jump(7.0)?);
        walk(&mut world, id, Vec3::ZERO, |pending| {
            if pending.user_data() == 1 && (pending.contact().normal.y < 0.7 || pending.gap() < 0.0)
            {
                pending.reject();
            }
        })?;
        near(place(&world, id), v(0.0, 2.02, 0.0), 0.005);
        assert!(world.character(id)?.is_on_ground());
    }
    Ok(())
}

#[test]
fn a_character_walks_through_one_material_of_a_mesh_and_not_the_next() -> Outcome {
    let corners = [1.0, 3.0].map(|x| [v(x, -1.0, -9.0), v(x, -1.0, 9.0), v(x, 9.0, 0.0)]);
    let materials = [material(1), material(2)];
    let settings = MeshSettings::default().materials(&materials, &[0, 1]);
    let (walls, _) =
        Shape::new_mesh_with_settings(corners.as_flattened(), &[[0, 1, 2], [3, 4, 5]], &settings)?;
    let (mut world, id) = floor_and_character()?;
    world.create_body(&walls, &BodySettings::new_static())?;
    let curtain = |pending: &mut PendingCharacterContact| {
        if pending.surface().material == Some(material(1)) {
            pending.reject();
        }
    };
    world.character_mut(id)?.move_and_slide_with_hook(1.0, Vec3::X * 5.0, curtain)?;
    near(place(&world, id), v(2.68, 0.02, 0.0), 0.005);
    Ok(())
}

#[test]
#[cfg_attr(panic = "abort", ignore = "needs unwinding")]
fn a_hook_keeps_a_character_from_pushing_and_its_panic_resumes() -> Outcome {
    for pushes in [true, false] {
        let (mut world, id) = floor_and_character()?;
        let load = world.create_body(&cube(0.5), &dynamic(1.5, 0.5, 0.0).mass(10.0))?;
        walk(&mut world, id, Vec3::X * 2.0, |pending| {
            if !pushes {
                pending.do_not_push();
            }
        })?;
        assert_eq!(place(&world, load).x > 1.52, pushes);
        assert!(place(&world, load).x - place(&world, id).x > 0.79);

        let (before, mut character) = (place(&world, id), world.character_mut(id)?);
        let failing = || character.update_with_hook(DT, Vec3::Z, |_| panic!("of the hook"));
        assert!(catch_unwind(AssertUnwindSafe(failing)).is_err());
        assert_eq!(place(&world, id), before);
    }
    Ok(())
}

#[test]
fn a_hook_scales_the_grip_of_each_wheel_along_and_across() -> Outcome {
    let [model, ..] = models();
    let slowing = |way: Vec3, along: f32, across: f32, on_ground: bool| -> Outcome<f32> {
        let mut rig = Rig::on_road(&model, 60, 0.1);
        rig.world.body_mut(if on_ground { rig.ground } else { rig.id })?.set_contact_hook(true)?;
        rig.world.body_mut(rig.id)?.set_linear_damping(0.0)?;
        rig.world.body_mut(rig.id)?.set_linear_velocity(way * 10.0)?;
        let (id, seen) = (rig.id, AtomicU32::new(0));
        for _ in 0..60 {
            rig.world.step_with_hook(DT, |pending| {
                let (vehicle, wheel) = pending.wheel().unwrap();
                assert_eq!(vehicle, id);
                seen.fetch_or(1 << wheel, Ordering::Relaxed);
                refused(pending.set_wheel_grip(f32::NAN, 1.0), "a wheel's grip is NaN");
                pending.set_wheel_grip(along, across).unwrap();
            })?;
        }
        assert_eq!(seen.into_inner(), 0b1111);
        Ok(10.0 - rig.velocity().dot(way))
    };
    // Locked wheels skid with a friction of 1, against the road's 0.1.
    let full = 0.1f32.sqrt() * G;
    near(slowing(Vec3::Z, 1.0, 0.5, false)?, full, 0.05 * full);
    near(slowing(Vec3::Z, 0.5, 1.0, true)?, 0.5 * full, 0.05 * full);
    near(slowing(Vec3::X, 0.5, 1.0, true)?, full, 0.05 * full);
    near(slowing(Vec3::X, 1.0, 0.25, false)?, 0.25 * full, 0.05 * full);
    Ok(())
}
