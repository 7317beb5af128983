//! Removes vertices, the cheapest first, by moving each into a neighbour.

use super::offsets::Offsets;
use super::star::{Changes, Spoke, Star};
use super::surface::{MAX_VALENCE, Surface};
use crate::cook::distance::nearest_on_segment;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// No thin triangles, whatever that does to borders and topology.
    Mend,
    /// Few triangles.
    Reduce,
}

pub(super) struct Collapser {
    goal: Goal,
    /// By vertex: the least tolerance at which it could go, or 0 if that must be found out.
    needs: Vec<f32>,
    /// By vertex: the last round in which its triangles changed.
    changed: Vec<u32>,
    round: u32,
    star: Star,
    changes: Changes,
}

impl Collapser {
    pub fn new(surface: &Surface, goal: Goal) -> Self {
        let count = surface.vertex_count();
        let (needs, changed) = (vec![0.0; count], vec![0; count]);
        Self { goal, needs, changed, round: 0, star: Star::default(), changes: Vec::new() }
    }

    /// Has `vertex` looked at again.
    pub fn forget(&mut self, vertex: u32) {
        self.needs[vertex as usize] = 0.0;
    }

    /// Collapses until nothing more can go within `tolerance`. A triangle changes only once a round,
    /// so that errors add up over a few rounds and not along the mesh.
    pub fn run(&mut self, surface: &mut Surface, tolerance: f64) {
        let is_due = |&vertex: &u32| f64::from(self.needs[vertex as usize]) <= tolerance;
        let mut pending: Vec<u32> = (0..self.needs.len() as u32).filter(is_due).collect();
        while !pending.is_empty() {
            self.round += 1;
            let mut next = Vec::new();
            for vertex in pending {
                if self.changed[vertex as usize] == self.round {
                    continue;
                }
                self.needs[vertex as usize] = f32::INFINITY;
                let Some(target) = self.choose(surface, vertex, tolerance) else { continue };
                self.apply(surface, target);
                for Spoke { end, .. } in &self.star.spokes {
                    if std::mem::replace(&mut self.changed[*end as usize], self.round) != self.round
                    {
                        next.push(*end);
                    }
                }
            }
            next.sort_unstable();
            pending = next;
        }
    }

    /// The nearest neighbour that `vertex` can go to, for which it leaves the `changes`.
    fn choose(&mut self, surface: &Surface, vertex: u32, tolerance: f64) -> Option<u32> {
        let is_mending = self.goal == Goal::Mend;
        if !(1..=MAX_VALENCE).contains(&surface.valence(vertex))
            || (is_mending && !surface.around(vertex).any(|at| surface[at].thin))
        {
            return None;
        }
        let Self { star, changes, needs, .. } = self;
        star.gather(surface, vertex);
        let need = &mut needs[vertex as usize];
        for spoke in &star.spokes {
            let target = spoke.end;
            if if is_mending { !spoke.is_thin } else { !keeps_borders(surface, star, target) } {
                continue;
            }
            let slides = star.slide(surface, target, changes).is_some();
            if !slides && spoke.length > tolerance {
                *need = need.min(spoke.length as f32);
                continue;
            }
            if !slides && star.drag(surface, target, changes).is_none() {
                continue;
            }
            let mut cost = changes.iter().map(|change| change.1.distance()).fold(0.0, f64::max);
            if cost <= tolerance {
                cost = cost.max(reluctance(surface, star, spoke, slides, self.goal));
            }
            if cost <= tolerance {
                return Some(target);
            }
            *need = need.min(cost as f32);
        }
        None
    }

    fn apply(&self, surface: &mut Surface, target: u32) {
        let center = self.star.center;
        self.star.triangles.iter().for_each(|&at| surface[at].offsets = Offsets::NONE);
        for &(at, offsets) in &self.changes {
            surface[at].offsets = surface[at].offsets.union(offsets);
        }
        for &at in &self.star.triangles {
            let mut triangle = surface.remove(at);
            let [a, b] = triangle.after(center);
            if a != target && b != target {
                triangle.corners = [target, a, b];
                match surface.find([a, b, target]).flatten() {
                    Some(twin) => {
                        let one_sided = surface.one_sided;
                        surface[twin].absorb(&triangle, one_sided);
                    }
                    None => surface.insert(at, triangle),
                }
            }
        }
    }
}

/// An open border may meet another mesh, so it loses only the vertices on its straight stretches.
fn keeps_borders(surface: &Surface, star: &Star, target: u32) -> bool {
    let mut ends = star.spokes.iter().filter(|spoke| spoke.count == 1).map(|spoke| spoke.end);
    match [ends.next(), ends.next(), ends.next()] {
        [None, ..] => true,
        [Some(a), Some(b), None] if a == target || b == target => {
            let [a, b, point] = surface.positions([a, b, star.center]);
            nearest_on_segment(a, b, point).distance(point) <= surface.gauge.rounding
        }
        _ => false,
    }
}

/// The tolerance from which a collapse is worth the triangles that it leaves.
fn reluctance(surface: &Surface, star: &Star, spoke: &Spoke, slides: bool, goal: Goal) -> f64 {
    let (target, side) = (spoke.end, surface.gauge.side);
    let (mut thin_before, mut thin_after, mut folds, mut doubles) = (0, 0, false, false);
    for &at in &star.triangles {
        thin_before += u32::from(surface[at].thin);
        let [a, b] = surface[at].after(star.center);
        if a != target && b != target {
            let corners = [target, a, b];
            thin_after += u32::from(surface.is_thin(corners));
            folds |=
                !slides && surface.cross(corners).dot(surface.cross(surface[at].corners)) <= 0.0;
            let Some(twin) = surface.find([a, b, target]) else { return f64::INFINITY };
            doubles |= twin.is_some();
        }
    }
    let gained = star.triangles.len().saturating_sub(2 * spoke.count as usize);
    let crowds = gained > 0 && surface.valence(target) + gained > MAX_VALENCE / 2;
    match goal {
        Goal::Reduce if thin_after > 0 || folds || doubles => f64::INFINITY,
        Goal::Reduce if crowds && surface.valence(target) + gained > MAX_VALENCE => f64::INFINITY,
        Goal::Reduce => 0.0,
        // Shortening a long sliver does not mend it, so that must not cost much.
        Goal::Mend if thin_after > 0 && spoke.length > 2.0 * side && (!slides || crowds) => {
            f64::INFINITY
        }
        Goal::Mend if thin_after > thin_before => f64::INFINITY,
        Goal::Mend if folds || thin_after == thin_before => side / 4.0,
        Goal::Mend if crowds => side / 8.0,
        Goal::Mend => 0.0,
    }
}
