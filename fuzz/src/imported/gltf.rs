//! glTF and GLB: a sound document, in which some values are then replaced.

use super::physics;
use super::polygons::{Polygons, name, whole};
use super::text::encode;
use super::{BUFFER_FILE, FORBIDDEN_FILE, Input};
use crate::dice::Dice;
use crate::fields;
use crate::file::put_words;
use base64::Engine;
use serde_json::{Value, json};

const I16: u32 = 5122;
const INDEX_TYPES: [u32; 3] = [5121, 5123, 5125];
const F32: u32 = 5126;

#[derive(Default)]
struct Writer {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Writer {
    fn view(&mut self, component: u32, values: &[f32], width: usize, gap: usize) -> usize {
        let (start, mut stride) = (self.buffer.len(), 0);
        for element in values.chunks(width) {
            let bytes = element.iter().flat_map(|&value| match component {
                5121 => vec![value as u8],
                5122 | 5123 => (value as i16).to_le_bytes().into(),
                5125 => (value as u32).to_le_bytes().into(),
                _ => value.to_le_bytes().into(),
            });
            let bytes: Vec<u8> = bytes.chain(vec![0; gap]).collect();
            stride = bytes.len();
            self.buffer.extend(bytes);
        }
        let length = self.buffer.len() - start;
        self.views.push(
            json!({"buffer": 0, "byteOffset": start, "byteLength": length, "byteStride": stride}),
        );
        self.views.len() - 1
    }

    fn accessor(&mut self, dice: &mut Dice, component: u32, values: &[f32], width: usize) -> usize {
        let (count, kind) = (values.len() / width, ["SCALAR", "", "VEC3", "VEC4"][width - 1]);
        let mut accessor = json!({"componentType": component, "count": count, "type": kind,
            "byteOffset": 0, "normalized": component == I16 && dice.bool()});
        let view = self.view(component, values, width, dice.any([0, 0, 4]));
        if dice.one_in(5) {
            let replaced: Vec<f32> =
                (0..count).step_by(dice.usize(1..3)).map(|at| at as f32).collect();
            let component = dice.any([5123, 5125]);
            let indices = self.view(component, &replaced, 1, 0);
            accessor["sparse"] = json!({"count": replaced.len(), "values": {"bufferView": view},
                "indices": {"bufferView": indices, "componentType": component}});
        }
        if accessor["sparse"].is_null() || dice.bool() {
            accessor["bufferView"] = view.into();
        }
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Also returns its number of triangles.
    fn primitive(&mut self, dice: &mut Dice) -> (Value, usize) {
        let polygons = Polygons::new(dice);
        let corners: Vec<u32> = polygons.triangles().into_iter().take(12).flatten().collect();
        let mode = dice.any([4, 4, 4, 4, 5, 6, 1]);
        let mut primitive = json!({"mode": mode, "material": dice.u32(..40)});
        let mut positions = polygons.positions;
        if dice.one_in(4) {
            positions = corners.iter().map(|&at| positions[at as usize]).collect();
        } else {
            let indices: Vec<f32> =
                corners.iter().map(|&at| whole(dice, at as usize) as f32).collect();
            let component = dice.any(INDEX_TYPES);
            primitive["indices"] = self.accessor(dice, component, &indices, 1).into();
        }
        let values: Vec<f32> = positions.iter().flat_map(|at| at.to_array()).collect();
        let component = dice.any([F32, F32, I16]);
        primitive["attributes"] = json!({"POSITION": self.accessor(dice, component, &values, 3)});
        if dice.one_in(3) {
            let count = 4 * positions.len();
            let joints: Vec<f32> = (0..count).map(|_| whole(dice, 0) as f32).collect();
            let weights: Vec<f32> = (0..count).map(|_| dice.f32()).collect();
            primitive["attributes"]["JOINTS_0"] = self.accessor(dice, 5121, &joints, 4).into();
            primitive["attributes"]["WEIGHTS_0"] = self.accessor(dice, F32, &weights, 4).into();
            primitive["targets"] = json!([{"POSITION": primitive["attributes"]["POSITION"]}]);
        }
        let triangles = match mode {
            4 => corners.len() / 3,
            5 | 6 => corners.len() - 2,
            _ => 0,
        };
        (primitive, triangles)
    }

    /// Also returns its number of instances.
    fn node(&mut self, dice: &mut Dice, mesh: usize) -> (Value, usize) {
        let mut node = json!({"mesh": mesh, "name": name(dice), "children": []});
        let (shift, turn, scale) = (dice.in_cube(), dice.turn(), dice.in_cube() * 2.0);
        if dice.one_in(3) {
            let matrix = ferrojolt::glam::Mat4::from_scale_rotation_translation(scale, turn, shift);
            node["matrix"] = json!(matrix.to_cols_array());
        } else {
            node["translation"] = json!(shift.to_array());
            node["rotation"] = json!(turn.to_array());
            node["scale"] = json!(scale.to_array());
        }
        if dice.one_in(4) {
            (node["skin"], node["weights"]) = (json!(0), json!([dice.f32()]));
        }
        let instances = dice.any([1, 1, 1, 2, 3]);
        if instances > 1 {
            let shifts: Vec<f32> = (0..instances).flat_map(|_| dice.in_cube().to_array()).collect();
            let turns: Vec<f32> = (0..instances).flat_map(|_| dice.turn().to_array()).collect();
            // A sparse accessor without a base would leave a rotation of zero.
            let turns = self.view(F32, &turns, 4, 0);
            self.accessors.push(
                json!({"componentType": F32, "count": instances, "type": "VEC4", "bufferView": turns}),
            );
            let turns = self.accessors.len() - 1;
            node["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes":
                {"TRANSLATION": self.accessor(dice, F32, &shifts, 3), "ROTATION": turns}}});
        }
        (node, instances)
    }
}

pub fn generate(dice: &mut Dice) -> Input {
    let (mut writer, mut meshes, mut sizes) = (Writer::default(), Vec::new(), Vec::new());
    for _ in 0..dice.u32(1..3) {
        let (primitives, triangles): (Vec<_>, Vec<_>) =
            (0..dice.u32(1..3)).map(|_| writer.primitive(dice)).unzip();
        meshes.push(json!({"name": name(dice), "primitives": primitives}));
        sizes.push(triangles.into_iter().sum::<usize>());
    }
    let (mut nodes, mut roots, mut triangles) = (Vec::<Value>::new(), Vec::new(), 0);
    let (count, has_physics) = (dice.usize(1..4), dice.one_in(3));
    for number in 0..count {
        let mesh = dice.usize(..meshes.len());
        let (mut node, instances) = writer.node(dice, mesh);
        if has_physics {
            // Only the last node is sure to have no children.
            let own = if number + 1 == count { sizes[mesh] } else { 0 };
            triangles += instances * physics::attach(dice, &mut node, (number, own));
        }
        let parent = nodes.get_mut(dice.usize(..=number));
        let siblings = parent.and_then(|parent| parent["children"].as_array_mut());
        siblings.unwrap_or(&mut roots).push(number.into());
        nodes.push(node);
        triangles += instances * sizes[mesh];
    }
    let Writer { mut buffer, views, accessors } = writer;
    if dice.wild() {
        fields::garble(dice, &mut buffer);
    }
    let mut document = json!({"asset": {"version": "2.0"}, "nodes": nodes, "meshes": meshes,
        "accessors": accessors, "bufferViews": views, "buffers": [{}],
        "skins": [{"joints": [0]}], "extensions": physics::lists(dice),
        "materials": [{"name": name(dice)}, {}], "extensionsRequired": ["KHR_mesh_quantization"]});
    if dice.bool() {
        (document["scene"], document["scenes"]) = (json!(0), json!([{"nodes": roots}]));
    }
    let uri = match dice.u32(..3) {
        _ if dice.wild() => Some(wrong_uri(dice)),
        0 => Some(format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(&buffer))),
        1 => Some(BUFFER_FILE.replace(' ', "%20")),
        _ => None,
    };
    document["buffers"][0]["uri"] = json!(uri);
    replace_some(dice, &mut document);

    let (extension, bytes) = match uri {
        Some(_) => ("gltf", encode(dice, &document.to_string())),
        None => ("glb", glb(dice, document.to_string().as_bytes(), &buffer)),
    };
    Input { buffer: Some(buffer), ..Input::new(extension, bytes, triangles) }
}

/// None leads further than the fuzzer's own folder.
fn wrong_uri(dice: &mut Dice) -> String {
    match dice.bool() {
        true => {
            dice.any(["../", "..\\", "%2e%2e%2f", "./../", "../model/../"]).to_owned()
                + FORBIDDEN_FILE
        }
        false => dice
            .any(["", ".", "a\0", "data:", "data:,%0", "data:;base64,*", "input.gltf", "é"])
            .into(),
    }
}

/// Wrong numbers, values of another type, members that are left out and items that are repeated.
pub fn replace_some(dice: &mut Dice, value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, _| !(dice.wild() && dice.one_in(4)));
            members.values_mut().for_each(|member| replace_some(dice, member));
        }
        Value::Array(items) => {
            if !items.is_empty() && dice.wild() && dice.one_in(4) {
                items.extend(vec![dice.pick(items).clone(); dice.any([1, 2, 50])]);
            }
            items.iter_mut().for_each(|item| replace_some(dice, item));
        }
        Value::Number(number) => match (number.as_u64(), number.as_f64()) {
            (Some(5120..=5126), _) if dice.wild() => *value = dice.u32(5119..5128).into(),
            (Some(right), _) => *value = whole(dice, right as usize).into(),
            (_, Some(right)) if dice.wild() => {
                let near = fields::other_float(dice, right as f32).into();
                *value = dice.any([near, near, 0.0, 1e300, 1e-300]).into();
            }
            _ => {}
        },
        _ if dice.wild() => *value = dice.pick(&[json!("VEC2"), json!(true), json!(null)]).clone(),
        _ => {}
    }
}

pub fn glb(dice: &mut Dice, json: &[u8], buffer: &[u8]) -> Vec<u8> {
    let mut file = b"glTF".to_vec();
    put_words(&mut file, &[2, 28 + json.len() + buffer.len()].map(|word| whole(dice, word) as u32));
    for (kind, chunk) in [(b"JSON", json), (b"BIN\0", buffer)] {
        put_words(&mut file, &[whole(dice, chunk.len()) as u32]);
        file.extend(kind.iter().chain(chunk));
    }
    file
}
