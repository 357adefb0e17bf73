// A host's own allocations and kernel, with a reblock op between them.
!image = memref<1x2x4x1xi32>
!blocks = memref<1x1x2x4xi32>

module attributes {gpu.container_module} {
  gpu.module @host {
    gpu.func @scale(%buffer: !blocks) kernel {
      %c0 = arith.constant 0 : index
      %c10 = arith.constant 10 : i32
      %i = gpu.block_id x
      %j = gpu.thread_id x
      %x = memref.load %buffer[%c0, %c0, %i, %j] : !blocks
      %y = arith.muli %x, %c10 : i32
      memref.store %y, %buffer[%c0, %c0, %i, %j] : !blocks
      gpu.return
    }
  }

  memref.global constant @input : !image = dense<[[[[1], [2], [3], [4]], [[5], [6], [7], [8]]]]>

  func.func private @printMemrefI32(memref<*xi32>)

  func.func @main() -> i32 {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %input = memref.get_global @input : !image
    %in = gpu.alloc() : !image
    %out = gpu.alloc() : !blocks
    gpu.memcpy %in, %input : !image, !image

    %x = bufferization.to_tensor %in restrict : !image to tensor<1x2x4x1xi32>
    %y = reblock.space_to_depth %x block [2, 2] : tensor<1x2x4x1xi32> -> tensor<1x1x2x4xi32>
    bufferization.materialize_in_destination %y in restrict writable %out
        : (tensor<1x1x2x4xi32>, !blocks) -> ()

    gpu.launch_func @host::@scale blocks in (%c2, %c1, %c1) threads in (%c4, %c1, %c1) args(%out : !blocks)
    %result = memref.alloca() : !blocks
    gpu.memcpy %result, %out : !blocks, !blocks
    gpu.dealloc %in : !image
    gpu.dealloc %out : !blocks
    %unranked = memref.cast %result : !blocks to memref<*xi32>
    call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
    %status = arith.constant 0 : i32
    return %status : i32
  }
}
