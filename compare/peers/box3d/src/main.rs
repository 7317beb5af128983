//! Box3D takes part in the steps alone.

mod ffi;

use compare::scenes::Scene;
use compare::work;

fn main() {
    let job = work::job();
    if let Some(scene) = Scene::named(&job) {
        let world = ffi::World::new(&scene);
        work::time_steps(&job, &scene, world, ffi::World::step, ffi::World::positions);
        work::print_peak();
    }
}
