// Takes back the pushes of a character's move that is refused halfway.
#pragma once

#include "world.h"

#include <Jolt/Core/STLLocalAllocator.h>

class MotionUndo {
public:
    explicit MotionUndo(FjWorld &world) : world(world) {}

    // Call before the body may be pushed.
    void note(const Body &body) {
        const uint32_t slot = body.GetID().GetIndex();
        if (!body.IsDynamic()) return;
        const auto place = std::lower_bound(slots.begin(), slots.end(), slot);
        if (place != slots.end() && *place == slot) return;
        FjBodyMotion motion;
        fj_bodies_save(&world, &slot, 1, &motion);
        motions.insert(motions.begin() + (place - slots.begin()), motion);
        slots.insert(place, slot);
    }

    void undo() { fj_bodies_restore(&world, slots.data(), slots.size(), motions.data()); }

private:
    FjWorld &world;
    Array<uint32_t, STLLocalAllocator<uint32_t, 8>> slots;
    Array<FjBodyMotion, STLLocalAllocator<FjBodyMotion, 8>> motions;
};
