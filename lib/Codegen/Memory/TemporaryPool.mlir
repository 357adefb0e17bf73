// Keeps freed temporaries in an array of slots for later calls.
//
// A slot holds null or a block from `malloc`. Whoever takes a block out by an atomic
// exchange owns it, so any number of threads may call these functions at once.

// Blocks beyond this many are freed.
!slots = !llvm.array<256 x ptr>

llvm.mlir.global internal @reblock.pool.slots(#llvm.zero) : !slots
llvm.mlir.global_dtors dtors = [@reblock.pool.clear], priorities = [65535 : i32], data = [#llvm.zero]

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @malloc_usable_size(!llvm.ptr) -> i64
llvm.func @free(!llvm.ptr)

// Returns null if the slot is empty.
llvm.func internal @reblock.pool.take(%slot: !llvm.ptr) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %seen = llvm.load %slot atomic monotonic {alignment = 8} : !llvm.ptr -> !llvm.ptr
  %isEmpty = llvm.icmp "eq" %seen, %null : !llvm.ptr
  llvm.cond_br %isEmpty, ^empty, ^take
^empty:
  llvm.return %null : !llvm.ptr
^take:
  %block = llvm.atomicrmw xchg %slot, %null acquire : !llvm.ptr, !llvm.ptr
  llvm.return %block : !llvm.ptr
}

llvm.func internal @reblock.pool.release(%block: !llvm.ptr, %minSize: i64) attributes {no_inline} {
  %begin = llvm.mlir.addressof @reblock.pool.slots : !llvm.ptr
  %end = llvm.getelementptr %begin[1] : (!llvm.ptr) -> !llvm.ptr, !slots
  %null = llvm.mlir.zero : !llvm.ptr
  %size = llvm.call @malloc_usable_size(%block) : (!llvm.ptr) -> i64
  %isSmall = llvm.icmp "ult" %size, %minSize : i64
  llvm.cond_br %isSmall, ^free, ^search(%begin : !llvm.ptr)
^search(%slot: !llvm.ptr):
  %outcome = llvm.cmpxchg %slot, %null, %block release monotonic : !llvm.ptr, !llvm.ptr
  %isStored = llvm.extractvalue %outcome[1] : !llvm.struct<(ptr, i1)>
  llvm.cond_br %isStored, ^done, ^advance
^advance:
  %next = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %isFull = llvm.icmp "eq" %next, %end : !llvm.ptr
  llvm.cond_br %isFull, ^free, ^search(%next : !llvm.ptr)
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

// If no block is large enough, a new one replaces a smaller one. So the pool holds
// no more blocks than were ever in use at once.
llvm.func internal @reblock.pool.acquire(%size: i64, %minSize: i64) -> !llvm.ptr attributes {no_inline} {
  %begin = llvm.mlir.addressof @reblock.pool.slots : !llvm.ptr
  %end = llvm.getelementptr %begin[1] : (!llvm.ptr) -> !llvm.ptr, !slots
  %null = llvm.mlir.zero : !llvm.ptr
  %isSmall = llvm.icmp "ult" %size, %minSize : i64
  llvm.cond_br %isSmall, ^allocate(%null : !llvm.ptr), ^search(%begin, %null : !llvm.ptr, !llvm.ptr)
^search(%slot: !llvm.ptr, %smaller: !llvm.ptr):
  %block = llvm.call @reblock.pool.take(%slot) : (!llvm.ptr) -> !llvm.ptr
  %isEmpty = llvm.icmp "eq" %block, %null : !llvm.ptr
  llvm.cond_br %isEmpty, ^advance(%smaller : !llvm.ptr), ^compare
^compare:
  llvm.call @reblock.pool.release(%smaller, %minSize) : (!llvm.ptr, i64) -> ()
  %available = llvm.call @malloc_usable_size(%block) : (!llvm.ptr) -> i64
  %fits = llvm.icmp "uge" %available, %size : i64
  llvm.cond_br %fits, ^found, ^advance(%block : !llvm.ptr)
^found:
  llvm.return %block : !llvm.ptr
^advance(%held: !llvm.ptr):
  %next = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %isLast = llvm.icmp "eq" %next, %end : !llvm.ptr
  llvm.cond_br %isLast, ^allocate(%held : !llvm.ptr), ^search(%next, %held : !llvm.ptr, !llvm.ptr)
^allocate(%replaced: !llvm.ptr):
  llvm.call @free(%replaced) : (!llvm.ptr) -> ()
  %new = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %new : !llvm.ptr
}

llvm.func internal @reblock.pool.clear() {
  %begin = llvm.mlir.addressof @reblock.pool.slots : !llvm.ptr
  %end = llvm.getelementptr %begin[1] : (!llvm.ptr) -> !llvm.ptr, !slots
  llvm.br ^loop(%begin : !llvm.ptr)
^loop(%slot: !llvm.ptr):
  %block = llvm.call @reblock.pool.take(%slot) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  %next = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %isLast = llvm.icmp "eq" %next, %end : !llvm.ptr
  llvm.cond_br %isLast, ^done, ^loop(%next : !llvm.ptr)
^done:
  llvm.return
}
