"""Compares each supported scalar op with NumPy, inside a linalg.generic.

The arguments are prefixes of op names. Flags go to reblock-run.
"""

import math
import operator
import subprocess
import sys
from pathlib import Path

import numpy as np

from program import element

X = np.float32([-2.5, -0.75, 0.5, 1.25, 3.5, 7.0, -0.125, 2.0])
Y = np.float32([1.5, -2.0, 0.25, 3.0, -1.0, 0.5, 4.0, 2.0])
SPECIAL = np.float32([np.nan, np.inf, -np.inf, 0, 1e-40, 1, -3, np.nan])
POSITIVE, UNIT = abs(X) + 1, X / 8
M = np.int32([-7, 7, -8, 100, 0, 2**31 - 1, -(2**31), 13])
N = np.int32([2, -2, -3, 7, 5, 9, 3, 13])
SHIFT, BYTES = np.int32([0, 1, 2, 3, 7, 8, 30, 31]), np.int8([-128, -1, 0, 1, 127, 5, -9, 3])
Z, W = (X + 1j * Y).astype("c8") / 4, (Y - 1j * X).astype("c8") / 4


def as_unsigned(function):
    return lambda *xs: function(*(x.view(f"u{x.itemsize}") for x in xs)).view(xs[0].dtype)


def divide_toward_zero(a, b):
    return (a - np.fmod(a, b)) // b


def divide_up(a, b):
    return a // b + (a % b != 0).astype(a.dtype)


def map_elements(function):
    return lambda x: np.array([function(value) for value in x.tolist()], x.dtype)


# Each entry: the body, which defines %y from %x0, %x1 and so on; the operands; the expected result.
CASES = {}


def add_case(name, body, operands, expected):
    CASES[name] = body.replace("OP", name), operands, expected


def add_simple_cases(dialect, operands, **functions):
    names = ", ".join(f"%x{i}" for i in range(len(operands)))
    for name, function in functions.items():
        add_case(
            f"{dialect}.{name}", f"%y = OP {names} : {element(operands[0])}", operands, function(*operands)
        )


def add_cast(name, x, expected):
    add_case(name, f"%y = OP %x0 : {element(x)} to {element(expected)}", [x], expected)


add_simple_cases("arith", [X], negf=operator.neg)
add_simple_cases(
    "arith", [X, Y], addf=np.add, subf=np.subtract, mulf=np.multiply, divf=np.divide, remf=np.fmod
)
add_simple_cases(
    "arith", [SPECIAL, Y], maximumf=np.maximum, minimumf=np.minimum, maxnumf=np.fmax, minnumf=np.fmin
)
# The names in `arith` and in `index`, and the function.
INTEGER_OPS = [
    ("addi", "add", np.add),
    ("subi", "sub", np.subtract),
    ("muli", "mul", np.multiply),
    ("andi", "and", np.bitwise_and),
    ("ori", "or", np.bitwise_or),
    ("xori", "xor", np.bitwise_xor),
    ("maxsi", "maxs", np.maximum),
    ("minsi", "mins", np.minimum),
    ("maxui", "maxu", as_unsigned(np.maximum)),
    ("minui", "minu", as_unsigned(np.minimum)),
    ("divsi", "divs", divide_toward_zero),
    ("divui", "divu", as_unsigned(np.floor_divide)),
    ("remsi", "rems", np.fmod),
    ("remui", "remu", as_unsigned(np.mod)),
    ("floordivsi", "floordivs", np.floor_divide),
    ("ceildivsi", "ceildivs", divide_up),
    ("ceildivui", "ceildivu", as_unsigned(divide_up)),
    ("shli", "shl", np.left_shift),
    ("shrsi", "shrs", np.right_shift),
    ("shrui", "shru", as_unsigned(np.right_shift)),
]
TO_INDEX = "%a = index.casts %x0 : i64 to index\n%b = index.casts %x1 : i64 to index\n"
FROM_INDEX = "\n%y = index.casts %r : index to i64"
for arith_name, index_name, function in INTEGER_OPS:
    operands = [M, SHIFT if arith_name.startswith("sh") else N]
    add_simple_cases("arith", operands, **{arith_name: function})
    operands = [x.astype("i8") for x in operands]
    add_case(f"index.{index_name}", f"{TO_INDEX}%r = OP %a, %b{FROM_INDEX}", operands, function(*operands))

WIDE_M, WIDE_N = M.astype("i8"), N.astype("i8")
UNSIGNED_M, UNSIGNED_N = M.view("u4").astype("u8"), N.view("u4").astype("u8")
add_case("index.cmp", f"{TO_INDEX}%y = OP slt(%a, %b)", [WIDE_M, WIDE_N], M < N)
add_case("index.casts", f"%r = OP %x0 : i32 to index{FROM_INDEX}", [M], WIDE_M)
add_case("index.castu", f"%r = OP %x0 : i32 to index{FROM_INDEX}", [M], UNSIGNED_M.view("i8"))
add_case("index.constant", f"%r = OP 5{FROM_INDEX}", [M], np.full(8, 5))
add_case("index.sizeof", f"%r = OP{FROM_INDEX}", [M], np.full(8, 64))
add_case("index.bool.constant", "%y = OP true", [M], np.full(8, True))
add_case("arith.constant", "%y = OP 5 : i64", [M], np.full(8, 5))
add_case("arith.cmpf", "%y = OP olt, %x0, %x1 : f32", [X, Y], X < Y)
add_case("arith.cmpi", "%y = OP slt, %x0, %x1 : i32", [M, N], M < N)
add_case("arith.select", "%y = OP %x0, %x1, %x2 : f32", [M < N, X, Y], np.where(M < N, X, Y))
add_case("arith.addui_extended", "%s, %y = OP %x0, %x1 : i32, i1", [M, N], UNSIGNED_M + UNSIGNED_N >= 2**32)
add_case("arith.mulsi_extended", "%s, %y = OP %x0, %x1 : i32", [M, N], (WIDE_M * WIDE_N >> 32).astype("i4"))
add_case(
    "arith.mului_extended", "%s, %y = OP %x0, %x1 : i32", [M, N], (UNSIGNED_M * UNSIGNED_N >> 32).astype("i4")
)
# A round trip through a narrower type truncates.
for name, narrow in [("arith.index_cast", "i1"), ("arith.index_castui", "u1")]:
    body = f"%a = OP %x0 : i64 to index\n%b = OP %a : index to i8\n%r = OP %b : i8 to index{FROM_INDEX}"
    add_case(name, body, [WIDE_M * 37], (WIDE_M * 37).astype(narrow).astype("i8"))
add_cast("arith.bitcast", X, X.view("i4"))
add_cast("arith.extf", X, X.astype("f8"))
add_cast("arith.truncf", X / 3, (X / 3).astype("f2"))
add_cast("arith.extsi", BYTES, BYTES.astype("i4"))
add_cast("arith.extui", BYTES, BYTES.view("u1").astype("i4"))
add_cast("arith.trunci", M, M.astype("i1"))
add_cast("arith.fptosi", X, X.astype("i4"))
add_cast("arith.fptoui", POSITIVE, POSITIVE.astype("i4"))
add_cast("arith.sitofp", M, M.astype("f4"))
add_cast("arith.uitofp", M, M.view("u4").astype("f4"))

TRANSCENDENTAL = {name: getattr(np, name) for name in ("cos", "exp", "expm1", "sin", "tan", "tanh")}
LOGARITHMS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "rsqrt": lambda x: 1 / np.sqrt(x)}
add_simple_cases(
    "math",
    [X],
    **TRANSCENDENTAL,
    **{name: getattr(np, name) for name in ("cbrt", "ceil", "cosh", "exp2", "floor", "sinh", "trunc")},
    absf=abs,
    asinh=np.arcsinh,
    atan=np.arctan,
    erf=map_elements(math.erf),
    erfc=map_elements(math.erfc),
    round=lambda x: np.trunc(x + np.copysign(0.5, x)),
    roundeven=np.rint,
)
add_simple_cases("math", [POSITIVE], **LOGARITHMS, acosh=np.arccosh, log10=np.log10, log2=np.log2)
add_simple_cases("math", [UNIT], acos=np.arccos, asin=np.arcsin, atanh=np.arctanh)
add_simple_cases("math", [POSITIVE, Y], atan2=np.arctan2, copysign=np.copysign, powf=np.power)
add_simple_cases("math", [X, Y, UNIT], fma=lambda a, b, c: a * b + c)
add_simple_cases(
    "math",
    [SPECIAL],
    isfinite=np.isfinite,
    isinf=np.isinf,
    isnan=np.isnan,
    isnormal=lambda x: np.isfinite(x) & (abs(x) >= np.finfo("f4").tiny),
)
add_simple_cases(
    "math",
    [M],
    absi=abs,
    ctlz=map_elements(lambda n: 32 - (n % 2**32).bit_length()),
    cttz=map_elements(lambda n: (n & -n).bit_length() - 1 if n else 32),
    ctpop=map_elements(lambda n: (n % 2**32).bit_count()),
)
BASES, EXPONENTS = np.int32([2, -3, 0, 0, 1, -1, -1, 5]), np.int32([5, 3, 0, 2, -4, -3, -2, -1])
add_simple_cases("math", [BASES, EXPONENTS], ipowi=lambda a, b: (a.astype("f8") ** b).astype("i4"))
add_case("math.fpowi", "%y = OP %x0, %x1 : f32, i32", [X, EXPONENTS], (X**EXPONENTS).astype("f4"))
add_case("math.clampf", "%y = OP %x0 to [%x1, %x2] : f32", [Y, UNIT, POSITIVE], np.clip(Y, UNIT, POSITIVE))
add_case("math.sincos", "%s, %y = OP %x0 : f32", [X], np.cos(X))

add_simple_cases(
    "complex",
    [Z],
    **TRANSCENDENTAL,
    **LOGARITHMS,
    abs=abs,
    angle=np.angle,
    conj=np.conj,
    im=np.imag,
    neg=operator.neg,
    re=np.real,
    sign=lambda z: z / abs(z),
)
add_simple_cases(
    "complex",
    [Z, W],
    add=np.add,
    sub=np.subtract,
    mul=np.multiply,
    div=np.divide,
    pow=np.power,
    eq=np.equal,
    neq=np.not_equal,
)
add_simple_cases("complex", [Z, W + 3], atan2=lambda a, b: np.arctan(a / b))
add_case("complex.create", "%y = OP %x0, %x1 : complex<f32>", [X, Y], Z * 4)
add_case("complex.constant", "%y = OP [1.0 : f32, 2.0 : f32] : complex<f32>", [X], np.full(8, 1 + 2j, "c8"))
add_case("complex.powi", "%y = OP %x0, %x1 : complex<f32>, i32", [Z, EXPONENTS], (Z**EXPONENTS).astype("c8"))


def format_type(array):
    return f"tensor<8x{element(array)}>"


def check_ops(names, flags):
    arguments, lines = {}, []
    for index, name in enumerate(names):
        body, operands, expected = CASES[name]
        inputs = [arguments.setdefault(id(x), (f"%arg{len(arguments)}", x))[0] for x in operands]
        scalars = [f"%x{i}: {element(x)}" for i, x in enumerate([*operands, expected])]
        maps = ", ".join(["affine_map<(i) -> (i)>"] * len(scalars))
        lines.append(f"""%e{index} = tensor.empty() : {format_type(expected)}
            %y{index} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
                ins({", ".join(inputs)} : {", ".join(map(format_type, operands))})
                outs(%e{index} : {format_type(expected)}) {{
            ^bb0({", ".join(scalars)}):
              {body}
              linalg.yield %y : {element(expected)}
            }} -> {format_type(expected)}\n""")
    parameters = ", ".join(f"{name}: {format_type(x)}" for name, x in arguments.values())
    types = ", ".join(format_type(CASES[name][2]) for name in names)
    results = ", ".join(f"%y{index}" for index in range(len(names)))
    Path("ops.mlir").write_text(
        f"func.func @main({parameters}) -> ({types}) {{\n{''.join(lines)}return {results} : {types}\n}}"
    )
    for name, x in arguments.values():
        np.save(f"{name[1:]}.npy", x)
    files = [f"--input={name[1:]}.npy" for name, _ in arguments.values()]
    files += [f"--output={name}.npy" for name in names]
    subprocess.run(["reblock-run", "ops.mlir", *flags, *files], check=True)
    for name in names:
        actual, expected = np.load(f"{name}.npy"), CASES[name][2]
        if expected.dtype.kind in "fc":
            np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-7, err_msg=name)
        else:
            np.testing.assert_array_equal(actual, expected, err_msg=name)


if __name__ == "__main__":
    flags = [argument for argument in sys.argv[1:] if argument.startswith("--")]
    check_ops([name for name in CASES if name.startswith(tuple(sys.argv[1:]))], flags)
