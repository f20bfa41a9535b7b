// Launches tile kernels through the CUDA runtime, and checks what they store.
#include <cuda_tile.h>

#include <cstdio>

namespace ct = cuda::tiles;

namespace ops {
template <int Step> __tile_global__ void fill(float *out) {
    using Lanes = ct::tile<int, ct::shape<64>>;
    ct::store(out + static_cast<int>(ct::bid().x) * Step + ct::iota<Lanes>(), ct::full<ct::tile<float, ct::shape<64>>>(1));
}
} // namespace ops

__tile_global__ void place(const int *rows, float *out) { out[rows[ct::bid().x]] = ct::bid().x; }

__global__ void with_threads() {}

int main(int count, char **) {
    int rows[4] = {2, 0, 3, 1}, *device_rows;
    float found[256], *out;
    cudaDeviceProp device;
    cudaStream_t stream;
    cudaGetDeviceProperties(&device, 0);
    cudaStreamCreate(&stream);
    cudaMalloc(&device_rows, sizeof rows);
    cudaMalloc(&out, sizeof found);
    cudaMemcpy(device_rows, rows, sizeof rows, cudaMemcpyHostToDevice);
    with_threads<<<1, 32>>>();
    ops::fill<64><<<4, 1>>>(out);
    ops::fill<32><<<1, 1>>>(out);
    void *arguments[] = {&device_rows, &out};
    cudaLaunchCooperativeKernel(reinterpret_cast<void *>(place), 4, 1, arguments, 0, stream);
    cudaMemcpyAsync(found, out, sizeof found, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    std::printf("sm_%d%d: %g %g %g: %s\n", device.major, device.minor, found[0], found[1], found[255],
                cudaGetErrorString(cudaGetLastError()));
    if (count > 1)
        cudaMemset2D(out, 64, 0, 64, 1);
}
