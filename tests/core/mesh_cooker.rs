//! The mesh cooker, against Jolt's own builder.

use crate::reference::{DEFAULT_EDGE_ANGLE, Model, jolt_mesh_builder, tree_in, with_tree};
use crate::support::*;
use fastrand::Rng;
use std::collections::{BTreeMap, HashSet};

struct Stored {
    /// In steps of the grid.
    corners: [[u64; 3]; 3],
    material: u8,
    active_edges: u8,
}

/// The triangles of a tree by their tags, read as `docs/shape-cooking.md` describes it.
fn stored_triangles(tree: &[u8]) -> BTreeMap<u32, Stored> {
    let word = |at: usize| u32::from_le_bytes(tree[at..at + 4].try_into().unwrap());
    let (mut links, mut triangles) = (vec![word(24)], BTreeMap::new());
    while let Some(link) = links.pop() {
        let (at, count) = ((link & 0x0fff_ffff) as usize * 4, (link >> 28) as usize);
        if count == 0 {
            links.extend((0..4).map(|slot| word(at + 48 + 4 * slot)));
        }
        for number in 0..count % 15 {
            let vertices = at + (word(at) & 0x1fff_ffff) as usize * 4;
            let lane = at + 4 + number / 4 * 16 + number % 4;
            let corners = [0, 4, 8].map(|corner| {
                let vertex = vertices + 8 * usize::from(tree[lane + corner]);
                let [xy, zy] = [word(vertex), word(vertex + 4)].map(u64::from);
                [xy & 0x1f_ffff, xy >> 21 | zy >> 21 << 11, zy & 0x1f_ffff]
            });
            let (tag, flags) =
                (word(at + 4 + 16 * count.div_ceil(4) + 4 * number), tree[lane + 12]);
            let stored = Stored { corners, material: flags & 31, active_edges: flags >> 5 };
            assert!(triangles.insert(tag, stored).is_none(), "triangle {tag} is stored twice");
        }
    }
    triangles
}

/// Cooks a model both ways, and compares the triangles, materials, active edges and ray hits.
/// Returns the size of our tree over Jolt's.
fn compare(model: &Model, angle: f32) -> Outcome<f32> {
    let (Model { vertices, triangles }, rng) = (model, &mut Rng::with_seed(30));
    let materials: Vec<_> = (0..32).map(material).collect();
    let indices: Vec<u8> = triangles.iter().map(|_| rng.u8(..32)).collect();
    let settings = MeshSettings::default().materials(&materials, &indices);
    let settings = settings.keep_triangle_indices(true).active_edge_angle(angle);
    let (mesh, dropped) = Shape::new_mesh_with_settings(vertices, triangles, &settings)?;
    let file = mesh.save_binary_state()?;

    let mut seen = HashSet::new();
    let (kept, repeats): (Vec<u32>, Vec<u32>) = (0..triangles.len() as u32)
        .filter(|number| dropped.indices().binary_search(number).is_err())
        .partition(|&number| {
            let [a, b, c] = triangles[number as usize];
            seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
        });
    assert_eq!(dropped.duplicates(), repeats);
    let jolts_tree = |angle| {
        let kept = kept.iter().map(|&n| (triangles[n as usize], indices[n as usize], n));
        jolt_mesh_builder::build(vertices, kept, angle, true, <[u8]>::to_vec)
    };
    let (tree, ours) = (jolts_tree(angle), stored_triangles(tree_in(&file)));
    assert!(ours.keys().eq(&kept));
    // The bounds, and the grid.
    for at in (0..24).chain(32..56).step_by(4) {
        let float = |tree: &[u8]| f32::from_le_bytes(tree[at..at + 4].try_into().unwrap());
        assert_eq!(float(tree_in(&file)), float(&tree));
    }
    // Jolt compares cosines in `f32`, so an edge very near the threshold may fall on either side.
    let [surely, perhaps] = [2e-4, -2e-4].map(|by| stored_triangles(&jolts_tree(angle + by)));
    for (tag, found) in &ours {
        let (least, most) = (&surely[tag], &perhaps[tag]);
        assert_eq!(found.material, least.material);
        // A fused multiply-add in Jolt can round to the neighbouring step.
        let mut pairs = found.corners.as_flattened().iter().zip(least.corners.as_flattened());
        assert!(pairs.all(|(a, b)| a.abs_diff(*b) <= 1), "the corners of {tag}");
        assert_eq!(least.active_edges & !found.active_edges, 0, "inactive edges of {tag}");
        assert_eq!(found.active_edges & !most.active_edges, 0, "active edges of {tag}");
    }

    let (jolts, mut hits) = (with_tree(&file, &tree)?, 0);
    for _ in 0..500 {
        let path = direction(rng) * 20.0;
        let ray = ray(model.point(rng) - path, 2.0 * path);
        let [found, expected] = [&mesh, &jolts].map(|mesh| mesh.cast_ray(Pose::IDENTITY, &ray));
        let (found, expected) = (found?, expected?);
        assert_eq!(found.is_some(), expected.is_some());
        if let (Some(found), Some(expected)) = (found, expected) {
            // That step is under 0.1 mm here, which a grazing ray magnifies.
            let slope = found.normal.dot(path.normalize()).abs();
            near(40.0 * found.fraction, 40.0 * expected.fraction, 2e-4 / slope);
            let triangle = found.surface.triangle.unwrap() as usize;
            assert_eq!(found.surface.material.unwrap().user_data(), u64::from(indices[triangle]));
            hits += 1;
        }
    }
    assert!(hits > 400, "{hits}");
    Ok(tree_in(&file).len() as f32 / tree.len() as f32)
}

/// Few vertices and many triangles: duplicates, back faces, degenerate ones and crowded edges.
fn tangle(rng: &mut Rng, vertices: u32, triangles: usize) -> Model {
    let triangle = |_| {
        let first = rng.u32(..vertices);
        [first, (first + rng.u32(..9)) % vertices, (first + rng.u32(1..9)) % vertices]
    };
    let triangles = (0..triangles).map(triangle).collect();
    Model { triangles, vertices: (0..vertices).map(|_| in_cube(rng, 10.0)).collect() }
}

#[test]
fn regular_irregular_and_clustered_meshes_match_jolts_and_are_no_larger() -> Outcome {
    for side in [2, 3, 4, 9, 17, 33, 50, 91, 92, 190] {
        let (vertices, triangles) = grid(side, 1.0, |_, _| 3.0);
        let flat = Model { vertices, triangles };
        let rocks = Model::clustered((2 * side * side) as usize);
        for model in [flat, Model::terrain(side, 1.0), Model::irregular(side, 1.0), rocks] {
            let size = compare(&model, DEFAULT_EDGE_ANGLE)?;
            // In a tiny tree, one node more or less is several per cent.
            assert!(size <= 1.05 || side < 17, "{size} at a side of {side}");
        }
    }
    Ok(())
}

#[test]
fn active_edges_match_jolts_at_any_angle_and_on_any_topology() -> Outcome {
    let rng = &mut Rng::with_seed(31);
    for angle in [0.05, 0.5, 1.5, 1.6, 3.1] {
        compare(&Model::irregular(20, 1.0), angle)?;
        compare(&tangle(rng, 12, 200), angle)?;
        compare(&tangle(rng, 500, 3000), angle)?;
    }
    compare(&tangle(rng, 5000, 30_000), DEFAULT_EDGE_ANGLE).map(drop)
}

#[test]
fn a_fan_a_pile_and_far_triangles_match_jolts() -> Outcome {
    const COUNT: u32 = 20_000;
    // One vertex in all triangles.
    let rim = (0..=COUNT).map(|n| Quat::from_rotation_y(n as f32 * 3e-4) * Vec3::X * 50.0);
    let triangles = (1..=COUNT).map(|n| [0, n, n + 1]).collect();
    compare(&Model { vertices: [Vec3::ZERO].into_iter().chain(rim).collect(), triangles }, 0.5)?;
    // All in one place, where no plane can part them.
    let vertices = [Vec3::ZERO, Vec3::Z, Vec3::X].repeat(COUNT as usize);
    let triangles = (0..COUNT).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    compare(&Model { vertices, triangles }, 0.5)?;
    // Far triangles become leaves at the top of the tree.
    let mut model = Model::terrain(140, 0.01);
    for far in [Vec3::X * 100.0, Vec3::Z * -60.0, Vec3::Y * 20.0, Vec3::X * -9.0] {
        let first = model.vertices.len() as u32;
        model.vertices.extend([Vec3::ZERO, Vec3::Z, Vec3::X].map(|corner| far + corner));
        model.triangles.push([first, first + 1, first + 2]);
    }
    compare(&model, 0.5).map(drop)
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn the_bytes_are_the_same_on_any_threads_and_any_cpu() -> Outcome {
    // Made without trigonometry, which differs between platforms.
    let rng = &mut Rng::with_seed(32);
    let (mut vertices, mut triangles) =
        grid(260, 0.7, |_, _| [0.0, -0.0, rng.f32()][rng.u8(..3) as usize]);
    vertices.iter_mut().step_by(3).for_each(|vertex| vertex.x += 0.3 * rng.f32());
    triangles.extend_from_within(..100);
    triangles.extend([[5, 5, 6]; 3]);
    for at in 1..triangles.len() {
        triangles.swap(at, rng.u32(..=at as u32) as usize);
    }
    let cook = || {
        let (mesh, dropped) = Shape::new_mesh(&vertices, &triangles).unwrap();
        (tree_in(&mesh.save_binary_state().unwrap()).to_vec(), dropped)
    };
    let alone = cook();
    for threads in [1, 2, 7] {
        assert!(
            rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(cook) == alone
        );
    }
    // A change to the cooker may change this, but a change of platform or features may not.
    assert_eq!(twox_hash::XxHash3_64::oneshot(&alone.0), 11_841_438_546_546_254_177);
    Ok(())
}
