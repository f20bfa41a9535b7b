//! Kernels in which each output element comes from one place in each input.

#[cutile::module]
pub mod pointwise {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    #[cutile::entry()]
    fn vector_add<const B: i32>(
        out: &mut Tensor<f32, { [B] }>,
        x: &Tensor<f32, { [-1] }>,
        y: &Tensor<f32, { [-1] }>,
    ) {
        let left: Tile<f32, { [B] }> = load_tile_like(x, out);
        let right: Tile<f32, { [B] }> = load_tile_like(y, out);
        out.store(left + right);
    }

    /// x *= factor, through a raw pointer.
    #[cutile::entry()]
    unsafe fn scale<const B: i32>(x: *mut f16, count: i32, factor: f32) {
        let first: i32 = program_id(0) * B;
        let index: Tile<i32, { [B] }> = count_from(first, shape![B]);
        let inside: Tile<bool, { [B] }> = below(index, count);
        let place: PointerTile<*mut f16, { [B] }> = run_at(pointer_to_tile(x), first, shape![B]);
        let (old, loaded): (Tile<f16, { [B] }>, Token) = read(place, inside);
        let wide: Tile<f32, { [B] }> = convert_tile(old);
        let new: Tile<f16, { [B] }> = convert_tile(wide * factor.broadcast(shape![B]));
        write(place, new, inside, loaded);
    }

    /// out = silu(gate) * up
    #[cutile::entry()]
    fn silu_mul<const B: i32>(
        out: &mut Tensor<f16, { [1, B] }>,
        gate: &Tensor<f16, { [-1, -1] }>,
        up: &Tensor<f16, { [-1, -1] }>,
    ) {
        let g: Tile<f32, { [1, B] }> = load_f32(gate, shape![1, B], program_id(0), program_id(1));
        let u: Tile<f32, { [1, B] }> = load_f32(up, shape![1, B], program_id(0), program_id(1));
        let one: Tile<f32, { [1, B] }> = constant(1.0f32, shape![1, B]);
        let result: Tile<f16, { [1, B] }> = convert_tile(g / (one + exp(negf(g))) * u);
        out.store(result);
    }

    /// By the tanh approximation.
    #[cutile::entry()]
    fn gelu<const B: i32>(out: &mut Tensor<f32, { [B] }>, x: &Tensor<f32, { [-1] }>) {
        let v: Tile<f32, { [B] }> = load_tile_like(x, out);
        let half: Tile<f32, { [B] }> = constant(0.5f32, shape![B]);
        let linear: Tile<f32, { [B] }> = constant(0.797_884_6f32, shape![B]);
        let cubic: Tile<f32, { [B] }> = constant(0.044_715f32, shape![B]);
        out.store(v * (half + half * tanh(linear * (v + cubic * v * v * v))));
    }

    /// residual += x
    #[cutile::entry()]
    unsafe fn residual_add<const R: i32, const C: i32>(
        residual: &Tensor<f16, { [-1, -1] }>,
        x: &Tensor<f16, { [-1, -1] }>,
    ) {
        let (row, column) = (program_id(0), program_id(1));
        let old: Tile<f32, { [R, C] }> = load_for_update(residual, shape![R, C], row, column);
        let term: Tile<f32, { [R, C] }> = load_f32(x, shape![R, C], row, column);
        store_f16(residual, old + term, row, column);
    }

    #[cutile::entry()]
    fn convert_f32_f16<const B: i32>(out: &mut Tensor<f16, { [B] }>, x: &Tensor<f32, { [-1] }>) {
        let wide: Tile<f32, { [B] }> = load_tile_like(x, out);
        let narrow: Tile<f16, { [B] }> = convert_tile(wide);
        out.store(narrow);
    }

    #[cutile::entry()]
    fn convert_f32_bf16<const B: i32>(out: &mut Tensor<bf16, { [B] }>, x: &Tensor<f32, { [-1] }>) {
        let wide: Tile<f32, { [B] }> = load_tile_like(x, out);
        let narrow: Tile<bf16, { [B] }> = convert_tile(wide);
        out.store(narrow);
    }

    #[cutile::entry()]
    fn convert_f16_f32<const B: i32>(out: &mut Tensor<f32, { [B] }>, x: &Tensor<f16, { [-1] }>) {
        let narrow: Tile<f16, { [B] }> = load_tile_like(x, out);
        let wide: Tile<f32, { [B] }> = convert_tile(narrow);
        out.store(wide);
    }

    /// out = x / step, clamped to the range of the format.
    #[cutile::entry()]
    fn convert_f32_f8<const B: i32>(
        out: &mut Tensor<f8e4m3fn, { [B] }>,
        x: &Tensor<f32, { [-1] }>,
        step: f32,
    ) {
        let wide: Tile<f32, { [B] }> = load_tile_like(x, out);
        let limit: Tile<f32, { [B] }> = constant(448.0f32, shape![B]);
        let scaled: Tile<f32, { [B] }> = wide / step.broadcast(shape![B]);
        let clamped: Tile<f32, { [B] }> = min_tile(max_tile(scaled, negf(limit)), limit);
        let narrow: Tile<f8e4m3fn, { [B] }> = convert_tile(clamped);
        out.store(narrow);
    }
}
