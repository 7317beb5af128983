//! The colliders and triggers of `KHR_physics_rigid_bodies` and `OMI_physics_body`.

use super::schema::{Bodies, Collider, Dimensions, Document, Node, Shape, Shapes, get};
use crate::MaterialProperties;
use crate::collider::Primitive;
use crate::error::{Result, bail, fault, quote};
use crate::limits::MAX_COORDINATE;
use crate::model::{Materials, NO_MATERIAL};
use ferrojolt::glam::DVec3;

/// What a collider is made of, in the frame of its node.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Primitive(Primitive),
    /// Its sizes along X and Z, where it ends.
    Plane([Option<f64>; 2]),
    Mesh {
        mesh: usize,
        hull: bool,
    },
    /// The meshes of a node and of those below it.
    Node {
        node: usize,
        hull: bool,
    },
}

pub(crate) struct Authored {
    pub source: Source,
    pub trigger: bool,
    pub material: u16,
}

/// What a node's physics says.
#[derive(Default)]
pub(crate) struct Physics {
    pub colliders: Vec<Authored>,
    /// In OMI's first draft, a body is a trigger, and the shapes below it with it.
    pub is_trigger_body: bool,
    /// What no shape can hold.
    pub left_out: Vec<&'static str>,
}

/// One extension's lists.
#[derive(Clone, Copy)]
struct Dialect<'a> {
    shapes: &'a Shapes,
    bodies: &'a Bodies,
    is_omi: bool,
}

fn index(number: Option<i64>) -> Option<usize> {
    number?.try_into().ok()
}

pub(crate) fn of_node(
    document: &Document,
    node: &Node,
    in_trigger_body: bool,
    materials: &mut Materials,
) -> Result<Physics> {
    let mut physics = Physics { is_trigger_body: in_trigger_body, ..Physics::default() };
    let (Some(own), lists) = (&node.extensions, &document.extensions) else { return Ok(physics) };
    let khr = Dialect { shapes: &lists.khr_shapes, bodies: &lists.khr_bodies, is_omi: false };
    let omi = Dialect { shapes: &lists.omi_shapes, bodies: &lists.omi_bodies, is_omi: true };
    let mut found = Vec::new();
    // A file for both kinds of reader says everything twice.
    if let Some((body, dialect)) =
        own.khr_body.as_ref().map(|it| (it, khr)).or(own.omi_body.as_ref().map(|it| (it, omi)))
    {
        let kind = body.kind.as_deref();
        physics.is_trigger_body = kind.map_or(in_trigger_body, |kind| kind == "trigger");
        found.extend(body.collider.iter().map(|it| (it, dialect, false)));
        found.extend(body.trigger.iter().map(|it| (it, dialect, true)));
        let motion =
            body.motion.as_ref().map(|it| it.kind.as_deref().unwrap_or("dynamic")).or(kind);
        physics.left_out.extend(body.joint.map(|_| "joints"));
        physics.left_out.extend(
            motion.filter(|it| !["static", "trigger"].contains(it)).map(|_| "masses and motion"),
        );
    }
    physics.left_out.extend(own.omi_joint.map(|_| "joints"));
    found.extend(own.omi_shape.iter().map(|it| (it, omi, physics.is_trigger_body)));
    for (collider, dialect, trigger) in found {
        physics.left_out.extend(index(collider.collision_filter).map(|_| "collision filters"));
        if let Some((source, marked)) = dialect.source(collider)? {
            let material = dialect.material(collider, materials)?;
            physics.colliders.push(Authored { source, trigger: trigger || marked, material });
        }
    }
    Ok(physics)
}

impl Dialect<'_> {
    /// Also whether the shape itself says that it is a trigger. `None` for a compound's parent.
    fn source(self, collider: &Collider) -> Result<Option<(Source, bool)>> {
        let geometry = collider.geometry.as_ref();
        if let Some(number) = index(geometry.and_then(|it| it.shape).or(collider.shape)) {
            let shape = get(&self.shapes.shapes, "shape", number)?;
            let source =
                self.shape(shape).map_err(|error| error.within(format_args!("shape {number}")))?;
            return Ok(Some((source, shape.is_trigger)));
        }
        let Some(geometry) = geometry else { return Ok(None) };
        let hull = geometry.convex_hull;
        Ok(Some(match (geometry.node, geometry.mesh) {
            (Some(node), _) => (Source::Node { node, hull }, false),
            (_, Some(mesh)) => (Source::Mesh { mesh, hull }, false),
            _ => bail!("its collider's geometry must have a shape, a node or a mesh"),
        }))
    }

    fn shape(self, shape: &Shape) -> Result<Source> {
        let given: &Dimensions = shape.nested.as_ref().unwrap_or(&shape.flat);
        let length = |name: &str, value: f64| match value {
            0.0..=MAX_COORDINATE => Ok(value),
            _ => Err(fault!("its {name} is {value}, must be from 0 to {MAX_COORDINATE:e}")),
        };
        let radius = given.radius.unwrap_or(if self.is_omi { 0.5 } else { 0.25 });
        let [bottom, top] = [given.radius_bottom, given.radius_top]
            .map(|it| length("radius", it.unwrap_or(radius)));
        let radii @ [bottom, top] = [bottom?, top?];
        let half_height = |omi| {
            length("height", given.height.unwrap_or(if self.is_omi { omi } else { 0.5 }))
                .map(|it| it / 2.0)
        };
        let mesh = || index(given.mesh).ok_or_else(|| fault!("it names no mesh"));
        Ok(Source::Primitive(match &*shape.kind {
            "box" => {
                let [x, y, z] = given.size.unwrap_or([1.0; 3]).map(|side| length("size", side));
                Primitive::Box { half_extent: DVec3::new(x?, y?, z?) / 2.0 }
            }
            "sphere" => {
                Primitive::Capsule { half_height: 0.0, radii: [given.radius.unwrap_or(0.5); 2] }
            }
            // With one radius, as in OMI's earlier drafts and from Godot, the height takes in the caps.
            "capsule"
                if given.radius.is_some() && given.radius_top.or(given.radius_bottom).is_none() =>
            {
                Primitive::Capsule { half_height: (half_height(2.0)? - radius).max(0.0), radii }
            }
            "capsule" => match half_height(1.0)? {
                half if 2.0 * half <= (top - bottom).abs() => {
                    bail!("one end of the capsule lies within the other; make it a sphere")
                }
                half_height => Primitive::Capsule { half_height, radii },
            },
            "cylinder" => Primitive::Cylinder { half_height: half_height(2.0)?, radii },
            "plane" => return Ok(Source::Plane([given.size_x, given.size_z])),
            "convex" | "hull" => return Ok(Source::Mesh { mesh: mesh()?, hull: true }),
            "trimesh" => return Ok(Source::Mesh { mesh: mesh()?, hull: false }),
            kind => bail!("the type {} is unknown", quote(kind.as_bytes())),
        }))
    }

    fn material(self, collider: &Collider, materials: &mut Materials) -> Result<u16> {
        let Some(number) = index(collider.physics_material) else { return Ok(NO_MATERIAL) };
        let material = get(&self.bodies.physics_materials, "physics material", number)?;
        let properties = MaterialProperties {
            static_friction: material.static_friction.unwrap_or(0.6),
            dynamic_friction: material.dynamic_friction.unwrap_or(0.6),
            restitution: material.restitution.unwrap_or(0.0),
        };
        // Two that differ must not share a name.
        let is_free =
            |name: &String| materials.properties.get(name).is_none_or(|it| *it == properties);
        let name = material
            .name
            .clone()
            .filter(is_free)
            .unwrap_or_else(|| format!("physics_material_{number}"));
        let number = materials.number(&name)?;
        materials.properties.insert(name, properties);
        Ok(number)
    }
}
