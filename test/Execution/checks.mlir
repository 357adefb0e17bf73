// An index out of range or a zero divisor is a returned error. The inputs count from 1.
// RUN: not reblock-run %s --entry=short_operand 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not reblock-run %s --entry=short_operand --backend=gpu-emulator 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: reblock-run %s --entry=loose_bounds | FileCheck %s --check-prefix=LOOSE
// RUN: not reblock-run %s --entry=computed_index 2>&1 | FileCheck %s --check-prefix=COMPUTED
// RUN: not reblock-run %s --entry=computed_index --backend=gpu-emulator 2>&1 | FileCheck %s --check-prefix=COMPUTED
// RUN: not reblock-run %s --entry=gather 2>&1 | FileCheck %s --check-prefix=GATHER
// RUN: reblock-run %s --entry=gather --backend=gpu-emulator | FileCheck %s --check-prefix=CLAMPED
// RUN: reblock-run %s --entry=guarded_gather | FileCheck %s --check-prefix=GUARDED
// RUN: not reblock-run %s --entry=chase 2>&1 | FileCheck %s --check-prefix=CHASE
// RUN: not reblock-run %s --entry=divide 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: reblock-run %s --entry=divide --backend=gpu-emulator | FileCheck %s --check-prefix=ZERO
// RUN: reblock-run %s --entry=overflow | FileCheck %s --check-prefix=OVERFLOW
// RUN: not reblock-run %s --entry=power 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not reblock-run %s --entry=scalar_divisor 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not reblock-run %s --entry=store 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not reblock-run %s --entry=splat 2>&1 | FileCheck %s --check-prefix=SPLAT
// RUN: not reblock-run %s --entry=slice 2>&1 | FileCheck %s --check-prefix=SLICE

#id = affine_map<(i) -> (i)>
!t = tensor<4xi32>

// SHORT: error: {{.*}}'linalg.generic' op expected index 4 to be inside size 4 of dimension 0 of operand 0
func.func @short_operand(%static: !t) -> tensor<10xi32> {
  %x = tensor.cast %static : !t to tensor<?xi32>
  %empty = tensor.empty() : tensor<10xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<?xi32>) outs(%empty : tensor<10xi32>) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> tensor<10xi32>
  return %y : tensor<10xi32>
}

// The index's bound is 7, but it only takes the values 0, 3 and 6.
// LOOSE: [1 4 7]
func.func @loose_bounds(%static: tensor<7xi32>) -> tensor<3xi32> {
  %x = tensor.cast %static : tensor<7xi32> to tensor<?xi32>
  %empty = tensor.empty() : tensor<3xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> ((i * 11) mod 8)>, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<?xi32>) outs(%empty : tensor<3xi32>) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// COMPUTED: error: {{.*}}'tensor.extract' op expected index 4 to be inside size 4 of dimension 0
func.func @computed_index(%x: !t) -> !t {
  %y = tensor.generate {
  ^bb0(%i: index):
    %narrow = arith.index_cast %i : index to i32
    %square = arith.muli %narrow, %narrow : i32
    %index = arith.index_cast %square : i32 to index
    %element = tensor.extract %x[%index] : !t
    tensor.yield %element : i32
  } : !t
  return %y : !t
}

// GATHER: error: {{.*}}'tensor.extract' op expected index 4 to be inside size 4 of dimension 0
// CLAMPED: [2 3 4 4]
func.func @gather(%static: !t, %indices: !t) -> !t {
  %x = tensor.cast %static : !t to tensor<?xi32>
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%indices : !t) outs(%indices : !t) {
  ^bb0(%bits: i32, %old: i32):
    %index = arith.index_cast %bits : i32 to index
    %element = tensor.extract %x[%index] : tensor<?xi32>
    linalg.yield %element : i32
  } -> !t
  return %y : !t
}

// An access that does not run is no error.
// GUARDED: [2 3 4 0]
func.func @guarded_gather(%x: !t, %indices: !t) -> !t {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%indices : !t) outs(%indices : !t) {
  ^bb0(%bits: i32, %old: i32):
    %isPast = arith.cmpi sge, %bits, %four : i32
    %result = scf.if %isPast -> i32 {
      scf.yield %zero : i32
    } else {
      %index = arith.index_cast %bits : i32 to index
      %element = tensor.extract %x[%index] : !t
      scf.yield %element : i32
    }
    linalg.yield %result : i32
  } -> !t
  return %y : !t
}

// Each index is the element that the iteration before it read.
// CHASE: error: {{.*}}'tensor.extract' op expected index 4 to be inside size 4 of dimension 0
func.func @chase(%x: !t, %start: tensor<i32>) -> tensor<i32> {
  %y = linalg.reduce ins(%x : !t) outs(%start : tensor<i32>) dimensions = [0] (%unused: i32, %bits: i32) {
    %index = arith.index_cast %bits : i32 to index
    %element = tensor.extract %x[%index] : !t
    linalg.yield %element : i32
  }
  return %y : tensor<i32>
}

// DIVIDE: error: {{.*}}expected a non-zero divisor, but got 0
// ZERO: [-1 0 3 2]
func.func @divide(%x: !t) -> !t {
  %two = arith.constant dense<2> : !t
  %divisor = arith.subi %x, %two : !t
  %y = arith.divsi %x, %divisor : !t
  return %y : !t
}

// OVERFLOW: [-2147483648]
// OVERFLOW-NEXT: [0]
func.func @overflow(%one: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
  %zero = arith.constant dense<0> : tensor<1xi32>
  %least = arith.constant dense<-2147483648> : tensor<1xi32>
  %divisor = arith.subi %zero, %one : tensor<1xi32>
  %0 = arith.floordivsi %least, %divisor : tensor<1xi32>
  %1 = arith.remsi %least, %divisor : tensor<1xi32>
  return %0, %1 : tensor<1xi32>, tensor<1xi32>
}

func.func @power(%x: !t) -> !t {
  %minusOne = arith.constant dense<-1> : !t
  %base = arith.addi %x, %minusOne : !t
  %y = math.ipowi %base, %minusOne : !t
  return %y : !t
}

func.func @scalar_divisor(%one: tensor<i32>) -> tensor<i32> {
  %c1 = arith.constant 1 : i32
  %number = tensor.extract %one[] : tensor<i32>
  %zero = arith.subi %number, %c1 : i32
  %rest = arith.remui %c1, %zero : i32
  %y = tensor.from_elements %rest : tensor<i32>
  return %y : tensor<i32>
}

// STORE: error: {{.*}}'memref.store' op expected index 4 to be inside size 4 of dimension 0
func.func @store(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %buffer = memref.alloc() : memref<4xi32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %bits = tensor.extract %x[%i] : !t
    %index = arith.index_cast %bits : i32 to index
    memref.store %bits, %buffer[%index] : memref<4xi32>
  }
  %y = bufferization.to_tensor %buffer restrict : memref<4xi32> to !t
  return %y : !t
}

// SPLAT: error: {{.*}}'tensor.splat' op expected size -1 of dimension 0 to be non-negative
func.func @splat(%one: tensor<i32>) -> tensor<?xi32> {
  %c2 = arith.constant 2 : i32
  %number = tensor.extract %one[] : tensor<i32>
  %bits = arith.subi %number, %c2 : i32
  %size = arith.index_cast %bits : i32 to index
  %y = tensor.splat %number[%size] : tensor<?xi32>
  return %y : tensor<?xi32>
}

// SLICE: error: {{.*}}'tensor.extract_slice' op expected 3 elements from offset 0 by stride 2 to fit in size 4 of dimension 0
func.func @slice(%x: !t) -> tensor<3xi32> {
  %c1 = arith.constant 1 : index
  %bits = tensor.extract %x[%c1] : !t
  %stride = arith.index_cast %bits : i32 to index
  %y = tensor.extract_slice %x[0] [3] [%stride] : !t to tensor<3xi32>
  return %y : tensor<3xi32>
}
