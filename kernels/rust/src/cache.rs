//! Updates of a KV cache, and conversions between its layouts.

#[cutile::module]
pub mod cache {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// Copies (token, head, channel) into (head, position, channel), from position start[0] on.
    #[cutile::entry()]
    unsafe fn kv_append_sequence<const D: i32>(
        k_cache: &Tensor<f16, { [-1, -1, -1] }>,
        v_cache: &Tensor<f16, { [-1, -1, -1] }>,
        k: &Tensor<f16, { [-1, -1, -1] }>,
        v: &Tensor<f16, { [-1, -1, -1] }>,
        start: &Tensor<i32, { [-1] }>,
    ) {
        let (token, head) = (program_id(0), program_id(1));
        let position: i32 = word(start, 0i32) + token;
        let key: Tile<f16, { [1, 1, D] }> = k.partition(shape![1, 1, D]).load([token, head, 0i32]);
        let value: Tile<f16, { [1, 1, D] }> =
            v.partition(shape![1, 1, D]).load([token, head, 0i32]);
        let mut keys = k_cache.partition_full_mut(shape![1, 1, D]);
        let mut values = v_cache.partition_full_mut(shape![1, 1, D]);
        keys.store(key, [head, position, 0i32]);
        values.store(value, [head, position, 0i32]);
    }

    /// Copies one token of each running sequence into a cache of (lane, head, position, channel).
    /// Sequence s lives in lanes[s] and has lengths[s] tokens so far.
    #[cutile::entry()]
    unsafe fn kv_append_token<const D: i32>(
        cache: &Tensor<f16, { [-1, -1, -1, -1] }>,
        new: &Tensor<f16, { [-1, -1, -1] }>,
        lanes: &Tensor<i32, { [-1] }>,
        lengths: &Tensor<i32, { [-1] }>,
    ) {
        let (sequence, head) = (program_id(0), program_id(1));
        let (lane, position) = (word(lanes, sequence), word(lengths, sequence));
        let row: Tile<f16, { [1, 1, D] }> =
            new.partition(shape![1, 1, D]).load([sequence, head, 0i32]);
        let mut rows = cache.partition_full_mut(shape![1, 1, 1, D]);
        rows.store(row.reshape(shape![1, 1, 1, D]), [lane, head, position, 0i32]);
    }

    /// A block of the cache, laid out as (place, head, channel), with the last two axes as one.
    unsafe fn block_of(
        blocks: &Tensor<i64, { [-1] }>,
        pool: &Tensor<f16, { [-1, -1, -1, -1] }>,
    ) -> Tensor<f16, { [-1, -1] }> {
        let size = pool.shape();
        matrix(entry(blocks, program_id(0)), size[2], size[0] * size[3])
    }

    /// From blocks of (place, head, channel) to one array of (head, block, place, channel).
    #[cutile::entry()]
    unsafe fn kv_blocks_gather<const P: i32, const D: i32>(
        pool: &Tensor<f16, { [-1, -1, -1, -1] }>,
        blocks: &Tensor<i64, { [-1] }>,
    ) {
        let (block, head, chunk) = (program_id(0), program_id(1), program_id(2));
        let source: Tensor<f16, { [-1, -1] }> = block_of(blocks, pool);
        let tile: Tile<f16, { [P, D] }> = source.partition(shape![P, D]).load([chunk, head]);
        let mut target = pool.partition_full_mut(shape![1, 1, P, D]);
        target.store(tile.reshape(shape![1, 1, P, D]), [head, block, chunk, 0i32]);
    }

    /// The inverse of `kv_blocks_gather`.
    #[cutile::entry()]
    unsafe fn kv_blocks_scatter<const P: i32, const D: i32>(
        blocks: &Tensor<i64, { [-1] }>,
        pool: &Tensor<f16, { [-1, -1, -1, -1] }>,
    ) {
        let (block, head, chunk) = (program_id(0), program_id(1), program_id(2));
        let source = pool.partition(shape![1, 1, P, D]);
        let tile: Tile<f16, { [1, 1, P, D] }> = source.load([head, block, chunk, 0i32]);
        let destination: Tensor<f16, { [-1, -1] }> = block_of(blocks, pool);
        let mut target = destination.partition_full_mut(shape![P, D]);
        target.store(tile.reshape(shape![P, D]), [chunk, head]);
    }

    /// From blocks of (place, head, channel) to blocks of (head, place, channel).
    #[cutile::entry()]
    unsafe fn kv_blocks_transpose<const B: i32>(
        targets: &Tensor<i64, { [-1] }>,
        sources: &Tensor<i64, { [-1] }>,
        places: i32,
        heads: i32,
        channels: i32,
    ) {
        let (block, head) = (program_id(0), program_id(1));
        let target: PointerTile<*mut f16, { [] }> = entry(targets, block);
        let source: PointerTile<*mut f16, { [] }> = entry(sources, block);
        let channel: Tile<i32, { [B] }> = iota(shape![B]);
        let inside: Tile<bool, { [B] }> = below(channel, channels);
        for place in 0i32..places {
            let from: PointerTile<*mut f16, { [B] }> =
                run_at(source, (place * heads + head) * channels, shape![B]);
            let to: PointerTile<*mut f16, { [B] }> =
                run_at(target, (head * places + place) * channels, shape![B]);
            let (row, loaded): (Tile<f16, { [B] }>, Token) = read(from, inside);
            write(to, row, inside, loaded);
        }
    }
}
