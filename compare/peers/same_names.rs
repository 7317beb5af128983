// The part of `Engine` that reads the same for ferrojolt and oxijolt, as they share these names.

fn settings_of(body: &Body) -> BodySettings {
    let [x, y, z, w] = body.rotation.to_array();
    let settings = if body.moves { BodySettings::new_dynamic() } else { BodySettings::new_static() };
    settings
        .position(body.position.to_array().into())
        .rotation(math::Quat::from_xyzw(x, y, z, w))
        .allow_sleeping(false)
}

fn world_for(max_bodies: u32, threads: u32) -> PhysicsWorld {
    let settings = WorldSettings::default()
        .max_bodies(max_bodies)
        .max_body_pairs(compare::MAX_CONTACTS)
        .max_contact_constraints(compare::MAX_CONTACTS)
        .temp_allocator_size(compare::TEMPORARY_BYTES)
        .worker_threads(threads - 1);
    PhysicsWorld::new(settings).unwrap()
}

macro_rules! same_names {
    () => {
        type Vector = math::Vec3;
        type Ray = RayCast;
        type Shape = Shape;
        type Id = BodyId;

        fn primitive(primitive: Primitive) -> Shape {
            match primitive {
                Primitive::Box(half, radius) => {
                    Shape::new_box_with_convex_radius(half.to_array().into(), radius)
                }
                Primitive::Ball(radius) => Shape::new_sphere(radius),
                Primitive::Capsule(half, radius) => Shape::new_capsule(half, radius),
            }
            .unwrap()
        }

        fn mesh(vertices: &[math::Vec3], triangles: &[[u32; 3]]) -> Shape {
            Shape::new_mesh(vertices, triangles).unwrap().0
        }

        fn hull(points: &[math::Vec3]) -> Shape {
            Shape::new_convex_hull(points).unwrap()
        }

        fn save(shape: &Shape) -> Vec<u8> {
            shape.save_binary_state().unwrap()
        }

        fn ray(origin: Vec3, path: Vec3) -> RayCast {
            RayCast::new(origin.to_array().into(), path.to_array().into())
        }

        fn add(&mut self, shape: &Shape, body: &Body) -> BodyId {
            self.world.create_body(shape, &settings_of(body)).unwrap()
        }

        fn optimize(&mut self) {
            self.world.optimize_broad_phase();
        }

        fn pose(&self, id: BodyId) -> (Vec3, Quat) {
            let body = self.world.body(id).unwrap();
            (Vec3::from_array(body.position().into()), Quat::from_array(body.rotation().into()))
        }

        fn hits(&self, ray: &RayCast) -> bool {
            self.world.cast_ray(ray, &QueryFilter::new()).unwrap().is_some()
        }
    };
}
