#include "movers.h"

#include "backstop.h"
#include "sweep_search.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

Movers::Movers(const SweptStep &step)
    : courses(step.allocator), swept(step.fast), system(step.system), bodies(step.bodies),
      broad_phase(step.broad_phase), numbers(step.numbers), active(step.moved),
      boxes(step.allocator), tree{List(), swept, step.allocator} {}

Course Movers::TakenBy(Body &body) const {
    if (!HasMoved(body)) return {body, Vec3::sZero(), Vec3::sZero()};
    return {body, system.mBackstop->TravelOf(body), system.mBackstop->TurnOf(body)};
}

// A kinematic body gives way to nothing, so each body in its way looks out for itself.
void Movers::SweepWhatIsPushed(Body &pusher) {
    const Course course = TakenBy(pusher);
    ForEachInTrees(course.box, false, [&](Body &body) {
        if (!body.IsRigidBody() || body.IsSensor() || !MayMeet(system, body, pusher)) return;
        if (HasMoved(body) && numbers[body.GetIndexInActiveBodiesInternal()] >= 0) return;
        if (course.box.Meets(Course(body).box) == NEVER) return;
        if (!MoveFar(TakenBy(body), course, system.GetPhysicsSettings())) return;
        if (HasMoved(body)) numbers[body.GetIndexInActiveBodiesInternal()] = int(swept++);
        else sleepers.push_back(body.GetID());
    });
}

TempArray<MotionTree::Item> &Movers::List() {
    const BodyID *ids = bodies.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32 i = 0; i < active; ++i) {
        if (numbers[i] < 0) continue;
        Body &body = bodies.GetBody(ids[i]);
        if (body.IsKinematic() && !body.IsSensor()) SweepWhatIsPushed(body);
    }
    std::sort(sleepers.begin(), sleepers.end());
    sleepers.erase(std::unique(sleepers.begin(), sleepers.end()), sleepers.end());
    swept += uint32(sleepers.size());

    const auto note_kind = [&](const Body &body) { meets_dynamic |= MeetsLooseBodies(body); };
    for (uint32 i = 0; i < active; ++i)
        if (numbers[i] >= 0) note_kind(bodies.GetBody(ids[i]));
    for (const BodyID &id : sleepers) note_kind(bodies.GetBody(id));
    uint32 count = swept;
    for (uint32 i = 0; i < active; ++i) {
        const Body &body = bodies.GetBody(ids[i]);
        if (numbers[i] < 0 && (meets_dynamic || !body.IsDynamic() || body.IsSensor())) numbers[i] = int(count++);
    }

    courses.resize(count, Course(bodies.GetBody(ids[0])));
    boxes.reserve(count);
    const auto add = [&](const BodyID &id) {
        Body &body = bodies.GetBody(id);
        const auto number = uint32(NumberOf(body));
        courses[number] = TakenBy(body);
        courses[number].open = number < swept && body.IsDynamic() && !body.IsSensor();
        if (meets_dynamic || !body.IsDynamic() || body.IsSensor()) boxes.push_back({courses[number].box, number});
    };
    for (uint32 i = 0; i < active; ++i)
        if (numbers[i] >= 0) add(ids[i]);
    std::for_each(sleepers.begin(), sleepers.end(), add);
    return boxes;
}

int Movers::NumberOf(const Body &body) const {
    if (HasMoved(body)) return numbers[body.GetIndexInActiveBodiesInternal()];
    const BodyID *found = std::lower_bound(sleepers.begin(), sleepers.end(), body.GetID());
    return found != sleepers.end() && *found == body.GetID() ? int(swept) - int(sleepers.end() - found) : -1;
}

Course Movers::CourseOf(Body &body) const {
    const int number = NumberOf(body);
    return number < 0 ? Course(body) : courses[number];
}

} // namespace ferrojolt
