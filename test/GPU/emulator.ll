; What the emulator counts and rejects, on kernels that no compiler has changed.
; UNSUPPORTED: sanitized
; RUN: llvm-as %s -o %t.bc
; RUN: %python %S/Inputs/launch_kernels.py %build/lib/reblock-emulator/libcuda.so.1 %t.bc

target triple = "nvptx64-nvidia-cuda"

@shared = external addrspace(3) global [0 x i32]

; Ten instructions. Thread t of block b stores in[t * stride] to out[b * stride + t].
define ptx_kernel void @gather(ptr %in, ptr %out, i32 %stride) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %sourceIndex = mul i32 %thread, %stride
  %start = mul i32 %block, %stride
  %destIndex = add i32 %start, %thread
  %source = getelementptr i32, ptr %in, i32 %sourceIndex
  %dest = getelementptr i32, ptr %out, i32 %destIndex
  %value = load i32, ptr %source
  store i32 %value, ptr %dest
  ret void
}

; Reverses 8 elements. Only the first %waitingCount threads reach the barrier.
; They execute 15 instructions, and the others 13.
define ptx_kernel void @reverse(ptr %in, ptr %out, i32 %waitingCount) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %source = getelementptr i32, ptr %in, i32 %thread
  %value = load i32, ptr %source
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %thread
  store i32 %value, ptr addrspace(3) %own
  %waits = icmp ult i32 %thread, %waitingCount
  br i1 %waits, label %wait, label %read
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %read
read:
  %mirrored = sub i32 7, %thread
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirrored
  %result = load i32, ptr addrspace(3) %other
  %dest = getelementptr i32, ptr %out, i32 %thread
  store i32 %result, ptr %dest
  ret void
}
