//! The feature `serde`, with a format that names its fields and one that does not.

use crate::garage::models;
use crate::support::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_str, from_value, json, to_value};
use std::fmt::Debug;

fn copies<T: Serialize + DeserializeOwned>(value: &T) -> [T; 2] {
    let (text, bytes) = (serde_json::to_string(value), postcard::to_allocvec(value));
    [from_str(&text.unwrap()).unwrap(), postcard::from_bytes(&bytes.unwrap()).unwrap()]
}

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + Debug>(value: T) {
    copies(&value).iter().for_each(|copy| assert_eq!(format!("{copy:?}"), format!("{value:?}")));
}

fn joints() -> [JointSettings; 5] {
    let (far, spring) = (at(9000.0, 0.0, 0.0), Spring::frequency(3.0, 0.5));
    let path =
        JointPath::through(&[Vec3::ZERO, Vec3::X, Vec3::Z], true).rotation(PathRotation::Roll);
    [
        JointSettings::hinge(far, Vec3::Y).limits(-1.0..=2.0).motor(Motor::position(0.5, spring)),
        JointSettings::distance(far, far + RVec3::X).spring(spring).break_force(10.0),
        JointSettings::path(path, far),
        JointSettings::gear(Vec3::X, Vec3::Y, 2.0).iterations(3, 4),
        JointSettings::pulley([far; 2], [far + RVec3::Y; 2]).local_anchors(Vec3::X, Vec3::Z),
    ]
}

#[test]
fn settings_and_ids_survive_both_formats() -> Outcome {
    let body = dynamic(1.0, 2.0, 3.0).mass(4.0).inertia(Mat3::IDENTITY).user_data(u64::MAX);
    survives(body.locked_axes(LockedAxes::PLANE_XY).angular_velocity(Vec3::Z).asleep(true));
    survives((WorldSettings::default(), small().max_body_pairs(77).gravity(Vec3::X)));
    survives(joints());
    survives(models().map(|model| model.settings));
    survives((CharacterSettings::default().mass(5.0), VehicleInput::default().steer(0.5)));
    survives(RagdollSettings::humanoid(1.8, 75.0)?);
    let skin = [SkinnedVertex::new(1, 0, 0.5)];
    survives(
        SoftBodyMesh::grid(3, 2, 0.5)?
            .with_pins(&[2])?
            .with_skin(&[(Vec3::X, Quat::IDENTITY)], &skin)?,
    );
    survives((SoftBodySettings::default().bend_compliance(Some(0.5)), Fluid::new(RVec3::Y)));
    survives((own().layer(Some(2)), rough(0.5), DebugDrawSettings::default().joints(true)));

    let (world, floor) = floored();
    assert!(copies(&floor).iter().all(|&id| world.contains_body(id)));
    let bits = 1 | 2 << 32 | 3 << 64;
    survives((JointId::from_bits(bits), RagdollId::from_bits(bits), SoftBodyId::from_bits(bits)));
    survives((SubShapeId::from_bits(5), ShapeKind::Part, JointAxis::Y, RagdollMode::Driven));
    Ok(())
}

#[test]
fn every_shape_survives_both_formats_exactly() -> Outcome {
    let mut shapes = Vec::from_iter(every_kind()?.into_iter().map(|(_, shape)| shape));
    shapes.push(assembly(&[(&cube(1.0).with_material(&rough(0.5))?, Vec3::X, own().sensor(true))]));
    shapes.push((0..60).try_fold(ball(1.0), |inner, _| Shape::new_scaled(&inner, Vec3::ONE))?);
    let doubled =
        |inner: Shape, _| Shape::new_compound(&[CompoundChild::new(&inner, Vec3::ZERO); 2]);
    shapes.push((0..18).try_fold(ball(1.0), doubled)?);
    let hash = |shape: &Shape| {
        let mut world = space();
        world.create_body(shape, &BodySettings::new_static()).unwrap();
        world.state_hash()
    };
    for shape in shapes {
        assert!(postcard::to_allocvec(&shape)?.len() < 4000, "{shape:?}");
        assert_eq!(copies(&shape).each_ref().map(hash), [hash(&shape); 2], "{shape:?}");
    }
    Ok(())
}

#[test]
fn what_a_person_writes_takes_the_defaults() -> Outcome {
    let body = r#"{ "motion_type": "Dynamic", "pose": { "position": [0, 2, 0] }, "friction": 1 }"#;
    assert_eq!(
        from_str::<BodySettings>(body)?,
        BodySettings::new_dynamic().position(at(0.0, 2.0, 0.0)).friction(1.0)
    );
    assert_eq!(from_str::<WorldSettings>("{}")?, WorldSettings::default());
    let table: Shape = from_value(json!({ "Compound": [
        { "shape": { "Box": { "half_extent": [1, 0.5, 1] } } },
        { "position": [0, 1, 0], "shape": { "Part": { "shape": "Empty", "settings": { "sensor": true } } } },
    ] }))?;
    assert_eq!(
        table.children().next().unwrap().shape.dimensions(),
        block(1.0, 0.5, 1.0).dimensions()
    );
    assert_eq!(table.mass_properties().mass, 4000.0);
    Ok(())
}

/// With one value replaced.
fn edited<T: Serialize + DeserializeOwned>(
    value: &T,
    path: &str,
    new: Value,
) -> serde_json::Result<T> {
    let mut tree = to_value(value)?;
    *tree.pointer_mut(path).expect(path) = new;
    from_value(tree)
}

#[test]
fn what_breaks_a_rule_is_refused_with_its_field_value_and_rule() -> Outcome {
    let (body, [hinge, ..], [car, ..]) = (BodySettings::new_dynamic(), joints(), models());
    refused(edited(&body, "/friction", json!(-1)), "friction is -1, must be from 0 to 1000");
    refused(edited(&body, "/pose/rotation/3", json!(2)), "within 1% of unit length");
    refused(edited(&body, "/linear_velocity/0", json!(1e30)), "linear_velocity is");
    refused(edited(&body, "/locked_axes", json!(64)), "locked_axes is 64");
    refused(from_str::<BodySettings>(r#"{ "frction": 1 }"#), "unknown field `frction`");
    refused(edited(&small(), "/max_bodies", json!(u32::MAX)), "max_bodies is 4294967295");
    refused(edited(&small(), "/simulation/collision_steps", json!(0)), "collision_steps is 0");
    refused(edited(&hinge, "/options/kind", json!("Fixed")), "limits");
    refused(edited(&hinge, "/options/kind", json!("Path")), "");
    refused(edited(&car.settings, "/differentials/0/left_wheel", json!(9)), "wheel is 9");
    refused(
        edited(&car.settings, "/engine/torque_curve", to_value([[0, 1]; 9])?),
        "points.len() is 9",
    );
    let person = RagdollSettings::humanoid(1.8, 75.0)?;
    refused(edited(&person, "/bones/1/parent/0", json!(1)), "bones[1].parent is 1");
    refused(edited(&SoftBodyMesh::grid(2, 2, 1.0)?, "/triangles/0/0", json!(4)), "triangles is 4");
    refused(edited(&ball(1.0), "/Sphere/radius", json!(0)), "radius is 0");
    refused(edited(&cube_mesh(), "/Cooked/60", json!(255)), "checksum");

    // This format has no limit on recursion of its own.
    let scaled = postcard::to_allocvec(&Shape::new_scaled(&ball(1.0), Vec3::ONE)?)?[0];
    assert!(postcard::from_bytes::<Shape>(&vec![scaled; 1 << 20]).is_err());
    survives(ball(1.0));
    Ok(())
}

#[test]
fn damaged_bytes_are_refused_or_give_what_a_world_takes() -> Outcome {
    type Scene = (Vec<JointSettings>, VehicleSettings, RagdollSettings, SoftBodyMesh, Shape);
    let ([car, ..], mut rng) = (models(), fastrand::Rng::with_seed(1));
    let mut person = RagdollSettings::humanoid(1.8, 75.0)?;
    person.bones.truncate(2);
    let shape = assembly(&[(&cube(1.0), Vec3::X, own().density(Some(5.0)))]);
    let bytes = postcard::to_allocvec::<Scene>(&(
        joints().into(),
        car.settings,
        person,
        SoftBodyMesh::grid(2, 2, 1.0)?,
        shape,
    ))?;
    let mut taken = 0;
    for _ in 0..400 {
        let mut damaged = bytes.clone();
        damaged[rng.usize(..bytes.len())] = rng.u8(..);
        let Ok((_, car, _, cloth, shape)) = postcard::from_bytes::<Scene>(&damaged) else {
            continue;
        };
        let mut world =
            PhysicsWorld::new(small().max_bodies(2).max_contact_constraints(8).max_body_pairs(8))?;
        world.create_vehicle(&cube(1.0), &BodySettings::new_dynamic(), &car)?;
        world.create_soft_body(&cloth, RVec3::ZERO, &SoftBodySettings::default())?;
        world.create_body(&shape, &BodySettings::new_static())?;
        taken += 1;
    }
    assert!((50..350).contains(&taken), "{taken}");
    Ok(())
}
