//! Writes shapes as records, children first.

use super::kind;
use super::read::check_sub_shapes;
use super::records::{Face, Grid, Taper, put_grip, put_part};
use crate::error::BinaryStateError;
use crate::geometry::primitive::Primitive;
use crate::shape::{Definition, PhysicsMaterial, Shape, scale};
use crate::stored::Put;
use std::collections::HashMap;
use twox_hash::XxHash3_64;

pub(crate) struct RecordWriter {
    file: Vec<u8>,
    count_at: usize,
    /// The record of each shape and material so far, by address.
    records: HashMap<usize, u32>,
    scanned_triangles: u64,
    sub_shapes: u64,
}

impl RecordWriter {
    pub fn new(mut file: Vec<u8>) -> Self {
        let count_at = file.len();
        file.put(0u32);
        Self { file, count_at, records: HashMap::new(), scanned_triangles: 0, sub_shapes: 0 }
    }

    /// Returns the shape's record. The shape must outlive the writer.
    pub fn add(&mut self, shape: &Shape) -> u32 {
        self.add_with(shape, write_body)
    }

    /// Gives the next number to what the reader has already.
    pub(super) fn skip(&mut self, address: usize) {
        self.records.insert(address, self.records.len() as u32);
    }

    pub(super) fn add_with(
        &mut self,
        shape: &Shape,
        write_body: impl FnOnce(&Shape, &mut Vec<u8>) -> u32,
    ) -> u32 {
        if let Some(&record) = self.records.get(&shape.address()) {
            return record;
        }
        let children: Vec<u32> = shape.children().map(|child| self.add(child.shape)).collect();
        let materials: Vec<u32> =
            shape.materials().iter().map(|material| self.add_material(material)).collect();
        if let Definition::Scaled { scanned_triangles, .. } = shape.0.definition {
            self.scanned_triangles += scanned_triangles;
        }
        self.sub_shapes += u64::from(shape.facts().nesting.expanded);
        self.add_record(shape.address(), &children, &materials, |body| write_body(shape, body))
    }

    pub(super) fn add_material(&mut self, material: &PhysicsMaterial) -> u32 {
        self.records.get(&material.address()).copied().unwrap_or_else(|| {
            self.add_record(material.address(), &[], &[], |body| write_material(material, body))
        })
    }

    fn add_record(
        &mut self,
        address: usize,
        children: &[u32],
        materials: &[u32],
        body: impl FnOnce(&mut Vec<u8>) -> u32,
    ) -> u32 {
        let kind_at = self.file.len();
        self.file.put(0u32).put_list(children.iter().copied()).put_list(materials.iter().copied());
        let body_at = self.file.put(0u32).len();
        let kind = body(&mut self.file);
        self.fill_in(kind_at, kind);
        self.fill_in(body_at - 4, (self.file.len() - body_at) as u32);
        let record = self.records.len() as u32;
        self.records.insert(address, record);
        record
    }

    fn fill_in(&mut self, at: usize, value: u32) {
        self.file[at..][..4].copy_from_slice(&value.to_le_bytes());
    }

    /// Refuses what the reader would.
    pub fn check_work(&self) -> Result<(), BinaryStateError> {
        scale::check_scanned(self.scanned_triangles)
            .and_then(|_| check_sub_shapes(self.sub_shapes))
            .map_err(|cause| BinaryStateError::Rejected(cause.to_string()))
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.fill_in(self.count_at, self.records.len() as u32);
        self.file
    }
}

impl Shape {
    /// A hash of all that cooking keeps, whichever parts are shared. It is worked out once.
    pub(crate) fn digest(&self) -> u64 {
        *self.0.digest.get_or_init(|| {
            let mut bytes = Vec::new();
            bytes.put_list(self.children().map(|child| child.shape.digest()));
            bytes.put(self.materials().len() as u32);
            for material in self.materials() {
                let kind = write_material(material, &mut bytes);
                bytes.put(kind);
            }
            let kind = write_body(self, &mut bytes);
            XxHash3_64::oneshot(bytes.put(kind))
        })
    }
}

/// These two return the record's kind.
fn write_material(material: &PhysicsMaterial, out: &mut Vec<u8>) -> u32 {
    out.put(material.user_data()).put_bytes(material.name().as_bytes());
    if !material.has_grip() {
        return kind::MATERIAL;
    }
    put_grip(out, **material.grip());
    kind::MATERIAL_WITH_GRIP
}

pub(super) fn write_body(shape: &Shape, out: &mut Vec<u8>) -> u32 {
    let (kind, _) = match &shape.0.definition {
        Definition::Primitive(primitive) => match **primitive {
            Primitive::Sphere { radius } => (kind::SPHERE, out.put(radius)),
            Primitive::Box { half_extent, convex_radius } => {
                (kind::BOX, out.put(half_extent).put(convex_radius))
            }
            Primitive::Capsule { half_height, radius } => {
                (kind::CAPSULE, out.put([half_height, radius]))
            }
            Primitive::Cylinder { half_height, radius, convex_radius } => {
                (kind::CYLINDER, out.put([half_height, radius, convex_radius]))
            }
            Primitive::TaperedCapsule(taper) => {
                (kind::TAPERED_CAPSULE, out.put(Taper::from(taper)))
            }
            Primitive::TaperedCylinder { taper, convex_radius } => {
                (kind::TAPERED_CYLINDER, out.put(Taper::from(taper)).put(convex_radius))
            }
            Primitive::Triangle { corners } => (kind::TRIANGLE, out.put(corners)),
            Primitive::Plane { normal, constant, half_extent } => {
                (kind::PLANE, out.put(normal).put([constant, half_extent]))
            }
            Primitive::Empty => (kind::EMPTY, out),
        },
        Definition::Hull(hull) => {
            out.put(hull.convex_radius).put_list(hull.corners.iter().copied());
            (
                kind::CONVEX_HULL,
                out.put_list(hull.faces.iter().copied().map(Face::from)).put_bytes(&hull.indices),
            )
        }
        Definition::Mesh(mesh) => {
            out.put(mesh.max_convex_extent).put_list(mesh.user_data.iter().copied());
            let kind = if mesh.two_sided { kind::TWO_SIDED_MESH } else { kind::MESH };
            (kind, out.put_bytes(shape.raw().buffer()))
        }
        Definition::HeightField(own) => (
            kind::HEIGHT_FIELD,
            out.put(Grid::from(own.grid))
                .put_bytes(&own.material_indices)
                .put_bytes(shape.raw().buffer()),
        ),
        Definition::Compound => {
            shape.children().for_each(|child| {
                _ = out.put(child.position).put(child.rotation).put(child.user_data)
            });
            (kind::COMPOUND, out)
        }
        Definition::RotatedTranslated => {
            let placement = shape.0.children[0].placement;
            (kind::ROTATED_TRANSLATED, out.put(placement.position).put(placement.rotation))
        }
        Definition::Scaled { scale, .. } => (kind::SCALED, out.put(*scale)),
        Definition::OffsetCenterOfMass { offset } => {
            (kind::OFFSET_CENTER_OF_MASS, out.put(*offset))
        }
        Definition::Part(settings) => (kind::PART, put_part(out, settings)),
    };
    kind
}
