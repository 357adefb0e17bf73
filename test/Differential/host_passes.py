"""What a host compiler does to a program: each function returns the program and a transform script."""

import re

HANDLE = "!transform.any_op"
REBLOCK_OP = re.compile(r"^( *%\S+ = reblock\..*)( : tensor<.* -> tensor<((?:[\d?]+x)*).*)$", re.M)


def format_script(lines):
    body = "\n".join(lines)
    return f"""module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: {HANDLE} {{transform.readonly}}) {{
{body}
transform.yield
}}}}"""


def get_tiling_lines(index, rank, random):
    """Tiles the op with the attribute `tile = index`. The op with `size = index` is a run-time size."""
    sizes = [random.choice([0, 1, 2, 3, 5, 8, 100]) for _ in range(rank)]
    sizes[random.randrange(rank)] = random.randint(1, 7)
    loop_count = sum(size != 0 for size in sizes)
    transform, operand_count = random.choice(["tile_using_for", "tile_using_forall", "fuse"]), 1
    if transform != "fuse" and random.random() < 0.5:
        sizes[random.choice([dim for dim, size in enumerate(sizes) if size])] = f"%size{index}"
        operand_count = 2
    result_count = 2 if transform == "tile_using_forall" else 1 + loop_count
    match = f"in %root : ({HANDLE}) -> {HANDLE}"
    return [
        f"%op{index} = transform.structured.match attributes{{tile = {index}}} {match}",
        f"transform.foreach %op{index} : {HANDLE} {{ ^bb0(%op: {HANDLE}):",
        f"%size{index} = transform.structured.match attributes{{size = {index}}} {match}",
        (
            f"%tiled:{result_count} = transform.structured.{transform} %op "
            f"tile_sizes [{', '.join(map(str, sizes))}] "
            f": ({', '.join([HANDLE] * operand_count)}) -> ({', '.join([HANDLE] * result_count)})"
        ),
        "}",
    ]


def tile(text, random):
    scripts = []

    def mark(op):
        index, rank = len(scripts), op[3].count("x")
        if rank == 0:
            return op[0]
        scripts.append(get_tiling_lines(index, rank, random))
        return (
            f"%bits{index} = arith.constant {random.randint(1, 9)} : i32\n"
            f"%size{index} = arith.index_cast %bits{index} {{size = {index}}} : i32 to index\n"
            f"{op[1]} {{tile = {index}}}{op[2]}"
        )

    text = REBLOCK_OP.sub(mark, text)
    # A consumer goes first, so that it finds producers to fuse.
    return text, format_script([line for script in reversed(scripts) for line in script])


def apply_patterns(text, _):
    lines = [
        f'%functions = transform.structured.match ops{{["func.func"]}} in %root : ({HANDLE}) -> {HANDLE}'
    ]
    for names in (["fold_dilation"], ["simplify_chains", "fold_constants"], ["to_linalg"]):
        patterns = " ".join(f"transform.apply_patterns.reblock.{name}" for name in names)
        lines.append(f"transform.apply_patterns to %functions {{ {patterns} }} : {HANDLE}")
    return text, format_script(lines)


def bufferize(text, _):
    line = f"%bufferized = transform.bufferization.one_shot_bufferize %root : ({HANDLE}) -> {HANDLE}"
    return text, format_script([line]).replace("transform.readonly", "transform.consumed")


HOST_PASSES = {"tiled": tile, "patterns": apply_patterns, "bufferized": bufferize}
