// RUN: reblock-opt %s --transform-interpreter | FileCheck %s --implicit-check-not='= reblock.'

// CHECK-LABEL: @round_trip
// CHECK: cf.assert {{.*}}multiple of block size 2
// CHECK-NEXT: return %arg0
func.func @round_trip(%x: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %0 = reblock.space_to_depth %x block [2] : tensor<1x?x1xf32> -> tensor<1x?x2xf32>
  %1 = reblock.depth_to_space %0 block [2] : tensor<1x?x2xf32> -> tensor<1x?x1xf32>
  return %1 : tensor<1x?x1xf32>
}

// CHECK-LABEL: @constant
// CHECK-NEXT: dense<[2, 1, 2]>
func.func @constant() -> tensor<3xi32> {
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  %y = reblock.pad %x low [1] high [0] mode wrap : tensor<2xi32> -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @dilation
// CHECK: linalg.conv_1d_nwc_wcf {dilations = dense<3>
func.func @dilation(%x: tensor<1x12x2xf32>, %filter: tensor<3x2x2xf32>) -> tensor<1x6x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x2x2xf32>
  %0 = reblock.space_to_batch %x block [3] low [0] high [0] : tensor<1x12x2xf32> -> tensor<3x4x2xf32>
  %1 = linalg.conv_1d_nwc_wcf ins(%0, %filter : tensor<3x4x2xf32>, tensor<3x2x2xf32>)
      outs(%zeros : tensor<3x2x2xf32>) -> tensor<3x2x2xf32>
  %2 = reblock.batch_to_space %1 block [3] low [0] high [0] : tensor<3x2x2xf32> -> tensor<1x6x2xf32>
  return %2 : tensor<1x6x2xf32>
}

// CHECK-LABEL: @lowered
// CHECK-NOT: cf.assert
// CHECK: tensor.pad
func.func @lowered(%x: tensor<4xf32>, %low: index) -> tensor<?xf32> {
  %y = reblock.pad %x low [%low] high [0] : tensor<4xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: transform.named_sequence
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.reblock.fold_dilation
    } : !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.reblock.simplify_chains
      transform.apply_patterns.reblock.fold_constants {max_elements = 16}
    } : !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.reblock.to_linalg {checks = false}
    } : !transform.any_op
    transform.yield
  }
}
