// The inputs count from 1.
// RUN: reblock-run %s --entry=compute | FileCheck %s
// RUN: %if x86 %{ reblock-run %s --entry=compute --cpu=x86-64 | FileCheck %s %}
// RUN: reblock-run %s --entry=window | FileCheck %s --check-prefix=WINDOW
// RUN: reblock-run %s --entry=softmax | FileCheck %s --check-prefix=SOFTMAX
// RUN: reblock-run %s --entry=pool %if x86 %{ --cpu=x86-64 %} | FileCheck %s --check-prefix=POOL
// RUN: not reblock-run %s --entry=eight_bits 2>&1 | FileCheck %s --check-prefix=EIGHT

// The results are bits, worked out by hand.
func.func @compute(%x: tensor<3xbf16>, %wide: tensor<3xf64>, %bits: tensor<3xi16>)
    -> (tensor<3xi16>, tensor<3xi16>, tensor<3xi16>, tensor<3xi16>) {
  // 2.71875, 7.375 and 20.125.
  // CHECK: [16430 16620 16801]
  %exp = math.exp %x : tensor<3xbf16>
  %0 = arith.bitcast %exp : tensor<3xbf16> to tensor<3xi16>

  // 0.84375, 0.99609375 and 1. LLVM has no intrinsic for this.
  // CHECK-NEXT: [16216 16255 16256]
  %erf = math.erf %x : tensor<3xbf16>
  %1 = arith.bitcast %erf : tensor<3xbf16> to tensor<3xi16>

  // Just above, just below and on a tie. All three are ties in f32.
  // CHECK-NEXT: [16257 16385 16448]
  %nudge = arith.constant dense<[0.003906250001, 0.023437499999, 0.0078125]> : tensor<3xf64>
  %sum = arith.addf %wide, %nudge : tensor<3xf64>
  %rounded = arith.truncf %sum : tensor<3xf64> to tensor<3xbf16>
  %2 = arith.bitcast %rounded : tensor<3xbf16> to tensor<3xi16>

  // Subnormals pass through a select.
  // CHECK-NEXT: [ 1 16384 3]
  %tiny = arith.bitcast %bits : tensor<3xi16> to tensor<3xbf16>
  %isOdd = arith.trunci %bits : tensor<3xi16> to tensor<3xi1>
  %chosen = arith.select %isOdd, %tiny, %x : tensor<3xi1>, tensor<3xbf16>
  %3 = arith.bitcast %chosen : tensor<3xbf16> to tensor<3xi16>
  return %0, %1, %2, %3 : tensor<3xi16>, tensor<3xi16>, tensor<3xi16>, tensor<3xi16>
}

// These are NumPy's sums, rounded once. Rounding each column's sum would change four of them.
// WINDOW: 7360 15064 23120 31520 40288 49408 58848 51488 43776 35712 27312 18560
func.func @window(%x: tensor<1x7x7x49xf16>) -> tensor<13x13xi32> {
  %sums = reblock.accumulate_patches %x sizes [13, 13] window [7, 7] valid : tensor<1x7x7x49xf16> -> tensor<1x13x13x1xf16>
  %image = tensor.collapse_shape %sums [[0, 1], [2, 3]] : tensor<1x13x13x1xf16> into tensor<13x13xf16>
  %numbers = arith.fptosi %image : tensor<13x13xf16> to tensor<13x13xi32>
  return %numbers : tensor<13x13xi32>
}

// EIGHT: error: 'arith.addf' op cannot be compiled: elements of type 'f8E5M2' can only be moved
func.func @eight_bits(%x: tensor<3xf8E5M2>) -> tensor<3xf8E5M2> {
  %y = arith.addf %x, %x : tensor<3xf8E5M2>
  return %y : tensor<3xf8E5M2>
}

// An f16 sum of ones would stop at 2048.
// SOFTMAX: [0.0002441 0.0002441 0.0002441 ... 0.0002441 0.0002441 0.0002441]
func.func @softmax() -> tensor<4096xf16> {
  %x = arith.constant dense<0.0> : tensor<4096xf16>
  %y = linalg.softmax dimension(0) ins(%x : tensor<4096xf16>) outs(%x : tensor<4096xf16>) -> tensor<4096xf16>
  return %y : tensor<4096xf16>
}

// LLVM narrows the maximum through a function that older systems lack.
// POOL: [25. 26. 27.]
func.func @pool(%x: tensor<1x3x3x3xbf16>) -> tensor<1x1x1x3xf32> {
  %y = "tf.MaxPool"(%x) {ksize = [1, 5, 5, 1], strides = [1, 3, 3, 1], padding = "SAME"} : (tensor<1x3x3x3xbf16>) -> tensor<1x1x1x3xbf16>
  %wide = arith.extf %y : tensor<1x1x1x3xbf16> to tensor<1x1x1x3xf32>
  return %wide : tensor<1x1x1x3xf32>
}
