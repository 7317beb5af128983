#include "movers.h"

#include "backstop.h"
#include "compound_facts.h"
#include "step/team.h"
#include "sweep_search.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

Movers::Movers(const SweptStep &step)
    : courses(step.allocator), swept(step.fast), system(step.system), bodies(step.bodies),
      broad_phase(step.broad_phase), numbers(step.numbers), active(step.moved),
      boxes(step.allocator), tree{List(step.team), swept, step.allocator} {}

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

TempArray<MotionTree::Item> &Movers::List(Team *team) {
    const BodyID *ids = bodies.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    // Mostly, far fewer bodies are of the level than are awake.
    const auto for_each_mobile = [&](const auto &visit) {
        const auto &mobile = system.mLevel->Mobile();
        const auto offer = [&](const BodyID &id) {
            Body &body = bodies.GetBody(id);
            if (HasMoved(body) && (!body.IsDynamic() || body.IsSensor()))
                visit(body, numbers[body.GetIndexInActiveBodiesInternal()]);
        };
        if (mobile.size() < active / 2) std::for_each(mobile.begin(), mobile.end(), offer);
        else std::for_each_n(ids, active, offer);
    };
    for_each_mobile([&](Body &body, int number) {
        if (number >= 0 && !body.IsSensor()) SweepWhatIsPushed(body);
    });
    std::sort(sleepers.begin(), sleepers.end());
    sleepers.erase(std::unique(sleepers.begin(), sleepers.end()), sleepers.end());
    swept += uint32(sleepers.size());

    std::atomic<bool> has_continuous{false};
    const auto add = [&](const BodyID &id) {
        Body &body = bodies.GetBody(id);
        const auto number = uint32(NumberOf(body));
        Course &course = courses[number] = TakenBy(body);
        if (number >= swept) return;
        course.open = body.IsDynamic() && !body.IsSensor();
        course.stored_bytes = StoredBytes(*body.GetShape());
        if (MeetsLooseBodies(body)) has_continuous.store(true, std::memory_order_relaxed);
    };
    const auto add_from = [&](uint32 first, uint32 count) {
        courses.resize(count, Course(bodies.GetBody(ids[0])));
        const auto work = [&](uint32 begin, uint32 end, uint) {
            for (uint32 i = begin; i < end; ++i)
                if (numbers[i] >= int(first)) add(ids[i]);
        };
        if (team != nullptr && count - first > 32) team->For(active, 128, work);
        else work(0, active, 0);
    };
    // The temporary memory is a stack, so this cannot grow later.
    courses.reserve(active + sleepers.size());
    add_from(0, swept);
    std::for_each(sleepers.begin(), sleepers.end(), add);
    meets_dynamic = has_continuous.load(std::memory_order_relaxed);

    uint32 count = swept;
    const auto enrol = [&](int &number) { number = number < 0 ? int(count++) : number; };
    if (meets_dynamic) std::for_each_n(numbers, active, enrol);
    else for_each_mobile([&](Body &, int &number) { enrol(number); });
    if (count > swept) add_from(swept, count);

    boxes.reserve(count);
    for (uint32 number = 0; number < count; ++number)
        if (meets_dynamic || !courses[number].open) boxes.push_back({courses[number].box, number});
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
