// One move of a character. It only reads the world.
#pragma once

#include "half_spaces.h"
#include "steps.h"

namespace walking {

// What holds the character up, and the height of that ground. On the edge of a step it is the tread's.
struct Footing {
    Touch touch;
    float height;
    // Between slopes that are each too steep.
    bool wedged = false;
};

class Mover {
public:
    Mover(Surroundings &around, const FjCharacterMove &move);
    void run();

    Vec3 place = Vec3::sZero();
    std::optional<Footing> footing;
    // Without a footing, what it slides down.
    std::optional<Touch> slope;
    // What stopped it on its way up.
    std::optional<Touch> ceiling;
    // What it ran into under its own power, and then what else it touches.
    Array<Touch> met;
    size_t run_into = 0;

    const Steps &terrain() const { return steps; }
    bool comes_at_it(const Touch &touch) const;

private:
    // What a descent may end on, when that is the edge of a step.
    struct Landing {
        // The height of the ground that it comes from, if it walks.
        std::optional<float> floor;
        Vec3 heading;
    };

    void ride();
    bool yields_to(const Touch &touch) const;
    void surface();
    void step_out();
    void walk(Vec3Arg way);
    void fly(Vec3Arg way);
    void slide(Vec3Arg goal, Planes planes = {}, Passing passing = Passing::Nothing);
    void advance(Vec3 goal, float *floor);
    bool step_up(const Touch &edge, float highest, Vec3 &goal, float &floor, Planes &planes);
    std::optional<Footing> descend(float distance, const Landing &landing);
    std::optional<Footing> settle(Vec3Arg from, float floor, bool from_edge);
    std::optional<Footing> footing_on(const Touch &touch, const Landing &landing) const;
    std::optional<Touch> most_level_touch(float gap);
    Vec3 level(Vec3Arg vector) const { return vector - up * vector.Dot(up); }

    Surroundings &around;
    const FjCharacterMove &move;
    const Vec3 up;
    // From its origin down to the ground that it stands on, and half its width.
    const float foot, radius;
    const Steps steps;
};

} // namespace walking
