//! What a model's file holds, whatever its format.

use crate::dice::Dice;
use crate::{fields, shapes};
use ferrojolt::math::Vec3;

pub struct Polygons {
    pub positions: Vec<Vec3>,
    /// Convex, concave, twisted and crossing themselves.
    pub faces: Vec<Vec<u32>>,
}

impl Polygons {
    pub fn new(dice: &mut Dice) -> Self {
        let count = dice.u32(3..24);
        let layout = dice.u32(..4);
        let position = |number: u32| match layout {
            // A star, whose corners in order make a concave polygon.
            0 => {
                let (sine, cosine) = (number as f32 * 6.2 / count as f32).sin_cos();
                Vec3::new(cosine, 0.0, sine) * dice.between(0.2, 3.0)
            }
            // Many are equal, or on one line.
            1 => (dice.in_cube() * 1.5).round(),
            _ => dice.in_cube() * 3.0,
        };
        let mut positions: Vec<Vec3> = (0..count).map(position).collect();
        if dice.wildness > 0.0 && dice.one_in(4) {
            shapes::distort(dice, &mut positions);
        }
        for coordinate in positions.iter_mut().flat_map(|position| position.as_mut()) {
            if dice.wild() {
                *coordinate = fields::other_float(dice, *coordinate);
            }
        }
        let faces = (0..dice.u32(1..10)).map(|_| {
            let (corners, first) = (dice.any([3, 3, 3, 4, 4, 5, count, 40]), dice.u32(..count));
            let in_order = dice.bool();
            let corner = |at| if in_order { (first + at) % count } else { dice.u32(..count) };
            (0..corners).map(corner).collect()
        });
        Self { faces: faces.collect(), positions }
    }

    /// Each face as a fan.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let fan = |face: &Vec<u32>| -> Vec<[u32; 3]> {
            face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]).collect()
        };
        self.faces.iter().flat_map(fan).collect()
    }
}

/// Often one that marks collision.
pub fn name(dice: &mut Dice) -> String {
    if dice.wild() {
        return dice
            .any(["", "é", "UCé_", "_", "#", " # 1", "\u{feff}"])
            .repeat(dice.any([1, 1100]));
    }
    let marked = [
        "UCX_Tree",
        "UBX_Tree_01",
        "USP_Tree",
        "UCP_x",
        "a-col",
        "b-convcol.1",
        "c-noimp",
        "Tree_LOD1",
        "d-navmesh_Cube",
    ];
    match dice.one_in(4) {
        true => dice.any(marked).into(),
        false => dice.any(["Tree", "Wall", "Tür 2"]).into(),
    }
}

/// A count, an index or an offset, or now and then a wrong one.
pub fn whole(dice: &mut Dice, right: usize) -> u64 {
    let right = right as u64;
    match dice.wild() {
        false => right,
        true if dice.bool() => right.saturating_add_signed(dice.any([-3, -1, 1, 2, 3, 12])),
        true if dice.bool() => dice.u64(..4),
        true => (u64::MAX >> dice.u32(..64)).wrapping_add(dice.u64(..2)),
    }
}
