//===- ToyOps.td - The ops of a small compiler -------------*- tablegen -*-===//
//
// Four ops on [N, W, C] tensors.
//
//===----------------------------------------------------------------------===//

include "mlir/IR/PatternBase.td"
include "reblock/Dialect/ReblockOps.td"
include "reblock/Transforms/WindowOpInterface.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::mlir::toy";
  let dependentDialects = ["::mlir::reblock::ReblockDialect"];
}

class Toy_Op<string mnemonic, list<Trait> traits = [], dag attrs = (ins)>
    : Op<Toy_Dialect, mnemonic, !listconcat([NoMemoryEffect], traits)> {
  let arguments = !con((ins AnyRankedTensor:$input), attrs);
  let results = (outs AnyRankedTensor:$output);
}

def Toy_FrameOp : Toy_Op<"frame"> {
  let summary = "Repeats the first and last position once";
}

def Toy_PairOp : Toy_Op<"pair"> {
  let summary = "Joins each two positions into one, with twice the channels";
}

def Toy_SmoothOp : Toy_Op<"smooth", [DeclareOpInterfaceMethods<WindowOpInterface>],
                          (ins DefaultValuedAttr<I64Attr, "1">:$rate)> {
  let summary = "Averages three positions that are `rate` apart";
}

def Toy_TileOp : Toy_Op<"tile", [DeclareOpInterfaceMethods<MovementOpInterface>],
                        (ins I64Attr:$count)> {
  let summary = "Repeats the whole of each row `count` times";
}

def NoValues : NativeCodeCall<"::mlir::ValueRange()">;

def LowerPair : Pat<(Toy_PairOp $x),
    (Reblock_SpaceToDepthOp $x, (NoValues), ConstantAttr<DenseI64ArrayAttr, "{2}">,
        ConstantEnumCase<Reblock_LayoutAttr, "channels_last">,
        ConstantEnumCase<Reblock_ChannelOrderAttr, "dcr">)>;

def LowerFrame : Pat<(Toy_FrameOp $x), (NativeCodeCall<"padEdges($_builder, $_loc, $0)"> $x)>;
