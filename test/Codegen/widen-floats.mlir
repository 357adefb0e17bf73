// RUN: reblock-opt %s --reblock-widen-floats | FileCheck %s
// RUN: reblock-opt %s --reblock-to-llvm | mlir-translate --mlir-to-llvmir -o /dev/null

// CHECK-LABEL: func.func @scalar
// CHECK: %[[WIDE:.*]] = arith.extf %arg0 {{.*}}: bf16 to f32
// CHECK: %[[SUM:.*]] = arith.addf %[[WIDE]], %[[WIDE]] : f32
// CHECK: %[[ROUNDED:.*]] = arith.truncf %[[SUM]] {{.*}}: f32 to bf16
// CHECK: return %[[ROUNDED]]
func.func @scalar(%x: bf16) -> bf16 {
  %y = arith.addf %x, %x : bf16
  return %y : bf16
}

// Each op rounds, as it does in the narrow type.
// CHECK-LABEL: func.func @vector
// CHECK: %[[ROOT:.*]] = math.sqrt %{{.*}} : vector<8xf32>
// CHECK: %[[ROUNDED:.*]] = arith.truncf %[[ROOT]]
// CHECK: %[[WIDE:.*]] = arith.extf %[[ROUNDED]]
// CHECK: arith.mulf %[[WIDE]], %[[WIDE]] : vector<8xf32>
func.func @vector(%x: vector<8xf16>) -> vector<8xf16> {
  %root = math.sqrt %x : vector<8xf16>
  %y = arith.mulf %root, %root : vector<8xf16>
  return %y : vector<8xf16>
}
