//! Flat floors of every make, the things that games put on them, and seeded sweeps over both.

use crate::support::*;
use fastrand::Rng;
use std::f32::consts::FRAC_PI_2;

pub const RATES: [f32; 4] = [30.0, 60.0, 120.0, 240.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Make {
    Mesh,
    HeightField,
    Compound,
    Boxes,
    Hulls,
    KinematicBoxes,
    MeshSheets,
    MeshBlocks,
    FieldTiles,
}

impl Make {
    pub const ALL: [Self; 9] = [
        Self::Mesh,
        Self::HeightField,
        Self::Compound,
        Self::Boxes,
        Self::Hulls,
        Self::KinematicBoxes,
        Self::MeshSheets,
        Self::MeshBlocks,
        Self::FieldTiles,
    ];
}

/// A square of tiles around the origin, with its top at y = 0 before it is turned.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub make: Make,
    pub tile: f32,
    pub thickness: f32,
    pub turn: Quat,
}

impl Floor {
    const TILES: u32 = 12;

    pub fn new(make: Make, tile: f32, thickness: f32) -> Self {
        Self { make, tile, thickness, turn: Quat::IDENTITY }
    }

    pub fn half_width(&self) -> f32 {
        self.tile * Self::TILES as f32 / 2.0
    }

    /// A world with this floor, whose gravity is square to it.
    pub fn world(&self, friction: f32) -> Outcome<PhysicsWorld> {
        let mut world = PhysicsWorld::new(small().gravity(self.turn * Vec3::NEG_Y * G))?;
        let half = v(self.tile, self.thickness, self.tile) / 2.0;
        let middles = (0..Self::TILES.pow(2)).map(|number| {
            let [x, z] = [number % Self::TILES, number / Self::TILES]
                .map(|index| (index as f32 + 0.5) * self.tile - self.half_width());
            v(x, 0.0, z)
        });
        let field = |cells: u32, width: f32| {
            let spacing = width / cells as f32;
            let grid = HeightFieldSettings::default().offset(v(-width, 0.0, -width) / 2.0);
            let heights = vec![0.0; (cells as usize + 1).pow(2)];
            Shape::new_height_field(cells + 1, &heights, &grid.scale(v(spacing, 1.0, spacing)))
        };
        let sunk = Vec3::NEG_Y * half.y;
        let (shape, offset) = match self.make {
            Make::Mesh => (flat_mesh(Self::TILES, self.tile), None),
            Make::HeightField => (field(Self::TILES, 2.0 * self.half_width())?, None),
            Make::Compound => {
                let tile = Shape::new_box(half)?;
                let tiles = middles.clone().map(|middle| CompoundChild::new(&tile, middle + sunk));
                (Shape::new_compound(&tiles.collect::<Vec<_>>())?, None)
            }
            Make::Boxes | Make::KinematicBoxes => (Shape::new_box(half)?, Some(sunk)),
            Make::Hulls => (Shape::new_convex_hull(&box_corners(half))?, Some(sunk)),
            Make::MeshSheets => (flat_mesh(1, self.tile), Some(Vec3::ZERO)),
            Make::MeshBlocks => (Shape::new_scaled(&cube_mesh(), half)?, Some(sunk)),
            Make::FieldTiles => (field(2, self.tile)?, Some(Vec3::ZERO)),
        };
        let places = offset.map_or(vec![Vec3::ZERO], |by| middles.map(|at| at + by).collect());
        let kind = match self.make {
            Make::KinematicBoxes => BodySettings::new_kinematic(),
            _ => BodySettings::new_static(),
        };
        let placed = |at| kind.position(to_rvec3(self.turn * at)).rotation(self.turn);
        world
            .create_bodies(places.into_iter().map(|at| (&shape, placed(at).friction(friction))))?;
        Ok(world)
    }
}

/// Something that stands on y = 0 when its origin is `height` above that.
pub struct Thing {
    pub name: &'static str,
    pub shape: Shape,
    pub height: f32,
    /// Whether it rolls along X.
    pub rolls: bool,
}

/// One of a dozen things, which fits into a cube of that size.
pub fn thing(rng: &mut Rng, size: f32) -> Outcome<Thing> {
    let (h, lying) = (size / 2.0, Quat::from_rotation_x(FRAC_PI_2));
    let laid = |shape: Shape| Shape::new_rotated_translated(&shape, Vec3::ZERO, lying);
    let (name, shape, height, rolls) = match rng.u32(..12) {
        0 => ("crate", cube(h), h, false),
        1 => ("sharp crate", Shape::new_box_with_convex_radius(Vec3::splat(h), 0.0)?, h, false),
        2 => ("plate", block(h, h / 20.0, h), h / 20.0, false),
        3 => ("plank", block(h, h / 12.0, h / 6.0), h / 12.0, false),
        4 => ("puck", Shape::new_cylinder(h / 3.0, h)?, h / 3.0, false),
        5 => ("cone", Shape::new_tapered_cylinder(h / 2.0, 0.0, h)?, h / 2.0, false),
        6 => {
            let mut corners = box_corners(v(h, h / 2.0, h));
            corners.iter_mut().filter(|at| at.y > 0.0).for_each(|at| *at *= v(0.4, 1.0, 0.6));
            ("hull", Shape::new_convex_hull(&corners)?, h / 2.0, false)
        }
        7 => {
            let (top, leg) = (block(h, h / 10.0, h), block(h / 10.0, h / 4.0, h / 10.0));
            let legs =
                box_corners(v(0.9 * h, h / 4.0, 0.9 * h)).into_iter().filter(|at| at.y < 0.0);
            let parts = legs.map(|at| CompoundChild::new(&leg, at));
            let parts = parts.chain([CompoundChild::new(&top, Vec3::Y * h / 10.0)]);
            ("table", Shape::new_compound(&parts.collect::<Vec<_>>())?, h / 2.0, false)
        }
        8 => ("barrel", laid(Shape::new_cylinder(0.7 * h, 0.7 * h)?)?, 0.7 * h, true),
        9 => ("rod", laid(Shape::new_capsule(0.9 * h, h / 10.0)?)?, h / 10.0, true),
        _ => ("ball", ball(h), h, true),
    };
    Ok(Thing { name, shape, height, rolls })
}

pub fn center(world: &PhysicsWorld, id: BodyId) -> Vec3 {
    to_vec3(world.body(id).unwrap().center_of_mass())
}

/// Evenly over the orders of magnitude.
pub fn spread(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.f32())
}

/// Runs that many cases, each from its own seed, and fails with the faults that they return.
#[track_caller]
pub fn sweep(cases: u64, case: impl FnMut(&mut Rng) -> Outcome<Option<String>>) -> Outcome {
    sweep_over(0..cases, case)
}

pub fn sweep_over(
    seeds: impl IntoIterator<Item = u64>,
    mut case: impl FnMut(&mut Rng) -> Outcome<Option<String>>,
) -> Outcome {
    let (mut faults, mut cases) = (Vec::new(), 0);
    for seed in seeds {
        cases += 1;
        faults.extend(case(&mut Rng::with_seed(seed))?.map(|fault| format!("{seed}: {fault}")));
    }
    let first = &faults[..faults.len().min(20)];
    assert!(faults.is_empty(), "{} of {cases} failed: {first:#?}", faults.len());
    Ok(())
}
