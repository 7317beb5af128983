//! Names as tools write them, and patterns.

use crate::gltf::Gltf;
use crate::shapes::leaves;
use crate::*;
use ferrojolt_cli::Became;
use serde_json::{Value, json};

/// A letter for each object: `m`esh, `h`ull, `b`ox, or `-` for nothing.
fn fates(cooked: &Cooked) -> String {
    let letter = |object: &ferrojolt_cli::Object| match object.became {
        Became::Nothing => '-',
        Became::Mesh => 'm',
        Became::Hull => 'h',
        Became::Box => 'b',
        _ => '?',
    };
    cooked.report.objects.iter().map(letter).collect()
}

fn boxes(names: &[&str]) -> String {
    names
        .iter()
        .zip(0u8..)
        .map(|(name, x)| obj_box(name, [2.0 * f32::from(x), 0.0, 0.0], [1.0; 3]))
        .collect()
}

fn tree(nodes: Value, options: &CookOptions) -> Result<Cooked> {
    cook_with("a.glb", Gltf::cube().with("scenes", json!([])).with("nodes", nodes).glb(), options)
}

#[test]
fn a_word_that_happens_to_be_in_a_name_marks_nothing() -> Result {
    for name in [
        "Stone_Col_01",
        "stone_col_01",
        "STONE_COL_A",
        "Stone_Col",
        "Stone_Col2",
        "Stone_col2",
        "Stone-Col-01",
        "Stone-Col_01",
        "Stone_Col_01_Cube.001",
        "Stone_Col_Cylinder",
        "Col_01",
        "Wall-collar",
        "Pipe_rigid",
        "Wall-occ",
        "Navmesh",
        "Clod1",
        "Explode1",
        "Lodge_1",
        "Old_navmesh_sign",
    ] {
        assert_eq!(fates(&cook("a.obj", boxes(&["Floor", name]))?), "mm", "{name}");
    }
    Ok(())
}

#[test]
fn marks_are_found_in_joined_names_and_the_report_says_who_removed_what() -> Result {
    for (names, expected, culprit) in [
        (&["Wall_Cube.001", "Wall-colonly_Cube.002"][..], "-m", 1),
        (&["Wall_Mesh", "Wall-col.001_WallMesh"], "-m", 1),
        (&["Wall", "Wall_col_Plane.003"], "-m", 1),
        (&["Rock", "Rock_Col"], "-m", 1),
        (&["Rock", "Rock_convcolonly_Hull_2", "Crate-rigid"], "-hh", 1),
        (&["Floor", "Walk-navmesh_Plane"], "m-", 1),
        (&["Floor", "Blocker-occonly.001"], "m-", 1),
        (&["Wall_Cube", "UCX_Wall_01_Cube.002", "Wall_Top_Cube.001"], "-hm", 1),
        (&["Wall_Bricks", "UBX_Wall_Hull", "Floor_Tiles"], "-bm", 1),
        (&["Rock_LOD0", "UCX_Rock"], "-h", 1),
        (&["Rock_LOD2", "Rock_LOD1_Cube", "Bush_LOD3", "rock_lod_4"], "-mm-", 1),
        (&["RockLOD1", "Rock"], "-m", 1),
        (&["LOD1_Rock", "LOD0_Rock", "LOD1_Bush"], "-mm", 1),
        (&["Rock_LOD0", "Rock_LOD2-colonly"], "-m", 1),
    ] {
        let cooked = cook("a.obj", boxes(names))?;
        assert_eq!(fates(&cooked), expected, "{names:?}");
        for reason in cooked.report.objects.iter().filter_map(|object| object.reason.as_ref()) {
            assert!(reason.contains(names[culprit]), "{names:?}: {reason}");
        }
    }
    Ok(())
}

#[test]
fn each_name_in_a_list_of_groups_counts() -> Result {
    for (names, expected) in [
        (["level Gate", "level UCX_Gate", "level Floor"], "-hm"),
        (["Gate props", "UCX_Gate props", "Floor"], "-hm"),
        (["Old Gate", "UCX_Old Gate", "Old Floor"], "-hm"),
        (["Poster walls", "Wall-col walls", "Floor"], "-m-"),
    ] {
        assert_eq!(
            fates(&cook("a.obj", boxes(&names).replace("o ", "g "))?),
            expected,
            "{names:?}"
        );
    }
    Ok(())
}

#[test]
fn levels_that_are_groups_belong_to_their_object() -> Result {
    let text = boxes(&["LOD0", "LOD1", "Bush\ng LOD1"])
        .replacen("o LOD0", "o Rock\ng LOD0", 1)
        .replacen("o LOD1", "g LOD1", 1);
    assert_eq!(fates(&cook("a.obj", text)?), "m-m");
    Ok(())
}

#[test]
fn a_mark_on_a_group_holds_for_the_meshes_below_it() -> Result {
    let mesh = |name: &str| json!({"name": name, "mesh": 0});
    for (group, expected) in
        [("Walls-col", "mm-"), ("UCX_c", "hh-"), ("Paths-navmesh", "--m"), ("c_LOD1", "--m")]
    {
        let nodes = json!([{"name": group, "children": [1, 2]}, mesh("a"), {"children": [3]}, mesh("b"), mesh("c")]);
        let cooked = tree(nodes, &options())?;
        assert_eq!((&*fates(&cooked), cooked.report.warnings.len()), (expected, 0), "{group}");
    }
    let on_mesh = json!([{"name": "Wall-col", "mesh": 0, "children": [1]}, mesh("Poster")]);
    assert_eq!(fates(&tree(on_mesh, &options())?), "m-");
    let empty = tree(json!([mesh("Canopy"), {"name": "Trunk-colonly"}]), &options())?;
    assert_warned(&empty, "\"Trunk-colonly\" is marked as collision but has no mesh");
    Ok(())
}

#[test]
fn each_island_of_an_unreal_piece_is_a_hull_but_cracks_split_none() -> Result {
    let piece = |boxes: [String; 2]| boxes.concat().replace("o more\n", "");
    // Apart, and sharing corners.
    for (x, height) in [(3.0, 1.0), (1.0, 3.0)] {
        let text = piece([
            obj_box("UCX_a", [0.0; 3], [1.0; 3]),
            obj_box("more", [x, 0.0, 0.0], [1.0, height, 1.0]),
        ]);
        let cooked = cook("a.obj", text)?;
        assert_eq!(cooked.report.parts, 2);
        assert!((cooked.shape.volume() - 1.0 - height).abs() < 1e-3);
    }
    let mut cracked = String::from("o UCX_a\n");
    for (face, gap) in CUBE_FACES.into_iter().zip(0u8..) {
        for Vec3 { x, y, z } in face.map(|corner| cube_corner(corner) + f32::from(gap) * 1e-5) {
            writeln!(cracked, "v {x} {y} {z}")?;
        }
        cracked += "f -4 -3 -2 -1\n";
    }
    assert_eq!(leaves(&cook("a.obj", cracked)?.shape), [ShapeKind::ConvexHull]);
    Ok(())
}

#[test]
fn patterns_pick_objects_with_their_pieces_and_children() -> Result {
    let list = |patterns: &[&str]| patterns.iter().map(|it| it.to_string()).collect();
    let nodes = json!([
        {"name": "Plants", "children": [1]}, {"name": "Fern", "mesh": 0},
        {"name": "Tree", "mesh": 0}, {"name": "UCX_Tree_01", "mesh": 0}, {"name": "Floor", "mesh": 0},
    ]);
    for (include, exclude, expected) in
        [(&[][..], &["plants"][..], "--hm"), (&["Tree"], &[], "--h-"), (&["F*"], &["Fer?"], "---m")]
    {
        let options = options().include(list(include)).exclude(list(exclude));
        assert_eq!(fates(&tree(nodes.clone(), &options)?), expected, "{include:?} {exclude:?}");
    }
    let none = tree(nodes, &options().exclude(list(&["*"]))).unwrap_err().to_string();
    assert!(none.contains("--exclude \"*\" matches"), "{none}");
    assert!(options().include(list(&["[a"])).check().is_err());
    Ok(())
}

#[test]
fn a_name_in_another_encoding_gets_a_warning_and_a_comment_none() -> Result {
    let cube = obj_box("Tür", [0.0; 3], [1.0; 3]);
    let after = |line: &[u8]| cook("a.obj", [line, cube.as_bytes()].concat());
    assert_warned(&after(b"usemtl b\xe9ton\n")?, "another encoding than UTF-8");
    let cooked = after(b"# \xa9 1999\n")?;
    assert_eq!((&*cooked.report.objects[0].name, cooked.report.warnings.len()), ("Tür", 0));
    Ok(())
}
