// RUN: reblock-opt %s --reblock-lower-kernels='all-ops explain=fused' -o /dev/null | FileCheck %s --implicit-check-not='mod('

// One kernel would divide by the run-time sizes for each element.
// CHECK: kernel 0: tensor<?x64xf32>
// CHECK: kernel 1: tensor<?x?xf32>
func.func @dynamic_reshape(%x: tensor<?x?x?xf32>, %init: tensor<?x?x?xf32>, %rows: index) -> tensor<?x?xf32> {
  %transposed = linalg.transpose ins(%x : tensor<?x?x?xf32>) outs(%init : tensor<?x?x?xf32>) permutation = [2, 1, 0]
  %flat = tensor.collapse_shape %transposed [[0, 1, 2]] : tensor<?x?x?xf32> into tensor<?xf32>
  %reshaped = tensor.expand_shape %flat [[0, 1]] output_shape [%rows, 64] : tensor<?xf32> into tensor<?x64xf32>
  %y = reblock.pad %reshaped low [1, 1] high [1, 1] : tensor<?x64xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
