//! The shapes that a few numbers describe.

use super::bounds::Bounds;
use super::solid::{DEFAULT_DENSITY, Solid};
use super::thinness;
use crate::check::{self, Check, Number, Verdict};
use crate::limits::{self, rules};
use glam::{DMat3, DVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Primitive {
    Sphere { radius: f32 },
    Box { half_extent: Vec3, convex_radius: f32 },
    Capsule { half_height: f32, radius: f32 },
    Cylinder { half_height: f32, radius: f32, convex_radius: f32 },
    TaperedCapsule(Taper),
    TaperedCylinder { taper: Taper, convex_radius: f32 },
    Triangle { corners: [Vec3; 3] },
    Plane { normal: Vec3, constant: f32, half_extent: f32 },
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Taper {
    pub half_height: f32,
    pub top_radius: f32,
    pub bottom_radius: f32,
}

impl Taper {
    fn widened(self) -> [f64; 3] {
        [self.half_height, self.top_radius, self.bottom_radius].map(f64::from)
    }

    fn larger_radius(self) -> f32 {
        self.top_radius.max(self.bottom_radius)
    }

    fn check_as_capsule(self) -> Verdict {
        rules::SIZE.check("half_height", self.half_height)?;
        rules::SIZE.check("top_radius", self.top_radius)?;
        rules::SIZE.check("bottom_radius", self.bottom_radius)?;
        rules::SIZE
            .check("half_height + the larger radius", self.half_height + self.larger_radius())?;
        let [half_height, top, bottom] = self.widened();
        let most = 2.0 * half_height * (1.0 - 1.0 / f64::from(1 << 21));
        // Jolt makes the second test in `f32`, and would hand back a sphere.
        let distinct = (top - bottom).abs() <= most
            && self.larger_radius()
                < 2.0 * self.half_height + self.top_radius.min(self.bottom_radius);
        check::require(
            distinct,
            "the difference between top_radius and bottom_radius",
            (self.top_radius - self.bottom_radius).abs().show(),
            "less than twice half_height, or one end holds the other; use new_sphere",
        )
    }

    fn check_as_cylinder(self) -> Verdict {
        rules::SIZE.check("half_height", self.half_height)?;
        rules::SIZE_OR_ZERO.check("top_radius", self.top_radius)?;
        rules::SIZE_OR_ZERO.check("bottom_radius", self.bottom_radius)?;
        check::require(
            self.top_radius != self.bottom_radius,
            "top_radius",
            self.top_radius.show(),
            "different from bottom_radius; use new_cylinder",
        )?;
        // Jolt divides by the sum of the squared radii, which must not underflow.
        let squarable = check::Rule::from(f32::MIN_POSITIVE.sqrt(), limits::MAX_SHAPE_EXTENT, "m");
        squarable.check("the larger radius", self.larger_radius()).map(drop)
    }
}

impl Check for Primitive {
    fn check(mut self) -> Verdict<Self> {
        match &mut self {
            Self::Sphere { radius } => drop(rules::SIZE.check("radius", *radius)?),
            Self::Box { half_extent, convex_radius } => {
                rules::SIZE.check_each("half_extent", *half_extent)?;
                fit_convex_radius(convex_radius, half_extent.min_element())?;
            }
            Self::Capsule { half_height, radius } => {
                rules::SIZE.check("half_height_of_cylinder", *half_height)?;
                rules::SIZE.check("radius", *radius)?;
                rules::SIZE.check("half_height_of_cylinder + radius", *half_height + *radius)?;
            }
            Self::Cylinder { half_height, radius, convex_radius } => {
                rules::SIZE.check("half_height", *half_height)?;
                rules::SIZE.check("radius", *radius)?;
                fit_convex_radius(convex_radius, half_height.min(*radius))?;
            }
            Self::TaperedCapsule(taper) => taper.check_as_capsule()?,
            Self::TaperedCylinder { taper, convex_radius } => {
                taper.check_as_cylinder()?;
                fit_convex_radius(convex_radius, taper.top_radius.min(taper.bottom_radius))?;
            }
            Self::Triangle { corners } => check_triangle(*corners)?,
            Self::Plane { normal, constant, half_extent } => {
                *normal = check::unit_vector("normal", *normal)?;
                rules::COORDINATE.check("constant", *constant)?;
                rules::SIZE.check("half_extent", *half_extent)?;
                super::check_bounds(self.bounds(), DVec3::ZERO)?;
            }
            Self::Empty => {}
        }
        Ok(self)
    }
}

fn fit_convex_radius(convex_radius: &mut f32, room: f32) -> Verdict {
    // Adding zero turns -0 into 0, so that equal shapes save equal bytes.
    *convex_radius = rules::CONVEX_RADIUS.check("convex_radius", *convex_radius)?.min(room) + 0.0;
    Ok(())
}

fn check_triangle(corners: [Vec3; 3]) -> Verdict {
    for (name, corner) in ["a", "b", "c"].into_iter().zip(corners) {
        rules::COORDINATE.check_each(name, corner)?;
    }
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    check::require(
        thinness::Margin::new(0.0, DVec3::ZERO).allows([a, b, c]),
        "the triangle's area",
        ((0.5 * (b - a).cross(c - a).length()) as f32).show(),
        "above 5e-7 m² by more than rounding can take away",
    )
}

impl Primitive {
    pub fn bounds(&self) -> Bounds {
        let upright = |radius: f32, half_height: f32| {
            Bounds::around(DVec3::ZERO, Vec3::new(radius, half_height, radius).as_dvec3())
        };
        match *self {
            Self::Box { half_extent, .. } => Bounds::around(DVec3::ZERO, half_extent.as_dvec3()),
            Self::Cylinder { half_height, radius, .. } => upright(radius, half_height),
            Self::TaperedCylinder { taper, .. } => {
                upright(taper.larger_radius(), taper.half_height)
            }
            Self::Sphere { .. } | Self::Capsule { .. } | Self::TaperedCapsule(_) => {
                self.tight_bounds(DMat3::IDENTITY).unwrap_or(Bounds::NOTHING)
            }
            Self::Triangle { corners } => Bounds::of(corners.map(|corner| corner.as_dvec3())),
            Self::Plane { normal, half_extent, .. } => {
                let depth = normal.as_dvec3() * f64::from(half_extent);
                Bounds::of(self.plane_corners().into_iter().flatten().flat_map(|c| [c, c - depth]))
            }
            Self::Empty => Bounds::of([DVec3::ZERO]),
        }
    }

    /// For round shapes, the bounds after a rotation, which a turned box would overstate.
    pub fn tight_bounds(&self, rotation: DMat3) -> Option<Bounds> {
        let [half_height, top, bottom] = match *self {
            Self::Sphere { radius } => [0.0, radius, radius].map(f64::from),
            Self::Capsule { half_height, radius } => [half_height, radius, radius].map(f64::from),
            Self::TaperedCapsule(taper) => taper.widened(),
            _ => return None,
        };
        let end = |y: f64, radius| Bounds::around(rotation.y_axis * y, DVec3::splat(radius));
        Some(end(half_height, top).union(end(-half_height, bottom)))
    }

    /// The square that a plane ends at, as Jolt lays it, counter-clockwise from the front.
    pub fn plane_corners(&self) -> Option<[DVec3; 4]> {
        let Self::Plane { normal, constant, half_extent } = *self else { return None };
        let normal = normal.as_dvec3();
        let level = normal.cross(DVec3::Y);
        let level =
            if level.length_squared() > f32::MIN_POSITIVE.into() { level } else { DVec3::X };
        let second = level.cross(normal).normalize() * f64::from(half_extent);
        let (first, center) = (normal.cross(second), normal * -f64::from(constant));
        Some([first + second, first - second, -first - second, second - first].map(|c| center + c))
    }

    pub fn solid(&self) -> Solid {
        match *self {
            Self::Sphere { radius } => rounded_cone([0.0, radius, radius].map(f64::from)),
            Self::Box { half_extent, .. } => Solid::cuboid(half_extent.as_dvec3()),
            Self::Capsule { half_height, radius } => {
                rounded_cone([half_height, radius, radius].map(f64::from))
            }
            Self::Cylinder { half_height, radius, .. } => {
                cone([half_height, radius, radius].map(f64::from))
            }
            Self::TaperedCapsule(taper) => {
                // Jolt puts the centre of mass halfway between the two ends.
                let [_, top, bottom] = taper.widened();
                rounded_cone(taper.widened()).about(DVec3::Y * 0.5 * (top - bottom))
            }
            Self::TaperedCylinder { taper, .. } => cone(taper.widened()),
            Self::Triangle { .. } | Self::Plane { .. } => Solid::NONE,
            // As in Jolt, so that a body without a surface can still move.
            Self::Empty => Solid { mass: 1.0, moment: DMat3::IDENTITY * 0.5, ..Solid::NONE },
        }
    }

    /// Jolt weighs a tapered capsule as a box. At this density the box has the true mass, so Jolt
    /// finds the same centre of mass for a compound as we do.
    pub fn density_for_jolt(&self) -> f32 {
        let Self::TaperedCapsule(taper) = self else { return DEFAULT_DENSITY };
        let [half_height, top, bottom] = taper.widened();
        let radius = 0.5 * (top + bottom);
        (self.solid().mass / (8.0 * radius * radius * (half_height + radius))) as f32
    }
}

fn cone([half_height, top, bottom]: [f64; 3]) -> Solid {
    let radius = |y: f64| 0.5 * (top + bottom + (top - bottom) * y / half_height);
    let solid = Solid::revolved(&[(-half_height, half_height, &|y| radius(y) * radius(y))]);
    centered_if(top == bottom, solid)
}

/// Two spheres and the cone that touches both.
fn rounded_cone([half_height, top, bottom]: [f64; 3]) -> Solid {
    let sine = if top == bottom { 0.0 } else { (bottom - top) / (2.0 * half_height) };
    let (low, high) = (bottom * sine - half_height, top * sine + half_height);
    let side = |y: f64| bottom - (y + half_height) * sine;
    let solid = Solid::revolved(&[
        (-half_height - bottom, low, &|y| bottom * bottom - (y + half_height) * (y + half_height)),
        (low, high, &|y| side(y) * side(y) / (1.0 - sine * sine)),
        (high, half_height + top, &|y| top * top - (y - half_height) * (y - half_height)),
    ]);
    centered_if(top == bottom, solid)
}

/// Removes what rounding leaves of a symmetric solid's centre.
fn centered_if(symmetric: bool, solid: Solid) -> Solid {
    if symmetric { Solid { center: DVec3::ZERO, ..solid } } else { solid }
}
