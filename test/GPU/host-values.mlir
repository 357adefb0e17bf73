// What the host computes for a kernel: fill values, and the indices of a loop.
// RUN: reblock-run %s --entry=fill --backend=gpu-emulator | FileCheck %s --check-prefix=FILL
// RUN: reblock-run %s --entry=rows --backend=gpu-emulator | FileCheck %s --check-prefix=ROWS

// The host's bf16 arithmetic calls no function of a recent libgcc.
// RUN: reblock-compile %s --entry=fill --target=cuda --name=fill -o %t.so
// RUN: llvm-nm --undefined-only %t.so | not grep bf2

// FILL: [1. 1. 2. 3.]
func.func @fill(%x: tensor<3xf32>, %value: tensor<f32>) -> tensor<4xf32> {
  %narrow = arith.truncf %value : tensor<f32> to tensor<bf16>
  %wide = arith.extf %narrow : tensor<bf16> to tensor<f32>
  %fill = tensor.extract %wide[] : tensor<f32>
  %y = reblock.pad %x low [1] high [0] value %fill : f32 : tensor<3xf32> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// ROWS: {{\[}}[2 1 2]
// ROWS-NEXT: [4 3 4]
// ROWS-NEXT: [6 5 6]]
func.func @rows(%x: tensor<3x2xi32>) -> tensor<3x3xi32> {
  %empty = tensor.empty() : tensor<3x3xi32>
  %y = scf.forall (%row) in (3) shared_outs(%out = %empty) -> tensor<3x3xi32> {
    %part = tensor.extract_slice %x[%row, 0] [1, 2] [1, 1] : tensor<3x2xi32> to tensor<2xi32>
    %padded = reblock.pad %part low [1] high [0] mode wrap : tensor<2xi32> -> tensor<3xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %padded into %out[%row, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<3x3xi32>
    }
  }
  return %y : tensor<3x3xi32>
}
