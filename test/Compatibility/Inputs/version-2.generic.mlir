"builtin.module"() ({
  "func.func"() <{function_type = (tensor<1x65x65x728xf32>, index, f32) -> (), sym_name = "batch"}> ({
  ^bb0(%arg5: tensor<1x65x65x728xf32>, %arg6: index, %arg7: f32):
    %11 = "reblock.space_to_batch"(%arg5, %arg6, %arg7) <{operandSegmentSizes = array<i32: 1, 0, 0, 1, 1>, static_block = array<i64: 2, 2>, static_high = array<i64: 3, -9223372036854775808>, static_low = array<i64: 2, 2>}> : (tensor<1x65x65x728xf32>, index, f32) -> tensor<4x35x?x728xf32>
    %12 = "reblock.batch_to_space"(%11, %arg6) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_block = array<i64: -9223372036854775808>, static_high = array<i64: 1>, static_low = array<i64: 0>}> : (tensor<4x35x?x728xf32>, index) -> tensor<?x?x?x728xf32>
    %13 = "reblock.space_to_batch"(%arg5) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_block = array<i64>, static_high = array<i64>, static_low = array<i64>}> : (tensor<1x65x65x728xf32>) -> tensor<1x65x65x728xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x4x6x6xui8>) -> (), sym_name = "depth"}> ({
  ^bb0(%arg4: tensor<1x4x6x6xui8>):
    %9 = "reblock.space_to_depth"(%arg4) <{layout = #reblock.layout<channels_last>, order = #reblock.channel_order<dcr>, static_block = array<i64: 2, 3>}> : (tensor<1x4x6x6xui8>) -> tensor<1x2x2x36xui8>
    %10 = "reblock.depth_to_space"(%arg4) <{layout = #reblock.layout<channels_first>, order = #reblock.channel_order<crd>, static_block = array<i64: 2, 2>}> : (tensor<1x4x6x6xui8>) -> tensor<1x1x12x12xui8>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<0x3xcomplex<f32>>, tensor<i1>) -> (), sym_name = "pads"}> ({
  ^bb0(%arg2: tensor<0x3xcomplex<f32>>, %arg3: tensor<i1>):
    %6 = "reblock.pad"(%arg2) <{mode = #reblock.pad_mode<wrap>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_high = array<i64: 0, 1>, static_low = array<i64: 0, 7>}> : (tensor<0x3xcomplex<f32>>) -> tensor<0x11xcomplex<f32>>
    %7 = "reblock.unpad"(%6) <{mode = #reblock.pad_mode<symmetric>, operandSegmentSizes = array<i32: 1, 0, 0>, static_high = array<i64: 0, 0>, static_low = array<i64: 0, 2>}> : (tensor<0x11xcomplex<f32>>) -> tensor<0x9xcomplex<f32>>
    %8 = "reblock.pad"(%arg3) <{mode = #reblock.pad_mode<constant>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_high = array<i64>, static_low = array<i64>}> : (tensor<i1>) -> tensor<i1>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x8x8x8x2xbf16>, index) -> (), sym_name = "patches"}> ({
  ^bb0(%arg0: tensor<1x8x8x8x2xbf16>, %arg1: index):
    %0 = "reblock.extract_patches"(%arg0) <{dilations = array<i64: 1, 2, 3>, layout = #reblock.layout<channels_last>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, order = #reblock.channel_order<dcr>, padding = #reblock.window_padding<valid>, static_high = array<i64>, static_low = array<i64>, strides = array<i64: 1, 1, 1>, window = array<i64: 2, 2, 2>}> : (tensor<1x8x8x8x2xbf16>) -> tensor<1x7x6x5x16xbf16>
    %1 = "reblock.extract_patches"(%arg0, %arg1) <{dilations = array<i64: 1, 1, 1>, layout = #reblock.layout<channels_last>, operandSegmentSizes = array<i32: 1, 1, 0, 0>, order = #reblock.channel_order<dcr>, padding = #reblock.window_padding<explicit>, static_high = array<i64: 1, 0, 0>, static_low = array<i64: 0, 0, -9223372036854775808>, strides = array<i64: 1, 1, 1>, window = array<i64: 1, 1, 3>}> : (tensor<1x8x8x8x2xbf16>, index) -> tensor<1x9x8x?x6xbf16>
    %2 = "reblock.accumulate_patches"(%arg0, %arg1) <{dilations = array<i64: 1, 1, 1>, layout = #reblock.layout<channels_last>, operandSegmentSizes = array<i32: 1, 1, 0, 0>, order = #reblock.channel_order<dcr>, padding = #reblock.window_padding<same>, static_high = array<i64>, static_low = array<i64>, static_sizes = array<i64: 15, 16, -9223372036854775808>, strides = array<i64: 2, 2, 2>, window = array<i64: 2, 1, 1>}> : (tensor<1x8x8x8x2xbf16>, index) -> tensor<1x15x16x?x1xbf16>
    %3 = "reblock.extract_patches"(%arg0) <{dilations = array<i64: 1, 1, 1>, layout = #reblock.layout<channels_first>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, order = #reblock.channel_order<crd>, padding = #reblock.window_padding<valid>, static_high = array<i64>, static_low = array<i64>, strides = array<i64: 1, 1, 1>, window = array<i64: 2, 2, 1>}> : (tensor<1x8x8x8x2xbf16>) -> tensor<1x32x7x7x2xbf16>
    %4 = "reblock.accumulate_patches"(%3) <{dilations = array<i64: 1, 1, 1>, layout = #reblock.layout<channels_first>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, order = #reblock.channel_order<dcr>, padding = #reblock.window_padding<valid>, static_high = array<i64>, static_low = array<i64>, static_sizes = array<i64: 8, 8, 2>, strides = array<i64: 1, 1, 1>, window = array<i64: 2, 2, 1>}> : (tensor<1x32x7x7x2xbf16>) -> tensor<1x8x8x8x2xbf16>
    %5 = "reblock.extract_patches"(%arg0) <{dilations = array<i64: 1, 1, 1>, layout = #reblock.layout<channels_last>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, order = #reblock.channel_order<crd>, padding = #reblock.window_padding<same>, static_high = array<i64>, static_low = array<i64>, strides = array<i64: 1, 1, 1>, window = array<i64: 2, 1, 1>}> : (tensor<1x8x8x8x2xbf16>) -> tensor<1x8x8x8x4xbf16>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

