module {
  func.func @main(%arg0: tensor<1x3x5x1xf32>) -> tensor<1x3x5x1xf32> {
    %cst = "tf.Const"() <{value = dense<[[2, 3], [2, 3]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
    %cst_0 = "tf.Const"() <{value = dense<2> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_1 = "tf.Const"() <{value = dense<[[0, 1], [0, 1]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
    %cst_2 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<3x3x1x1xf32>}> : () -> tensor<3x3x1x1xf32>
    %0 = "tf.Identity"(%cst_2) : (tensor<3x3x1x1xf32>) -> tensor<3x3x1x1xf32>
    %1 = "tf.SpaceToBatchND"(%arg0, %cst_0, %cst) : (tensor<1x3x5x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x4x5x1xf32>
    %2 = "tf.Conv2D"(%1, %0) <{data_format = "NHWC", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "VALID", strides = [1, 1, 1, 1], use_cudnn_on_gpu = true}> : (tensor<4x4x5x1xf32>, tensor<3x3x1x1xf32>) -> tensor<4x2x3x1xf32>
    %3 = "tf.BatchToSpaceND"(%2, %cst_0, %cst_1) : (tensor<4x2x3x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x3x5x1xf32>
    %4 = "tf.Identity"(%3) : (tensor<1x3x5x1xf32>) -> tensor<1x3x5x1xf32>
    return %4 : tensor<1x3x5x1xf32>
  }
}
