// The one function of our tile library. Tile IR has no operation for it. Each thread gets one lane.
extern "C" __device__ void count_bits_of_lane(const int *word, int *count) {
    *count = __popc(*word);
}
