// The inputs are 1, 2, 3 and so on. The results were worked out by hand.
// RUN: reblock-run %s --entry=exact | FileCheck %s
// RUN: reblock-run %s --entry=exact --backend=gpu-emulator | FileCheck %s
// RUN: reblock-compile %s --entry=exact --target=amdgcn -o %t.s
// RUN: reblock-run %s --entry=classes | FileCheck %s --check-prefix=CLASSES
// RUN: reblock-run %s --entry=near_zero | FileCheck %s --check-prefix=ZERO

func.func @exact(%x: tensor<4xf32>, %n: tensor<4xi64>)
    -> (tensor<4xf32>, tensor<4xi64>, tensor<4xf32>, tensor<4xi64>, tensor<4xui32>) {
  // CHECK: [ 1. 4. 27. 256.]
  %0 = math.fpowi %x, %n : tensor<4xf32>, tensor<4xi64>
  // CHECK-NEXT: [ 1 4 27 256]
  %1 = math.ipowi %n, %n : tensor<4xi64>
  // CHECK-NEXT: [2. 2. 3. 3.]
  %two = arith.constant dense<2.0> : tensor<4xf32>
  %three = arith.constant dense<3.0> : tensor<4xf32>
  %2 = math.clampf %x to [%two, %three] : tensor<4xf32>
  // CHECK-NEXT: [63 62 62 61]
  %3 = math.ctlz %n : tensor<4xi64>
  // CHECK-NEXT: [1065353216 1073741824 1077936128 1082130432]
  %4 = tensor.bitcast %x : tensor<4xf32> to tensor<4xui32>
  return %0, %1, %2, %3, %4 : tensor<4xf32>, tensor<4xi64>, tensor<4xf32>, tensor<4xi64>, tensor<4xui32>
}

// The products are a subnormal, the least normal number, infinity and NaN.
func.func @classes(%x: tensor<4xf16>) -> (tensor<4xi1>, tensor<4xi1>) {
  %scale = arith.constant dense<[0x03FF, 0x0200, -30000.0, 0x7E00]> : tensor<4xf16>
  %y = arith.mulf %x, %scale : tensor<4xf16>
  // CLASSES: [False False True False]
  %0 = math.isinf %y : tensor<4xf16>
  // CLASSES-NEXT: [False True False False]
  %1 = math.isnormal %y : tensor<4xf16>
  return %0, %1 : tensor<4xi1>, tensor<4xi1>
}

// In f32, expm1 and sin of these are the numbers themselves, and cos is 1.
func.func @near_zero(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %scale = arith.constant dense<1.0e-20> : tensor<2xf32>
  %y = arith.mulf %x, %scale : tensor<2xf32>
  // ZERO: [1.e-20 2.e-20]
  %0 = math.expm1 %y : tensor<2xf32>
  // ZERO-NEXT: [1.e-20 2.e-20]
  // ZERO-NEXT: [1. 1.]
  %1, %2 = math.sincos %y : tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
