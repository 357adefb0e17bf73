// RUN: reblock-opt %s --convert-reblock-to-linalg | FileCheck %s
// RUN: reblock-opt %s --convert-reblock-to-linalg=checks=false | not grep cf.assert
// RUN: reblock-opt %s --convert-reblock-to-linalg \
// RUN:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --expand-strided-metadata \
// RUN:   | not grep 'linalg\.[gt]'

// CHECK-LABEL: @space_to_batch
// CHECK: tensor.pad %arg0 low[0, 1, 0] high[0, 2, 0]
// CHECK: tensor.expand_shape {{.*}} into tensor<3x4x2x7xf32>
// CHECK: linalg.transpose {{.*}} permutation = [2, 0, 1, 3]
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: return
func.func @space_to_batch(%x: tensor<3x5x7xf32>) -> tensor<6x4x7xf32> {
  %y = reblock.space_to_batch %x block [2] low [1] high [2] : tensor<3x5x7xf32> -> tensor<6x4x7xf32>
  return %y : tensor<6x4x7xf32>
}

// CHECK-LABEL: @batch_to_space
// CHECK: cf.assert {{.*}}linalg.mlir:{{.*}}expected crops 1 and 2 of dimension 1 to fit in its size <dynamic>
// CHECK-NOT: linalg.generic
// CHECK: tensor.extract_slice %{{.*}}[0, 1]
func.func @batch_to_space(%x: tensor<6x?xui8>) -> tensor<3x?xui8> {
  %y = reblock.batch_to_space %x block [2] low [1] high [2] : tensor<6x?xui8> -> tensor<3x?xui8>
  return %y : tensor<3x?xui8>
}

// CHECK-LABEL: @run_time_block
// CHECK-NOT: tensor.expand_shape
// CHECK: linalg.generic
// CHECK: tensor.extract %arg0
func.func @run_time_block(%x: tensor<1x?x2xf32>, %b: index) -> tensor<1x?x?xf32> {
  %y = reblock.space_to_depth %x block [%b] : tensor<1x?x2xf32> -> tensor<1x?x?xf32>
  return %y : tensor<1x?x?xf32>
}

// CHECK-LABEL: @sums_are_gathers_in_f32
// CHECK: iterator_types = ["parallel", "parallel", "parallel"]
// CHECK: scf.for
// CHECK: arith.extf
// CHECK: arith.truncf
func.func @sums_are_gathers_in_f32(%x: tensor<1x3x2xf16>) -> tensor<1x4x1xf16> {
  %y = reblock.accumulate_patches %x sizes [4] window [2] valid : tensor<1x3x2xf16> -> tensor<1x4x1xf16>
  return %y : tensor<1x4x1xf16>
}

// CHECK-LABEL: @quantized(%arg0: tensor<2xi8>) -> tensor<3xi8>
// CHECK: arith.constant -5 : i8
func.func @quantized(%x: tensor<2x!quant.uniform<i8:f32, 0.5:-5>>) -> tensor<3x!quant.uniform<i8:f32, 0.5:-5>> {
  %y = reblock.pad %x low [1] high [0] : tensor<2x!quant.uniform<i8:f32, 0.5:-5>> -> tensor<3x!quant.uniform<i8:f32, 0.5:-5>>
  return %y : tensor<3x!quant.uniform<i8:f32, 0.5:-5>>
}
