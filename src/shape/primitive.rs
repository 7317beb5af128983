//! Constructors for the shapes that a few numbers describe.

use super::{Definition, Facts, Mobility, PhysicsMaterial, Shape, default_convex_radius};
use crate::check::Check;
use crate::error::ShapeError;
use crate::ffi::ShapeRef;
use crate::geometry::primitive::{Primitive, Taper};
use glam::Vec3;

impl Shape {
    pub(super) fn from_primitive(
        primitive: Primitive,
        material: Option<&PhysicsMaterial>,
    ) -> Result<Self, ShapeError> {
        let primitive = primitive.checked()?;
        let facts = match *primitive {
            Primitive::Plane { .. } => Facts::surface(primitive.bounds(), Mobility::Static, 0),
            _ => Facts::convex(primitive.bounds(), primitive.solid()).within_extent()?,
        };
        let raw = ShapeRef::primitive(&primitive)?;
        Ok(Self::leaf(raw, Definition::Primitive(primitive), material.cloned().as_slice(), facts))
    }

    /// A box around the origin that reaches `half_extent` metres along each axis.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let error = Shape::new_box(Vec3::new(1.0, -1.0, 1.0)).unwrap_err();
    /// assert_eq!(error.to_string(), "half_extent.y is -1, must be above 0 and at most 2000 m");
    /// ```
    pub fn new_box(half_extent: Vec3) -> Result<Self, ShapeError> {
        Self::new_box_with_convex_radius(
            half_extent,
            default_convex_radius(half_extent.min_element()),
        )
    }

    /// [`new_box`](Self::new_box) with a [convex radius](Self#convex-radius) of your own.
    pub fn new_box_with_convex_radius(
        half_extent: Vec3,
        convex_radius: f32,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Box { half_extent, convex_radius }, None)
    }

    /// [`new_box_with_convex_radius`](Self::new_box_with_convex_radius) with a material.
    pub fn new_box_with_material(
        half_extent: Vec3,
        convex_radius: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Box { half_extent, convex_radius }, Some(material))
    }

    /// A sphere around the origin.
    pub fn new_sphere(radius: f32) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Sphere { radius }, None)
    }

    /// [`new_sphere`](Self::new_sphere) with a material.
    pub fn new_sphere_with_material(
        radius: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Sphere { radius }, Some(material))
    }

    /// An upright capsule around the origin. Its top is at y = `half_height_of_cylinder + radius`.
    pub fn new_capsule(half_height_of_cylinder: f32, radius: f32) -> Result<Self, ShapeError> {
        Self::from_primitive(
            Primitive::Capsule { half_height: half_height_of_cylinder, radius },
            None,
        )
    }

    /// [`new_capsule`](Self::new_capsule) with a material.
    pub fn new_capsule_with_material(
        half_height_of_cylinder: f32,
        radius: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        let capsule = Primitive::Capsule { half_height: half_height_of_cylinder, radius };
        Self::from_primitive(capsule, Some(material))
    }

    /// An upright cylinder around the origin. Its top is at y = `half_height`.
    pub fn new_cylinder(half_height: f32, radius: f32) -> Result<Self, ShapeError> {
        Self::new_cylinder_with_convex_radius(
            half_height,
            radius,
            default_convex_radius(half_height.min(radius)),
        )
    }

    /// [`new_cylinder`](Self::new_cylinder) with a [convex radius](Self#convex-radius) of your own.
    pub fn new_cylinder_with_convex_radius(
        half_height: f32,
        radius: f32,
        convex_radius: f32,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Cylinder { half_height, radius, convex_radius }, None)
    }

    /// [`new_cylinder_with_convex_radius`](Self::new_cylinder_with_convex_radius) with a material.
    pub fn new_cylinder_with_material(
        half_height: f32,
        radius: f32,
        convex_radius: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(
            Primitive::Cylinder { half_height, radius, convex_radius },
            Some(material),
        )
    }

    /// Two spheres, centred at y = ±`half_height`, and the cone that joins them.
    ///
    /// Its centre of mass is taken to lie halfway between its ends. The radii must differ by less
    /// than `2 * half_height`, or one sphere would hold the other.
    pub fn new_tapered_capsule(
        half_height: f32,
        top_radius: f32,
        bottom_radius: f32,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(
            Primitive::TaperedCapsule(Taper { half_height, top_radius, bottom_radius }),
            None,
        )
    }

    /// Two discs, at y = ±`half_height`, and the solid between them. One radius may be 0, for a cone.
    ///
    /// The radii must differ; [`new_cylinder`](Self::new_cylinder) is for equal ones.
    pub fn new_tapered_cylinder(
        half_height: f32,
        top_radius: f32,
        bottom_radius: f32,
    ) -> Result<Self, ShapeError> {
        Self::new_tapered_cylinder_with_convex_radius(
            half_height,
            top_radius,
            bottom_radius,
            default_convex_radius(half_height.min(top_radius.max(bottom_radius))),
        )
    }

    /// [`new_tapered_cylinder`](Self::new_tapered_cylinder) with a
    /// [convex radius](Self#convex-radius) of your own.
    pub fn new_tapered_cylinder_with_convex_radius(
        half_height: f32,
        top_radius: f32,
        bottom_radius: f32,
        convex_radius: f32,
    ) -> Result<Self, ShapeError> {
        let taper = Taper { half_height, top_radius, bottom_radius };
        Self::from_primitive(Primitive::TaperedCylinder { taper, convex_radius }, None)
    }

    /// One triangle, whose corners run counter-clockwise as seen from its front.
    ///
    /// Bodies collide only with that front. It has no volume, so a body that moves with it needs a
    /// [`mass`](crate::BodySettings::mass).
    pub fn new_triangle(a: Vec3, b: Vec3, c: Vec3) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Triangle { corners: [a, b, c] }, None)
    }

    /// Solid ground wherever `normal · p + constant < 0`. For static bodies only.
    ///
    /// It ends `half_extent` metres from the point `-constant * normal`, sideways and in depth.
    /// Contacts at that rim are unreliable, so keep bodies away from it. A plane cannot be scaled,
    /// and does not collide with meshes, height fields or other planes.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let ground = Shape::new_plane(Vec3::Y, 0.0, 500.0)?;
    /// assert_eq!(ground.bounds().min, Vec3::splat(-500.0));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_plane(normal: Vec3, constant: f32, half_extent: f32) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Plane { normal, constant, half_extent }, None)
    }

    /// [`new_plane`](Self::new_plane) with a material.
    pub fn new_plane_with_material(
        normal: Vec3,
        constant: f32,
        half_extent: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Plane { normal, constant, half_extent }, Some(material))
    }

    /// A shape that nothing touches, for a body that is only there to be moved or joined. It counts
    /// as 1 kg, with an inertia of 1 kg·m².
    pub fn new_empty() -> Result<Self, ShapeError> {
        Self::from_primitive(Primitive::Empty, None)
    }

    /// A copy of a primitive or a convex hull, made of `material`.
    ///
    /// Meshes and height fields take their materials in their settings, and other shapes have those
    /// of their children.
    pub fn with_material(&self, material: &PhysicsMaterial) -> Result<Self, ShapeError> {
        match &self.0.definition {
            Definition::Primitive(primitive) => Self::from_primitive(**primitive, Some(material)),
            Definition::Hull(hull) => Self::from_hull(hull.clone(), Some(material)),
            _ => Err(self.wrong_kind("a primitive or a convex hull").into()),
        }
    }
}
