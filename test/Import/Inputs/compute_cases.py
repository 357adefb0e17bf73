"""Cases of the ops that compute. The references work in float64."""

import functools
import math

import numpy as np
from cases import BIAS, FILTER, IMAGE, MATRIX, ROW, SCALAR, VOLUME, add_case, create_integers, generate_array

import reference


def add_float_case(names, operands, expected, attributes="", region=""):
    add_case(names, operands, np.asarray(expected, "f4"), attributes, region, is_exact=False)


def add_function(names, function, *operands, attributes=""):
    """A name without a dialect is in TensorFlow's, TFLite's and StableHLO's, in that dialect's style."""
    expected = np.asarray(function(*(x.astype("f8") if x.dtype.kind == "f" else x for x in operands)))
    names = [
        f"tf.{name.title()} tfl.{name} stablehlo.{name}" if "." not in name else name
        for name in names.split()
    ]
    if expected.dtype.kind == "f":
        add_float_case(" ".join(names), operands, expected, attributes)
    else:
        add_case(" ".join(names), operands, expected, attributes)


erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)
REAL = np.array(
    [-np.inf, -120, -30, -2.5, -1, -0.3, -0.0, 1e-40, 1e-3, 0.5, 1.5, 7, 60, np.inf, np.nan], "f4"
)
FINITE, UNIT = REAL[1:-2], np.linspace(-0.9, 0.9, 13, dtype="f4")
DIVISORS, INTEGERS = ROW + 0.5, np.arange(-72, 72, dtype="i4").reshape(24, 6)
FLAGS = MATRIX > 0

for names, function in {
    "tanh": np.tanh,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "log": np.log,
    "ceil": np.ceil,
    "floor": np.floor,
    "sign": np.sign,
    "stablehlo.abs tf.Abs/data": np.abs,
    "stablehlo.negate": np.negative,
    "stablehlo.cbrt": np.cbrt,
    "tf.Exp tfl.exp stablehlo.exponential": np.exp,
    "tf.Expm1 stablehlo.exponential_minus_one": np.expm1,
    "tf.Log1p stablehlo.log_plus_one": np.log1p,
    "tf.Sin tfl.sin stablehlo.sine": np.sin,
    "tf.Cos tfl.cos stablehlo.cosine": np.cos,
    "tf.Tan stablehlo.tan": np.tan,
    "tf.Atan chlo.atan": np.arctan,
    "tf.Asinh chlo.asinh": np.arcsinh,
    "tf.Acosh chlo.acosh": np.arccosh,
    "tf.Sinh chlo.sinh": np.sinh,
    "tf.Cosh chlo.cosh": np.cosh,
    "tf.Erf chlo.erf": erf,
    "tf.Erfc chlo.erfc": erfc,
    "tf.Round tf.Rint tfl.round stablehlo.round_nearest_even": np.rint,
    "stablehlo.round_nearest_afz": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "tf.Square tfl.square chlo.square": np.square,
    "tf.Reciprocal tf.Inv": np.reciprocal,
    "tf.IsNan": np.isnan,
    "tf.IsInf": np.isinf,
    "tf.IsFinite stablehlo.is_finite": np.isfinite,
    "tf.Sigmoid tfl.logistic stablehlo.logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tf.Softplus": lambda x: np.logaddexp(x, 0),
    "tf.Elu tfl.elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "tf.Selu": lambda x: 1.0507009873554805 * np.where(x < 0, 1.6732632423543772 * np.expm1(x), x),
    "tf.LeakyRelu tfl.leaky_relu": lambda x: np.maximum(x, 0.2 * x),
    "tfl.relu_0_to_1": lambda x: x.clip(0, 1),
    "tfl.relu_n1_to_1": lambda x: x.clip(-1, 1),
}.items():
    with np.errstate(all="ignore"):
        add_function(names, function, REAL)
for names, function in {
    "tf.Acos chlo.acos": np.arccos,
    "tf.Asin chlo.asin": np.arcsin,
    "tf.Atanh chlo.atanh": np.arctanh,
}.items():
    add_function(names, function, UNIT)
add_function("tf.Softsign", lambda x: x / (1 + abs(x)), FINITE)
add_function("tfl.hard_swish", lambda x: x * (x + 3).clip(0, 6) / 6, FINITE)
add_function("tfl.gelu", lambda x: x * erfc(-x / 2**0.5) / 2, FINITE)
add_function(
    "tfl.gelu/tanh",
    lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    FINITE,
    attributes="approximate = true",
)
add_case("tfl.dequantize stablehlo.convert", [UNIT.astype("f2")], UNIT.astype("f2").astype("f4"))
add_case("tfl.quantize", [UNIT], UNIT.astype("f2"))

for names, function in {
    "stablehlo.add tf.AddN tfl.add_n": np.add,
    "stablehlo.subtract": np.subtract,
    "stablehlo.multiply": np.multiply,
    "stablehlo.minimum": np.minimum,
    "stablehlo.maximum": np.maximum,
    "tf.Div tf.RealDiv tfl.div stablehlo.divide": np.divide,
    "tf.Mod tf.TruncateMod stablehlo.remainder": np.fmod,
    "tf.FloorDiv/float": np.floor_divide,
    "tf.FloorMod/float": np.mod,
    "atan2": np.arctan2,
    "tf.SquaredDifference tfl.squared_difference": lambda x, y: (x - y) ** 2,
    "tfl.prelu": lambda x, slope: np.where(x < 0, x * slope, x),
}.items():
    add_function(names, function, MATRIX, DIVISORS)
add_function("tf.Pow tfl.pow stablehlo.power", np.power, DIVISORS, MATRIX)
add_function("tf.DivNoNan", lambda x, y: x / np.where(y == 0, np.inf, y), MATRIX, MATRIX * FLAGS)
add_function("tf.FloorDiv/data", np.floor_divide, INTEGERS, (2 * DIVISORS).astype("i4"))
add_function("tf.FloorMod/data", np.mod, INTEGERS, (2 * DIVISORS).astype("i4"))
add_function("tf.Div/integers", lambda x, y: (x / y).astype("i4"), INTEGERS, (2 * DIVISORS).astype("i4"))
add_function("stablehlo.fma", lambda x, y, z: x * y + z, MATRIX, MATRIX, -MATRIX)
add_function("tf.ClipByValue", np.clip, MATRIX, -SCALAR, SCALAR)
add_function("stablehlo.clamp", lambda low, x, high: x.clip(low, high), -SCALAR, MATRIX, SCALAR)
add_function("tf.SelectV2 tfl.select_v2 stablehlo.select", np.where, FLAGS, MATRIX, ROW)
add_function(
    "tf.Select tfl.select",
    lambda rows, x, y: np.where(rows[:, None], x, y),
    FLAGS[:, 0].copy(),
    MATRIX,
    -MATRIX,
)
add_function("tf.LogicalAnd tfl.logical_and stablehlo.and", np.logical_and, FLAGS, ROW > 0)
add_function("tf.LogicalOr tfl.logical_or stablehlo.or", np.logical_or, FLAGS, ROW > 0)
add_function("tf.LogicalNot tfl.logical_not stablehlo.not", np.logical_not, FLAGS)
add_function("stablehlo.xor", np.bitwise_xor, INTEGERS, INTEGERS[::-1].copy())
for name, direction in {
    "equal": "EQ",
    "not_equal": "NE",
    "less": "LT",
    "less_equal": "LE",
    "greater": "GT",
    "greater_equal": "GE",
}.items():
    function = getattr(np, name)
    add_function(f"tf.{name.title().replace('_', '')} tfl.{name}", function, REAL, REAL[:, None])
    attributes = f"comparison_direction = #stablehlo<comparison_direction {direction}>"
    add_function(
        f"stablehlo.compare/{name}",
        function,
        INTEGERS.astype("u1"),
        INTEGERS[::-1].astype("u1"),
        attributes=attributes,
    )


def format_region(op, element="f32"):
    scalar = f"tensor<{element}>"
    return (
        f"({{ ^bb0(%a: {scalar}, %b: {scalar}): "
        f'%c = "stablehlo.{op}"(%a, %b) : ({scalar}, {scalar}) -> {scalar} '
        f'"stablehlo.return"(%c) : ({scalar}) -> () }})'
    )


for names, reduce in {
    "tf.Sum/data": np.sum,
    "tf.Prod/data": np.prod,
    "tf.Min/data": np.min,
    "tf.Max/data": np.max,
    "tf.Mean tfl.mean": np.mean,
}.items():
    add_float_case(
        names, [IMAGE, [-1, 1]], reduce(IMAGE.astype("f8"), (1, 3), keepdims=True), "keep_dims = true"
    )
add_case("tf.Any tfl.reduce_any", [MATRIX > 6, [0]], (MATRIX > 6).any(0))
add_case("tf.All tfl.reduce_all", [MATRIX < 7, 1], (MATRIX < 7).all(1))
add_case(
    "stablehlo.reduce",
    [IMAGE, SCALAR],
    IMAGE.sum((0, 2)) + SCALAR,
    "dimensions = [0, 2]",
    format_region("add"),
)
powers = np.exp(MATRIX.astype("f8") / 2)
add_float_case("tf.Softmax", [MATRIX / 2 + 100], powers / powers.sum(1, keepdims=True))
add_float_case("tfl.softmax", [MATRIX], powers / powers.sum(1, keepdims=True), "beta = 0.5 : f32")
add_float_case("tf.LogSoftmax tfl.log_softmax", [MATRIX / 2], np.log(powers / powers.sum(1, keepdims=True)))
scale, bias, mean, variance = generate_array(4, 4)
operands = [IMAGE, scale, bias, mean, abs(variance)]
expected = (IMAGE - mean) / np.sqrt(abs(variance) + 0.5) * scale + bias
add_float_case(
    "tf.FusedBatchNorm tf.FusedBatchNormV2 tf.FusedBatchNormV3",
    operands,
    expected,
    "is_training = false, epsilon = 0.5",
)
add_float_case("stablehlo.batch_norm_inference", operands, expected, "feature_index = 3, epsilon = 0.5")

WEIGHTS = generate_array(5, 6)
add_case(
    "tf.MatMul", [MATRIX.T.copy(), WEIGHTS], MATRIX @ WEIGHTS.T, "transpose_a = true, transpose_b = true"
)
names = "tf.BatchMatMul tf.BatchMatMulV2 tf.BatchMatMulV3 tfl.batch_matmul"
add_case(names, [IMAGE, IMAGE[:, :1].copy()], IMAGE @ IMAGE[:, :1].swapaxes(2, 3), "adj_y = true")
add_case(
    "tf.Einsum", [IMAGE, MATRIX], np.einsum("...wc,hw->h...c", IMAGE, MATRIX), 'equation = "...wc,hw->h...c"'
)
add_case("tfl.fully_connected", [IMAGE, WEIGHTS, BIAS[:5]], IMAGE.reshape(-1, 6) @ WEIGHTS.T + BIAS[:5])
numbers = (
    "lhs_batching_dimensions = [1], rhs_batching_dimensions = [0], "
    "lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]"
)
add_case(
    "stablehlo.dot_general",
    [IMAGE, MATRIX],
    np.einsum("nhwc,hw->hnc", IMAGE, MATRIX),
    f"dot_dimension_numbers = #stablehlo.dot<{numbers}>",
)


def interpolate(x, axis, positions):
    return np.apply_along_axis(functools.partial(np.interp, positions, range(x.shape[axis])), axis, x)


expected = interpolate(
    interpolate(IMAGE, 1, (np.arange(7) + 0.5) * 4 / 7 - 0.5), 2, (np.arange(5) + 0.5) * 6 / 5 - 0.5
)
add_float_case(
    "tf.ResizeBilinear", [IMAGE.astype("i1"), create_integers([7, 5])], expected, "half_pixel_centers = true"
)
expected = interpolate(interpolate(IMAGE, 1, np.linspace(0, 3, 9)), 2, [0])
add_float_case("tfl.resize_bilinear", [IMAGE, [9, 1]], expected, "align_corners = true")


def transpose_convolution(cotangent, weights, shape, **geometry):
    """The adjoint of `reference.conv`, from its response to each unit input."""
    units = np.eye(math.prod(shape), dtype="f4").reshape(-1, *shape)
    return np.array(
        [(reference.conv(unit, weights, **geometry) * cotangent).sum() for unit in units], "f4"
    ).reshape(shape)


PLANAR = {"strides": [2, 2], "dilations": [1, 1], "padding": "same"}
SPATIAL = {"strides": [1, 2, 1], "dilations": [1, 1, 1], "padding": "valid"}
TF_PLANAR, TF_SPATIAL = (
    'strides = [1, 2, 2, 1], padding = "SAME"',
    'strides = [1, 1, 2, 1, 1], padding = "VALID"',
)
TFL_PLANAR, TFL_SPATIAL = (
    'stride_h = 2, stride_w = 2, padding = "SAME"',
    'stride_d = 1, stride_h = 2, stride_w = 1, padding = "VALID"',
)
shape, cotangent = [1, 5, 6, 4], generate_array(1, 3, 3, 2)
expected = transpose_convolution(cotangent, FILTER, shape, **PLANAR)
add_case("tf.Conv2DBackpropInput", [shape, FILTER, cotangent], expected, TF_PLANAR)
add_case(
    "tfl.transpose_conv",
    [shape, FILTER.transpose(2, 0, 1, 3).copy(), cotangent, BIAS[:4]],
    expected + BIAS[:4],
    TFL_PLANAR,
)
weights = generate_array(2, 2, 3, 2, 4)
convolved = reference.conv(VOLUME, weights, **SPATIAL)
add_case("tfl.conv_3d", [VOLUME, weights, BIAS[:4]], convolved + BIAS[:4], TFL_SPATIAL)
expected = transpose_convolution(convolved, weights, VOLUME.shape, **SPATIAL)
add_case("tf.Conv3DBackpropInputV2", [list(VOLUME.shape), weights, convolved], expected, TF_SPATIAL)
add_case("tfl.conv_3d_transpose", [list(VOLUME.shape), weights, convolved], expected, TFL_SPATIAL)
weights = generate_array(2, 3, 2, 6)
halves = zip(np.split(IMAGE, 2, 3), np.split(weights, 2, 3), strict=True)
grouped = np.concatenate([reference.conv(*pair, **PLANAR) for pair in halves], 3)
add_case("tf.Conv2D/grouped", [IMAGE, weights], grouped, TF_PLANAR)
attributes = (
    "dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[o, i, 0, 1]->[f, 1, 0, b]>, feature_group_count = 2, "
    "window_strides = [2, 2], padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>, "
    "window_reversal = array<i1: true, false>"
)
operands = [IMAGE.transpose(0, 3, 1, 2).copy(), weights[::-1].transpose(3, 2, 0, 1).copy()]
add_case("stablehlo.convolution", operands, grouped.transpose(3, 2, 1, 0), attributes)
for kind, tfl_kind, pool in [("Max", "max", reference.max_pool), ("Avg", "average", reference.avg_pool)]:
    add_float_case(
        f"tf.{kind}Pool3D",
        [VOLUME],
        pool(VOLUME, [2, 2, 3], [1, 2, 1], "valid"),
        f"{TF_SPATIAL}, ksize = [1, 2, 2, 3, 1]",
    )
    add_float_case(
        f"tfl.{tfl_kind}_pool_2d",
        [IMAGE],
        pool(IMAGE, [2, 3], [2, 2], "same"),
        f"{TFL_PLANAR}, filter_height = 2, filter_width = 3",
    )
expected = (
    reference.max_pool(IMAGE.transpose(0, 1, 3, 2), [2, 3], [2, 1], "valid").transpose(0, 1, 3, 2).clip(2)
)
attributes = "window_dimensions = [1, 2, 1, 3], window_strides = [1, 2, 1, 1]"
add_case("stablehlo.reduce_window", [IMAGE, np.float32(2)], expected, attributes, format_region("maximum"))
