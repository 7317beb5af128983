#include "islands.h"

#include "closing.h"
#include "jolt/src/small_bodies.h"
#include "jolt/src/thickness.h"
#include "pin_batch.h"

#include <Jolt/Core/Prefetch.h>

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr uint32 USUAL_LEVEL = 2 * Islands::DOUBLING, MOST_SUBSTEPS_FOR_SWAY = 16;
// In seconds: how long it takes to halve the sub-steps, and to double those of joints that are no pins.
constexpr float HALVING_TIME = 0.5f, DOUBLING_TIME = 0.05f;
// A ragdoll's fall takes it up to this level, and leaves no load behind. A heavy one that has gone slack is above it.
constexpr uint32 LEVEL_OF_A_FALL = 3 * Islands::DOUBLING;
constexpr float HALVING_TIME_AFTER_A_FALL = 0.1f;
// That goes quicker by the root of how much more the strain is than they bear, up to this.
constexpr float MOST_HASTE = 9;
// Sub-steps make it stiff, but only iterations damp it. At this rate, in Hz, they are doubled.
constexpr float DAMPED_RATE = 900;
// Each sub-step has one iteration for so many of the settings'.
constexpr uint32 VELOCITY_ITERATIONS_FOR_ONE = 5, POSITION_ITERATIONS_FOR_ONE = 2;
// What the default iterations bear: in one step, and in each of several.
constexpr float STRAIN_OF_ONE_STEP = 20, STRAIN_OF_A_SUBSTEP = 2;
// For each body, at most.
constexpr float MANIFOLDS_OF_A_WALL = 3.2f;
// An island with more contacts and joints gets half as many sub-steps at most, and then a quarter.
constexpr uint32 LARGE = 256, VAST = 1024;
constexpr uint32 MOST_JOINTS_IN_ORDER = 256;
// The most iterations for a blow: in all, and summed over the manifolds. With fewer than the last, sub-steps do better.
constexpr uint32 MOST_FOR_A_BLOW = 2048, WORK_FOR_A_BLOW = 8192, LEAST_FOR_A_BLOW = 128;
// Bodies of about one mass need fewer. With more than a few manifolds, their blow is spent before any springs back.
constexpr uint32 MOST_FOR_AN_EVEN_BLOW = 8, FEW_MANIFOLDS = 6;

} // namespace

Islands::Islands(const Scene &scene, uint32 most_bodies) : scene(scene) {
    const auto reserve = [&](auto &...arrays) { (arrays.reserve(most_bodies), ...); };
    reserve(islands, bodies, parents, numbers, holds, levels, awake, needs);
    sorter.Reserve(most_bodies);
}

void Islands::Cover(uint32 slots) {
    if (slots <= parents.size()) return;
    parents.resize(slots);
    numbers.resize(slots);
    holds.resize(slots);
    levels.resize(slots, 0);
    sorter.Cover(slots);
}

uint32 Islands::RootOf(uint32 slot) {
    uint32 root = slot, hops = 0;
    for (uint32 distance; (distance = parents[root].Get()) != 0; ++hops) root -= distance;
    // Any lower slot of the island will do, so it does not matter who writes last.
    if (hops > 1) parents[slot].Set(slot - root);
    return root;
}

void Islands::Join(uint32 a, uint32 b) {
    for (;;) {
        a = RootOf(a), b = RootOf(b);
        if (a == b) return;
        uint32 none = 0;
        if (parents[max(a, b)].compare_exchange_weak(none, max(a, b) - min(a, b), std::memory_order_relaxed)) return;
    }
}

Tie Islands::Describe(SolverJoint &joint) const {
    const Body &first = *joint.bodies[joint.bodies[0]->IsDynamic() ? 0 : 1], &second = *joint.bodies[1];
    const bool is_shared = &first != &second && second.IsDynamic();
    const auto or_usual = [](uint own, uint usual) { return uint8(own > 0 ? own : usual); };
    Tie tie{&joint,
            &joint,
            {SlotOf(first), is_shared ? SlotOf(second) : NO_SLOT},
            0,
            or_usual(joint.GetNumVelocityStepsOverride(), scene.Settings().mNumVelocitySteps),
            or_usual(joint.GetNumPositionStepsOverride(), scene.Settings().mNumPositionSteps),
            joint.form != JointForm::Other && PinBatch::Takes(joint) ? joint.form : JointForm::Other,
            joint.is_weld};
    if (!is_shared) return tie;
    float squares[2] = {0, 0};
    for (uint at = 0; at < joint.impulse_count; ++at)
        squares[joint.angular_impulses >> at & 1] += Square(joint.values[at]);
    const MotionProperties &one = *first.GetMotionProperties(), &other = *second.GetMotionProperties();
    const auto strain_of = [&](float squared, float give) {
        return StrainSquared(Square(scene.warm_start) * squared, give, 1, scene.delta_time);
    };
    tie.strain_squared = strain_of(squares[0], max(one.GetInverseMass(), other.GetInverseMass()));
    // A beam bends about its pieces' heavier axes, and that moves the next anchor.
    if (joint.is_weld) {
        const float give =
            max(one.GetInverseInertiaDiagonal().ReduceMin(), other.GetInverseInertiaDiagonal().ReduceMin());
        tie.strain_squared +=
            strain_of(squares[1], give * 2 * min(joint.anchors[0].Length(), joint.anchors[1].Length()));
    }
    return tie;
}

void Islands::CountBodies(const Pairs &pairs) {
    for (const uint32 *slot = awake.data(), *const end = slot + awake.size(); slot != end;) {
        const uint32 distance = parents[*slot].Get();
        const uint32 number = distance == 0 ? uint32(islands.size()) : numbers[*slot - distance];
        if (distance == 0) islands.push_back({}), needs.push_back({});
        // Copies stay in registers over a run of bodies.
        Island island = islands[number];
        Needs own = needs[number];
        do {
            parents[*slot].Set(0);
            numbers[*slot] = number;
            const ContactLoad &load = pairs.Of(*slot).load;
            ++island.bodies;
            island.manifolds += load.manifolds;
            island.stand_ins += load.carried;
            own.levels += levels[*slot];
            own.shared_manifolds += load.shared;
            own.bounces |= load.bounces, own.is_uneven |= load.is_uneven, own.is_fast |= load.is_fast;
            own.strain_squared += load.strain_squared, own.burden += load.burden, own.thickness += load.thickness;
        } while (++slot != end && parents[*slot].Get() != 0 && numbers[*slot - parents[*slot].Get()] == number);
        islands[number] = island, needs[number] = own;
    }
}

bool Islands::CountTies() {
    bool are_sorted = true;
    for (const Tie *tie = unsorted.data(), *const end = tie + unsorted.size(); tie != end;) {
        const uint32 number = numbers[tie->slots[0]];
        Island island = islands[number];
        Needs own = needs[number];
        for (; tie != end && numbers[tie->slots[0]] == number; ++tie) {
            const bool is_shared = tie->slots[1] != NO_SLOT;
            ++island.ties;
            island.pins += uint32(tie->form == JointForm::Pin), island.limbs += uint32(tie->form == JointForm::Limb);
            island.stand_ins += uint32(tie->form != JointForm::Other && !is_shared);
            own.shared_joints += uint32(is_shared);
            own.strain_squared += tie->strain_squared;
            own.has_weld |= tie->is_weld;
            own.has_vehicle |= tie->joint == nullptr;
            own.velocity_iterations = max<uint32>(own.velocity_iterations, tie->velocity_iterations);
            own.position_iterations = max<uint32>(own.position_iterations, tie->position_iterations);
        }
        islands[number] = island, needs[number] = own;
        are_sorted &= tie == end || numbers[tie->slots[0]] > number;
    }
    return are_sorted;
}

// A column of springs buckles under its own weight, by the cube of its height. Returns the square of the number of
// sub-steps that keep a stack from that.
float Islands::SwayOf(const Island &island, const Needs &own) const {
    const float gravity = scene.system.GetGravity().Length();
    // A heap that touches on all sides props itself up.
    if (own.shared_manifolds < 3 || float(own.shared_manifolds) > MANIFOLDS_OF_A_WALL * float(island.bodies) ||
        gravity == 0)
        return 0;
    const auto bodies = float(island.bodies);
    const float layers = min(2 * own.burden / (bodies * gravity * scene.delta_time), bodies);
    const float size = 2 * own.thickness / float(own.shared_manifolds);
    return min(Cubed(layers) * gravity * Square(scene.delta_time) / size, float(Square(MOST_SUBSTEPS_FOR_SWAY)));
}

uint32 Islands::NextLevel(const Island &island, const Needs &own) const {
    if (island.bodies == 1 || own.has_vehicle) return 0;
    // The mean counts, so the work is in proportion to what it achieves. Short steps need the damping too.
    const float strain = Sqrt(own.strain_squared / float(max(own.shared_manifolds + own.shared_joints, 1u))) *
                         max(1.0f, 1 / (60 * scene.delta_time));
    const float need = max(strain / STRAIN_OF_A_SUBSTEP, SwayOf(island, own));
    uint32 wanted = USUAL_LEVEL;
    const uint32 size = island.manifolds + island.ties;
    const uint32 top = TOP_LEVEL - DOUBLING * (uint32(size > LARGE) + uint32(size > VAST));
    while (wanted < top && need > float(Square(1u << wanted / DOUBLING))) wanted += DOUBLING;

    // Sub-steps cost the other joints far more than pins.
    const bool is_wide = island.ties == island.pins;
    const auto per_step = [&](float time) {
        return uint32(min(float(DOUBLING) * scene.delta_time / time, float(TOP_LEVEL))) + 1;
    };
    const auto last = uint32(own.levels / island.bodies), kept = last - min(last, per_step(HALVING_TIME));
    if (is_wide) return max(kept, wanted) > USUAL_LEVEL ? max(kept, wanted) : 0;
    const float overload = need * STRAIN_OF_A_SUBSTEP / STRAIN_OF_ONE_STEP;
    if (overload < 0.5f && last <= LEVEL_OF_A_FALL && !own.has_weld)
        return last - min(last, per_step(HALVING_TIME_AFTER_A_FALL));
    if (overload <= 1) return kept;
    // What a beam sags by meanwhile, it would keep.
    if (own.has_weld) return max(kept, wanted);
    return max(kept, min(wanted, last + per_step(DOUBLING_TIME / Sqrt(min(overload, MOST_HASTE)))));
}

bool Islands::TakesBlow(const Island &island, const Needs &own, const Pairs &pairs, const Flight &flight) const {
    if (island.manifolds < 2 || island.ties > 0 || island.manifolds > WORK_FOR_A_BLOW / LEAST_FOR_A_BLOW) return false;
    if (own.bounces) return true;
    if (!own.is_uneven && !(own.is_fast && island.manifolds <= FEW_MANIFOLDS)) return false;
    const float least = own.is_uneven ? LEAST_UNEVEN_BLOW : LEAST_BLOW;
    // A steady force is no blow.
    const auto before_forces = [&](const Body &body) {
        const Screw gain = body.IsDynamic() ? flight.GainOf(body) : Screw{Vec3::sZero(), Vec3::sZero()};
        return Screw{body.GetLinearVelocity() - gain.linear, body.GetAngularVelocity() - gain.angular};
    };
    for (uint32 at = island.first_body; at < island.first_body + island.bodies; ++at) {
        for (const Pair &pair : pairs.Of(bodies[at])) {
            const Body &first = scene.BodyAt(min(bodies[at], pair.other)),
                       &second = scene.BodyAt(max(bodies[at], pair.other));
            for (const Manifold *manifold = pair.manifolds; manifold != pair.manifolds + pair.manifold_count;
                 ++manifold)
                if (manifold->is_solid &&
                    ClosingSpeed(*manifold, first, before_forces(first), second, before_forces(second)) > least)
                    return true;
        }
    }
    return false;
}

Effort Islands::EffortFor(const Island &island, const Needs &own, uint32 level, bool takes_blow) const {
    const PhysicsSettings &settings = scene.Settings();
    const bool has_contacts = island.manifolds > 0, is_wide = island.ties == island.pins;
    uint32 velocity = max(own.velocity_iterations, has_contacts ? settings.mNumVelocitySteps : 0);
    const uint32 position = max(own.position_iterations, has_contacts ? settings.mNumPositionSteps : 0);
    const bool colours_joints = island.LoneTies() > MOST_JOINTS_IN_ORDER;
    const auto last_iterations = uint32(is_wide && has_contacts);

    // A vehicle has its wheels' contacts for a whole step.
    if (takes_blow || island.bodies == 1 || own.has_vehicle || (!is_wide && level <= DOUBLING)) {
        const float fall = scene.system.GetGravity().Length() * Square(scene.delta_time);
        for (uint32 at = 0; at < island.bodies && has_contacts; ++at) {
            const Body &body = scene.BodyAt(bodies[island.first_body + at]);
            velocity = max(velocity, IterationsFor(body.GetMotionProperties(), fall, settings.mNumVelocitySteps));
        }
        const uint32 most = own.bounces || own.is_uneven ? MOST_FOR_A_BLOW : MOST_FOR_AN_EVEN_BLOW;
        const uint32 for_blow = takes_blow && island.bodies > 1 ? min(most, WORK_FOR_A_BLOW / island.manifolds) : 0;
        return {1, velocity, position, 2 * last_iterations, 0, for_blow, takes_blow, colours_joints};
    }
    const uint32 substeps = 1u << (max(level, USUAL_LEVEL) + DOUBLING - 1) / DOUBLING;
    const uint32 bounce_iterations = !own.bounces ? 0 : island.manifolds > LARGE ? (velocity + 1) / 2 : velocity;
    if (level > USUAL_LEVEL && float(substeps) > DAMPED_RATE * scene.delta_time) velocity *= 2;
    // With no more sub-steps to give, a far heavier body would rock on a light one for seconds.
    if (level > TOP_LEVEL - DOUBLING && is_wide && has_contacts) velocity *= 2;
    const auto share = [](uint32 iterations, uint32 for_one) { return (iterations + for_one - 1) / for_one; };
    return {substeps,
            share(velocity, VELOCITY_ITERATIONS_FOR_ONE),
            share(position, POSITION_ITERATIONS_FOR_ONE),
            last_iterations,
            bounce_iterations,
            0,
            false,
            colours_joints};
}

void Islands::Build(const Pairs &pairs, const Flight &flight, const Ties &all_ties) {
    std::for_each_n(scene.Awake(), scene.AwakeCount(), [this](const BodyID &id) { sorter.Insert(id.GetIndex()); });
    sorter.MoveTo(awake);
    scene.team.For(uint32(awake.size()), 1024, [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at)
            holds[awake[at]].is_pinned.Set(false), holds[awake[at]].is_held.Set(false);
    });
    const auto joints = uint32(all_ties.joints.size());
    // The two change places.
    ties.reserve(joints + all_ties.vehicles.size());
    unsorted.resize(joints);
    scene.team.For(joints, 128, [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at) {
            const auto *later = reinterpret_cast<const char *>(all_ties.joints[min(at + 6, joints - 1)]);
            for (size_t line = 0; line < sizeof(SolverJoint); line += JPH_CACHE_LINE_SIZE) PrefetchL1(later + line);
            const Tie &tie = unsorted[at] = Describe(*all_ties.joints[at]);
            const auto hold = tie.form != JointForm::Other ? &Holds::is_pinned : &Holds::is_held;
            (holds[tie.slots[0]].*hold).Set(true);
            if (tie.slots[1] == NO_SLOT) continue;
            (holds[tie.slots[1]].*hold).Set(true);
            Join(tie.slots[0], tie.slots[1]);
        }
    });
    const PhysicsSettings &settings = scene.Settings();
    for (const auto &[constraint, chassis] : all_ties.vehicles) {
        unsorted.push_back({constraint,
                            nullptr,
                            {chassis, NO_SLOT},
                            0,
                            uint8(settings.mNumVelocitySteps),
                            uint8(settings.mNumPositionSteps),
                            JointForm::Other,
                            false});
        holds[chassis].is_held.Set(true);
    }
    for (const auto &[chassis, ground] : all_ties.footings) Join(chassis, ground), holds[ground].is_held.Set(true);

    islands.clear();
    needs.clear();
    CountBodies(pairs);
    const bool are_ties_sorted = CountTies();

    // Each island's lists are filled from their ends.
    uint32 body_count = 0, tie_count = 0;
    for (Island &island : islands)
        island.first_body = body_count += island.bodies, island.first_tie = tie_count += island.ties;
    bodies.resize(body_count);
    for (size_t at = body_count; at-- > 0;) bodies[--islands[numbers[awake[at]]].first_body] = awake[at];
    if (are_ties_sorted) {
        ties.swap(unsorted);
        for (Island &island : islands) island.first_tie -= island.ties;
    } else {
        ties.resize(tie_count);
        for (size_t at = tie_count; at-- > 0;) ties[--islands[numbers[unsorted[at].slots[0]]].first_tie] = unsorted[at];
    }

    scene.team.For(uint32(islands.size()), 256, [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at) {
            Island &island = islands[at];
            const uint32 level = NextLevel(island, needs[at]);
            if (level > 0 || needs[at].levels > 0)
                std::for_each_n(&bodies[island.first_body], island.bodies,
                                [&](uint32 slot) { levels[slot] = uint16(level); });
            if (island.manifolds + island.ties > 0)
                island.effort = EffortFor(island, needs[at], level, TakesBlow(island, needs[at], pairs, flight));
        }
    });
}

} // namespace ferrojolt
