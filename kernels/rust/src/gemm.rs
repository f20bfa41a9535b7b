//! Matrix products c = a * b, with f16 operands and f32 sums, in square tiles.

#[cutile::module]
pub mod gemm {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// Every `splits`-th step of the sum for one output tile, from step `split` on.
    fn product<const T: i32>(
        a: &Tensor<f16, { [-1, -1] }>,
        b: &Tensor<f16, { [-1, -1] }>,
        shape: Shape<{ [T, T] }>,
        row: i32,
        column: i32,
        split: i32,
        splits: i32,
    ) -> Tile<f32, { [T, T] }> {
        let (lefts, rights) = (a.partition(shape), b.partition(shape));
        let mut total: Tile<f32, { [T, T] }> = constant(0.0f32, shape);
        for step in (split..num_tiles(&lefts, 1)).step_by(splits as usize) {
            let left: Tile<f16, { [T, T] }> = lefts.load([row, step]);
            let right: Tile<f16, { [T, T] }> = rights.load([step, column]);
            total = mma(left, right, total);
        }
        total
    }

    #[cutile::entry()]
    fn gemm_tiled<const T: i32>(
        c: &mut Tensor<f32, { [T, T] }>,
        a: &Tensor<f16, { [-1, -1] }>,
        b: &Tensor<f16, { [-1, -1] }>,
    ) {
        let total: Tile<f32, { [T, T] }> =
            product(a, b, shape![T, T], program_id(0), program_id(1), 0i32, 1i32);
        c.store(total);
    }

    /// Each block walks the output tiles that the map hands it.
    #[cutile::entry()]
    fn gemm_persistent<const T: i32, const MAP: [i32; 2]>(
        mut c: MappedPartitionMut<f32, { [T, T] }, MAP>,
        a: &Tensor<f16, { [-1, -1] }>,
        b: &Tensor<f16, { [-1, -1] }>,
    ) {
        for place in c.iter_indices() {
            let (row, column) = place.components();
            let total: Tile<f32, { [T, T] }> = product(a, b, shape![T, T], row, column, 0i32, 1i32);
            c.store(total, place);
        }
    }

    /// Group g multiplies heights[g] x depth by depth x width, at the addresses in the tables.
    #[cutile::entry()]
    unsafe fn gemm_grouped<const T: i32>(
        cs: &Tensor<i64, { [-1] }>,
        lefts: &Tensor<i64, { [-1] }>,
        rights: &Tensor<i64, { [-1] }>,
        heights: &Tensor<i32, { [-1] }>,
        width: i32,
        depth: i32,
    ) {
        let (group, column) = (program_id(0), program_id(1));
        let height: i32 = word(heights, group);
        let a: Tensor<f16, { [-1, -1] }> = matrix(entry(lefts, group), height, depth);
        let b: Tensor<f16, { [-1, -1] }> = matrix(entry(rights, group), depth, width);
        let c: Tensor<f16, { [-1, -1] }> = matrix(entry(cs, group), height, width);
        for row in 0i32..ceil_div(height, T) {
            let total: Tile<f32, { [T, T] }> =
                product(&a, &b, shape![T, T], row, column, 0i32, 1i32);
            store_f16(&c, total, row, column);
        }
    }

    /// partials[s] gets the share of split s.
    #[cutile::entry()]
    fn gemm_splitk_partials<const T: i32>(
        partials: &mut Tensor<f32, { [1, T, T] }>,
        a: &Tensor<f16, { [-1, -1] }>,
        b: &Tensor<f16, { [-1, -1] }>,
    ) {
        let (split, row, column) = (program_id(0), program_id(1), program_id(2));
        let total: Tile<f32, { [T, T] }> =
            product(a, b, shape![T, T], row, column, split, num_programs(0));
        partials.store(total.reshape(shape![1, T, T]));
    }

    #[cutile::entry()]
    fn gemm_splitk_sum<const T: i32>(
        c: &mut Tensor<f16, { [T, T] }>,
        partials: &Tensor<f32, { [-1, -1, -1] }>,
    ) {
        let parts = partials.partition(shape![1, T, T]);
        let mut total: Tile<f32, { [T, T] }> = constant(0.0f32, shape![T, T]);
        for split in 0i32..num_tiles(&parts, 0) {
            let part: Tile<f32, { [1, T, T] }> = parts.load([split, program_id(0), program_id(1)]);
            total = total + part.reshape(shape![T, T]);
        }
        let narrow: Tile<f16, { [T, T] }> = convert_tile(total);
        c.store(narrow);
    }
}
