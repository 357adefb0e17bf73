// RUN: reblock-opt %s --reblock-lower-kernels='all-ops cpu=x86-64-v3 cache-size=1 tune=minUnblockedRunBytes=0 explain' -o /dev/null | FileCheck %s

// A row's borders and interior are reserved together, for seven rows of 264 bytes.
// CHECK-LABEL: kernel 0:
// CHECK: reserve 1 x 1848 bytes
// CHECK-NEXT: for d0 < 512 parallel, d1 < 66 in segments of 7
func.func @short_rows(%x: tensor<512x64x64xf32>) -> tensor<512x66x66xf32> {
  %y = reblock.pad %x low [0, 1, 1] high [0, 1, 1] mode reflect : tensor<512x64x64xf32> -> tensor<512x66x66xf32>
  return %y : tensor<512x66x66xf32>
}

// Each phase of a row has its own slot.
// CHECK-LABEL: kernel 1:
// CHECK: reserve 3 x
func.func @streams(%x: tensor<2001x135xf32>) -> tensor<6003x45xf32> {
  %y = reblock.space_to_batch %x block [3] low [0] high [0] : tensor<2001x135xf32> -> tensor<6003x45xf32>
  return %y : tensor<6003x45xf32>
}

// A transpose moves along the result's rows, and shuffles only within halves.
// CHECK-LABEL: kernel 2:
// CHECK: reserve 16 x
// CHECK-NEXT: for d0 < {{[0-9]+}} parallel in blocks of
// CHECK: lanes [d2 < 16, d3 < 16]: loads 32, shuffles 64, stores 16
func.func @transpose(%x: tensor<3001x1501xf16>) -> tensor<1501x3001xf16> {
  %empty = tensor.empty() : tensor<1501x3001xf16>
  %y = linalg.transpose ins(%x : tensor<3001x1501xf16>) outs(%empty : tensor<1501x3001xf16>) permutation = [1, 0]
  return %y : tensor<1501x3001xf16>
}

// A tile of 64 pixels is whole lines.
// CHECK-LABEL: kernel 3:
// CHECK-NEXT: store directly if aligned
// CHECK: lanes [d2 < 64, d3 < 3]
func.func @mirror(%x: tensor<1080x1920x3xi8>) -> tensor<1080x1920x3xi8> {
  %y = tensor.extract_slice %x[0, 1919, 0] [1080, 1920, 3] [1, -1, 1] : tensor<1080x1920x3xi8> to tensor<1080x1920x3xi8>
  return %y : tensor<1080x1920x3xi8>
}
