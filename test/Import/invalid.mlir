// RUN: reblock-opt %s --reblock-import --split-input-file --verify-diagnostics

func.func @block_of_one(%x: tensor<1x2x2x1xf32>) {
  // expected-error @below {{'tf.SpaceToDepth' op expected a block size of at least 2, but got 1}}
  %y = "tf.SpaceToDepth"(%x) {block_size = 1} : (tensor<1x2x2x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @dialect_rule(%x: tensor<1x3x2x1xf32>) {
  // expected-error @below {{'tf.SpaceToDepth' op expected size 3 of dimension 1 to be a multiple of block size 2}}
  %y = "tf.SpaceToDepth"(%x) {block_size = 2} : (tensor<1x3x2x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @paddings_shape(%x: tensor<2x2xf32>, %p: tensor<3x2xi32>) {
  // expected-error @below {{expected paddings of shape [2, 2] and type i32 or i64, but got tensor<3x2xi32>}}
  %y = "tf.Pad"(%x, %p) : (tensor<2x2xf32>, tensor<3x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @missing_operand(%x: tensor<2xf32>) {
  // expected-error @below {{expected a tensor as operand 1}}
  %y = "tfl.pad"(%x) : (tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @window_over_channels(%x: tensor<1x4x4x2xf32>) {
  // expected-error @below {{expected 'ksizes' to be 1 in dimension 3, but got 2}}
  %y = "tf.ExtractImagePatches"(%x) {ksizes = [1, 2, 2, 2], strides = [1, 1, 1, 1], rates = [1, 1, 1, 1], padding = "SAME"} : (tensor<1x4x4x2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @result_type(%x: tensor<1x2x2x1xf32>) {
  // expected-error @below {{expected the result type tensor<1x1x1x4xf32>, but got tensor<1x1x1x5xf32>}}
  %y = "tf.SpaceToDepth"(%x) {block_size = 2} : (tensor<1x2x2x1xf32>) -> tensor<1x1x1x5xf32>
  return
}

// -----

func.func @broadcast(%x: tensor<2x3xf32>, %z: tensor<4xf32>) {
  // expected-error @below {{expected sizes 3 and 4 of dimension 1 to be equal, or one of them to be 1}}
  %y = "tf.AddV2"(%x, %z) : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @unpack_count(%x: tensor<2x3xf32>) {
  // expected-error @below {{expected size 3 of dimension 1 to be the number of results, 2}}
  %y:2 = "tf.Unpack"(%x) {axis = 1} : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----

func.func @gather_index(%x: tensor<?x?xf32>) {
  %two = arith.constant dense<2> : tensor<i32>
  %shape = "tf.Shape"(%x) : (tensor<?x?xf32>) -> tensor<2xi32>
  // expected-error @below {{expected index 2 to be inside size 2}}
  %y = "tfl.gather"(%shape, %two) {axis = 0 : i32} : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @missing_callee(%x: tensor<2xf32>) {
  // expected-error @below {{expected 'f' to name a function of the module}}
  %y = "tf.PartitionedCall"(%x) <{f = @missing}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @callee_type(%x: tensor<2xf32>) {
  // expected-error @below {{expected its types to fit those of @callee_type}}
  "tf.PartitionedCall"() <{f = @callee_type}> : () -> ()
  return
}

// -----

func.func @scatter_updates(%x: tensor<4x2xf32>, %rows: tensor<3x1xi32>) {
  // expected-error @below {{expected updates of size 3 in dimension 0, but got 4}}
  %y = "tf.TensorScatterUpdate"(%x, %rows, %x) : (tensor<4x2xf32>, tensor<3x1xi32>, tensor<4x2xf32>) -> tensor<*xf32>
  return
}
