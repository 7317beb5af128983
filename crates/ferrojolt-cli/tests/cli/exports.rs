//! One scene as Blender, assimp, gltfpack and glTF Transform wrote it. See `samples/export_gate.py`.

use crate::shapes::leaves;
use crate::*;

#[test]
fn every_export_of_the_gate_gives_the_same_collision() -> Result {
    use ShapeKind::{ConvexHull, Mesh};
    for name in
        ["gate.fbx", "gate-ascii.fbx", "gate.obj", "gate.glb", "gate-draco.glb", "gate-meshopt.glb"]
    {
        let cooked = cook(name, sample(name)?)?;
        assert_eq!(leaves(&cooked.shape), [Mesh, ConvexHull, ConvexHull], "{name}");
        assert_eq!(
            (cooked.report.source_triangles, cooked.report.kept_triangles),
            (72, 48),
            "{name}"
        );
        assert!(cooked.report.warnings.is_empty(), "{name}: {:?}", cooked.report.warnings);
        // assimp makes the pose the rest pose, which drops the guard by 1 m.
        let head = if name == "gate-ascii.fbx" { 2.0 } else { 3.0 };
        // The posts, the way between them, the finer floor, and the head of the lifted guard.
        for (x, z, height) in [
            (-2.0, 0.0, 3.0),
            (2.0, 0.0, 3.0),
            (0.1, 0.0, 0.0),
            (3.0, -7.0, 0.0),
            (0.1, -6.0, head),
        ] {
            let found = height_at(&cooked.shape, x, z).ok_or(name)?;
            // gltfpack rounds to 14 bits of the largest mesh, which is 200 units.
            assert!((found - height).abs() < 0.02, "{name}: {found} at {x}, {z}");
        }
        assert_eq!(material_at(&cooked.shape, 3.0, -7.0).as_deref(), Some("gravel"), "{name}");
        let gate =
            cooked.report.objects.iter().find(|it| it.name.starts_with("Gate")).ok_or(name)?;
        assert!(gate.reason.as_ref().is_some_and(|it| it.contains("UCX_Gate")), "{name}: {gate:?}");
    }
    Ok(())
}

/// An ASCII FBX in centimetres with +Z up. `models` are numbered from 10, and the mesh is 1.
fn fbx(indices: &str, models: &str, connections: &str) -> String {
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
         GlobalSettings: {{\nProperties70: {{\nP: \"UpAxis\", \"int\", \"\", \"\",2\n\
         P: \"FrontAxis\", \"int\", \"\", \"\",1\nP: \"FrontAxisSign\", \"int\", \"\", \"\",-1\n\
         P: \"CoordAxis\", \"int\", \"\", \"\",0\n\
         P: \"UnitScaleFactor\", \"double\", \"\", \"\",1\n}}\n}}\n\
         Objects: {{\nGeometry: 1, \"Geometry::\", \"Mesh\" {{\n\
         Vertices: *18 {{\na: 200,0,50,200,100,50,100,100,50,100,200,50,0,200,50,0,0,50\n}}\n\
         PolygonVertexIndex: *6 {{\na: {indices}\n}}\n}}\n{models}}}\nConnections: {{\n{connections}}}\n"
    )
}

#[test]
fn an_fbx_keeps_concave_faces_and_the_first_of_a_group_of_levels() -> Result {
    let models = "NodeAttribute: 2, \"NodeAttribute::\", \"LodGroup\" {\n}\nModel: 10, \"Model::Rock\", \"LodGroup\" {\n}\n\
        Model: 11, \"Model::near\", \"Mesh\" {\n}\nModel: 12, \"Model::far\", \"Mesh\" {\n}\n";
    let links = [(10, 0), (2, 10), (11, 10), (12, 10), (1, 11), (1, 12)];
    let links = links.map(|(child, parent)| format!("C: \"OO\",{child},{parent}\n")).concat();
    let cooked = cook("a.fbx", fbx("0,1,2,3,4,-6", models, &links))?;
    assert_bounds(&cooked, [0.0, 0.5, -2.0], [2.0, 0.5, 0.0]);
    assert!(area(&cooked.shape).abs_diff_eq(Vec3::Y * 3.0, 1e-4));
    assert_eq!((cooked.report.dropped.visual_only, height_at(&cooked.shape, 1.2, -1.2)), (4, None));

    assert_refused("a.fbx", fbx("0,1,2,3,9,-6", models, &links), "ndex");
    let whole = fbx("0,1,2,3,4,-6", models, &links);
    assert_refused("a.fbx", whole.replace("C: \"OO\",1,12\n}\n", ""), "cut short");
    assert_refused("a.fbx", &sample("gate.fbx")?[..9000], "cut short");
    Ok(())
}
