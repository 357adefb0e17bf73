// The inputs are 1, 2, 3 and so on. The results were worked out by hand.
// RUN: reblock-run %s --entry=strided | FileCheck %s --check-prefix=STRIDED
// RUN: reblock-run %s --entry=dynamic | FileCheck %s --check-prefix=DYNAMIC
// RUN: reblock-run %s --entry=branch | FileCheck %s --check-prefix=BRANCH
// RUN: reblock-run %s --entry=loop --backend=gpu-emulator | FileCheck %s --check-prefix=LOOP
// RUN: not reblock-run %s --entry=bad_concat 2>&1 | FileCheck %s --check-prefix=CONCAT
// RUN: not reblock-run %s --entry=bad_reshape 2>&1 | FileCheck %s --check-prefix=RESHAPE
// A GPU rejects a program whose sizes are known only once its ops have run.
// RUN: reblock-compile %s --entry=unknown --target=cuda --name=kernel -o %t.so
// RUN: reblock-run %s --entry=dynamic --backend=gpu-emulator | FileCheck %s --check-prefix=DYNAMIC

// Slices that have strides and drop dimensions.
func.func @strided(%x: tensor<4x1x2xi32>, %new: tensor<2x1xi32>, %one: tensor<i64>) -> (tensor<8xi32>, tensor<2x1xi32>) {
  // STRIDED: [1 1 3 4 5 2 7 8]
  %0 = tensor.insert_slice %new into %x[0, 0, 1] [2, 1, 1] [2, 2, 1] : tensor<2x1xi32> into tensor<4x1x2xi32>
  %flat = tensor.collapse_shape %0 [[0, 1, 2]] : tensor<4x1x2xi32> into tensor<8xi32>
  // STRIDED-NEXT: [4]
  // STRIDED-NEXT: [6]
  %bits = tensor.extract %one[] : tensor<i64>
  %step = arith.index_cast %bits : i64 to index
  %1 = tensor.extract_slice %x[1, 0, 1] [2, 1, 1] [%step, 2, 3] : tensor<4x1x2xi32> to tensor<2x1xi32>
  return %flat, %1 : tensor<8xi32>, tensor<2x1xi32>
}

func.func @unknown(%x: tensor<?x?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.concat dim(1) %x, %x : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %twelve = arith.constant dense<12> : tensor<1xi32>
  %1 = tensor.reshape %0(%twelve) : (tensor<?x?xi32>, tensor<1xi32>) -> tensor<?xi32>
  %n = tensor.dim %x, %c0 : tensor<?x?xi32>
  %2 = tensor.pad %1 low[0] high[%n] {
  ^bb0(%i: index):
    %position = arith.index_cast %i : index to i32
    tensor.yield %position : i32
  } : tensor<?xi32> to tensor<?xi32>
  %size = tensor.dim %2, %c0 : tensor<?xi32>
  %3 = tensor.generate %size {
  ^bb0(%i: index):
    %element = tensor.extract %2[%i] : tensor<?xi32>
    %twice = arith.addi %element, %element : i32
    tensor.yield %twice : i32
  } : tensor<?xi32>
  return %3 : tensor<?xi32>
}

// DYNAMIC: [ 2 4 6 2 4 6 8 10 12 8 10 12 24 26]
func.func @dynamic(%static: tensor<2x3xi32>) -> tensor<?xi32> {
  %x = tensor.cast %static : tensor<2x3xi32> to tensor<?x?xi32>
  %y = call @unknown(%x) : (tensor<?x?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// The result's sizes need the branch, and so its operand.
// BRANCH: {{\[\[}}1 2]]
func.func @branch(%x: tensor<2xi32>, %sizes: tensor<2xi64>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = tensor.extract %sizes[%c0] : tensor<2xi64>
  %two = tensor.extract %sizes[%c1] : tensor<2xi64>
  %rows = arith.index_cast %one : i64 to index
  %columns = arith.index_cast %two : i64 to index
  %any = tensor.cast %x : tensor<2xi32> to tensor<?xi32>
  %0 = tensor.expand_shape %any [[0, 1]] output_shape [%rows, %columns] : tensor<?xi32> into tensor<?x?xi32>
  %isWide = arith.cmpi slt, %rows, %columns : index
  %y = scf.if %isWide -> tensor<?x?xi32> {
    scf.yield %0 : tensor<?x?xi32>
  } else {
    %twice = arith.addi %0, %0 : tensor<?x?xi32>
    scf.yield %twice : tensor<?x?xi32>
  }
  return %y : tensor<?x?xi32>
}

// LOOP: [ 8 16]
func.func @loop(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> tensor<2xi32> {
    %twice = arith.addi %sum, %sum : tensor<2xi32>
    scf.yield %twice : tensor<2xi32>
  }
  return %y : tensor<2xi32>
}

// CONCAT: error: {{.*}}'tensor.concat' op expected its inputs to agree in dimension 1, but got sizes 3 and
func.func @bad_concat(%x: tensor<2x3xi32>, %static: tensor<2x2xi32>) -> tensor<?x3xi32> {
  %z = tensor.cast %static : tensor<2x2xi32> to tensor<?x?xi32>
  %y = tensor.concat dim(0) %x, %z : (tensor<2x3xi32>, tensor<?x?xi32>) -> tensor<?x3xi32>
  return %y : tensor<?x3xi32>
}

// RESHAPE: error: {{.*}}'tensor.reshape' op expected size 6 of dimension 0 to split into parts with that product, but got 2
func.func @bad_reshape(%x: tensor<2x3xi32>, %shape: tensor<2xi32>) -> tensor<?x?xi32> {
  %y = tensor.reshape %x(%shape) : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}
