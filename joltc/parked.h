// The vehicles that sleep, arranged so that a body quickly finds those whose wheels it may matter to.
#pragma once

#include "convert.h"

#include <Jolt/Geometry/AABox.h>

#include <algorithm>

class ParkedVehicles {
public:
    void clear() {
        places.clear();
        wheels.clear();
    }
    // `reach` holds all that its wheels can touch.
    void add(uint32_t vehicle, const AABox &reach) { places.push_back({reach, reach, vehicle}); }
    void add_wheel(uint32_t vehicle, uint32_t ground) { wheels.push_back({ground, vehicle}); }
    // After the last addition.
    void arrange() {
        std::sort(wheels.begin(), wheels.end(), by_ground);
        split(places.begin(), places.end());
    }

    bool empty() const { return places.empty(); }

    template <class Visit> void for_each_on(uint32_t ground, Visit visit) const {
        const auto [begin, end] = std::equal_range(wheels.begin(), wheels.end(), WheelOnGround{ground, 0}, by_ground);
        std::for_each(begin, end, [&](const WheelOnGround &wheel) { visit(wheel.vehicle); });
    }
    template <class Visit> void for_each_reaching(const AABox &box, Visit visit) const {
        search(places.begin(), places.end(), box, visit);
    }

private:
    // The middle of each run is the root of a tree, and its halves are the branches.
    struct Place {
        AABox reach, reach_of_run;
        uint32_t vehicle;
    };
    struct WheelOnGround {
        uint32_t ground, vehicle;
    };

    static bool by_ground(const WheelOnGround &a, const WheelOnGround &b) { return a.ground < b.ground; }

    static void split(Place *begin, Place *end) {
        if (begin == end) return;
        AABox all;
        std::for_each(begin, end, [&](const Place &place) { all.Encapsulate(place.reach); });
        const int axis = all.GetSize().GetHighestComponentIndex();
        Place *middle = begin + (end - begin) / 2;
        std::nth_element(begin, middle, end,
                         [=](const Place &a, const Place &b) { return a.reach.mMin[axis] < b.reach.mMin[axis]; });
        middle->reach_of_run = all;
        split(begin, middle);
        split(middle + 1, end);
    }

    template <class Visit> static void search(const Place *begin, const Place *end, const AABox &box, Visit &visit) {
        const Place *middle = begin + (end - begin) / 2;
        if (begin == end || !middle->reach_of_run.Overlaps(box)) return;
        if (middle->reach.Overlaps(box)) visit(middle->vehicle);
        search(begin, middle, box, visit);
        search(middle + 1, end, box, visit);
    }

    Array<Place> places;
    Array<WheelOnGround> wheels;
};
