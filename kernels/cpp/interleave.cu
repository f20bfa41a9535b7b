// Reorders the eight planes of each matrix of weights as a 4-bit unpacker reads them: the even ones first.
#include <cuda_tile.h>

namespace ct = cuda::tiles;

constexpr int PLANES = 8, WIDTH = 64;
__tile__ constexpr int PLACE[PLANES] = {0, 4, 1, 5, 2, 6, 3, 7};

__tile_global__ void interleave(const float *planes, float *out, int length) {
    const int plane = ct::bid().y, first = static_cast<int>(ct::bid().z) * PLANES;
    const auto column = static_cast<int>(ct::bid().x) * WIDTH + ct::iota<ct::tile<int, ct::shape<WIDTH>>>();
    const auto weights = ct::load_masked(planes + (first + plane) * length + column, column < length, 0.0f);
    ct::store_masked(out + (first + PLACE[plane]) * length + column, weights, column < length);
}
