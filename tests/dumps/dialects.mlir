// One kernel four times: in NVIDIA's text, with every prefix, in the generic form, and as cuTile Rust prints it.
cuda_tile.module @m {
  global @g alignment = 8 <i32: 0> : tile<1xi32>
  entry @k(%p: tile<ptr<i32>>, %n: tile<i32>) optimization_hints=<sm_90 = {num_cta_in_cga = 2, occupancy = 1}> {
    %c = constant <i32: [3, -4]> : tile<2xi32>
    %narrow = constant <f8E4M3FN: 1.0> : tile<f8E4M3FN>
    %f = constant <f32: 0xFF800000> : tile<2xf32>
    %a = assume div_by<4>, %n : tile<i32>
    %s = addi %a, %n overflow<no_signed_wrap> : tile<i32>
    %q = divi %s, %n signed rounding<negative_inf> : tile<i32>
    %go = cmpi less_than %q, %n, unsigned : tile<i32> -> tile<i1>
    %t = make_token : token
    %old, %u = atomic_rmw_tko relaxed device %p, add, %n token=%t : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %v, %w = load_ptr_tko weak %p, %n : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %said = print_tko "é\0A%d", %v token=%w : tile<i32> -> token
    %point = make_tensor_view %p, shape = [], strides = [] : tensor_view<i32>
    %g = get_global @g : tile<ptr<i32>>
    %most = reduce %f dim=0 identities=[0xFF800000 : f32] : tile<2xf32> -> tile<f32>
    (%l: tile<f32>, %r: tile<f32>) {
      %m = maxf %l, %r : tile<f32>
      yield %m : tile<f32>
    }
    loop {
      if %go {
        break
      }
    }
  }
}

// -----
!number = !cuda_tile.tile<i32>
#four = #cuda_tile.div_by<4>
module attributes {gpu.container_module} {
  cuda_tile.module @m attributes {producer = "x"} {
    cuda_tile.global public @g alignment = 8 <i32: "0x00000000"> : !cuda_tile.tile<1xi32>
    cuda_tile.entry @k(%p: !cuda_tile.tile<!cuda_tile.ptr<i32>> {tt.divisibility = 16 : i32} loc(#here), %n: !number)
        optimization_hints=<sm_90 = {occupancy = 1 : i32, num_cta_in_cga = 2}> attributes {noinline = false} {
      %c = cuda_tile.constant <i32: [0x3, 4294967292]> : !cuda_tile.tile<2xi32> {note = "nothing"}
      %narrow = cuda_tile.constant <f8E4M3FN: 0x38> : !cuda_tile.tile<f8E4M3FN>
      %f = cuda_tile.constant <f32: [-1.0e99, 0xFF800000]> : !cuda_tile.tile<2xf32>
      %a = cuda_tile.assume #four, %n : !number
      %s-1 = cuda_tile.addi %a, %n overflow<no_signed_wrap> : !number
      %q = cuda_tile.divi %s-1, %n signed rounding<negative_inf> : !number
      %go = cuda_tile.cmpi less_than %q, %n, unsigned : !number -> !cuda_tile.tile<i1>
      %t = cuda_tile.make_token : !cuda_tile.token
      cuda_tile.atomic_rmw_tko relaxed device %p, add, %n token = %t {other.dialect}
          : tile<ptr<i32>>, !number -> !number, !cuda_tile.token
      %v:2 = cuda_tile.load_ptr_tko weak %p, %n : tile<ptr<i32>>, !number -> !number, token
      cuda_tile.print "\C3\A9\n%d", %v#0 token=%v#1 : !number
      %point = cuda_tile.make_tensor_view %p, shape = [], strides = [] : !cuda_tile.tensor_view<i32>
      %g = cuda_tile.get_global @g : tile<ptr<i32>>
      %most = cuda_tile.reduce %f dim = 0 identities = [0xFF800000 : f32] : tile<2xf32> -> tile<f32>
      (%l: tile<f32>, %r: tile<f32>) {
        %m = cuda_tile.maxf %l, %r : tile<f32>
        cuda_tile.yield %m : tile<f32>
      }
      cuda_tile.loop {
        cuda_tile.if %go {
          cuda_tile.break
        } else {
          cuda_tile.yield
        }
        cuda_tile.continue
      }
      cuda_tile.return loc(#here)
    } loc(#here)
  } loc(unknown)
}
#here = loc("k.py":1:2)

// -----
!i = !cuda_tile.tile<i32>
!f = !cuda_tile.tile<f32>
!p = !cuda_tile.tile<ptr<i32>>
!t = !cuda_tile.token
"builtin.module"() ({
  "cuda_tile.module"() <{sym_name = "m"}> ({
    "cuda_tile.global"() <{alignment = 8 : i64, sym_name = "g", value = dense<0> : !cuda_tile.tile<1xi32>}> : () -> ()
    "cuda_tile.entry"() <{function_type = (!p, !i) -> (), optimization_hints =
        #cuda_tile.optimization_hints<sm_90 = {num_cta_in_cga = 2, occupancy = 1}>}> ({
    ^bb0(%arg0: !p, %arg1: !i):
      %0 = "cuda_tile.constant"() <{value = dense<[3, -4]> : !cuda_tile.tile<2xi32>}> : () -> !cuda_tile.tile<2xi32>
      %1 = "cuda_tile.constant"() {value = dense<1.0> : tensor<f8E4M3FN>} : () -> !cuda_tile.tile<f8E4M3FN>
      %2 = "cuda_tile.constant"() <{value = dense<0xFF800000> : tile<2xf32>}> : () -> tile<2xf32>
      %3 = "cuda_tile.assume"(%arg1) <{predicate = #cuda_tile.div_by<4>}> : (!i) -> !i
      %4 = "cuda_tile.addi"(%3, %arg1) <{overflow = #cuda_tile.overflow<no_signed_wrap>}> : (!i, !i) -> !i
      %5 = "cuda_tile.divi"(%4, %arg1) <{rounding = 2 : i32, signedness = #cuda_tile<signedness signed>}>
          : (!i, !i) -> !i
      %6 = "cuda_tile.cmpi"(%5, %arg1) <{comparison_predicate = #cuda_tile.comparison_predicate<less_than>,
          signedness = #cuda_tile.signedness<unsigned>}> : (!i, !i) -> !cuda_tile.tile<i1>
      %7 = "cuda_tile.make_token"() : () -> !t
      %8:2 = "cuda_tile.atomic_rmw_tko"(%arg0, %arg1, %7) <{memory_ordering_semantics = 1 : i32,
          memory_scope = 1 : i32, mode = 3 : i32, operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
          : (!p, !i, !t) -> (!i, !t)
      %9:2 = "cuda_tile.load_ptr_tko"(%arg0, %arg1) <{memory_ordering_semantics = 0 : i32,
          operandSegmentSizes = array<i32: 1, 0, 1, 0>}> : (!p, !i) -> (!i, !t)
      %10 = "cuda_tile.print_tko"(%9#0, %9#1) <{str = "é\0A%d"}> : (!i, !t) -> !t
      %11 = "cuda_tile.make_tensor_view"(%arg0) <{operandSegmentSizes = array<i32: 1, 0, 0>}>
          : (!p) -> !cuda_tile.tensor_view<i32>
      %12 = "cuda_tile.get_global"() <{name = @g}> : () -> !p
      %13 = "cuda_tile.reduce"(%2) <{dim = 0 : i32, identities = [0xFF800000 : f32]}> ({
      ^bb0(%arg2: !f, %arg3: !f):
        %14 = "cuda_tile.maxf"(%arg2, %arg3) : (!f, !f) -> !f
        "cuda_tile.yield"(%14) : (!f) -> ()
      }) : (tile<2xf32>) -> !f
      "cuda_tile.loop"() ({
        "cuda_tile.if"(%6) ({
          "cuda_tile.break"() : () -> ()
        }, {
        }) : (tile<i1>) -> ()
        "cuda_tile.continue"() : () -> ()
      }) : () -> ()
      "cuda_tile.return"() : () -> ()
    }) {sym_name = "k"} : () -> ()
  }) : () -> ()
}) : () -> ()

// -----
cuda_tile.module @m {
  cuda_tile.global @g alignment = 8 : tile<1xi32>
  entry @k(%0: tile<ptr<i32>>, %1: tile<i32>) di_name = "k" optimization_hints = #cuda_tile.optimization_hints<sm_90 = {occupancy = 1, num_cta_in_cga = 2}> {
    %2 = constant <i32: 3, -4> : tile<2xi32>
    %3 = constant <f8e4m3fn: 56> : tile<f8e4m3fn>
    %4 = constant <f32: -inf> : tile<2xf32>
    %5 = assume div_by<4>, %1 : tile<i32>
    %6 = addi %5, %1 overflow nsw : tile<i32>
    %7 = divi %6, %1 signed rounding negative_inf : tile<i32>
    %8 = cmpi less_than %7, %1, unsigned : tile<i32> -> tile<i1>
    %9 = make_token : token
    %10, %11 = atomic_rmw_tko relaxed device %0, %1, %9 {mode = 3} : tile<ptr<i32>>, tile<i32>, token -> tile<i32>, token
    %12, %13 = load_ptr_tko weak %0, %1 : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %14 = print_tko "\u{e9}\n%d", %12, %13 : tile<i32>, token
    %15 = make_tensor_view %0, shape = [], strides = [] : tensor_view<xi32, strides=[]>
    %16 = get_global @g : tile<ptr<i32>>
    %20 = reduce %4 dim=0 identities=[-inf] : tile<2xf32> -> tile<f32> {
    ^bb0(%17: tile<f32>, %18: tile<f32>):
      %19 = maxf %17, %18 {rounding_mode = 0} : tile<f32>
      yield %19 : tile<f32>
    }
    cuda_tile.loop {
      if %8 {
        break
      }
      continue
    }
    return
  }
}
