// RUN: reblock-opt %s --split-input-file --verify-diagnostics --transform-interpreter --canonicalize | FileCheck %s

// Two rows of patches read four rows, and the producers follow into the loop.
// CHECK-LABEL: @producers
// CHECK-NOT: = reblock.
// CHECK: scf.for
// CHECK: tensor.extract_slice %arg0{{.*}} to tensor<1x?x8x2xf32>
// CHECK: linalg.abs {{.*}} tensor<1x?x8x2xf32>
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x2x6x18xf32>)
// CHECK-NOT: = reblock.
func.func @producers(%x: tensor<1x64x8x2xf32>) -> tensor<1x62x6x18xf32> {
  %init = tensor.empty() : tensor<1x64x8x2xf32>
  %0 = linalg.abs ins(%x : tensor<1x64x8x2xf32>) outs(%init : tensor<1x64x8x2xf32>) -> tensor<1x64x8x2xf32>
  %1 = reblock.extract_patches %0 window [3, 3] valid : tensor<1x64x8x2xf32> -> tensor<1x62x6x18xf32>
  return %1 : tensor<1x62x6x18xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["reblock.extract_patches"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.fuse %op tile_sizes [0, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A dimension that passes through keeps its static tile size, and the checks stay.
// CHECK-LABEL: @checks
// CHECK: scf.forall
// CHECK: cf.assert {{.*}}multiple of block size 2
// CHECK: tensor.extract_slice %arg0{{.*}} to tensor<4x?x1xf32>
func.func @checks(%x: tensor<8x?x1xf32>) -> tensor<8x?x2xf32> {
  %y = reblock.space_to_depth %x block [2] : tensor<8x?x1xf32> -> tensor<8x?x2xf32>
  return %y : tensor<8x?x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["reblock.space_to_depth"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:3>

func.func @quantized(%x: tensor<8x!q>) -> tensor<10x!q> {
  // expected-error @+3 {{has quantized elements, and cannot be tiled; run --reblock-lower-quantized first}}
  // expected-error @+2 {{to tile operation}}
  // expected-error @+1 {{to generate tiling loops}}
  %y = reblock.pad %x low [1] high [1] : tensor<8x!q> -> tensor<10x!q>
  return %y : tensor<10x!q>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["reblock.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @empty
// CHECK-NOT: = reblock.
func.func @empty(%x: tensor<0x8xf32>) -> tensor<0x10xf32> {
  %y = reblock.pad %x low [0, 1] high [0, 1] : tensor<0x8xf32> -> tensor<0x10xf32>
  return %y : tensor<0x10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["reblock.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [0, 4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
