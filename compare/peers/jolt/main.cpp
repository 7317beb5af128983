// Steps the scene that `src/plain_jolt.rs` writes to standard input.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <fstream>
#include <iostream>

using namespace JPH;

namespace {

// Layer 0 is static and layer 1 moves, each in a tree of its own.
struct TwoLayers final : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(uint8(layer)); }
};

template <class T> T read() {
    T value;
    std::cin >> value;
    return value;
}

Float3 read_floats() { return {read<float>(), read<float>(), read<float>()}; }
Vec3 read_vector() { return Vec3(read_floats()); }

ShapeRefC read_shape(const std::string &kind) {
    if (kind == "box") return new BoxShape{read_vector(), read<float>()};
    if (kind == "ball") return new SphereShape{read<float>()};
    if (kind == "capsule") return new CapsuleShape{read<float>(), read<float>()};
    if (kind == "hull") {
        Array<Vec3> points(read<size_t>());
        for (Vec3 &point : points) point = read_vector();
        return ConvexHullShapeSettings(points).Create().Get();
    }
    VertexList vertices(read<size_t>());
    for (Float3 &vertex : vertices) vertex = read_floats();
    IndexedTriangleList triangles(read<size_t>());
    for (IndexedTriangle &triangle : triangles) triangle = {read<uint32>(), read<uint32>(), read<uint32>(), 0};
    return MeshShapeSettings(vertices, triangles).Create().Get();
}

Body *read_body(PhysicsSystem &system, const Array<ShapeRefC> &shapes) {
    const Shape *shape = shapes[read<size_t>()];
    const bool moves = read<bool>();
    BodyCreationSettings settings{shape, read_vector(), Quat{read<float>(), read<float>(), read<float>(), read<float>()},
                                  moves ? EMotionType::Dynamic : EMotionType::Static, moves};
    settings.mAllowSleeping = false;
    Body *body = system.GetBodyInterface().CreateBody(settings);
    system.GetBodyInterface().AddBody(body->GetID(), EActivation::Activate);
    return body;
}

Constraint *read_joint(const Array<Body *> &bodies) {
    Body *first = bodies[read<size_t>()], *second = bodies[read<size_t>()];
    SwingTwistConstraintSettings settings;
    settings.mPosition1 = settings.mPosition2 = read_vector();
    settings.mTwistAxis1 = settings.mTwistAxis2 = read_vector();
    settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = read<float>();
    settings.mTwistMaxAngle = read<float>();
    settings.mTwistMinAngle = -settings.mTwistMaxAngle;
    return settings.Create(*first, *second);
}

Constraint *read_pin(const Array<Body *> &bodies) {
    Body *first = bodies[read<size_t>()], *second = bodies[read<size_t>()];
    PointConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = read_vector();
    return settings.Create(*first, *second);
}

} // namespace

int main(int, char **arguments) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory();
    RegisterTypes();

    const auto steps = read<int>();
    const auto step_time = read<float>();
    const auto max_contacts = read<uint>();
    TempAllocatorImpl temporary(read<uint>());
    JobSystemThreadPool jobs(cMaxPhysicsJobs, cMaxPhysicsBarriers, 1);
    const TwoLayers layers;
    const ObjectVsBroadPhaseLayerFilter every_tree;
    const ObjectLayerPairFilter every_pair;
    PhysicsSystem system;
    system.Init(10240, 0, max_contacts, max_contacts, layers, every_tree, every_pair);
    // A short queue stays in the cache. ferrojolt sets the same for Jolt's solver.
    PhysicsSettings settings;
    settings.mMaxInFlightBodyPairs = 128;
    system.SetPhysicsSettings(settings);

    Array<ShapeRefC> shapes;
    Array<Body *> bodies;
    for (std::string kind; std::cin >> kind;) {
        if (kind == "body") bodies.push_back(read_body(system, shapes));
        else if (kind == "joint") system.AddConstraint(read_joint(bodies));
        else if (kind == "pin") system.AddConstraint(read_pin(bodies));
        else shapes.push_back(read_shape(kind));
    }
    system.OptimizeBroadPhase();

    std::cout << arguments[1];
    for (int step = 0; step < steps; ++step) {
        const auto start = std::chrono::steady_clock::now();
        if (system.Update(step_time, 1, &temporary, &jobs) != EPhysicsUpdateError::None) return 1;
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        std::cout << ' ' << time.count();
    }
    std::cout << "\nends";
    for (const Body *body : bodies)
        for (uint axis = 0; axis < 3; ++axis) std::cout << ' ' << body->GetPosition()[axis];
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;)
        if (word == "VmHWM:" && status >> word) std::cout << "\npeak " << word << '\n';
}
