// RUN: reblock-opt %s --reblock-lower-kernels='all-ops target=gpu' | FileCheck %s --implicit-check-not=reblock.

// Aligned buffers take 16-byte accesses, and small others one element for each thread.
// CHECK-LABEL: func.func @space_to_depth
// CHECK: scf.if
// CHECK: gpu.launch
// CHECK-NOT: scf.for
// CHECK: %[[VECTOR:.*]] = vector.load {{.*}} {alignment = 16 : i64} : memref<?xi32>, vector<4xi32>
// CHECK: vector.store %[[VECTOR]], {{.*}} {alignment = 16 : i64}
// CHECK: else
// CHECK: gpu.launch
// CHECK: vector.load {{.*}} {alignment = 4 : i64} : memref<?xi32>, vector<1xi32>
func.func @space_to_depth(%x: tensor<1x4x8x4xf32>) -> tensor<1x2x4x16xf32> {
  %y = reblock.space_to_depth %x block [2, 2] : tensor<1x4x8x4xf32> -> tensor<1x2x4x16xf32>
  return %y : tensor<1x2x4x16xf32>
}

// Rows of odd length go through shared memory, and keep aligned 16-byte accesses.
// CHECK-LABEL: func.func @odd_rows
// CHECK-COUNT-2: gpu.launch {{.*}} dynamic_shared_memory_size
// CHECK: vector.load {{.*}} {alignment = 16 : i64} : memref<?xi8>, vector<16xi8>
// CHECK: vector.store {{.*}} #gpu.address_space<workgroup>>
// CHECK: gpu.barrier
// CHECK: vector.store {{.*}} {alignment = 16 : i64} : memref<?xi8>, vector<16xi8>
func.func @odd_rows(%x: tensor<99x201xi8>) -> tensor<101x203xi8> {
  %y = reblock.pad %x low [1, 1] high [1, 1] : tensor<99x201xi8> -> tensor<101x203xi8>
  return %y : tensor<101x203xi8>
}
