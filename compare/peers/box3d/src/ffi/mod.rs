//! A scene in Box3D. Nothing is freed, as the process ends with it.

use boxddd_sys::ffi::*;
use compare::scenes::{Body, Joint, Primitive, SWING, Scene, Shape, TWIST};
use compare::{Quat, Vec3};
use std::ptr::null_mut;

/// The number that its manual recommends.
const SUBSTEPS: i32 = 4;

pub struct World {
    id: b3WorldId,
    bodies: Vec<b3BodyId>,
}

enum Geometry {
    Ball(b3Sphere),
    Capsule(b3Capsule),
    Hull(*const b3HullData),
    Mesh(*const b3MeshData),
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn quaternion(rotation: Quat) -> b3Quat {
    b3Quat { v: vector(rotation.xyz()), s: rotation.w }
}

fn geometry(shape: &Shape) -> Geometry {
    let vectors = |points: &[Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    match *shape {
        Shape::Primitive(Primitive::Ball(radius)) => {
            Geometry::Ball(b3Sphere { center: vector(Vec3::ZERO), radius })
        }
        Shape::Primitive(Primitive::Capsule(half, radius)) => {
            let [center1, center2] = [-half, half].map(|y| vector(Vec3::Y * y));
            Geometry::Capsule(b3Capsule { center1, center2, radius })
        }
        Shape::Primitive(Primitive::Box(half, _)) => {
            // SAFETY: it only computes.
            let hull = unsafe { b3MakeBoxHull(half.x, half.y, half.z) };
            Geometry::Hull(Box::into_raw(Box::new(hull)).cast())
        }
        Shape::Hull(ref points) => {
            let (points, count) = (vectors(points), points.len() as i32);
            // SAFETY: the count is that of the array.
            let hull = unsafe { b3CreateHull(points.as_ptr(), count, count) };
            assert!(!hull.is_null());
            Geometry::Hull(hull)
        }
        Shape::Mesh(ref vertices, ref triangles) => {
            let mut vertices = vectors(vertices);
            let mut indices: Vec<_> = triangles.iter().flatten().map(|&at| at as i32).collect();
            let definition = b3MeshDef {
                vertices: vertices.as_mut_ptr(),
                indices: indices.as_mut_ptr(),
                materialIndices: null_mut(),
                weldTolerance: 0.0,
                vertexCount: vertices.len() as i32,
                triangleCount: triangles.len() as i32,
                weldVertices: false,
                useMedianSplit: false,
                identifyEdges: true,
            };
            // SAFETY: the counts are those of the arrays, and the scene's indices are in range.
            let mesh = unsafe { b3CreateMesh(&definition, null_mut(), 0) };
            assert!(!mesh.is_null());
            Geometry::Mesh(mesh)
        }
    }
}

impl World {
    pub fn new(scene: &Scene) -> Self {
        // SAFETY: the definition starts from its defaults.
        let id = unsafe {
            let gravity = vector(Vec3::NEG_Y * 9.81);
            let defaults = b3DefaultWorldDef();
            b3CreateWorld(&b3WorldDef { gravity, enableSleep: false, workerCount: 2, ..defaults })
        };
        let shapes: Vec<_> = scene.shapes.iter().map(geometry).collect();
        let mut world = Self { id, bodies: Vec::new() };
        scene.bodies.iter().for_each(|body| world.add(&shapes[body.shape], body));
        scene.joints.iter().for_each(|joint| world.join(scene, joint));
        world
    }

    fn add(&mut self, geometry: &Geometry, body: &Body) {
        // SAFETY: the definitions start from their defaults, and hulls and meshes are never freed.
        unsafe {
            let definition = b3BodyDef {
                type_: if body.moves {
                    b3BodyType_b3_dynamicBody
                } else {
                    b3BodyType_b3_staticBody
                },
                position: vector(body.position),
                rotation: quaternion(body.rotation),
                linearDamping: 0.05,
                angularDamping: 0.05,
                ..b3DefaultBodyDef()
            };
            let id = b3CreateBody(self.id, &definition);
            let mut shape = b3ShapeDef { density: 1000.0, ..b3DefaultShapeDef() };
            shape.baseMaterial.friction = 0.2;
            match geometry {
                Geometry::Ball(ball) => b3CreateSphereShape(id, &shape, ball),
                Geometry::Capsule(capsule) => b3CreateCapsuleShape(id, &shape, capsule),
                Geometry::Hull(hull) => b3CreateHullShape(id, &shape, *hull),
                Geometry::Mesh(mesh) => b3CreateMeshShape(id, &shape, *mesh, vector(Vec3::ONE)),
            };
            self.bodies.push(id);
        }
    }

    fn join(&mut self, scene: &Scene, joint: &Joint) {
        let turn = Quat::from_rotation_arc(Vec3::Z, joint.axis.unwrap_or(Vec3::Z));
        let frames = joint.bodies.map(|at| {
            let (position, inverse) =
                (scene.bodies[at].position, scene.bodies[at].rotation.inverse());
            b3Transform {
                p: vector(inverse * (joint.anchor - position)),
                q: quaternion(inverse * turn),
            }
        });
        // SAFETY: the definition starts from its defaults, and its bodies are of this world.
        unsafe {
            let mut definition = b3SphericalJointDef {
                enableConeLimit: joint.axis.is_some(),
                coneAngle: SWING,
                enableTwistLimit: joint.axis.is_some(),
                lowerTwistAngle: -TWIST,
                upperTwistAngle: TWIST,
                ..b3DefaultSphericalJointDef()
            };
            [definition.base.bodyIdA, definition.base.bodyIdB] =
                joint.bodies.map(|at| self.bodies[at]);
            [definition.base.localFrameA, definition.base.localFrameB] = frames;
            b3CreateSphericalJoint(self.id, &definition);
        }
    }

    pub fn step(&mut self) {
        // SAFETY: the world lives, and we hold it alone.
        unsafe { b3World_Step(self.id, compare::STEP, SUBSTEPS) }
    }

    pub fn positions(&self) -> Vec<Vec3> {
        // SAFETY: no body is ever destroyed.
        let transforms = self.bodies.iter().map(|&id| unsafe { b3Body_GetTransform(id) });
        transforms.map(|transform| Vec3::new(transform.p.x, transform.p.y, transform.p.z)).collect()
    }
}
