#include "group.h"

#include "jolt/src/finite.h"
#include "large_turns.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// Each is about a microsecond's work.
constexpr uint32 BODIES_AT_ONCE = 128, BATCHES_AT_ONCE = 12, TIES_AT_ONCE = 16;
// A blow has converged once no contact is off by this, in m/s. That is asked after each so many iterations.
constexpr float CONVERGED = 0.01f;
constexpr uint32 ITERATIONS_UNCHECKED = 8;

Pace PaceOf(const Scene &scene, const Effort &effort) {
    const auto substeps = float(effort.substeps);
    const Vec3 up = -scene.system.GetGravity().NormalizedOr(Vec3::sZero());
    return {effort.substeps,
            scene.delta_time / substeps,
            substeps / scene.delta_time,
            scene.warm_start / substeps,
            effort.position_iterations > 0 ? scene.Settings().mBaumgarte : 0,
            {up.GetX(), up.GetY(), up.GetZ()}};
}

// As `SolverBodies::turns` has it.
JPH_INLINE Vec4 TurnOf(const Motion &motion) { return Vec4(motion.travel.angular, motion.velocity.angular.LengthSq()); }

// Most are so far below their limits that the lengths are not needed.
JPH_INLINE void LimitSpeeds(Screw &velocity, float top_speed, float top_spin) {
    const UVec4 is_slow = UVec4::sAnd(Vec3::sLess(velocity.linear.Abs(), Vec3::sReplicate(0.57f * top_speed)),
                                      Vec3::sLess(velocity.angular.Abs(), Vec3::sReplicate(0.57f * top_spin)));
    if (!is_slow.TestAllXYZTrue()) LimitSpeed(velocity.linear, top_speed), LimitSpeed(velocity.angular, top_spin);
}

} // namespace

Group::Group(const Setting &setting, const Plan &plan, Scratch &scratch, Team *team)
    : setting(setting), plan(plan), team(team), pace(PaceOf(setting.scene, plan.effort)) {
    const uint32 all = plan.bodies + plan.stand_ins;
    solver = {scratch.Take<Motion>(all), scratch.Take<Inertia>(all), scratch.Take<Screw>(all),
              scratch.Take<Body *>(all), scratch.Take<Vec4>(HasBatchedJoints() ? all : 0)};
    members = scratch.Take<Member>(all);
    starts = scratch.Take<Start>(plan.bodies);
    held = scratch.Take<uint32>(plan.LoneTies() > 0 ? plan.bodies : 0);
    colours_taken = scratch.Take<uint64>(all);
    contacts.TakeRoom(scratch, plan.manifolds);
    pins.TakeRoom(scratch, plan.pins);
    limbs.TakeRoom(scratch, plan.limbs);
    ties.TakeRoom(scratch, plan.LoneTies());
    limb_batches = scratch.Take<LimbBatch>(limbs.MostBatches(plan.limbs));
    pin_batches = scratch.Take<PinBatch>(pins.MostBatches(plan.pins));
    contact_batches = scratch.Take<ContactBatch>(contacts.MostBatches(plan.manifolds));
}

template <class Work> JPH_INLINE void Group::For(uint32 count, uint32 grain, const Work &work) {
    const auto run = [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at) work(at);
    };
    if (team != nullptr) team->For(count, grain, run);
    else run(0, count, 0);
}

// Calls `work(begin, end)` on runs of `LANES`, of which the last may be shorter.
template <class Work> JPH_INLINE void Group::ForLanesOf(uint32 count, uint32 grain, const Work &work) {
    For((count + LANES - 1) / LANES, grain / LANES, [&](uint32 at) { work(at * LANES, min((at + 1) * LANES, count)); });
}

// Colour by colour, which also keeps each batch with one thread.
template <class Sorted, class Work>
JPH_INLINE void Group::ForBatches(const Sorted &sorted, uint32 grain, const Work &work) {
    for (const auto &colour : sorted.colours)
        For(colour.batches, colour.is_in_turn ? colour.batches : grain,
            [&](uint32 at) { work(colour.first_batch + at, colour); });
}

template <class Work> JPH_INLINE void Group::ForJointBatches(const Work &work) {
    ForBatches(pins, BATCHES_AT_ONCE,
               [&](uint32 at, const auto &colour) { work(pin_batches[at], pins[at], colour, at); });
    ForBatches(limbs, BATCHES_AT_ONCE / 2,
               [&](uint32 at, const auto &colour) { work(limb_batches[at], limbs[at], colour, at); });
}

template <class Work> JPH_INLINE void Group::ForHeld(const Work &work) {
    For(held_count, BODIES_AT_ONCE, [&](uint32 at) { work(held[at]); });
}

template <class Work> JPH_INLINE void Group::ForTies(const Work &work) {
    ForBatches(ties, TIES_AT_ONCE, [&](uint32 at, const auto &) { work(*ties[at][0]->tie); });
}

void Group::ListBodies() {
    uint32 place = 0, link = 0, stand_in = plan.bodies;
    for (uint32 number = plan.first_island; number != NO_SLOT; number = setting.next_islands[number]) {
        const Island &island = setting.islands.islands[number];
        std::for_each_n(&setting.islands.bodies[island.first_body], island.bodies, [&](uint32 slot) {
            const ContactLoad &load = setting.pairs.Of(slot).load;
            starts[place] = {slot, std::exchange(link, link + load.manifolds),
                             std::exchange(stand_in, stand_in + load.carried)};
            if ((setting.islands.HoldOn(slot) & Islands::HELD) != 0) held[held_count++] = place;
            setting.places[slot] = place++;
        });
    }
    next_stand_in.store(stand_in, std::memory_order_relaxed);
}

void Group::Enter(uint32 place) {
    Body &body = setting.scene.BodyAt(starts[place].slot);
    const MotionProperties &motion = *body.GetMotionProperties();
    const Screw whole = setting.flight.GainOf(body), none{Vec3::sZero(), Vec3::sZero()};
    const float share = 1 / float(pace.substeps);
    const Screw velocity{body.GetLinearVelocity() - (1 - share) * whole.linear,
                         body.GetAngularVelocity() - (1 - share) * whole.angular};
    solver.bodies[place] = &body;
    if (HasBatchedJoints()) solver.turns[place] = Vec4::sZero();
    solver.motions[place] = {velocity, none};
    solver.gains[place] = {share * whole.linear, share * whole.angular};
    Inertia &inertia =
        solver.inertias[place] = {body.GetRotation() * motion.GetInertiaRotation(), {}, motion.GetInverseMass()};
    motion.GetInverseInertiaDiagonal().StoreFloat3(&inertia.inverse_moments);
    Member &member = members[place];
    member.free = velocity, member.applied = none;
    member.top_speed = motion.GetMaxLinearVelocity(), member.top_spin = motion.GetMaxAngularVelocity();
    member.hold = setting.islands.HoldOn(starts[place].slot);
    member.start = member.hold == Islands::PINNED ? inertia.axes : body.GetRotation();
}

// A copy for one constraint alone, so that it needs no colour.
void Group::StandIn(uint32 place, Body &body, uint8 hold) {
    const Screw velocity = VelocityOf(body), none{Vec3::sZero(), Vec3::sZero()};
    solver.bodies[place] = &body;
    if (HasBatchedJoints()) solver.turns[place] = Vec4::sZero();
    solver.motions[place] = {velocity, none};
    solver.gains[place] = none;
    solver.inertias[place] = {body.GetRotation(), {0, 0, 0}, 0};
    members[place] = {velocity, none, RVec3::sZero(), Quat::sIdentity(), body.GetRotation(), 1.0e9f, 1.0e9f, hold};
}

void Group::LinkContacts(uint32 place) {
    auto [slot, link, stand_in] = starts[place];
    for (const Pair &pair : setting.pairs.Of(slot)) {
        for (Manifold *manifold = pair.manifolds; manifold != pair.manifolds + pair.manifold_count; ++manifold) {
            if (!manifold->is_solid) continue;
            Body &other = setting.scene.BodyAt(pair.other);
            uint32 other_place = other.IsDynamic() ? setting.places[pair.other] : place;
            if (IsMovingKinematic(other)) StandIn(other_place = stand_in++, other, 0);
            contacts.items[link++] = {manifold, {other_place, place}, &other};
        }
    }
}

// Which place a stand-in gets changes no result.
JPH_INLINE PinLink Group::LinkPin(const Tie &tie) {
    const uint32 own = setting.places[tie.slots[0]];
    if (tie.slots[1] != NO_SLOT) return {tie.joint, {own, setting.places[tie.slots[1]]}};
    const int end = tie.joint->bodies[0]->IsDynamic() ? 1 : 0;
    PinLink pin{tie.joint, {own, own}};
    pin.bodies[end] = next_stand_in.fetch_add(1, std::memory_order_relaxed);
    StandIn(pin.bodies[end], *tie.joint->bodies[end], Islands::PINNED);
    return pin;
}

void Group::LinkTies() {
    PinLink *pin = pins.items, *limb = limbs.items;
    TieLink *link = ties.items;
    for (uint32 number = plan.first_island; number != NO_SLOT; number = setting.next_islands[number]) {
        const Island &island = setting.islands.islands[number];
        const Tie *own = setting.islands.ties.data() + island.first_tie;
        if (island.ties == island.pins || island.ties == island.limbs) {
            PinLink *&next = island.ties == island.pins ? pin : limb;
            For(island.ties, 4 * BODIES_AT_ONCE, [&](uint32 at) { next[at] = LinkPin(own[at]); });
            next += island.ties;
            continue;
        }
        std::for_each_n(own, island.ties, [&](const Tie &tie) {
            if (tie.form == JointForm::Pin) *pin++ = LinkPin(tie);
            else if (tie.form == JointForm::Limb) *limb++ = LinkPin(tie);
            else link++->tie = &tie;
        });
    }
}

void Group::Colour() {
    const auto forget = [this](uint32 needed) {
        if (needed > 0) std::fill_n(colours_taken, plan.bodies + plan.stand_ins, 0);
    };
    forget(contacts.count);
    contacts.Sort([this](const ContactLink &link) {
        if (link.bodies[0] == link.bodies[1]) return contacts.OnGround(colours_taken[link.bodies[1]]);
        return contacts.Between(colours_taken[link.bodies[0]], colours_taken[link.bodies[1]]);
    });
    for (auto *joints : {&pins, &limbs}) {
        forget(joints->count);
        joints->Sort([taken = colours_taken](const PinLink &link) {
            return decltype(pins)::Between(taken[link.bodies[0]], taken[link.bodies[1]]);
        });
    }
    forget(ties.count);
    ties.Sort([this](const TieLink &link) {
        const uint32 *slots = link.tie->slots;
        if (!plan.effort.colours_joints || link.tie->joint == nullptr) return ties.SHARED_REST;
        return ties.Between(colours_taken[setting.places[slots[0]]],
                            colours_taken[setting.places[slots[slots[1] != NO_SLOT]]]);
    });
}

void Group::Prepare() {
    ListBodies();
    For(plan.bodies, BODIES_AT_ONCE / 4, [this](uint32 place) { Enter(place), LinkContacts(place); });
    if (plan.ties > 0) LinkTies();
    Colour();
    ForBatches(contacts, BATCHES_AT_ONCE, [this](uint32 at, const auto &colour) {
        contact_batches[at].Prepare(contacts[at], colour.LanesOf(at), colour.is_on_ground, colour.is_in_turn, solver,
                                    pace, setting.scene.Settings());
    });
    ForJointBatches([this](auto &batch, const auto &links, const auto &colour, uint32 at) {
        batch.Prepare(links, colour.LanesOf(at), colour.is_in_turn, solver, pace);
    });
}

void Group::GiveVelocities() {
    ForHeld([this](uint32 place) {
        Screw &velocity = solver.motions[place].velocity;
        // Jolt's bodies take no NaN.
        if ((0.0f * (velocity.linear + velocity.angular)).IsNaN()) velocity = {Vec3::sZero(), Vec3::sZero()};
        MotionProperties &motion = *solver.bodies[place]->GetMotionProperties();
        motion.ApplyLinearVelocityStep(velocity.linear);
        motion.ApplyAngularVelocityStep(velocity.angular);
    });
}

void Group::TakeVelocities() {
    ForHeld([this](uint32 place) {
        const MotionProperties &motion = *solver.bodies[place]->GetMotionProperties();
        solver.motions[place].velocity = {motion.GetLinearVelocity(), motion.GetAngularVelocity()};
    });
}

void Group::WarmStart(uint32 substep) {
    const bool is_first = substep == 0, resumes = substep > 0 && IsBounce(substep - 1);
    GiveVelocities();
    if (!is_first) ForHeld([this](uint32 place) { CatchUp(place); });
    For(ties.count, TIES_AT_ONCE, [&](uint32 at) {
        SolverJoint *joint = ties.items[at].tie->joint;
        if (joint == nullptr) return;
        joint->KeepImpulses();
        for (uint value = 0; value < joint->impulse_count; ++value) {
            float &first = ties.items[at].first[value], &impulse = joint->values[value];
            ties.items[at].sums[value] = is_first ? 0 : ties.items[at].sums[value] + impulse;
            if (is_first) first = impulse *= pace.warm_start;
            else if (resumes) impulse = first;
        }
        joint->iterations = IsBounce(substep) ? plan.effort.bounce_iterations : plan.effort.velocity_iterations;
        joint->SetupVelocityConstraint(pace.time);
    });
    ForTies([this](const Tie &tie) {
        tie.constraint->WarmStartVelocityConstraint(tie.joint != nullptr ? 1 : pace.warm_start);
    });
    TakeVelocities();
    // Later, they do that with their last correction.
    if (is_first)
        ForJointBatches([this](auto &batch, const auto &...) { batch.WarmStart(solver.motions, pace, true); });
    if (is_first || resumes || plan.ties > 0)
        ForBatches(contacts, BATCHES_AT_ONCE, [&](uint32 at, const auto &) {
            if (resumes) contact_batches[at].Resume(contacts[at], pace);
            contact_batches[at].WarmStart(solver.motions);
        });
}

void Group::SolveVelocities(uint32 iterations) {
    for (uint32 iteration = 0; iteration < iterations; ++iteration) {
        if (ties.count > 0) {
            GiveVelocities();
            ForTies([this](const Tie &tie) { tie.constraint->SolveVelocityConstraint(pace.time); });
            TakeVelocities();
        }
        ForJointBatches([this](auto &batch, const auto &...) { batch.SolveVelocities(solver.motions); });
        ForBatches(contacts, BATCHES_AT_ONCE,
                   [this](uint32 at, const auto &) { contact_batches[at].SolveVelocities(solver.motions); });
    }
}

void Group::Bounce() {
    SolveVelocities(plan.effort.bounce_iterations);
    ForJointBatches([this](auto &batch, const auto &links, const auto &...) { batch.Resume(links, pace); });
}

void Group::Converge() {
    for (uint32 done = 0; done < plan.effort.blow_iterations; done += ITERATIONS_UNCHECKED) {
        float worst = 0;
        ForBatches(contacts, contacts.count, [&](uint32 at, const auto &) {
            worst = max(worst, contact_batches[at].SpeedError(solver.motions));
        });
        if (!(worst > CONVERGED)) return;
        SolveVelocities(ITERATIONS_UNCHECKED);
    }
}

// Brings the pose of a held body up to its travel.
JPH_INLINE void Group::CatchUp(uint32 place) {
    Member &member = members[place];
    const Screw &travel = solver.motions[place].travel;
    Body &body = *solver.bodies[place];
    body.AddPositionStep(travel.linear - member.applied.linear);
    body.AddRotationStep(travel.angular - member.applied.angular);
    member.applied = travel;
    member.center = body.GetCenterOfMassPosition(), member.rotation = body.GetRotation();
    if (member.hold == Islands::HELD) return;
    solver.turns[place] = TurnOf(solver.motions[place]);
    solver.inertias[place].axes = member.rotation * body.GetMotionProperties()->GetInertiaRotation();
}

// Of the bodies in at most `LANES` places that are only pinned, it brings the axes up to the travel.
JPH_INLINE void Group::TurnPinned(uint32 begin, uint32 end) {
    const auto at = [&](uint lane) { return min(begin + lane, end - 1); };
    const Wide3 turn = Gather([&](uint lane) { return &solver.motions[at(lane)].travel.angular; }).xyz -
                       Gather([&](uint lane) { return &members[at(lane)].applied.angular; }).xyz;
    // The series of the sine and cosine of half the angle.
    const Wide squared = Dot(turn, turn);
    const Wide4 step{(0.5f - squared * (1.0f / 48 - squared * (1.0f / 3840))) * turn,
                     1.0f - squared * (1.0f / 8 - squared * (1.0f / 384))};
    Quat turned[LANES];
    Scatter(step * Gather([&](uint lane) { return &solver.inertias[at(lane)].axes; }),
            [&](uint lane) { return turned + lane; });
    const uint small = Bits(squared < 0.1f);
    for (uint32 place = begin; place < end; ++place) {
        if (members[place].hold != Islands::PINNED) continue;
        const Vec3 travel = solver.motions[place].travel.angular, own = travel - members[place].applied.angular;
        Quat &axes = solver.inertias[place].axes;
        if ((small >> (place - begin) & 1) != 0) axes = turned[place - begin];
        else if (own.LengthSq() < 1.0e8f) axes = (Turned(own) * axes).Normalized();
        members[place].applied.angular = travel;
    }
}

JPH_INLINE void Group::Travel(uint32 place, bool is_last, bool starts_warm) {
    auto &[velocity, travel] = solver.motions[place];
    Member &member = members[place];
    // Contacts alone keep their directions all through the step, so this is what their warm start would do.
    const Screw start{velocity.linear - member.free.linear, velocity.angular - member.free.angular};
    LimitSpeeds(velocity, member.top_speed, member.top_spin);
    travel.linear += pace.time * velocity.linear, travel.angular += pace.time * velocity.angular;
    if (member.hold == 0) {
        member.applied.angular += pace.time * velocity.angular;
    } else if (member.hold == Islands::PINNED) {
        solver.turns[place] = TurnOf(solver.motions[place]);
    } else {
        CatchUp(place);
        solver.bodies[place]->GetMotionProperties()->ApplyLinearVelocityStep(velocity.linear);
        solver.bodies[place]->GetMotionProperties()->ApplyAngularVelocityStep(velocity.angular);
    }
    if (is_last) return;
    member.free =
        velocity = {velocity.linear + solver.gains[place].linear, velocity.angular + solver.gains[place].angular};
    if (starts_warm) velocity.linear += start.linear, velocity.angular += start.angular;
}

void Group::Advance(uint32 substep) {
    const bool is_last = substep + 1 == pace.substeps, starts_warm = plan.ties == 0 && !IsBounce(substep);
    ForLanesOf(plan.bodies + plan.stand_ins, BODIES_AT_ONCE, [&](uint32 begin, uint32 end) {
        for (uint32 place = begin; place < end; ++place) Travel(place, is_last, starts_warm);
        if (HasBatchedJoints()) TurnPinned(begin, end);
    });
}

void Group::SolvePositions(uint32 substep) {
    const uint32 iterations = plan.effort.position_iterations;
    for (uint32 iteration = 0; iteration < max(iterations, 1u); ++iteration) {
        if (iteration > 0) ForHeld([this](uint32 place) { CatchUp(place); });
        ForTies([&](const Tie &tie) {
            if (tie.joint != nullptr) tie.joint->elapsed = float(substep + 1) * pace.time;
            if (iterations > 0) tie.constraint->SolvePositionConstraint(pace.time, pace.baumgarte);
        });
        ForHeld([this](uint32 place) {
            const Body &body = *solver.bodies[place];
            Member &member = members[place];
            Screw &travel = solver.motions[place].travel;
            travel.linear += Vec3(body.GetCenterOfMassPosition() - member.center);
            if (body.GetRotation() != member.rotation)
                travel.angular += 2 * (body.GetRotation() * member.rotation.Conjugated()).EnsureWPositive().GetXYZ();
            member.applied = travel;
        });
        const bool is_done = iteration + 1 >= iterations, goes_on = substep + 1 < pace.substeps;
        ForJointBatches([&](auto &batch, const auto &...) {
            if (iteration == 0) batch.Measure(solver);
            if (iterations > 0) batch.SolvePositions(solver.motions, pace);
            if (is_done && goes_on) batch.WarmStart(solver.motions, pace, false);
        });
        ForBatches(contacts, BATCHES_AT_ONCE, [&](uint32 at, const auto &) {
            contact_batches[at].SolvePositions(solver, pace, contacts[at], is_done && goes_on, is_done && !goes_on);
        });
    }
}

JPH_INLINE void Group::Leave(uint32 place) {
    Body &body = *solver.bodies[place];
    auto &[velocity, travel] = solver.motions[place];
    const uint8 hold = members[place].hold;
    if (hold == Islands::PINNED) travel.angular = TurnBetween(members[place].start, solver.inertias[place].axes);
    LimitSpeeds(velocity, members[place].top_speed, members[place].top_spin);
    // The sign of a zero would depend on the other lanes.
    const auto plain = [](Vec3Arg v) { return v + Vec3::sZero(); };
    if ((hold & Islands::HELD) == 0) {
        body.AddPositionStep(plain(travel.linear));
        const Vec3 spun = plain(members[place].applied.angular);
        if (hold != 0 || !(spun.LengthSq() > Square(FAST_SPIN))) body.AddRotationStep(plain(travel.angular));
        else travel.angular = TurnAndCorrect(body, spun, plain(travel.angular - spun), velocity.angular);
    } else if (const float turned_sq = travel.angular.LengthSq(); turned_sq > Square(FAST_SPIN) && turned_sq < 1.0e8f) {
        travel.angular = WholeTurn(members[place].start, body.GetRotation(), travel.angular);
    }
    body.GetMotionProperties()->ApplyLinearVelocityStep(plain(velocity.linear));
    body.GetMotionProperties()->ApplyAngularVelocityStep(plain(velocity.angular));
    setting.flight.Land(body, travel);
}

void Group::Finish() {
    ForHeld([this](uint32 place) { CatchUp(place); });
    ForBatches(contacts, BATCHES_AT_ONCE,
               [this](uint32 at, const auto &) { contact_batches[at].Store(contacts[at], pace, plan.effort.is_blow); });
    ForJointBatches([](auto &batch, const auto &links, const auto &...) { batch.Store(links); });
    For(ties.count, 4 * TIES_AT_ONCE, [this](uint32 at) {
        SolverJoint *joint = ties.items[at].tie->joint;
        if (joint == nullptr) return;
        joint->KeepImpulses();
        for (uint value = 0; value < joint->impulse_count; ++value)
            joint->values[value] = UnlessDiverged(ties.items[at].sums[value] + joint->values[value]);
        joint->elapsed = 0, joint->iterations = 0;
    });
    ForLanesOf(plan.bodies, BODIES_AT_ONCE / 4, [this](uint32 begin, uint32 end) {
        if (HasBatchedJoints()) TurnPinned(begin, end);
        for (uint32 place = begin; place < end; ++place) Leave(place);
    });
}

void Group::Solve() {
    Prepare();
    for (uint32 substep = 0; substep < pace.substeps; ++substep) {
        WarmStart(substep);
        if (IsBounce(substep)) Bounce();
        else SolveVelocities(plan.effort.velocity_iterations);
        Converge();
        Advance(substep);
        SolvePositions(substep);
    }
    SolveVelocities(plan.effort.last_iterations);
    Converge();
    Finish();
}

} // namespace ferrojolt
