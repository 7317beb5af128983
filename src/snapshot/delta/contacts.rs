//! The solver's contacts. Their geometry nearly follows from the bodies, so most bits go to the impulses.

use super::coder::{Coder, Edit, cost};
use super::frames::{Frame, extent, longest_axis, rounded, wide};
use crate::check::Verdict;
use crate::ffi::{CachedManifold, CachedPair, CachedPoint, ContactCache, PairContacts};
use crate::snapshot::v1::outline::mixed;
use crate::world::saved_bodies::SavedBodies;
use glam::DVec3;
use std::collections::HashMap;

const CONTEXT: u32 = 0x4300;

/// What a body tells about its contacts.
#[derive(Clone, Copy, Default)]
struct Hints {
    /// Where it was when they were found: as the base has it, a step back, and by the pairs so far.
    frames: [Frame; 3],
    /// Whether the last of those is more than a guess.
    is_placed: bool,
    extent: DVec3,
}

struct Scene<'a> {
    /// Those of the base, and the new ones.
    bodies: [&'a SavedBodies; 2],
    step: f32,
    hints: HashMap<u32, Hints>,
}

impl Scene<'_> {
    fn hints(&mut self, slot: u32) -> Hints {
        *self.hints.entry(slot).or_insert_with(|| {
            let Some(body) = self.bodies[1].get(slot) else { return Hints::default() };
            let (motion, now) = (body.motion.raw(), Frame::of(body.motion.raw()));
            let earlier = Frame::earlier(motion, self.step);
            let in_base = self.bodies[0].get(slot).map_or(now, |body| Frame::of(body.motion.raw()));
            let extent = extent(&body.record.build.shape);
            Hints { frames: [in_base, earlier, earlier], is_placed: !motion.active, extent }
        })
    }

    /// Notes that the second of `slots` was at `relative` in the frame of the first.
    fn place(&mut self, slots: [u32; 2], relative: Frame) {
        let [first, second] = slots.map(|slot| self.hints(slot));
        let frames = match [first.is_placed, second.is_placed] {
            [true, true] => return,
            [false, true] => [second.frames[2].around(relative.inverse()), second.frames[2]],
            [_, false] => [first.frames[2], first.frames[2].around(relative)],
        };
        for (slot, frame) in slots.into_iter().zip(frames) {
            self.hints
                .entry(slot)
                .and_modify(|hints| (hints.frames[2], hints.is_placed) = (frame, true));
        }
    }
}

/// What is known of a manifold when its points are coded. Each array has one for each body.
struct Patch<'a> {
    /// The other body, in this one's frame.
    others: [Frame; 2],
    /// Out of the body, in its frame.
    normals: [DVec3; 2],
    extents: [DVec3; 2],
    base: &'a [CachedPoint],
}

fn packed(&CachedPair { offset: [x, y, z], rotation: [a, b, c], .. }: &CachedPair) -> [f32; 6] {
    [x, y, z, a, b, c]
}

fn sides(point: &CachedPoint) -> [[f32; 3]; 2] {
    [point.on_first, point.on_second]
}

/// The bits of a pair's geometry, and those of its impulses.
fn bits(pair: &PairContacts) -> [Vec<u32>; 2] {
    let (mut geometry, mut impulses) = (Vec::from(packed(pair.head).map(f32::to_bits)), Vec::new());
    for (&CachedManifold { sub_shapes, point_count, normal, friction }, points) in pair.manifolds()
    {
        geometry
            .extend(sub_shapes.into_iter().chain([point_count]).chain(normal.map(f32::to_bits)));
        impulses.extend(friction.map(f32::to_bits));
        for &CachedPoint { on_first, on_second, impulse } in points {
            geometry.extend(on_first.into_iter().chain(on_second).map(f32::to_bits));
            impulses.push(impulse.to_bits());
        }
    }
    [geometry, impulses]
}

impl Coder<'_> {
    /// `own` has its `delta_time` even for a reader. `bodies` are those of the base and the new ones.
    pub fn contacts(
        &mut self,
        base: &ContactCache,
        own: &ContactCache,
        bodies: [&SavedBodies; 2],
    ) -> Verdict<ContactCache> {
        let mut new = ContactCache { delta_time: own.delta_time, ..ContactCache::default() };
        let mut scene = Scene { bodies, step: own.delta_time, hints: HashMap::new() };
        let [base, own] = [base, own].map(|cache| Vec::from_iter(cache.by_pair()));
        let order = |a: &PairContacts, b: &PairContacts| a.order().cmp(&b.order());
        self.list(CONTEXT, [&base, &own], (order, |a, b| bits(a) == bits(b)), |coder, edit| {
            match edit {
                Edit::Kept(pairs) => pairs.iter().for_each(|pair| new.push(pair)),
                Edit::Coded { base, own } => coder.pair(&mut scene, base, own, &mut new)?,
            }
            Ok(())
        })?;
        Ok(new)
    }

    fn pair(
        &mut self,
        scene: &mut Scene,
        base: Option<&PairContacts>,
        own: Option<&PairContacts>,
        new: &mut ContactCache,
    ) -> Verdict {
        let keeps_geometry = base.zip(own).is_some_and(|(base, own)| bits(base)[0] == bits(own)[0]);
        let kept = base.filter(|_| self.flag(CONTEXT + 1, keeps_geometry));
        let head = match kept {
            Some(base) => *base.head,
            None => self.head(
                scene,
                base.map(|base| base.head),
                own.map(|own| *own.head).unwrap_or_default(),
                new,
            )?,
        };
        new.pairs.push(head);
        let hints = head.bodies.map(|slot| scene.hints(slot));
        let mut olds = base.into_iter().flat_map(|base| base.manifolds()).peekable();
        let mut owns = own.into_iter().flat_map(|own| own.manifolds());
        let mut last_key = [u32::MAX; 2];
        for _ in 0..head.manifold_count {
            let (own, own_points) = owns
                .next()
                .map_or((CachedManifold::default(), &[][..]), |(own, points)| (*own, points));
            let mut manifold = olds
                .peek()
                .map_or(CachedManifold { sub_shapes: last_key, ..Default::default() }, |old| {
                    *old.0
                });
            let first_point = new.points.len();
            let old = if kept.is_some() {
                let old = olds.next();
                new.points.extend(old.into_iter().flat_map(|old| old.1));
                old
            } else {
                last_key = [0, 1].map(|side| {
                    self.word(
                        CONTEXT + 2 + side as u32,
                        manifold.sub_shapes[side],
                        own.sub_shapes[side],
                    )
                });
                while olds.next_if(|old| old.0.sub_shapes < last_key).is_some() {}
                let old = olds.next_if(|old| old.0.sub_shapes == last_key);
                self.grow(if old.is_some() {
                    0
                } else {
                    size_of::<(CachedManifold, [CachedPoint; 4])>()
                })?;
                let before = old.map_or(0, |old| old.0.point_count);
                let point_count = 1 + self.bits.symbol(
                    mixed(CONTEXT + 4, before),
                    2,
                    own.point_count.wrapping_sub(1),
                );
                let relative = Frame::relative(&head);
                let normal = self.normal(relative, manifold.normal, own.normal);
                manifold = CachedManifold {
                    sub_shapes: last_key,
                    point_count,
                    normal,
                    friction: [0.0; 3],
                };
                let patch = Patch {
                    others: [relative, relative.inverse()],
                    normals: [relative.rotation * wide(normal), -wide(normal)],
                    extents: hints.map(|hints| hints.extent),
                    base: old.map_or(&[], |old| old.1),
                };
                for number in 0..point_count as usize {
                    let last = new.points[first_point..].last();
                    let point = self.point(
                        &patch,
                        last,
                        own_points.get(number).copied().unwrap_or_default(),
                    );
                    new.points.push(point);
                }
                old
            };
            let context = mixed(CONTEXT + 5, u32::from(kept.is_some()) + u32::from(old.is_some()));
            let mut pushes = false;
            for (number, point) in new.points[first_point..].iter_mut().enumerate() {
                let own = own_points.get(number).map_or(0.0, |own| own.impulse);
                point.impulse = self.impulse(mixed(context, pushes.into()), point.impulse, own);
                pushes |= point.impulse != 0.0;
            }
            let before = old.map_or([0.0; 3], |old| old.0.friction);
            manifold.friction = [0, 1, 2].map(|at| {
                let context = mixed(
                    context,
                    2 + u32::from(pushes) + 2 * u32::from(at == 2 && manifold.point_count == 1),
                );
                self.impulse(context, before[at], own.friction[at])
            });
            new.manifolds.push(manifold);
        }
        Ok(())
    }

    fn impulse(&mut self, context: u32, before: f32, own: f32) -> f32 {
        self.float(mixed(context, (before == 0.0).into()), before, own)
    }

    fn head(
        &mut self,
        scene: &mut Scene,
        base: Option<&CachedPair>,
        own: CachedPair,
        new: &ContactCache,
    ) -> Verdict<CachedPair> {
        let bodies = match base {
            Some(base) => base.bodies,
            None => {
                self.grow(size_of::<CachedPair>())?;
                let last = new.pairs.last().map_or([0; 2], |pair| pair.bodies);
                [0, 1]
                    .map(|side| self.word(CONTEXT + 6 + side as u32, last[side], own.bodies[side]))
            }
        };
        let [first, second] = bodies.map(|slot| scene.hints(slot));
        let guess = |way: usize| first.frames[way].inverse().around(second.frames[way]).packed();
        let guesses = [guess(0), guess(2), guess(1), base.map_or([0.0; 6], packed)];
        let context = mixed(CONTEXT + 8, (first.is_placed && second.is_placed).into());
        let relative @ [x, y, z, a, b, c] = self.floats(context, &guesses, packed(&own));
        let before = base.map_or(0, |base| base.manifold_count);
        let manifold_count =
            self.word(mixed(CONTEXT + 9, before.min(2)), before, own.manifold_count);
        let head = CachedPair { bodies, offset: [x, y, z], rotation: [a, b, c], manifold_count };
        if base.is_none_or(|base| packed(base) != relative) {
            scene.place(bodies, Frame::relative(&head));
        }
        Ok(head)
    }

    /// It is often as before, along an axis of either body, or along the line between them.
    fn normal(&mut self, relative: Frame, before: [f32; 3], own: [f32; 3]) -> [f32; 3] {
        let to_second = relative.rotation.conjugate();
        let axes = |turn: glam::DQuat| {
            DVec3::AXES.into_iter().flat_map(move |axis| [turn * axis, turn * -axis])
        };
        let lines = axes(to_second)
            .chain(axes(glam::DQuat::IDENTITY))
            .chain([(to_second * relative.center).normalize_or_zero()]);
        let guesses =
            Vec::from_iter([before].into_iter().chain(lines.map(|line| rounded(line + 0.0))));
        let way = self.choice(CONTEXT + 10, guesses.len(), |way| cost(guesses[way], own));
        self.unit(mixed(CONTEXT + 11, way.div_ceil(6) as u32), &[guesses[way]], own)
    }

    /// One side leads: mostly a corner, or where it was. The other lies across from it along the normal.
    /// Returns it with the impulse that it had before.
    fn point(
        &mut self,
        patch: &Patch,
        last: Option<&CachedPoint>,
        own: CachedPoint,
    ) -> CachedPoint {
        let own = sides(&own);
        let apart = |old: &CachedPoint| {
            sides(old)
                .into_iter()
                .zip(own)
                .map(|(old, own)| wide(old).distance(wide(own)))
                .fold(f64::MAX, f64::min)
        };
        let count = patch.base.len();
        let like = (count > 0).then(|| {
            patch.base[self.choice(mixed(CONTEXT + 12, count as u32), count, |way| {
                (apart(&patch.base[way]) as f32).to_bits()
            })]
        });
        let before = like.or(last.copied()).unwrap_or_default();
        let known = |side: usize, axis: usize| {
            let (extent, round) =
                (patch.extents[side], patch.normals[side] * patch.extents[side].x);
            [
                sides(&before)[side][axis],
                extent[axis] as f32,
                -extent[axis] as f32,
                round[axis] as f32,
            ]
        };
        let least = |side: usize, axis: usize| {
            known(side, axis)
                .map(|guess| cost([guess], [own[side][axis]]))
                .into_iter()
                .min()
                .unwrap_or(0)
        };
        let lead = self.choice(CONTEXT + 13, 2, |side| (0..3).map(|axis| least(side, axis)).sum());
        let (other, mut new) = (1 - lead, own);
        let context = |field: u32| mixed(CONTEXT + 14 + u32::from(like.is_some()), field);
        new[lead] = [0, 1, 2].map(|axis| {
            self.floats(context(0), &known(lead, axis).map(|guess| [guess]), [own[lead][axis]])[0]
        });

        let across = |point: [[f32; 3]; 2]| patch.others[other].point(wide(point[lead]));
        let (start, normal) = (across(new), patch.normals[other]);
        let steepest = longest_axis(normal);
        // On the plane that an earlier point lies on, or on a sphere.
        let level = (wide(sides(last.unwrap_or(&before))[other]) - start).dot(normal);
        let guesses = known(other, steepest)
            .into_iter()
            .chain([(start + normal * level)[steepest] as f32, start[steepest] as f32]);
        [new[other][steepest]] = self.floats(
            context(1),
            &Vec::from_iter(guesses.map(|guess| [guess])),
            [own[other][steepest]],
        );
        let end = start
            + normal * ((f64::from(new[other][steepest]) - start[steepest]) / normal[steepest]);
        for axis in (0..3).filter(|&axis| axis != steepest) {
            let guesses = [end[axis] as f32].into_iter().chain(known(other, axis));
            [new[other][axis]] = self.floats(
                context(2),
                &Vec::from_iter(guesses.map(|guess| [guess])),
                [own[other][axis]],
            );
        }
        CachedPoint { on_first: new[0], on_second: new[1], impulse: before.impulse }
    }
}
