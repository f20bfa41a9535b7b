//! Greedy sampling in two launches. The lowest index wins a tie.

#[cutile::module]
pub mod sampling {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    /// The highest of the values that count, and the lowest label that has it.
    pub fn best_of<const B: i32>(
        values: Tile<f32, { [1, B] }>,
        labels: Tile<i32, { [1, B] }>,
        counts: Tile<bool, { [B] }>,
    ) -> (Tile<f32, { [1] }>, Tile<i32, { [1] }>) {
        let lowest: Tile<f32, { [1, B] }> = constant(f32::NEG_INFINITY, shape![1, B]);
        let no_label: Tile<i32, { [1, B] }> = constant(0x7fff_ffffi32, shape![1, B]);
        let inside: Tile<bool, { [1, B] }> = counts.reshape(shape![1, B]);
        let peak: Tile<f32, { [1] }> = reduce_max(select(inside, values, lowest), 1i32);
        let peaks: Tile<f32, { [1, B] }> = peak.reshape(shape![1, 1]).broadcast(shape![1, B]);
        let wins: Tile<bool, { [1, B] }> = inside & eq_tile(values, peaks);
        let label: Tile<i32, { [1] }> = reduce_min(select(wins, labels, no_label), 1i32);
        (peak, label)
    }

    /// The best logit in each run of B columns, and its column.
    #[cutile::entry()]
    fn argmax_blocks<const B: i32>(
        peaks: &mut Tensor<f32, { [1, 1] }>,
        columns: &mut Tensor<i32, { [1, 1] }>,
        logits: &Tensor<f32, { [-1, -1] }>,
    ) {
        let (row, chunk) = (program_id(0), program_id(1));
        let values: Tile<f32, { [1, B] }> = logits.partition(shape![1, B]).load([row, chunk]);
        let index: Tile<i32, { [B] }> = count_from(chunk * B, shape![B]);
        let (peak, column): (Tile<f32, { [1] }>, Tile<i32, { [1] }>) =
            best_of(values, index.reshape(shape![1, B]), below(index, logits.shape()[1]));
        peaks.store(peak.reshape(shape![1, 1]));
        columns.store(column.reshape(shape![1, 1]));
    }

    /// The column of each row's best run. A row has at most B runs.
    #[cutile::entry()]
    fn argmax_merge<const B: i32>(
        tokens: &mut Tensor<i32, { [1] }>,
        peaks: &Tensor<f32, { [-1, -1] }>,
        columns: &Tensor<i32, { [-1, -1] }>,
    ) {
        let row: i32 = program_id(0);
        let values: Tile<f32, { [1, B] }> = peaks.partition(shape![1, B]).load([row, 0i32]);
        let labels: Tile<i32, { [1, B] }> = columns.partition(shape![1, B]).load([row, 0i32]);
        let run: Tile<i32, { [B] }> = iota(shape![B]);
        let (_peak, token): (Tile<f32, { [1] }>, Tile<i32, { [1] }>) =
            best_of(values, labels, below(run, peaks.shape()[1]));
        tokens.store(token);
    }
}
