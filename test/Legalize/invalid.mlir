// RUN: reblock-opt %s --split-input-file --reblock-check-legality --verify-diagnostics

func.func @unknown_ops(%x: tensor<4xf32>) -> tensor<1xindex> {
  %unused = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{'shape.shape_of' op cannot be compiled: reblock does not support it; lower it}}
  %0 = shape.shape_of %x : tensor<4xf32> -> tensor<1xindex>
  // expected-error @+1 {{'my.op' op cannot be compiled: its dialect is not known}}
  %1 = "my.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<1xindex>
}

// -----

func.func @rounding(%x: tensor<4xf32>) {
  %0 = arith.truncf %x to_nearest_even : tensor<4xf32> to tensor<4xf16>
  // expected-error @+1 {{'arith.truncf' op cannot be compiled: it only rounds to_nearest_even}}
  %1 = arith.truncf %x toward_zero : tensor<4xf32> to tensor<4xf16>
  return
}

// -----

!q = tensor<4x!quant.uniform<i8:f32, 0.5:3>>
func.func @quantized(%x: !q) -> tensor<4xf32> {
  // expected-error @+1 {{'quant.dcast' op cannot be compiled: quantized values can only be moved; lower the op first}}
  %0 = quant.dcast %x : !q to tensor<4xf32>
  // expected-error @+1 {{'linalg.copy' op cannot be compiled: elements of type '!quant.uniform<i8:f32, 5.000000e-01:3>' can only be moved}}
  %1 = linalg.copy ins(%x : !q) outs(%x : !q) -> !q
  return %0 : tensor<4xf32>
}

// -----

func.func @types(%unranked: tensor<*xf32>, %encoded: tensor<4xf32, "sparse">, %narrow: f8E5M2,
                 %shared: memref<4xf32, 3>, %tiled: memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>,
                 %bits: memref<8xi1>, %scalable: vector<[4]xf32>, %strings: tensor<2x!my.string>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{the rank of 'tensor<*xf32>' is unknown}}
  %0 = arith.negf %unranked : tensor<*xf32>
  // expected-error @+1 {{has an encoding}}
  %1 = math.absf %encoded : tensor<4xf32, "sparse">
  // expected-error @+1 {{elements of type 'f8E5M2' can only be moved}}
  %2 = arith.addf %narrow, %narrow : f8E5M2
  // expected-error @+1 {{has a memory space}}
  %3 = memref.load %shared[%c0] : memref<4xf32, 3>
  // expected-error @+1 {{is not strided}}
  %4 = memref.dim %tiled, %c0 : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  // expected-error @+1 {{elements of type 'i1' have another layout in a vector}}
  %5 = vector.load %bits[%c0] : memref<8xi1>, vector<8xi1>
  // expected-error @+1 {{is scalable}}
  %6 = arith.mulf %scalable, %scalable : vector<[4]xf32>
  // expected-error @+1 {{expected numbers, but got type '!my.string'}}
  %7 = tensor.extract %strings[%c0] : tensor<2x!my.string>
  // expected-error @+1 {{it may only change a scalar's signedness}}
  %8 = builtin.unrealized_conversion_cast %c0 : index to f32
  return
}

// -----

memref.global "private" constant @table : memref<f32> = dense<1.0>
func.func @buffers(%x: tensor<f32>, %value: f32, %buffer: memref<f32>) {
  // expected-error @+1 {{its buffer is read-only, but 'memref.store' writes it}}
  %0 = memref.get_global @table : memref<f32>
  memref.store %value, %0[] : memref<f32>
  // expected-error @+1 {{its buffer is read-only, but 'linalg.fill' writes it}}
  %1 = bufferization.to_buffer %x read_only : tensor<f32> to memref<f32>
  linalg.fill ins(%value : f32) outs(%1 : memref<f32>)
  // expected-error @+1 {{the pipeline frees each buffer itself}}
  memref.dealloc %buffer : memref<f32>
  return
}

// -----

func.func @forms(%x: tensor<4xi32>, %init: tensor<?x?xi32>) {
  // expected-error @+1 {{it is supported on tensors of floats}}
  %1 = linalg.softmax dimension(0) ins(%x : tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  // expected-error @+1 {{an indexing map divides by a number that is not positive}}
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod -2, 0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%init : tensor<?x?xi32>) outs(%x : tensor<4xi32>) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> tensor<4xi32>
  %2 = tensor.generate {
  ^bb0(%i: index):
    // expected-error @+1 {{it is in the scalar body of another op}}
    %padded = reblock.pad %x low [1] high [0] : tensor<4xi32> -> tensor<5xi32>
    %element = tensor.extract %padded[%i] : tensor<5xi32>
    tensor.yield %element : i32
  } : tensor<4xi32>
  return
}
