//! The colliders and triggers of a glTF, in both dialects.

use crate::dice::Dice;
use serde_json::{Value, json};

const KINDS: [&str; 5] = ["box", "sphere", "cylinder", "capsule", "plane"];

/// The document's extensions, with a shape of each kind.
pub fn lists(dice: &mut Dice) -> Value {
    let shapes = KINDS.map(|kind| {
        let [a, b, c] = [(); 3].map(|()| dice.between(0.1, 1.0));
        json!({"type": kind, kind: {"size": [a, b, c], "height": 1.0 + c, "sizeX": a, "sizeZ": b,
            "radiusTop": dice.any([a, b, 0.0]), "radiusBottom": b}})
    });
    let (shapes, bodies) =
        (json!({"shapes": shapes}), json!({"physicsMaterials": [{"restitution": 0.5}]}));
    json!({"KHR_implicit_shapes": shapes, "OMI_physics_shape": shapes,
        "KHR_physics_rigid_bodies": bodies, "OMI_physics_body": bodies})
}

/// Gives a node a collider or a trigger, and returns the triangles that it adds. `leaf` is a node
/// without children, and the number of its triangles.
pub fn attach(dice: &mut Dice, node: &mut Value, (leaf, triangles): (usize, usize)) -> usize {
    let (shape, role) = (dice.usize(..KINDS.len()), dice.any(["collider", "collider", "trigger"]));
    let own = if KINDS[shape] == "plane" { 2 } else { 0 };
    let (extension, collider, added) = match dice.u32(..3) {
        0 => ("OMI_physics_body", json!({"shape": shape, "physicsMaterial": 0}), own),
        1 if triangles > 0 => {
            let geometry = json!({"node": leaf, "convexHull": dice.bool()});
            ("KHR_physics_rigid_bodies", json!({"geometry": geometry}), triangles)
        }
        _ => (
            "KHR_physics_rigid_bodies",
            json!({"geometry": {"shape": shape}, "physicsMaterial": 0}),
            own,
        ),
    };
    node["extensions"][extension] = json!({role: collider});
    added
}
