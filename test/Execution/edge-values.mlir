// The expected values are those of TensorFlow 2.22 and LiteRT 2.5.
// RUN: reblock-run %s --entry=casts | FileCheck %s --check-prefix=CAST
// RUN: reblock-run %s --entry=casts --backend=gpu-emulator | FileCheck %s --check-prefix=CAST
// RUN: reblock-run %s --entry=extrema | FileCheck %s --check-prefix=EXTREMA
// RUN: reblock-run %s --entry=pooling | FileCheck %s --check-prefix=POOL
// RUN: reblock-run %s --entry=shrink | FileCheck %s --check-prefix=SHRINK
// RUN: reblock-run %s --entry=integers | FileCheck %s --check-prefix=INTEGER

func.func @casts() -> (tensor<6xui8>, tensor<6xi16>, tensor<6xi32>, tensor<6xui32>) {
  %x = arith.constant dense<[0x7FC00000, 0xFF800000, -1.5, 300.0, 3.0e9, 1.0e20]> : tensor<6xf32>
  // CAST: [255 0 0 255 255 255]
  %0 = "tfl.cast"(%x) : (tensor<6xf32>) -> tensor<6xui8>
  // CAST-NEXT: [ 32767 -32768 -1 300 32767 32767]
  %1 = "tf.Cast"(%x) : (tensor<6xf32>) -> tensor<6xi16>
  // CAST-NEXT: [ 2147483647 -2147483648 -1 300 2147483647 2147483647]
  %2 = "tfl.cast"(%x) : (tensor<6xf32>) -> tensor<6xi32>
  // CAST-NEXT: [4294967295 0 0 300 3000000000 4294967295]
  %3 = "tfl.cast"(%x) : (tensor<6xf32>) -> tensor<6xui32>
  return %0, %1, %2, %3 : tensor<6xui8>, tensor<6xi16>, tensor<6xi32>, tensor<6xui32>
}

!t = tensor<4xf32>
func.func @extrema() -> (!t, !t, !t, !t, tensor<2xf32>) {
  %a = arith.constant dense<[0x7FC00000, 7.0, 0.0, -0.0]> : !t
  %b = arith.constant dense<[2.0, 0x7FC00000, -0.0, 0.0]> : !t
  // EXTREMA: [ 2. nan -0. 0.]
  %0 = "tfl.maximum"(%a, %b) : (!t, !t) -> !t
  // EXTREMA-NEXT: [ 2. nan -0. 0.]
  %1 = "tfl.minimum"(%a, %b) : (!t, !t) -> !t
  // EXTREMA-NEXT: [nan 7. 0. -0.]
  %2 = "tfl.relu"(%a) : (!t) -> !t
  // EXTREMA-NEXT: [nan 6. 0. -0.]
  %3 = "tfl.add"(%a, %a) {fused_activation_function = "RELU6"} : (!t, !t) -> !t
  // EXTREMA-NEXT: [nan nan]
  %both = "tf.Maximum"(%a, %b) : (!t, !t) -> !t
  %4 = tensor.extract_slice %both[0] [2] [1] : !t to tensor<2xf32>
  return %0, %1, %2, %3, %4 : !t, !t, !t, !t, tensor<2xf32>
}

// The first window is fused, and the second is too large for that.
func.func @pooling() -> (tensor<4xf32>, tensor<1x1x1x1xf32>) {
  %x = arith.constant dense<[0x7FC00000, 1.0, 1.0, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0xFF800000, 0xFF800000]> : tensor<8xf32>
  %row = tensor.expand_shape %x [[0, 1, 2, 3]] output_shape [1, 1, 8, 1] : tensor<8xf32> into tensor<1x1x8x1xf32>
  // POOL: [ 1.0000000e+00 1.0000000e+00 -3.4028235e+38 -3.4028235e+38]
  %pairs = "tf.MaxPool"(%row) {ksize = [1, 1, 2, 1], strides = [1, 1, 2, 1], padding = "VALID"} : (tensor<1x1x8x1xf32>) -> tensor<1x1x4x1xf32>
  %0 = tensor.collapse_shape %pairs [[0, 1, 2, 3]] : tensor<1x1x4x1xf32> into tensor<4xf32>
  // POOL-NEXT: [1.]
  %1 = "tf.MaxPool"(%row) {ksize = [1, 3, 8, 1], strides = [1, 1, 8, 1], padding = "SAME"} : (tensor<1x1x8x1xf32>) -> tensor<1x1x1x1xf32>
  return %0, %1 : tensor<4xf32>, tensor<1x1x1x1xf32>
}

!i = tensor<1xi32>
func.func @shrink(%x: tensor<2xf32>) -> (tensor<f32>, tensor<f32>) {
  %one = arith.constant dense<1> : !i
  %two = arith.constant dense<2> : !i
  // SHRINK: 1.0
  %0 = "tfl.strided_slice"(%x, %one, %two, %one) {begin_mask = 1 : i32, shrink_axis_mask = 1 : i32} : (tensor<2xf32>, !i, !i, !i) -> tensor<f32>
  // SHRINK-NEXT: 2.0
  %1 = "tf.StridedSlice"(%x, %one, %two, %one) {begin_mask = 1, shrink_axis_mask = 1} : (tensor<2xf32>, !i, !i, !i) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// Small integer tensors that are data wrap in their own type. The inputs count from 1.
!v = tensor<2xi32>
!w = tensor<2xi64>
func.func @integers(%x: !v, %wide: !w) -> (!v, !w, !v, !v, !v) {
  %one = arith.constant dense<1> : !v
  %large = arith.constant dense<1073741824> : !v
  // INTEGER: [1073741824 1]
  %same = "tf.FloorDiv"(%x, %one) : (!v, !v) -> !v
  %product = "tf.Mul"(%same, %large) : (!v, !v) -> !v
  %0 = "tf.Maximum"(%product, %one) : (!v, !v) -> !v

  // INTEGER-NEXT: [ 1 -2]
  %wideOne = arith.constant dense<1> : !w
  %huge = arith.constant dense<4611686018427387904> : !w
  %wideSame = "tf.FloorDiv"(%wide, %wideOne) : (!w, !w) -> !w
  %wideProduct = "tf.Mul"(%wideSame, %huge) : (!w, !w) -> !w
  %1 = "tf.FloorDiv"(%wideProduct, %huge) : (!w, !w) -> !w

  // A cast to 32 bits drops the high ones.
  // INTEGER-NEXT: [1 1]
  %low = "tf.Cast"(%wideProduct) : (!w) -> !v
  %2 = "tf.Maximum"(%low, %one) : (!v, !v) -> !v

  // The divisors are -1 and -2.
  // INTEGER-NEXT: [-7 -4]
  // INTEGER-NEXT: [ 0 -1]
  %seven = arith.constant dense<7> : !v
  %negative = "tf.Neg"(%x) : (!v) -> !v
  %3 = "tf.FloorDiv"(%seven, %negative) : (!v, !v) -> !v
  %4 = "tf.FloorMod"(%seven, %negative) : (!v, !v) -> !v
  return %0, %1, %2, %3, %4 : !v, !w, !v, !v, !v
}
