// The input counts from 1. The results were worked out by hand.
// RUN: reblock-run %s | FileCheck %s
// A GPU rejects sizes that are not scalar arithmetic.
// RUN: reblock-run %s --backend=gpu-emulator | FileCheck %s

!s = tensor<i32>
!v = tensor<2xi32>

func.func @main(%static: tensor<2x3xi32>) -> (tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*xi32>) {
  %x = tensor.cast %static : tensor<2x3xi32> to tensor<?x?xi32>
  %zero = "tf.Const"() {value = dense<0> : !s} : () -> !s
  %four = "tf.Const"() {value = dense<4> : !s} : () -> !s
  %shape = "tf.Shape"(%x) : (tensor<?x?xi32>) -> !v
  %rows, %columns = "tf.Unpack"(%shape) {axis = 0} : (!v) -> (!s, !s)

  // Low is max(rows - columns, 0) and |rows - columns|; high is 0 and -columns mod 4.
  // CHECK: [0 1 2 3 0]
  // CHECK-NEXT: [0 4 5 6 0]]
  %less = "tf.Sub"(%rows, %columns) : (!s, !s) -> !s
  %none = "tf.Relu"(%less) : (!s) -> !s
  %gap = "tf.Abs"(%less) : (!s) -> !s
  %minus = "tf.Neg"(%columns) : (!s) -> !s
  %rest = "tf.FloorMod"(%minus, %four) : (!s, !s) -> !s
  %low = "tf.Pack"(%none, %gap) : (!s, !s) -> !v
  %high = "tf.Pack"(%zero, %rest) : (!s, !s) -> !v
  %sides = "tf.Pack"(%low, %high) : (!v, !v) -> tensor<2x2xi32>
  %swap = "tf.Const"() {value = dense<[1, 0]> : !v} : () -> !v
  %paddings = "tf.Transpose"(%sides, %swap) : (tensor<2x2xi32>, !v) -> tensor<2x2xi32>
  %0 = "tf.Pad"(%x, %paddings) : (tensor<?x?xi32>, tensor<2x2xi32>) -> tensor<*xi32>

  // The second shape is [2, 5].
  // CHECK-NEXT: [0 1]
  // CHECK-NEXT: [2 3]
  // CHECK: [6 0]]
  %both:2 = "tf.ShapeN"(%x, %0) : (tensor<?x?xi32>, tensor<*xi32>) -> (!v, !v)
  %turned = "tf.GatherV2"(%both#1, %swap, %zero) : (!v, !v, !s) -> !v
  %1 = "tf.Reshape"(%0, %turned) : (tensor<*xi32>, !v) -> tensor<*xi32>

  // CHECK-NEXT: [ 6 5 2 3 10 2 3]
  %product = "tf.Prod"(%shape, %zero) : (!v, !s) -> !s
  %sum = "tf.Sum"(%shape, %zero) : (!v, !s) -> !s
  %least = "tfl.reduce_min"(%shape, %zero) : (!v, !s) -> !s
  %most = "tf.Max"(%shape, %zero) {keep_dims = false} : (!v, !s) -> !s
  %size = "tf.Size"(%0) : (tensor<*xi32>) -> !s
  %all = "tf.Pack"(%product, %sum, %least, %most, %size) : (!s, !s, !s, !s, !s) -> tensor<5xi32>
  %2 = "tfl.concatenation"(%all, %shape) {axis = 0 : i32} : (tensor<5xi32>, !v) -> tensor<*xi32>

  // These two ops take data too.
  // CHECK-NEXT: [-2 -5]
  %column:3 = "tfl.unpack"(%x) {axis = -1 : i32} : (tensor<?x?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>)
  %3 = "tf.Neg"(%column#1) : (tensor<?xi32>) -> tensor<*xi32>
  return %0, %1, %2, %3 : tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*xi32>
}
