module {
  func.func @batch(%arg0: tensor<1x65x65x728xf32>, %arg1: index, %arg2: f32) {
    %0 = reblock.space_to_batch %arg0 block [2, 2] low [2, 2] high [3, %arg1] value %arg2 : f32 : tensor<1x65x65x728xf32> -> tensor<4x35x?x728xf32>
    %1 = reblock.batch_to_space %0 block [%arg1] low [0] high [1] : tensor<4x35x?x728xf32> -> tensor<?x?x?x728xf32>
    %2 = reblock.space_to_batch %arg0 block [] low [] high [] : tensor<1x65x65x728xf32> -> tensor<1x65x65x728xf32>
    return
  }
  func.func @depth(%arg0: tensor<1x4x6x6xui8>) {
    %0 = reblock.space_to_depth %arg0 block [2, 3] : tensor<1x4x6x6xui8> -> tensor<1x2x2x36xui8>
    %1 = reblock.depth_to_space %arg0 block [2, 2] layout channels_first order crd : tensor<1x4x6x6xui8> -> tensor<1x1x12x12xui8>
    return
  }
  func.func @pads(%arg0: tensor<0x3xcomplex<f32>>, %arg1: tensor<i1>) {
    %0 = reblock.pad %arg0 low [0, 7] high [0, 1] mode wrap : tensor<0x3xcomplex<f32>> -> tensor<0x11xcomplex<f32>>
    %1 = reblock.unpad %0 low [0, 2] high [0, 0] mode symmetric : tensor<0x11xcomplex<f32>> -> tensor<0x9xcomplex<f32>>
    %2 = reblock.pad %arg1 low [] high [] : tensor<i1> -> tensor<i1>
    return
  }
  func.func @patches(%arg0: tensor<1x8x8x8x2xbf16>, %arg1: index) {
    %0 = reblock.extract_patches %arg0 window [2, 2, 2] dilations [1, 2, 3] valid : tensor<1x8x8x8x2xbf16> -> tensor<1x7x6x5x16xbf16>
    %1 = reblock.extract_patches %arg0 window [1, 1, 3] low [0, 0, %arg1] high [1, 0, 0] : tensor<1x8x8x8x2xbf16> -> tensor<1x9x8x?x6xbf16>
    %2 = reblock.accumulate_patches %arg0 sizes [15, 16, %arg1] window [2, 1, 1] strides [2, 2, 2] same : tensor<1x8x8x8x2xbf16> -> tensor<1x15x16x?x1xbf16>
    %3 = reblock.extract_patches %arg0 window [2, 2, 1] valid layout channels_first order crd : tensor<1x8x8x8x2xbf16> -> tensor<1x32x7x7x2xbf16>
    %4 = reblock.accumulate_patches %3 sizes [8, 8, 2] window [2, 2, 1] valid layout channels_first : tensor<1x32x7x7x2xbf16> -> tensor<1x8x8x8x2xbf16>
    %5 = reblock.extract_patches %arg0 window [2, 1, 1] same order crd : tensor<1x8x8x8x2xbf16> -> tensor<1x8x8x8x4xbf16>
    return
  }
}

