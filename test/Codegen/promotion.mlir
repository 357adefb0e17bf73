// RUN: reblock-opt %s --split-input-file --reblock-to-llvm='cpu=znver4 explain' -o /dev/null \
// RUN:   | grep -vE '^ *(prefetch|store|reserve) ' | FileCheck %s --strict-whitespace

// Rows that give a plane less than a vector are joined, and then take the tile of a long row.
// CHECK-LABEL: kernel 0: tensor<?x?x?xi8>
// CHECK-NEXT: if 0 <= div(s{{[0-9]}}, 8) - 1 < 63
// CHECK-NEXT: for
// CHECK-NEXT: promote to a buffer of 24576 bytes
// CHECK: = in0[
// CHECK: lanes [d{{[0-9]+}} < 8, d{{[0-9]+}} < 64]: loads 8, shuffles 24, stores 8
// CHECK-NEXT: = buffer[
// CHECK: {{^  else$}}
// CHECK-NEXT: for
// CHECK-NEXT: lanes [d{{[0-9]+}} < 8, d{{[0-9]+}} < 64]: loads 8, shuffles 24, stores 8
// CHECK-NEXT: = in0[
// CHECK-NEXT: with s{{[0-9]}} = div(
func.func @short_rows(%x: tensor<?x?x?xi8>) -> tensor<?x?x?xi8> {
  %y = reblock.space_to_batch %x block [8, 8] low [0, 0] high [0, 0] : tensor<?x?x?xi8> -> tensor<?x?x?xi8>
  return %y : tensor<?x?x?xi8>
}

// -----

// Seven rows of 21 taps are added as they lie, and then seven columns.
// CHECK-LABEL: kernel 0: tensor<2x40x50x3xf16>
// CHECK: promote to a buffer of 24576 bytes
// CHECK: = {{.*}}sum[d{{[0-9]+}} < 7]((in0[
// CHECK: = sum[d{{[0-9]+}} < 7](buffer[
func.func @window_rows(%x: tensor<2x40x50x147xf16>) -> tensor<2x40x50x3xf16> {
  %y = reblock.accumulate_patches %x sizes [40, 50] window [7, 7] same : tensor<2x40x50x147xf16> -> tensor<2x40x50x3xf16>
  return %y : tensor<2x40x50x3xf16>
}

// -----

// Many channels fill vectors by themselves.
// CHECK-LABEL: kernel 0: tensor<2x40x50x32xf32>
// CHECK-NOT: buffer
// CHECK: = sum[d{{[0-9]+}} < 7, d{{[0-9]+}} < 7]
func.func @many_channels(%x: tensor<2x40x50x1568xf32>) -> tensor<2x40x50x32xf32> {
  %y = reblock.accumulate_patches %x sizes [40, 50] window [7, 7] same : tensor<2x40x50x1568xf32> -> tensor<2x40x50x32xf32>
  return %y : tensor<2x40x50x32xf32>
}
