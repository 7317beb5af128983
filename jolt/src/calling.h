// A collector of Jolt's that calls a function with each hit.
#pragma once

namespace ferrojolt {

template <class Base, class Function> class Calling final : public Base {
public:
    explicit Calling(Function on_hit) : on_hit(on_hit) {}
    void AddHit(const typename Base::ResultType &hit) override { on_hit(hit); }

private:
    Function on_hit;
};

template <class Base, class Function> Calling<Base, Function> Call(Function on_hit) {
    return Calling<Base, Function>(on_hit);
}

} // namespace ferrojolt
