//===- Passes.td - The passes of the tuned back ends -------*- tablegen -*-===//

#ifndef REBLOCK_CODEGEN_PASSES_TD
#define REBLOCK_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar KernelDialects = [
  "::mlir::bufferization::BufferizationDialect",
  "::mlir::complex::ComplexDialect",
  "::mlir::func::FuncDialect",
  "::mlir::LLVM::LLVMDialect",
  "::mlir::memref::MemRefDialect",
  "::mlir::reblock::ReblockDialect",
  "::mlir::scf::SCFDialect",
  "::mlir::vector::VectorDialect",
];

defvar CpuModelOptions = [
  Option<"cpu", "cpu", "std::string", [{"native"}], "The processor to tune for">,
  ListOption<"tune", "tune", "std::string",
             "Parameters of the machine model to override, as name=value">,
];

def ExplainOption
    : Option<"explain", "explain", "::mlir::reblock::ExplainLevel",
             "::mlir::reblock::ExplainLevel::None",
             "Print each kernel's plan to standard output; =maps and =fused print earlier forms",
             "::mlir::reblock::getExplainLevelValues(), ::llvm::cl::ValueOptional">;

def LowerKernelsPass : Pass<"reblock-lower-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace reblock ops, and the ops that fuse with them, by tuned kernels";
  let description = [{
    Each kernel makes one pass over memory. On the CPU it is a private function on
    buffers, and a large one is called from an `scf.parallel`. On a GPU it is a
    `gpu.launch`, or a choice among a few for different alignments and sizes.

    Other ops, signatures and deallocation stay as they are.
    [Embedding](embedding.md#kernels-in-your-function) says who owns each buffer.
  }];
  let options = [
    Option<"target", "target", "::mlir::reblock::KernelTarget",
           "::mlir::reblock::KernelTarget::Cpu", "Where the kernels run",
           [{::llvm::cl::values(
             clEnumValN(::mlir::reblock::KernelTarget::Cpu, "cpu", "scf and vector ops"),
             clEnumValN(::mlir::reblock::KernelTarget::Gpu, "gpu", "gpu.launch"))}]>,
    Option<"checks", "checks", "bool", "true",
           "Emit a cf.assert for each constraint that the verifier cannot decide">,
    Option<"allOps", "all-ops", "bool", "false",
           "Also make kernels of upstream ops alone. No buffer that a tensor views may change">,
  ] # CpuModelOptions # [
    Option<"threads", "threads", "unsigned", "16",
           "The iterations of each scf.parallel; 1 leaves none, and 0 asks OpenMP at run time">,
    Option<"cacheSize", "cache-size", "int", "-1",
           "The last-level cache in MiB, which larger results bypass; -1 takes the processor's">,
    ExplainOption,
  ];
  let dependentDialects = !listconcat(KernelDialects, [
    "::mlir::gpu::GPUDialect",
    "::mlir::math::MathDialect",
    "::mlir::quant::QuantDialect",
  ]);
}

def TileWindowsPass : Pass<"reblock-tile-windows", "::mlir::ModuleOp"> {
  let summary = "Tile and vectorize linalg's convolutions, products and other reductions on buffers";
  let options = CpuModelOptions # [
    Option<"parallel", "parallel", "bool", "true", "Use scf.parallel">,
  ];
  let dependentDialects = !listconcat(KernelDialects, [
    "::mlir::affine::AffineDialect",
    "::mlir::ub::UBDialect",
  ]);
}

def CallThreadPoolPass : Pass<"reblock-call-thread-pool", "::mlir::ModuleOp"> {
  let summary = "Run each scf.parallel on the thread pool of the C interface's caller";
  let description = [{
    The pool is the `stream` argument. Where that is null, the loop is sequential.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
  ];
}

def StripTimingsPass : Pass<"reblock-strip-timings"> {
  let summary = "Remove the compile times that upstream records in a gpu.binary";
  let description = [{
    The output is then the same on every run.
  }];
}

def PoolTemporariesPass : Pass<"reblock-pool-temporaries", "::mlir::ModuleOp"> {
  let summary = "Keep large temporaries between calls, in the LLVM dialect";
  let description = [{
    The C library would return them to the system, and each call would fault their
    pages again.
  }];
  let options = CpuModelOptions;
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
  ];
}

def GpuModulePass : Pass<"reblock-gpu-module", "::mlir::ModuleOp"> {
  let summary = "Map the remaining linalg ops to threads, and outline all launches";
  let description = [{
    Leaves one `gpu.module`, which also has the constants that its kernels read.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def CudaModulePass : Pass<"reblock-cuda-module", "::mlir::ModuleOp"> {
  let summary = "Prepare the gpu.module for the CUDA runtime";
  let description = [{
    A large constant loses its initializer, which PTX would spell out, and the
    runtime copies it. A kernel is added that stores its own parameters.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
  ];
}

def CudaCallsPass : Pass<"reblock-cuda-calls", "::mlir::ModuleOp"> {
  let summary = "Lower launches and device buffers to calls of the CUDA runtime";
  let description = [{
    For functions of the C interface, once their `gpu.module` is a binary.
  }];
  let options = [
    ListOption<"cubinChips", "cubin-chips", "std::string",
               "The chips for which ptxas, if it is installed, adds a cubin">,
    Option<"toolkitPath", "toolkit", "std::string", "", "Where else to look for ptxas">,
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::reblock::check::CheckDialect",
  ];
}

def LinalgLoopsPass : Pass<"reblock-linalg-loops"> {
  let summary = "Lower linalg ops and copies on buffers to loops";
  let options = CpuModelOptions # [
    Option<"parallel", "parallel", "bool", "true",
           "Use scf.parallel for ops that may be large">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def ExpandMathPass : Pass<"reblock-expand-math", "::mlir::ModuleOp"> {
  let summary = "Choose how each math function is computed on a CPU";
  let description = [{
    On `f32`, `erf`, `erfc`, `exp`, `log`, `log1p` and `tanh` become upstream's
    polynomial approximations, which take vectors.

    `expm1` calls the C library, since `--convert-math-to-llvm` would subtract 1
    from `exp`, which loses the digits of a small result.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def WidenFloatsPass : Pass<"reblock-widen-floats"> {
  let summary = "Compute on f16 and bf16 in f32";
  let description = [{
    LLVM would scalarise some of these ops, and round to bf16 with an instruction
    that flushes subnormals, or with a function that older systems lack.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect",
  ];
}

def DropBarriersPass : Pass<"reblock-drop-barriers"> {
  let summary = "Drop the barrier of an OpenMP loop that ends its parallel region";
  let description = [{
    The end of the region is a barrier too.
  }];
}

def MergeKernelsPass : Pass<"reblock-merge-kernels", "::mlir::ModuleOp"> {
  let summary = "Merge the generated functions that are equal";
  let description = [{
    Repeated layers then compile once.
  }];
}

def PrepareBufferizationPass : Pass<"reblock-prepare-bufferization"> {
  let summary = "Rewrite what one-shot bufferization gets wrong, or is slow on";
  let description = [{
    Loops and branches pass buffers that they own in place of tensors. A `linalg`
    op that may write only part of its output starts from a copy. Long chains of
    in-place updates are cut into short ones.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def LegalizeMemoryPass : Pass<"reblock-legalize-memory"> {
  let summary = "Access bools as bytes, and flatten constants, in the LLVM dialect";
  let description = [{
    LLVM leaves a load of `i1` undefined for a byte other than 0 or 1, and the
    translation of a nested array takes memory for each element.
  }];
}

defvar CheckDialects = [
  "::mlir::affine::AffineDialect",
  "::mlir::arith::ArithDialect",
  "::mlir::cf::ControlFlowDialect",
  "::mlir::complex::ComplexDialect",
  "::mlir::reblock::ReblockDialect",
  "::mlir::reblock::check::CheckDialect",
  "::mlir::scf::SCFDialect",
];

def GenerateChecksPass : Pass<"reblock-generate-checks"> {
  let summary = "Check at run time what the verifiers cannot decide";
  let description = [{
    Covers shape rules, and each size, index and divisor, except those that a
    `linalg` op reads from tensor data. Unlike a `cf.assert`, these checks name
    the numbers, and only `--reblock-lower-checks` lowers them.
  }];
  let dependentDialects = CheckDialects;
}

def CheckDataPass : Pass<"reblock-check-data"> {
  let summary = "Check the indices and divisors that linalg ops read from tensor data";
  let description = [{
    Also makes the signed division of the least integer by -1 wrap.
  }];
  let options = [
    Option<"clamp", "clamp", "bool", "false",
           "For a GPU: clamp each index, and let a division by 0 give 0">,
  ];
  let dependentDialects = CheckDialects;
}

def CInterfacePass : Pass<"reblock-c-interface", "::mlir::ModuleOp"> {
  let summary = "Replace the module's functions by the C interface of one";
  let options = [
    Option<"entry", "entry", "std::string", [{"main"}], "The function to keep">,
    Option<"name", "name", "std::string", [{"kernel"}], "Its name in C">,
    Option<"gpu", "gpu", "bool", "false", "Take tensors in CUDA memory">,
  ];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::reblock::check::CheckDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def CheckAllocationsPass
    : Pass<"reblock-check-allocations", "::mlir::func::FuncOp"> {
  let summary = "Make a failed allocation an error, and free buffers on errors";
  let description = [{
    An `scf.parallel` with a check inside becomes sequential, since a thread cannot
    return from its function.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::reblock::check::CheckDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def LowerChecksPass : Pass<"reblock-lower-checks", "::mlir::ModuleOp"> {
  let summary = "Lower checks to branches that return or print their message";
  let description = [{
    A function of the C interface returns the message. Any other prints it and
    aborts. Runs after `--convert-scf-to-cf`.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect",
  ];
}

#endif // REBLOCK_CODEGEN_PASSES_TD
