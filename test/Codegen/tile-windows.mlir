// RUN: reblock-opt %s --reblock-tile-windows=cpu=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,PARALLEL
// RUN: reblock-opt %s --reblock-tile-windows='cpu=x86-64-v3 parallel=false' | FileCheck %s --implicit-check-not=scf.parallel

// CHECK-LABEL: func.func @convolution
// CHECK-NOT: linalg.
// CHECK: call @reblock_launch
func.func @convolution(%x: memref<1x8x8x16xf32>, %w: memref<3x3x16x16xf32>, %y: memref<1x6x6x16xf32>) {
  linalg.conv_2d_nhwc_hwcf ins(%x, %w : memref<1x8x8x16xf32>, memref<3x3x16x16xf32>) outs(%y : memref<1x6x6x16xf32>)
  return
}

// A vector of i4 is packed, while a buffer gives each element a byte.
// CHECK-LABEL: func.func @sub_byte_elements
// CHECK-NEXT: linalg.conv_2d_nhwc_hwcf
func.func @sub_byte_elements(%x: memref<1x8x8x16xi4>, %w: memref<3x3x16x16xi4>, %y: memref<1x6x6x16xi4>) {
  linalg.conv_2d_nhwc_hwcf ins(%x, %w : memref<1x8x8x16xi4>, memref<3x3x16x16xi4>) outs(%y : memref<1x6x6x16xi4>)
  return
}

// Six pixels of two vectors each accumulate inside the three reduction loops.
// CHECK-LABEL: func.func private @reblock_window
// CHECK-COUNT-3: scf.for
// CHECK-COUNT-6: arith.addf {{.*}} fastmath<contract> : vector<16xf32>
// CHECK-NOT: arith.addf
// CHECK-LABEL: func.func private @reblock_launch
// PARALLEL: scf.parallel
// CHECK: call @reblock_window
