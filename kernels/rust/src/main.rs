//! Writes OUTPUT/kernels/NAME.tileirbc for each kernel, and the like for the faulty twins.
//! No GPU is needed.

// The compiler wants each family in a module of its own, `unsafe` marks what the contracts
// document, and tiles have no `+=`.
#![allow(clippy::module_inception, clippy::missing_safety_doc, clippy::assign_op_pattern)]

mod attention;
mod cache;
#[path = "../../../counterexamples/rust/faulty.rs"]
mod faulty;
mod gemm;
mod norms;
mod pointwise;
mod position;
#[path = "../../../counterexamples/rust/safe_api.rs"]
mod safe_api;
mod sampling;
mod tiles;

use cutile::compile_api::KernelCompiler;
use cutile::cutile_compiler::ast::Module;
use cutile::cutile_compiler::specialization::{compute_spec, SpecializationBits};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// A kernel's name, its const generics, and the rank of each tensor as `name:rank`.
type Kernel = (&'static str, &'static [i32], &'static str);

struct Family {
    folder: &'static str,
    module: &'static str,
    source: fn() -> Module,
    kernels: &'static [Kernel],
}

macro_rules! family {
    ($folder:literal, $module:ident, $kernels:expr) => {
        Family {
            folder: $folder,
            module: stringify!($module),
            source: $module::$module::__module_ast_self,
            kernels: &$kernels,
        }
    };
}

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    family!("kernels", pointwise, [
        ("vector_add", &[128], "out:1 x:1 y:1"),
        ("scale", &[128], ""),
        ("silu_mul", &[128], "out:2 gate:2 up:2"),
        ("gelu", &[128], "out:1 x:1"),
        ("residual_add", &[4, 64], "residual:2 x:2"),
        ("convert_f32_f16", &[128], "out:1 x:1"),
        ("convert_f32_bf16", &[128], "out:1 x:1"),
        ("convert_f16_f32", &[128], "out:1 x:1"),
        ("convert_f32_f8", &[128], "out:1 x:1"),
    ]),
    family!("kernels", norms, [
        ("rmsnorm", &[256], "out:2 x:2 gain:1"),
        ("add_rmsnorm", &[256], "out:2 residual:2 x:2 gain:1"),
        ("qk_norm", &[32], "qkv:2 q_gain:1 k_gain:1"),
        ("rmsnorm_persistent", &[256], "out:2 x:2 gain:1"),
    ]),
    family!("kernels", position, [
        ("rope_sequence", &[32, 16], "out:3 x:3 frequencies:1 start:1"),
        ("rope_token", &[32], "frequencies:1 position:1"),
        ("embedding_lookup", &[64], "out:2 table:2 ids:1"),
    ]),
    family!("kernels", cache, [
        ("kv_append_sequence", &[32], "k_cache:3 v_cache:3 k:3 v:3 start:1"),
        ("kv_append_token", &[32], "cache:4 new:3 lanes:1 lengths:1"),
        ("kv_blocks_gather", &[8, 32], "pool:4 blocks:1"),
        ("kv_blocks_scatter", &[8, 32], "blocks:1 pool:4"),
        ("kv_blocks_transpose", &[64], "targets:1 sources:1"),
    ]),
    family!("kernels", sampling, [
        ("argmax_blocks", &[128], "peaks:2 columns:2 logits:2"),
        ("argmax_merge", &[64], "tokens:1 peaks:2 columns:2"),
    ]),
    family!("kernels", attention, [
        ("attention_grouped", &[32, 32], "out:2 q:2 k:2 v:2"),
        ("attention_head_major", &[32, 32], "out:3 q:3 k_cache:3 v_cache:3 start:1"),
        ("attention_decode", &[16, 32], "partials:4 logsums:3 q:3 k_cache:3 v_cache:3 length:1"),
        ("attention_decode_merge", &[8, 32], "out:3 partials:4 logsums:3"),
    ]),
    family!("kernels", gemm, [
        ("gemm_tiled", &[32], "c:2 a:2 b:2"),
        ("gemm_persistent", &[32, 4, 1], "c:2 a:2 b:2"),
        ("gemm_grouped", &[32], "cs:1 lefts:1 rights:1 heights:1"),
        ("gemm_splitk_partials", &[32], "partials:3 a:2 b:2"),
        ("gemm_splitk_sum", &[32], "c:2 partials:3"),
    ]),
    family!("counterexamples", faulty, [
        ("residual_add_dropped_token", &[128], "residual:1 x:1"),
        ("rope_token_missing_tail_mask", &[32], "frequencies:1 position:1"),
        ("embedding_lookup_overflow", &[64], "table:2 ids:1"),
        ("argmax_blocks_ignored_axis", &[128], "columns:2 logits:2"),
        ("permute_heads_swapped_index", &[4, 8], "out:4 x:4"),
    ]),
    family!("counterexamples", safe_api, [
        ("rust050_range_loop", &[], "out:2"),
        ("rust050_while_loop", &[], "out:2"),
        ("rust050_store_after_if", &[], "out:2"),
        ("rust050_unnamed_view", &[], "out:2"),
        ("rust050_read_next_strip", &[], "out:2"),
        ("rust050_num_tiles", &[], "out:2"),
    ]),
];

/// The strides (-1 where dynamic) and facts that the launcher would give for an aligned row-major
/// tensor. Its sizes are odd, so the compiler assumes no divisor of them.
fn specialise(rank: usize) -> (Vec<i32>, SpecializationBits) {
    let shape = vec![3; rank];
    let strides: Vec<i32> = (1..=rank).map(|axis| shape[axis..].iter().product()).collect();
    let known = strides.iter().map(|&stride| if stride == 1 { 1 } else { -1 });
    (known.collect(), compute_spec(16, &shape, &strides, 0))
}

fn compile(family: &Family, &(name, generics, tensors): &Kernel, folder: &Path) -> Outcome {
    let (mut strides, mut facts) = (vec![], vec![]);
    for tensor in tensors.split_whitespace() {
        let (tensor, rank) = tensor.split_once(':').ok_or("expected name:rank")?;
        let (known, bits) = specialise(rank.parse()?);
        strides.push((tensor, known));
        facts.push((tensor, bits));
    }
    let strides: Vec<_> = strides.iter().map(|(tensor, known)| (*tensor, &known[..])).collect();
    let bytecode = KernelCompiler::new(family.source, family.module, name)
        .target("sm_90")
        .generics(generics.iter().map(i32::to_string).collect())
        .strides(&strides)
        .spec_args(&facts)
        .compile()
        .and_then(|kernel| kernel.bytecode())
        .map_err(|error| format!("{name}: {error}"))?;
    Ok(fs::write(folder.join(format!("{name}.tileirbc")), bytecode)?)
}

fn compile_all() -> Outcome {
    let output = PathBuf::from(env::args().nth(1).ok_or("usage: tileverify-kernels OUTPUT")?);
    for family in FAMILIES {
        let folder = output.join(family.folder);
        fs::create_dir_all(&folder)?;
        for kernel in family.kernels {
            compile(family, kernel, &folder)?;
        }
    }
    Ok(())
}

fn main() -> Outcome {
    // The compiler recurses deeply.
    let compiler = thread::Builder::new().stack_size(64 << 20).spawn(compile_all)?;
    compiler.join().map_err(|_| "the compiler panicked")?
}
