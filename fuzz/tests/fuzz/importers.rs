//! Models and height maps that were misread, or took time or memory out of proportion to their size.

use ferrojolt_cli::{CookOptions, Model, cook_file, cook_pack};
use serde_json::json;
use std::path::Path;

/// What `read` makes of a file, or its refusal.
fn with_file<T>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    read: impl FnOnce(&Path) -> Result<T, ferrojolt_cli::Error>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    read(&path).map_err(|error| error.to_string())
}

fn triangles(name: &str, bytes: impl AsRef<[u8]>) -> Result<usize, String> {
    with_file(name, bytes, |path| Ok(Model::read(path, &CookOptions::default())?.triangles().len()))
}

#[track_caller]
fn assert_refused(outcome: Result<usize, String>, cause: &str) {
    assert!(outcome.as_ref().is_err_and(|error| error.contains(cause)), "{outcome:?}");
}

#[test]
fn an_stl_of_one_line_loses_no_facet_to_its_name() {
    let facet = |gap| {
        format!(
            "facet{gap}normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet"
        )
    };
    for gaps in [["\t", " "], ["  ", "  "], [" ", "\t"]] {
        let solids =
            gaps.map(|gap| format!("solid a solidly built facet {} endsolid a ", facet(gap)));
        assert_eq!(triangles("a.stl", solids.concat()), Ok(2), "{gaps:?}");
    }
}

#[test]
fn a_ply_whose_elements_fit_the_file_only_one_by_one_is_refused_in_its_header() {
    let element = "element vertex 4000\nproperty char x\nproperty char y\nproperty char z\n";
    let header = format!("ply\nformat binary_big_endian 1.0\n{}end_header\n", element.repeat(400));
    assert_refused(triangles("a.ply", header + &"0".repeat(12_000)), "0 bytes cannot hold 4000");
}

#[test]
fn a_binary_ply_that_grows_as_it_is_decoded_is_refused() {
    let header = "\u{feff}ply\nformat binary_big_endian 1.0\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    let text = header.to_owned() + &"漢".repeat(1000);
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(triangles("a.ply", bytes), "UTF-16");
}

#[test]
fn a_gltf_cannot_unpack_one_list_of_sparse_indices_again_and_again() {
    let escaped = |byte: u8| format!("%{byte:02x}");
    let data: String = (0..3000u16).flat_map(u16::to_le_bytes).map(escaped).collect();
    let gltf = |copies: usize| {
        let sparse = json!({"count": 2000, "values": {"bufferView": 0},
            "indices": {"bufferView": 0, "componentType": 5123}});
        let positions =
            json!({"componentType": 5121, "type": "VEC3", "count": 2000, "sparse": sparse});
        let mut accessors = vec![positions; copies];
        accessors
            .push(json!({"componentType": 5123, "type": "SCALAR", "count": 3, "bufferView": 0}));
        let primitive = |at| json!({"attributes": {"POSITION": at}, "indices": copies});
        json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "accessors": accessors,
            "meshes": [{"primitives": (0..copies).map(primitive).collect::<Vec<_>>()}],
            "bufferViews": [{"buffer": 0, "byteLength": 6000}], "buffers": [{"uri": format!("data:,{data}")}]})
        .to_string()
    };
    assert_eq!(triangles("a.gltf", gltf(4)), Ok(4));
    assert_refused(triangles("a.gltf", gltf(500)), "sparse");
}

fn obj_face(corners: impl Iterator<Item = [i32; 2]>) -> String {
    let vertices: Vec<String> = corners.map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let face: String = (1..=vertices.len()).map(|index| format!(" {index}")).collect();
    format!("{}f{face}", vertices.concat())
}

#[test]
fn a_face_that_is_a_scribble_is_refused_and_one_with_a_twist_or_holes_is_not() {
    let mut rng = fastrand::Rng::with_seed(1);
    for side in [3, 30, 100_000] {
        let scribble = (0..400).map(|_| [rng.i32(0..side), rng.i32(0..side)]);
        assert_refused(triangles("a.obj", obj_face(scribble)), "crosses itself");
    }
    // Along its lower edge, each tooth is a bridge to a triangular hole. Its upper edge has a loop.
    let tooth = |x| [[x, 0], [x, 2], [x - 1, 3], [x + 1, 3], [x, 2], [x, 0]];
    let top = [[400, 0], [400, 9], [10, 9], [12, 11], [12, 8], [-4, 9], [-4, 0]];
    let comb = (0..100).flat_map(|number| tooth(4 * number)).chain(top);
    assert_eq!(triangles("a.obj", obj_face(comb)), Ok(605));
}

#[test]
fn a_narrow_height_map_is_not_padded_to_gigabytes_of_square_tiles() {
    let tiles = |columns: u32, size| {
        let options = CookOptions::default().raw_size([columns, 2]);
        with_file("a.r16", vec![0; 4 * columns as usize], |path| {
            Ok(cook_pack(path, size, &options)?.report.tiles.unwrap() as usize)
        })
    };
    assert_eq!(tiles(201, 100.0), Ok(2));
    assert_refused(tiles(200_000, 1500.0), "lower --tile");
}

#[test]
fn a_png_whose_palette_ends_within_a_colour_is_refused() {
    let with_palette = |size| {
        let pixels = miniz_oxide::deflate::compress_to_vec_zlib(&[0; 6], 3);
        let head = [0, 0, 0, 2, 0, 0, 0, 2, 8, 3, 0, 0, 0];
        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        for (kind, data) in [(b"IHDR", &head[..]), (b"PLTE", &vec![0; size]), (b"IDAT", &pixels)] {
            let checked = [kind, data].concat();
            file.extend((data.len() as u32).to_be_bytes());
            file.extend(checked.iter().chain(&crc32fast::hash(&checked).to_be_bytes()));
        }
        file.extend(b"\0\0\0\0IEND\xae\x42\x60\x82");
        with_file("a.png", file, |path| {
            Ok(cook_file(path, &CookOptions::default())?.report.kept_triangles as usize)
        })
    };
    assert_eq!(with_palette(6), Ok(2));
    [4, 5, 767].into_iter().for_each(|size| assert_refused(with_palette(size), "palette"));
    assert_refused(with_palette(771), "PNG");
}
