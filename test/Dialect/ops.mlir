// RUN: reblock-opt %s | reblock-opt | FileCheck %s
// RUN: reblock-opt %s --mlir-print-op-generic | reblock-opt | FileCheck %s

// CHECK-LABEL: @batch
func.func @batch(%x: tensor<1x65x65x728xf32>, %p: index, %v: f32) {
  // CHECK: space_to_batch %arg0 block [2, 2] low [2, 2] high [3, %arg1] value %arg2 : f32 : tensor<1x65x65x728xf32> -> tensor<4x35x?x728xf32>
  %0 = reblock.space_to_batch %x block [2, 2] low [2, 2] high [3, %p] value %v : f32 : tensor<1x65x65x728xf32> -> tensor<4x35x?x728xf32>
  // CHECK: batch_to_space %0 block [%arg1] low [0] high [1] :
  %1 = reblock.batch_to_space %0 block [%p] low [0] high [1] : tensor<4x35x?x728xf32> -> tensor<?x?x?x728xf32>
  // CHECK: space_to_batch %arg0 block [] low [] high [] :
  %2 = reblock.space_to_batch %x block [] low [] high [] : tensor<1x65x65x728xf32> -> tensor<1x65x65x728xf32>
  return
}

// CHECK-LABEL: @depth
func.func @depth(%x: tensor<1x4x6x6xui8>) {
  // CHECK: space_to_depth %arg0 block [2, 3] : tensor
  %0 = reblock.space_to_depth %x block [2, 3] layout channels_last order dcr : tensor<1x4x6x6xui8> -> tensor<1x2x2x36xui8>
  // CHECK: depth_to_space %arg0 block [2, 2] layout channels_first order crd :
  %1 = reblock.depth_to_space %x block [2, 2] layout channels_first order crd : tensor<1x4x6x6xui8> -> tensor<1x1x12x12xui8>
  return
}

// CHECK-LABEL: @pads
func.func @pads(%x: tensor<0x3xcomplex<f32>>, %scalar: tensor<i1>) {
  // CHECK: pad %arg0 low [0, 7] high [0, 1] mode wrap :
  %0 = reblock.pad %x low [0, 7] high [0, 1] mode wrap : tensor<0x3xcomplex<f32>> -> tensor<0x11xcomplex<f32>>
  // CHECK: unpad %0 low [0, 2] high [0, 0] mode symmetric :
  %1 = reblock.unpad %0 low [0, 2] high [0, 0] mode symmetric : tensor<0x11xcomplex<f32>> -> tensor<0x9xcomplex<f32>>
  // CHECK: pad %arg1 low [] high [] : tensor<i1>
  %2 = reblock.pad %scalar low [] high [] : tensor<i1> -> tensor<i1>
  return
}

// CHECK-LABEL: @patches
func.func @patches(%x: tensor<1x8x8x8x2xbf16>, %n: index) {
  // CHECK: extract_patches %arg0 window [2, 2, 2] dilations [1, 2, 3] valid :
  %0 = reblock.extract_patches %x window [2, 2, 2] strides [1, 1, 1] dilations [1, 2, 3] valid : tensor<1x8x8x8x2xbf16> -> tensor<1x7x6x5x16xbf16>
  // CHECK: extract_patches %arg0 window [1, 1, 3] low [0, 0, %arg1] high [1, 0, 0] :
  %1 = reblock.extract_patches %x window [1, 1, 3] low [0, 0, %n] high [1, 0, 0] : tensor<1x8x8x8x2xbf16> -> tensor<1x9x8x?x6xbf16>
  // CHECK: accumulate_patches %arg0 sizes [15, 16, %arg1] window [2, 1, 1] strides [2, 2, 2] same :
  %2 = reblock.accumulate_patches %x sizes [15, 16, %n] window [2, 1, 1] strides [2, 2, 2] same : tensor<1x8x8x8x2xbf16> -> tensor<1x15x16x?x1xbf16>
  // CHECK: extract_patches %arg0 window [2, 2, 1] valid layout channels_first order crd :
  %3 = reblock.extract_patches %x window [2, 2, 1] valid layout channels_first order crd : tensor<1x8x8x8x2xbf16> -> tensor<1x32x7x7x2xbf16>
  // CHECK: window [2, 2, 1] valid layout channels_first :
  %4 = reblock.accumulate_patches %3 sizes [8, 8, 2] window [2, 2, 1] valid layout channels_first : tensor<1x32x7x7x2xbf16> -> tensor<1x8x8x8x2xbf16>
  // CHECK: same order crd :
  %5 = reblock.extract_patches %x window [2, 1, 1] same order crd : tensor<1x8x8x8x2xbf16> -> tensor<1x8x8x8x4xbf16>
  return
}
