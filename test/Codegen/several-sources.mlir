// RUN: reblock-opt %s --split-input-file --reblock-to-llvm='cpu=znver4 explain' -o /dev/null \
// RUN:   | FileCheck %s --implicit-check-not='kernel 1'

// Each range of a row loads from one source.
// CHECK-LABEL: kernel 0: tensor<100x960xf32>
// CHECK: ] = negf(in0[{{[^]]*}}]){{$}}
// CHECK: ] = negf(in1[{{[^]]*}}]){{$}}
func.func @long_rows(%a: tensor<100x320xf32>, %b: tensor<100x640xf32>) -> tensor<100x960xf32> {
  %joined = tensor.concat dim(1) %a, %b : (tensor<100x320xf32>, tensor<100x640xf32>) -> tensor<100x960xf32>
  %y = arith.negf %joined : tensor<100x960xf32>
  return %y : tensor<100x960xf32>
}

// -----

// Interior padding is a strided insertion.
// CHECK-LABEL: kernel 0: tensor<9x199xf32>
func.func @interior_padding(%x: tensor<8x100xf32>) -> tensor<9x199xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x199xf32>
  %spread = tensor.insert_slice %x into %zeros[0, 0] [8, 100] [1, 2] : tensor<8x100xf32> into tensor<8x199xf32>
  %y = reblock.pad %spread low [1, 0] high [0, 0] mode edge : tensor<8x199xf32> -> tensor<9x199xf32>
  return %y : tensor<9x199xf32>
}

// -----

// A caller's offsets and strides are part of the addresses.
// CHECK-LABEL: kernel 0: tensor<9x64xf32>
// CHECK: out[200*d0 + d1 + 5] = {{.*}}in0[100*d0 + d1 - 97]
!source = memref<8x64xf32, strided<[100, 1], offset: 3>>
!dest = memref<9x64xf32, strided<[200, 1], offset: 5>>
func.func @strided(%source: !source, %dest: !dest) {
  %x = bufferization.to_tensor %source restrict : !source to tensor<8x64xf32>
  %y = reblock.pad %x low [1, 0] high [0, 0] : tensor<8x64xf32> -> tensor<9x64xf32>
  bufferization.materialize_in_destination %y in restrict writable %dest : (tensor<9x64xf32>, !dest) -> ()
  return
}

// -----

// The divisions of a skew cancel.
// CHECK-LABEL: kernel 0: tensor<50x50xf32>
// CHECK: out[{{.*}}] = in0[98*d0 + {{[^]]*}} + 49]{{$}}
func.func @skew(%x: tensor<50x99xf32>) -> tensor<50x50xf32> {
  %wide = reblock.pad %x low [0, 0] high [0, 1] : tensor<50x99xf32> -> tensor<50x100xf32>
  %flat = tensor.collapse_shape %wide [[0, 1]] : tensor<50x100xf32> into tensor<5000xf32>
  %long = reblock.pad %flat low [0] high [49] : tensor<5000xf32> -> tensor<5049xf32>
  %rows = tensor.expand_shape %long [[0, 1]] output_shape [51, 99] : tensor<5049xf32> into tensor<51x99xf32>
  %y = tensor.extract_slice %rows[0, 49] [50, 50] [1, 1] : tensor<51x99xf32> to tensor<50x50xf32>
  return %y : tensor<50x50xf32>
}
