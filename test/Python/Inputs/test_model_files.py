import subprocess
import sys
import zipfile

import numpy as np
import onnx
import pytest
import reblock
from ai_edge_litert import schema_py_generated as schema
from model_builders import BUILDERS, OnnxBuilder, TfliteBuilder
from onnx import TensorProto, helper, numpy_helper
from random_models import rewrite

SHAPE = [1, 8, 8, 8]
X = np.random.default_rng(0).integers(-4, 5, SHAPE).astype(np.float32)
WEIGHTS = np.random.default_rng(1).integers(-4, 5, (256, 3, 3, 8)).astype(np.float32)


def build_padded_convolution(builder):
    amounts = [int(axis in builder.spatial_axes) for axis in range(4)]
    return builder.convolve(builder.pad(builder.input, amounts, amounts, False), WEIGHTS, 1, 1)


def read_tflite(path):
    return schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)


def assert_same_outputs(builder, source, result):
    for actual, expected in zip(builder.run(result, X), builder.run(source, X), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.fixture(params=BUILDERS.values())
def model(request, tmp_path):
    builder = request.param(SHAPE)
    path = tmp_path / f"model{builder.suffix}"
    path.write_bytes(builder.serialize([build_padded_convolution(builder)]))
    return builder, path


def test_compiled_file_matches_runtime(model):
    builder, path = model
    np.testing.assert_array_equal(reblock.compile(path)(X), builder.run(path, X)[0])


@pytest.mark.parametrize("output_count", [17, 41, 93])
def test_filter_with_partial_tile_matches_runtime(output_count, tmp_path):
    builder = OnnxBuilder(SHAPE)
    (path := tmp_path / "a.onnx").write_bytes(
        builder.serialize([builder.convolve(builder.input, WEIGHTS[:output_count], 2, 1)])
    )
    np.testing.assert_array_equal(reblock.compile(path)(X), builder.run(path, X)[0])


def test_inferred_size_of_empty_batch(tmp_path):
    builder = OnnxBuilder([-1, -1, -1, 2])
    (path := tmp_path / "a.onnx").write_bytes(
        builder.serialize([builder.reshape(builder.input, [0, -1, 1, 2])])
    )
    function = reblock.compile(path)
    assert function(np.zeros((0, 3, 4, 2), np.float32)).shape == (0, 12, 1, 2)
    with pytest.raises(reblock.Error, match="cannot infer a size for an empty tensor: it could be 0 or 4"):
        function(np.zeros((0, 0, 4, 2), np.float32))


def test_printed_model_matches_runtime(model):
    builder, path = model
    text = subprocess.check_output([sys.executable, "-m", "reblock", "to-mlir", path], text=True)
    np.testing.assert_array_equal(reblock.compile(text)(X), builder.run(path, X)[0])


@pytest.mark.parametrize("builder_type", BUILDERS.values())
@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]
)
def test_constant_keeps_its_elements(builder_type, dtype, tmp_path):
    builder, expected = builder_type(SHAPE), np.abs(X).astype(dtype)
    path = tmp_path / f"model{builder.suffix}"
    constant = builder.add_constant(expected, dtype)
    path.write_bytes(builder.serialize([builder.reshape(constant, SHAPE)], dtype))
    np.testing.assert_array_equal(reblock.compile(path)(X), expected, strict=True)


def test_arithmetic_on_one_element_keeps_its_rank(tmp_path):
    builder = OnnxBuilder(SHAPE)
    scalar = builder.relu(builder.add_op("ReduceMax", builder.input, keepdims=0))
    vector = builder.add_op("Unsqueeze", scalar, builder.add_constant([0]))
    output = builder.reshape(builder.add_op("CumSum", vector, builder.add_constant(0)), [1, 1, 1, 1])
    (source := tmp_path / "a.onnx").write_bytes(builder.serialize([output]))
    rewrite(source, "-o", result := tmp_path / "b.onnx")
    assert_same_outputs(builder, source, result)


def test_pad_goes_into_convolution(model):
    builder, path = model
    result = path.with_stem("result")
    assert rewrite(path, "-o", result)[1:] == (2, 1)
    assert_same_outputs(builder, path, result)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_truncated_file_gives_no_output(model, share):
    _, path = model
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(SystemExit, match=f"error: .*{path.name}: cannot read the model"):
        rewrite(path, "-o", path.with_stem("result"))
    assert list(path.parent.iterdir()) == [path]


def test_impossible_limit_names_op(model):
    _, path = model
    with pytest.raises(SystemExit, match=r"(?i)conv.* op is excluded, and cannot be replaced"):
        rewrite(path, "-o", path.with_stem("result"), "--without=Conv,CONV_2D")


def test_onnx_keeps_external_data_and_names(tmp_path):
    builder = OnnxBuilder(SHAPE)
    proto = builder.create_model([build_padded_convolution(builder)])
    helper.set_model_props(proto, {"license": "none"})
    (tmp_path / "output").mkdir()
    onnx.save(proto, source := tmp_path / "a.onnx", save_as_external_data=True, location="a.data")
    result = tmp_path / "output" / "b.onnx"
    assert rewrite(source, "-o", result)[1:] == (2, 1)
    assert_same_outputs(builder, source, result)
    written = onnx.load(result, load_external_data=False)
    assert written.metadata_props == proto.metadata_props
    assert [node.name for node in written.graph.node] == ["node1"]
    assert [tensor.data_location for tensor in written.graph.initializer] == [TensorProto.EXTERNAL]


def test_onnx_subgraph_finds_captured_value(tmp_path):
    builder, order = OnnxBuilder(SHAPE), [0, 2, 1, 3]
    captured = builder.transpose(builder.transpose(builder.input, order), order)
    nodes = [
        helper.make_node(name, [source], [result])
        for name, source, result in [("Neg", captured, "a"), ("Transpose", "a", "b"), ("Transpose", "b", "c")]
    ]
    branch = helper.make_graph(
        nodes, "branch", [], [helper.make_tensor_value_info("c", TensorProto.FLOAT, SHAPE)]
    )
    output = builder.add_op("If", builder.add_constant(True, bool), then_branch=branch, else_branch=branch)
    (source := tmp_path / "a.onnx").write_bytes(builder.serialize([output]))
    result = tmp_path / "b.onnx"
    assert rewrite(source, "-o", result)[1:] == (9, 3)
    np.testing.assert_array_equal(builder.run(result, X)[0], -X)


def test_onnx_nodes_in_any_order(tmp_path):
    builder = OnnxBuilder(SHAPE)
    output = builder.relu(build_padded_convolution(builder))
    builder.nodes.reverse()
    (source := tmp_path / "a.onnx").write_bytes(builder.serialize([output]))
    np.testing.assert_array_equal(reblock.compile(source)(X), builder.run(source, X)[0])
    result = tmp_path / "b.onnx"
    assert rewrite(source, "-o", result)[1:] == (3, 2)
    assert_same_outputs(builder, source, result)


def test_onnx_cycle_is_refused(tmp_path):
    builder = OnnxBuilder(SHAPE)
    output = builder.relu(builder.relu("value1"))
    (source := tmp_path / "a.onnx").write_bytes(builder.serialize([output]))
    with pytest.raises(reblock.Error, match=r"cannot read the model.*cycle"):
        reblock.compile(source)


def test_onnx_default_stays_an_input(tmp_path):
    builder = OnnxBuilder(SHAPE)
    proto = builder.create_model([build_padded_convolution(builder)])
    amounts = proto.graph.initializer[0]
    proto.graph.input.append(
        helper.make_tensor_value_info(amounts.name, TensorProto.INT64, numpy_helper.to_array(amounts).shape)
    )
    onnx.save(proto, source := tmp_path / "a.onnx")
    rewrite(source, "-o", result := tmp_path / "b.onnx")
    assert result.read_bytes() == source.read_bytes()


def test_tflite_keeps_signature_metadata_and_attachments(tmp_path):
    builder = TfliteBuilder(SHAPE)
    output = build_padded_convolution(builder)
    builder.model.signatureDefs = [
        schema.SignatureDefT([schema.TensorMapT("x", 0)], [schema.TensorMapT("y", output)], "serve")
    ]
    builder.model.metadata = [schema.MetadataT("note", len(builder.model.buffers))]
    builder.model.buffers.append(schema.BufferT(list(b"text")))
    (source := tmp_path / "a.tflite").write_bytes(builder.serialize([output]))
    with zipfile.ZipFile(source, "a") as archive:
        archive.writestr("labels.txt", "cat")
    rewrite(source, "-o", result := tmp_path / "b.tflite")
    assert_same_outputs(builder, source, result)
    written = read_tflite(result)
    assert (
        written.subgraphs[0].tensors[written.signatureDefs[0].outputs[0].tensorIndex].name
        == b"tensor%d" % output
    )
    assert bytes(written.buffers[written.metadata[0].buffer].data) == b"text"
    assert [code.builtinCode for code in written.operatorCodes] == [schema.BuiltinOperator.CONV_2D]
    assert zipfile.ZipFile(result).read("labels.txt") == b"cat"


def test_tflite_keeps_weights_after_flatbuffer(tmp_path):
    builder, offset = TfliteBuilder(SHAPE), 1 << 14
    output = build_padded_convolution(builder)
    builder.model.buffers[2] = schema.BufferT(offset=offset, size=WEIGHTS.nbytes)
    (source := tmp_path / "a.tflite").write_bytes(
        builder.serialize([output]).ljust(offset) + WEIGHTS.tobytes()
    )
    result = tmp_path / "b.tflite"
    assert rewrite(source, "-o", result)[1:] == (2, 1)
    assert_same_outputs(builder, source, result)


def test_report_explains_space_to_batch(tmp_path):
    builder, zeros = TfliteBuilder(SHAPE), [[0, 0], [0, 0]]
    pooled = builder.pool(builder.move_batch("SPACE_TO_BATCH_ND", builder.input, 2, zeros), is_average=False)
    (source := tmp_path / "a.tflite").write_bytes(
        builder.serialize([builder.move_batch("BATCH_TO_SPACE_ND", pooled, 2, zeros)])
    )
    assert (
        "space-to-batch 'tensor3' stays: 'tfl.max_pool_2d' has no dilation"
        in rewrite(source, "-o", tmp_path / "b.tflite")[0]
    )
