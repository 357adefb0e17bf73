// RUN: reblock-opt %s --reblock-lower-kernels='all-ops cpu=x86-64-v3 cache-size=1 explain' -o /dev/null | FileCheck %s

// Each of 512 blocks is 32x128. A tile of 8 lines prefetches 8 of the next block.
// CHECK-LABEL: kernel 0:
// CHECK: store directly if aligned
// CHECK: for d0 < 512 parallel, d1 < 4{{.*}}, d2 < 8
// CHECK-NEXT: prefetch 8 at in0[{{.*}}min(d0 + 1, 511)
// CHECK-NEXT: lanes [d3 < 8, d4 < 16]
func.func @whole_lines(%x: tensor<1024x2048xf32>) -> tensor<2048x1024xf32> {
  %empty = tensor.empty() : tensor<2048x1024xf32>
  %y = linalg.transpose ins(%x : tensor<1024x2048xf32>) outs(%empty : tensor<2048x1024xf32>) permutation = [1, 0]
  return %y : tensor<2048x1024xf32>
}

// Lines that two blocks write are read first, so they are prefetched too.
// CHECK-LABEL: kernel 1:
// CHECK: prefetch {{[0-9]+}} at in0[{{.*}}min(d0 + 1,
// CHECK-NEXT: prefetch {{[0-9]+}} at out[{{.*}}min(d0 + 1,
func.func @odd_rows(%x: tensor<1001x2001xf32>) -> tensor<2001x1001xf32> {
  %empty = tensor.empty() : tensor<2001x1001xf32>
  %y = linalg.transpose ins(%x : tensor<1001x2001xf32>) outs(%empty : tensor<2001x1001xf32>) permutation = [1, 0]
  return %y : tensor<2001x1001xf32>
}

// Runs of 4 KiB need no blocks.
// CHECK-LABEL: kernel 2:
// CHECK: for d0 < 40 parallel, d1 < 30 parallel
func.func @long_runs(%x: tensor<30x40x1024xf32>) -> tensor<40x30x1024xf32> {
  %empty = tensor.empty() : tensor<40x30x1024xf32>
  %y = linalg.transpose ins(%x : tensor<30x40x1024xf32>) outs(%empty : tensor<40x30x1024xf32>) permutation = [1, 0, 2]
  return %y : tensor<40x30x1024xf32>
}
