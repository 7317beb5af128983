// An array with room for `N` items in itself, so that an ordinary step allocates nothing.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/STLLocalAllocator.h>

namespace ferrojolt {

template <class T, size_t N> struct LocalArray : JPH::Array<T, JPH::STLLocalAllocator<T, N>> {
    LocalArray() { this->reserve(N); }
};

} // namespace ferrojolt
