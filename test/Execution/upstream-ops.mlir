// Ops that are in no kernel go through upstream's lowering.
// RUN: reblock-run %s | FileCheck %s
// RUN: reblock-run %s --threads=1 | FileCheck %s
// RUN: reblock-run %s --backend=gpu-emulator | FileCheck %s

// CHECK: [ 7. 10.]
// CHECK-NEXT: [15. 22.]
// CHECK-NEXT: [ 1. 7. 10. 4.]
// CHECK-NEXT: [0 1 1]
func.func private @square(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %y = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @main(%x: tensor<2x2xf32>, %row: tensor<4xf32>, %n: tensor<3xi32>) -> (tensor<2x2xf32>, tensor<4xf32>, tensor<3xi32>) {
  %0 = call @square(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %first = tensor.extract_slice %0[0, 0] [1, 2] [1, 1] : tensor<2x2xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %first into %row[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %twos = arith.constant dense<2> : tensor<3xi32>
  %2 = arith.divsi %n, %twos : tensor<3xi32>
  return %0, %1, %2 : tensor<2x2xf32>, tensor<4xf32>, tensor<3xi32>
}
