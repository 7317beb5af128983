//! Turns triangles into Jolt's packed tree.
//!
//! `edges` drops triangles and marks active edges. `split` then halves the rest until a part fits a
//! core's cache, `piece` packs each such part on its own, and `assemble` joins the pieces.
//!
//! Work is divided by the input alone, and vectors are only used lane by lane, where every CPU rounds
//! alike. So the bytes depend neither on the threads nor on the CPU.

mod assemble;
mod edges;
mod grid;
mod piece;
mod split;
mod workers;

use super::Source;
use super::tree::MAX_LEAF_TRIANGLES;
use crate::check::Checked;
use assemble::Subtree;
use edges::{Marks, Survey};
use grid::Grid;
use piece::Piece;
use split::{Aabb, Item};
use workers::Workers;

/// The most triangles in a piece. Vertices on a piece's rim are stored again by its neighbours.
const PIECE_TRIANGLES: usize = 16_384;

pub(crate) struct Cooked {
    /// Not yet validated.
    pub tree: Vec<u8>,
    /// The triangles that were too thin, ascending.
    pub thin: Vec<u32>,
    /// Those that repeat an earlier one, ascending.
    pub duplicates: Vec<u32>,
}

#[derive(Debug)]
pub(crate) enum CookError {
    NoTriangles,
    /// Links cannot reach the last leaves.
    TooLarge,
}

pub(crate) fn cook(source: &Checked<Source>) -> Result<Cooked, CookError> {
    Workers::hire(source.triangles.len(), |workers| cook_with(source, workers))
}

fn cook_with(source: &Source, workers: Workers) -> Result<Cooked, CookError> {
    let Survey { marks, bounds, thin, duplicates } = Survey::of(source, workers);
    if thin.len() == source.triangles.len() {
        return Err(CookError::NoTriangles);
    }
    let mut items = workers.tabulate(source.triangles.len(), |number| {
        Item::new(Aabb::of(source.corners(&source.triangles[number])), number as u32)
    });
    if !thin.is_empty() || !duplicates.is_empty() {
        items.retain(|item| !marks.is_dropped(item.number()));
    }
    let cooker = Cooker { source, marks: &marks, grid: Grid::over(bounds), workers };
    let root = cooker.subtree(&mut items, 0);
    drop(items);
    Ok(Cooked { tree: assemble::write(root, &cooker.grid, workers)?, thin, duplicates })
}

/// What all parts of one mesh share.
struct Cooker<'a> {
    source: &'a Source<'a>,
    marks: &'a Marks,
    grid: Grid,
    workers: Workers,
}

impl Cooker<'_> {
    fn subtree(&self, items: &mut [Item], depth: u32) -> Subtree {
        if items.len() <= PIECE_TRIANGLES {
            return Subtree::Piece(Piece::new(self, items, depth));
        }
        Subtree::fork(self.children(items, depth, 2))
    }

    /// Splits up to `splits` times. Twice fills a node.
    fn children(&self, items: &mut [Item], depth: u32, splits: u32) -> Vec<Subtree> {
        if splits == 0 || items.len() <= MAX_LEAF_TRIANGLES {
            return vec![self.subtree(items, depth)];
        }
        let (left, right) = split::in_two(items, depth, self.workers);
        let half = |items| self.children(items, depth + 1, splits - 1);
        let (mut left, right) = self.workers.join(|| half(left), || half(right));
        left.extend(right);
        left
    }
}
