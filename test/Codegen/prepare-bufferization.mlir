// RUN: reblock-opt %s --reblock-prepare-bufferization | FileCheck %s

// The odd elements keep their initial values.
// CHECK-LABEL: func.func @partial_write
// CHECK: %[[COPY:.*]] = bufferization.alloc_tensor() copy(%arg1)
// CHECK: linalg.generic {{.*}} outs(%[[COPY]] :
func.func @partial_write(%x: tensor<2xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2xf32>) outs(%init : tensor<4xf32>) {
  ^bb0(%element: f32, %unused: f32):
    linalg.yield %element : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @loop
// CHECK: %[[INITIAL:.*]] = bufferization.to_buffer %arg0 :
// CHECK: scf.for {{.*}} iter_args(%[[STATE:.*]] = %[[INITIAL]]) -> (memref<4xf32>)
// CHECK: bufferization.to_tensor %[[STATE]] restrict writable
func.func @loop(%x: tensor<4xf32>, %count: index, %value: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %count step %c1 iter_args(%state = %x) -> tensor<4xf32> {
    %next = tensor.insert %value into %state[%i] : tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}
