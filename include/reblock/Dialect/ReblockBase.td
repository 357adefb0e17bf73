//===- ReblockBase.td - The dialect and its enums ----------*- tablegen -*-===//

#ifndef REBLOCK_BASE_TD
#define REBLOCK_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Reblock_Dialect : Dialect {
  let name = "reblock";
  let cppNamespace = "::mlir::reblock";
  let summary = "Ops that only move tensor data";
  let description = [{
    Eight ops on ranked tensors, in four pairs of adjoints. Each moves values
    bit for bit, except that `accumulate_patches` and the non-constant modes of
    `unpad` add the elements that meet. They add in a fixed order, and in `f32`
    for narrower floats.

    In each op's syntax, the clauses have a fixed order, and `(...)?` is optional.
    A `LIST` mixes constants with `index` values, as in `[2, %n]`, and `INTEGERS`
    has only constants. An attribute dictionary may precede the last colon. A
    constraint that the verifier cannot decide is checked at run time.

    Every op has these constraints as well as its own:

    - (G1) The rank is at most 64, and the result's size in bytes fits in int64.
    - (G2) Each list has one entry for each dimension that it applies to.
    - (G3) The result has the source's element type, and each static size in its
      type is the size that the op gives.
    - (G4) `value` has the element type or, for unsigned and quantized elements,
      the signless integer type of that width. Without it the fill is zero, or a
      quantized type's zero point.
    - (G5) The axis of a per-axis quantized type passes through unchanged,
      and has one scale for each index.
    - (G6) An op that adds takes no bool, 8-bit float or quantized elements.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect",
  ];
  let extraClassDeclaration = [{
  private:
    void addBytecodeInterface();
    /// Attaches `MovementOpInterface` to upstream's pad, reshapes, slice, cast
    /// and transpose, so that they fuse and simplify like the dialect's ops.
    void attachUpstreamModels();

  public:
  }];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
}

class Reblock_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = Reblock_Dialect.cppNamespace;
}

class Reblock_EnumAttr<Reblock_Enum info, string mnemonic>
    : EnumAttr<Reblock_Dialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def Reblock_PadMode : Reblock_Enum<"PadMode", "what a padded position holds", [
  I32EnumCase<"Constant", 0, "constant">,
  I32EnumCase<"Reflect", 1, "reflect">,
  I32EnumCase<"Symmetric", 2, "symmetric">,
  I32EnumCase<"Edge", 3, "edge">,
  I32EnumCase<"Wrap", 4, "wrap">,
]>;
def Reblock_PadModeAttr : Reblock_EnumAttr<Reblock_PadMode, "pad_mode">;

def Reblock_Layout : Reblock_Enum<"Layout", "where the channels are", [
  I32EnumCase<"ChannelsLast", 0, "channels_last">,
  I32EnumCase<"ChannelsFirst", 1, "channels_first">,
]>;
def Reblock_LayoutAttr : Reblock_EnumAttr<Reblock_Layout, "layout">;

def Reblock_ChannelOrder : Reblock_Enum<"ChannelOrder",
    "whether the position in a block (dcr) or the channel (crd) varies slower", [
  I32EnumCase<"DCR", 0, "dcr">,
  I32EnumCase<"CRD", 1, "crd">,
]>;
def Reblock_ChannelOrderAttr
    : Reblock_EnumAttr<Reblock_ChannelOrder, "channel_order">;

def Reblock_WindowPadding : Reblock_Enum<"WindowPadding",
    "how the source of a window op is padded", [
  I32EnumCase<"Valid", 0, "valid">,
  I32EnumCase<"Same", 1, "same">,
  I32EnumCase<"Explicit", 2, "explicit">,
]>;
def Reblock_WindowPaddingAttr
    : Reblock_EnumAttr<Reblock_WindowPadding, "window_padding">;

def Reblock_Element : Type<
    CPred<"::mlir::reblock::isSupportedElementType($_self)">,
    "bool, 8- to 64-bit integer or float, complex or uniform quantized">;
def Reblock_Tensor : RankedTensorOf<[Reblock_Element]>;

#endif // REBLOCK_BASE_TD
