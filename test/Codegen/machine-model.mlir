// The plan shows each decision, and the machine model changes it.
// DEFINE: %{plan} = reblock-opt %s -o /dev/null --reblock-lower-kernels
// RUN: %{plan}='all-ops cpu=znver4 explain' | FileCheck %s
// RUN: %{plan}='all-ops cpu=znver4 explain tune=maxAlternatingTripCount=0,maxCombinedRangeCount=0,loadPrefetchRatio=1e6,vectorBytes=32' \
// RUN:   | FileCheck %s --check-prefix=TUNED --implicit-check-not=alternating --implicit-check-not=combining --implicit-check-not='at in0'
// RUN: %{plan}='all-ops cpu=aarch64 threads=1 explain' | not grep -E 'non-temporal|parallel'

// RUN: not reblock-compile %s --entry=alternating --tune=pageSize=1 -o /dev/null 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: unknown tuning parameter 'pageSize'; expected one of vectorBytes,
// RUN: not %{plan}='all-ops tune=l1CacheWays=1.5' 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not %{plan}='all-ops tune=l1CacheWays=0' 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not %{plan}='all-ops tune=l1CacheWays' 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: expected tuning parameter 'l1CacheWays' to be an integer from 1 to 1073741824, but got
// RUN: not %{plan}='all-ops tune=vectorBytes=24' 2>&1 | FileCheck %s --check-prefix=POWER
// POWER: error: expected vectorBytes and cacheLineBytes to be powers of 2, but got 24 and 64

// CHECK-LABEL: kernel 0:
// CHECK-NEXT: for {{.*}} < 8 parallel alternating
// TUNED-LABEL: kernel 0:
// TUNED: lanes [{{.*}} < 64]: loads 8,
func.func @alternating(%x: tensor<1x64x64x64xf32>) -> tensor<64x8x8x64xf32> {
  %y = reblock.space_to_batch %x block [8, 8] low [0, 0] high [0, 0] : tensor<1x64x64x64xf32> -> tensor<64x8x8x64xf32>
  return %y : tensor<64x8x8x64xf32>
}

// CHECK-LABEL: kernel 1: {{.*}}, threaded, non-temporal{{$}}
// CHECK-NEXT: store directly if aligned
// CHECK-NEXT: store through a write-combining buffer
// CHECK-NEXT: reserve 2 x 1024 bytes
// CHECK-NEXT: for {{.*}} in segments of 4, d3 < 2 unrolled
// CHECK-NEXT: prefetch 4 at in0[
// TUNED-LABEL: kernel 1:
// TUNED: prefetch {{[0-9]+}} at out[
func.func @past_the_cache(%x: tensor<1x1024x1024x64xf32>) -> tensor<4x512x512x64xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0] : tensor<1x1024x1024x64xf32> -> tensor<4x512x512x64xf32>
  return %y : tensor<4x512x512x64xf32>
}
