find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

reblock_pass_tablegen(Codegen)

add_reblock_library(Codegen
  ABI/CInterface.cpp
  ABI/DLPack.cpp
  ABI/DLTensorView.cpp
  ABI/MessageFunction.cpp
  ABI/TensorChecks.cpp
  CPU/Emit/CpuKernels.cpp
  CPU/Emit/CpuMemory.cpp
  CPU/Emit/LoopNestEmitter.cpp
  CPU/Emit/Memcpy.cpp
  CPU/Emit/NonTemporalStores.cpp
  CPU/Emit/Outline.cpp
  CPU/Emit/WriteCombiningBuffer.cpp
  CPU/Passes/CallThreadPool.cpp
  CPU/Passes/DropBarriers.cpp
  CPU/Passes/ExpandMath.cpp
  CPU/Passes/LinalgLoops.cpp
  CPU/Passes/MergeKernels.cpp
  CPU/Passes/PackedConstants.cpp
  CPU/Passes/TileWindows.cpp
  CPU/Passes/WidenFloats.cpp
  CPU/Schedule/CacheBlocking.cpp
  CPU/Schedule/CpuPlan.cpp
  CPU/Schedule/HalfShuffles.cpp
  CPU/Schedule/LargeStrides.cpp
  CPU/Schedule/LoopNest.cpp
  CPU/Schedule/LoopOrder.cpp
  CPU/Schedule/LoopPeeling.cpp
  CPU/Schedule/LoopVersioning.cpp
  CPU/Schedule/MemcpyIdiom.cpp
  CPU/Schedule/MemoryFootprint.cpp
  CPU/Schedule/Partition.cpp
  CPU/Schedule/Prefetch.cpp
  CPU/Schedule/PrintCpuPlan.cpp
  CPU/Schedule/PromoteShortRows.cpp
  CPU/Schedule/Promotion.cpp
  CPU/Schedule/Schedule.cpp
  CPU/Schedule/SplitWindowReduction.cpp
  CPU/Schedule/StorePolicy.cpp
  CPU/Schedule/TileCost.cpp
  CPU/Schedule/TileSearch.cpp
  CPU/Schedule/TileSizes.cpp
  CPU/Schedule/TransposeBlocking.cpp
  CPU/Schedule/Unroll.cpp
  CPU/Schedule/WriteSegments.cpp
  Checks/BodyChecks.cpp
  Checks/CheckAllocations.cpp
  Checks/CheckData.cpp
  Checks/CheckOps.cpp
  Checks/GenerateChecks.cpp
  Checks/LowerChecks.cpp
  Checks/Preconditions.cpp
  Emit/KernelRewriter.cpp
  Emit/TileEmitter.cpp
  Fusion/BufferLayout.cpp
  Fusion/ConvToScalarExpr.cpp
  Fusion/Fusion.cpp
  Fusion/Insertions.cpp
  Fusion/LinalgToScalarExpr.cpp
  Fusion/ScalarExpr.cpp
  GPU/BarrierEffects.cpp
  GPU/BlockTile.cpp
  GPU/CudaCalls.cpp
  GPU/CudaImage.cpp
  GPU/CudaModule.cpp
  GPU/GpuKernels.cpp
  GPU/GpuMemory.cpp
  GPU/GpuModule.cpp
  GPU/Launch.cpp
  GPU/PrintGpuPlan.cpp
  GPU/Schedule.cpp
  GPU/SourceRuns.cpp
  GPU/SplitReduction.cpp
  GPU/StripTimings.cpp
  GPU/ThreadTile.cpp
  LowerKernels.cpp
  MachineModel/CpuModel.cpp
  MachineModel/CpuTarget.cpp
  MachineModel/HostCaches.cpp
  Memory/Buffers.cpp
  Memory/LegalizeMemory.cpp
  Memory/PoolTemporaries.cpp
  Memory/PrepareBufferization.cpp
  Tile/PlanPrinter.cpp
  Tile/ShufflePlan.cpp
  Tile/Strides.cpp
  Tile/Tile.cpp
  DEPENDS ReblockCodegenIncGen
  LINK ReblockConversion)
reblock_group_sources(ReblockCodegen BY_DIRECTORY)
target_include_directories(ReblockCodegen SYSTEM PUBLIC
                           $<BUILD_INTERFACE:${DLPACK_INCLUDE_DIR}>)
reblock_embed(CPU/Emit/WriteCombiningBuffer.cpp CPU/Emit/WriteCombining.mlir)
reblock_embed(GPU/CudaModule.cpp GPU/CudaStore.mlir)
reblock_embed(Memory/PoolTemporaries.cpp Memory/TemporaryPool.mlir)
