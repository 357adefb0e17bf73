// A result that depends on the argument never gets a gradient of zeros by default.
// RUN: reblock-opt %s --split-input-file --reblock-vjp --verify-diagnostics

func.func @unranked(%x: tensor<3xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{has no gradient rule for its result of type 'tensor<*xf32>'; run --reblock-import first}}
  %y = "tf.Mul"(%x, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// -----

func.func @scalar(%x: tensor<f32>) -> f32 {
  %element = tensor.extract %x[] : tensor<f32>
  // expected-error @+1 {{'arith.remf' op has no gradient rule}}
  %y = arith.remf %element, %element : f32
  return %y : f32
}

// -----

func.func @second_result(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = linalg.map ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) (%element: f32, %old: f32) {
    // expected-error @+1 {{'math.sincos' op has no gradient rule}}
    %sine, %cosine = math.sincos %element : f32
    linalg.yield %cosine : f32
  }
  return %y : tensor<3xf32>
}

// -----

func.func @through_memory(%x: tensor<3xf32>) -> tensor<3xf32> {
  %buffer = memref.alloc() : memref<3xf32>
  // expected-error @+1 {{has no gradient rule: it writes to a buffer}}
  bufferization.materialize_in_destination %x in writable %buffer : (tensor<3xf32>, memref<3xf32>) -> ()
  %y = bufferization.to_tensor %buffer restrict : memref<3xf32> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @partial_write(%x: tensor<4xf32>, %part: tensor<2xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'linalg.generic' op has no gradient rule}}
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%part : tensor<2xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}
