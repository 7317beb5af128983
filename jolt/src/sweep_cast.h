// Where two bodies meet on their courses.
#pragma once

#include "course.h"
#include "touch.h"

namespace ferrojolt {

// A blow takes in all that lies this near, so that a crate lands on its whole face.
constexpr float HIT_REACH = 0.02f;

struct Hit {
    // None if the way is free.
    JPH::Body *other = nullptr;
    float time = 1;
    // It holds only while the other's course has this many.
    JPH::uint32 legs_of_other = 0;
    // How far from each other the bodies may truly be then, for their turning.
    float slack = 0;
    // Whether only a ball around the centre of mass has hit.
    bool is_core = false;
    Meeting meeting;
};

class HitFinder {
public:
    // Hits from this time on are of no use.
    virtual float Before() const = 0;
    virtual void Offer(Hit &found) = 0;

protected:
    ~HitFinder() = default;
};

// Whether one moves too far against the other for the next step's contacts.
bool MoveFar(const Course &own, const Course &other, const JPH::PhysicsSettings &settings);

// Offers the hits from `start` on after which `own` would sink in too far, in no fixed order. If it `senses`,
// the hits are all touches of a sensor instead.
void CastCourse(const Course &own, const Course &other, float start, bool senses, const JPH::PhysicsSettings &settings,
                HitFinder &finder);

} // namespace ferrojolt
