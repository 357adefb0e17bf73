// Joins a thread's writes into whole cache lines, which non-temporal stores then write.
//
// A kernel asks @reblock_combiner_reserve where in a slot to put a range of bytes.
// A slot mirrors a few lines of the result, and follows one sequence of adjacent
// ranges. A byte that is written twice gets the same value, so the slots may be
// flushed in any order.
//
// The state is one line, followed by the slots. The fields, by offset:
//
//   state   0  credit     negative once combining has stopped paying
//   slot    0  begin      the bytes of the result that the slot holds
//           8  end
//          64  lines      the mirror, from the line that holds `begin`

llvm.func internal @reblock_combiner_get(%record: i64, %offset: i64) -> i64 {
  %address = arith.addi %record, %offset : i64
  %field = llvm.inttoptr %address : i64 to !llvm.ptr
  %value = llvm.load %field : !llvm.ptr -> i64
  llvm.return %value : i64
}

llvm.func internal @reblock_combiner_set(%record: i64, %offset: i64, %value: i64) {
  %address = arith.addi %record, %offset : i64
  %field = llvm.inttoptr %address : i64 to !llvm.ptr
  llvm.store %value, %field : i64, !llvm.ptr
  llvm.return
}

// Where `slot` keeps the byte that belongs at `address`.
llvm.func internal @reblock_combiner_mirror(%slot: i64, %address: i64) -> !llvm.ptr {
  %kBegin = arith.constant 0 : i64
  %kLines = arith.constant 64 : i64
  %kLineMask = arith.constant -64 : i64
  %begin = llvm.call @reblock_combiner_get(%slot, %kBegin) : (i64, i64) -> i64
  %origin = arith.andi %begin, %kLineMask : i64
  %offset = arith.subi %address, %origin : i64
  %lines = arith.addi %slot, %kLines : i64
  %mirror = arith.addi %lines, %offset : i64
  %pointer = llvm.inttoptr %mirror : i64 to !llvm.ptr
  llvm.return %pointer : !llvm.ptr
}

// Writes a part of a line, whose other bytes may be another thread's.
llvm.func internal @reblock_combiner_copy(%slot: i64, %begin: i64, %end: i64) {
  %hasBytes = arith.cmpi ult, %begin, %end : i64
  scf.if %hasBytes {
    %from = llvm.call @reblock_combiner_mirror(%slot, %begin) : (i64, i64) -> !llvm.ptr
    %to = llvm.inttoptr %begin : i64 to !llvm.ptr
    %size = arith.subi %end, %begin : i64
    "llvm.intr.memcpy"(%to, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  }
  llvm.return
}

// Writes the bytes of `slot` that come before `end`.
llvm.func internal @reblock_combiner_flush(%slot: i64, %end: i64) attributes {no_inline} {
  %kBegin = arith.constant 0 : i64
  %kLine = arith.constant 64 : i64
  %kLineMask = arith.constant -64 : i64
  %kLastByte = arith.constant 63 : i64
  %begin = llvm.call @reblock_combiner_get(%slot, %kBegin) : (i64, i64) -> i64
  %rounded = arith.addi %begin, %kLastByte : i64
  %above = arith.andi %rounded, %kLineMask : i64
  %below = arith.andi %end, %kLineMask : i64
  %linesBegin = arith.minui %above, %end : i64
  %linesEnd = arith.maxui %below, %linesBegin : i64
  llvm.call @reblock_combiner_copy(%slot, %begin, %linesBegin) : (i64, i64, i64) -> ()
  %lines = llvm.call @reblock_combiner_mirror(%slot, %linesBegin) : (i64, i64) -> !llvm.ptr
  scf.for %address = %linesBegin to %linesEnd step %kLine : i64 {
    %offset = arith.subi %address, %linesBegin : i64
    %from = llvm.getelementptr %lines[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %to = llvm.inttoptr %address : i64 to !llvm.ptr
    %line = llvm.load %from {alignment = 64} : !llvm.ptr -> vector<8xi64>
    llvm.store %line, %to {alignment = 64, nontemporal} : vector<8xi64>, !llvm.ptr
  }
  llvm.call @reblock_combiner_copy(%slot, %linesEnd, %end) : (i64, i64, i64) -> ()
  llvm.return
}

// Returns how far from `address` to put the bytes that belong from there to `end`.
// They are at least a line fewer than the slot's `capacity`. Combining pays if a
// range has `rangeCost` new bytes, and a sequence `sequenceCost`.
llvm.func internal @reblock_combiner_reserve(%state: i64, %slot: i64, %address: i64, %end: i64, %capacity: i64, %rangeCost: i64, %sequenceCost: i64) -> i64 attributes {no_inline} {
  %kCredit = arith.constant 0 : i64
  %kBegin = arith.constant 0 : i64
  %kEnd = arith.constant 8 : i64
  %kLineMask = arith.constant -64 : i64

  %heldBegin = llvm.call @reblock_combiner_get(%slot, %kBegin) : (i64, i64) -> i64
  %heldEnd = llvm.call @reblock_combiner_get(%slot, %kEnd) : (i64, i64) -> i64
  %startsInside = arith.cmpi ule, %heldBegin, %address : i64
  %leavesNoGap = arith.cmpi ule, %address, %heldEnd : i64
  %reachesEnd = arith.cmpi ule, %heldEnd, %end : i64
  %touches = arith.andi %startsInside, %leavesNoGap : i1
  %continues = arith.andi %touches, %reachesEnd : i1
  %gain = scf.if %continues -> i64 {
    %origin = arith.andi %heldBegin, %kLineMask : i64
    %needed = arith.subi %end, %origin : i64
    %isFull = arith.cmpi ugt, %needed, %capacity : i64
    scf.if %isFull {
      // The line in which the range starts becomes the slot's first.
      %open = arith.andi %address, %kLineMask : i64
      llvm.call @reblock_combiner_flush(%slot, %open) : (i64, i64) -> ()
      %from = llvm.call @reblock_combiner_mirror(%slot, %open) : (i64, i64) -> !llvm.ptr
      llvm.call @reblock_combiner_set(%slot, %kBegin, %open) : (i64, i64, i64) -> ()
      %to = llvm.call @reblock_combiner_mirror(%slot, %open) : (i64, i64) -> !llvm.ptr
      %line = llvm.load %from {alignment = 64} : !llvm.ptr -> vector<8xi64>
      llvm.store %line, %to {alignment = 64} : vector<8xi64>, !llvm.ptr
    }
    %added = arith.subi %end, %heldEnd : i64
    %net = arith.subi %added, %rangeCost : i64
    scf.yield %net : i64
  } else {
    llvm.call @reblock_combiner_flush(%slot, %heldEnd) : (i64, i64) -> ()
    llvm.call @reblock_combiner_set(%slot, %kBegin, %address) : (i64, i64, i64) -> ()
    %size = arith.subi %end, %address : i64
    %net = arith.subi %size, %sequenceCost : i64
    scf.yield %net : i64
  }
  llvm.call @reblock_combiner_set(%slot, %kEnd, %end) : (i64, i64, i64) -> ()

  %credit = llvm.call @reblock_combiner_get(%state, %kCredit) : (i64, i64) -> i64
  %balance = arith.addi %credit, %gain : i64
  llvm.call @reblock_combiner_set(%state, %kCredit, %balance) : (i64, i64, i64) -> ()
  %pointer = llvm.call @reblock_combiner_mirror(%slot, %address) : (i64, i64) -> !llvm.ptr
  %mirror = llvm.ptrtoint %pointer : !llvm.ptr to i64
  %displacement = arith.subi %mirror, %address : i64
  llvm.return %displacement : i64
}

// Empties the slots from `first` to `end`.
llvm.func internal @reblock_combiner_open(%state: i64, %first: i64, %end: i64, %slotSize: i64, %credit: i64) {
  %kCredit = arith.constant 0 : i64
  %kBegin = arith.constant 0 : i64
  %kEnd = arith.constant 8 : i64
  %none = arith.constant 0 : i64
  llvm.call @reblock_combiner_set(%state, %kCredit, %credit) : (i64, i64, i64) -> ()
  scf.for %slot = %first to %end step %slotSize : i64 {
    llvm.call @reblock_combiner_set(%slot, %kBegin, %none) : (i64, i64, i64) -> ()
    llvm.call @reblock_combiner_set(%slot, %kEnd, %none) : (i64, i64, i64) -> ()
  }
  llvm.return
}

llvm.func internal @reblock_combiner_close(%first: i64, %end: i64, %slotSize: i64) {
  %kEnd = arith.constant 8 : i64
  scf.for %slot = %first to %end step %slotSize : i64 {
    %heldEnd = llvm.call @reblock_combiner_get(%slot, %kEnd) : (i64, i64) -> i64
    llvm.call @reblock_combiner_flush(%slot, %heldEnd) : (i64, i64) -> ()
  }
  llvm.return
}

// Non-temporal stores are not ordered before those that release the result. This
// is a function because buffer deallocation rejects a fence in a kernel.
llvm.func internal @reblock_combiner_fence() {
  llvm.fence seq_cst
  llvm.return
}
