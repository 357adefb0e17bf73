"""Cases of the ops that move data or compute shapes, and of those that are exact."""

import numpy as np
from cases import (
    BIAS,
    FILTER,
    IMAGE,
    MATRIX,
    PLANES,
    ROW,
    SCALAR,
    VOLUME,
    Shape,
    add_case,
    create_integers,
    generate_array,
)

import reference

PAIRS, AMOUNTS = [[1, 1], [0, 2]], {"low": [1, 0], "high": [1, 2]}
expected = reference.space_to_batch(IMAGE, [3, 2], **AMOUNTS)
add_case("tf.SpaceToBatchND tfl.space_to_batch_nd", [IMAGE, [3, 2], PAIRS], expected)
expected = reference.batch_to_space(IMAGE, [1, 4], **AMOUNTS)
add_case("tf.BatchToSpaceND tfl.batch_to_space_nd", [IMAGE, [1, 4], PAIRS], expected)
BLOCK = "block_size = 2"
add_case("tf.SpaceToBatch", [IMAGE, PAIRS], reference.space_to_batch(IMAGE, [2, 2], **AMOUNTS), BLOCK)
add_case("tf.BatchToSpace", [IMAGE, PAIRS], reference.batch_to_space(IMAGE, [2, 2], **AMOUNTS), BLOCK)
add_case("tf.SpaceToDepth tfl.space_to_depth", [IMAGE], reference.space_to_depth(IMAGE, [2, 2]), BLOCK)
add_case("tf.DepthToSpace tfl.depth_to_space", [IMAGE], reference.depth_to_space(IMAGE, [2, 2]), BLOCK)
expected = reference.space_to_depth(PLANES, [2, 2], "channels_first")
add_case("onnx.SpaceToDepth", [PLANES], expected, "blocksize = 2 : si64")
expected = reference.depth_to_space(PLANES, [2, 2], "channels_first", "crd")
add_case("onnx.DepthToSpace", [PLANES], expected, 'blocksize = 2 : si64, mode = "CRD"')

add_case("tf.Pad tfl.pad", [MATRIX, PAIRS], np.pad(MATRIX, PAIRS))
add_case("tf.PadV2 tfl.padv2", [MATRIX, PAIRS, SCALAR], np.pad(MATRIX, PAIRS, constant_values=SCALAR))
add_case("tf.MirrorPad", [MATRIX, PAIRS], np.pad(MATRIX, PAIRS, "reflect"), 'mode = "REFLECT"')
expected = np.pad(MATRIX, PAIRS, "symmetric")
add_case("tfl.mirror_pad", [MATRIX, PAIRS], expected, "mode = #tfl<mirror_pad_attr SYMMETRIC>")
expected = reference.unpad(MATRIX, mode="reflect", **AMOUNTS)
add_case("tf.MirrorPadGrad", [MATRIX, PAIRS], expected, 'mode = "REFLECT"')
add_case("onnx.Pad", [MATRIX, [1, 0, 1, 2]], np.pad(MATRIX, PAIRS, "edge"), 'mode = "edge"')

GEOMETRY = {"strides": [1, 2], "dilations": [2, 1], "padding": "same"}
WINDOW = 'strides = [1, 1, 2, 1], padding = "SAME"'
expected = reference.extract_patches(IMAGE, window=[2, 3], **GEOMETRY)
add_case(
    "tf.ExtractImagePatches", [IMAGE], expected, f"{WINDOW}, ksizes = [1, 2, 3, 1], rates = [1, 2, 1, 1]"
)
full, depthwise = (reference.conv(IMAGE, FILTER, flag, **GEOMETRY) for flag in (False, True))
add_case("tf.Conv2D", [IMAGE, FILTER], full, f"{WINDOW}, dilations = [1, 2, 1, 1]")
add_case("tf.DepthwiseConv2dNative", [IMAGE, FILTER], depthwise, f"{WINDOW}, dilations = [1, 2, 1, 1]")
for name, pool in {"tf.MaxPool": reference.max_pool, "tf.AvgPool": reference.avg_pool}.items():
    add_case(name, [IMAGE], pool(IMAGE, [2, 2], [1, 2], "same"), f"{WINDOW}, ksize = [1, 2, 2, 1]")
WINDOW = (
    'stride_h = 1, stride_w = 2, dilation_h_factor = 2, padding = "SAME", fused_activation_function = "RELU"'
)
operands = [IMAGE, FILTER.transpose(3, 0, 1, 2).copy(), BIAS[:2]]
add_case("tfl.conv_2d", operands, np.maximum(full + BIAS[:2], 0), WINDOW)
operands = [IMAGE, FILTER.reshape(1, 2, 3, 8), BIAS]
add_case("tfl.depthwise_conv_2d", operands, np.maximum(depthwise + BIAS, 0), WINDOW)

GEOMETRY = {"strides": [1, 2, 1], "dilations": [1, 1, 1], "padding": "valid"}
WINDOW = 'strides = [1, 1, 2, 1, 1], padding = "VALID"'
expected = reference.extract_patches(VOLUME, window=[2, 2, 3], **GEOMETRY)
add_case("tf.ExtractVolumePatches", [VOLUME], expected, f"{WINDOW}, ksizes = [1, 2, 2, 3, 1]")
weights = generate_array(2, 2, 3, 2, 4)
add_case("tf.Conv3D", [VOLUME, weights], reference.conv(VOLUME, weights, **GEOMETRY), WINDOW)

add_case("onnx.Transpose", [IMAGE], IMAGE.transpose(0, 3, 1, 2), "perm = [0, 3, 1, 2]")
add_case("tf.Identity tf.IdentityN tf.StopGradient onnx.Identity", [MATRIX], MATRIX)
add_case("tf.Transpose tfl.transpose", [IMAGE, [2, 0, 3, 1]], IMAGE.transpose(2, 0, 3, 1))
add_case("tf.Reshape tfl.reshape", [MATRIX, [3, -1, 2]], MATRIX.reshape(3, 4, 2))
add_case("tf.ExpandDims tfl.expand_dims", [MATRIX, -2], MATRIX[:, None])
add_case("tf.Squeeze tfl.squeeze", [PLANES], PLANES[0], "squeeze_dims = [0]")
add_case("tf.Slice tfl.slice", [MATRIX, [1, 2], [-1, 3]], MATRIX[1:, 2:5])
operands = [MATRIX, [1, -1], [0, 0], [2, -2]]
add_case("tf.StridedSlice tfl.strided_slice", operands, MATRIX[1::2, -1:0:-2], "end_mask = 1")
add_case("tf.Unpack tfl.unpack", [MATRIX], tuple(MATRIX.T), "axis = 1")

add_case("tf.Add tf.AddV2 tf.BiasAdd tfl.add", [MATRIX, ROW], MATRIX + ROW)
add_case("tf.Sub tfl.sub", [ROW, MATRIX], ROW - MATRIX)
add_case("tf.Mul tfl.mul", [MATRIX, ROW], MATRIX * ROW)
add_case("tf.Minimum tfl.minimum", [MATRIX, ROW], np.minimum(MATRIX, ROW))
add_case("tf.Maximum tfl.maximum", [MATRIX, ROW], np.maximum(MATRIX, ROW))
add_case("tf.Neg tfl.neg", [MATRIX], -MATRIX)
add_case("tf.Relu tfl.relu", [MATRIX], np.maximum(MATRIX, 0))
add_case("tf.Relu6 tfl.relu6", [MATRIX], np.clip(MATRIX, 0, 6))
add_case("tf.Cast tfl.cast", [MATRIX / 2], (MATRIX / 2).astype("i1"))

SIZES = create_integers(PLANES.shape)
expected = create_integers([[1, -2], [3, 4]])
add_case(
    "tf.Const tfl.pseudo_const onnx.Constant",
    [],
    expected,
    "value = dense<[[1, -2], [3, 4]]> : tensor<2x2xi32>",
)
add_case("tf.Shape tfl.shape", [PLANES], SIZES)
add_case("tf.ShapeN", [PLANES, ROW], (SIZES, create_integers([6])))
add_case("tf.Size", [PLANES], create_integers(PLANES.size))
expected = np.stack([SIZES, create_integers(IMAGE.shape)], 1)
add_case("tf.Pack tfl.pack", [Shape(PLANES), Shape(IMAGE)], expected, "axis = 1")
expected = create_integers([*SIZES, 9])
add_case("tf.ConcatV2", [Shape(PLANES), [9], 0], expected)
add_case("tfl.concatenation", [Shape(PLANES), [9]], expected, "axis = 0")
add_case("tf.GatherV2", [Shape(PLANES), [3, 1], 0], SIZES[[3, 1]])
add_case("tfl.gather", [Shape(PLANES), [3, 1]], SIZES[[3, 1]], "axis = 0")
add_case("tf.FloorDiv tfl.floor_div", [Shape(PLANES), -3], SIZES // -3)
add_case("tf.FloorMod tfl.floor_mod", [Shape(PLANES), -3], SIZES % -3)
add_case("tf.Abs tfl.abs", [[-4, 0, 5]], create_integers([4, 0, 5]))
for names, reduce in {
    "tf.Sum tfl.sum": np.sum,
    "tf.Prod tfl.reduce_prod": np.prod,
    "tf.Min tfl.reduce_min": np.min,
    "tf.Max tfl.reduce_max": np.max,
}.items():
    add_case(names, [Shape(PLANES), [0]], create_integers(reduce(SIZES)))

INDICES = create_integers([[3, 0], [1, 3], [2, 2]])
add_case("tf.Snapshot", [MATRIX], MATRIX)
add_case("tf.Rank tfl.rank", [IMAGE], create_integers(4))
add_case("tf.ZerosLike tfl.zeros_like", [MATRIX], 0 * MATRIX)
add_case("tf.Fill tfl.fill", [Shape(MATRIX), SCALAR], np.full_like(MATRIX, SCALAR))
add_case(
    "tf.BroadcastTo tfl.broadcast_to",
    [MATRIX[:, :1].copy(), create_integers([2, 4, 3])],
    np.broadcast_to(MATRIX[:, :1], (2, 4, 3)),
)
add_case("tf.Tile tfl.tile", [MATRIX, create_integers([2, 3])], np.tile(MATRIX, [2, 3]))
add_case("tf.Range tfl.range", [create_integers(9), -1, create_integers(-3)], create_integers([9, 6, 3, 0]))
add_case("tf.Range/float", list(np.array([7, 8, 0.25], "f4")), np.arange(7, 8, 0.25, "f4"))
add_case("tf.ReverseV2 tfl.reverse_v2", [IMAGE, [-1, 1]], IMAGE[:, ::-1, :, ::-1])
add_case("tf.Split tfl.split", [-1, MATRIX], tuple(np.split(MATRIX, 3, 1)))
add_case(
    "tf.SplitV tfl.split_v", [MATRIX, create_integers([1, -1, 2]), 1], tuple(np.split(MATRIX, [1, 4], 1))
)
add_case(
    "tf.StridedSlice/run-time", [MATRIX, [1, -1], [4, 0], create_integers([2, -2])], MATRIX[1::2, -1:0:-2]
)
add_case("tf.GatherV2/data", [IMAGE, INDICES, 1], IMAGE[:, INDICES])
add_case("tf.GatherV2/windows", [MATRIX, [[0, 2], [1, 3], [2, 4]], 1], MATRIX[:, [[0, 2], [1, 3], [2, 4]]])
add_case(
    "tfl.gather/batch",
    [MATRIX[:3].copy(), INDICES],
    np.take_along_axis(MATRIX[:3], INDICES, 1),
    "axis = 1, batch_dims = 1",
)
add_case("tfl.embedding_lookup", [INDICES[0], MATRIX], MATRIX[INDICES[0]])
add_case("tf.OnesLike", [MATRIX], np.ones_like(MATRIX))
add_case("tf.EnsureShape", [MATRIX], MATRIX)
add_case("tf.Roll", [IMAGE, [-5, 2, 13], [1, -2, 2]], np.roll(IMAGE, [-5, 15], [1, 2]))
add_case("tf.Roll/data", [MATRIX, create_integers(-7), 1], np.roll(MATRIX, -7, 1))
for suffix, rows in {"data": create_integers([[3], [0]]), "slice": [[1], [2]], "gap": [[0], [2]]}.items():
    expected = MATRIX.copy()
    expected[np.ravel(rows)] = generate_array(2, 6)
    add_case(f"tf.TensorScatterUpdate/{suffix}", [MATRIX, rows, generate_array(2, 6)], expected)
add_case("tf.GatherNd tfl.gather_nd", [IMAGE, INDICES], IMAGE[tuple(INDICES.T)])
add_case(
    "tf.ResizeNearestNeighbor",
    [IMAGE, [8, 4]],
    IMAGE.repeat(2, 1)[:, :, [0, 2, 3, 5]],
    "half_pixel_centers = true",
)
add_case(
    "tfl.resize_nearest_neighbor",
    [IMAGE, [7, 3]],
    IMAGE[:, [0, 1, 1, 2, 2, 3, 3]][:, :, [0, 3, 5]],
    "align_corners = true",
)

add_case("stablehlo.constant", [], INDICES, f"value = dense<{INDICES.tolist()}> : tensor<3x2xi32>")
add_case("stablehlo.reshape", [MATRIX], MATRIX.reshape(3, 8))
add_case("stablehlo.dynamic_reshape", [MATRIX, create_integers([3, 8])], MATRIX.reshape(3, 8))
add_case("stablehlo.transpose", [IMAGE], IMAGE.transpose(2, 0, 3, 1), "permutation = [2, 0, 3, 1]")
add_case("stablehlo.reverse", [MATRIX], MATRIX[::-1], "dimensions = [0]")
add_case("stablehlo.concatenate", [MATRIX, -MATRIX], np.hstack([MATRIX, -MATRIX]), "dimension = 1")
add_case("stablehlo.get_dimension_size", [MATRIX], create_integers(6), "dimension = 1")
expected = np.broadcast_to(MATRIX.T[:, None], (6, 2, 4))
add_case("stablehlo.broadcast_in_dim", [MATRIX], expected, "broadcast_dimensions = [2, 0]")
add_case(
    "stablehlo.dynamic_broadcast_in_dim",
    [MATRIX, Shape(expected.copy())],
    expected,
    "broadcast_dimensions = [2, 0]",
)
add_case("stablehlo.iota", [], np.indices((2, 3), "f4")[0], "iota_dimension = 0")
add_case("stablehlo.dynamic_iota", [Shape(MATRIX)], np.indices(MATRIX.shape, "u1")[1], "iota_dimension = 1")
add_case(
    "stablehlo.slice",
    [MATRIX],
    MATRIX[1:4:2, :5],
    "start_indices = [1, 0], limit_indices = [4, 5], strides = [2, 1]",
)
add_case(
    "stablehlo.dynamic_slice",
    [MATRIX, create_integers(-1), create_integers(5)],
    MATRIX[:2, 3:],
    "slice_sizes = [2, 3]",
)
expected = MATRIX.copy()
expected[1:3, 4:] = 7
add_case(
    "stablehlo.dynamic_update_slice",
    [MATRIX, np.full((2, 2), SCALAR), create_integers(1), create_integers(9)],
    expected,
)
expected = np.full((11, 16), SCALAR)
expected[2:9:2, ::3] = MATRIX
attributes = "edge_padding_low = [2, -1], edge_padding_high = [2, -2], interior_padding = [1, 2]"
add_case("stablehlo.pad", [MATRIX, SCALAR], expected[:, 1:-2], attributes)
numbers = "offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0, 1], index_vector_dim = 1"
expected = np.stack([MATRIX[row, min(column, 2) :][:4] for row, column in INDICES])
add_case(
    "stablehlo.gather",
    [MATRIX, INDICES],
    expected,
    f"dimension_numbers = #stablehlo.gather<{numbers}>, slice_sizes = [1, 4]",
)
