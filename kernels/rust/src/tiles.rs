//! Helpers that several families share.

#[cutile::module]
pub mod tiles {
    use cutile::core::*;

    /// Element `i` of a vector.
    pub fn word(table: &Tensor<i32, { [-1] }>, i: i32) -> i32 {
        let one: Tile<i32, { [1] }> = table.partition(shape![1]).load([i]);
        let bare: Tile<i32, { [] }> = one.reshape(shape![]);
        tile_to_scalar(bare)
    }

    /// Entry `i` of a table of pointers.
    pub unsafe fn entry(table: &Tensor<i64, { [-1] }>, i: i32) -> PointerTile<*mut f16, { [] }> {
        let one: Tile<i64, { [1] }> = table.partition(shape![1]).load([i]);
        let address: Tile<i64, { [] }> = one.reshape(shape![]);
        let pointer: PointerTile<*mut f16, { [] }> = int_to_ptr(address);
        pointer
    }

    /// first, first + 1, ..., first + B - 1
    pub fn count_from<const B: i32>(first: i32, shape: Shape<{ [B] }>) -> Tile<i32, { [B] }> {
        let lane: Tile<i32, { [B] }> = iota(shape);
        let start: Tile<i32, { [B] }> = broadcast_scalar(first, shape);
        start + lane
    }

    pub fn below<const B: i32>(index: Tile<i32, { [B] }>, limit: i32) -> Tile<bool, { [B] }> {
        let limits: Tile<i32, { [B] }> = broadcast_scalar(limit, shape![B]);
        lt_tile(index, limits)
    }

    /// The addresses of elements first..first + B.
    pub fn run_at<const B: i32>(
        base: PointerTile<*mut f16, { [] }>,
        first: i32,
        shape: Shape<{ [B] }>,
    ) -> PointerTile<*mut f16, { [B] }> {
        let one: PointerTile<*mut f16, { [1] }> = base.reshape(shape![1]);
        let all: PointerTile<*mut f16, { [B] }> = one.broadcast(shape);
        let offsets: Tile<i32, { [B] }> = count_from(first, shape![B]);
        all.offset_tile(offsets)
    }

    /// A masked load, and the token that a store to the same place must wait for.
    pub unsafe fn read<const B: i32>(
        from: PointerTile<*mut f16, { [B] }>,
        mask: Tile<bool, { [B] }>,
    ) -> (Tile<f16, { [B] }>, Token) {
        let loaded: (Tile<f16, { [B] }>, Token) = load_ptr_tko(
            from,
            ordering::Weak,
            None::<scope::TileBlock>,
            Some(mask),
            None,
            None,
            Latency::<0>,
        );
        loaded
    }

    pub unsafe fn write<const B: i32>(
        to: PointerTile<*mut f16, { [B] }>,
        values: Tile<f16, { [B] }>,
        mask: Tile<bool, { [B] }>,
        after: Token,
    ) {
        store_ptr_tko(
            to,
            values,
            ordering::Weak,
            None::<scope::TileBlock>,
            Some(mask),
            Some(after),
            Latency::<0>,
        );
    }

    /// A row-major matrix with no gaps.
    pub unsafe fn matrix(
        base: PointerTile<*mut f16, { [] }>,
        rows: i32,
        columns: i32,
    ) -> Tensor<f16, { [-1, -1] }> {
        let size: Shape<{ [-1, -1] }> = Shape::<{ [-1, -1] }> { dims: &[rows, columns] };
        let strides: Array<{ [-1, 1] }> = Array::<{ [-1, 1] }> { dims: &[columns] };
        make_tensor_view(base, size, strides, new_token_unordered())
    }

    /// Loads one tile of a matrix, and makes later stores to the matrix wait for the load.
    /// `Tensor::load` does not do that in cuTile Rust 0.5.0: see docs/findings.md.
    pub unsafe fn load_for_update<const R: i32, const C: i32>(
        x: &Tensor<f16, { [-1, -1] }>,
        shape: Shape<{ [R, C] }>,
        row: i32,
        column: i32,
    ) -> Tile<f32, { [R, C] }> {
        let view: Partition<f16, { [R, C] }> = x.partition(shape);
        let (tile, loaded): (Tile<f16, { [R, C] }>, Token) = load_view_raw(
            &view,
            [row, column],
            None,
            ordering::Weak,
            scope::TileBlock,
            tma::Enabled,
            None,
            [false, false],
            shape,
        );
        x.set_token(loaded);
        let wide: Tile<f32, { [R, C] }> = convert_tile(tile);
        wide
    }

    pub fn load_f32<const R: i32, const C: i32>(
        x: &Tensor<f16, { [-1, -1] }>,
        shape: Shape<{ [R, C] }>,
        row: i32,
        column: i32,
    ) -> Tile<f32, { [R, C] }> {
        let tile: Tile<f16, { [R, C] }> = x.partition(shape).load([row, column]);
        let wide: Tile<f32, { [R, C] }> = convert_tile(tile);
        wide
    }

    /// Stores one tile anywhere in a matrix. The caller keeps the blocks apart.
    pub unsafe fn store_f16<const R: i32, const C: i32>(
        x: &Tensor<f16, { [-1, -1] }>,
        tile: Tile<f32, { [R, C] }>,
        row: i32,
        column: i32,
    ) {
        let narrow: Tile<f16, { [R, C] }> = convert_tile(tile);
        let mut view: PartitionMut<f16, { [R, C] }> = x.partition_full_mut(shape![R, C]);
        view.store(narrow, [row, column]);
    }
}
