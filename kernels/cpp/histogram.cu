// Counts the tokens that go to each expert. An id that names none is passed over.
#include <cuda_tile.h>

namespace ct = cuda::tiles;

constexpr int WIDTH = 64;

extern "C" __tile_global__ void histogram(const int *ids, int *counts, int tokens, int experts) {
    using Integers = ct::tile<int, ct::shape<WIDTH>>;
    const auto token = static_cast<int>(ct::bid().x) * WIDTH + ct::iota<Integers>();
    const auto id = ct::load_masked(ids + token, token < tokens, -1);
    ct::atomic_add_masked(counts + id, ct::ones<Integers>(), (id >= 0) & (id < experts), ct::memory_order_relaxed_t{},
                          ct::thread_scope_device_t{});
}
