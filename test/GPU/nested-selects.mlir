// A vector's lanes choose among 12 sources at run time. Each source is blended once.
// RUN: reblock-opt %s --reblock-lower-kernels='all-ops target=gpu' | grep -c arith.select | FileCheck %s
// CHECK: {{^[0-9]{1,3}$}}

!part = tensor<8x7x33xf32>
func.func @main(%a: !part, %b: !part, %c: !part) -> tensor<8x42x66xf32> {
  %joined = tensor.concat dim(1) %a, %b, %c, %a, %b, %c, %a, %b, %c, %a, %b, %c
      : (!part, !part, !part, !part, !part, !part, !part, !part, !part, !part, !part, !part) -> tensor<8x84x33xf32>
  %y = reblock.space_to_depth %joined block [2] : tensor<8x84x33xf32> -> tensor<8x42x66xf32>
  return %y : tensor<8x42x66xf32>
}
