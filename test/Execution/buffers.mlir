// Tensors keep their values, whatever buffers they come from or go to. The inputs count from 1.
// RUN: reblock-run %s --entry=strided | FileCheck %s --check-prefix=STRIDED
// RUN: reblock-run %s --entry=aliased | FileCheck %s --check-prefix=ALIASED
// RUN: reblock-run %s --entry=read_only | FileCheck %s --check-prefix=READ
// RUN: reblock-run %s --entry=read_only --backend=gpu-emulator | FileCheck %s --check-prefix=READ
// RUN: reblock-run %s --entry=partial | FileCheck %s --check-prefix=PARTIAL
// RUN: reblock-run %s --entry=partial --backend=gpu-emulator | FileCheck %s --check-prefix=PARTIAL
// RUN: reblock-run %s --entry=select | FileCheck %s --check-prefix=SELECT
// RUN: reblock-run %s --entry=select --backend=gpu-emulator | FileCheck %s --check-prefix=SELECT

!column = memref<3xi32, strided<[2], offset: 1>>
func.func @strided(%x: tensor<2xi32>) -> (tensor<6xi32>, tensor<4xi32>) {
  %buffer = memref.alloc() : memref<6xi32>
  %nine = arith.constant 9 : i32
  linalg.fill ins(%nine : i32) outs(%buffer : memref<6xi32>)
  %column = memref.subview %buffer[1] [3] [2] : memref<6xi32> to !column
  %y = reblock.pad %x low [1] high [0] : tensor<2xi32> -> tensor<3xi32>
  bufferization.materialize_in_destination %y in restrict writable %column : (tensor<3xi32>, !column) -> ()
  // STRIDED: [9 0 9 1 9 2]
  %0 = bufferization.to_tensor %buffer restrict : memref<6xi32> to tensor<6xi32>
  // STRIDED-NEXT: [0 1 2 0]
  %source = bufferization.to_tensor %column : !column to tensor<3xi32>
  %1 = reblock.pad %source low [0] high [1] : tensor<3xi32> -> tensor<4xi32>
  return %0, %1 : tensor<6xi32>, tensor<4xi32>
}

func.func @aliased(%x: tensor<300xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %buffer = memref.alloc() : memref<300xi32>
  bufferization.materialize_in_destination %x in writable %buffer : (tensor<300xi32>, memref<300xi32>) -> ()
  %before = bufferization.to_tensor %buffer restrict : memref<300xi32> to tensor<300xi32>
  %padded = reblock.pad %before low [1] high [0] : tensor<300xi32> -> tensor<301xi32>
  %shifted = reblock.unpad %padded low [0] high [1] : tensor<301xi32> -> tensor<300xi32>
  bufferization.materialize_in_destination %shifted in restrict writable %buffer : (tensor<300xi32>, memref<300xi32>) -> ()
  %after = bufferization.to_tensor %buffer restrict : memref<300xi32> to tensor<300xi32>
  // ALIASED: [200 201 202]
  %0 = tensor.extract_slice %after[200] [3] [1] : tensor<300xi32> to tensor<3xi32>
  // The pad came before the write.
  // ALIASED-NEXT: [200 201 202]
  %1 = tensor.extract_slice %padded[200] [3] [1] : tensor<301xi32> to tensor<3xi32>
  return %0, %1 : tensor<3xi32>, tensor<3xi32>
}

!t = tensor<2xi32>
func.func @read_only(%x: !t, %one: tensor<i64>) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant dense<9> : tensor<1xi32>
  %bits = tensor.extract %one[] : tensor<i64>
  %case = arith.index_cast %bits : i64 to index
  %chosen = scf.index_switch %case -> !t
  case 1 {
    scf.yield %x : !t
  }
  default {
    %twice = arith.addi %x, %x : !t
    scf.yield %twice : !t
  }
  // READ: [10 4]
  %changed = tensor.insert_slice %nine into %chosen[0] [1] [1] : tensor<1xi32> into !t
  %0 = arith.addi %changed, %x : !t

  // READ-NEXT: [9 8]
  %unused, %1 = scf.for %i = %c0 to %c2 step %c1 iter_args(%state = %x, %last = %x) -> (!t, !t) {
    %updated = tensor.insert_slice %nine into %state[0] [1] [1] : tensor<1xi32> into !t
    %constant = arith.constant dense<[7, 8]> : !t
    scf.yield %constant, %updated : !t, !t
  }
  return %0, %1 : !t, !t
}

func.func @partial(%x: !t, %base: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %tens = arith.constant dense<10> : !t
  %diagonal = arith.muli %x, %tens : !t
  // PARTIAL: [10 2]
  // PARTIAL-NEXT: [ 3 20]
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%diagonal : !t) outs(%base : tensor<2x2xi32>) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

func.func @select(%static: !t, %true: tensor<i1>) -> tensor<?xi32> {
  %x = tensor.cast %static : !t to tensor<?xi32>
  %condition = tensor.extract %true[] : tensor<i1>
  %longer = reblock.pad %x low [1] high [0] : tensor<?xi32> -> tensor<?xi32>
  // SELECT: [0 1 2]
  %y = arith.select %condition, %longer, %x : tensor<?xi32>
  return %y : tensor<?xi32>
}
