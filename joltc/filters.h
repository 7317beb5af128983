// Which bodies may meet, and the table by slot that decides it.
#pragma once

#include "convert.h"
#include "grip.h"

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Body/BodyFilter.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayer.h>

#include <algorithm>
#include <map>

constexpr uint32_t NO_JOINT_END = 0xffffffff;

// What we keep beside Jolt's body, by slot.
struct BodyExtra {
    // The masks are those of the body and of all its parts together.
    uint32_t layer = 0, collides_with = 0, group = 0, flags = 0;
    Float3 surface_linear_velocity{0, 0, 0}, surface_angular_velocity{0, 0, 0};
    float rolling_resistance = 0;
    bool has_surface_velocity = false;
    CombineRules rules{};
    // Whether its shape has parts or materials with grips, or it has rules.
    bool varied = false, has_sensor_parts = false;
    // Whether it must notice static bodies while it rests.
    bool detects = false;
    bool toggle_logged = false;
    bool soft = false;
    bool vehicle = false;
    // How often `Layers::parted` names this body.
    uint32_t partings = 0;
    // How many gears and racks it is part of.
    uint32_t gears = 0;
    // Twice the slot of a joint on it, plus one if it is that joint's second body.
    uint32_t first_joint_end = NO_JOINT_END;
    // For a character, what it stands on.
    uint32_t ground = FJ_NO_BODY;

    // `arm` is from the centre of mass.
    Vec3 surface_velocity_at(Vec3Arg arm) const {
        return Vec3(surface_linear_velocity) + Vec3(surface_angular_velocity).Cross(arm);
    }
    bool needs_listener() const {
        return has_surface_velocity || varied || rolling_resistance > 0 ||
               (flags & (FJ_BODY_RECORD_CONTACTS | FJ_BODY_HOOK)) != 0;
    }
};

// A body's object layer is its slot and one bit that says whether it moves. The bit picks one of two
// broad-phase trees, and the slot leads the filters to the body's masks.
inline ObjectLayer object_layer(uint32_t body, bool moves) { return body << 1 | uint32_t(moves); }
inline uint32_t slot_of(ObjectLayer layer) { return layer >> 1; }
constexpr BroadPhaseLayer MOVING_TREE(1);

class Layers final : public BroadPhaseLayerInterface, public ObjectLayerPairFilter {
public:
    explicit Layers(const Array<BodyExtra> &extras) : extras(extras) {}

    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(uint8(layer & 1)); }
    bool ShouldCollide(ObjectLayer first, ObjectLayer second) const override {
        const BodyExtra &a = extras[slot_of(first)], &b = extras[slot_of(second)];
        // The listener then drops the solid contacts of a character with its ground.
        const bool stands = a.ground == slot_of(second) || b.ground == slot_of(first);
        return (!stands || a.has_sensor_parts || b.has_sensor_parts) && may_meet(slot_of(first), slot_of(second));
    }

    // By their masks, their groups and `parted`.
    bool may_meet(uint32_t first, uint32_t second) const {
        const BodyExtra &a = extras[first], &b = extras[second];
        if (!masks_match(a, b)) return false;
        return a.partings == 0 || b.partings == 0 || parted.count(std::minmax({first, second})) == 0;
    }

    static bool masks_match(const BodyExtra &a, const BodyExtra &b) {
        return (a.layer & b.collides_with) != 0 && (b.layer & a.collides_with) != 0 &&
               (a.group == 0 || a.group != b.group);
    }

    // The pairs of slots that joints or the caller keep from colliding, each with the number of those reasons.
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> parted;

private:
    const Array<BodyExtra> &extras;
};

// What a character can bump into.
class SolidBodies final : public BodyFilter {
public:
    explicit SolidBodies(uint32_t except, uint32_t also_except = FJ_NO_BODY) : except{except, also_except} {}

    bool ShouldCollide(const BodyID &id) const override {
        return id.GetIndex() != except[0] && id.GetIndex() != except[1];
    }
    bool ShouldCollideLocked(const Body &body) const override { return body.IsRigidBody() && !body.IsSensor(); }

private:
    uint32_t except[2];
};
