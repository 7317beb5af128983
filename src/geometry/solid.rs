//! Mass, centre of mass and inertia.

use glam::{DMat3, DQuat, DVec3};
use std::f64::consts::PI;

/// The density of a body unless it is given another: that of water, in kg/m³.
pub(crate) const DEFAULT_DENSITY: f32 = 1000.0;

/// The bottom, the top, and the squared radius at a height between them.
type Section<'a> = (f64, f64, &'a dyn Fn(f64) -> f64);

/// How a shape's mass is laid out, at the default density.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub volume: f64,
    pub mass: f64,
    pub center: DVec3,
    /// The sum of m·r·rᵀ about `center`. Unlike the inertia tensor, it transforms with the shape.
    pub moment: DMat3,
}

impl Solid {
    pub const NONE: Self =
        Self { volume: 0.0, mass: 0.0, center: DVec3::ZERO, moment: DMat3::ZERO };

    /// From the integrals of 1, r and r·rᵀ over a volume.
    pub fn from_integrals(volume: f64, first: DVec3, second: DMat3) -> Self {
        let center = if volume > 0.0 { first / volume } else { DVec3::ZERO };
        let density = f64::from(DEFAULT_DENSITY);
        let moment = (second - outer(center) * volume) * density;
        Self { volume, mass: volume * density, center, moment }
    }

    pub fn cuboid(half_extent: DVec3) -> Self {
        let volume = 8.0 * half_extent.element_product();
        let second = DMat3::from_diagonal(half_extent * half_extent * volume / 3.0);
        Self::from_integrals(volume, DVec3::ZERO, second)
    }

    /// A solid turned about the Y axis, in sections. The squared radius must be quadratic in each,
    /// so that three Gauss points integrate it exactly.
    pub fn revolved(sections: &[Section]) -> Self {
        let node = 0.6f64.sqrt();
        let [mut volume, mut first, mut along, mut across] = [0.0; 4];
        for &(bottom, top, radius_squared) in sections {
            let (middle, half) = (0.5 * (bottom + top), 0.5 * (top - bottom));
            for (offset, weight) in [(-node, 5.0 / 9.0), (0.0, 8.0 / 9.0), (node, 5.0 / 9.0)] {
                let y = middle + half * offset;
                let radius_squared = radius_squared(y).max(0.0);
                let slice = PI * radius_squared * weight * half;
                volume += slice;
                first += slice * y;
                along += slice * y * y;
                across += slice * radius_squared / 4.0;
            }
        }
        let second = DMat3::from_diagonal(DVec3::new(across, along, across));
        Self::from_integrals(volume, DVec3::Y * first, second)
    }

    /// After `matrix` and then `offset`.
    pub fn transformed(self, matrix: DMat3, growth: f64, offset: DVec3) -> Self {
        Self {
            volume: self.volume * growth,
            mass: self.mass * growth,
            center: matrix * self.center + offset,
            moment: matrix * self.moment * matrix.transpose() * growth,
        }
    }

    /// The same solid, turning about another point.
    pub fn about(self, center: DVec3) -> Self {
        Self { center, moment: self.moment + outer(center - self.center) * self.mass, ..self }
    }

    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        let first: DVec3 = parts.clone().map(|part| part.center * part.mass).sum();
        let center = if mass > 0.0 { first / mass } else { DVec3::ZERO };
        Self {
            volume: parts.clone().map(|part| part.volume).sum(),
            mass,
            center,
            moment: parts.map(|part| part.about(center).moment).sum(),
        }
    }

    pub fn inertia(&self) -> DMat3 {
        let [x, y, z] = self.moment.diagonal().to_array();
        let mut inertia = -self.moment;
        // Not from the trace, where the long axis of a needle would swallow the other two.
        (inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) = (y + z, x + z, x + y);
        inertia
    }
}

pub(crate) fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The eigenvalues of a symmetric matrix and the rotation onto their axes, by Jacobi's method.
pub(crate) fn principal_axes(mut matrix: DMat3) -> (DVec3, DQuat) {
    if matrix == DMat3::from_diagonal(matrix.diagonal()) {
        return (matrix.diagonal(), DQuat::IDENTITY);
    }
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(24) {
        let (pp, qq, pq) = (matrix.col(p)[p], matrix.col(q)[q], matrix.col(q)[p]);
        if pq.abs() <= 1e-12 * (pp.abs() + qq.abs()) {
            continue;
        }
        let theta = (qq - pp) / (2.0 * pq);
        let tangent = theta.signum() / (theta.abs() + (theta * theta + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let mut turn = DMat3::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(q)[q]) = (cosine, cosine);
        (turn.col_mut(q)[p], turn.col_mut(p)[q]) = (tangent * cosine, -tangent * cosine);
        matrix = turn.transpose() * matrix * turn;
        axes *= turn;
    }
    (matrix.diagonal(), DQuat::from_mat3(&axes).normalize())
}
