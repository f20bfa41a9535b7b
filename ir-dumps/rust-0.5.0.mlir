cuda_tile.module @samples {
  entry @row_sums_entry(%0: tile<ptr<f32>>, %1: tile<i32>, %2: tile<i32>, %3: tile<i32>, %4: tile<i32>, %5: tile<ptr<f32>>, %6: tile<i32>, %7: tile<i32>, %8: tile<i32>, %9: tile<i32>, %10: tile<i32>) di_name = "row_sums" {
    %11 = assume bounded<0, ?>, %1 : tile<i32>
    %12 = make_token : token
    %13 = make_tensor_view %0, shape = [%11], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
    %14 = assume bounded<0, ?>, %6 : tile<i32>
    %15 = assume bounded<0, ?>, %7 : tile<i32>
    %16 = assume bounded<0, ?>, %8 : tile<i32>
    %17 = make_token : token
    %18 = make_tensor_view %5, shape = [%14, %15], strides = [%16, 1] : tile<i32> -> tensor_view<?x?xf32, strides=[?,1]>
    %19, %20, %21 = get_tile_block_id : tile<i32>
    %22 = assume bounded<0, ?>, %19 : tile<i32>
    %23 = assume bounded<0, ?>, %20 : tile<i32>
    %24 = assume bounded<0, ?>, %21 : tile<i32>
    %25 = constant <i32: 1> : tile<i32>
    %26 = constant <i32: 64> : tile<i32>
    %27 = constant <i32: -1> : tile<i32>
    %28 = constant <i32: -1> : tile<i32>
    %29 = constant <i32: -1> : tile<i32>
    %30 = constant <i32: -1> : tile<i32>
    %31 = make_partition_view %18 : partition_view<tile=(1x64), padding_value = zero, tensor_view<?x?xf32, strides=[?,1]>>
    %32 = constant <f32: 0.0> : tile<f32>
    %33 = constant <i32: 1> : tile<i32>
    %34 = constant <i32: 64> : tile<i32>
    %35 = constant <i32: 1> : tile<i32>
    %36 = constant <i32: 1> : tile<i32>
    %37 = constant <i32: 1> : tile<i32>
    %38 = reshape %32 : tile<f32> -> tile<1x1xf32>
    %39 = constant <i32: 1> : tile<i32>
    %40 = constant <i32: 1> : tile<i32>
    %41 = constant <i32: 1> : tile<i32>
    %42 = constant <i32: 64> : tile<i32>
    %43 = broadcast %38 : tile<1x1xf32> -> tile<1x64xf32>
    %44 = constant <i32: 0> : tile<i32>
    %45 = constant <i32: 1> : tile<i32>
    %51 = constant <i32: 64> : tile<i32>
    %52 = constant <i32: 1> : tile<i32>
    %53 = subi %10, %52 : tile<i32>
    %54 = divi %15, %51 signed : tile<i32>
    %55 = remi %15, %51 signed : tile<i32>
    %56 = constant <i32: 1> : tile<i32>
    %57 = mini %55, %56 signed : tile<i32>
    %58 = addi %54, %57 : tile<i32>
    %59 = cmpi less_than %53, %58, signed : tile<i32> -> tile<i1>
    %60 = constant <i32: 0> : tile<i32>
    %61 = cmpi greater_than_or_equal %44, %60, signed : tile<i32> -> tile<i1>
    %62 = andi %61, %59 : tile<i1>
    %63 = cmpi less_than_or_equal %10, %44, signed : tile<i32> -> tile<i1>
    %64 = ori %63, %62 : tile<i1>
    assert %64, "partition access out of bounds: dim 1, block index >= ceil(?/64) or index < 0" : tile<i1>
    %68 = for %46 in (%44 to %10, step %45) : tile<i32> iter_values(%47 = %43) -> (tile<1x64xf32>) {
      %48 = assume bounded<0, ?>, %46 : tile<i32>
      %49 = constant <i32: 1> : tile<i32>
      %50 = constant <i32: 64> : tile<i32>
      %65, %66 = load_view_tko weak %31[%22, %48] token = %17 : partition_view<tile=(1x64), padding_value = zero, tensor_view<?x?xf32, strides=[?,1]>>, tile<i32> -> tile<1x64xf32>, token
      %67 = addf %47, %65 : tile<1x64xf32>
      continue %67 : tile<1x64xf32>
    }
    %72 = reduce %68 dim=1 identities=[0] : tile<1x64xf32> -> tile<1xf32> {
    ^bb0(%69: tile<f32>, %70: tile<f32>):
      %71 = addf %69, %70 : tile<f32>
      yield %71 : tile<f32>
    }
    %73 = constant <i32: 1> : tile<i32>
    %74 = constant <i32: 1> : tile<i32>
    %75, %76, %77 = get_tile_block_id : tile<i32>
    %78 = assume bounded<0, ?>, %75 : tile<i32>
    %79 = assume bounded<0, ?>, %76 : tile<i32>
    %80 = assume bounded<0, ?>, %77 : tile<i32>
    %81 = constant <i32: 1> : tile<i32>
    %82 = make_partition_view %13 : partition_view<tile=(1), tensor_view<?xf32, strides=[1]>>
    %83 = store_view_tko weak %72, %82[%78] token = %12 : tile<1xf32>, partition_view<tile=(1), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
    return
  }
}
