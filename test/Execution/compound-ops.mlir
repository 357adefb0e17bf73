// The inputs are 1, 2, 3 and so on. The results were worked out by hand.
// RUN: reblock-run %s --entry=relayout | FileCheck %s
// RUN: reblock-run %s --entry=relayout --backend=gpu-emulator | FileCheck %s
// RUN: reblock-run %s --entry=softmax | FileCheck %s --check-prefix=SOFTMAX
// RUN: not reblock-run %s --entry=gather 2>&1 | FileCheck %s --check-prefix=GATHER

func.func @relayout(%x: tensor<2x3xi32>, %bytes: tensor<2x2xui8>, %tiles: tensor<2x1x2xi32>)
    -> (tensor<2x2x2xi32>, tensor<1x2x2xui8>, tensor<1x3xi32>) {
  // CHECK: [1 2]
  // CHECK-NEXT: [4 5]
  // CHECK: [3 9]
  // CHECK-NEXT: [6 9]
  %nine = arith.constant 9 : i32
  %e0 = tensor.empty() : tensor<2x2x2xi32>
  %0 = linalg.pack %x padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %e0 : tensor<2x3xi32> -> tensor<2x2x2xi32>

  // CHECK-NEXT: [1 3]
  // CHECK-NEXT: [2 4]
  %e1 = tensor.empty() : tensor<1x2x2xui8>
  %1 = linalg.pack %bytes inner_dims_pos = [0] inner_tiles = [2] into %e1 : tensor<2x2xui8> -> tensor<1x2x2xui8>

  // CHECK-NEXT: [1 2 3]
  %e2 = tensor.empty() : tensor<1x3xi32>
  %2 = linalg.unpack %tiles outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %e2 : tensor<2x1x2xi32> -> tensor<1x3xi32>
  return %0, %1, %2 : tensor<2x2x2xi32>, tensor<1x2x2xui8>, tensor<1x3xi32>
}

// 1 / (1 + e) and e / (1 + e).
// SOFTMAX: [0.26894{{[0-9]*}} 0.73105{{[0-9]*}} ]
func.func @softmax(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = linalg.softmax dimension(0) ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// GATHER: error: 'tensor.gather' op cannot be compiled: {{.*}} write it as a linalg.generic
func.func @gather(%x: tensor<4xf32>, %at: tensor<2x1xi64>) -> tensor<2xf32> {
  %y = tensor.gather %x[%at] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xi64>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
