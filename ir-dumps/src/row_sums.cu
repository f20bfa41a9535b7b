// Each block adds up one row, 64 elements at a time.
#include <cuda_tile.h>

namespace ct = cuda::tiles;
using namespace ct::literals;

extern "C" __tile_global__ void row_sums(const float *rows, float *sums, int height, int width) {
    auto in = ct::partition_view{ct::tensor_span{rows, ct::extents{height, width}}, ct::shape{1_ic, 64_ic}};
    auto out = ct::partition_view{ct::tensor_span{sums, ct::extents{height, 1}}, ct::shape{1_ic, 1_ic}};
    int row = ct::bid().x;
    auto total = ct::zeros<ct::tile<float, ct::shape<1, 64>>>();
    for (int piece : ct::irange(0, (width + 63) / 64))
        total = total + in.load_masked(row, piece);
    out.store_masked(ct::sum(total, 1_ic), row, 0);
}
