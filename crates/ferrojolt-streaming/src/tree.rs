//! A loose quadtree over X and Z. An item lies in one cell, chosen by its size and its centre.

use crate::space::{Extent, Region};
use ferrojolt::glam::{DVec2, DVec3, Vec3Swizzles};

const NONE: u32 = u32::MAX;
const ROOT: u32 = 0;
/// A power of two that covers `MAX_COORDINATE` to both sides.
const ROOT_SIDE: f64 = (1 << 28) as f64;
const SMALLEST_SIDE: f64 = 4.0;

#[derive(Clone, Copy)]
struct Cell {
    /// Around the items of this cell and all below it.
    extent: Extent,
    children: [u32; 4],
    first_item: u32,
}

impl Cell {
    const EMPTY: Self = Self { extent: Extent::EMPTY, children: [NONE; 4], first_item: NONE };
}

#[derive(Clone, Copy)]
struct Item {
    extent: Extent,
    next: u32,
}

/// The square that a cell stands for.
#[derive(Clone, Copy, PartialEq)]
struct Square {
    center: DVec2,
    side: f64,
}

impl Square {
    const ROOT: Self = Self { center: DVec2::ZERO, side: ROOT_SIDE };

    fn quarter(self, quarter: usize) -> Self {
        let towards = DVec2::new((quarter & 1) as f64, (quarter >> 1) as f64) - 0.5;
        Self { center: self.center + towards * self.side / 2.0, side: self.side / 2.0 }
    }

    /// The quarters that lead from the root to an item's cell, which is two to four times its size.
    fn path_to(extent: Extent) -> impl Iterator<Item = usize> {
        let Region { min, max } = extent.region();
        let least = (2.0 * (max - min).xz().max_element()).max(SMALLEST_SIDE);
        let mut square = Self::ROOT;
        std::iter::from_fn(move || {
            let quarter = ((min + max).xz() / 2.0).cmpge(square.center).bitmask() as usize;
            square = square.quarter(quarter);
            (square.side >= least).then_some(quarter)
        })
    }
}

/// Items are known by small numbers that the caller picks.
pub(crate) struct Quadtree {
    cells: Vec<Cell>,
    free_cells: Vec<u32>,
    items: Vec<Item>,
}

impl Quadtree {
    pub fn new() -> Self {
        Self { cells: vec![Cell::EMPTY], free_cells: Vec::new(), items: Vec::new() }
    }

    pub fn extent(&self, item: u32) -> Extent {
        self.items[item as usize].extent
    }

    pub fn memory_usage(&self) -> usize {
        size_of_val(&*self.cells) + size_of_val(&*self.items)
    }

    pub fn insert(&mut self, item: u32, extent: Extent) {
        let mut at = ROOT as usize;
        for quarter in Square::path_to(extent) {
            self.cells[at].extent = self.cells[at].extent.union(extent);
            if self.cells[at].children[quarter] == NONE {
                self.cells[at].children[quarter] = self.free_cells.pop().unwrap_or_else(|| {
                    self.cells.push(Cell::EMPTY);
                    self.cells.len() as u32 - 1
                });
            }
            at = self.cells[at].children[quarter] as usize;
        }
        let cell = &mut self.cells[at];
        cell.extent = cell.extent.union(extent);
        let linked = Item { extent, next: std::mem::replace(&mut cell.first_item, item) };
        self.items.resize(self.items.len().max(item as usize + 1), linked);
        self.items[item as usize] = linked;
    }

    pub fn remove(&mut self, item: u32) {
        self.remove_below(ROOT, item, &mut Square::path_to(self.extent(item)));
    }

    fn remove_below(&mut self, at: u32, item: u32, path: &mut impl Iterator<Item = usize>) {
        let mut cell = self.cells[at as usize];
        if let Some(quarter) = path.next() {
            let child = cell.children[quarter];
            self.remove_below(child, item, path);
            if self.cells[child as usize].extent == Extent::EMPTY {
                self.free_cells.push(child);
                cell.children[quarter] = NONE;
            }
        } else {
            let next = self.items[item as usize].next;
            let before =
                self.items_of(&cell).find(|&other| self.items[other as usize].next == item);
            match before {
                Some(before) => self.items[before as usize].next = next,
                None => cell.first_item = next,
            }
        }
        cell.extent = self.measure(&cell);
        self.cells[at as usize] = cell;
    }

    fn items_of(&self, cell: &Cell) -> impl Iterator<Item = u32> + use<'_> {
        let some = |item| (item != NONE).then_some(item);
        std::iter::successors(some(cell.first_item), move |&item| {
            some(self.items[item as usize].next)
        })
    }

    fn children_of(&self, cell: &Cell) -> impl Iterator<Item = (usize, &Cell)> + use<'_> {
        let children = cell.children.into_iter().enumerate();
        children.filter_map(|(quarter, child)| Some((quarter, self.cells.get(child as usize)?)))
    }

    fn measure(&self, cell: &Cell) -> Extent {
        let below = self.children_of(cell).map(|(_, child)| child.extent);
        below
            .chain(self.items_of(cell).map(|item| self.extent(item)))
            .fold(Extent::EMPTY, Extent::union)
    }

    /// Adds the items that overlap `extent` to `found`.
    pub fn find(&self, extent: Extent, found: &mut Vec<u32>) {
        self.walk(&self.cells[ROOT as usize], Square::ROOT, extent, &mut |cell, _| {
            found.extend(self.items_of(cell).filter(|&item| self.extent(item).overlaps(extent)));
        });
    }

    /// Visits each cell in `extent` that has items: its square at the height of their top, and the items.
    pub fn cells(&self, extent: Extent, mut visit: impl FnMut(Region, &[u32])) {
        self.walk(&self.cells[ROOT as usize], Square::ROOT, extent, &mut |cell, square| {
            let items: Vec<u32> = self.items_of(cell).collect();
            let tops = items.iter().map(|&item| self.extent(item).region().max.y);
            if let Some(top) = tops.reduce(f64::max) {
                let corner = |at: DVec2| DVec3::new(at.x, top, at.y);
                let (center, half) = (square.center, square.side / 2.0);
                visit(Region { min: corner(center - half), max: corner(center + half) }, &items);
            }
        });
    }

    fn walk(
        &self,
        cell: &Cell,
        square: Square,
        extent: Extent,
        visit: &mut impl FnMut(&Cell, Square),
    ) {
        visit(cell, square);
        for (quarter, child) in self.children_of(cell) {
            if child.extent.overlaps(extent) {
                self.walk(child, square.quarter(quarter), extent, visit);
            }
        }
    }

    /// Checks every cell, and returns all items.
    pub fn audit(&self) -> Result<Vec<u32>, String> {
        let mut items = Vec::new();
        let mut pending = vec![(&self.cells[ROOT as usize], Square::ROOT)];
        let mut cells = self.free_cells.len();
        while let Some((cell, square)) = pending.pop() {
            if cell.extent != self.measure(cell) {
                return Err(format!("the cell at {} has stale bounds", square.center));
            }
            for item in self.items_of(cell) {
                if Square::path_to(self.extent(item)).fold(Square::ROOT, Square::quarter) != square
                {
                    return Err(format!("object {item} is in the wrong cell"));
                }
                items.push(item);
            }
            pending.extend(self.children_of(cell).map(|(at, child)| (child, square.quarter(at))));
            cells += 1;
        }
        match self.cells.len() - cells {
            0 => Ok(items),
            lost => Err(format!("{lost} cells cannot be reached")),
        }
    }
}
