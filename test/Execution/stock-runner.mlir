// RUN: reblock-opt %s --reblock-to-llvm -o %t.mlir
// RUN: mlir-translate --mlir-to-llvmir %t.mlir | grep 'define void @main'
// RUN: mlir-runner %t.mlir --entry-point-result=void \
// RUN:   --shared-libs=%llvm_libraries/libmlir_runner_utils.so,%llvm_libraries/libomp.so | FileCheck %s

// CHECK: sizes = [2, 3]
// CHECK-NEXT: [0, 2, 4]
// CHECK-NEXT: [1, 3, 5]

func.func private @printMemrefF32(tensor<*xf32>)

func.func @blocks(%x: tensor<1x?xf32>) -> tensor<2x?xf32> {
  %y = reblock.space_to_batch %x block [2] low [1] high [0] : tensor<1x?xf32> -> tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}

func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0, 4.0, 5.0]]> : tensor<1x5xf32>
  %any = tensor.cast %x : tensor<1x5xf32> to tensor<1x?xf32>
  %y = call @blocks(%any) : (tensor<1x?xf32>) -> tensor<2x?xf32>
  %unranked = tensor.cast %y : tensor<2x?xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
