// Bounds the depth of the trees that Jolt builds with a fixed stack.
#pragma once

namespace ferrojolt {

// Returns whether it has filled the five `out_splits`, which it does only deep in a tree.
bool SplitEvenlyWhenDeep(int level, int begin, int end, int *out_splits);

} // namespace ferrojolt
