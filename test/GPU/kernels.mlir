// RUN: reblock-compile %s --target=ptx --chip=sm_90 --explain -o %t.ptx | FileCheck %s --check-prefix=PLAN
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.local < %t.ptx
// RUN: reblock-compile %s --target=amdgcn -o - | FileCheck %s --check-prefix=AMD
// RUN: reblock-opt %s --reblock-to-nvvm | FileCheck %s --check-prefix=HOST
// RUN: reblock-opt %s --reblock-to-rocdl | FileCheck %s --check-prefix=HOST

// 2 * 32 * 32 * 64 elements, four for each thread.
// PLAN: kernel 0: tensor<2x32x32x64xf32>
// PLAN-NEXT: launch grid 128, block 256, 32-bit indices, if aligned
// Misaligned buffers take tiles of 8 KiB.
// PLAN: launch grid 64, block 256, 32-bit indices{{$}}
// PLAN-NEXT: bytes of shared memory
// PLAN: barrier
// PLAN: kernel 1: tensor<?x?x?x8xf16>
// PLAN: 64-bit indices

// PTX: .target sm_90
// PTX: .extern .shared .align 16 .b8 reblock_shared[];
// PTX: .entry reblock_kernel_0
// PTX: ld.global{{.*}}.{{v4.b32|v2.b64}}
// PTX: st.global.{{v4.b32|v2.b64}}
// Dynamic sizes keep the wide accesses, and divide only with 64-bit indices.
// PTX: .entry reblock_kernel_2
// PTX-NOT: div.
// PTX: st.global.{{v4.b32|v2.b64}}
// PTX-NOT: div.
// PTX: .entry reblock_kernel_3

// AMD: .amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
// AMD: global_store_dwordx4

// HOST: gpu.launch_func @reblock_device::@reblock_kernel_0
// HOST: gpu.binary @reblock_device
func.func @main(%x: tensor<2x64x64x16xf32>, %z: tensor<?x?x?x8xf16>) -> (tensor<2x32x32x64xf32>, tensor<?x?x?x8xf16>) {
  %0 = reblock.space_to_depth %x block [2, 2] : tensor<2x64x64x16xf32> -> tensor<2x32x32x64xf32>
  %1 = reblock.pad %z low [0, 1, 1, 0] high [0, 1, 1, 0] : tensor<?x?x?x8xf16> -> tensor<?x?x?x8xf16>
  return %0, %1 : tensor<2x32x32x64xf32>, tensor<?x?x?x8xf16>
}
