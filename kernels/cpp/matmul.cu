// c = a b, through views. A fixed number of blocks take the tiles of c in turn.
#include <cuda_tile.h>

namespace ct = cuda::tiles;

namespace gemm {

template <typename T, int Tile> __tile_global__ void persistent(const T *a, const T *b, T *c, int m, int n, int k) {
    const ct::shape<Tile, Tile> square;
    const auto a_tiles = ct::partition_view{ct::tensor_span{a, ct::extents{m, k}}, square};
    const auto b_tiles = ct::partition_view{ct::tensor_span{b, ct::extents{k, n}}, square};
    const auto c_tiles = ct::partition_view{ct::tensor_span{c, ct::extents{m, n}}, square};
    const int down = (m + Tile - 1) / Tile, across = (n + Tile - 1) / Tile, deep = (k + Tile - 1) / Tile;

    for (int tile : ct::irange<int>(ct::bid().x, down * across, ct::num_blocks().x)) {
        const int row = tile / across, column = tile % across;
        auto sum = ct::zeros<ct::tile<T, ct::shape<Tile, Tile>>>();
        for (int step : ct::irange(0, deep))
            sum = ct::mma(a_tiles.load_masked(row, step), b_tiles.load_masked(step, column), sum);
        c_tiles.store_masked(sum, row, column);
    }
}

template __tile_global__ void persistent<float, 32>(const float *, const float *, float *, int, int, int);

} // namespace gemm
