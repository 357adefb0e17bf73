"""Builds small ONNX and TFLite models through one interface, and runs them in their own runtimes."""

import flatbuffers
import numpy as np
import onnxruntime
from ai_edge_litert import interpreter
from ai_edge_litert import schema_py_generated as schema
from onnx import TensorProto, helper, numpy_helper


class OnnxBuilder:
    suffix, channel_axis, spatial_axes = ".onnx", 1, (2, 3)
    excluded_names = ("DepthToSpace", "SpaceToDepth", "dilation")

    def __init__(self, shape):
        self.nodes, self.initializers = [], []
        self.input = "x"
        self.input_info = helper.make_tensor_value_info(
            "x", TensorProto.FLOAT, [size if size >= 0 else f"size{axis}" for axis, size in enumerate(shape)]
        )

    def add_constant(self, values, dtype=np.int64):
        self.initializers.append(
            numpy_helper.from_array(np.asarray(values, dtype), f"constant{len(self.initializers)}")
        )
        return self.initializers[-1].name

    def add_op(self, name, *operands, **attributes):
        self.nodes.append(
            helper.make_node(
                name, operands, [f"value{len(self.nodes)}"], f"node{len(self.nodes)}", **attributes
            )
        )
        return self.nodes[-1].output[0]

    def reshape(self, x, shape):
        return self.add_op("Reshape", x, self.add_constant(shape))

    def transpose(self, x, order):
        return self.add_op("Transpose", x, perm=order)

    def pad(self, x, low, high, is_reflected):
        return self.add_op(
            "Pad", x, self.add_constant(low + high), mode="reflect" if is_reflected else "constant"
        )

    def slice(self, x, begins, ends, strides):
        return self.add_op("Slice", x, *map(self.add_constant, (begins, ends, range(4), strides)))

    def concatenate(self, x, y, axis):
        return self.add_op("Concat", x, y, axis=axis)

    def relu(self, x):
        return self.add_op("Relu", x)

    def add(self, x, y):
        return self.add_op("Add", x, y)

    def convolve(self, x, weights, dilation, stride):
        return self.add_op(
            "Conv",
            x,
            self.add_constant(weights.transpose(0, 3, 1, 2), np.float32),
            dilations=[dilation] * 2,
            strides=[stride] * 2,
        )

    def pool(self, x, is_average):
        return self.add_op("AveragePool" if is_average else "MaxPool", x, kernel_shape=[2, 2])

    def create_model(self, results, dtype="float32"):
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        outputs = [helper.make_tensor_value_info(name, element, [None] * 4) for name in results]
        graph = helper.make_graph(self.nodes, "model", [self.input_info], outputs, self.initializers)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)

    def serialize(self, results, dtype="float32"):
        return self.create_model(results, dtype).SerializeToString()

    @staticmethod
    def run(path, x):
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 3, 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(path, options).run(None, {"x": x})


class TfliteBuilder:
    """Only the input and the constants have shapes, since the runtime computes the others."""

    suffix, channel_axis, spatial_axes = ".tflite", 3, (1, 2)
    excluded_names = ("DEPTH_TO_SPACE", "SPACE_TO_DEPTH", "dilation", "MIRROR_PAD")

    def __init__(self, shape):
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )
        self.input = self.add_tensor(shape=[abs(size) for size in shape], shapeSignature=shape)

    def add_tensor(self, **fields):
        self.graph.tensors.append(schema.TensorT(name=f"tensor{len(self.graph.tensors)}", **fields))
        return len(self.graph.tensors) - 1

    def add_constant(self, values, dtype=np.int32):
        array = np.asarray(values, dtype)
        self.model.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return self.add_tensor(
            shape=list(array.shape),
            type=getattr(schema.TensorType, array.dtype.name.upper()),
            buffer=len(self.model.buffers) - 1,
        )

    def add_op(self, name, *operands, options=None):
        number, result = getattr(schema.BuiltinOperator, name), self.add_tensor(shape=[])
        kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1]) if options else 0
        numbers = [code.builtinCode for code in self.model.operatorCodes]
        if number not in numbers:
            self.model.operatorCodes.append(
                schema.OperatorCodeT(deprecatedBuiltinCode=min(number, 127), builtinCode=number)
            )
        self.graph.operators.append(
            schema.OperatorT([*numbers, number].index(number), list(operands), [result], kind, options)
        )
        return result

    def reshape(self, x, shape):
        return self.add_op("RESHAPE", x, self.add_constant(shape))

    def transpose(self, x, order):
        return self.add_op("TRANSPOSE", x, self.add_constant(order))

    def pad(self, x, low, high, is_reflected):
        amounts = self.add_constant(np.transpose([low, high]))
        return (
            self.add_op("MIRROR_PAD", x, amounts, options=schema.MirrorPadOptionsT())
            if is_reflected
            else self.add_op("PAD", x, amounts)
        )

    def slice(self, x, begins, ends, strides):
        return self.add_op(
            "STRIDED_SLICE",
            x,
            *map(self.add_constant, (begins, ends, strides)),
            options=schema.StridedSliceOptionsT(),
        )

    def concatenate(self, x, y, axis):
        return self.add_op("CONCATENATION", x, y, options=schema.ConcatenationOptionsT(axis))

    def relu(self, x):
        return self.add_op("RELU", x)

    def add(self, x, y):
        return self.add_op("ADD", x, y, options=schema.AddOptionsT())

    def convolve(self, x, weights, dilation, stride):
        options = schema.Conv2DOptionsT(
            schema.Padding.VALID, stride, stride, dilationWFactor=dilation, dilationHFactor=dilation
        )
        return self.add_op(
            "CONV_2D",
            x,
            self.add_constant(weights, np.float32),
            self.add_constant(weights[:, 0, 0, 0], np.float32),
            options=options,
        )

    def pool(self, x, is_average):
        return self.add_op(
            "AVERAGE_POOL_2D" if is_average else "MAX_POOL_2D",
            x,
            options=schema.Pool2DOptionsT(schema.Padding.VALID, 1, 1, 2, 2),
        )

    def move_batch(self, name, x, block, amounts):
        return self.add_op(name, x, self.add_constant([block] * 2), self.add_constant(amounts))

    def serialize(self, results, dtype="float32"):
        self.graph.outputs = results
        for index in results:
            self.graph.tensors[index].type = getattr(schema.TensorType, dtype.upper())
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    @staticmethod
    def run(path, x):
        runtime = interpreter.Interpreter(
            str(path), experimental_op_resolver_type=interpreter.OpResolverType.BUILTIN_REF
        )
        index = runtime.get_input_details()[0]["index"]
        runtime.resize_tensor_input(index, x.shape)
        runtime.allocate_tensors()
        runtime.set_tensor(index, x)
        runtime.invoke()
        return [runtime.get_tensor(output["index"]) for output in runtime.get_output_details()]


BUILDERS = {"onnx": OnnxBuilder, "tflite": TfliteBuilder}
