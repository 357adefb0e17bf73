// Each supported op that is not scalar arithmetic. The inputs count from 1, and the
// results were worked out by hand.
// RUN: reblock-run %s --entry=tensors | FileCheck %s --check-prefix=TENSOR
// RUN: reblock-run %s --entry=unsigned | FileCheck %s --check-prefix=UNSIGNED
// RUN: reblock-run %s --entry=control_flow | FileCheck %s --check-prefix=SCF
// RUN: reblock-run %s --entry=affine_ops | FileCheck %s --check-prefix=AFFINE
// RUN: reblock-run %s --entry=buffers | FileCheck %s --check-prefix=BUFFER
// RUN: reblock-run %s --entry=views | FileCheck %s --check-prefix=VIEW
// RUN: reblock-run %s --entry=vectors | FileCheck %s --check-prefix=VECTOR
// RUN: reblock-run %s --entry=vector_accesses | FileCheck %s --check-prefix=ACCESS

!row = tensor<4xi32>

func.func @tensors(%x: !row) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = tensor.extract %x[%c1] : !row
  %rank = tensor.rank %x : !row
  %twos = tensor.splat %two[%rank] : tensor<?xi32>
  %pair = tensor.from_elements %two, %two : tensor<2xi32>
  %inserted = tensor.insert %two into %x[%c0] : !row
  %undefined = ub.poison : i32
  %low = llvm.add %two, %two : i32
  %last = tensor.insert %low into %pair[%c1] : tensor<2xi32>
  // TENSOR: [2 2 4 2 2 3 4]
  %y = tensor.concat dim(0) %twos, %last, %inserted : (tensor<?xi32>, tensor<2xi32>, !row) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// UNSIGNED: [1 3 5]
func.func @unsigned(%x: tensor<3xui8>) -> tensor<3xui8> {
  %y = linalg.map ins(%x : tensor<3xui8>) outs(%x : tensor<3xui8>) (%element: ui8, %old: ui8) {
    %i = linalg.index 0 : index
    %position = arith.index_cast %i : index to i8
    %bits = builtin.unrealized_conversion_cast %element : ui8 to i8
    %sum = arith.addi %bits, %position : i8
    %result = builtin.unrealized_conversion_cast %sum : i8 to ui8
    linalg.yield %result : ui8
  }
  return %y : tensor<3xui8>
}

func.func @control_flow(%x: !row) -> (!row, !row, !row, tensor<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  // SCF: [ 8 16 24 32]
  %count, %doubled = scf.while (%i = %c0, %t = %x) : (index, !row) -> (index, !row) {
    %continues = arith.cmpi slt, %i, %c3 : index
    scf.condition(%continues) %i, %t : index, !row
  } do {
  ^bb0(%i: index, %t: !row):
    %next = arith.addi %i, %c1 : index
    %twice = arith.addi %t, %t : !row
    scf.yield %next, %twice : index, !row
  }
  // SCF-NEXT: [ 1 4 9 16]
  %squares = scf.execute_region -> !row {
    %chosen = scf.index_switch %count -> !row
    case 3 {
      %square = arith.muli %x, %x : !row
      scf.yield %square : !row
    }
    default {
      scf.yield %x : !row
    }
    scf.yield %chosen : !row
  }
  // SCF-NEXT: [4 3 2 1]
  %reversed = scf.forall (%i) in (4) shared_outs(%out = %x) -> !row {
    %mirror = arith.subi %c3, %i : index
    %element = tensor.extract_slice %x[%i] [1] [1] : !row to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %element into %out[%mirror] [1] [1] : tensor<1xi32> into !row
    }
  }
  // SCF-NEXT: 10
  %zero = arith.constant 0 : i32
  %sum = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> i32 {
    %element = tensor.extract %x[%i] : !row
    scf.reduce(%element : i32) {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  %total = tensor.from_elements %sum : tensor<i32>
  return %doubled, %squares, %reversed, %total : !row, !row, !row, tensor<i32>
}

func.func @affine_ops(%x: !row) -> (!row, tensor<6xi32>) {
  // AFFINE: [2 4 3 4]
  %buffer = memref.alloc() : memref<4xi32>
  affine.parallel (%i) = (0) to (4) {
    %element = tensor.extract %x[%i] : !row
    affine.store %element, %buffer[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    affine.if affine_set<(i) : (1 - i >= 0)>(%i) {
      %element = affine.load %buffer[%i] : memref<4xi32>
      %twice = arith.addi %element, %element : i32
      affine.store %twice, %buffer[%i] : memref<4xi32>
      affine.yield
    }
  }
  %y = bufferization.to_tensor %buffer restrict : memref<4xi32> to !row

  // Index i is clamped to [1, 4], lowered by 1, and transposed as 2x2.
  // AFFINE-NEXT: [1 1 3 2 4 4]
  %z = tensor.generate {
  ^bb0(%i: index):
    %raised = affine.max affine_map<(i) -> (i, 1)>(%i)
    %clamped = affine.min affine_map<(i) -> (i, 4)>(%raised)
    %lowered = affine.apply affine_map<(i) -> (i - 1)>(%clamped)
    %row, %column = affine.delinearize_index %lowered into (2, 2) : index, index
    %index = affine.linearize_index [%column, %row] by (2, 2) : index
    %element = tensor.extract %x[%index] : !row
    tensor.yield %element : i32
  } : tensor<6xi32>
  return %y, %z : !row, tensor<6xi32>
}

memref.global "private" constant @tens : memref<4xi32> = dense<[10, 20, 30, 40]>

func.func @buffers(%x: !row) -> (!row, !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tens = memref.get_global @tens : memref<4xi32>
  %buffer = memref.alloca() : memref<4xi32>
  memref.copy %tens, %buffer : memref<4xi32> to memref<4xi32>
  %input = bufferization.to_buffer %x read_only : !row to memref<4xi32>
  memref.prefetch %input[%c0], read, locality<3>, data : memref<4xi32>
  %two = memref.load %input[%c1] : memref<4xi32>
  memref.store %two, %buffer[%c0] : memref<4xi32>
  %old = memref.atomic_rmw addi %two, %buffer[%c1] : (i32, memref<4xi32>) -> i32
  %copy = bufferization.clone %buffer : memref<4xi32> to memref<4xi32>
  // BUFFER: [ 2 22 30 40]
  %y = bufferization.to_tensor %copy restrict : memref<4xi32> to !row
  // BUFFER-NEXT: [1 2 3 4]
  %empty = bufferization.alloc_tensor() : !row
  %z = bufferization.materialize_in_destination %x in %empty : (!row, !row) -> !row
  return %y, %z : !row, !row
}

func.func @views(%x: !row) -> tensor<5xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %input = bufferization.to_buffer %x read_only : !row to memref<4xi32>
  %aligned = memref.assume_alignment %input, 4 : memref<4xi32>
  %square = memref.expand_shape %aligned [[0, 1]] output_shape [2, 2] : memref<4xi32> into memref<2x2xi32>
  %transposed = memref.transpose %square (i, j) -> (j, i) : memref<2x2xi32> to memref<2x2xi32, strided<[1, 2]>>
  %a = memref.load %transposed[%c0, %c1] : memref<2x2xi32, strided<[1, 2]>>
  %flat = memref.collapse_shape %square [[0, 1]] : memref<2x2xi32> into memref<4xi32>
  %odd = memref.subview %flat[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  %b = memref.load %odd[%c1] : memref<2xi32, strided<[2], offset: 1>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %odd
      : memref<2xi32, strided<[2], offset: 1>> -> memref<i32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [0], sizes: [4], strides: [1] : memref<i32> to memref<4xi32>
  %c = memref.load %again[%offset] : memref<4xi32>
  %dynamic = memref.cast %input : memref<4xi32> to memref<?xi32>
  %length = memref.dim %dynamic, %c0 : memref<?xi32>
  %rank = memref.rank %dynamic : memref<?xi32>
  %last = arith.subi %length, %rank : index
  %d = memref.alloca_scope -> i32 {
    %shape = memref.alloca() : memref<1xindex>
    memref.store %length, %shape[%c0] : memref<1xindex>
    %reshaped = memref.reshape %square(%shape) : (memref<2x2xi32>, memref<1xindex>) -> memref<?xi32>
    %element = memref.load %reshaped[%last] : memref<?xi32>
    memref.alloca_scope.return %element : i32
  }
  %bytes = memref.alloc() : memref<8xi8>
  %words = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32>
  memref.store %a, %words[%c1] : memref<2xi32>
  %address = memref.extract_aligned_pointer_as_index %words : memref<2xi32> -> index
  %e = memref.load %words[%c1] : memref<2xi32>
  // VIEW: [3 4 2 4 3]
  %y = tensor.from_elements %a, %b, %c, %d, %e : tensor<5xi32>
  return %y : tensor<5xi32>
}

func.func @vectors(%x: tensor<4xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %v = vector.transfer_read %x[%c0], %zero : tensor<4xf32>, vector<4xf32>
  %even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  %swapped = vector.interleave %odd, %even : vector<2xf32> -> vector<4xf32>
  // 2*1 + 1, 1*2 + 2, 4*3 + 3 and 3*4 + 4 add up to 38.
  %fused = vector.fma %swapped, %v, %v : vector<4xf32>
  %a = vector.reduction <add>, %fused : vector<4xf32> into f32
  %square = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %transposed = vector.transpose %square, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %b = vector.extract %transposed[0, 1] : f32 from vector<2x2xf32>
  %c = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                        iterator_types = ["reduction"]} %even, %odd, %zero : vector<2xf32>, vector<2xf32> into f32
  %products = vector.outerproduct %even, %odd : vector<2xf32>, vector<2xf32>
  %d = vector.extract %products[1, 1] : f32 from vector<2x2xf32>
  %head = vector.from_elements %a, %b, %c, %d : vector<4xf32>
  %middle = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %zeros = vector.broadcast %zero : f32 to vector<4xf32>
  %start = vector.insert_strided_slice %middle, %zeros {offsets = [0], strides = [1]} : vector<2xf32> into vector<4xf32>
  %steps = vector.step : vector<4xindex>
  %integers = arith.index_cast %steps : vector<4xindex> to vector<4xi32>
  %bytes = vector.bitcast %integers : vector<4xi32> to vector<16xi8>
  %three = vector.extract %bytes[12] : i8 from vector<16xi8>
  %e = arith.sitofp %three : i8 to f32
  %elements:2 = vector.to_elements %odd : vector<2xf32>
  %more = vector.insert %e, %start[2] : f32 into vector<4xf32>
  %tail = vector.insert %elements#1, %more[3] : f32 into vector<4xf32>
  %all = vector.shuffle %head, %tail [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xf32>, vector<4xf32>
  %empty = tensor.empty() : tensor<8xf32>
  // VECTOR: [38. 3. 14. 12. 2. 3. 3. 4.]
  %y = vector.transfer_write %all, %empty[%c0] : vector<8xf32>, tensor<8xf32>
  return %y : tensor<8xf32>
}

func.func @vector_accesses(%x: !row) -> tensor<12xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %input = bufferization.to_buffer %x read_only : !row to memref<4xi32>
  %output = memref.alloc() : memref<12xi32>
  %v = vector.load %input[%c0] : memref<4xi32>, vector<4xi32>
  vector.store %v, %output[%c0] : memref<12xi32>, vector<4xi32>
  %two = vector.create_mask %c2 : vector<4xi1>
  %all = vector.constant_mask [4] : vector<4xi1>
  %masked = vector.maskedload %input[%c2], %two, %v : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %output[%c4], %all, %masked : memref<12xi32>, vector<4xi1>, vector<4xi32>
  %order = arith.constant dense<[1, 2, 3, 0]> : vector<4xi32>
  %gathered = vector.gather %input[%c0] [%order], %all, %v : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %back = arith.constant dense<[3, 2, 1, 0]> : vector<4xi32>
  vector.scatter %output[%c8] [%back], %all, %gathered : memref<12xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %expanded = vector.expandload %input[%c2], %two, %v : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.compressstore %output[%c0], %two, %expanded : memref<12xi32>, vector<4xi1>, vector<4xi32>
  // ACCESS: [3 4 3 4 3 4 3 4 1 4 3 2]
  %y = bufferization.to_tensor %output restrict : memref<12xi32> to tensor<12xi32>
  return %y : tensor<12xi32>
}
