"""A kernel's parameters stay within 4 KB, and a constant takes no more than its bytes."""

import subprocess
from pathlib import Path

import numpy as np


def run_tool(text, *command):
    return subprocess.run(command, input=text, text=True, capture_output=True, check=False)


def make_sum(count):
    """Adds up the rows of `count` arguments in one op, which no kernel of ours takes."""
    types, names = ", ".join(["tensor<2x1x3xi32>"] * count), ", ".join(f"%x{i}" for i in range(count))
    return f"""
    func.func @main({", ".join(f"%x{i}: tensor<2x1x3xi32>" for i in range(count))}) -> tensor<2xi32> {{
      %s0 = arith.constant dense<0> : tensor<2xi32>
      %y = linalg.generic {{iterator_types = ["parallel", "reduction", "reduction"], indexing_maps = [
          {"affine_map<(i, j, k) -> (i, j, k)>, " * count} affine_map<(i, j, k) -> (i)>]}}
          ins({names} : {types}) outs(%s0 : tensor<2xi32>) {{
      ^bb0({"".join(f"%e{i}: i32, " for i in range(count))} %t0: i32):
        {" ".join(f"%t{i + 1} = arith.addi %t{i}, %e{i} : i32" for i in range(count))}
        linalg.yield %t{count} : i32
      }} -> tensor<2xi32>
      return %y : tensor<2xi32>
    }}"""


done = run_tool(make_sum(100), "reblock-run", "--backend=gpu-emulator")
assert f"[{100 * (1 + 2 + 3):4} {100 * (4 + 5 + 6)}]" in done.stdout, done
done = run_tool(make_sum(200), "reblock-run", "--backend=gpu-emulator")
assert done.returncode == 1 and "expected at most 4096 bytes of kernel parameters" in done.stderr, done

table = np.random.default_rng(0).bytes(1 << 20)
program = f"""
func.func @main(%x: tensor<262144xi32>) -> tensor<262144xi32> {{
  %table = arith.constant dense<"0x{table.hex()}"> : tensor<262144xi32>
  %y = arith.addi %x, %table : tensor<262144xi32>
  return %y : tensor<262144xi32>
}}"""
assert run_tool(program, "reblock-compile", "--target=cuda", "-o", "libtable.so").returncode == 0
library = Path("libtable.so").read_bytes()
assert table in library and len(library) < len(table) + 200_000, len(library)
