// RUN: reblock-opt %s --reblock-to-llvm='cpu=znver4 explain' -o /dev/null > %t.direct
// RUN: FileCheck %s < %t.direct

// The linalg form gets the same plans.
// RUN: reblock-opt %s --reblock-import --convert-reblock-to-linalg --reblock-to-llvm='cpu=znver4 explain' -o /dev/null | diff - %t.direct

// RUN: reblock-opt %s --reblock-import --reblock-lower-kernels='all-ops cpu=x86-64-v3' | FileCheck %s --check-prefix=AVX2
// AVX2: scf.parallel
// AVX2: vector.load {{.*}} vector<8xi32>
// AVX2: vector.shuffle {{.*}} : vector<8xi32>, vector<8xi32>

// Long ranges are plain copies.
// CHECK-LABEL: kernel 0: tensor<4x9x9x64xf32>, on one thread
// CHECK: shuffles 0,
func.func @long_ranges(%x: tensor<1x17x17x64xf32>) -> tensor<4x9x9x64xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [1, 1] : tensor<1x17x17x64xf32> -> tensor<4x9x9x64xf32>
  return %y : tensor<4x9x9x64xf32>
}

// Short ranges take one shuffle for each vector, and each byte is loaded once.
// CHECK-LABEL: kernel 1: tensor<4x256x256xf32>, threaded
// CHECK: loads [[N:[0-9]+]], shuffles [[N]], stores [[N]]
func.func @short_ranges(%x: tensor<1x512x512xf32>) -> tensor<4x256x256xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0] : tensor<1x512x512xf32> -> tensor<4x256x256xf32>
  return %y : tensor<4x256x256xf32>
}

// The interior has no mirror, and the chain is one kernel.
// CHECK-LABEL: kernel 2: tensor<9x1002xf32>
// CHECK: out[1002*d0 + d{{.*}} + 1] = maximumf(in0[1000*d0 + d{{[^r]*}}], 0.0
func.func @border(%x: tensor<9x1000xf32>) -> tensor<9x1002xf32> {
  %0 = "tf.Relu"(%x) : (tensor<9x1000xf32>) -> tensor<9x1000xf32>
  %1 = reblock.pad %0 low [0, 1] high [0, 1] mode reflect : tensor<9x1000xf32> -> tensor<9x1002xf32>
  return %1 : tensor<9x1002xf32>
}

// Ranges of several pages go to the C library, in the order of the source.
// CHECK-LABEL: kernel 3: tensor<4x3x3x2048xf32>, threaded
// CHECK-NEXT: for d0 < 3 parallel, d1 < 2 parallel, d2 < 3 parallel, d3 < 2 parallel
// CHECK-NEXT: memcpy [d4 < 2048]
func.func @pages(%x: tensor<1x5x5x2048xf32>) -> tensor<4x3x3x2048xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [1, 1] : tensor<1x5x5x2048xf32> -> tensor<4x3x3x2048xf32>
  return %y : tensor<4x3x3x2048xf32>
}

// The short loop over a block's rows, with its large stride, does not stay innermost.
// CHECK-LABEL: kernel 4: tensor<1x9000x192xf32>, threaded
// CHECK-NEXT: for d0 < 3000 parallel in blocks of 64, d1 < 3{{$}}
func.func @large_stride(%x: tensor<9x3000x64xf32>) -> tensor<1x9000x192xf32> {
  %y = reblock.batch_to_space %x block [3, 3] low [0, 0] high [0, 0] : tensor<9x3000x64xf32> -> tensor<1x9000x192xf32>
  return %y : tensor<1x9000x192xf32>
}

// A small sum of a large source is worth threads.
// CHECK-LABEL: kernel 5: tensor<1x100x100x1xf32>, threaded
func.func @small_sum(%x: tensor<1x100x100x49xf32>) -> tensor<1x100x100x1xf32> {
  %y = reblock.accumulate_patches %x sizes [100, 100] window [7, 7] same : tensor<1x100x100x49xf32> -> tensor<1x100x100x1xf32>
  return %y : tensor<1x100x100x1xf32>
}

// A small result is written in order, so that no thread prefetches another's lines.
// CHECK-LABEL: kernel 6: tensor<1x300x192xf32>, threaded
// CHECK-NEXT: for d0 < 100 parallel, d1 < 3 parallel{{$}}
// CHECK-NOT: kernel
func.func @small_large_stride(%x: tensor<9x100x64xf32>) -> tensor<1x300x192xf32> {
  %y = reblock.batch_to_space %x block [3, 3] low [0, 0] high [0, 0] : tensor<9x100x64xf32> -> tensor<1x300x192xf32>
  return %y : tensor<1x300x192xf32>
}
