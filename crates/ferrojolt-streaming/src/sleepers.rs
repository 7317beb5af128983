//! Finds the sleepers near each mover, in time that does not grow with the crowd around it.

use crate::space::{Region, widen};
use ferrojolt::limits::MAX_POSITION;
use ferrojolt::math::RVec3;
use ferrojolt::{Body, BodyId, MotionType, PhysicsWorld, QueryError, QueryFilter};
use std::collections::HashMap;

/// This many movers in one cell each ask the world, which looks at all the others too.
const CROWD: u32 = 4;

/// Serves one look at a world that does not change meanwhile.
#[derive(Default)]
pub(crate) struct Sleepers {
    /// By the power of two of a cell's side, and its place. Regions no larger than that begin in it.
    cells: HashMap<(i32, [i64; 3]), Cell>,
}

#[derive(Default)]
struct Cell {
    visits: u32,
    /// Once there is a crowd: those within its reach that have not been found yet.
    left: Vec<(BodyId, Region)>,
}

impl Sleepers {
    /// Those whose bounds touch `region`. It may leave out any that it has returned before.
    pub fn take(
        &mut self,
        world: &PhysicsWorld,
        region: Region,
    ) -> Result<Vec<BodyId>, QueryError> {
        let size = (region.max - region.min).max_element().ceil().clamp(1.0, 1e15) as u64;
        let power = size.next_power_of_two().ilog2() as i32;
        let side = (1u64 << power) as f64;
        let corner = (region.min / side).floor();
        let cell = self.cells.entry((power, corner.as_i64vec3().into())).or_default();
        cell.visits += 1;
        if cell.visits < CROWD {
            return bodies_in(world, region, &is_sleeper);
        } else if cell.visits == CROWD {
            let reach = Region { min: corner * side, max: (corner + 2.0) * side };
            let found =
                bodies_in(world, reach, &is_sleeper)?.into_iter().flat_map(|id| world.body(id));
            cell.left = found.map(|body| (body.id(), Region::of(body.bounds()))).collect();
        }
        Ok(cell
            .left
            .extract_if(.., |(_, bounds)| bounds.overlaps(region))
            .map(|(id, _)| id)
            .collect())
    }
}

pub(crate) fn is_sleeper(body: Body) -> bool {
    body.motion_type() == MotionType::Dynamic && !body.is_active()
}

pub(crate) fn bodies_in(
    world: &PhysicsWorld,
    region: Region,
    wanted: &(dyn Fn(Body) -> bool + Sync),
) -> Result<Vec<BodyId>, QueryError> {
    let limit = widen(RVec3::splat(MAX_POSITION));
    let [min, max] = [region.min, region.max].map(|corner| corner.clamp(-limit, limit));
    world.bodies_near_box(Region { min, max }.to_aabb(), &QueryFilter::new().predicate(wanted))
}
