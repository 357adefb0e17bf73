// RUN: reblock-opt %s --split-input-file --reblock-to-llvm='cpu=znver4 explain' -o /dev/null \
// RUN:   | grep -vE '^ *(prefetch|store|reserve) ' | FileCheck %s

// Three dynamic channels share vectors. Many are copied from both ends.
// CHECK-LABEL: kernel 0: tensor<?x?x?xf32>
// CHECK: if 0 <= s{{[0-9]}} - 3 < 1
// CHECK-NEXT: for
// CHECK-NEXT: lanes [{{.*}} < 3]: loads {{[0-9]+}}, shuffles {{[1-9]}}
// CHECK: else if 0 <= s{{[0-9]}} - 8
// CHECK-NEXT: for {{.*}} < 2
// CHECK-NEXT: lanes [d{{[0-9]+}} < 8]: loads 1, shuffles 0, stores 1
func.func @channels(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %y = reblock.space_to_batch %x block [2] low [0] high [0] : tensor<?x?x?xf32> -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

// -----

// Rows 3 to 94 receive no mirrored row, and their three first columns are lanes.
// CHECK-LABEL: kernel 0: tensor<98x296xf32>
// CHECK: if 0 <= d0 - 3 < 92
// CHECK-NEXT: lanes [d{{[0-9]+}} < 3]
// CHECK: = sum[](in0
// CHECK: else
func.func @mirrored_rows(%x: tensor<102x300xf32>) -> tensor<98x296xf32> {
  %y = reblock.unpad %x low [2, 2] high [2, 2] mode reflect : tensor<102x300xf32> -> tensor<98x296xf32>
  return %y : tensor<98x296xf32>
}

// -----

// Offsets near the end of the integers are planned without overflow.
// CHECK-LABEL: kernel 0: tensor<?x?x?x?xf16>
func.func @far(%x: tensor<?x?x1x2xf16>, %n: index) -> tensor<?x?x?x?xf16> {
  %c1 = arith.constant 1 : index
  %y = reblock.space_to_batch %x block [%n, 1] low [4611686018427387904, %c1] high [%n, 3] : tensor<?x?x1x2xf16> -> tensor<?x?x?x?xf16>
  return %y : tensor<?x?x?x?xf16>
}

// -----

// A constant border may be wider than the row, which still gets vectors.
// CHECK-LABEL: kernel 0: tensor<?x?xf32>
// CHECK-NEXT: if 0 <= s{{[0-9]}} - 2{{$}}
// CHECK: else if 0 <= s{{[0-9]}} - 4{{$}}
// CHECK: lanes [d{{[0-9]+}} < 4]: loads 1, shuffles 0, stores 1
func.func @wide_border(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = reblock.pad %x low [0, 20] high [0, 20] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// Sums of sums are one kernel, in which only one of them is unrolled.
// CHECK-LABEL: kernel 0: tensor<1x100x1xf32>
// CHECK: lanes [{{.*}}]: loads {{1?[0-9]?[0-9]}},
func.func @nested_sums(%x: tensor<1x100x512xf32>) -> tensor<1x100x1xf32> {
  %0 = reblock.accumulate_patches %x sizes [100] window [8] same : tensor<1x100x512xf32> -> tensor<1x100x64xf32>
  %1 = reblock.accumulate_patches %0 sizes [100] window [8] same : tensor<1x100x64xf32> -> tensor<1x100x8xf32>
  %2 = reblock.accumulate_patches %1 sizes [100] window [8] same : tensor<1x100x8xf32> -> tensor<1x100x1xf32>
  return %2 : tensor<1x100x1xf32>
}
