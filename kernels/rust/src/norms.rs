//! RMSNorm over the rows of a matrix. A row fits one tile of W elements.

#[cutile::module]
pub mod norms {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// `row` is zero past the end of `gain`.
    fn normalise<const W: i32>(
        row: Tile<f32, { [1, W] }>,
        gain: &Tensor<f16, { [-1] }>,
        eps: f32,
    ) -> Tile<f32, { [1, W] }> {
        let gains: Tile<f16, { [W] }> = gain.partition(shape![W]).load([0i32]);
        let gains: Tile<f32, { [W] }> = convert_tile(gains);
        let width: f32 = convert_scalar(gain.shape()[0]);
        let squares: Tile<f32, { [1] }> = reduce_sum(row * row, 1i32);
        let mean: Tile<f32, { [1] }> = squares / width.broadcast(shape![1]);
        let factor: Tile<f32, { [1] }> = rsqrt(mean + eps.broadcast(shape![1]), ftz::Disabled);
        row * factor.reshape(shape![1, 1]).broadcast(shape![1, W]) * gains.reshape(shape![1, W])
    }

    #[cutile::entry()]
    fn rmsnorm<const W: i32>(
        out: &mut Tensor<f16, { [1, W] }>,
        x: &Tensor<f16, { [-1, -1] }>,
        gain: &Tensor<f16, { [-1] }>,
        eps: f32,
    ) {
        let row: Tile<f32, { [1, W] }> = load_f32(x, shape![1, W], program_id(0), 0i32);
        let result: Tile<f16, { [1, W] }> = convert_tile(normalise(row, gain, eps));
        out.store(result);
    }

    /// residual += x, and out = rmsnorm(residual).
    #[cutile::entry()]
    unsafe fn add_rmsnorm<const W: i32>(
        out: &mut Tensor<f16, { [1, W] }>,
        residual: &Tensor<f16, { [-1, -1] }>,
        x: &Tensor<f16, { [-1, -1] }>,
        gain: &Tensor<f16, { [-1] }>,
        eps: f32,
    ) {
        let row: i32 = program_id(0);
        let old: Tile<f32, { [1, W] }> = load_for_update(residual, shape![1, W], row, 0i32);
        let term: Tile<f32, { [1, W] }> = load_f32(x, shape![1, W], row, 0i32);
        let sum: Tile<f32, { [1, W] }> = old + term;
        store_f16(residual, sum, row, 0i32);
        let result: Tile<f16, { [1, W] }> = convert_tile(normalise(sum, gain, eps));
        out.store(result);
    }

    /// Normalises in place the heads of Q, and then of K, that begin each row of `qkv`.
    #[cutile::entry()]
    unsafe fn qk_norm<const D: i32>(
        qkv: &Tensor<f16, { [-1, -1] }>,
        q_gain: &Tensor<f16, { [-1] }>,
        k_gain: &Tensor<f16, { [-1] }>,
        q_heads: i32,
        eps: f32,
    ) {
        let (token, head) = (program_id(0), program_id(1));
        let old: Tile<f32, { [1, D] }> = load_for_update(qkv, shape![1, D], token, head);
        let new: Tile<f32, { [1, D] }> =
            if head < q_heads { normalise(old, q_gain, eps) } else { normalise(old, k_gain, eps) };
        store_f16(qkv, new, token, head);
    }

    /// Any number of blocks share the rows.
    #[cutile::entry()]
    unsafe fn rmsnorm_persistent<const W: i32>(
        out: &Tensor<f16, { [-1, -1] }>,
        x: &Tensor<f16, { [-1, -1] }>,
        gain: &Tensor<f16, { [-1] }>,
        eps: f32,
    ) {
        let rows: i32 = x.shape()[0];
        for row in (program_id(0)..rows).step_by(num_programs(0) as usize) {
            let values: Tile<f32, { [1, W] }> = load_f32(x, shape![1, W], row, 0i32);
            let result: Tile<f32, { [1, W] }> = normalise(values, gain, eps);
            store_f16(out, result, row, 0i32);
        }
    }
}
