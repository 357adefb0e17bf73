// RUN: reblock-opt %s --reblock-decompose | FileCheck %s

// CHECK-LABEL: func.func @pack
// CHECK: %[[PADDED:.*]] = tensor.pad %arg0 low[0, 0] high[1, 0]
// CHECK: %[[EXPANDED:.*]] = tensor.expand_shape %[[PADDED]] {{.*}} into tensor<2x4x6xf32>
// CHECK: linalg.transpose ins(%[[EXPANDED]] : {{.*}} permutation = [0, 2, 1]
func.func @pack(%x: tensor<7x6xf32>, %fill: f32) -> tensor<2x6x4xf32> {
  %empty = tensor.empty() : tensor<2x6x4xf32>
  %y = linalg.pack %x padding_value(%fill : f32) inner_dims_pos = [0] inner_tiles = [4] into %empty : tensor<7x6xf32> -> tensor<2x6x4xf32>
  return %y : tensor<2x6x4xf32>
}

// CHECK-LABEL: func.func @pack_by_value
// CHECK: %[[PADDED:.*]] = tensor.pad %arg0
// CHECK: tensor.reshape %[[PADDED]]
// CHECK-NOT: linalg.pack
func.func @pack_by_value(%x: tensor<7xf32>, %fill: f32, %tile: index, %init: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.pack %x padding_value(%fill : f32) inner_dims_pos = [0] inner_tiles = [%tile] into %init : tensor<7xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @elementwise
// CHECK: linalg.generic
// CHECK: arith.addf %{{.*}}, %{{.*}} : f32
func.func @elementwise(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.addf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func @select
// CHECK: scf.if %arg0 -> (tensor<?xf32>)
func.func @select(%condition: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.select %condition, %a, %b : tensor<?xf32>
  return %y : tensor<?xf32>
}
