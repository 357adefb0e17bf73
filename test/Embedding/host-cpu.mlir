// A host's own pipeline lowers the kernels, with or without OpenMP.
// DEFINE: %{threads} =
// DEFINE: %{libraries} = %llvm_libraries/libmlir_runner_utils.so,%llvm_libraries/libmlir_c_runner_utils.so
// DEFINE: %{run} = reblock-opt %s --reblock-lower-kernels \
// DEFINE:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries --convert-bufferization-to-memref \
// DEFINE:     --convert-linalg-to-loops --convert-vector-to-scf --expand-strided-metadata --lower-affine \
// DEFINE:     --convert-vector-to-llvm %{threads} --finalize-memref-to-llvm --convert-scf-to-cf --convert-to-llvm \
// DEFINE:     --reconcile-unrealized-casts \
// DEFINE:   | mlir-runner --entry-point-result=void --shared-libs=%{libraries} | FileCheck %s
// RUN: %{run}
// RUN: reblock-opt %s --reblock-lower-kernels --one-shot-bufferize=bufferize-function-boundaries | not grep memref.copy
// REDEFINE: %{threads} = --convert-scf-to-openmp
// REDEFINE: %{libraries} = %llvm_libraries/libmlir_runner_utils.so,%llvm_libraries/libmlir_c_runner_utils.so,%llvm_libraries/libomp.so
// RUN: %{run}

func.func private @printMemrefI32(tensor<*xi32>)

func.func @print(%x: tensor<?x?xi32>) {
  %unranked = tensor.cast %x : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}

func.func @reflect(%x: tensor<2x3xi32>) -> tensor<?x?xi32> {
  %y = reblock.pad %x low [0, 1] high [0, 0] mode reflect : tensor<2x3xi32> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

func.func @main() {
  // An argument may be compact or strided.
  // CHECK: [2, 1, 2, 3]
  // CHECK-NEXT: [5, 4, 5, 6]
  // CHECK: [4, 2, 4, 6]
  // CHECK-NEXT: [10, 8, 10, 12]
  %compact = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %whole = arith.constant dense<[[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]]> : tensor<2x6xi32>
  %strided = tensor.extract_slice %whole[0, 1] [2, 3] [1, 2] : tensor<2x6xi32> to tensor<2x3xi32>
  %first = call @reflect(%compact) : (tensor<2x3xi32>) -> tensor<?x?xi32>
  call @print(%first) : (tensor<?x?xi32>) -> ()
  %second = call @reflect(%strided) : (tensor<2x3xi32>) -> tensor<?x?xi32>
  call @print(%second) : (tensor<?x?xi32>) -> ()

  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %buffer = memref.alloc() : memref<1000x1000xi32>
  linalg.fill ins(%seven : i32) outs(%buffer : memref<1000x1000xi32>)
  memref.store %one, %buffer[%c0, %c0] : memref<1000x1000xi32>
  %x = bufferization.to_tensor %buffer restrict : memref<1000x1000xi32> to tensor<1000x1000xi32>
  %padded = reblock.pad %x low [0, 0] high [1, 1] mode wrap : tensor<1000x1000xi32> -> tensor<1001x1001xi32>

  // The slice must not read the buffer after this.
  linalg.fill ins(%one : i32) outs(%buffer : memref<1000x1000xi32>)
  memref.dealloc %buffer : memref<1000x1000xi32>

  // CHECK: [7, 7, 7]
  // CHECK-NEXT: [7, 7, 1]
  %corner = tensor.extract_slice %padded[999, 998] [2, 3] [1, 1] : tensor<1001x1001xi32> to tensor<2x3xi32>
  %dynamic = tensor.cast %corner : tensor<2x3xi32> to tensor<?x?xi32>
  call @print(%dynamic) : (tensor<?x?xi32>) -> ()
  return
}
