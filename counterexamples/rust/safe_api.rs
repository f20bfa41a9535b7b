//! Safe code that cuTile Rust 0.5.0 compiles to races. See docs/findings.md.
//! A block owns a 1 x 64 strip of `out`.

#[cutile::module]
pub mod safe_api {
    use cutile::core::*;

    /// A range loop carries no token, so its stores to one piece are unordered.
    #[cutile::entry()]
    fn rust050_range_loop(out: &mut Tensor<f32, { [1, 64] }>) {
        let mut pieces = out.partition_mut(shape![1, 16]);
        for pass in 0i32..4i32 {
            let level: f32 = convert_scalar(pass);
            let tile: Tile<f32, { [1, 16] }> = broadcast_scalar(level, shape![1, 16]);
            pieces.store(tile, [0i32, 0i32]);
        }
    }

    /// Nor does a `while` loop.
    #[cutile::entry()]
    fn rust050_while_loop(out: &mut Tensor<f32, { [1, 64] }>) {
        let mut pass: i32 = 0i32;
        while pass < 3i32 {
            let level: f32 = convert_scalar(pass);
            let tile: Tile<f32, { [1, 64] }> = broadcast_scalar(level, shape![1, 64]);
            out.store(tile);
            pass = pass + 1i32;
        }
    }

    /// The token of a store inside an `if` does not leave the `if`.
    #[cutile::entry()]
    fn rust050_store_after_if(out: &mut Tensor<f32, { [1, 64] }>) {
        let zeros: Tile<f32, { [1, 64] }> = constant(0.0f32, shape![1, 64]);
        let ones: Tile<f32, { [1, 64] }> = constant(1.0f32, shape![1, 64]);
        if program_id(0) == 0i32 {
            out.store(zeros);
        }
        out.store(ones);
    }

    /// A view that is never given a name does not hand its token back to the tensor.
    #[cutile::entry()]
    fn rust050_unnamed_view(out: &mut Tensor<f32, { [1, 64] }>) {
        let zeros: Tile<f32, { [1, 16] }> = constant(0.0f32, shape![1, 16]);
        let ones: Tile<f32, { [1, 64] }> = constant(1.0f32, shape![1, 64]);
        out.partition_mut(shape![1, 16]).store(zeros, [0i32, 0i32]);
        out.store(ones);
    }

    /// `load_tile` on the mutable tensor reaches a strip that another block owns.
    #[cutile::entry()]
    fn rust050_read_next_strip(out: &mut Tensor<f32, { [1, 64] }>) {
        let (row, column) = (program_id(0), program_id(1));
        if row + 1i32 < num_programs(0) {
            let next: Tile<f32, { [1, 64] }> = out.load_tile(shape![1, 64], [row + 1i32, column]);
            out.store(next);
        }
    }

    /// `num_tiles` counts the pieces of the whole tensor, while the index is relative to the strip.
    #[cutile::entry()]
    fn rust050_num_tiles(out: &mut Tensor<f32, { [1, 64] }>) {
        let level: f32 = convert_scalar(program_id(1));
        let tile: Tile<f32, { [1, 16] }> = broadcast_scalar(level, shape![1, 16]);
        let mut pieces = out.partition_mut(shape![1, 16]);
        for piece in 0i32..num_tiles(&pieces, 1) {
            pieces.store(tile, [0i32, piece]);
        }
    }
}
