//! Attention in which several query heads share one head of keys and values.

#[cutile::module]
pub mod attention {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// One head of a (head, position, channel) array, cut off at `length` positions.
    unsafe fn head_of(
        x: &Tensor<f16, { [-1, -1, -1] }>,
        head: i32,
        length: i32,
    ) -> Tensor<f16, { [-1, -1] }> {
        let size = x.shape();
        let base: PointerTile<*mut f16, { [] }> = get_tensor_base(x);
        let start: PointerTile<*mut f16, { [] }> = base.offset(head * size[1] * size[2]);
        matrix(start, length, size[2])
    }

    /// Q queries against tiles first..last of Q keys, in column `head` of the tiles of `k` and `v`.
    /// Query i sees the keys before ends[i]. Returns the output and log sum exp(score).
    #[allow(clippy::too_many_arguments)]
    fn attend<const Q: i32, const D: i32>(
        query: Tile<f16, { [Q, D] }>,
        k: &Tensor<f16, { [-1, -1] }>,
        v: &Tensor<f16, { [-1, -1] }>,
        head: i32,
        first: i32,
        last: i32,
        ends: Tile<i32, { [Q] }>,
        scale: f32,
    ) -> (Tile<f32, { [Q, D] }>, Tile<f32, { [Q, 1] }>) {
        let zeros: Tile<f32, { [Q, Q] }> = constant(0.0f32, shape![Q, Q]);
        let lowest: Tile<f32, { [Q, Q] }> = constant(-1.0e30f32, shape![Q, Q]);
        let end: Tile<i32, { [Q, Q] }> = ends.reshape(shape![Q, 1]).broadcast(shape![Q, Q]);
        let mut peak: Tile<f32, { [Q, 1] }> = constant(-1.0e30f32, shape![Q, 1]);
        let mut mass: Tile<f32, { [Q, 1] }> = constant(0.0f32, shape![Q, 1]);
        let mut total: Tile<f32, { [Q, D] }> = constant(0.0f32, shape![Q, D]);
        for chunk in first..last {
            let key: Tile<f16, { [Q, D] }> = k.partition(shape![Q, D]).load([chunk, head]);
            let value: Tile<f16, { [Q, D] }> = v.partition(shape![Q, D]).load([chunk, head]);
            let position: Tile<i32, { [Q] }> = count_from(chunk * Q, shape![Q]);
            let seen: Tile<bool, { [Q, Q] }> =
                lt_tile(position.reshape(shape![1, Q]).broadcast(shape![Q, Q]), end);
            let turned: Tile<f16, { [D, Q] }> = key.transpose();
            let dot: Tile<f32, { [Q, Q] }> = mma(query, turned, zeros);
            let score: Tile<f32, { [Q, Q] }> =
                select(seen, dot * scale.broadcast(shape![Q, Q]), lowest);
            let best: Tile<f32, { [Q] }> = reduce_max(score, 1i32);
            let higher: Tile<f32, { [Q, 1] }> = max_tile(peak, best.reshape(shape![Q, 1]));
            let weight: Tile<f32, { [Q, Q] }> =
                select(seen, exp(score - higher.broadcast(shape![Q, Q])), zeros);
            let fade: Tile<f32, { [Q, 1] }> = exp(peak - higher);
            let gained: Tile<f32, { [Q] }> = reduce_sum(weight, 1i32);
            let narrow: Tile<f16, { [Q, Q] }> = convert_tile(weight);
            total = mma(narrow, value, total * fade.broadcast(shape![Q, D]));
            mass = mass * fade + gained.reshape(shape![Q, 1]);
            peak = higher;
        }
        // The mass is at least 1, unless the query saw no key.
        let one: Tile<f32, { [Q, 1] }> = constant(1.0f32, shape![Q, 1]);
        let divisor: Tile<f32, { [Q, 1] }> = max_tile(mass, one);
        (total / divisor.broadcast(shape![Q, D]), peak + log(divisor))
    }

    /// Causal prefill on matrices whose rows are tokens and whose columns are heads of D channels.
    #[cutile::entry()]
    fn attention_grouped<const Q: i32, const D: i32>(
        out: &mut Tensor<f16, { [Q, D] }>,
        q: &Tensor<f16, { [-1, -1] }>,
        k: &Tensor<f16, { [-1, -1] }>,
        v: &Tensor<f16, { [-1, -1] }>,
        group: i32,
        scale: f32,
    ) {
        let (tile, head) = (program_id(0), program_id(1));
        let query: Tile<f16, { [Q, D] }> = load_tile_like(q, out);
        let ends: Tile<i32, { [Q] }> = count_from(tile * Q + 1, shape![Q]);
        let (result, _logsum): (Tile<f32, { [Q, D] }>, Tile<f32, { [Q, 1] }>) =
            attend(query, k, v, head / group, 0i32, tile + 1, ends, scale);
        let narrow: Tile<f16, { [Q, D] }> = convert_tile(result);
        out.store(narrow);
    }

    /// Causal prefill on (head, position, channel), after the start[0] tokens already in the cache.
    #[cutile::entry()]
    unsafe fn attention_head_major<const Q: i32, const D: i32>(
        out: &mut Tensor<f16, { [1, Q, D] }>,
        q: &Tensor<f16, { [-1, -1, -1] }>,
        k_cache: &Tensor<f16, { [-1, -1, -1] }>,
        v_cache: &Tensor<f16, { [-1, -1, -1] }>,
        start: &Tensor<i32, { [-1] }>,
        group: i32,
        scale: f32,
    ) {
        let (head, tile) = (program_id(0), program_id(1));
        let past: i32 = word(start, 0i32);
        let length: i32 = past + q.shape()[1];
        let k: Tensor<f16, { [-1, -1] }> = head_of(k_cache, head / group, length);
        let v: Tensor<f16, { [-1, -1] }> = head_of(v_cache, head / group, length);
        let query: Tile<f16, { [1, Q, D] }> = load_tile_like(q, out);
        let ends: Tile<i32, { [Q] }> = count_from(past + tile * Q + 1, shape![Q]);
        let last: i32 = ceil_div(min(past + tile * Q + Q, length), Q);
        let (result, _logsum): (Tile<f32, { [Q, D] }>, Tile<f32, { [Q, 1] }>) =
            attend(query.reshape(shape![Q, D]), &k, &v, 0i32, 0i32, last, ends, scale);
        let narrow: Tile<f16, { [Q, D] }> = convert_tile(result);
        out.store(narrow.reshape(shape![1, Q, D]));
    }

    /// One token against the length[0] positions of the cache, which grid axis 1 divides.
    /// `q` is (cache head, query head of its group, channel); the outputs put the split first.
    #[cutile::entry()]
    unsafe fn attention_decode<const Q: i32, const D: i32>(
        partials: &Tensor<f32, { [-1, -1, -1, -1] }>,
        logsums: &Tensor<f32, { [-1, -1, -1] }>,
        q: &Tensor<f16, { [-1, -1, -1] }>,
        k_cache: &Tensor<f16, { [-1, -1, -1] }>,
        v_cache: &Tensor<f16, { [-1, -1, -1] }>,
        length: &Tensor<i32, { [-1] }>,
        scale: f32,
    ) {
        let (head, split) = (program_id(0), program_id(1));
        let end: i32 = word(length, 0i32);
        let k: Tensor<f16, { [-1, -1] }> = head_of(k_cache, head, end);
        let v: Tensor<f16, { [-1, -1] }> = head_of(v_cache, head, end);
        let query: Tile<f16, { [1, Q, D] }> = q.partition(shape![1, Q, D]).load([head, 0i32, 0i32]);
        let chunks: i32 = ceil_div(end, Q);
        let share: i32 = ceil_div(chunks, num_programs(1));
        let (first, last) = (split * share, min(split * share + share, chunks));
        let ends: Tile<i32, { [Q] }> = broadcast_scalar(end, shape![Q]);
        let (result, logsum): (Tile<f32, { [Q, D] }>, Tile<f32, { [Q, 1] }>) =
            attend(query.reshape(shape![Q, D]), &k, &v, 0i32, first, last, ends, scale);
        let mut results = partials.partition_full_mut(shape![1, 1, Q, D]);
        let mut weights = logsums.partition_full_mut(shape![1, 1, Q]);
        results.store(result.reshape(shape![1, 1, Q, D]), [split, head, 0i32, 0i32]);
        weights.store(logsum.reshape(shape![1, 1, Q]), [split, head, 0i32]);
    }

    /// The mean of at most S splits' outputs, weighted by exp(logsums), for one query head.
    #[cutile::entry()]
    fn attention_decode_merge<const S: i32, const D: i32>(
        out: &mut Tensor<f16, { [1, 1, D] }>,
        partials: &Tensor<f32, { [-1, -1, -1, -1] }>,
        logsums: &Tensor<f32, { [-1, -1, -1] }>,
    ) {
        let (head, member) = (program_id(0), program_id(1));
        let parts: Tile<f32, { [S, 1, 1, D] }> =
            partials.partition(shape![S, 1, 1, D]).load([0i32, head, member, 0i32]);
        let padded: Tile<f32, { [S, 1, 1] }> =
            logsums.partition(shape![S, 1, 1]).load([0i32, head, member]);
        let split: Tile<i32, { [S] }> = iota(shape![S]);
        let lowest: Tile<f32, { [S] }> = constant(f32::NEG_INFINITY, shape![S]);
        let logsum: Tile<f32, { [S] }> =
            select(below(split, logsums.shape()[0]), padded.reshape(shape![S]), lowest);
        let peak: Tile<f32, { [] }> = reduce_max(logsum, 0i32);
        let weight: Tile<f32, { [S] }> = exp(logsum - peak.reshape(shape![1]).broadcast(shape![S]));
        let mass: Tile<f32, { [] }> = reduce_sum(weight, 0i32);
        let weights: Tile<f32, { [S, D] }> = weight.reshape(shape![S, 1]).broadcast(shape![S, D]);
        let total: Tile<f32, { [D] }> = reduce_sum(parts.reshape(shape![S, D]) * weights, 0i32);
        let narrow: Tile<f16, { [D] }> =
            convert_tile(total / mass.reshape(shape![1]).broadcast(shape![D]));
        out.store(narrow.reshape(shape![1, 1, D]));
    }
}
