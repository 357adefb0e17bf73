// RUN: reblock-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=tensor

// The result is a new buffer, even where the op moves nothing.
// CHECK-LABEL: @no_alias
// CHECK: %[[RESULT:.*]] = memref.alloc() {{.*}} : memref<4xf32>
// CHECK: memref.load %arg0
// CHECK: memref.store %arg1, %[[RESULT]]
func.func @no_alias(%x: tensor<4xf32>, %value: f32, %index: index) -> tensor<4xf32> {
  %0 = reblock.pad %x low [0] high [0] : tensor<4xf32> -> tensor<4xf32>
  %1 = tensor.insert %value into %0[%index] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// The op reads its source, so an earlier update of that goes to a copy.
// CHECK-LABEL: @read_after_write
// CHECK: memref.copy %arg0, %[[COPY:.*]] :
// CHECK: memref.store %arg1, %[[COPY]]
// CHECK: cf.assert
// CHECK: memref.load %arg0
func.func @read_after_write(%x: tensor<4xf32>, %value: f32, %index: index) -> (tensor<4xf32>, tensor<?xf32>) {
  %0 = tensor.insert %value into %x[%index] : tensor<4xf32>
  %1 = reblock.pad %x low [%index] high [0] mode reflect : tensor<4xf32> -> tensor<?xf32>
  return %0, %1 : tensor<4xf32>, tensor<?xf32>
}
