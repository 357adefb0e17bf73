// An installed tree, after a move, serves a compiler, a C client and mlir-opt.
// UNSUPPORTED: sanitized
// RUN: rm -rf %t && cmake --install %build --prefix %t/first && mv %t/first %t/moved
// RUN: env CC=clang CXX=clang++ cmake -S %S/Toy -B %t/toy -G Ninja -DCMAKE_PREFIX_PATH=%t/moved -DMLIR_DIR=%mlir_dir
// RUN: cmake --build %t/toy
// RUN: %t/toy/toy-compiler %s | FileCheck %s
// RUN: llvm-nm -C %t/toy/toy-compiler | not grep -E 'OpReader|TileEmitter'
// RUN: %t/toy/c-api-client | FileCheck %s --check-prefix=C
// RUN: %t/toy/c-api-jit 2>&1 | FileCheck %s --check-prefix=C-JIT
// RUN: %t/toy/toy-jit | FileCheck %s --check-prefix=JIT
// RUN: mlir-opt --load-dialect-plugin=%t/moved/lib/ReblockPlugin.so --allow-unregistered-dialect \
// RUN:   --pass-pipeline='builtin.module(reblock-import,reblock-optimize,convert-reblock-to-linalg)' \
// RUN:   %root/docs/examples/keras_dilated.mlir | FileCheck %s --check-prefix=PLUGIN
// RUN: %t/moved/bin/reblock-run --backend=gpu-emulator %root/docs/examples/space_to_depth.mlir | grep '1  2  5  6'

// The same tree serves GCC and MLIR's static libraries.
// RUN: cmake -S %S/Toy -B %t/static -G Ninja -DCMAKE_PREFIX_PATH=%t/moved -DMLIR_DIR=%mlir_dir \
// RUN:   -DCMAKE_CXX_COMPILER=g++ -DREBLOCK_STATIC_MLIR=ON
// RUN: cmake --build %t/static --target toy-compiler c-api-jit
// RUN: llvm-readelf -d %t/static/toy-compiler %t/static/c-api-jit | not grep libMLIR
// RUN: %t/static/toy-compiler %s | FileCheck %s
// RUN: %t/static/c-api-jit 2>&1 | FileCheck %s --check-prefix=C-JIT
// RUN: rm -r %t/static

// An embedder's movement op verifies, fuses, lowers, bufferizes and differentiates.
// RUN: split-file %S/Inputs/tile.test %t/tile && cd %t/tile
// RUN: %t/toy/toy-opt invalid.mlir --verify-diagnostics
// RUN: %t/toy/toy-opt values.mlir --reblock-to-llvm='entry=main threads=1 explain' -o lowered.mlir \
// RUN:   | FileCheck values.mlir --check-prefix=PLAN
// RUN: mlir-translate lowered.mlir --mlir-to-llvmir | clang -x ir - -shared -fPIC -o libtile.so
// RUN: %python call.py | FileCheck values.mlir --check-prefix=VALUE
// RUN: %t/toy/toy-opt values.mlir --reblock-to-nvvm | grep gpu.binary
// RUN: %t/toy/toy-opt values.mlir --convert-reblock-to-linalg | reblock-run | FileCheck values.mlir --check-prefix=VALUE
// RUN: %t/toy/toy-opt values.mlir --one-shot-bufferize | reblock-run | FileCheck values.mlir --check-prefix=VALUE
// RUN: %t/toy/toy-opt values.mlir --reblock-vjp --convert-reblock-to-linalg | reblock-run --entry=main_vjp \
// RUN:   | FileCheck values.mlir --check-prefix=GRADIENT

// C: #reblock.pad_mode<wrap>
// C: reblock.space_to_depth
// C-JIT-DAG: cannot parse the options 'thread=1'
// C-JIT-DAG: object: ELF
// C-JIT-DAG: result: 2 3 1 2 3
// JIT: toy: unknown CPU 'no-such-cpu'
// JIT-NEXT: 2000 calls match
// PLUGIN: tensor.pad
// PLUGIN: linalg.conv_2d_nhwc_hwcf {dilations = dense<2>

// CHECK-LABEL: @frame
// CHECK: linalg.generic
// CHECK: arith.minsi
func.func @frame(%x: tensor<1x4x2xf32>) -> tensor<1x6x2xf32> {
  %y = "toy.frame"(%x) : (tensor<1x4x2xf32>) -> tensor<1x6x2xf32>
  return %y : tensor<1x6x2xf32>
}

// CHECK-LABEL: @pair
// CHECK: tensor.expand_shape {{.*}} into tensor<1x2x2x3xf32>
func.func @pair(%x: tensor<1x4x3xf32>) -> tensor<1x2x6xf32> {
  %y = "toy.pair"(%x) : (tensor<1x4x3xf32>) -> tensor<1x2x6xf32>
  return %y : tensor<1x2x6xf32>
}

// CHECK-LABEL: @space_to_batch_form
// CHECK-NEXT: "toy.smooth"(%arg0) <{rate = 3 : i64}> {mine} : (tensor<1x12x2xf32>) -> tensor<1x6x2xf32>
// CHECK-NEXT: return
func.func @space_to_batch_form(%x: tensor<1x12x2xf32>) -> tensor<1x6x2xf32> {
  %0 = reblock.space_to_batch %x block [3] low [0] high [0] : tensor<1x12x2xf32> -> tensor<3x4x2xf32>
  %1 = "toy.smooth"(%0) {mine} : (tensor<3x4x2xf32>) -> tensor<3x2x2xf32>
  %2 = reblock.batch_to_space %1 block [3] low [0] high [0] : tensor<3x2x2xf32> -> tensor<1x6x2xf32>
  return %2 : tensor<1x6x2xf32>
}
