#[cutile::module]
pub mod tokens {
    use cutile::core::*;

    /// One view clears half of the strip; a second, finer view writes into that half.
    #[cutile::entry()]
    unsafe fn second_view(out: &mut Tensor<f32, { [1, 64] }>, x: &Tensor<f32, { [-1, -1] }>) {
        let id: (i32, i32, i32) = get_tile_block_id();
        let zero: Tile<f32, { [1, 32] }> = constant(0.0f32, const_shape![1, 32]);
        let mut halves = out.partition_mut(const_shape![1, 32]);
        halves.store(zero, [0i32, 0i32]);
        let t: Tile<f32, { [1, 16] }> = x.partition(const_shape![1, 16]).load([id.0, 0i32]);
        let mut pieces = out.partition_mut(const_shape![1, 16]);
        pieces.store(t, [0i32, 1i32]);
    }
}
