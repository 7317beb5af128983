//! glTF and GLB.

use crate::*;
use base64::Engine;
use serde_json::{Value, json};

/// A document and its one buffer. It starts with the unit cube as mesh 0, in node 0.
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

pub fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

impl Gltf {
    pub fn cube() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.accessor(&floats((0..8).flat_map(|at| cube_corner(at).to_array())), 5126, "VEC3", 8);
        gltf.accessor(
            &cube_triangles().flatten().map(|at| at as u8).collect::<Vec<_>>(),
            5121,
            "SCALAR",
            36,
        );
        gltf
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().expect("a list");
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        )
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.json[key] = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn with_uri(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD_NO_PAD.encode(&self.buffer);
        self.with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut bytes: Vec<u8>| {
            bytes.resize(bytes.len().next_multiple_of(4), b' ');
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let chunks =
            [chunk(b"JSON", self.json.to_string().into()), chunk(b"BIN\0", self.buffer.clone())]
                .concat();
        [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
    }

    pub fn cook(&self) -> Result<Cooked> {
        cook("a.glb", self.glb())
    }
}

#[test]
fn a_buffer_may_be_a_chunk_a_data_uri_or_a_file_and_images_are_never_opened() -> Result {
    let gltf = Gltf::cube()
        .with("images", json!([{"uri": "missing.png"}]))
        .with("extensionsUsed", json!(["KHR_draco_mesh_compression"]))
        .with("extensionsRequired", json!(["KHR_texture_basisu", "KHR_materials_unlit"]));
    let folder = Folder::new()?;
    let buffer = folder.write("art/sub dir/a.bin", &gltf.buffer)?;
    let external =
        cook_file(folder.write("art/a.gltf", gltf.with_uri("sub%20dir/a.bin"))?, &options())?;
    assert_eq!(external.report.files_read[1].path, buffer);
    let marked = format!("\u{feff}{}", gltf.embedded().replace('\n', "\r\n"));
    for cooked in [external, gltf.cook()?, cook("a.GLTF", marked)?] {
        assert_bounds(&cooked, [0.0; 3], [1.0; 3]);
        assert!((enclosed(&cooked.shape) - 1.0).abs() < 1e-4);
    }
    Ok(())
}

#[test]
fn a_gltf_reads_outside_its_folder_only_if_allowed() -> Result {
    let (gltf, folder) = (Gltf::cube(), Folder::new()?);
    let outside = folder.write("art-shared/a.bin", &gltf.buffer)?;
    let cook_uri = |uri: &str, options| -> Result<Cooked> {
        Ok(cook_file(folder.write("art/a.gltf", gltf.with_uri(uri))?, &options)?)
    };
    let mut escapes =
        vec!["../art-shared/a.bin", "%2e%2e%2Fart-shared/a.bin", "..\\art-shared\\a.bin"];
    std::fs::create_dir(folder.path("art"))?;
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("art/link.bin"))?;
        escapes.push("link.bin");
    }
    for uri in escapes {
        assert!(
            cook_uri(uri, options())
                .unwrap_err()
                .to_string()
                .contains("outside the model's folder"),
            "{uri}"
        );
        assert_eq!(
            cook_uri(uri, options().buffer_root(folder.path("")))?.report.source_triangles,
            12
        );
    }
    for uri in
        [outside.display().to_string(), format!("file://{}", outside.display()), "C:/a.bin".into()]
    {
        let error = cook_uri(&uri, options().buffer_root(folder.path(""))).unwrap_err().to_string();
        assert!(error.contains("only data URIs and relative paths"), "{error}");
    }
    Ok(())
}

#[test]
fn transforms_compose_down_the_default_scene_and_each_node_counts() -> Result {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        {"mesh": 0, "translation": [500, 0, 0]},
        {"children": [2, 3], "translation": [10, 0, 0], "rotation": [0, half, 0, half], "scale": [2, 1, 1]},
        {"mesh": 0, "translation": [1, 0, 0]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1]},
    ]);
    let gltf = Gltf::cube().with("nodes", nodes).with("scene", json!(1));
    let cooked = gltf.with("scenes", json!([{"nodes": [0]}, {"nodes": [1]}])).cook()?;
    // A quarter turn about Y takes +X to -Z. Both cubes, one moved and one sheared, reach x = 2 before the scale.
    assert_bounds(&cooked, [10.0, 0.0, -4.0], [11.0, 6.0, 0.0]);
    assert_eq!(cooked.report.source_triangles, 24);
    assert!((enclosed(&cooked.shape) - 4.0).abs() < 1e-3);
    Ok(())
}

#[test]
fn mirrored_nodes_and_instances_still_face_outwards() -> Result {
    let mut gltf = Gltf::cube();
    let moves =
        gltf.accessor(&floats([0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 5.0, 0.0]), 5126, "VEC3", 3);
    let scales =
        gltf.accessor(&floats([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 1.0]), 5126, "VEC3", 3);
    let instancing =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves, "SCALE": scales}}});
    let cooked = gltf
        .with("nodes", json!([{"mesh": 0, "scale": [-1, 1, 1], "extensions": instancing}]))
        .cook()?;
    assert_bounds(&cooked, [-1.0, 0.0, 0.0], [0.0, 5.0, 1.0]);
    assert_eq!(cooked.report.source_triangles, 36);
    assert!((enclosed(&cooked.shape) - 3.0).abs() < 1e-3);
    Ok(())
}

#[test]
fn strips_fans_and_every_index_size_keep_their_winding_and_material() -> Result {
    let mut gltf = Gltf::cube().with("materials", json!([{"name": "ice"}, {}]));
    let square = |x: f32| floats([x, 0.0, 0.0, x, 0.0, 1.0, x + 1.0, 0.0, 0.0, x + 1.0, 0.0, 1.0]);
    let [a, b, c] = [0.0, 2.0, 4.0].map(|x| gltf.accessor(&square(x), 5126, "VEC3", 4));
    let fan =
        gltf.accessor([0u16, 1, 3, 2].map(u16::to_le_bytes).as_flattened(), 5123, "SCALAR", 4);
    let list = gltf.accessor(
        [0u32, 1, 2, 2, 1, 3].map(u32::to_le_bytes).as_flattened(),
        5125,
        "SCALAR",
        6,
    );
    gltf.json["meshes"][0]["primitives"] = json!([
        {"attributes": {"POSITION": a}, "mode": 5, "material": 0},
        {"attributes": {"POSITION": b}, "mode": 6, "indices": fan, "material": 1, "targets": [{}]},
        {"attributes": {"POSITION": c}, "indices": list, "material": 7},
        {"attributes": {"POSITION": 0}, "mode": 1},
    ]);
    let cooked = gltf.cook()?;
    assert!(area(&cooked.shape).abs_diff_eq(Vec3::Y * 3.0, 1e-4));
    let names = [0.3, 2.3, 4.3].map(|x| material_at(&cooked.shape, x, 0.5).unwrap_or_default());
    assert_eq!(names, ["ice", "material_1", "material_7"]);
    assert_eq!((cooked.report.source_triangles, cooked.report.warnings.len()), (6, 1));
    Ok(())
}

#[test]
fn quantised_interleaved_positions_are_restored() -> Result {
    for (normalized, scale) in [(true, 2.0), (false, 2.0 / 32767.0)] {
        let mut gltf = Gltf::cube().with("extensionsRequired", json!(["KHR_mesh_quantization"]));
        let vertex = |at| {
            [7i16, 7]
                .into_iter()
                .chain(cube_corner(at).to_array().map(|it| (it as i16 - 1) * 32767))
                .chain([7])
        };
        let positions = gltf.accessor(
            &(0..8).flat_map(vertex).flat_map(i16::to_le_bytes).collect::<Vec<_>>(),
            5122,
            "VEC3",
            8,
        );
        gltf.json["bufferViews"][positions]["byteStride"] = 12.into();
        gltf.json["accessors"][positions]["byteOffset"] = 4.into();
        gltf.json["accessors"][positions]["normalized"] = normalized.into();
        gltf.primitive()["attributes"]["POSITION"] = positions.into();
        assert_bounds(
            &gltf.with("nodes", json!([{"mesh": 0, "scale": [scale, scale, scale]}])).cook()?,
            [-2.0; 3],
            [0.0; 3],
        );
    }
    Ok(())
}

#[test]
fn a_sparse_accessor_patches_its_base_or_zeros() -> Result {
    let mut gltf = Gltf::cube();
    let (indices, values) =
        (gltf.view(&[1, 2]), gltf.view(&floats([0.0, 0.0, 4.0, 3.0, 0.0, 0.0])));
    let sparse = json!({"count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    gltf.json["accessors"][0]["sparse"] = sparse.clone();
    assert_bounds(&gltf.cook()?, [0.0; 3], [3.0, 1.0, 4.0]);

    let bare = gltf.push(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}),
    );
    *gltf.primitive() = json!({"attributes": {"POSITION": bare}});
    assert!(area(&gltf.cook()?.shape).abs_diff_eq(Vec3::Y * 6.0, 1e-4));
    Ok(())
}

#[test]
fn names_of_nodes_and_meshes_count_and_noimp_covers_the_children() -> Result {
    let nodes = json!([
        {"children": [1, 3, 4]},
        {"name": "Scaffold-noimp", "children": [2]},
        {"name": "UCX_Crate_02", "mesh": 0, "translation": [50, 0, 0]},
        {"name": "Crate", "mesh": 0},
        {"mesh": 1, "rotation": [0.1, 0.2, 0.3, 0.9273618], "scale": [1, 2, 3]},
    ]);
    let mut gltf = Gltf::cube().with("nodes", nodes);
    let primitives = gltf.json["meshes"][0]["primitives"].clone();
    gltf.push("meshes", json!({"name": "UBX_Crate", "primitives": primitives}));
    let cooked = gltf.cook()?;
    assert_eq!((cooked.report.dropped.visual_only, cooked.report.parts), (24, 1));
    assert!((cooked.shape.volume() - 6.0).abs() < 1e-4, "a turned box stays tight");
    Ok(())
}

#[test]
fn a_broken_or_unsupported_gltf_gets_its_cause() {
    for (pointer, value, expected) in [
        ("/asset/version", json!("1.0"), "the glTF version is \"1.0\""),
        ("/nodes/0", json!({"children": [0]}), "node 0 is reached twice"),
        ("/nodes/0", json!({"mesh": 3}), "mesh 3 is out of range"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e300, 1, 1]}), "node 0: a position is"),
        ("/nodes/0", json!({"mesh": -1}), "line 1: the glTF's JSON is broken"),
        ("/scenes/0/nodes", json!([]), "it has no triangles"),
        ("/accessors/0/count", json!(7), "mesh 0: index 7 is out of range"),
        ("/accessors/0/count", json!(u64::MAX), "do not fit the 96 bytes of view 0"),
        ("/accessors/0/type", json!("VEC2"), "must have VEC3"),
        ("/accessors/1/count", json!(3u64 << 40), "must be at most 33554432"),
        (
            "/accessors/1",
            json!({"componentType": 5125, "type": "SCALAR", "count": 30_000_000}),
            "at most the size of the model's files",
        ),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer 0 is cut short"),
    ] {
        let mut gltf = Gltf::cube();
        *gltf.json.pointer_mut(pointer).expect("the fixture has it") = value;
        assert_refused("a.glb", gltf.glb(), expected);
    }
    let unknown = Gltf::cube().with("extensionsRequired", json!(["ACME_compression"])).glb();
    assert_refused(
        "a.glb",
        unknown,
        "\"ACME_compression\" is unsupported; export the model uncompressed",
    );
    assert_refused("a.glb", &Gltf::cube().glb()[..200], "offset 12: the file is cut short");
    assert_refused("a.gltf", Gltf::cube().with_uri("gone.bin"), "buffer 0, \"gone.bin\"");
}

#[test]
fn a_deep_hierarchy_is_walked_and_a_flood_of_instances_refused_unread() -> Result {
    let chain = (1..=50_000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]);
    assert_eq!(Gltf::cube().with("nodes", chain.collect()).cook()?.report.source_triangles, 12);

    let mut gltf = Gltf::cube();
    let many =
        gltf.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 1u64 << 40}));
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": many}}}});
    assert_refused(
        "a.glb",
        gltf.with("nodes", json!([node])).glb(),
        "the number of placed meshes is 1099511627776",
    );
    Ok(())
}

#[test]
fn a_skin_and_morph_weights_place_a_mesh_as_it_is_drawn() -> Result {
    let mut gltf = Gltf::cube();
    // The bottom follows the root, and the top the root and the arm by halves.
    let weights = (0..8).flat_map(|at| {
        if cube_corner(at).y == 0.0 { [1.0, 0.0, 0.0, 0.0] } else { [0.5, 0.5, 0.0, 0.0] }
    });
    let weights = gltf.accessor(&floats(weights), 5126, "VEC4", 8);
    let joints = gltf.accessor(&[0, 1, 0, 0].repeat(8), 5121, "VEC4", 8);
    let bind = ferrojolt::glam::Mat4::from_scale(Vec3::splat(100.0)).to_cols_array();
    let binds = gltf.accessor(&floats([bind; 2].concat()), 5126, "MAT4", 2);
    gltf.primitive()["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
    let mut gltf = gltf.with("skins", json!([{"joints": [2, 3], "inverseBindMatrices": binds}])).with(
        "nodes",
        json!([
            {"scale": [0.01, 0.01, 0.01], "children": [1, 2]}, {"mesh": 0, "skin": 0, "translation": [900, 0, 0]},
            {"children": [3]}, {"translation": [0, 400, 0]},
        ]),
    );
    assert_bounds(&gltf.cook()?, [0.0; 3], [1.0, 3.0, 1.0]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    assert_bounds(&gltf.cook()?, [0.0; 3], [1.5, 3.5, 1.5]);
    gltf.json["skins"][0]["joints"] = json!([2]);
    assert_refused("a.glb", gltf.glb(), "joint 1 is out of range");
    Ok(())
}

#[test]
fn every_integer_may_be_written_as_a_decimal() -> Result {
    fn as_decimals(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(as_decimals),
            Value::Object(fields) => fields.values_mut().for_each(as_decimals),
            _ => {}
        }
    }
    let mut gltf = Gltf::cube().with("scene", json!(0));
    as_decimals(&mut gltf.json);
    assert_bounds(&cook("a.gltf", gltf.embedded().replace("36.0", "3.6e1"))?, [0.0; 3], [1.0; 3]);
    assert_refused("a.gltf", gltf.embedded().replace("36.0", "36.5"), "36.5, expected a count");
    Ok(())
}

#[test]
fn a_meshopt_view_cannot_claim_more_than_its_file_can_hold() {
    let mut gltf = Gltf::cube();
    let packed = json!({"buffer": 0, "byteLength": 96, "byteStride": 12, "count": 1 << 28, "mode": "ATTRIBUTES"});
    gltf.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": packed});
    assert_refused("a.glb", gltf.glb(), "bytes that views unpack to is 3221225472");
}
