// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels=target=gpu | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels --mlir-print-debuginfo \
// RUN:   | not grep -E 'unknown|omp_|= reblock\.'

// The host's ops stay, dead ones too, unless they fuse with ours.
// CHECK-LABEL: @host_ops(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>, %arg2: memref<8xf32>) -> (tensor<10xf32>, tensor<8xf32>)
// CHECK: linalg.fill
// CHECK: linalg.exp
// CHECK: linalg.negf
// CHECK-NOT: linalg.abs
// CPU: call @reblock_kernel
// GPU: gpu.launch
// CHECK-NOT: dealloc
// CHECK: return
func.func @host_ops(%x: tensor<8xf32>, %y: tensor<8xf32>, %buffer: memref<8xf32>) -> (tensor<10xf32>, tensor<8xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%buffer : memref<8xf32>)
  %init = tensor.empty() : tensor<8xf32>
  %dead = linalg.exp ins(%y : tensor<8xf32>) outs(%init : tensor<8xf32>) -> tensor<8xf32>
  %own = linalg.negf ins(%y : tensor<8xf32>) outs(%init : tensor<8xf32>) -> tensor<8xf32>
  %fused = linalg.abs ins(%x : tensor<8xf32>) outs(%init : tensor<8xf32>) -> tensor<8xf32>
  %padded = reblock.pad %fused low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  return %padded, %own : tensor<10xf32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: @deallocation
// CPU: call @reblock_kernel
// GPU: gpu.launch
// CHECK: memref.dealloc %arg0
// CHECK: linalg.abs
func.func @deallocation(%buffer: memref<8xf32>) -> tensor<10xf32> {
  %x = bufferization.to_tensor %buffer restrict : memref<8xf32> to tensor<8xf32>
  %padded = reblock.pad %x low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  memref.dealloc %buffer : memref<8xf32>
  %init = tensor.empty() : tensor<10xf32>
  %y = linalg.abs ins(%padded : tensor<10xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  return %y : tensor<10xf32>
}

// -----

// CHECK-LABEL: @memory_space
// CHECK: bufferization.to_buffer {{.*}} to memref<8xf32, 1>
// CHECK: memref.alloc() {{.*}} : memref<10xf32, 1>
func.func @memory_space(%buffer: memref<8xf32, 1>) -> tensor<10xf32> {
  %x = bufferization.to_tensor %buffer restrict : memref<8xf32, 1> to tensor<8xf32>
  %y = reblock.pad %x low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  return %y : tensor<10xf32>
}

// -----

// The kernel writes into the slice, and copies nothing else of the cache.
// CHECK-LABEL: @in_place
// CHECK-NOT: memref.alloc
// CHECK: %[[CACHE:.*]] = bufferization.to_buffer %arg1 : tensor<1000xf32>
// CHECK: memref.subview %[[CACHE]]
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @in_place(%x: tensor<8xf32>, %cache: tensor<1000xf32>, %offset: index) -> tensor<1000xf32> {
  %padded = reblock.pad %x low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  %y = tensor.insert_slice %padded into %cache[%offset] [10] [1] : tensor<10xf32> into tensor<1000xf32>
  return %y : tensor<1000xf32>
}

// -----

// CHECK-LABEL: @checked
// CHECK: cf.assert {{.*}}multiple of block size 2
func.func @checked(%x: tensor<1x?x1xf32>) -> tensor<1x?x2xf32> {
  %y = reblock.space_to_depth %x block [2] : tensor<1x?x1xf32> -> tensor<1x?x2xf32>
  return %y : tensor<1x?x2xf32>
}

// -----

!q = !quant.uniform<i8:f32, 0.5:3>

// CHECK-LABEL: @quantized(%arg0: tensor<8x!quant.uniform<i8:f32, 5.000000e-01:3>>)
// CHECK: quant.scast %arg0
// CHECK: %[[RESULT:.*]] = quant.scast
// CHECK-NEXT: return %[[RESULT]]
func.func @quantized(%x: tensor<8x!q>) -> tensor<10x!q> {
  %y = reblock.pad %x low [1] high [1] : tensor<8x!q> -> tensor<10x!q>
  return %y : tensor<10x!q>
}

// -----

// CHECK-LABEL: module @inner
// CPU: func.func private @reblock_kernel
module @outer {
  module @inner {
    func.func @nested(%x: tensor<8xf32>) -> tensor<10xf32> {
      %y = reblock.pad %x low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
      return %y : tensor<10xf32>
    }
  }
}
