// The contacts that the solver starts its next step from, copied out and back exactly.
#pragma once

#include "convert.h"

namespace ferrojolt {
class Pairs;
}

// As in an FjContactCache.
struct FlatContacts {
    FjContactCache view(float delta_time) const {
        return {delta_time, pairs.data(), pairs.size(), manifolds.data(), manifolds.size(), points.data()};
    }
    void clear() { pairs.clear(), manifolds.clear(), points.clear(); }
    // Leaves this empty.
    void move_into(ferrojolt::Pairs &target);

    Array<FjCachedPair> pairs;
    Array<FjCachedManifold> manifolds;
    Array<FjCachedPoint> points;
};

struct ContactSinks {
    FjSink pairs, manifolds, points;
};

// For Jolt's own solver, in jolt_contacts.cpp.
void save_jolt_contacts(const FjWorld &world, const ContactSinks &sinks);
// Returns false, with nothing changed, if they do not fit.
bool restore_jolt_contacts(FjWorld &world, const FjContactCache &contacts);

// Gives the contacts of the collision step that has just ended their impulses.
void report_jolt_impulses(FjWorld &world);

// Takes the contacts along.
void choose_solver(FjWorld &world, bool uses_jolt);
