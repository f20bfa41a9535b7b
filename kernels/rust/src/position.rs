//! Rotary position embedding, which turns channel i with channel i + half, and embedding lookup.
//! The position is read from memory, so that a captured graph can be replayed.

#[cutile::module]
pub mod position {
    use crate::tiles::tiles::*;
    use cutile::core::*;

    pub fn rotate<const B: i32>(
        low: Tile<f16, { [B] }>,
        high: Tile<f16, { [B] }>,
        frequencies: &Tensor<f32, { [-1] }>,
        position: i32,
    ) -> (Tile<f16, { [B] }>, Tile<f16, { [B] }>) {
        let x: Tile<f32, { [B] }> = convert_tile(low);
        let y: Tile<f32, { [B] }> = convert_tile(high);
        let time: f32 = convert_scalar(position);
        let frequency: Tile<f32, { [B] }> = frequencies.partition(shape![B]).load([0i32]);
        let angle: Tile<f32, { [B] }> = frequency * time.broadcast(shape![B]);
        let (cosine, sine) = (cos(angle), sin(angle));
        let new_low: Tile<f16, { [B] }> = convert_tile(x * cosine - y * sine);
        let new_high: Tile<f16, { [B] }> = convert_tile(y * cosine + x * sine);
        (new_low, new_high)
    }

    /// Axes are (token, head, channel), and D is 2 B. Token t is at position start[0] + t.
    #[cutile::entry()]
    fn rope_sequence<const D: i32, const B: i32>(
        out: &mut Tensor<f16, { [1, 1, D] }>,
        x: &Tensor<f16, { [-1, -1, -1] }>,
        frequencies: &Tensor<f32, { [-1] }>,
        start: &Tensor<i32, { [-1] }>,
    ) {
        let (token, head) = (program_id(0), program_id(1));
        let source = x.partition(shape![1, 1, B]);
        let low: Tile<f16, { [B] }> = source.load([token, head, 0i32]).reshape(shape![B]);
        let high: Tile<f16, { [B] }> = source.load([token, head, 1i32]).reshape(shape![B]);
        let (new_low, new_high): (Tile<f16, { [B] }>, Tile<f16, { [B] }>) =
            rotate(low, high, frequencies, word(start, 0i32) + token);
        let mut halves = out.partition_mut(shape![1, 1, B]);
        halves.store(new_low.reshape(shape![1, 1, B]), [0i32, 0i32, 0i32]);
        halves.store(new_high.reshape(shape![1, 1, B]), [0i32, 0i32, 1i32]);
    }

    /// Turns one token's heads in place. A head has two channels for each frequency.
    #[cutile::entry()]
    unsafe fn rope_token<const B: i32>(
        x: *mut f16,
        frequencies: &Tensor<f32, { [-1] }>,
        position: &Tensor<i32, { [-1] }>,
    ) {
        let half: i32 = frequencies.shape()[0];
        let first: i32 = program_id(0) * 2 * half;
        let channel: Tile<i32, { [B] }> = iota(shape![B]);
        let inside: Tile<bool, { [B] }> = below(channel, half);
        let lows: PointerTile<*mut f16, { [B] }> = run_at(pointer_to_tile(x), first, shape![B]);
        let highs: PointerTile<*mut f16, { [B] }> =
            run_at(pointer_to_tile(x), first + half, shape![B]);
        let (low, low_read): (Tile<f16, { [B] }>, Token) = read(lows, inside);
        let (high, high_read): (Tile<f16, { [B] }>, Token) = read(highs, inside);
        let (new_low, new_high): (Tile<f16, { [B] }>, Tile<f16, { [B] }>) =
            rotate(low, high, frequencies, word(position, 0i32));
        write(lows, new_low, inside, low_read);
        write(highs, new_high, inside, high_read);
    }

    /// out[t] = table[ids[t]]
    #[cutile::entry()]
    fn embedding_lookup<const B: i32>(
        out: &mut Tensor<f16, { [1, B] }>,
        table: &Tensor<f16, { [-1, -1] }>,
        ids: &Tensor<i32, { [-1] }>,
    ) {
        let id: i32 = word(ids, program_id(0));
        let row: Tile<f16, { [1, B] }> = table.partition(shape![1, B]).load([id, program_id(1)]);
        out.store(row);
    }
}
