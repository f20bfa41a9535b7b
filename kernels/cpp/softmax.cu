// One row for each block, in two passes over tiles of raw pointers.
#include <cuda_tile.h>

namespace ct = cuda::tiles;
using namespace ct::literals;

template <int Width> __tile_global__ void softmax(const float *logits, float *out, int columns) {
    using Floats = ct::tile<float, ct::shape<Width>>;
    const auto lanes = ct::iota<ct::tile<int, ct::shape<Width>>>();
    const auto lowest = ct::full<Floats>(-1e30f);
    const long long start = static_cast<long long>(ct::bid().x) * columns;

    auto peaks = lowest;
    auto sums = ct::zeros<Floats>();
    for (int first : ct::irange(0, columns, Width)) {
        const auto column = first + lanes;
        const auto x = ct::load_masked(logits + start + column, column < columns, lowest);
        const auto higher = ct::max(peaks, x);
        sums = sums * ct::exp(peaks - higher) + ct::exp(x - higher);
        peaks = higher;
    }
    const auto peak = ct::reduce_max(peaks, 0_ic);
    const auto total = ct::sum(sums * ct::exp(peaks - peak), 0_ic);

    for (int first : ct::irange(0, columns, Width)) {
        const auto column = first + lanes;
        const auto x = ct::load_masked(logits + start + column, column < columns, lowest);
        ct::store_masked(out + start + column, ct::exp(x - peak) / total, column < columns);
    }
}

template __tile_global__ void softmax<64>(const float *, float *, int);
