//! Joins pieces under the top of the tree, in the order that the format requires.

use super::CookError;
use super::grid::{Grid, Node};
use super::piece::Piece;
use super::split::Aabb;
use super::workers::Workers;
use crate::geometry::mesh::tree::{HEADER_SIZE, LeafHeader, Link, NODE_SIZE, VERTEX_SIZE};
use crate::id::bit_length;
use crate::stored::{Plain, Put};

pub(super) enum Subtree {
    Piece(Piece),
    /// Two to four children.
    Fork(Aabb, Vec<Subtree>),
}

/// The sizes of the nodes, the leaves and the vertices, in bytes.
type Sizes = [usize; 3];

impl Subtree {
    pub fn fork(children: Vec<Self>) -> Self {
        Self::Fork(Aabb::around(children.iter().map(Self::bounds)), children)
    }

    fn bounds(&self) -> Aabb {
        match self {
            Self::Piece(piece) => piece.bounds,
            Self::Fork(bounds, _) => *bounds,
        }
    }

    fn is_leaf(&self) -> bool {
        matches!(self, Self::Piece(piece) if piece.nodes.is_empty())
    }

    fn sizes(&self) -> Sizes {
        match self {
            Self::Piece(Piece { nodes, leaves, vertices, .. }) => {
                [nodes.len() * NODE_SIZE, leaves.len(), vertices.len() * VERTEX_SIZE]
            }
            Self::Fork(_, children) => {
                children.iter().map(Self::sizes).fold([NODE_SIZE, 0, 0], |sum, sizes| {
                    std::array::from_fn(|section| sum[section] + sizes[section])
                })
            }
        }
    }

    /// Writes the forks, lists the room for each piece, and returns the link to the subtree.
    fn place<'a>(self, mut room: Room<'a>, jobs: &mut Vec<(Piece, Room<'a>)>) -> Link {
        let children = match self {
            Self::Fork(_, children) => children,
            Self::Piece(piece) => {
                let link = room.move_link(piece.root);
                jobs.push((piece, room));
                return link;
            }
        };
        let mut node = Node::new(children.iter().map(Self::bounds));
        let own = room.nodes.take_front(NODE_SIZE);
        // Leaves lie from the last node's to the first's, so this node's own come at the very end.
        let (mut leaves, nodes): (Vec<_>, Vec<_>) =
            children.into_iter().enumerate().partition(|(_, child)| child.is_leaf());
        leaves.reverse();
        for (slot, child) in leaves.into_iter().chain(nodes) {
            let [nodes, leaves, vertices] = child.sizes();
            let part = Room {
                nodes: room.nodes.take_front(nodes),
                leaves: room.leaves.take_back(leaves),
                vertices: room.vertices.take_back(vertices),
            };
            node.links[slot] = child.place(part, jobs);
        }
        own.bytes.copy_from_slice(&node.to_bytes());
        Link::new(own.offset, 0)
    }
}

pub(super) fn write(root: Subtree, grid: &Grid, workers: Workers) -> Result<Vec<u8>, CookError> {
    let [nodes, leaves, vertices] = root.sizes();
    if HEADER_SIZE + nodes + leaves > Link::REACH {
        return Err(CookError::TooLarge);
    }
    let mut tree = vec![0; HEADER_SIZE + nodes + leaves + vertices];
    let mut rest = Span { offset: 0, bytes: &mut tree };
    let [head, nodes, leaves, vertices] =
        [HEADER_SIZE, nodes, leaves, vertices].map(|size| rest.take_front(size));
    let mut jobs = Vec::new();
    let link = root.place(Room { nodes, leaves, vertices }, &mut jobs);
    let last_leaf =
        workers.map(jobs, |(piece, room)| room.fill(piece)).into_iter().fold(0, usize::max);

    let mut header = Vec::with_capacity(HEADER_SIZE);
    header.put([grid.min, grid.max]).put([link.0, bit_length((last_leaf / 4) as u32)]);
    head.bytes.copy_from_slice(header.put([grid.min, grid.step]));
    Ok(tree)
}

/// A stretch of the tree's bytes.
struct Span<'a> {
    offset: usize,
    bytes: &'a mut [u8],
}

impl Span<'_> {
    fn take_front(&mut self, size: usize) -> Self {
        let back = self.take_back(self.bytes.len() - size);
        std::mem::replace(self, back)
    }

    fn take_back(&mut self, size: usize) -> Self {
        let kept = self.bytes.len() - size;
        let (front, bytes) = std::mem::take(&mut self.bytes).split_at_mut(kept);
        self.bytes = front;
        Self { offset: self.offset + kept, bytes }
    }
}

/// Where a subtree goes.
struct Room<'a> {
    nodes: Span<'a>,
    leaves: Span<'a>,
    vertices: Span<'a>,
}

impl Room<'_> {
    /// From a link within a piece to one within the tree.
    fn move_link(&self, link: Link) -> Link {
        let section = if link.triangle_count() == 0 { &self.nodes } else { &self.leaves };
        Link::new(section.offset + link.offset(), link.triangle_count())
    }

    /// Returns the offset of the piece's last leaf.
    fn fill(mut self, piece: Piece) -> usize {
        self.leaves.bytes.copy_from_slice(&piece.leaves);
        for (out, vertex) in self.vertices.bytes.as_chunks_mut().0.iter_mut().zip(piece.vertices) {
            *out = vertex.to_le_bytes();
        }
        let mut last_leaf = self.settle_leaf(piece.root);
        for (number, mut node) in piece.nodes.into_iter().enumerate() {
            for link in node.links.iter_mut().filter(|link| **link != Link::EMPTY) {
                last_leaf = last_leaf.max(self.settle_leaf(*link));
                *link = self.move_link(*link);
            }
            self.nodes.bytes.as_chunks_mut().0[number] = node.to_bytes();
        }
        last_leaf
    }

    /// Makes a leaf's header count from the leaf, and returns the leaf's offset. Zero for a node.
    fn settle_leaf(&mut self, link: Link) -> usize {
        if link.triangle_count() == 0 {
            return 0;
        }
        let (leaf, offset) =
            (&mut self.leaves.bytes[link.offset()..], self.leaves.offset + link.offset());
        let header = LeafHeader(u32::read(leaf));
        let distance = self.vertices.offset + header.vertex_distance() - offset;
        leaf[..4].copy_from_slice(
            &LeafHeader::new(distance, header.blocks_before_tags()).0.to_le_bytes(),
        );
        offset
    }
}
