// RUN: reblock-opt %s --reblock-expand-math | FileCheck %s

// CHECK-LABEL: func.func @expm1_and_exp
// CHECK: call @expm1f(%arg0)
// CHECK-COUNT-2: call @expm1(
// CHECK-NOT: math.exp
func.func @expm1_and_exp(%x: f32, %v: vector<2xf64>) -> (f32, vector<2xf64>, f32) {
  %a = math.expm1 %x : f32
  %b = math.expm1 %v : vector<2xf64>
  %c = math.exp %x : f32
  return %a, %b, %c : f32, vector<2xf64>, f32
}
