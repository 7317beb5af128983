//! Proves a packed mesh tree safe for Jolt to walk, in one pass and without allocating.
//!
//! Jolt writes nodes in preorder, then the leaves from the last node to the first, then the vertices,
//! without gaps. We require that order. Walking the nodes backwards, each link then has one right
//! value, which rules out cycles, shared subtrees and overlap at once.

use super::tree::{
    BLOCK_SIZE, HEADER_SIZE, ID_BITS_AT, LeafHeader, Link, MATERIAL_MASK, MAX_HALF,
    MAX_LEAF_TRIANGLES, MAX_LEVELS, NODE_BOUNDS_SIZE, NODE_SIZE, Tree, VERTEX_SIZE,
};
use crate::check::{self, Check, Rule, Verdict, require, show_all};
use crate::error::InvalidValue;
use crate::id::bit_length;
use crate::limits::rules;
use crate::stored::Plain;

/// One side of the boxes of four empty slots.
const EMPTY_SIDE: u64 = MAX_HALF as u64 * 0x0001_0001_0001_0001;

impl Check for Tree<'_> {
    fn check(self) -> Verdict<Self> {
        let sizes = Rule::from(HEADER_SIZE, u32::MAX as usize, "bytes");
        sizes.check("the tree's size", self.bytes.len())?;
        rules::MESH_MATERIALS.check("materials.len()", self.material_count)?;
        self.check_bounds()?;

        let nodes_end = self.find_end_of_nodes()?;
        let mut leaves = Leaves::starting_at(self, nodes_end)?;
        if self.root().triangle_count() > 0 {
            leaves.expect(&[self.root()])?;
        } else {
            self.check_nodes(nodes_end, &mut leaves)?;
        }
        leaves.finish()?;
        Ok(self)
    }
}

impl Tree<'_> {
    /// Bounds every vertex without decoding any.
    fn check_bounds(&self) -> Verdict {
        let (bounds, grid) = (self.bounds(), self.grid());
        check::rounded(&rules::COORDINATE, "bounds.min", bounds.min)?;
        check::rounded(&rules::COORDINATE, "bounds.max", bounds.max)?;
        let rounding = 4.0 * f64::from(f32::EPSILON) * bounds.reach() + 1e-20;
        let agree = grid.min == bounds.min
            && (grid.max - bounds.max).abs().cmple(rounding).all()
            && grid.min.cmple(grid.max).all()
            && bounds.min.cmple(bounds.max).all();
        let span = [grid.min, grid.max].map(|corner| show_all(corner.as_vec3().to_array()));
        require(agree, "the vertex grid", span.join(" to "), "equal to the bounds")
    }

    /// The last node is reached by always taking the last link to a node.
    fn find_end_of_nodes(&self) -> Verdict<usize> {
        if self.root().triangle_count() > 0 {
            return Ok(HEADER_SIZE);
        }
        require(
            self.root().offset() == HEADER_SIZE,
            "the root's offset",
            self.root().offset(),
            HEADER_SIZE,
        )?;
        let mut node = HEADER_SIZE;
        for _ in 0..MAX_LEVELS {
            let links = self.get::<[u32; 4]>(node + NODE_BOUNDS_SIZE);
            let links = links.filter(|_| (node % NODE_SIZE) == HEADER_SIZE);
            let links = links
                .ok_or_else(|| InvalidValue::new("a node's offset", node, "that of a node"))?;
            match links.map(Link).into_iter().rfind(|link| link.triangle_count() == 0) {
                Some(link) => node = link.offset(),
                None => return Ok(node + NODE_SIZE),
            }
        }
        Err(too_deep())
    }

    /// No CPU can predict what kind each link is, so nothing here branches on that.
    fn check_nodes(&self, nodes_end: usize, leaves: &mut Leaves) -> Verdict {
        // The subtrees that no node has claimed yet, as offset and height. No link claims the first.
        let mut unclaimed = [(usize::MAX, 0u32); 3 * MAX_LEVELS as usize + 3];
        let mut top = 0;
        let (mut leaf_links, mut leaf_count) = ([Link::EMPTY; 256], 0);
        let mut largest_halves = [0u16; NODE_BOUNDS_SIZE / 2];
        let (nodes, _) = self.bytes[HEADER_SIZE..nodes_end].as_chunks::<NODE_SIZE>();
        for (number, node) in nodes.iter().enumerate().rev() {
            for (largest, half) in largest_halves.iter_mut().zip(node.as_chunks().0) {
                *largest = (*largest as i16).max(i16::from_le_bytes(*half) & 0x7fff) as u16;
            }
            // Sixteen bits for each slot, which are zero if its box is that of an empty one.
            let sides = (0..6).map(|side| u64::read(&node[8 * side..]));
            let boxes = sides.fold(0, |bits, side| bits | (side ^ EMPTY_SIDE));
            let mut height = 0;
            for slot in 0..4 {
                let link = Link(u32::read(&node[NODE_BOUNDS_SIZE + 4 * slot..]));
                let (is_empty, is_node) = (link == Link::EMPTY, link.triangle_count() == 0);
                if is_empty & ((slot == 0) | ((boxes >> (16 * slot)) as u16 != 0)) {
                    return Err(misplaced(number, link, "in use, or have an empty slot's box"));
                }
                let (offset, below) = unclaimed[top];
                if is_node & (offset != link.offset()) {
                    return Err(misplaced(number, link, "the next node in preorder"));
                }
                height = height.max(below * u32::from(is_node));
                top -= usize::from(is_node);
                leaf_links[leaf_count] = link;
                leaf_count += usize::from(!is_empty & !is_node);
            }
            top += 1;
            if height == MAX_LEVELS || top == unclaimed.len() {
                return Err(too_deep());
            }
            unclaimed[top] = (HEADER_SIZE + number * NODE_SIZE, height + 1);
            if leaf_count + 4 > leaf_links.len() || number == 0 {
                leaves.expect(&leaf_links[..std::mem::take(&mut leaf_count)])?;
            }
        }
        require(top == 1, "the number of nodes without a parent", top, "1, the root")?;
        let finite = largest_halves.iter().all(|&half| half <= MAX_HALF);
        require(finite, "a side of a node's box", "NaN or infinite", "finite")
    }
}

#[cold]
fn too_deep() -> InvalidValue {
    InvalidValue::new("the tree's depth", "too great", format_args!("at most {MAX_LEVELS} levels"))
}

#[cold]
fn misplaced(node: usize, link: Link, rule: &str) -> InvalidValue {
    InvalidValue::new(format_args!("a link of node {node}"), format_args!("{:#010x}", link.0), rule)
}

/// Checks the leaves in the order in which they lie.
struct Leaves<'a> {
    tree: Tree<'a>,
    next: usize,
    last: usize,
    vertices_start: usize,
    tagged: bool,
    largest_tag: u32,
    /// Laid out as a block, so that one vector instruction updates it.
    largest_materials: [u8; BLOCK_SIZE],
}

impl<'a> Leaves<'a> {
    fn starting_at(tree: Tree<'a>, first: usize) -> Verdict<Self> {
        let header = LeafHeader(tree.get(first).unwrap_or(u32::MAX));
        let vertices_start = first.saturating_add(header.vertex_distance());
        let whole = tree
            .bytes
            .len()
            .checked_sub(vertices_start)
            .is_some_and(|size| size % VERTEX_SIZE == 0);
        require(
            whole,
            "the first vertex's offset",
            vertices_start,
            "whole vertices before the end",
        )?;
        let tagged = header.blocks_before_tags() > 0;
        Ok(Self {
            tree,
            next: first,
            last: first,
            vertices_start,
            tagged,
            largest_tag: 0,
            largest_materials: [0; _],
        })
    }

    #[inline(never)]
    fn expect(&mut self, links: &[Link]) -> Verdict {
        for &link in links {
            if let Err(rule) = self.take(link) {
                let field = format!("the link to the leaf at offset {}", self.next);
                return Err(InvalidValue::new(field, format!("{:#010x}", link.0), rule));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take(&mut self, link: Link) -> Result<(), &'static str> {
        let count = link.triangle_count();
        if link.offset() != self.next || count > MAX_LEAF_TRIANGLES {
            return Err("to the next leaf in order, with 1 to 8 triangles");
        }
        let block_count = count.div_ceil(4);
        let tags_start = 4 + block_count * BLOCK_SIZE;
        let size = tags_start + if self.tagged { 4 * count } else { 0 };
        let leaf = self.tree.bytes[..self.vertices_start].get(self.next..self.next + size);
        let leaf = leaf.ok_or("to a leaf that ends before the vertices")?;
        let header = LeafHeader(u32::read(leaf));
        if header.blocks_before_tags() != if self.tagged { block_count } else { 0 } {
            return Err("to a leaf that has tags if and only if the first leaf has");
        }

        // With one block these are the same, which saves a branch that no CPU can predict.
        let (blocks, _) = leaf[4..tags_start].as_chunks::<BLOCK_SIZE>();
        let (first, last) = (&blocks[0], &blocks[block_count - 1]);
        for at in 0..BLOCK_SIZE {
            let material = if at < 12 { 0 } else { MATERIAL_MASK };
            let largest = (first[at] & material).max(last[at] & material);
            self.largest_materials[at] = self.largest_materials[at].max(largest);
        }
        // Jolt tests rays against unused lanes too, so those must have no area.
        let word = |at: usize| u32::read(&last[at..]);
        let (a, b, c, flags) = (word(0), word(4), word(8), word(12));
        let unused_lanes = (u64::MAX << (8 * (count + 4 - 4 * block_count))) as u32;
        if ((a ^ b) | (a ^ c) | flags) & unused_lanes != 0 {
            return Err("to a leaf whose unused lanes have three equal corners and no flags");
        }
        let base = (self.next + header.vertex_distance()) as u64;
        let exists = |corner: &u8| {
            base + (u64::from(*corner) + 1) * VERTEX_SIZE as u64 <= self.tree.bytes.len() as u64
        };
        // Only a leaf that counts from one of the last 255 vertices can reach past them.
        let all_exist = exists(&u8::MAX) || first[..12].iter().chain(&last[..12]).all(exists);
        let aligned = base
            .checked_sub(self.vertices_start as u64)
            .is_some_and(|at| at % VERTEX_SIZE as u64 == 0);
        if !aligned || !all_exist {
            return Err("to a leaf whose corners all name vertices");
        }
        let tags = leaf[tags_start..].as_chunks().0.iter().map(|tag| u32::from_le_bytes(*tag));
        let mask = self.tree.index_mask();
        self.largest_tag = tags.map(|tag| tag & mask).fold(self.largest_tag, u32::max);
        self.last = self.next;
        self.next += size;
        Ok(())
    }

    fn finish(self) -> Verdict {
        let Tree { bytes, material_count, user_data_count, two_sided } = self.tree;
        let rule = format_args!("{}, where the vertices start", self.vertices_start);
        require(self.next == self.vertices_start, "the end of the leaves", self.next, rule)?;
        let (stored, needed) =
            (u32::read(&bytes[ID_BITS_AT..]), bit_length((self.last / 4) as u32));
        require(stored == needed, "the number of leaf id bits", stored, needed)?;

        let material = self.largest_materials.iter().copied().fold(0, u8::max);
        check::index("a triangle's material", material.into(), material_count.max(1), "materials")?;
        let rule = "one per triangle, as the mesh is two-sided";
        require(self.tagged || !two_sided, "the number of tags", 0, rule)?;
        if user_data_count > 0 {
            require(
                self.tagged,
                "the number of tags",
                0,
                "one per triangle, as there is user data",
            )?;
            check::index(
                "a triangle's tag",
                self.largest_tag as usize,
                user_data_count,
                "user data values",
            )?;
        }
        let vertices = bytes[self.vertices_start..].as_chunks().0;
        let bits = vertices.iter().fold(0, |bits, vertex| bits | u64::from_le_bytes(*vertex));
        require(bits >> 63 == 0, "the top bit of a vertex", 1, 0)
    }
}
