// Copies up to `ReblockCudaChunkBytes` from its own parameters to device memory.

!chunk = !llvm.array<3968 x i8>

llvm.func @reblock_store(%to: !llvm.ptr, %byteCount: i32, %chunk: !llvm.ptr {llvm.byval = !chunk})
    attributes {nvvm.kernel} {
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %blockSize = nvvm.read.ptx.sreg.ntid.x : i32
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %first = llvm.mul %block, %blockSize : i32
  %index = llvm.add %first, %thread : i32
  %isInside = llvm.icmp "ult" %index, %byteCount : i32
  llvm.cond_br %isInside, ^copy, ^done
^copy:
  %source = llvm.getelementptr %chunk[%index] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %dest = llvm.getelementptr %to[%index] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %byte = llvm.load %source : !llvm.ptr -> i8
  llvm.store %byte, %dest : i8, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
