// RUN: reblock-opt %s --resolve-ranked-shaped-type-result-dims | FileCheck %s --check-prefix=REIFY
// RUN: reblock-opt %s --generate-runtime-verification | FileCheck %s --check-prefix=VERIFY
// RUN: reblock-opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: reblock-opt %s --pass-pipeline='builtin.module(func.func(affine-simplify-min-max))' | FileCheck %s --check-prefix=BOUNDS

// REIFY-LABEL: @sizes
// REIFY: %[[SIZE:.*]] = tensor.dim %arg0
// REIFY: %[[PADDED:.*]] = arith.addi %[[SIZE]], %c3
// REIFY: arith.divsi %[[PADDED]], %c2 exact
// VERIFY-LABEL: @sizes
// VERIFY: cf.assert {{.*}}expected padded size <dynamic> of dimension 1 to be a multiple of block size 2
func.func @sizes(%x: tensor<1x?xf32>) -> index {
  %one = arith.constant 1 : index
  %y = reblock.space_to_batch %x block [2] low [1] high [2] : tensor<1x?xf32> -> tensor<2x?xf32>
  %size = tensor.dim %y, %one : tensor<2x?xf32>
  return %size : index
}

// A padded size is never the smaller one.
// BOUNDS-LABEL: @bounds
// BOUNDS-NOT: affine.min
// BOUNDS: return
func.func @bounds(%x: tensor<?xf32>) -> index {
  %zero = arith.constant 0 : index
  %y = reblock.pad %x low [1] high [2] : tensor<?xf32> -> tensor<?xf32>
  %before = tensor.dim %x, %zero : tensor<?xf32>
  %after = tensor.dim %y, %zero : tensor<?xf32>
  %least = affine.min affine_map<()[a, b] -> (a, b)>()[%before, %after]
  return %least : index
}

// Only an op that cannot fail leaves a loop that may not run.
// HOIST-LABEL: @speculation
// HOIST: reblock.pad {{.*}} low [1]
// HOIST: scf.for
// HOIST: reblock.pad {{.*}} low [%arg1]
func.func @speculation(%x: tensor<4xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %safe = reblock.pad %x low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
    %unsafe = reblock.pad %x low [%n] high [0] : tensor<4xf32> -> tensor<?xf32>
    "my.use"(%safe, %unsafe) : (tensor<5xf32>, tensor<?xf32>) -> ()
  }
  return
}
