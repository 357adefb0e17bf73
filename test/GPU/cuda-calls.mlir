// RUN: reblock-opt %s --reblock-to-nvvm=entry=main --reblock-cuda-calls \
// RUN:   | FileCheck %s --implicit-check-not=gpu.launch --implicit-check-not=gpu.binary --implicit-check-not='memref.alloc('

// The sum is read four times, so it goes through a temporary on the device.
// CHECK-LABEL: func.func private @kernel.body
// CHECK: call @reblockCudaAllocate
// CHECK: call @reblockCudaLaunch
// CHECK: call @reblockCudaFree
// CHECK: llvm.mlir.global private @reblock_image
func.func @main(%x: tensor<1x8x4xf32>) -> tensor<1x8x4xf32> {
  %sum = reblock.accumulate_patches %x sizes [8] window [4] same : tensor<1x8x4xf32> -> tensor<1x8x1xf32>
  %y = reblock.extract_patches %sum window [4] same : tensor<1x8x1xf32> -> tensor<1x8x4xf32>
  return %y : tensor<1x8x4xf32>
}
