#include "mover.h"

namespace walking {
namespace {

// Each is the rise of a normal. Below the first a surface is upright, and above the second it can be rolled over.
constexpr float UPRIGHT = 0.01f, SLANTED = 0.05f;
// It ducks under what overhangs by more than this, walking or in the air, and hits its head on the last.
constexpr float DUCK_WALKING = -0.2f, DUCK_FLYING = -0.7f, CEILING = -0.5f;
// In metres. A shorter move is not made, and a smaller gap is not closed.
constexpr float NEGLIGIBLE = 1e-6f, RESTING = 3e-5f;
// A walk looks for the ground after each stride, so that its speed does not decide what it can climb or follow.
constexpr float MAX_STRIDE = 0.1f, STRIDE_PER_RADIUS = 0.3f, MAX_STRIDES = 64;
// In m/s and metres. A body that is slower towards the character, and no deeper in it, only leans on it.
constexpr float MIN_APPROACH = 0.1f, LEANING = 0.025f;
constexpr int MAX_SLIDES = 16, MAX_OVERLAPS = 6;

float half_width(const Surroundings &around, Vec3Arg up) {
    const Vec3 side = up.GetNormalizedPerpendicular(), front = up.Cross(side);
    const float width = min(around.reach(side) + around.reach(-side), around.reach(front) + around.reach(-front));
    return 0.5f * width + around.padding;
}

int strides_for(float length, float stride) { return int(Clamp(std::ceil(length / stride), 1.0f, MAX_STRIDES)); }

} // namespace

Mover::Mover(Surroundings &around, const FjCharacterMove &move)
    : around(around), move(move), up(to_vec3(move.up)), foot(around.reach(-up) + around.padding),
      radius(half_width(around, up)), steps(around, move, radius) {}

void Mover::run() {
    Vec3 goal = to_vec3(move.carry) + (to_vec3(move.belt) + to_vec3(move.velocity)) * move.delta_time;
    AABox places = AABox::sFromTwoPoints(Vec3::sZero(), to_vec3(move.carry));
    if (goal.Length() < 2 * radius) places.Encapsulate(goal);
    if (move.stands) places.Encapsulate(to_vec3(move.carry) - up * min(move.snap_distance, 2 * radius));
    around.cover(places);

    ride();
    const Vec3 carried = place;
    if (!move.stands) surface();
    step_out();
    goal += place - carried;
    const Array<Touch> shoves = std::move(met);
    met.clear();
    ceiling.reset();

    if (move.stands) walk(goal - place);
    else fly(goal - place);

    run_into = met.size();
    met.insert(met.end(), shoves.begin(), shoves.end());
    around.within(place, 2 * GRAZE, [&](const Touch &touch) { met.push_back(touch); });
}

// Catches up with the step, in which its ground and other bodies have already moved.
void Mover::ride() {
    const Vec3 carry = to_vec3(move.carry);
    Vec3 goal = carry;
    Planes planes;
    for (int i = 0; i < MAX_SLIDES; ++i) {
        const std::optional<Touch> shove = around.first_shove(goal);
        if (!shove) break;
        met.push_back(*shove);
        // What is too steep to stand on does not lift it either.
        const bool steep = shove->normal.Dot(up) > 0 && !steps.is_walkable(shove->normal);
        const Vec3 normal = steep ? steps.outward(*shove) : shove->normal;
        planes.add(normal, shove->place);
        const std::optional<Vec3> way = planes.slide(Vec3::sZero(), carry);
        // Jaws that close would shoot it out.
        if (!way || (*way - goal).Length() > 4 * normal.Dot(shove->place - goal) + GRAZE) break;
        goal = *way;
    }
    slide(carry, {}, Passing::ShoversAndGround);
    if (goal != carry) slide(goal, {}, Passing::Shovers);
}

bool Mover::comes_at_it(const Touch &touch) const {
    const Vec3 frame = to_vec3(move.carry) / move.delta_time + to_vec3(move.belt);
    return (touch.body->GetPointVelocity(around.origin + touch.point) - frame).Dot(touch.normal) > MIN_APPROACH;
}

// It does not make way for a dynamic body that leans on it, or that the step has yet to bounce off it.
bool Mover::yields_to(const Touch &touch) const {
    if (!touch.body->IsDynamic() || touch.body->GetID().GetIndex() == move.ground || steps.is_walkable(touch.normal))
        return true;
    return touch.gap < -around.padding - LEANING && !comes_at_it(touch);
}

// Lifts it out of a mesh that cuts through its lower half. The shortest way out of each triangle leads nowhere.
void Mover::surface() {
    bool is_cut = false;
    around.within(place, -around.padding - GRAZE, [&](const Touch &touch) { is_cut |= touch.on_triangle; });
    if (!is_cut) return;
    const float waist = 0.51f * (foot + around.reach(up));
    const std::optional<RayHit> floor = around.ray(place + up * (waist - foot), -up, waist - around.padding);
    if (!floor || floor->distance <= 0 || !steps.is_walkable(floor->normal)) return;
    around.escaping = floor->body;
    slide(place + up * (waist - floor->distance));
    around.escaping = nullptr;
}

// Gets its padding back, as far as there is room.
void Mover::step_out() {
    float stuck_at = FLT_MAX;
    for (int i = 0; i < MAX_OVERLAPS; ++i) {
        std::optional<Touch> deepest;
        around.within(place, -0.5f * GRAZE, [&](const Touch &touch) {
            if (-touch.gap < stuck_at && (!deepest || touch.gap < deepest->gap) && yields_to(touch)) deepest = touch;
        });
        if (!deepest) break;
        met.push_back(*deepest);
        const Vec3 from = place, normal = deepest->normal;
        // Straight up out of ground, or it would creep downhill.
        const Vec3 way = -deepest->gap * (steps.is_walkable(normal) ? up / normal.Dot(up) : normal);
        Planes planes;
        planes.add(normal, from + way);
        around.escaping = deepest->body;
        slide(from + way, planes);
        around.escaping = nullptr;
        const float left = normal.Dot(from + way - place);
        if (left <= GRAZE) continue;
        stuck_at = left - RESTING;
        around.squeeze = max(around.squeeze, min(left, around.padding));
    }
}

// Goes as near to `goal` as it can, along whatever it meets.
void Mover::slide(Vec3Arg goal, Planes planes, Passing passing) {
    const float longest = 4 * (goal - place).Length();
    for (int i = 0; i < MAX_SLIDES; ++i) {
        const std::optional<Vec3> way = planes.slide(place, goal);
        if (!way || way->Length() < NEGLIGIBLE || way->Length() > longest) return;
        const std::optional<Touch> hit = around.sweep(place, *way, passing);
        place = hit ? hit->place : place + *way;
        if (!hit) return;
        met.push_back(*hit);
        if (hit->normal.Dot(up) < CEILING) ceiling = hit;
        planes.add(hit->normal, place);
    }
}

// Goes to `goal` as seen from above: over ground, along walls and, given the height of its `floor`, up steps.
void Mover::advance(Vec3 goal, float *floor) {
    Planes planes;
    bool ducked = false;
    Vec3 began = place;
    // From beside a flight it touches two steps at once. It takes the second in the next stride.
    const float one_step_up = floor != nullptr ? *floor + move.step_height + HEIGHT_TOLERANCE : 0;
    float highest = FLT_MAX;
    for (int i = 0; i < MAX_SLIDES; ++i) {
        const std::optional<Vec3> way = planes.walk(place, goal, up);
        const bool moves = way && level(*way).Length() >= NEGLIGIBLE;
        const std::optional<Touch> hit = moves ? around.sweep(place, *way) : std::nullopt;
        if (moves) place = hit ? hit->place : place + *way;
        if (!hit) {
            // An edge curves away from its plane, so there may be more room under a ceiling than it seemed.
            if (!std::exchange(ducked, false) || level(place - std::exchange(began, place)).Length() < GRAZE) return;
            planes = {};
            continue;
        }
        met.push_back(*hit);
        const float rise = hit->normal.Dot(up);
        if (steps.is_walkable(hit->normal) && !(floor != nullptr && steps.is_too_high(*hit, *floor))) {
            if (floor != nullptr) *floor = max(*floor, steps.height(*hit));
            planes.add(hit->normal, place);
        } else if (rise < (floor != nullptr ? DUCK_WALKING : DUCK_FLYING)) {
            ducked = true;
            planes.add(hit->normal, place);
        } else if (floor != nullptr && step_up(*hit, highest, goal, *floor, planes)) {
            highest = max(one_step_up, *floor + HEIGHT_TOLERANCE);
        } else {
            planes.add(steps.outward(*hit), place);
            if (abs(rise) > UPRIGHT) planes.add(hit->normal, place);
        }
    }
}

// Returns whether `edge` is that of a step, and no longer in the way.
bool Mover::step_up(const Touch &edge, float highest, Vec3 &goal, float &floor, Planes &planes) {
    const float rise = edge.normal.Dot(up);
    const Vec3 outward = steps.outward(edge);
    // It does not climb on what comes at it.
    const bool heads_for_it = edge.body->IsStatic() || to_vec3(move.velocity).Dot(outward) < 0;
    if (rise < -UPRIGHT || !heads_for_it) return false;
    const std::optional<float> tread = steps.tread_above(edge, floor);
    if (!tread || *tread > highest) return false;

    const float height = place.Dot(up), to_tread = *tread + foot - height, depth = (place - goal).Dot(outward);
    // It rises no more than it has to, which may be all that a ceiling allows.
    if (rise < SLANTED || depth * edge.normal.Dot(outward) > to_tread * rise) {
        slide(place + up * max(to_tread, 0.0f));
        if (place.Dot(up) > height + GRAZE) {
            // Far enough to come down on the edge, however slowly it walks.
            if (rise < SLANTED) goal -= outward * max(2 * GRAZE - depth, 0.0f);
            floor = max(floor, *tread);
            return true;
        }
        if (rise < SLANTED) return false;
    }
    planes.add(edge.normal, place);
    floor = max(floor, *tread);
    return true;
}

std::optional<Footing> Mover::footing_on(const Touch &touch, const Landing &landing) const {
    if (steps.is_walkable(touch.normal)) return Footing{touch, steps.height(touch)};
    if (touch.normal.Dot(up) < UPRIGHT) return {};
    const std::optional<float> tread =
        landing.floor ? steps.tread_above(touch, *landing.floor) : steps.tread_behind(touch);
    if (!tread) return {};
    // It does not hang on the edge of a drop that it would not follow.
    const float outward = landing.heading.Dot(steps.outward(touch));
    const float drop = !landing.floor      ? move.step_height
                       : outward > RESTING ? move.snap_distance
                                           : max(move.step_height, move.snap_distance);
    const bool climbs = landing.floor && outward < -RESTING;
    if (!climbs && !steps.has_floor_before(touch, *tread - drop - HEIGHT_TOLERANCE)) return {};
    return Footing{touch, *tread};
}

// Drops by up to `distance`, down whatever is too steep, until something holds it.
std::optional<Footing> Mover::descend(float distance, const Landing &landing) {
    const Vec3 goal = place - up * distance;
    Planes planes;
    std::optional<Touch> flattest;
    for (int i = 0; i < MAX_SLIDES; ++i) {
        const std::optional<Vec3> way = planes.slide(place, goal);
        if (!way || way->Length() < NEGLIGIBLE) break;
        const std::optional<Touch> hit = around.sweep(place, *way);
        place = hit ? hit->place : place + *way;
        if (!hit) break;
        met.push_back(*hit);
        if (const std::optional<Footing> found = footing_on(*hit, landing)) return found;
        planes.add(hit->normal, place);
        if (!flattest || hit->normal.Dot(up) > flattest->normal.Dot(up)) flattest = hit;
        // Steep sides hold it if the groove between them is not steep.
        if (planes.give_way(place, -up, GRAZE) < Sin(move.max_slope))
            return Footing{*flattest, steps.height(*flattest), true};
    }
    return {};
}

std::optional<Touch> Mover::most_level_touch(float gap) {
    std::optional<Touch> best;
    for (int i = 0; i < MAX_OVERLAPS; ++i) {
        // The edge of the next tile or triangle leans a little. It is further away, and in the plane of this one.
        std::optional<Touch> nearest;
        around.within(place, gap, [&](const Touch &touch) {
            if (touch.normal.Dot(up) <= (best ? best->normal.Dot(up) : UPRIGHT)) return;
            if (best && (touch.point - best->point).Dot(best->normal) < GRAZE) return;
            if (!nearest || touch.gap < nearest->gap) nearest = touch;
        });
        if (!nearest) break;
        best = nearest;
    }
    return best;
}

// Puts it back on the ground after a stride that began at `from`, if that is near enough.
std::optional<Footing> Mover::settle(Vec3Arg from, float floor, bool from_edge) {
    const std::optional<Touch> resting = most_level_touch(RESTING);
    if (resting && steps.is_walkable(resting->normal)) return Footing{*resting, steps.height(*resting)};

    const Vec3 top = place, heading = level(place - from);
    const size_t met_before = met.size();
    const float stride = heading.Length(), reach = move.snap_distance + HEIGHT_TOLERANCE;
    const std::optional<Footing> found = descend(max((place - from).Dot(up), 0.0f) + reach, {floor, heading});
    if (found) {
        // A round foot is below the top of a ledge by the time that it leaves it, unless it stood on its very edge,
        // where the drop has been measured.
        const bool is_ledge = (from - place).Dot(up) > stride * Tan(move.max_slope) + HEIGHT_TOLERANCE;
        const bool too_far = is_ledge && !from_edge && floor - found->height > reach;
        if (!too_far && level(place - top).Length() <= 0.05f * radius) return found;
    }
    place = top;
    met.resize(met_before);
    return {};
}

void Mover::walk(Vec3Arg way) {
    float floor = place.Dot(up) - foot;
    bool on_edge = false, wedged = false;
    if (const std::optional<Touch> touch = most_level_touch(2 * GRAZE)) {
        floor = steps.height(*touch);
        on_edge = !steps.is_walkable(touch->normal);
        const std::optional<float> tread = on_edge ? steps.tread_behind(*touch) : floor;
        wedged = !tread;
        floor = tread.value_or(floor);
    }
    const int count = strides_for(level(way).Length(), min(MAX_STRIDE, STRIDE_PER_RADIUS * radius));
    const Vec3 stride = level(way) / float(count);
    for (int done = 1; done <= count; ++done) {
        const Vec3 from = place;
        advance(from + stride, &floor);
        // Up a groove, both sides seem to be walls.
        if (wedged) slide(place + level(from + stride - place));
        footing = settle(from, floor, on_edge);
        if (!footing) return fly(stride * float(count - done) + up * min(way.Dot(up), 0.0f));
        floor = footing->height;
        wedged = footing->wedged;
        on_edge = !steps.is_walkable(footing->touch.normal);
    }
    ceiling.reset();
}

void Mover::fly(Vec3Arg way) {
    const int count = strides_for(way.Length(), 2 * radius);
    const Vec3 stride = level(way) / float(count);
    const float rise = way.Dot(up) / float(count);
    for (int done = 0; done < count; ++done) {
        const float height = place.Dot(up);
        if (rise > 0) slide(place + up * rise);
        advance(place + stride, nullptr);
        if (rise < 0) footing = descend(-rise + max(place.Dot(up) - height, 0.0f), {{}, stride});
    }
    if (footing) return;
    slope = most_level_touch(rise > 0 ? RESTING : 2 * GRAZE);
    if (slope && (rise <= 0 || steps.is_walkable(slope->normal))) footing = footing_on(*slope, {{}, stride});
    if (slope && slope->normal.Dot(up) < SLANTED) slope.reset();
}

} // namespace walking
