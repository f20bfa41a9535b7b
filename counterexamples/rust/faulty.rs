//! Faulty twins of kernels in kernels/rust. Each differs from its twin in one thing.

#[cutile::module]
pub mod faulty {
    use crate::position::position::*;
    use crate::sampling::sampling::*;
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// Safe code. cuTile Rust 0.5.0 does not give the store the token of the load.
    #[cutile::entry()]
    fn residual_add_dropped_token<const B: i32>(
        residual: &mut Tensor<f32, { [B] }>,
        x: &Tensor<f32, { [-1] }>,
    ) {
        let term: Tile<f32, { [B] }> = load_tile_like(x, residual);
        let old: Tile<f32, { [B] }> = residual.load();
        residual.store(old + term);
    }

    /// The lanes past the last frequency are not masked, so they reach into the next head.
    #[cutile::entry()]
    unsafe fn rope_token_missing_tail_mask<const B: i32>(
        x: *mut f16,
        frequencies: &Tensor<f32, { [-1] }>,
        position: &Tensor<i32, { [-1] }>,
    ) {
        let half: i32 = frequencies.shape()[0];
        let first: i32 = program_id(0) * 2 * half;
        let channel: Tile<i32, { [B] }> = iota(shape![B]);
        let inside: Tile<bool, { [B] }> = below(channel, half);
        let all: Tile<bool, { [B] }> = constant(true, shape![B]);
        let lows: PointerTile<*mut f16, { [B] }> = run_at(pointer_to_tile(x), first, shape![B]);
        let highs: PointerTile<*mut f16, { [B] }> =
            run_at(pointer_to_tile(x), first + half, shape![B]);
        let (low, low_read): (Tile<f16, { [B] }>, Token) = read(lows, inside);
        let (high, high_read): (Tile<f16, { [B] }>, Token) = read(highs, inside);
        let (new_low, new_high): (Tile<f16, { [B] }>, Tile<f16, { [B] }>) =
            rotate(low, high, frequencies, word(position, 0i32));
        write(lows, new_low, inside, low_read);
        write(highs, new_high, all, high_read);
    }

    /// The offset of a token's row is computed in 32 bits, and wraps in a large enough output.
    #[cutile::entry()]
    unsafe fn embedding_lookup_overflow<const B: i32>(
        out: *mut f16,
        table: &Tensor<f16, { [-1, -1] }>,
        ids: &Tensor<i32, { [-1] }>,
    ) {
        let (token, chunk) = (program_id(0), program_id(1));
        let width: i32 = table.shape()[1];
        let row: Tile<f16, { [1, B] }> =
            table.partition(shape![1, B]).load([word(ids, token), chunk]);
        let column: Tile<i32, { [B] }> = count_from(chunk * B, shape![B]);
        let to: PointerTile<*mut f16, { [B] }> =
            run_at(pointer_to_tile(out), token * width + chunk * B, shape![B]);
        write(to, row.reshape(shape![B]), below(column, width), new_token_unordered());
    }

    /// Written for one row, so the store ignores that axis of the grid.
    #[cutile::entry()]
    unsafe fn argmax_blocks_ignored_axis<const B: i32>(
        columns: &Tensor<i32, { [-1, -1] }>,
        logits: &Tensor<f32, { [-1, -1] }>,
    ) {
        let (row, chunk) = (program_id(0), program_id(1));
        let values: Tile<f32, { [1, B] }> = logits.partition(shape![1, B]).load([row, chunk]);
        let index: Tile<i32, { [B] }> = count_from(chunk * B, shape![B]);
        let (_peak, column): (Tile<f32, { [1] }>, Tile<i32, { [1] }>) =
            best_of(values, index.reshape(shape![1, B]), below(index, logits.shape()[1]));
        let mut cells = columns.partition_full_mut(shape![1, 1]);
        cells.store(column.reshape(shape![1, 1]), [0i32, chunk]);
    }

    /// In the manner of the example in "Fearless Concurrency on the GPU" (arXiv 2606.15991). Axes
    /// are (batch, head, position, channel). The store has head and position swapped, and the
    /// source head does not reach its index, so blocks that differ only in that write one tile.
    #[cutile::entry()]
    unsafe fn permute_heads_swapped_index<const P: i32, const D: i32>(
        out: &Tensor<f32, { [-1, -1, -1, -1] }>,
        x: &Tensor<f32, { [-1, -1, -1, -1] }>,
    ) {
        let heads: i32 = x.shape()[1];
        let (batch, from, to) = (program_id(0) / heads, program_id(0) % heads, program_id(1));
        let source = x.partition(shape![1, 1, P, D]);
        let mut target = out.partition_full_mut(shape![1, 1, P, D]);
        for chunk in 0i32..num_tiles(&source, 2) {
            let tile: Tile<f32, { [1, 1, P, D] }> = source.load([batch, from, chunk, 0i32]);
            target.store(tile, [batch, chunk, to, 0i32]);
        }
    }
}
