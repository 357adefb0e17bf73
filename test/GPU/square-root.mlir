// A square root is correctly rounded, and needs no CUDA toolkit.
// RUN: reblock-compile %s --target=ptx -o - | FileCheck %s --implicit-check-not=sqrt.approx --implicit-check-not=__nv_
// CHECK-DAG: sqrt.rn.f32
// CHECK-DAG: sqrt.rn.f64
func.func @main(%x: tensor<8xf32>, %y: tensor<8xf64>, %z: tensor<8xf16>, %w: tensor<8xbf16>)
    -> (tensor<8xf32>, tensor<8xf64>, tensor<8xf16>, tensor<8xbf16>) {
  %0 = math.sqrt %x : tensor<8xf32>
  %1 = math.sqrt %y : tensor<8xf64>
  %2 = math.sqrt %z : tensor<8xf16>
  %3 = math.sqrt %w : tensor<8xbf16>
  return %0, %1, %2, %3 : tensor<8xf32>, tensor<8xf64>, tensor<8xf16>, tensor<8xbf16>
}
