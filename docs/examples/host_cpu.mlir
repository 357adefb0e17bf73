func.func @main(%in: memref<2xf32>, %out: memref<4xf32>, %own: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%own : memref<8xf32>)
  %x = bufferization.to_tensor %in restrict : memref<2xf32> to tensor<2xf32>
  %y = reblock.pad %x low [1] high [1] : tensor<2xf32> -> tensor<4xf32>
  bufferization.materialize_in_destination %y in restrict writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  memref.dealloc %own : memref<8xf32>
  return
}
