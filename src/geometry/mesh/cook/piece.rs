//! Builds and packs a subtree that fits a core's cache.

use super::edges::Marks;
use super::grid::Node;
use super::split::{self, Aabb, Item};
use super::workers::Workers;
use super::{Cooker, PIECE_TRIANGLES};
use crate::geometry::mesh::tree::{
    BACK_EDGES_AT, BLOCK_SIZE, LeafHeader, Link, MATERIAL_MASK, MAX_LEAF_TRIANGLES, NODE_SIZE,
    VERTEX_SIZE,
};
use std::ops::Range;

/// What a node's bytes cost, as the visits to this many triangles' share of its area.
const NODE_COST: f32 = 4.0;
const _: () = assert!(3 * PIECE_TRIANGLES < u16::MAX as usize);

/// Links count from the start of `nodes` or `leaves`, and a leaf's header from that of `vertices`.
pub(super) struct Piece {
    pub bounds: Aabb,
    pub root: Link,
    pub nodes: Vec<Node>,
    pub leaves: Vec<u8>,
    pub vertices: Vec<u64>,
}

impl Piece {
    pub fn new(cooker: &Cooker, items: &mut [Item], depth: u32) -> Self {
        let mut branches = Branches(Vec::with_capacity(items.len() / 2 + 1));
        let root = branches.grow(items, 0, depth);
        let mut packer = Packer::new(cooker, items);
        let (mut nodes, mut leaves) = (Vec::with_capacity(branches.0.len() / 4), Vec::new());
        let link = match branches.0[root].halves {
            Some(_) => branches.add_node(root, &mut nodes, &mut leaves),
            None => packer.add_leaf(0..items.len()),
        };
        // The format has the leaves of the last node first.
        leaves.sort_by_key(|&(node, _, _)| std::cmp::Reverse(node));
        for (node, slot, triangles) in leaves {
            nodes[node].links[slot] = packer.add_leaf(triangles);
        }
        let pack = |&vertex: &u32| cooker.grid.pack(cooker.source.vertices[vertex as usize]);
        let vertices = packer.vertices.iter().map(pack).collect();
        Self { bounds: branches.0[root].bounds, root: link, nodes, leaves: packer.leaves, vertices }
    }
}

/// A part of the binary tree, from which the nodes of four are chosen.
struct Branch {
    bounds: Aabb,
    triangles: Range<usize>,
    halves: Option<[usize; 2]>,
    /// The least cost of the nodes that it needs, if given one, two or three slots of its parent.
    costs: [f32; 3],
}

struct Branches(Vec<Branch>);

impl Branches {
    fn grow(&mut self, items: &mut [Item], first: usize, depth: u32) -> usize {
        let triangles = first..first + items.len();
        let branch = if items.len() <= MAX_LEAF_TRIANGLES {
            let bounds = Aabb::around(items.iter().map(|item| item.0));
            Branch { bounds, triangles, halves: None, costs: [0.0; 3] }
        } else {
            let (left, right) = split::in_two(items, depth, Workers::ThisThread);
            let halves = [
                self.grow(left, first, depth + 1),
                self.grow(right, first + left.len(), depth + 1),
            ];
            let bounds = self.0[halves[0]].bounds.union(self.0[halves[1]].bounds);
            let own = bounds.area() * (1.0 + NODE_COST / triangles.len() as f32);
            let as_node = own + self.share(halves, 4).0;
            let opened = |slots| self.share(halves, slots).0.min(as_node);
            Branch {
                bounds,
                triangles,
                halves: Some(halves),
                costs: [as_node, opened(2), opened(3)],
            }
        };
        self.0.push(branch);
        self.0.len() - 1
    }

    /// The least cost of two halves in `slots` slots, and how many of those the first then gets.
    #[inline]
    fn share(&self, [left, right]: [usize; 2], slots: usize) -> (f32, usize) {
        let (left, right) = (&self.0[left].costs, &self.0[right].costs);
        let choices = (1..slots).map(|taken| (left[taken - 1] + right[slots - taken - 1], taken));
        choices.fold((f32::INFINITY, 1), |best, next| if next.0 < best.0 { next } else { best })
    }

    /// Lists what stands for `branch` in up to `slots` slots. With all four it is the node itself.
    fn fill(&self, branch: usize, slots: usize, chosen: &mut ([usize; 4], usize)) {
        let Branch { halves, costs, .. } = self.0[branch];
        match halves.filter(|_| slots == 4 || costs[slots - 1] < costs[0]) {
            Some(halves) => {
                let taken = self.share(halves, slots).1;
                self.fill(halves[0], taken, chosen);
                self.fill(halves[1], slots - taken, chosen);
            }
            None => {
                chosen.0[chosen.1] = branch;
                chosen.1 += 1;
            }
        }
    }

    /// Adds nodes in preorder, and lists the node, slot and triangles of each leaf.
    fn add_node(
        &self,
        branch: usize,
        nodes: &mut Vec<Node>,
        leaves: &mut Vec<(usize, usize, Range<usize>)>,
    ) -> Link {
        let (node, mut chosen) = (nodes.len(), ([0; 4], 0));
        self.fill(branch, 4, &mut chosen);
        let children = &chosen.0[..chosen.1];
        nodes.push(Node::new(children.iter().map(|&child| self.0[child].bounds)));
        for (slot, &child) in children.iter().enumerate() {
            match self.0[child].halves {
                Some(_) => nodes[node].links[slot] = self.add_node(child, nodes, leaves),
                None => leaves.push((node, slot, self.0[child].triangles.clone())),
            }
        }
        Link::new(node * NODE_SIZE, 0)
    }
}

struct Triangle {
    corners: [u32; 3],
    flags: u8,
}

/// Writes leaves, and lists the vertices that they need.
struct Packer<'a> {
    items: &'a [Item],
    marks: &'a Marks,
    triangles: Vec<Triangle>,
    tagged: bool,
    leaves: Vec<u8>,
    /// The caller's index of each stored vertex.
    vertices: Vec<u32>,
    /// By a hash of that index, where it was last stored. A collision only stores a vertex again.
    recent: Vec<u16>,
}

impl<'a> Packer<'a> {
    fn new(cooker: &Cooker<'a>, items: &'a [Item]) -> Self {
        let (source, count) = (cooker.source, items.len());
        let triangle = |number: usize| {
            let material = source.material_indices.get(number).copied().unwrap_or(0);
            let flags = material | cooker.marks.active_sides(number) << MATERIAL_MASK.count_ones();
            Triangle { corners: source.triangles[number], flags }
        };
        let tagged = source.keep_triangle_indices || source.two_sided;
        Self {
            items,
            marks: cooker.marks,
            triangles: items.iter().map(Item::number).map(triangle).collect(),
            tagged,
            leaves: Vec::with_capacity(count * if tagged { 10 } else { 6 } + BLOCK_SIZE),
            vertices: Vec::with_capacity(count),
            recent: vec![u16::MAX; (64 * count).min(1 << 14)],
        }
    }

    fn add_leaf(&mut self, range: Range<usize>) -> Link {
        let (count, block_count) = (range.len(), range.len().div_ceil(4));
        // A corner is one byte, and all the leaf's vertices may be new.
        let base = (self.vertices.len() + 3 * count).saturating_sub(256);
        // Unused lanes stay zero: three equal corners and no flags.
        let mut blocks = [[0; BLOCK_SIZE]; MAX_LEAF_TRIANGLES / 4];
        let mut stored = self.vertices.len();
        self.vertices.resize(stored + 3 * count, u32::MAX);
        for (number, triangle) in self.triangles[range.clone()].iter().enumerate() {
            let (block, lane) = (&mut blocks[number / 4], number % 4);
            for (corner, &vertex) in triangle.corners.iter().enumerate() {
                let hash =
                    (u64::from(vertex.wrapping_mul(0x9e37_79b9)) * self.recent.len() as u64) >> 32;
                let recent = &mut self.recent[hash as usize];
                let last = usize::from(*recent).min(stored);
                self.vertices[stored] = vertex;
                let is_near = (self.vertices[last] == vertex) & (last >= base);
                let place = std::hint::select_unpredictable(is_near, last, stored);
                stored += usize::from(place == stored);
                *recent = place as u16;
                block[4 * corner + lane] = (place - base) as u8;
            }
            block[12 + lane] = triangle.flags;
        }
        self.vertices.truncate(stored);

        let link = Link::new(self.leaves.len(), count);
        let header = LeafHeader::new(base * VERTEX_SIZE, if self.tagged { block_count } else { 0 });
        self.leaves.extend(header.0.to_le_bytes());
        self.leaves.extend_from_slice(blocks[..block_count].as_flattened());
        if self.tagged {
            for item in &self.items[range] {
                let back_edges = u32::from(self.marks.active_back_sides(item.number()));
                self.leaves
                    .extend((item.number() as u32 | back_edges << BACK_EDGES_AT).to_le_bytes());
            }
        }
        link
    }
}
