// A scalar is passed as a tensor of rank 0, and an index as an int64.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x', np.uint8([1, 2, 3])); np.save('low', np.int64(2)); np.save('fill', np.uint8(200))"
// DEFINE: %{run} = reblock-run %s --entry=main --input=x.npy --input=low.npy --input=fill.npy
// RUN: %{run} | FileCheck %s
// RUN: %{run} --backend=gpu-emulator | FileCheck %s
// RUN: reblock-compile %s --entry=main -o kernel.o && FileCheck %s --check-prefix=HEADER < kernel.h
// RUN: reblock-run %s --entry=indices | FileCheck %s --check-prefix=INDICES

// CHECK: [200 200 1 2 3]
// CHECK-NEXT: 5
// HEADER: inputs[1] tensor<i64>
// HEADER: outputs[1] tensor<i64>
func.func @main(%x: tensor<3xui8>, %low: index, %fill: ui8) -> (tensor<?xui8>, index) {
  %c0 = arith.constant 0 : index
  %y = reblock.pad %x low [%low] high [0] value %fill : ui8 : tensor<3xui8> -> tensor<?xui8>
  %size = tensor.dim %y, %c0 : tensor<?xui8>
  return %y, %size : tensor<?xui8>, index
}

// INDICES: [2 4]
func.func @indices(%x: tensor<2xindex>) -> tensor<2xindex> {
  %y = arith.addi %x, %x : tensor<2xindex>
  return %y : tensor<2xindex>
}
