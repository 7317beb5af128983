//! Reads records in two passes: how they hang together, and only then what each holds.

use super::kind;
use super::loans::Part;
use super::records::{Face, Grid, Taper, read_grip, read_part};
use crate::check::{self, Check, Rule, Verdict, require};
use crate::error::{BinaryStateError, InvalidValue, ShapeError};
use crate::geometry::height_field::Field;
use crate::geometry::hull::Hull;
use crate::geometry::primitive::Primitive;
use crate::limits::{MAX_EXPANDED_SUB_SHAPES, MAX_FILE_SUB_SHAPES, rules};
use crate::shape::facts::Nesting;
use crate::shape::{CompoundChild, Definition, PhysicsMaterial, Shape, scale};
use crate::stored::{Plain, Reader};
use std::fmt::Display;

/// A record's envelope. The two lists hold numbers of earlier records.
struct Record<'a> {
    kind: u32,
    children: &'a [u8],
    materials: &'a [u8],
    body: Reader<'a>,
    nesting: Nesting,
    used: bool,
    /// What stands in the place of a record that a delta leaves out.
    lent: Option<Part>,
}

fn numbers(list: &[u8]) -> impl ExactSizeIterator<Item = usize> + Clone {
    list.chunks_exact(4).map(|number| u32::read(number) as usize)
}

/// A kind's name, and how many children and materials it takes.
fn describe(kind: u32) -> Option<(&'static str, [usize; 2], usize)> {
    let simple = |name| (name, [0, 0], 1);
    let wrapper = |name| (name, [1, 1], 0);
    Some(match kind {
        kind::MATERIAL | kind::MATERIAL_WITH_GRIP => ("material", [0, 0], 0),
        kind::SPHERE => simple("sphere"),
        kind::BOX => simple("box"),
        kind::CAPSULE => simple("capsule"),
        kind::CYLINDER => simple("cylinder"),
        kind::TAPERED_CAPSULE => simple("tapered capsule"),
        kind::TAPERED_CYLINDER => simple("tapered cylinder"),
        kind::TRIANGLE => simple("triangle"),
        kind::PLANE => simple("plane"),
        kind::EMPTY => simple("empty shape"),
        kind::CONVEX_HULL => simple("convex hull"),
        kind::MESH => ("mesh", [0, 0], rules::MESH_MATERIALS.max),
        kind::TWO_SIDED_MESH => ("two-sided mesh", [0, 0], rules::MESH_MATERIALS.max),
        kind::HEIGHT_FIELD => ("height field", [0, 0], rules::FIELD_MATERIALS.max),
        kind::COMPOUND => ("compound", [1, MAX_EXPANDED_SUB_SHAPES as usize], 0),
        kind::ROTATED_TRANSLATED => wrapper("rotated-translated shape"),
        kind::SCALED => wrapper("scaled shape"),
        kind::OFFSET_CENTER_OF_MASS => wrapper("offset shape"),
        kind::PART => wrapper("part"),
        _ => return None,
    })
}

pub(super) fn check_sub_shapes(sum: u64) -> Verdict {
    Rule::from(0, MAX_FILE_SUB_SHAPES, "")
        .check("the sum of all records' sub-shapes", sum)
        .map(drop)
}

fn blame(number: usize, kind: u32, cause: impl Display) -> String {
    format!("record {number} ({}): {cause}", describe(kind).map_or("unknown", |(name, ..)| name))
}

/// Records whose links are sound, and which nest within the limits.
pub(crate) struct Catalogue<'a>(Vec<Record<'a>>);

impl<'a> Catalogue<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, BinaryStateError> {
        Self::read_after(Vec::new(), reader)
    }

    /// The first numbers go to `lent`.
    pub(super) fn read_after(
        lent: Vec<Part>,
        reader: &mut Reader<'a>,
    ) -> Result<Self, BinaryStateError> {
        let stand_in = |part: Part| {
            let (kind, nesting) = match &part {
                Part::Shape(shape) => (kind::EMPTY, shape.facts().nesting),
                Part::Material(_) => (kind::MATERIAL, Nesting::default()),
            };
            let (body, lent) = (Reader::default(), Some(part));
            Record { kind, children: &[], materials: &[], body, nesting, used: true, lent }
        };
        let count: u32 = reader
            .get("the list of records")
            .map_err(|cause| BinaryStateError::Rejected(cause.to_string()))?;
        let (mut catalogue, mut expanded) = (Self(lent.into_iter().map(stand_in).collect()), 0);
        for number in catalogue.0.len()..count as usize {
            let kind = { *reader }.get("the kind").unwrap_or(u32::MAX);
            let record = catalogue.read_envelope(reader).and_then(|record| {
                expanded += u64::from(record.nesting.expanded);
                check_sub_shapes(expanded)?;
                Ok(record)
            });
            catalogue.0.push(
                record.map_err(|cause| BinaryStateError::Rejected(blame(number, kind, cause)))?,
            );
        }
        Ok(catalogue)
    }

    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub(super) fn body_mut(&mut self, number: u64) -> Option<&mut Reader<'a>> {
        let record = self.0.get_mut(usize::try_from(number).ok()?)?;
        record.lent.is_none().then_some(&mut record.body)
    }

    fn read_envelope(&mut self, reader: &mut Reader<'a>) -> Result<Record<'a>, ShapeError> {
        let kind = reader.get("the kind")?;
        let unknown = || InvalidValue::new("the kind", kind, "one that this release knows");
        let (_, [least, most], most_materials) = describe(kind).ok_or_else(unknown)?;
        let mut list = |name: &str, counts: Rule<usize>| {
            let count = counts
                .check(format_args!("the number of {name}"), reader.get::<u32>(name)? as usize)?;
            reader.take(name, 4 * count as u64)
        };
        let children = list("children", Rule::from(least, most, ""))?;
        let materials = list("materials", Rule::from(0, most_materials, ""))?;
        numbers(children).try_for_each(|number| self.claim("a child", number, false))?;
        numbers(materials).try_for_each(|number| self.claim("a material", number, true))?;
        let nesting = Nesting::around(numbers(children).map(|number| self.0[number].nesting))?;
        Ok(Record {
            kind,
            children,
            materials,
            body: Reader(reader.bytes("the body")?),
            nesting,
            used: false,
            lent: None,
        })
    }

    fn claim(&mut self, role: &str, number: usize, material: bool) -> Verdict {
        let number = check::index(role, number, self.0.len(), "earlier records")?;
        self.0[number].used = true;
        let rule = if material { "a material's record" } else { "a shape's record" };
        require(kind::is_material(self.0[number].kind) == material, role, number, rule)
    }

    /// Builds everything, and returns the shapes of the records in `roots`.
    pub fn build(mut self, roots: &[u32]) -> Result<Vec<Shape>, ShapeError> {
        for &root in roots {
            self.claim("the root", root as usize, false)
                .map_err(|cause| BinaryStateError::Rejected(cause.to_string()))?;
        }
        if let Some(number) = self.0.iter().position(|record| !record.used) {
            return Err(BinaryStateError::Rejected(blame(
                number,
                self.0[number].kind,
                "nothing uses it",
            ))
            .into());
        }
        let mut built = Built { shapes: Vec::new(), materials: Vec::new(), scanned_triangles: 0 };
        for (number, record) in self.0.iter().enumerate() {
            built.add(record).map_err(|cause| match cause {
                ShapeError::InitFailed => cause,
                cause => BinaryStateError::Malformed(blame(number, record.kind, cause)).into(),
            })?;
        }
        Ok(roots.iter().filter_map(|&root| built.shapes[root as usize].clone()).collect())
    }
}

/// By record. Each record is in one of the two lists, and `None` in the other.
struct Built {
    shapes: Vec<Option<Shape>>,
    materials: Vec<Option<PhysicsMaterial>>,
    scanned_triangles: u64,
}

impl Built {
    fn add(&mut self, record: &Record) -> Result<(), ShapeError> {
        let mut body = record.body;
        let (shape, material) = if let Some(part) = record.lent.clone() {
            match part {
                Part::Shape(shape) => (Some(shape), None),
                Part::Material(material) => (None, Some(material)),
            }
        } else if kind::is_material(record.kind) {
            (None, Some(read_material(record.kind, &mut body)?))
        } else {
            let children: Vec<_> =
                numbers(record.children).filter_map(|n| self.shapes[n].as_ref()).collect();
            let materials: Vec<_> =
                numbers(record.materials).filter_map(|n| self.materials[n].clone()).collect();
            (Some(read_shape(record.kind, &mut body, &children, &materials)?), None)
        };
        body.end()?;
        if let Some(Definition::Scaled { scanned_triangles, .. }) =
            shape.as_ref().map(|shape| &shape.0.definition)
        {
            self.scanned_triangles += scanned_triangles;
            scale::check_scanned(self.scanned_triangles)?;
        }
        self.shapes.push(shape);
        self.materials.push(material);
        Ok(())
    }
}

fn read_material(kind: u32, body: &mut Reader) -> Result<PhysicsMaterial, ShapeError> {
    let (user_data, name) = (body.get("user_data")?, body.bytes("name")?);
    let name = str::from_utf8(name).map_err(|cause| InvalidValue::new("name", cause, "UTF-8"))?;
    let material = PhysicsMaterial::with_name(user_data, name)?;
    if kind == kind::MATERIAL { Ok(material) } else { material.with_grip(read_grip(body)?) }
}

fn read_shape(
    kind: u32,
    body: &mut Reader,
    children: &[&Shape],
    materials: &[PhysicsMaterial],
) -> Result<Shape, ShapeError> {
    match kind {
        kind::CONVEX_HULL => {
            let hull = Hull {
                convex_radius: body.get("convex_radius")?,
                corners: body.list("corners")?.collect(),
                faces: body.list::<Face>("faces")?.map(Into::into).collect(),
                indices: body.bytes("indices")?.to_vec(),
            };
            Shape::from_hull(hull.checked()?, materials.first())
        }
        kind::MESH | kind::TWO_SIDED_MESH => {
            let (max_convex_extent, user_data) =
                (body.get("max_convex_extent")?, body.list("user_data")?);
            Shape::from_tree(
                body.bytes("the tree")?,
                max_convex_extent,
                user_data.collect(),
                kind == kind::TWO_SIDED_MESH,
                materials,
            )
        }
        kind::HEIGHT_FIELD => {
            let (grid, material_indices) =
                (body.get::<Grid>("the grid")?.into(), body.bytes("material_indices")?);
            Shape::from_field(
                Field { grid, data: body.bytes("data")? },
                material_indices.into(),
                materials,
            )
        }
        kind::COMPOUND => {
            let child = |&shape| {
                let (position, rotation) = (body.get("position")?, body.get("rotation")?);
                Ok(CompoundChild { shape, position, rotation, user_data: body.get("user_data")? })
            };
            Shape::new_compound(&children.iter().map(child).collect::<Verdict<Vec<_>>>()?)
        }
        kind::ROTATED_TRANSLATED => {
            Shape::new_rotated_translated(children[0], body.get("position")?, body.get("rotation")?)
        }
        kind::SCALED => Shape::new_scaled(children[0], body.get("scale")?),
        kind::OFFSET_CENTER_OF_MASS => {
            Shape::new_offset_center_of_mass(children[0], body.get("offset")?)
        }
        kind::PART => Shape::new_part(children[0], &read_part(body)?),
        _ => Shape::from_primitive(read_primitive(kind, body)?, materials.first()),
    }
}

fn read_primitive(kind: u32, body: &mut Reader) -> Verdict<Primitive> {
    Ok(match kind {
        kind::SPHERE => Primitive::Sphere { radius: body.get("radius")? },
        kind::BOX => Primitive::Box {
            half_extent: body.get("half_extent")?,
            convex_radius: body.get("convex_radius")?,
        },
        kind::CAPSULE => Primitive::Capsule {
            half_height: body.get("half_height")?,
            radius: body.get("radius")?,
        },
        kind::CYLINDER => {
            let [half_height, radius, convex_radius] = body.get("the sizes")?;
            Primitive::Cylinder { half_height, radius, convex_radius }
        }
        kind::TAPERED_CAPSULE => Primitive::TaperedCapsule(body.get::<Taper>("the sizes")?.into()),
        kind::TAPERED_CYLINDER => Primitive::TaperedCylinder {
            taper: body.get::<Taper>("the sizes")?.into(),
            convex_radius: body.get("convex_radius")?,
        },
        kind::TRIANGLE => Primitive::Triangle { corners: body.get("the corners")? },
        kind::PLANE => {
            let (normal, [constant, half_extent]) = (body.get("normal")?, body.get("the sizes")?);
            Primitive::Plane { normal, constant, half_extent }
        }
        _ => Primitive::Empty,
    })
}
