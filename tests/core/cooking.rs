//! Saving shapes, and restoring them from good bytes and bad.

use crate::support::*;
use BinaryStateError::*;
use fastrand::Rng;
use twox_hash::XxHash3_64;

const HEAD: usize = 48;

/// A changed copy with the right length and checksum, as anyone can make.
pub fn resealed(file: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut file = file.to_vec();
    change(&mut file);
    let length = (file.len() - HEAD) as u64;
    file[24..32].copy_from_slice(&length.to_le_bytes());
    let checksum = XxHash3_64::oneshot(&file[16..]);
    file[8..16].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// A file with this payload.
fn crafted(words: &[u32]) -> Vec<u8> {
    resealed(&ball(1.0).save_binary_state().unwrap()[..HEAD], |file| {
        file.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    })
}

fn cause(bytes: &[u8]) -> BinaryStateError {
    match Shape::restore_binary_state(bytes) {
        Err(ShapeError::BinaryState(cause)) => cause,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_alike(found: &Shape, expected: &Shape) {
    assert_eq!(found.kind(), expected.kind());
    near(found.bounds().min, expected.bounds().min, 1e-5);
    near(found.bounds().max, expected.bounds().max, 1e-5);
    near(found.mass_properties().inertia, expected.mass_properties().inertia, 1e-2);
    let rng = &mut Rng::with_seed(32);
    for point in (0..200).map(|_| in_cube(rng, 1.5)) {
        let [found, expected] =
            [found, expected].map(|shape| from_above(shape, point.x, point.z, 3.0));
        assert_eq!(
            found.as_ref().map(|hit| &hit.surface),
            expected.as_ref().map(|hit| &hit.surface)
        );
        found
            .zip(expected)
            .inspect(|(found, expected)| near(found.distance, expected.distance, 1e-4));
    }
}

#[test]
fn every_kind_comes_back_equal_and_equal_shapes_give_equal_bytes() -> Outcome {
    for ((name, shape), (_, twin)) in every_kind()?.into_iter().zip(every_kind()?) {
        let bytes = shape.save_binary_state()?;
        let restored = Shape::restore_binary_state(&bytes)?;
        assert_alike(&restored, &shape);
        assert!(restored.triangles().eq(shape.triangles()), "{name}");
        assert!(
            restored.save_binary_state()? == bytes && twin.save_binary_state()? == bytes,
            "{name}"
        );
        // A file in an archive need not be aligned.
        assert_alike(&Shape::restore_binary_state(&[&[0], &bytes[..]].concat()[1..])?, &shape);
    }
    Ok(())
}

#[test]
fn the_golden_file_of_every_kind_loads_in_this_build() -> Outcome {
    for (name, shape) in every_kind()? {
        println!("{name}");
        let bytes = golden(&format!("{name}.shape"), || Ok(shape.save_binary_state()?))?;
        let restored = Shape::restore_binary_state(&bytes)?;
        assert_alike(&restored, &shape);
        assert!(restored.save_binary_state()?[HEAD..] == bytes[HEAD..]);
    }
    Ok(())
}

#[test]
fn what_is_shared_is_saved_once_and_shared_again() -> Outcome {
    let (mesh, long) = (flat_mesh(32, 1.0), PhysicsMaterial::with_name(1, &"x".repeat(1000))?);
    let parts = [
        mesh.clone(),
        mesh.clone(),
        ball(1.0).with_material(&long)?,
        cube(1.0).with_material(&long)?,
    ];
    let bytes =
        Shape::new_compound(&parts.each_ref().map(|part| CompoundChild::new(part, Vec3::X)))?
            .save_binary_state()?;
    assert!(bytes.len() < mesh.save_binary_state()?.len() + 1500);
    let restored = Shape::restore_binary_state(&bytes)?;
    let children: Vec<_> = restored.children().map(|child| child.shape).collect();
    assert!(children[0].is_same(children[1]));
    assert!(std::ptr::eq(children[2].materials()[0].name(), children[3].materials()[0].name()));
    Ok(())
}

#[test]
fn the_head_names_the_build_without_binding_the_file_to_it() -> Outcome {
    let bytes = ball(1.0).save_binary_state()?;
    assert_eq!((&bytes[..8], &bytes[32..35]), (&b"FJSHAPE\0"[..], &[5, 6, 0][..]));
    let features =
        [cfg!(feature = "double-precision"), cfg!(feature = "cross-platform-deterministic")];
    assert_eq!(bytes[40..42], features.map(u8::from));
    assert_eq!(resealed(&bytes, |_| {}), bytes);
    let foreign = resealed(&bytes, |file| file[32..42].iter_mut().for_each(|byte| *byte ^= 1));
    assert_alike(&Shape::restore_binary_state(&foreign)?, &ball(1.0));
    Ok(())
}

#[test]
fn each_kind_of_damage_has_its_error() -> Outcome {
    let bytes = cube_mesh().save_binary_state()?;
    assert_eq!(cause(b"v 0 0 0\nv 1 0 0\n"), NotBinaryState);
    assert_eq!(cause(&empty_world().snapshot().to_bytes()), NotBinaryState);
    assert_eq!(cause(&resealed(&bytes, |file| file[16] += 1)), OtherBuild);
    assert_eq!(cause(&resealed(&bytes, |file| file[20..24].reverse())), OtherBuild);
    (0..bytes.len()).for_each(|length| assert_eq!(cause(&bytes[..length]), Truncated));
    for at in (8..16).chain(32..bytes.len()) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        assert_eq!(cause(&damaged), Corrupt);
    }
    assert!(matches!(cause(&[&bytes[..], b"\r\n"].concat()), Malformed(_)));
    assert!(matches!(cause(&resealed(&bytes, |file| file.push(0))), Malformed(_)));
    Ok(())
}

/// A record is its kind, its children, its materials and its body, each list with its length first.
#[test]
fn a_crafted_record_is_refused_by_number_and_cause() {
    let (one, most) = (1f32.to_bits(), u32::MAX);
    let sphere = [1, 0, 0, 4, one];
    let scaled = |child: u32| [15, 1, child, 0, 12, one, one, one];
    assert_eq!(
        Shape::restore_binary_state(&crafted(&[&[2], &sphere[..], &scaled(0)].concat()))
            .unwrap()
            .kind(),
        ShapeKind::Scaled
    );
    let negative = cause(&crafted(&[1, 1, 0, 0, 4, (-1f32).to_bits()]));
    assert_eq!(
        negative,
        Malformed("record 0 (sphere): radius is -1, must be above 0 and at most 2000 m".into())
    );

    let endless = (0..200_000).flat_map(scaled);
    for (words, text) in [
        (vec![0], "the root"),
        (vec![most], "record 0"),
        (vec![1, 999, 0, 0, 0], "the kind is 999"),
        (vec![1, 11, 0, 0, most], "the size of the body is 4294967295"),
        (vec![1, 13, 1 << 20], "the size of children"),
        ([&[1], &scaled(0)[..]].concat(), "record 0 (scaled shape): a child is 0"),
        ([&[2], &sphere[..], &sphere].concat(), "record 0 (sphere): nothing uses it"),
        ([&[2], &sphere[..], &[1, 0, 1, 0, 4, one]].concat(), "must be a material's record"),
        (
            [200_001].into_iter().chain(sphere).chain(endless).collect(),
            "record 65 (scaled shape): the depth",
        ),
    ] {
        let Rejected(found) = cause(&crafted(&words)) else { panic!("{text}") };
        assert!(found.contains(text), "`{found}` lacks `{text}`");
    }
}

/// Each is 2³² more than the truth, so a reader that kept 32 bits of it would load the file.
#[test]
fn a_length_above_32_bits_is_refused_on_every_target() -> Outcome {
    let (shape, world) = (cube_mesh().save_binary_state()?, empty_world().snapshot().to_bytes());
    let longer_payload = |file: &[u8]| {
        let mut file = file.to_vec();
        file[24 + 4] = 1;
        let checksum = XxHash3_64::oneshot(&file[16..]);
        file[8..16].copy_from_slice(&checksum.to_le_bytes());
        file
    };
    assert_eq!(cause(&longer_payload(&shape)), Truncated);
    assert_eq!(Snapshot::from_bytes(&longer_payload(&world)).unwrap_err(), Truncated);

    // These lists are empty, and their items take four bytes.
    let longer_list = |file: &[u8], at: usize| {
        assert_eq!(file[HEAD + at..][..4], [0; 4]);
        resealed(file, |file| file[HEAD + at..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes()))
    };
    let text = "the size of user_data is 4294967296";
    refused(Shape::restore_binary_state(&longer_list(&shape, 24)), text);
    let text = "the size of the bodies' shapes is 4294967296";
    refused(Snapshot::from_bytes(&longer_list(&world, 4)), text);
    Ok(())
}

#[test]
fn any_one_changed_byte_gives_an_error_or_a_shape_that_works() -> Outcome {
    let (rng, probe, mut world) = (&mut Rng::with_seed(33), cube(0.4), empty_world());
    let (clean, mut loaded) = (world.snapshot(), 0);
    for (_, shape) in every_kind()? {
        let bytes = shape.save_binary_state()?;
        for at in (HEAD..bytes.len()).flat_map(|at| [at; 2]) {
            let changed = resealed(&bytes, |file| file[at] ^= rng.u8(1..));
            let Ok(shape) = Shape::restore_binary_state(&changed) else {
                assert!(matches!(cause(&changed), Malformed(_) | Rejected(_)));
                continue;
            };
            loaded += 1;
            Shape::restore_binary_state(&shape.save_binary_state()?)?;
            world.restore(&clean)?;
            world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
            let cast = ShapeCast::new(&probe, RVec3::Y * 3.0, Vec3::NEG_Y * 6.0);
            let hits = [
                world.cast_shape_all(&cast, &ANY)?,
                world.cast_ray_all(&ray(Vec3::Y * 3.0, cast.direction), &ANY)?,
            ];
            assert!(
                hits.iter()
                    .flatten()
                    .all(|hit| hit.normal.is_normalized() && hit.point.is_finite())
            );
            world.create_body(&probe, &dynamic(0.1, 0.3, 0.0))?;
            run(&mut world, 1);
            assert_all_finite(&world);
        }
    }
    assert!(loaded > 1000, "{loaded}");
    Ok(())
}

#[test]
fn a_mesh_tree_with_a_cycle_a_shared_part_or_a_missing_vertex_is_refused() -> Outcome {
    const BODY_LENGTH: usize = HEAD + 16;
    const TREE_LENGTH: usize = BODY_LENGTH + 12;
    const ROOT: usize = TREE_LENGTH + 4 + 24;
    const LINKS: usize = TREE_LENGTH + 4 + 56 + 48;
    let bytes = flat_mesh(30, 1.0).save_binary_state()?;
    let restored =
        |change: &dyn Fn(&mut Vec<u8>)| Shape::restore_binary_state(&resealed(&bytes, change));
    for source in [ROOT, LINKS + 4] {
        let relinked = restored(&|file| file.copy_within(source..source + 4, LINKS));
        refused(relinked, "record 0 (mesh): a link of node 0");
    }
    let one_vertex_short = restored(&|file| {
        file.truncate(file.len() - 8);
        for at in [BODY_LENGTH, TREE_LENGTH] {
            let length = (file.len() - at - 4) as u32;
            file[at..at + 4].copy_from_slice(&length.to_le_bytes());
        }
    });
    refused(one_vertex_short, "a leaf whose corners all name vertices");
    Ok(())
}
