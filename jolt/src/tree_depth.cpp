#include "tree_depth.h"

// From level 18 on, quarters a range by count. The at most 2^23 items then need 12 more levels, which
// fits the broad phase's 32 and a compound's 42.
bool ferrojolt::SplitEvenlyWhenDeep(int level, int begin, int end, int *out_splits) {
    if (level < 18) return false;
    for (int i = 0; i <= 4; ++i) out_splits[i] = begin + (end - begin) * i / 4;
    return true;
}
