//! Meshes that hang, flap and drape.

use crate::changes::Change;
use crate::collider::mesh::Triangles;
use crate::directory::ClothLink;
use crate::frame::{Frame, Frames};
use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::{Register, Registry};
use crate::schedule::{AddStage, PhysicsSync, PhysicsSystems, Stage, SyncStage};
use crate::written::Written;
use bevy::asset::LoadState;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt::math::{Pose, RVec3, to_vec3};
use ferrojolt::{BodyError, SoftBodyMesh, SoftBodySettings};
use std::error::Error;
use std::sync::Arc;

/// Makes an entity's `Mesh3d` a soft body: cloth, or a balloon if it is closed and has a pressure.
///
/// The entity gets a copy of the mesh, whose positions and normals follow the simulation, and gets the
/// original back when this is removed. Vertices at the same place hold together. Moving the entity drags
/// its pins along.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn hoist(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
///     let flag = Plane3d::new(Vec3::Z, Vec2::new(1.0, 0.5)).mesh().subdivisions(10).build();
///     let cloth = Cloth::default().pin_where(&flag, |at| at.x < -0.99).force(Vec3::X * 20.0);
///     commands.spawn((Mesh3d(meshes.add(flag)), cloth, Transform::from_xyz(0.0, 3.0, 0.0)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Cloth {
    /// The indices of the mesh's vertices that keep their place on the entity.
    pub pins: Vec<u32>,
    /// Its mass, stiffness, layers and the like.
    pub settings: SoftBodySettings,
    /// Spread over it in every step, as for wind, in newtons along the world's axes.
    pub force: Vec3,
}

impl Cloth {
    builders! { pins: Vec<u32>, settings: SoftBodySettings, force: Vec3 }

    /// The same with those vertices of `mesh` as its pins whose position `is_pin`.
    #[must_use]
    pub fn pin_where(self, mesh: &Mesh, is_pin: impl Fn(Vec3) -> bool) -> Self {
        let positions =
            mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|all| all.as_float3());
        let numbered = positions.unwrap_or_default().iter().zip(0..);
        self.pins(numbered.filter(|&(&at, _)| is_pin(at.into())).map(|(_, index)| index).collect())
    }
}

/// The meshes of a cloth. They outlast a rollback, which may take its soft body away.
struct Drape {
    source: Handle<Mesh>,
    drawn: Handle<Mesh>,
    welded: Triangles,
    /// For each vertex of the mesh, that of `welded`.
    numbers: Vec<u32>,
    /// What was last drawn, in the entity's frame.
    shown: Vec<Vec3>,
}

#[derive(Resource, Default)]
struct Drapes(EntityHashMap<Drape>);

/// The original of each copy that has been drawn, which a rollback or a clone may hand to a new cloth.
#[derive(Resource, Default)]
struct Originals(HashMap<AssetId<Mesh>, Handle<Mesh>>);

pub(crate) fn plugin(app: &mut App) {
    app.attachment::<Cloth>(sync_cloth)
        .init_resource::<Drapes>()
        .init_resource::<Originals>()
        .add_systems(Last, forget_originals.run_if(|all: Res<Originals>| !all.0.is_empty()))
        .add_systems(PhysicsSync, find_new_meshes.in_set(SyncStage::Watch))
        .add_stage(Stage::Drape, pull_cloth)
        .add_systems(
            PostUpdate,
            draw_cloth
                .run_if(|drapes: Res<Drapes>| !drapes.0.is_empty())
                .after(PhysicsSystems::Writeback)
                .before(bevy::asset::AssetEventSystems),
        );
}

fn forget_originals(mut originals: ResMut<Originals>, meshes: Res<Assets<Mesh>>) {
    originals.0.retain(|&drawn, _| meshes.contains(drawn));
}

fn find_new_meshes(meshes: Written<Mesh3d, With<Cloth>>, physics: Res<Physics>) {
    meshes.for_each(|entity, _| physics.inbox.push(entity, Change::Attachment));
}

impl Drape {
    /// `None` while the mesh is loading.
    fn new(world: &mut World, source: Handle<Mesh>) -> Result<Option<Self>, Box<dyn Error>> {
        if let Some(LoadState::Failed(cause)) =
            world.get_resource::<AssetServer>().map(|own| own.load_state(&source))
        {
            return Err(cause.into());
        }
        let Some(mut meshes) = world.get_resource_mut::<Assets<Mesh>>() else { return Ok(None) };
        let Some(mut mesh) = meshes.get(&source).cloned() else { return Ok(None) };
        mesh.asset_usage = default();
        let Triangles { positions, triangles } = Triangles::of(&mesh)?;
        let (mut known, mut welded) =
            (HashMap::new(), Triangles { positions: Vec::new(), triangles: Vec::new() });
        let number = |at: &Vec3| {
            // Generated meshes close their seams only up to rounding.
            *known.entry((*at * 1e5).round().as_i64vec3()).or_insert_with(|| {
                welded.positions.push(*at);
                welded.positions.len() as u32 - 1
            })
        };
        let numbers: Vec<u32> = positions.iter().map(number).collect();
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| number_of(&numbers, "an index", corner));
            let [a, b, c] = [a?, b?, c?];
            welded.triangles.extend((a != b && b != c && c != a).then_some([a, b, c]));
        }
        Ok(Some(Self { source, drawn: meshes.add(mesh), welded, numbers, shown: Vec::new() }))
    }

    fn pins(&self, cloth: &Cloth) -> Result<Vec<u32>, String> {
        let mut pins = cloth
            .pins
            .iter()
            .map(|&pin| number_of(&self.numbers, "a pin", pin))
            .collect::<Result<Vec<_>, _>>()?;
        pins.sort_unstable();
        pins.dedup();
        Ok(pins)
    }
}

fn number_of(numbers: &[u32], what: &str, index: u32) -> Result<u32, String> {
    numbers
        .get(index as usize)
        .copied()
        .ok_or_else(|| format!("{what} is {index}, must be below {}", numbers.len()))
}

fn sync_cloth(
    world: &mut World,
    physics: &mut Physics,
    _: &Registry,
    entity: Entity,
    is_live: bool,
) -> bool {
    let mut drape = world.resource_mut::<Drapes>().0.remove(&entity);
    let cloth = world.get::<Cloth>(entity).filter(|_| is_live).cloned();
    let outcome = match cloth {
        Some(cloth) => make(world, physics, entity, &cloth, &mut drape),
        None => {
            remove(physics, entity);
            if let (Some(drape), Some(mut mesh)) = (drape.take(), world.get_mut::<Mesh3d>(entity))
                && mesh.0 == drape.drawn
            {
                mesh.0 = drape.source;
            }
            Ok(true)
        }
    };
    world.resource_mut::<Drapes>().0.extend(drape.map(|drape| (entity, drape)));
    !outcome.inspect_err(|cause| physics.report(entity, cause)).unwrap_or(false)
}

/// Returns whether it is there.
fn make(
    world: &mut World,
    physics: &mut Physics,
    entity: Entity,
    cloth: &Cloth,
    drape: &mut Option<Drape>,
) -> Result<bool, Box<dyn Error>> {
    let mesh =
        world.get::<Mesh3d>(entity).ok_or("it has a Cloth, and must have a Mesh3d too")?.0.clone();
    if !drape.as_ref().is_some_and(|own| own.drawn == mesh || own.source == mesh) {
        let original = world.resource::<Originals>().0.get(&mesh.id()).cloned();
        *drape = Drape::new(world, original.unwrap_or(mesh))?;
        let made = drape.as_ref().map(|own| (own.drawn.id(), own.source.clone()));
        world.resource_mut::<Originals>().0.extend(made);
    }
    let Some(drape) = drape else {
        physics.loading = true;
        return Ok(false);
    };
    world
        .get_mut::<Mesh3d>(entity)
        .into_iter()
        .for_each(|mut own| _ = own.set_if_neq(Mesh3d(drape.drawn.clone())));
    let (pins, settings, mesh) = (drape.pins(cloth)?, cloth.settings, drape.source.id());
    let old = physics
        .directory
        .cloths
        .get(&entity)
        .filter(|old| old.mesh == mesh && physics.soft_body(old.id).is_ok());
    let (id, pose) = match old.cloned() {
        Some(old) if (&old.pins, old.settings) == (&pins, settings) => return Ok(true),
        Some(old) => {
            let mut soft = physics.soft_body_mut(old.id)?;
            soft.set_settings(&settings).and_then(|()| soft.set_pins(&pins))?;
            (old.id, old.pose)
        }
        None => {
            let frame = Frame::in_world(entity, world).ok_or("it has too many ancestors")?;
            // Unlike a body, it would not be put back if it fell through.
            if pins.is_empty() && !physics.awaited.is_empty() {
                return Ok(false);
            }
            let scaled: Vec<Vec3> =
                drape.welded.positions.iter().map(|&at| at * frame.scale()).collect();
            let rest = SoftBodyMesh::new(&scaled, &drape.welded.triangles)?.with_pins(&pins)?;
            let id = physics.create_soft_body(&rest, frame.pose(), &settings)?;
            remove(physics, entity);
            (id, frame.pose())
        }
    };
    physics
        .directory_mut()
        .cloths
        .insert(entity, Arc::new(ClothLink { id, mesh, pins, settings, pose }));
    Ok(true)
}

fn remove(physics: &mut Physics, entity: Entity) {
    if let Some(id) = physics.directory.cloths.get(&entity).map(|link| link.id) {
        physics.directory_mut().cloths.remove(&entity);
        // The user may have removed it from the world already.
        _ = physics.remove_soft_body(id);
    }
}

fn pull_cloth(mut physics: ResMut<Physics>, cloths: Query<(Entity, &Cloth)>, frames: Frames) {
    for (entity, cloth) in &cloths {
        let Some(frame) =
            Frame::in_query(entity, &frames).filter(|_| physics.soft_body_of(entity).is_some())
        else {
            continue;
        };
        if let Err(cause) = pull(&mut physics, entity, frame.pose(), cloth.force) {
            physics.report(entity, cause);
        }
    }
}

fn pull(physics: &mut Physics, entity: Entity, pose: Pose, force: Vec3) -> Result<(), BodyError> {
    let link = physics.directory.cloths[&entity].clone();
    let mut soft = physics.soft_body_mut(link.id)?;
    if force != Vec3::ZERO {
        soft.add_force(force)?;
    }
    if pose != link.pose && !link.pins.is_empty() {
        let rest = soft.mesh().vertices();
        let pins: Vec<_> =
            link.pins.iter().map(|&pin| (pin, pose.transform_point(rest[pin as usize]))).collect();
        soft.set_positions(&pins)?;
        physics
            .directory_mut()
            .cloths
            .insert(entity, Arc::new(ClothLink { pose, ..ClothLink::clone(&link) }));
    }
    Ok(())
}

fn draw_cloth(
    physics: Res<Physics>,
    mut drapes: ResMut<Drapes>,
    meshes: Option<ResMut<Assets<Mesh>>>,
    frames: Frames,
    mut positions: Local<Vec<RVec3>>,
) {
    let Some(mut meshes) = meshes else { return };
    for (&entity, drape) in &mut drapes.0 {
        let link =
            physics.directory.cloths.get(&entity).filter(|link| link.mesh == drape.source.id());
        let soft = link.and_then(|link| physics.soft_body(link.id).ok());
        let (Some(soft), Some(frame)) = (soft, Frame::in_query(entity, &frames)) else { continue };
        soft.read_positions(&mut positions);
        let inverse = frame.affine.inverse();
        let local: Vec<Vec3> =
            positions.iter().map(|&at| inverse.transform_point3(to_vec3(at))).collect();
        if local == drape.shown {
            continue;
        }
        let mut normals = vec![Vec3::ZERO; local.len()];
        for triangle in &drape.welded.triangles {
            let [a, b, c] = triangle.map(|corner| local[corner as usize]);
            triangle.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        let Some(mut mesh) = meshes.get_mut(&drape.drawn) else { continue };
        for (attribute, values) in
            [(Mesh::ATTRIBUTE_POSITION, &local), (Mesh::ATTRIBUTE_NORMAL, &normals)]
        {
            let unwelded: Vec<Vec3> =
                drape.numbers.iter().map(|&number| values[number as usize]).collect();
            // The copy keeps its data in the main world.
            _ = mesh.try_insert_attribute(attribute, unwelded);
        }
        drape.shown = local;
    }
}
