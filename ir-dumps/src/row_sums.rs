#[cutile::module]
pub mod samples {
    use cutile::core::*;

    /// Each block adds up one row, 64 elements at a time.
    #[cutile::entry()]
    fn row_sums(sums: &mut Tensor<f32, { [1] }>, rows: &Tensor<f32, { [-1, -1] }>, pieces: i32) {
        let id: (i32, i32, i32) = get_tile_block_id();
        let source = rows.partition(shape![1, 64]);
        let mut total: Tile<f32, { [1, 64] }> = broadcast_scalar(0.0f32, shape![1, 64]);
        for piece in 0i32..pieces {
            let part: Tile<f32, { [1, 64] }> = source.load([id.0, piece]);
            total = total + part;
        }
        let sum: Tile<f32, { [1] }> = reduce_sum(total, 1i32);
        sums.store(sum);
    }
}
