//! Colliders that an artist authored in the file.

use crate::{Became, Bounds};
use ferrojolt::glam::{DAffine3, DVec3, Vec3Swizzles};

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub trigger: bool,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The triangles of its part.
    Mesh,
    /// The hull of those.
    Hull,
    Primitive(Placed),
}

/// Round ones lie along Y, and have their bottom radius first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Primitive {
    Box {
        half_extent: DVec3,
    },
    /// A sphere if it has no height.
    Capsule {
        half_height: f64,
        radii: [f64; 2],
    },
    Cylinder {
        half_height: f64,
        radii: [f64; 2],
    },
}

impl Primitive {
    /// Its farthest point in a direction.
    pub fn support(self, direction: DVec3) -> DVec3 {
        let (half_height, [bottom, top], outwards) = match self {
            Self::Box { half_extent } => return half_extent.copysign(direction),
            Self::Capsule { half_height, radii } => (half_height, radii, direction),
            Self::Cylinder { half_height, radii } => (half_height, radii, direction.with_y(0.0)),
        };
        let [low, high] = [(-half_height, bottom), (half_height, top)]
            .map(|(y, radius)| DVec3::Y * y + outwards.normalize_or_zero() * radius);
        if low.dot(direction) > high.dot(direction) { low } else { high }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub primitive: Primitive,
    pub transform: DAffine3,
    pub material: u16,
}

impl Placed {
    pub fn bounds(&self) -> Bounds {
        let to_local = self.transform.matrix3.transpose();
        let directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let farthest = directions.map(|direction| self.primitive.support(to_local * direction));
        Bounds::of(farthest.map(|point| self.transform.transform_point3(point)))
    }

    /// The primitive at the size that its transform gives it, unless that makes it another shape.
    pub fn scaled(&self) -> Option<Primitive> {
        // Exporters round scales and rotations to `f32`, and some to six decimals.
        const ROUNDING: f64 = 1e-4;
        let axes = [0, 1, 2].map(|axis| self.transform.matrix3.col(axis));
        let (scale, [x, y, z]) =
            (DVec3::from(axes.map(DVec3::length)), axes.map(DVec3::normalize_or_zero));
        let square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < ROUNDING);
        let equal = |a: f64, b: f64| (a - b).abs() <= ROUNDING * a;
        let (round, wide) = (equal(scale.x, scale.z), |radius| radius * scale.xz().max_element());
        match self.primitive {
            _ if !square || scale.min_element() <= 0.0 => None,
            Primitive::Box { half_extent } => {
                Some(Primitive::Box { half_extent: half_extent * scale })
            }
            Primitive::Capsule { half_height, radii } => {
                (round && equal(scale.x, scale.y)).then(|| Primitive::Capsule {
                    half_height: half_height * scale.y,
                    radii: radii.map(wide),
                })
            }
            Primitive::Cylinder { half_height, radii } => round.then(|| Primitive::Cylinder {
                half_height: half_height * scale.y,
                radii: radii.map(wide),
            }),
        }
    }

    pub fn became(&self) -> Became {
        match self.scaled() {
            None => Became::Hull,
            Some(Primitive::Box { .. }) => Became::Box,
            Some(Primitive::Capsule { half_height: 0.0, .. }) => Became::Sphere,
            Some(Primitive::Capsule { .. }) => Became::Capsule,
            Some(Primitive::Cylinder { .. }) => Became::Cylinder,
        }
    }
}
