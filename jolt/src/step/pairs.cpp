#include "pairs.h"

#include "envelope.h"
#include "islands.h"
#include "jolt/src/calling.h"
#include "jolt/src/local_array.h"
#include "jolt/src/work_budget.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// An envelope has this room on all sides: in metres, and at most this share of the body's size.
constexpr float ROOM = 0.05f, ROOM_SHARE = 0.1f;
// It reaches ahead by the travel of so many steps, unless that is further than the body is large.
constexpr float STEPS_AHEAD = 4;
// The tree's boxes only grow until it is rebuilt, and new bodies are in poor places.
constexpr uint32 MOST_STEPS_UNBUILT = 128, STEPS_AFTER_A_CHANGE = 16;

constexpr BroadPhaseLayer MOVING_TREE(1);

bool Owns(const Body &body, const Body &other) {
    if (body.GetMotionType() != other.GetMotionType()) return body.GetMotionType() > other.GetMotionType();
    return other.GetID() < body.GetID();
}

AABox Widened(AABox box, float distance) {
    box.ExpandBy(Vec3::sReplicate(distance));
    return box;
}

// The two ways round differently.
bool AreNear(const AABox &a, const AABox &b, float distance) {
    return Widened(a, distance).Overlaps(b) && Widened(b, distance).Overlaps(a);
}

} // namespace

// What one thread has added, beside what all had when it began.
struct Pairs::Tally {
    Tally(Pairs &pairs, Islands &islands, uint member)
        : pairs(pairs), islands(islands), member(member), near_before(pairs.NearCount()),
          solid_before(pairs.SolidCount()) {}
    ~Tally() {
        pairs.near_count.fetch_add(near, std::memory_order_relaxed);
        pairs.solid_count.fetch_add(solid, std::memory_order_relaxed);
    }

    Pairs &pairs;
    Islands &islands;
    const uint member;
    const uint32 near_before, solid_before;
    uint32 near = 0, solid = 0;
};

Pairs::Pairs(const Scene &scene, const Limits &limits) : scene(scene), limits(limits) {
    // Bodies point into `envelopes`, so it must never move.
    const auto reserve = [&](auto &...arrays) { (arrays.reserve(limits.bodies), ...); };
    reserve(envelopes, lists, inboxes, marks, is_touched, marked.slots, called.slots, touched.slots, waiting.slots,
            owners, enclosed);
    sorter.Reserve(limits.bodies);
}

void Pairs::Cover(uint32 slots) {
    if (slots <= lists.size()) return;
    const auto cover = [&](auto &...arrays) { (arrays.resize(slots), ...); };
    cover(envelopes, lists, inboxes, is_touched, marked.slots, called.slots, touched.slots, waiting.slots);
    marks.resize(slots, 0);
    sorter.Cover(slots);
}

void Pairs::Clear() {
    for (const uint32 slot : owners) lists[slot] = {};
    owners.clear();
    for (const BodyID &id : enclosed)
        if (Body *body = scene.Find(id.GetIndex())) SetEnvelope(*body, nullptr);
    enclosed.clear();
    for (Arena &arena : arenas) arena.Clear();
    near_count.Set(0), solid_count.Set(0), listed_count.Set(0);
    steps_unbuilt = MOST_STEPS_UNBUILT;
}

Pair *Pairs::Restore(uint32 first, uint32 second, uint32 manifold_count) {
    if (second >= lists.size() || manifold_count == 0 || manifold_count > UINT16_MAX) return nullptr;
    const Body *a = scene.Find(first), *b = scene.Find(second);
    if (a == nullptr || b == nullptr || !a->IsInBroadPhase() || !b->IsInBroadPhase() || !MayMeet(*a, *b))
        return nullptr;
    const uint32 owner = Owns(*a, *b) ? first : second;
    List &list = lists[owner];
    if (list.count == 0) owners.push_back(owner);
    // It has room up to the next power of two.
    if (list.count == 0 || (list.count >= 4 && IsPowerOf2(list.count)))
        list.pairs = std::copy_n(list.pairs, list.count, Current().Take<Pair>(0, max(2 * list.count, 4u))) - list.count;
    list.step = step;
    Manifold *manifolds = Current().Take<Manifold>(0, manifold_count);
    return &(list.pairs[list.count++] = {first + second - owner, uint16(manifold_count), false, manifolds, {}, {}, 0});
}

const Pair *Pairs::Find(uint32 owner, uint32 other) const {
    const List &list = lists[owner];
    const Pair *found =
        std::partition_point(list.begin(), list.end(), [=](const Pair &pair) { return pair.other < other; });
    return found != list.end() && found->other == other ? found : nullptr;
}

size_t Pairs::BytesInUse() const {
    const size_t per_slot = sizeof(AABox) + sizeof(List) + sizeof(void *);
    return arenas[0].BytesInUse() + arenas[1].BytesInUse() + per_slot * lists.size();
}

void Pairs::BeginStep() {
    // Some may have been left out.
    const bool was_full = listed_count.Get() > MostListed();
    const BodyID *awake = scene.Awake();
    if (was_full || !std::equal(enclosed.begin(), enclosed.end(), awake, awake + scene.AwakeCount())) {
        for (const BodyID &id : enclosed) {
            Body *body = scene.Find(id.GetIndex());
            if (body != nullptr && (was_full || !body->IsActive())) SetEnvelope(*body, nullptr);
        }
    }
    ++step;
    Current().Clear();
    near_count.Set(0), solid_count.Set(0), listed_count.Set(0);
    // The caller encloses these, on all threads.
    seen_awake = scene.AwakeCount();
    is_first_round = true;
}

void Pairs::EndStep() { enclosed.assign(scene.Awake(), scene.Awake() + scene.AwakeCount()); }

void Pairs::Enclose(Body &body) {
    const AABox needed = Widened(body.GetWorldSpaceBounds(), scene.Settings().mSpeculativeContactDistance);
    const uint32 slot = SlotOf(body);
    AABox &envelope = envelopes[slot];
    if (EnvelopeOf(body) != nullptr && (marks[slot] & RENEWED) == 0 && envelope.Contains(needed)) return;

    const float size = body.GetWorldSpaceBounds().GetSize().ReduceMax();
    const Vec3 travel = body.GetLinearVelocity() * scene.delta_time;
    const float length = travel.Length();
    const Vec3 ahead = length < size ? min(STEPS_AHEAD, size / max(length, FLT_MIN)) * travel : Vec3::sZero();
    envelope = Widened(needed, min(ROOM, ROOM_SHARE * size));
    envelope.mMin += Vec3::sMin(ahead, Vec3::sZero());
    envelope.mMax += Vec3::sMax(ahead, Vec3::sZero());
    SetEnvelope(body, &envelope);
    BodyID id = body.GetID();
    scene.broad_phase.NotifyBodiesAABBChanged(&id, 1, false);
    Mark(slot, STALE);
}

bool Pairs::MayMeet(const Body &a, const Body &b) const {
    const auto senses = [](const Body &body, const Body &other) {
        return body.IsDynamic() || body.GetCollideKinematicVsNonDynamic() || (body.IsKinematic() && other.IsSensor());
    };
    return a.IsRigidBody() && b.IsRigidBody() && (senses(a, b) || senses(b, a)) &&
           scene.system.GetObjectLayerPairFilter().ShouldCollide(a.GetObjectLayer(), b.GetObjectLayer());
}

void Pairs::Search(uint32 slot, bool awake_only, uint member) {
    const Body *body = scene.Find(slot);
    if (body == nullptr || !body->IsInBroadPhase() || listed_count.Get() > MostListed()) return;
    const AABox &box = BroadBounds(*body);
    uint32 posted = 0;
    const auto consider = [&](const Body &other) {
        if (&other == body || !other.IsRigidBody() || !(body->IsActive() || other.IsActive())) return;
        const bool owns = Owns(*body, other);
        const uint32 other_slot = SlotOf(other), owner = owns ? slot : other_slot, guest = owns ? other_slot : slot;
        // Where both search, the owner lists it.
        if ((!owns && marks[other_slot] != 0 && (!awake_only || other.IsActive())) || !box.Overlaps(BroadBounds(other)))
            return;
        if (((marks[slot] | marks[other_slot]) & RENEWED) == 0 && Find(owner, guest) != nullptr) return;
        if (!MayMeet(*body, other)) return;
        Found *found = Current().Take<Found>(member, 1);
        *found = {inboxes[owner].exchange(found, std::memory_order_relaxed), guest};
        if (found->next == nullptr) called.Add(owner);
        ++posted;
    };
    auto collector = Call<CollideShapeBodyCollector>([&](BodyID id) { consider(scene.BodyAt(id.GetIndex())); });
    if (body->IsActive()) scene.broad_phase.CollideAABox(box, collector, {}, {});
    else scene.broad_phase.CollideAABox(box, collector, SpecifiedBroadPhaseLayerFilter(MOVING_TREE), {});
    if (posted > 0) listed_count.fetch_add(posted, std::memory_order_relaxed);
}

void Pairs::Admit(NarrowPhase &narrow_phase, Pair &pair, Body &owner, Body &other, Tally &tally) {
    ContactLoad &load = lists[SlotOf(owner)].load;
    const ContactLoad before = load;
    if (!narrow_phase.Decide(load)) return;
    tally.solid += load.manifolds - before.manifolds;
    if (tally.solid_before + tally.solid > limits.manifolds) {
        load = before;
        pair.manifold_count = 0;
        return;
    }
    for (const Body *body : {&owner, &other})
        if (!body->IsActive() && body->IsDynamic() && !is_touched[SlotOf(*body)].exchange(true))
            touched.Add(SlotOf(*body));
    if (other.IsDynamic()) tally.islands.Join(SlotOf(owner), SlotOf(other));
}

// Returns whether the pair stays.
bool Pairs::Visit(Pair &pair, Body &owner, Tally &tally) {
    Body &other = scene.BodyAt(pair.other);
    if (!owner.IsActive() && !other.IsActive()) return false;
    if (((marks[SlotOf(owner)] | marks[pair.other]) & STIRRED) != 0 && !MayMeet(owner, other)) return false;
    const float reach = scene.Settings().mSpeculativeContactDistance;
    if (!AreNear(owner.GetWorldSpaceBounds(), other.GetWorldSpaceBounds(), reach) ||
        tally.near_before + ++tally.near > limits.pairs) {
        if (pair.manifold_count > 0) pair.manifold_count = 0, pair.clearance = 0;
        return BroadBounds(owner).Overlaps(BroadBounds(other));
    }
    NarrowPhase narrow_phase(scene, Current(), tally.member, pair, owner, other);
    narrow_phase.Update();
    if (pair.manifold_count > 0 && !pair.is_costly) Admit(narrow_phase, pair, owner, other, tally);
    return true;
}

void Pairs::Update(uint32 slot, Tally &tally) {
    LocalArray<uint32, 512> arrivals;
    if (inboxes[slot].Get() != nullptr) {
        for (const Found *found = inboxes[slot].Get(); found != nullptr; found = found->next)
            arrivals.push_back(found->other);
        inboxes[slot].Set(nullptr);
        std::sort(arrivals.begin(), arrivals.end());
    }
    List &list = lists[slot];
    const bool is_done = std::exchange(list.step, step) == step;
    if (!is_done) list.load = {};
    if ((marks[slot] & RENEWED) != 0) list.count = 0;
    const Pair *old = list.begin(), *const old_end = list.end();
    const uint32 *arrival = arrivals.data(), *const last_arrival = arrival + arrivals.size();
    Pair *next = list.pairs = Current().Take<Pair>(tally.member, list.count + arrivals.size());
    bool waited = false, waits = false;
    while (old != old_end || arrival != last_arrival) {
        if (old != old_end && (arrival == last_arrival || old->other <= *arrival)) {
            *next = *old++;
            if ((marks[next->other] & RENEWED) != 0) continue;
            waited |= next->is_costly;
            if (is_done && ++next) continue;
        } else {
            *next = {*arrival++, 0, false, nullptr, {0, 0, 0}, {0, 0, 0}, 0};
        }
        if (Visit(*next, scene.BodyAt(slot), tally)) waits |= next++->is_costly;
    }
    list.count = uint32(next - list.pairs);
    if (waits && !waited) waiting.Add(slot);
}

bool Pairs::NeedsRebuild() {
    const uint32 patience = rebuilds_due > 0 ? STEPS_AFTER_A_CHANGE : MOST_STEPS_UNBUILT;
    if (++steps_unbuilt < patience && searches < scene.AwakeCount() + lists.size() / 64) return false;
    rebuilds_due -= min(rebuilds_due, 1u);
    searches = steps_unbuilt = 0;
    return true;
}

void Pairs::Collide(Islands &islands) {
    const uint32 awake = scene.AwakeCount(), first_new = std::exchange(seen_awake, awake);
    for (uint32 index = first_new; index < awake; ++index) Enclose(scene.BodyAt(scene.Awake()[index].GetIndex()));

    // After a level has been loaded, say. Every pair has an awake body.
    const bool awake_only = marked.count.Get() > 2 * awake;
    const BodyID *ids = scene.Awake();
    if (awake_only) std::for_each_n(ids, awake, [this](BodyID id) { Mark(id.GetIndex(), STALE); });
    const uint32 searchers = awake_only ? awake : marked.count.Get();
    searches += marked.count.Get();
    // Jolt takes its locks in a fixed order, and that of queries first.
    scene.broad_phase.UnlockModifications();
    scene.team.For(searchers, 16, [&](uint32 begin, uint32 end, uint member) {
        for (uint32 index = begin; index < end; ++index)
            Search(awake_only ? ids[index].GetIndex() : marked.slots[index], awake_only, member);
    });
    scene.broad_phase.LockModifications();

    const uint32 *slots = called.slots.data();
    uint32 count = called.count.exchange(0, std::memory_order_relaxed);
    if (is_first_round) {
        uint64 listed = 0;
        for (const uint32 slot : owners)
            if (lists[slot].count > 0) sorter.Insert(slot), listed += lists[slot].count;
        if (listed_count.Get() <= MostListed()) listed_count.Set(listed_count.Get() + listed);
        std::for_each_n(slots, count, [this](uint32 slot) { sorter.Insert(slot); });
        sorter.MoveTo(owners);
        slots = owners.data(), count = uint32(owners.size());
    } else {
        std::copy_if(slots, slots + count, std::back_inserter(owners),
                     [&](uint32 slot) { return lists[slot].step != step; });
    }

    // The tree is rebuilt beside the pairs, as the first piece of work.
    constexpr uint32 GRAIN = 16;
    const uint32 ahead = is_first_round && NeedsRebuild() ? 1 : 0;
    BroadPhase::UpdateState rebuilt;
    scene.team.For(ahead + count, GRAIN, [&](uint32 begin, uint32 end, uint member) {
        if (begin < ahead) rebuilt = scene.broad_phase.UpdatePrepare();
        Tally tally(*this, islands, member);
        for (uint32 index = max(begin, ahead); index < end; ++index) Update(slots[index - ahead], tally);
    });
    if (ahead > 0) scene.broad_phase.UpdateFinalize(rebuilt);

    std::for_each_n(marked.slots.data(), marked.count.exchange(0), [this](uint32 slot) { marks[slot] = 0; });
    is_first_round = false;
    WakeTouched();
}

void Pairs::WakeTouched() {
    uint32 *slots = touched.slots.data(), *end = slots + touched.count.exchange(0, std::memory_order_relaxed);
    // So that the active list, and with it the bodies' places in memory, do not depend on threads.
    std::sort(slots, end);
    std::for_each(slots, end, [this](uint32 slot) {
        is_touched[slot].Set(false);
        scene.bodies.ActivateBodies(&scene.BodyAt(slot).GetID(), 1);
    });
}

void Pairs::AddCostly(Islands &islands) {
    const bool is_dry = scene.system.mStepBudget->MustDropWithheld();
    Tally tally(*this, islands, 0);
    std::for_each_n(waiting.slots.data(), waiting.count.exchange(0), [&](uint32 slot) {
        for (Pair *pair = lists[slot].pairs; pair != lists[slot].end(); ++pair) {
            if (!std::exchange(pair->is_costly, false)) continue;
            Body &owner = scene.BodyAt(slot), &other = scene.BodyAt(pair->other);
            NarrowPhase narrow_phase(scene, Current(), 0, *pair, owner, other);
            if (is_dry) pair->manifold_count = 0;
            else Admit(narrow_phase, *pair, owner, other, tally);
        }
    });
    WakeTouched();
}

} // namespace ferrojolt
