// RUN: reblock-opt %s --split-input-file --verify-diagnostics

// Each function is named after a constraint in docs/ops.md.

func.func @pad_G1_rank(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @below {{expected a rank of at most 64, but got 65}}
  %y = reblock.pad %x low [] high [] : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32> -> tensor<f32>
  return
}

// -----

func.func @pad_G1_bytes(%x: tensor<4x4xf32>) {
  // expected-error @below {{byte count with the size of dimension 1 overflows int64: 17179869200 * 4294967300}}
  %y = reblock.pad %x low [0, 0] high [4294967296, 4294967296] : tensor<4x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pad_G2(%x: tensor<4x4xf32>) {
  // expected-error @below {{expected 2 entries in 'low', but got 1}}
  %y = reblock.pad %x low [0] high [0, 0] : tensor<4x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pad_G3_size(%x: tensor<4xf32>) {
  // expected-error @below {{expected result dimension 0 to have size 7, but its type says 6}}
  %y = reblock.pad %x low [1] high [2] : tensor<4xf32> -> tensor<6xf32>
  return
}

// -----

func.func @pad_G3_rank(%x: tensor<4xf32>) {
  // expected-error @below {{expected a result of rank 1, but got rank 2}}
  %y = reblock.pad %x low [1] high [2] : tensor<4xf32> -> tensor<7x1xf32>
  return
}

// -----

func.func @pad_G3_elements(%x: tensor<4xf32>) {
  // expected-error @below {{expected result elements of type f32, but got i32}}
  %y = reblock.pad %x low [1] high [2] : tensor<4xf32> -> tensor<7xi32>
  return
}

// -----

func.func @pad_G4(%x: tensor<4xui8>, %v: f32) {
  // expected-error @below {{expected a value of type i8, but got f32}}
  %y = reblock.pad %x low [1] high [2] value %v : f32 : tensor<4xui8> -> tensor<?xui8>
  return
}

// -----

func.func @space_to_depth_G5(%x: tensor<1x4x2x!quant.uniform<i8:f32:2, {1.0, 2.0}>>) {
  // expected-error @below {{expected quantized dimension 2 to pass through unchanged}}
  %y = reblock.space_to_depth %x block [2] : tensor<1x4x2x!quant.uniform<i8:f32:2, {1.0, 2.0}>> -> tensor<1x2x?x!quant.uniform<i8:f32:2, {1.0, 2.0}>>
  return
}

// -----

func.func @unpad_G6(%x: tensor<4xi1>) {
  // expected-error @below {{cannot add elements of type i1}}
  %y = reblock.unpad %x low [1] high [0] mode edge : tensor<4xi1> -> tensor<?xi1>
  return
}

// -----

func.func @space_to_batch_C1(%x: tensor<4x4xf32>) {
  // expected-error @below {{expected a rank above the 2 block sizes, but got 2}}
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0] : tensor<4x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @space_to_batch_C2(%x: tensor<1x4xf32>) {
  // expected-error @below {{expected block size 0 of dimension 1 to be positive}}
  %y = reblock.space_to_batch %x block [0] low [0] high [0] : tensor<1x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @space_to_batch_C3(%x: tensor<1x4xf32>) {
  // expected-error @below {{expected high padding -2 of dimension 1 to be non-negative}}
  %y = reblock.space_to_batch %x block [2] low [0] high [-2] : tensor<1x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @space_to_batch_C4(%x: tensor<1x4xf32>) {
  // expected-error @below {{expected padded size 7 of dimension 1 to be a multiple of block size 2}}
  %y = reblock.space_to_batch %x block [2] low [1] high [2] : tensor<1x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @space_to_batch_overflow(%x: tensor<4x0xf32>) {
  // expected-error @below {{batch size of dimension 0 overflows int64: 4 * 4611686018427387904}}
  %y = reblock.space_to_batch %x block [4611686018427387904] low [0] high [0] : tensor<4x0xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @batch_to_space_C3(%x: tensor<2x3xf32>) {
  // expected-error @below {{expected crops 4 and 3 of dimension 1 to fit in its size 6}}
  %y = reblock.batch_to_space %x block [2] low [4] high [3] : tensor<2x3xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @batch_to_space_C4(%x: tensor<5x3x3xf32>) {
  // expected-error @below {{expected batch size 5 of dimension 0 to be a multiple of block volume 4}}
  %y = reblock.batch_to_space %x block [2, 2] low [0, 0] high [0, 0] : tensor<5x3x3xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @space_to_depth_C1(%x: tensor<1x4x4xf32>) {
  // expected-error @below {{expected rank 4 for 2 block sizes, but got rank 3}}
  %y = reblock.space_to_depth %x block [2, 2] : tensor<1x4x4xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @space_to_depth_C2(%x: tensor<1x4x4xf32>) {
  // expected-error @below {{expected block size -1 of dimension 1 to be positive}}
  %y = reblock.space_to_depth %x block [-1] : tensor<1x4x4xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @space_to_depth_C3(%x: tensor<1x4x5xf32>) {
  // expected-error @below {{expected size 5 of dimension 2 to be a multiple of block size 2}}
  %y = reblock.space_to_depth %x block [2] layout channels_first : tensor<1x4x5xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @depth_to_space_C3(%x: tensor<1x4x4x6xf32>) {
  // expected-error @below {{expected channel count 6 of dimension 3 to be a multiple of block volume 4}}
  %y = reblock.depth_to_space %x block [2, 2] : tensor<1x4x4x6xf32> -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @pad_C1(%x: tensor<4xf32>) {
  // expected-error @below {{expected low padding -1 of dimension 0 to be non-negative}}
  %y = reblock.pad %x low [-1] high [0] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @pad_C2_reflect(%x: tensor<4xf32>) {
  // expected-error @below {{expected reflect padding 4 of dimension 0 to be less than its size 4}}
  %y = reblock.pad %x low [4] high [0] mode reflect : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @pad_C2_symmetric(%x: tensor<4xf32>) {
  // expected-error @below {{expected symmetric padding 5 of dimension 0 to be at most its size 4}}
  %y = reblock.pad %x low [0] high [5] mode symmetric : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @pad_C2_empty(%x: tensor<0xf32>) {
  // expected-error @below {{expected no edge padding of empty dimension 0, but got 2}}
  %y = reblock.pad %x low [0] high [2] mode edge : tensor<0xf32> -> tensor<?xf32>
  return
}

// -----

func.func @pad_C3(%x: tensor<4xf32>, %v: f32) {
  // expected-error @below {{expected no value in mode wrap}}
  %y = reblock.pad %x low [0] high [1] mode wrap value %v : f32 : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @pad_overflow(%x: tensor<4xf32>) {
  // expected-error @below {{padded size of dimension 0 overflows int64: 4 + 9223372036854775807}}
  %y = reblock.pad %x low [9223372036854775807] high [0] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @unpad_C1(%x: tensor<4xf32>) {
  // expected-error @below {{expected crops 3 and 2 of dimension 0 to fit in its size 4}}
  %y = reblock.unpad %x low [3] high [2] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @unpad_C2(%x: tensor<4xf32>) {
  // expected-error @below {{expected reflect padding 2 of dimension 0 to be less than its size 2}}
  %y = reblock.unpad %x low [2] high [0] mode reflect : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @extract_patches_C1(%x: tensor<1x4x1xf32>) {
  // expected-error @below {{expected rank 4 for 2 window sizes, but got rank 3}}
  %y = reblock.extract_patches %x window [2, 2] same : tensor<1x4x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @extract_patches_C2(%x: tensor<1x4x1xf32>) {
  // expected-error @below {{expected stride 0 of dimension 1 to be positive}}
  %y = reblock.extract_patches %x window [2] strides [0] same : tensor<1x4x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @extract_patches_C2_limit(%x: tensor<1x4x1xf32>) {
  // expected-error @below {{expected dilation 2147483648 of dimension 1 to be at most 2147483647}}
  %y = reblock.extract_patches %x window [2] dilations [2147483648] same : tensor<1x4x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @extract_patches_C3(%x: tensor<1x4x1xf32>) {
  // expected-error @below {{expected low padding -1 of dimension 1 to be non-negative}}
  %y = reblock.extract_patches %x window [2] low [-1] high [0] : tensor<1x4x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @extract_patches_C4(%x: tensor<1x3x1xf32>) {
  // expected-error @below {{expected the window, which spans 7, to fit in padded size 3 of dimension 1}}
  %y = reblock.extract_patches %x window [7] strides [2] valid : tensor<1x3x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @extract_patches_syntax(%x: tensor<1x3x1xf32>) {
  // expected-error @below {{expected 'valid', 'same' or 'low'}}
  %y = reblock.extract_patches %x window [1] full : tensor<1x3x1xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @accumulate_patches_C5(%x: tensor<1x3x2xf32>) {
  // expected-error @below {{expected 5 windows along dimension 1 of size 6, but the source has 3}}
  %y = reblock.accumulate_patches %x sizes [6] window [2] valid : tensor<1x3x2xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @accumulate_patches_C6(%x: tensor<1x3x3xf32>) {
  // expected-error @below {{expected channel count 3 of dimension 2 to be a multiple of window volume 2}}
  %y = reblock.accumulate_patches %x sizes [4] window [2] valid : tensor<1x3x3xf32> -> tensor<?x?x?xf32>
  return
}

// -----

!q = !quant.uniform<u8:f32:0, {0.5:1, 0.25:2}>
func.func @more_indices_than_scales(%x: tensor<?x3x!q>) {
  // expected-error @below {{expected size 2, the number of scales, in quantized dimension 0, but got 12}}
  %y = reblock.pad %x low [0, 1] high [0, 1] : tensor<?x3x!q> -> tensor<12x5x!q>
  return
}
