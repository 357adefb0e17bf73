func.func @main(%x: tensor<1x64x64x2xf32>) -> tensor<1x62x62x18xf32> {
  %patches = reblock.extract_patches %x window [3, 3] valid
      : tensor<1x64x64x2xf32> -> tensor<1x62x62x18xf32>
  %init = tensor.empty() : tensor<1x62x62x18xf32>
  %y = linalg.abs ins(%patches : tensor<1x62x62x18xf32>)
      outs(%init : tensor<1x62x62x18xf32>) -> tensor<1x62x62x18xf32>
  return %y : tensor<1x62x62x18xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function {
      transform.apply_patterns.reblock.simplify_chains
    } : !transform.any_op
    %abs = transform.structured.match ops{["linalg.abs"]} in %function
        : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.fuse %abs tile_sizes [0, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
