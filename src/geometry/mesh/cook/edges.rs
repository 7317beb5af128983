//! Finds the triangles to drop and the active edges.
//!
//! Sorting the triangles' sides by their ends brings those of one edge together. That also shows the
//! duplicates, which share all their edges. No hash is involved, so no input can make it slow.

use super::split::Aabb;
use super::workers::Workers;
use crate::geometry::edge_cosine;
use crate::geometry::mesh::{GRID_STEPS, Source};
use crate::geometry::thinness::Margin;
use crate::limits::{MAX_MESH_TRIANGLES, MAX_MESH_VERTICES};
use glam::{DVec3, Vec3};
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Sides are first dealt into buckets of this many lower ends, so that sorting one stays in the cache.
const BUCKET_VERTICES: usize = 1 << 11;
const INDEX_BITS: u32 = 25;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;
const _: () =
    assert!(MAX_MESH_VERTICES <= 1 << INDEX_BITS && MAX_MESH_TRIANGLES <= 1 << INDEX_BITS);
/// Reads that miss the cache get a loop of their own, this long, in which many can wait at once.
const READ_AHEAD: usize = 128;
/// Triangles that lie back to back within a degree always have an active edge.
const BACK_TO_BACK_COSINE: f64 = -0.999_848;
/// In radians. Triangles that lie on each other share their active edges.
const SAME_ANGLE: f64 = 1e-4;

pub(super) struct Survey {
    pub marks: Marks,
    /// Of the triangles that are kept.
    pub bounds: Aabb,
    pub thin: Vec<u32>,
    pub duplicates: Vec<u32>,
}

impl Survey {
    pub fn of(source: &Source, workers: Workers) -> Self {
        let count = source.triangles.len();
        let length = count.div_ceil(32).max(8192);
        let batches: Vec<_> =
            (0..count).step_by(length).map(|at| at..count.min(at + length)).collect();
        let bounds = workers.map(batches.clone(), |numbers| {
            Aabb::around(source.triangles[numbers].iter().map(|t| Aabb::of(source.corners(t))))
        });
        // Dropping triangles can only shrink the bounds, and so the step.
        let Aabb { min, max } = Aabb::around(bounds);
        let size = max.truncate().as_dvec3() - min.truncate().as_dvec3();
        let margin = Margin::new(source.max_convex_extent, size / GRID_STEPS);

        let marks = Marks(workers.tabulate(count, |_| Default::default()));
        let batches = workers.map(batches, |numbers| Batch::new(source, numbers, margin, &marks));
        let cosine = f64::from(edge_cosine(source.active_edge_angle));
        let judge = Judge { source, marks: &marks, cosine };
        let buckets = source.vertices.len().div_ceil(BUCKET_VERTICES);
        let mut duplicates = workers.tabulate(buckets, |at| judge.bucket(at, &batches)).concat();
        duplicates.sort_unstable();
        let bounds = Aabb::around(batches.iter().map(|batch| batch.bounds));
        let thin = batches.into_iter().flat_map(|batch| batch.thin).collect();
        Self { marks, bounds, thin, duplicates }
    }
}

/// For each triangle, the faces from which each side is active, and whether it is dropped.
pub(super) struct Marks(Vec<[AtomicU8; 4]>);

impl Marks {
    const DROPPED: usize = 3;
    const FRONT: u8 = 1;
    const BACK: u8 = 1 << 3;

    /// Bit `n` is for the side from corner `n` to the next.
    #[inline]
    pub fn active_sides(&self, triangle: usize) -> u8 {
        self.sides(triangle) % Self::BACK
    }

    /// The same from behind, which only a two-sided mesh has.
    #[inline]
    pub fn active_back_sides(&self, triangle: usize) -> u8 {
        self.sides(triangle) / Self::BACK
    }

    #[inline]
    fn sides(&self, triangle: usize) -> u8 {
        let [a, b, c, _] = &self.0[triangle];
        a.load(Relaxed) | b.load(Relaxed) << 1 | c.load(Relaxed) << 2
    }

    #[inline]
    pub fn is_dropped(&self, triangle: usize) -> bool {
        self.0[triangle][Self::DROPPED].load(Relaxed) != 0
    }

    fn drop_triangle(&self, triangle: usize) {
        self.0[triangle][Self::DROPPED].store(1, Relaxed);
    }

    #[inline]
    fn set_active(&self, side: Side, active: bool) {
        self.0[side.triangle()][side.corner()].store(active.into(), Relaxed);
    }

    fn set_active_faces(&self, side: Side, front: bool, back: bool) {
        let faces = (u8::from(front) * Self::FRONT) | (u8::from(back) * Self::BACK);
        self.0[side.triangle()][side.corner()].store(faces, Relaxed);
    }
}

/// One side of a triangle. From the top: its lower end within the bucket, its higher end, the triangle,
/// the corner that it starts from, and whether that is the lower end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side(u64);

impl Side {
    const HIGH_AT: u32 = 3 + INDEX_BITS;
    const LOW_AT: u32 = Self::HIGH_AT + INDEX_BITS;

    #[inline]
    fn new(from: u32, to: u32, triangle: usize, corner: usize) -> Self {
        let ends =
            u64::from(from.min(to)) << Self::LOW_AT | u64::from(from.max(to)) << Self::HIGH_AT;
        Self(ends | (triangle << 3 | corner << 1) as u64 | u64::from(from < to))
    }

    fn low(self) -> usize {
        (self.0 >> Self::LOW_AT) as usize
    }

    fn high(self) -> usize {
        (self.0 >> Self::HIGH_AT & INDEX_MASK) as usize
    }

    fn edge(self) -> u64 {
        self.0 >> Self::HIGH_AT
    }

    fn triangle(self) -> usize {
        (self.0 >> 3 & INDEX_MASK) as usize
    }

    fn corner(self) -> usize {
        (self.0 >> 1 & 3) as usize
    }

    fn ascends(self) -> bool {
        self.0 & 1 != 0
    }
}

/// The sides of consecutive triangles, by bucket.
struct Batch {
    sides: Vec<u64>,
    bucket_ends: Vec<u32>,
    bounds: Aabb,
    thin: Vec<u32>,
}

impl Batch {
    fn new(source: &Source, numbers: Range<usize>, margin: Margin, marks: &Marks) -> Self {
        let triangles = || numbers.clone().zip(&source.triangles[numbers.clone()]);
        let bucket = |from: u32, to: u32| from.min(to) as usize / BUCKET_VERTICES;
        let mut places = vec![0; source.vertices.len().div_ceil(BUCKET_VERTICES)];
        let (mut bounds, mut thin) = (Aabb::NOTHING, Vec::new());
        let mut ahead = [[Vec3::ZERO; 3]; READ_AHEAD];
        for (number, &[a, b, c]) in triangles() {
            let turn = (number - numbers.start) % READ_AHEAD;
            if turn == 0 {
                for (corners, triangle) in
                    ahead.iter_mut().zip(&source.triangles[number..numbers.end])
                {
                    *corners = source.corners(triangle);
                }
            }
            let corners @ [p, q, r] = ahead[turn];
            if margin.allows([p.as_dvec3(), q.as_dvec3(), r.as_dvec3()]) {
                bounds = bounds.union(Aabb::of(corners));
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    places[bucket(from, to)] += 1;
                }
            } else {
                marks.drop_triangle(number);
                thin.push(number as u32);
            }
        }
        let mut sides = vec![0; counts_to_starts(&mut places)];
        for (number, &[a, b, c]) in triangles().filter(|&(number, _)| !marks.is_dropped(number)) {
            for (corner, from, to) in [(0, a, b), (1, b, c), (2, c, a)] {
                let place = &mut places[bucket(from, to)];
                sides[*place as usize] = Side::new(from, to, number, corner).0;
                *place += 1;
            }
        }
        Self { sides, bucket_ends: places, bounds, thin }
    }

    fn bucket(&self, bucket: usize) -> impl Iterator<Item = Side> {
        let start = bucket.checked_sub(1).map_or(0, |before| self.bucket_ends[before]);
        self.sides[start as usize..self.bucket_ends[bucket] as usize].iter().copied().map(Side)
    }
}

/// Returns the total.
fn counts_to_starts(counts: &mut [u32]) -> usize {
    counts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total)) as usize
}

struct Judge<'a> {
    source: &'a Source<'a>,
    marks: &'a Marks,
    cosine: f64,
}

impl Judge<'_> {
    /// Marks the sides in a bucket, and returns the duplicates whose first side is among them.
    fn bucket(&self, bucket: usize, batches: &[Batch]) -> Vec<u32> {
        let vertices = self.source.vertices;
        let lower_ends = &vertices[bucket * BUCKET_VERTICES..];
        let mut sides = sorted(bucket, lower_ends.len().min(BUCKET_VERTICES), batches);
        let (mut pairs, mut duplicates) = (Vec::with_capacity(sides.len() / 2), Vec::new());
        for sides in sides.chunk_by_mut(|a, b| a.edge() == b.edge()) {
            if self.source.two_sided {
                let kept = self.drop_duplicates(sides, &mut duplicates);
                self.mark_both_faces(lower_ends[sides[0].low()], &sides[..kept]);
                continue;
            }
            let kept = match *sides {
                [_] => 1,
                [a, b] if a.ascends() != b.ascends() => 2,
                _ => self.drop_duplicates(sides, &mut duplicates),
            };
            match sides[..kept] {
                // As in Jolt, an angle past a right one makes all edges active.
                [a, b] if self.cosine >= 0.0 => pairs.push([a.min(b), a.max(b)]),
                _ => sides.iter().for_each(|&side| self.marks.set_active(side, true)),
            }
        }
        for pairs in pairs.chunks(READ_AHEAD) {
            let (mut apexes, mut points) = ([[0; 2]; READ_AHEAD], [[Vec3::ZERO; 4]; READ_AHEAD]);
            for (apexes, &[a, b]) in apexes.iter_mut().zip(pairs) {
                *apexes = [self.apex(a), self.apex(b)];
            }
            for ((points, [p, q]), [a, _]) in points.iter_mut().zip(apexes).zip(pairs) {
                *points = [lower_ends[a.low()], vertices[a.high()], vertices[p], vertices[q]];
            }
            let mut verdicts = [false; READ_AHEAD];
            for ((active, [low, high, p, q]), [a, b]) in verdicts.iter_mut().zip(&points).zip(pairs)
            {
                let from_low = |point: &Vec3| point.as_dvec3() - low.as_dvec3();
                let ascends = [a.ascends(), b.ascends()];
                *active = self.is_active(from_low(high), [from_low(p), from_low(q)], ascends);
            }
            for (active, &[a, b]) in verdicts.into_iter().zip(pairs) {
                self.marks.set_active(a, active);
                self.marks.set_active(b, active);
            }
        }
        duplicates
    }

    /// The vertex across from a side.
    #[inline]
    fn apex(&self, side: Side) -> usize {
        self.source.triangles[side.triangle()][(side.corner() + 2) % 3] as usize
    }

    /// Moves the sides of one edge that are kept to the front, and counts them.
    #[inline(never)]
    fn drop_duplicates(&self, sides: &mut [Side], duplicates: &mut Vec<u32>) -> usize {
        let shape = |side: Side| (self.apex(side), side.ascends() && !self.source.two_sided);
        sides.sort_unstable_by_key(|&side| (shape(side), side));
        let mut kept = 1;
        for at in 1..sides.len() {
            let side = sides[at];
            if shape(side) != shape(sides[kept - 1]) {
                sides[kept] = side;
                kept += 1;
            } else if side.corner() == 0 {
                self.marks.drop_triangle(side.triangle());
                duplicates.push(side.triangle() as u32);
            }
        }
        kept
    }

    /// For a two-sided mesh. The triangles at an edge fan out from it, whatever their winding. The edge
    /// is a ridge from the two faces that border on a gap of more than half a turn.
    fn mark_both_faces(&self, low: Vec3, sides: &[Side]) {
        let from_low = |vertex: usize| self.source.vertices[vertex].as_dvec3() - low.as_dvec3();
        let axis = from_low(sides[0].high()).normalize();
        let normal = |side: Side| axis.cross(from_low(self.apex(side)));
        let first = normal(sides[0]);
        let angle =
            |side: Side| libm::atan2(first.cross(normal(side)).dot(axis), first.dot(normal(side)));
        let widen = |(least, most): (f64, f64), angle: f64| (least.min(angle), most.max(angle));
        let (least, most) = sides[1..].iter().copied().map(angle).fold((0.0, 0.0), widen);
        let ridge = most - least < PI - f64::from(self.source.active_edge_angle);
        let all_active = self.cosine < 0.0;
        for &side in sides {
            let borders = |end: f64| all_active || ridge && (angle(side) - end).abs() < SAME_ANGLE;
            // The front of a triangle whose side ascends looks towards greater angles.
            let [front, back] = if side.ascends() { [most, least] } else { [least, most] };
            self.marks.set_active_faces(side, borders(front), borders(back));
        }
    }

    /// Jolt's rule for an edge between two triangles, with all points relative to its lower end.
    #[inline]
    fn is_active(&self, edge: DVec3, apexes: [DVec3; 2], ascends: [bool; 2]) -> bool {
        let signs = [ascends[0], ascends[1]].map(|ascends| f64::from(i8::from(ascends) * 2 - 1));
        let (first, second) = (edge.cross(apexes[0]), edge.cross(apexes[1]));
        let lengths = (first.length_squared() * second.length_squared()).sqrt();
        let dot = signs[0] * signs[1] * first.dot(second);
        let convex = signs[1] * first.dot(apexes[1]) > 0.0;
        (dot < BACK_TO_BACK_COSINE * lengths) | (convex & (dot < self.cosine * lengths))
    }
}

/// The sides in a bucket, in order: dealt out by their lower ends, each of which has only a few.
fn sorted(bucket: usize, lower_ends: usize, batches: &[Batch]) -> Vec<Side> {
    let all = || batches.iter().flat_map(|batch| batch.bucket(bucket));
    let mut places = vec![0; lower_ends];
    all().for_each(|side| places[side.low()] += 1);
    let mut sides = vec![Side(0); counts_to_starts(&mut places)];
    all().for_each(|side| {
        let place = &mut places[side.low()];
        sides[*place as usize] = side;
        *place += 1;
    });
    let mut start = 0;
    for end in places {
        sides[start..end as usize].sort_unstable();
        start = end as usize;
    }
    sides
}
