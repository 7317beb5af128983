//! The triangles around one vertex, and how far they move if it collapses into a neighbour.
//!
//! Seen along its normal, a sheet covers the same polygon before and after. The way from one surface
//! to the other is linear between the points where old and new edges cross, so those bound it.

use super::offsets::Offsets;
use super::surface::{MAX_VALENCE, Surface};
use crate::cook::distance::nearest_on_segment;
use ferrojolt::glam::{DVec2, DVec3};
use std::ops::Range;

/// A new triangle may lean from its sheet by this cosine, or as much as an old one did. A steeper one
/// would be a kerb, however low.
const UPRIGHT: f64 = 0.7;

#[derive(Clone, Copy)]
pub(super) struct Spoke {
    pub end: u32,
    pub length: f64,
    /// How many triangles share it.
    pub count: u32,
    /// The first two, by their places in `Star::triangles`.
    sides: [usize; 2],
    /// Whether it is an open border, a fork, or between unlike triangles.
    is_seam: bool,
    pub is_thin: bool,
}

/// Triangles that follow each other round the vertex: all the way, or from one seam to the next.
struct Sheet {
    /// In `Star::rim`.
    rim: Range<usize>,
    is_closed: bool,
    normal: DVec3,
    least_cosine: f64,
}

#[derive(Default)]
pub(super) struct Star {
    pub center: u32,
    pub triangles: Vec<u32>,
    pub spokes: Vec<Spoke>,
    /// Each vertex with the triangle that leads to the next.
    rim: Vec<(u32, u32)>,
    /// Empty if they do not hold all triangles.
    sheets: Vec<Sheet>,
}

/// The offsets that triangles would have after a collapse.
pub(super) type Changes = Vec<(u32, Offsets)>;

impl Star {
    /// `center` has at most `MAX_VALENCE` triangles.
    pub fn gather(&mut self, surface: &Surface, center: u32) {
        self.center = center;
        self.triangles.clear();
        self.triangles.extend(surface.around(center));
        self.spokes.clear();
        for (place, &at) in self.triangles.iter().enumerate() {
            let triangle = &surface[at];
            for (side, end) in triangle.after(center).into_iter().enumerate() {
                let Some(spoke) = self.spokes.iter_mut().find(|spoke| spoke.end == end) else {
                    let length = surface.position(end).distance(surface.position(center));
                    let (sides, is_thin) = ([place; 2], triangle.thin);
                    self.spokes.push(Spoke {
                        end,
                        length,
                        count: 1,
                        sides,
                        is_seam: true,
                        is_thin,
                    });
                    continue;
                };
                let other = &surface[self.triangles[spoke.sides[0]]];
                let needs_winding =
                    surface.one_sided && other.materials.1 != Some(other.materials.0);
                spoke.count += 1;
                spoke.sides[1] = place;
                spoke.is_thin |= triangle.thin;
                spoke.is_seam = spoke.count > 2
                    || other.materials != triangle.materials
                    || (needs_winding && other.after(center)[side] == end);
            }
        }
        self.spokes.sort_unstable_by(|a, b| a.length.total_cmp(&b.length).then(a.end.cmp(&b.end)));
        self.find_sheets(surface);
    }

    fn find_sheets(&mut self, surface: &Surface) {
        self.rim.clear();
        self.sheets.clear();
        let mut left = (1u64 << self.triangles.len()) - 1;
        if self.spokes.iter().all(|spoke| !spoke.is_seam) {
            self.walk(surface, self.spokes[0].end, self.spokes[0].sides[0], &mut left);
        }
        for place in 0..self.triangles.len() {
            for end in surface[self.triangles[place]].after(self.center) {
                if left >> place & 1 == 1 && self.spoke(end).is_seam {
                    self.walk(surface, end, place, &mut left);
                }
            }
        }
        if left != 0 {
            self.sheets.clear();
        }
    }

    fn spoke(&self, end: u32) -> Spoke {
        *self.spokes.iter().find(|spoke| spoke.end == end).expect("each corner has a spoke")
    }

    fn walk(&mut self, surface: &Surface, start: u32, mut place: usize, left: &mut u64) {
        let (first, mut from) = (self.rim.len(), start);
        let direction = |spoke: Spoke| {
            (surface.position(spoke.end) - surface.position(self.center)) / spoke.length
        };
        let mut before = direction(self.spoke(start));
        let (mut normals, mut sum) = ([DVec3::ZERO; MAX_VALENCE], DVec3::ZERO);
        let is_closed = loop {
            *left &= !(1 << place);
            let [a, b] = surface[self.triangles[place]].after(self.center);
            let spoke = self.spoke(a ^ b ^ from);
            let next = direction(spoke);
            let normal = before.cross(next).normalize_or_zero();
            // Weighted by about the angle, so that a narrow side of a ridge counts as much.
            sum += normal * before.distance(next);
            normals[self.rim.len() - first] = normal;
            self.rim.push((from, self.triangles[place]));
            (from, before, place) = (spoke.end, next, spoke.sides[0] ^ spoke.sides[1] ^ place);
            if from == start || spoke.is_seam {
                break from == start;
            }
        };
        let normal = sum.normalize_or(DVec3::Y);
        let cosines = normals[..self.rim.len() - first].iter().map(|own| own.dot(normal));
        let least_cosine = (0.9 * cosines.fold(1.0, f64::min)).clamp(0.0, UPRIGHT);
        if !is_closed {
            self.rim.push((from, u32::MAX));
        }
        self.sheets.push(Sheet { rim: first..self.rim.len(), is_closed, normal, least_cosine });
    }

    /// For a collapse in which every sheet stays a sheet, and seams follow themselves.
    pub fn slide(&self, surface: &Surface, target: u32, changes: &mut Changes) -> Option<()> {
        changes.clear();
        self.sheets.first()?;
        self.sheets.iter().try_for_each(|sheet| self.slide_sheet(surface, sheet, target, changes))
    }

    fn slide_sheet(
        &self,
        surface: &Surface,
        sheet: &Sheet,
        target: u32,
        changes: &mut Changes,
    ) -> Option<()> {
        let rim = &self.rim[sheet.rim.clone()];
        let (count, start) = (rim.len(), rim.iter().position(|&(vertex, _)| vertex == target)?);
        let is_reversed = !sheet.is_closed && start > 0;
        if is_reversed && start != count - 1 {
            return None;
        }
        // From here on the target is the first of the rim.
        let entry = |at: usize| match is_reversed {
            true => (rim[start - at].0, rim[(start - at).saturating_sub(1)].1),
            false => rim[if start + at < count { start + at } else { start + at - count }],
        };
        let (last, old_count) = (count - 1, count - usize::from(!sheet.is_closed));
        let normal = if is_reversed { -sheet.normal } else { sheet.normal };
        let point = |at: usize| surface.position(entry(at).0) - surface.position(self.center);
        let old = |at: usize| surface[entry(at.min(old_count - 1)).1].offsets;

        // On a seam, the vertex is taken to lie on the edge that replaces it.
        let apex = point(0);
        let foot = if sheet.is_closed {
            DVec3::ZERO
        } else {
            nearest_on_segment(apex, point(last), DVec3::ZERO)
        };
        if count == 2 {
            let mut others = surface.along(target, entry(1).0)?;
            let heir = others.find(|&at| !surface[at].corners.contains(&self.center))?;
            bequeath(changes, heir, surface[heir].offsets, old(0).stretched(-foot));
            return Some(());
        }

        let x = normal.any_orthonormal_vector();
        let y = normal.cross(x);
        let mut flat = [DVec2::ZERO; MAX_VALENCE + 1];
        for (at, flat) in flat[..count].iter_mut().enumerate() {
            let point = point(at) - foot;
            *flat = DVec2::new(point.dot(x), point.dot(y));
        }
        let turn = |a: usize, b: usize| flat[a].perp_dot(flat[b]);
        let is_upright = |at: usize| {
            let cross = (point(at) - apex).cross(point(at + 1) - apex);
            let height = cross.dot(normal);
            height > 0.0 && height * height > sheet.least_cosine.powi(2) * cross.length_squared()
        };
        if !(1..last).all(is_upright)
            || (0..old_count).any(|at| turn(at, if at == last { 0 } else { at + 1 }) < 0.0)
        {
            return None;
        }

        // New triangle `at` has the target, `at` and `at + 1`. The vertex lies over `middle`.
        let (middle, under) = match sheet.is_closed {
            false => (last - 1, foot),
            true => {
                let at = 1 + (2..last).take_while(|&at| turn(0, at) >= 0.0).count();
                let weights = DVec3::new(turn(at, at + 1), turn(at + 1, 0), turn(0, at));
                let sum = apex * weights.x + point(at) * weights.y + point(at + 1) * weights.z;
                (at, (weights.min_element() >= 0.0).then(|| sum / weights.element_sum())?)
            }
        };
        let first_change = changes.len();
        for at in 1..last {
            let mut offsets = old(at).union(old(if at < middle { at - 1 } else { at + 1 }));
            offsets = offsets.union(old(if at < middle { 0 } else { last }));
            if at == middle {
                let all = (0..old_count).map(old).fold(Offsets::NONE, Offsets::union);
                offsets = offsets.union(old(0)).union(old(at - 1)).union(all.shifted(-under));
            }
            changes.push((entry(at).1, offsets));
        }
        let new = &mut changes[first_change..];
        for spoke in 1..count {
            let both = old(spoke - 1).union(old(spoke));
            for edge in (spoke + 1..middle + 1).chain(middle + 1..spoke) {
                let divisor = turn(spoke, edge) - turn(spoke, 0);
                let shares = DVec2::new(turn(0, edge), turn(0, spoke)) / divisor;
                ((shares - 0.5).abs().cmple(DVec2::splat(0.5 + 1e-9)).all()).then_some(())?;
                let offsets =
                    both.shifted(point(spoke) * shares.x - apex.lerp(point(edge), shares.y));
                for (_, own) in &mut new[edge - 2..edge] {
                    *own = own.union(offsets);
                }
            }
        }
        Some(())
    }

    /// For any collapse: no point moves farther than the vertex. A triangle that shrinks to an edge
    /// needs an heir on that edge, or it would leave a hole.
    pub fn drag(&self, surface: &Surface, target: u32, changes: &mut Changes) -> Option<()> {
        changes.clear();
        let back = surface.position(self.center) - surface.position(target);
        for &at in &self.triangles {
            let [a, b] = surface[at].after(self.center);
            let mut heir = at;
            if a == target || b == target {
                let third = a ^ b ^ target;
                let stays = |&at: &u32| {
                    ![self.center, target].iter().all(|end| surface[at].corners.contains(end))
                };
                heir = match surface.along(self.center, third)?.find(stays) {
                    Some(heir) => heir,
                    None => surface.along(target, third)?.find(stays)?,
                };
            }
            bequeath(changes, heir, surface[heir].offsets, surface[at].offsets.stretched(back));
        }
        Some(())
    }
}

/// Adds to what a triangle will stand for. One outside the star keeps its own offsets too.
fn bequeath(changes: &mut Changes, heir: u32, own: Offsets, offsets: Offsets) {
    match changes.iter_mut().find(|change| change.0 == heir) {
        Some((_, known)) => *known = known.union(offsets),
        None => changes.push((heir, own.union(offsets))),
    }
}
