//! OBJ, STL and PLY as people save them.

use crate::*;

const SQUARE: &str = "v 0 0 0\nv 0 0 2\nv 3 0 2\nv 3 0 0\nf 1 2 3 4\n";

#[track_caller]
fn assert_unit_cube(cooked: &Cooked) {
    assert_eq!((cooked.report.source_triangles, cooked.report.dropped_triangles), (12, 0));
    assert_bounds(cooked, [0.0; 3], [1.0; 3]);
    assert!((enclosed(&cooked.shape) - 1.0).abs() < 1e-4);
}

#[test]
fn every_spelling_of_an_obj_cooks_to_the_same_bytes() -> Result {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{SQUARE}").encode_utf16().flat_map(to_bytes).collect()
    };
    let spellings: Vec<Vec<u8>> = vec![
        SQUARE.replace('\n', "\r\n").into(),
        SQUARE.replace('\n', "\r").into(),
        SQUARE.replace(' ', "\t ").into(),
        SQUARE.replace('\n', " # in C:\\art\\\n\n  ").into(),
        SQUARE.trim_end().into(),
        SQUARE.to_uppercase().into(),
        format!("\u{feff}{SQUARE}\x1a").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [
            b"# caf\xe9\no \xfcber\nmtllib missing.mtl\ns off\nvp 1\nl 1 2\np 1\nshadow_obj x\n",
            SQUARE.as_bytes(),
        ]
        .concat(),
        SQUARE.replace("f 1 2 ", "f 1 \\\r\n2\\\n").into(),
        SQUARE.replace("f 1 2 3 4", "vt 0 0\nvn 0 1 0\nf 1/1 2//1 3/1/1 4/").into(),
        SQUARE.replace("f 1 2 3 4", "f -4 -3 -2 -1\nv 9 9 9").into(),
        "f 1 2 3 4\nv -0 0 0 1\no a\nv 0 0 +2. .5 .5 .5\ng b\nv 3e0 0 2 1 1 1 1\nv 30E-1 0 0"
            .into(),
    ];
    let clean = cook("a.obj", SQUARE)?;
    assert!(area(&clean.shape).abs_diff_eq(Vec3::Y * 6.0, 1e-4));
    for text in spellings {
        let cooked = cook("Größe 1.OBJ", &text)?;
        assert_eq!(
            cooked.shape.save_binary_state()?,
            clean.shape.save_binary_state()?,
            "{}",
            text.escape_ascii()
        );
    }
    Ok(())
}

#[test]
fn a_concave_polygon_keeps_its_area_and_winding_from_any_corner_in_any_plane() -> Result {
    let outline = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
    let planes = [
        (Vec3::X, Vec3::Y),
        (Vec3::Y, Vec3::X),
        (Vec3::Z, Vec3::X),
        (Vec3::X, Vec3::Z),
        (Vec3::Y, Vec3::Z),
        (Vec3::new(0.6, 0.8, 0.0), Vec3::Z),
    ];
    for ((u, v), first) in
        planes.into_iter().flat_map(|plane| (0..6).map(move |first| (plane, first)))
    {
        let corners = (0..6).map(|at| outline[(first + at) % 6]).map(|[x, y]| u * x + v * y);
        let text: String = corners.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).collect();
        let cooked = cook("l.obj", text + "f 1 2 3 4 5 6")?;
        assert_eq!(cooked.report.source_triangles, 4);
        // Overlapping triangles would add up to more, and flipped ones would not all face one way.
        let facing = cooked
            .shape
            .triangles()
            .map(|[a, b, c]| ((b - a).cross(c - a).dot(u.cross(v)) / 2.0).abs());
        assert!(
            (facing.sum::<f32>() - 3.0).abs() < 1e-4
                && area(&cooked.shape).abs_diff_eq(u.cross(v) * 3.0, 1e-4)
        );
    }
    Ok(())
}

#[test]
fn obj_material_names_reach_a_hit_even_past_32() -> Result {
    let mut text = obj_box("bare", [-2.0, 0.0, 0.0], [1.0; 3]).into_bytes();
    for number in 0..40u8 {
        text.extend(format!("usemtl Material #{number} # a comment\n").bytes());
        text.extend(obj_box("part", [2.0 * f32::from(number), 0.0, 0.0], [1.0; 3]).bytes());
    }
    text.extend(
        [b"usemtl b\xe9ton\n", obj_box("last", [80.0, 0.0, 0.0], [1.0; 3]).as_bytes()].concat(),
    );
    let shape = Shape::restore_binary_state(&cook("a.obj", text)?.shape.save_binary_state()?)?;
    for number in 0..40u8 {
        assert_eq!(
            material_at(&shape, 2.0 * f32::from(number) + 0.4, 0.5),
            Some(format!("Material #{number}"))
        );
    }
    assert_eq!(
        [-1.6, 80.4].map(|x| material_at(&shape, x, 0.5)),
        [Some("".into()), Some("b\u{fffd}ton".into())]
    );
    Ok(())
}

#[test]
fn dropped_triangles_are_counted_by_cause_and_seams_are_welded() -> Result {
    let extra = "v -0 0 0\nv 0 0 2\nv 3 0 2\nf 5 6 7\nf 1 1 2\nv 1 0 1e-7\nf 1 8 4\n";
    let report = cook("a.obj", format!("{SQUARE}{extra}"))?.report;
    assert_eq!(
        [report.source_triangles, report.kept_triangles, report.dropped_triangles],
        [5, 3, 2]
    );
    assert_eq!(
        [report.dropped.duplicate, report.dropped.degenerate, report.dropped.thin],
        [1, 1, 0]
    );
    Ok(())
}

#[test]
fn a_broken_obj_gets_its_line_and_cause() {
    for (line, expected) in [
        ("v 1,5 0,0 2,0", "line 6: \"1,5\" has a comma"),
        ("v 1 2", "line 6: a vertex has 2 numbers"),
        ("v 1 nan 2", "line 6: a position is"),
        ("v 1 2 3 v 4 5 6", "line 6: \"v\" is not a number"),
        ("v\u{a0}1 2 3", "line 6: \"v\\u{a0}1\" is no record"),
        ("f 0 1 2", "line 6: index 0"),
        ("f 1 2 5\nf 1 2 3", "line 6: index 5 is out of range: there are 4 vertices"),
        ("f 1 2 4294967297", "line 6: index 4294967297 is out of range"),
        ("f 1 2 -5\nv 1 1 1", "line 6: index -5 is out of range"),
        ("f 1 2", "line 6: a face has 2 corners"),
        (&format!("f{}", " 1".repeat(20_000)), "line 6: the number of a face's corners is 16385"),
    ] {
        assert_refused("a.obj", format!("{SQUARE}{line}").replace('\n', "\r\n"), expected);
    }
    assert_refused("a.obj", "", "the file is empty");
    assert_refused("a.obj", "# nothing\n", "it has no triangles");
    assert_refused("a.obj", "v 0 0 0\nf 1 1 1", "no triangle is left");
    assert_refused("a.obj", "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused("a.dae", SQUARE, "unsupported");
}

pub fn binary_stl(header: &str) -> Vec<u8> {
    let mut bytes = [format!("{header:80}").as_bytes(), &12u32.to_le_bytes()].concat();
    for triangle in cube_triangles() {
        let vectors = [Vec3::NAN].into_iter().chain(triangle.map(cube_corner));
        bytes.extend(
            vectors.flat_map(|at| at.to_array()).flat_map(f32::to_le_bytes).chain([0xff; 2]),
        );
    }
    bytes
}

pub fn ascii_stl() -> String {
    let facet = |triangle: [u32; 3]| {
        let vertices: String = triangle
            .map(cube_corner)
            .map(|Vec3 { x, y, z }| format!("vertex {x:e} {y} {z}\n"))
            .concat();
        format!("facet normal 0 -1.#IND 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    let facets: Vec<String> = cube_triangles().map(facet).collect();
    format!(
        "  solid\n{}endsolid\nsolid top facet\n{}endsolid top facet\n",
        facets[..5].concat(),
        facets[5..].concat()
    )
}

#[test]
fn stl_is_told_from_its_size_and_all_solids_are_read() -> Result {
    let ascii = ascii_stl();
    for text in [
        ascii.clone(),
        ascii.to_uppercase(),
        format!("\u{feff}{}", ascii.replace('\n', "\r\n")),
        ascii.replace('\n', " "),
    ] {
        assert_unit_cube(&cook("PART.STL", text)?);
    }
    for header in ["", "solid cube", "solid\nfacet normal"] {
        assert_unit_cube(&cook("a.stl", binary_stl(header))?);
        let padded = cook("a.stl", [binary_stl(header), vec![0; 7]].concat())?;
        assert_unit_cube(&padded);
        assert_eq!(padded.report.warnings, ["7 bytes after the last triangle are skipped"]);
    }
    Ok(())
}

#[test]
fn a_broken_stl_gets_its_place_and_cause() {
    let (mut endless, mut infinite) = (binary_stl("solid"), binary_stl(""));
    endless[80..84].fill(0xff);
    infinite[96..100].copy_from_slice(&f32::INFINITY.to_le_bytes());
    assert_refused("a.stl", endless, "cut short: the header and 4294967295 triangles");
    assert_refused("a.stl", infinite, "offset 96: a position is");
    assert_refused("a.stl", &binary_stl("solid")[..600], "offset 600: the file is cut short");
    assert_refused(
        "a.stl",
        "solid a\nfacet normal 0 0 0\nouter loop\n",
        "line 3: the file is cut short",
    );
    assert_refused("a.stl", ascii_stl().replacen("0e0", "0,5", 1), "line 4: \"0,5\" has a comma");
    assert_refused("a.stl", "solid a\nendsolid a\n", "it has no triangles");
}

/// Faces first, odd types, and properties and an element to skip. The first byte of data is an LF.
pub fn ply(format: &str, newline: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\ncomment end_header\nelement face 6\nproperty uint8 flags\n\
         property list ushort int16 vertex_index\nelement edge 1\nproperty list uchar float weights\n\
         element vertex 8\nproperty double z\nproperty float32 nx\nproperty char x\nproperty float y\nend_header\n"
    );
    let mut bytes = header.replace('\n', newline).into_bytes();
    let mut record = |values: &[(String, Vec<u8>)]| {
        for (text, little_endian) in values {
            match format {
                "ascii" => bytes.extend(format!("{text} ").bytes()),
                "binary_big_endian" => bytes.extend(little_endian.iter().rev()),
                _ => bytes.extend(little_endian),
            }
        }
        bytes.extend(newline.bytes().filter(|_| format == "ascii"));
    };
    macro_rules! values {
        ($($value:expr),*) => { &[$(($value.to_string(), $value.to_le_bytes().to_vec())),*] };
    }
    for [a, b, c, d] in CUBE_FACES.map(|face| face.map(|corner| corner as i16)) {
        record(values![b'\n', 4u16, a, b, c, d]);
    }
    record(values![2u8, 0.5f32, 0.25f32]);
    for Vec3 { x, y, z } in (0..8).map(cube_corner) {
        record(values![f64::from(z), f32::NAN, (x as i8), y]);
    }
    bytes
}

#[test]
fn ply_is_read_in_every_encoding() -> Result {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        for newline in ["\n", "\r\n", "\r"] {
            assert_unit_cube(&cook("a.ply", ply(format, newline))?);
        }
    }
    Ok(())
}

#[test]
fn a_point_cloud_gives_a_hull_and_no_mesh() -> Result {
    let cloud = b"ply\nformat ascii 1.0\ncomment caf\xe9\nelement vertex 4\nproperty float x\nproperty float y\n\
        property float z\nend_header\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
    assert!(
        (cook_with("a.ply", cloud, &options().shape(ShapeType::ConvexHull))?.shape.volume()
            - 1.0 / 6.0)
            .abs()
            < 1e-6
    );
    assert_refused("a.ply", cloud, "only 4 points; --shape hull");
    Ok(())
}

#[test]
fn a_broken_ply_gets_its_place_and_cause() -> Result {
    let (text, binary) = (String::from_utf8(ply("ascii", "\n"))?, ply("binary_big_endian", "\n"));
    for (from, to, expected) in [
        ("vertex 8", "vertex 4000000000", "line 9: the number of vertices is 4000000000"),
        ("vertex 8", "vertex 4000000", "line 9: the file is cut short"),
        ("vertex 8", "vertex 9", "the header promises 9"),
        ("vertex 8", "vertex 7", "line 16: index 7 is out of range"),
        ("property float y\n", "", "line 9: the vertices must have the properties x, y and z"),
        ("10 4 0 4", "10 4 0 -4", "line 15: index -4"),
        ("list ushort", "list\u{a0}ushort", "line 6: \"property list\\u{a0}ushort"),
        ("double", "quad", "line 10: \"quad\" is not a type"),
    ] {
        assert_refused("a.ply", text.replacen(from, to, 1), expected);
    }
    assert_refused(
        "a.ply",
        &binary[..binary.len() - 1],
        &format!("offset {}: the file is cut short", binary.len() - 4),
    );
    Ok(())
}

#[test]
fn an_ascii_ply_with_more_values_than_its_header_lists_cooks_with_a_warning() -> Result {
    let text = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n0 0 1 255\n1 0 0 7 7\n3 0 1 2 9 9 9\n";
    let cooked = cook("a.ply", text)?;
    assert_bounds(&cooked, [0.0; 3], [1.0, 0.0, 1.0]);
    assert_warned(&cooked, "line 11 has more values than the header lists");
    Ok(())
}
