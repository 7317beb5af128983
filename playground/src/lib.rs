//! The playground's physics. `web/` draws it and handles the input.

mod drawing;
mod files;
mod hand;
mod scenes;

use drawing::Drawing;
use ferrojolt::prelude::{math::*, *};
use hand::Grip;
use scenes::{Controls, Scene};
use std::collections::VecDeque;
use wasm_bindgen::prelude::*;

type Outcome<T = ()> = Result<T, JsError>;

const DT: f32 = 1.0 / 60.0;
const TICKS_PER_SNAPSHOT: u32 = 4;
const MOST_SNAPSHOTS: usize = 150;
/// Of the awake bodies in all snapshots, which bounds their memory.
const MOST_SAVED_BODIES: usize = 150_000;

#[wasm_bindgen]
pub struct Playground {
    scene: Scene,
    tick: u32,
    /// Snapshots with their ticks and their awake bodies, oldest first.
    history: VecDeque<(u32, usize, Snapshot)>,
    grip: Option<Grip>,
    drawing: Drawing,
}

#[wasm_bindgen]
impl Playground {
    pub fn named(name: &str) -> Outcome<Self> {
        Ok(Self::of(scenes::named(name)?))
    }

    pub fn open(file: Vec<u8>) -> Outcome<Self> {
        Ok(Self::of(files::open(file)?))
    }

    fn of(scene: Scene) -> Self {
        let history = [(0, 0, scene.world.snapshot())].into();
        Self { scene, tick: 0, history, grip: None, drawing: Drawing::default() }
    }

    /// Without `controls`, the scene plays by itself.
    pub fn step(&mut self, controls: Option<Vec<f32>>) -> Outcome {
        let Scene { world, script, .. } = &mut self.scene;
        self.grip = self.grip.take().filter(|grip| grip.pull(world).is_ok());
        script(world, self.tick, controls.as_deref().and_then(Controls::read))?;
        world.step(DT)?;
        self.tick += 1;
        Ok(())
    }

    /// Call after each step. It forgets the future that a rewind has left.
    pub fn record(&mut self) {
        self.history.retain(|&(tick, ..)| tick < self.tick);
        if self.tick.is_multiple_of(TICKS_PER_SNAPSHOT) {
            let mut awake = Vec::new();
            self.scene.world.read_active_bodies(&mut awake);
            self.history.push_back((self.tick, awake.len(), self.scene.world.snapshot()));
        }
        let saved: usize = self.history.iter().map(|&(_, bodies, _)| bodies).sum();
        if self.history.len() > if saved > MOST_SAVED_BODIES { 2 } else { MOST_SNAPSHOTS } {
            self.history.pop_front();
        }
    }

    pub fn snapshots(&self) -> usize {
        self.history.len()
    }

    pub fn rewind(&mut self, number: usize) -> Outcome {
        let (tick, _, snapshot) =
            self.history.get(number).ok_or_else(|| JsError::new("no such snapshot"))?;
        self.scene.world.restore(snapshot)?;
        (self.tick, self.grip) = (*tick, None);
        self.drawing.forget_bodies();
        Ok(())
    }

    pub fn seconds(&self) -> f32 {
        self.tick as f32 * DT
    }

    pub fn bodies(&self) -> usize {
        self.scene.world.body_count() + self.scene.world.soft_body_ids().count()
    }

    /// Where to look, and the radius of what there is to see.
    pub fn focus(&self) -> Vec<f32> {
        let Scene { world, centre, radius, player, .. } = &self.scene;
        let player = player.and_then(|id| world.body(id).ok());
        player.map_or(*centre, |body| body.position()).extend(*radius).to_array().into()
    }

    /// Takes hold of what a ray hits. A ray is an origin and a direction.
    pub fn grab(&mut self, ray: &[f32]) -> Outcome<bool> {
        self.grip = Grip::take(&self.scene.world, hand::read_ray(ray))?;
        Ok(self.grip.is_some())
    }

    pub fn drag(&mut self, ray: &[f32]) {
        if let Some(grip) = &mut self.grip {
            grip.aim(hand::read_ray(ray));
        }
    }

    pub fn release(&mut self) {
        self.grip = None;
    }

    pub fn shoot(&mut self, ray: &[f32]) -> Outcome {
        hand::shoot(&mut self.scene.world, hand::read_ray(ray), self.scene.radius)
    }

    /// For each body and wheel: the number of its mesh, its tint, its position and its rotation.
    pub fn instances(&mut self) -> Outcome<Vec<f32>> {
        self.drawing.instances(&self.scene.world)
    }

    /// A kind, and then its dimensions or the corners of its triangles.
    pub fn mesh(&mut self, number: usize) -> Outcome<Vec<f32>> {
        self.drawing.mesh(number)
    }

    /// The vertices of all soft bodies.
    pub fn cloth_vertices(&self) -> Outcome<Vec<f32>> {
        drawing::cloth_vertices(&self.scene.world)
    }

    pub fn cloth_triangles(&self) -> Outcome<Vec<u32>> {
        drawing::cloth_triangles(&self.scene.world)
    }
}

/// From 0 to 1 along the page's palette, kept in a body's user data.
fn tint(along: f32) -> u64 {
    1 + (along.clamp(0.0, 1.0) * 999.0) as u64
}

fn tint_of(body: &Body) -> Option<f32> {
    (1..=1000).contains(&body.user_data()).then(|| (body.user_data() - 1) as f32 / 999.0)
}

fn tinted(position: Vec3, along: f32) -> BodySettings {
    BodySettings::new_dynamic().position(position).friction(0.5).user_data(tint(along))
}
