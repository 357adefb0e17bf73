//===- ReblockOps.td - The eight ops -----------------------*- tablegen -*-===//

#ifndef REBLOCK_OPS_TD
#define REBLOCK_OPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/RuntimeVerifiableOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ValueBoundsOpInterface.td"
include "reblock/Dialect/MovementOpInterface.td"
include "reblock/Dialect/ReblockBase.td"

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

// A list that mixes constants and values, as `tensor.pad` has them.
class Reblock_MixedList<string name, string camelName> {
  dag arguments = !dag(ins, [Variadic<Index>, DenseI64ArrayAttr],
                       [name, "static_" # name]);
  string format = " `" # name # "` custom<DynamicIndexList>($" # name #
                  ", $static_" # name # ")";
  string accessor = "::llvm::SmallVector<::mlir::OpFoldResult> getMixed" #
      camelName # "() { return ::mlir::getMixedValues(getStatic" # camelName #
      "(), get" # camelName # "(), getContext()); }";
  string handle = "{getStatic" # camelName # "AttrName(), get" # camelName #
                  "Mutable()}";
}
def Reblock_BlockList : Reblock_MixedList<"block", "Block">;
def Reblock_LowList : Reblock_MixedList<"low", "Low">;
def Reblock_HighList : Reblock_MixedList<"high", "High">;
def Reblock_SizesList : Reblock_MixedList<"sizes", "Sizes">;

defvar Reblock_MixedArg = "::llvm::ArrayRef<::mlir::OpFoldResult>";
defvar Reblock_FillArg = (ins CArg<"::mlir::Value", "{}">:$value);
defvar Reblock_FillFormat = " (`value` $value^ `:` type($value))?";
defvar Reblock_LayoutArgs = (ins CArg<"Layout", "Layout::ChannelsLast">:$layout,
                         CArg<"ChannelOrder", "ChannelOrder::DCR">:$order);
defvar Reblock_LayoutFormat = " (`layout` custom<Keyword>($layout)^)?"
                      " (`order` custom<Keyword>($order)^)?";
defvar Reblock_TypesFormat = " attr-dict `:` type($source) `->` type($result)";

// An op defines `inferSizes` (its shape rule), `getIndexMap` and a builder.
// Every other method is derived from those, in DerivedMethods.cpp.
class Reblock_Op<string mnemonic, list<Reblock_MixedList> lists, dag attrs = (ins),
                 bit hasFill = 0>
    : Op<Reblock_Dialect, mnemonic,
         !listconcat(!if(!gt(!size(lists), 1), [AttrSizedOperandSegments], []<Trait>), [
      ConditionallySpeculatable, NoMemoryEffect, MovementOpInterface,
      DeclareOpInterfaceMethods<InferTypeOpInterface>,
      DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                ["reifyResultShapes"]>,
      DeclareOpInterfaceMethods<RuntimeVerifiableOpInterface>,
      DeclareOpInterfaceMethods<ValueBoundsOpInterface,
                                ["populateBoundsForShapedValueDim"]>])> {
  let arguments = !con(
      !foldl((ins Reblock_Tensor:$source), lists, all, each,
             !con(all, each.arguments)),
      attrs, !if(hasFill, (ins Optional<AnyType>:$value), (ins)));
  let results = (outs Reblock_Tensor:$result);
  let hasFolder = 1;
  let hasCanonicalizer = 1;

  let extraClassDeclaration =
      !interleave(!foreach(each, lists, each.accessor), "\n") # [{
    static ::llvm::SmallVector<Expr> inferSizes(Adaptor op, ShapeRule &rule);
    IndexMap getIndexMap(SymbolScope &scope);

    ::llvm::SmallVector<Expr> applyShapeRule(ShapeRule &rule) {
      return inferSizes(*this, rule);
    }
    static bool isCompatibleReturnTypes(::mlir::TypeRange lhs,
                                        ::mlir::TypeRange rhs) {
      return detail::areCompatible(lhs, rhs);
    }
    ::mlir::Speculation::Speculatability getSpeculatability() {
      return detail::getSpeculatability(*this);
    }
    ::llvm::SmallVector<detail::MixedList> getMixedLists() {
      return {}] # !interleave(!foreach(each, lists, each.handle), ", ") # [{};
    }
  }] # !if(hasFill, [{
    ::mlir::Value getFill() { return getValue(); }
    std::optional<::mlir::MutableOperandRange> getFillMutable() {
      return getValueMutable();
    }
  }], "");

  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location> loc,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      Adaptor op(operands, attributes, properties, regions);
      return detail::inferType(loc, op.getSource(), types, [&](ShapeRule &rule) {
        return inferSizes(op, rule);
      });
    }
    ::llvm::LogicalResult $cppClass::reifyResultShapes(
        ::mlir::OpBuilder &builder, ::mlir::ReifiedRankedShapedTypeDims &sizes) {
      sizes.push_back(detail::reifySizes(*this, builder));
      return ::mlir::success();
    }
    void $cppClass::generateRuntimeVerification(
        ::mlir::OpBuilder &builder, ::mlir::Location loc,
        ::llvm::function_ref<std::string(Operation *, StringRef)> describe) {
      detail::generateChecks(*this, builder, loc, describe);
    }
    void $cppClass::populateBoundsForShapedValueDim(
        ::mlir::Value, int64_t dim, ::mlir::ValueBoundsConstraintSet &bounds) {
      detail::populateBounds(*this, dim, bounds);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) {
      return detail::foldIdentity(*this);
    }
    void $cppClass::getCanonicalizationPatterns(
        ::mlir::RewritePatternSet &patterns, ::mlir::MLIRContext *) {
      patterns.add(+[]($cppClass op, ::mlir::PatternRewriter &rewriter) {
        return detail::sharpen(op, op.getMixedLists(), rewriter);
      });
    }
  }];
}

//===----------------------------------------------------------------------===//
// Space and batch
//===----------------------------------------------------------------------===//

class Reblock_BatchOp<string mnemonic, bit hasFill>
    : Reblock_Op<mnemonic, [Reblock_BlockList, Reblock_LowList, Reblock_HighList],
                 (ins), hasFill> {
  let assemblyFormat = !strconcat("$source", Reblock_BlockList.format,
      Reblock_LowList.format, Reblock_HighList.format,
      !if(hasFill, Reblock_FillFormat, ""), Reblock_TypesFormat);
  let builders = [OpBuilder<!con(
      (ins "::mlir::Value":$source, Reblock_MixedArg:$block, Reblock_MixedArg:$low,
           Reblock_MixedArg:$high),
      !if(hasFill, Reblock_FillArg, (ins)))>];
}

def Reblock_SpaceToBatchOp : Reblock_BatchOp<"space_to_batch", 1> {
  let summary = "Pads, then moves each position within a block into the batch";
  let description = [{
    ```
    reblock.space_to_batch %source block LIST low LIST high LIST
        (value %fill : TYPE)?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    Dimension 0 is the batch, of size `N`. One spatial dimension follows for
    each entry of `block`, and any others pass through. With one of them:

    ```
    result[r * N + n, q, ...] = source[n, q * block + r - low, ...]
    ```

    for `r < block`, or the fill where that is outside the source. With several,
    `r` counts through the block in row-major order.

    - (C1) The rank is more than the length of `block`, which may be 0.
    - (C2) Blocks are positive.
    - (C3) Paddings are not negative.
    - (C4) Each `low + size + high` is a multiple of its block.

    ```mlir
    %fill = arith.constant 9 : i32
    %y = reblock.space_to_batch %x block [2] low [1] high [0] value %fill : i32
        : tensor<1x5xi32> -> tensor<2x3xi32>
    ```
  }];
}

def Reblock_BatchToSpaceOp : Reblock_BatchOp<"batch_to_space", 0> {
  let summary = "Interleaves parts of the batch in space, then crops";
  let description = [{
    ```
    reblock.batch_to_space %source block LIST low LIST high LIST
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The adjoint of `space_to_batch`, which it undoes. `low` and `high` are crops.

    ```
    result[n, q * block + r - low, ...] = source[r * N + n, q, ...]
    ```

    - (C1) The rank is more than the length of `block`, which may be 0.
    - (C2) Blocks are positive.
    - (C3) Crops are not negative, and `low + high <= size * block`.
    - (C4) The batch size is a multiple of the product of the blocks.

    ```mlir
    %y = reblock.batch_to_space %x block [2] low [1] high [0]
        : tensor<2x3xi32> -> tensor<1x5xi32>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Space and depth
//===----------------------------------------------------------------------===//

class Reblock_DepthOp<string mnemonic>
    : Reblock_Op<mnemonic, [Reblock_BlockList], (ins
        DefaultValuedAttr<Reblock_LayoutAttr, "Layout::ChannelsLast">:$layout,
        DefaultValuedAttr<Reblock_ChannelOrderAttr, "ChannelOrder::DCR">:$order
      )> {
  let assemblyFormat = !strconcat("$source", Reblock_BlockList.format,
      Reblock_LayoutFormat, Reblock_TypesFormat);
  let builders = [OpBuilder<!con(
      (ins "::mlir::Value":$source, Reblock_MixedArg:$block), Reblock_LayoutArgs)>];
}

def Reblock_SpaceToDepthOp : Reblock_DepthOp<"space_to_depth"> {
  let summary = "Moves each position within a block into the channels";
  let description = [{
    ```
    reblock.space_to_depth %source block LIST
        (layout (channels_last | channels_first))? (order (dcr | crd))?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The source is `[N, spatial..., C]`, or `[N, C, spatial...]` with
    `layout channels_first`. With one spatial dimension:

    ```
    result[n, q, r * C + c]     = source[n, q * block + r, c]   // order dcr
    result[n, q, c * block + r] = source[n, q * block + r, c]   // order crd
    ```

    With several, `r` counts through the block in row-major order. The defaults
    are `channels_last` and `dcr`.

    - (C1) The rank is the length of `block` plus 2.
    - (C2) Blocks are positive.
    - (C3) Each spatial size is a multiple of its block.

    ```mlir
    %y = reblock.space_to_depth %x block [2] order crd
        : tensor<1x4x2xi32> -> tensor<1x2x4xi32>
    ```
  }];
}

def Reblock_DepthToSpaceOp : Reblock_DepthOp<"depth_to_space"> {
  let summary = "Spreads channels over blocks of space";
  let description = [{
    ```
    reblock.depth_to_space %source block LIST
        (layout (channels_last | channels_first))? (order (dcr | crd))?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The adjoint and inverse of `space_to_depth`. With `layout channels_first
    order crd` it is a pixel shuffle.

    ```
    result[n, q * block + r, c] = source[n, q, r * C + c]       // order dcr
    result[n, q * block + r, c] = source[n, q, c * block + r]   // order crd
    ```

    - (C1) The rank is the length of `block` plus 2.
    - (C2) Blocks are positive.
    - (C3) The channel count is a multiple of the product of the blocks.

    ```mlir
    %y = reblock.depth_to_space %x block [2] layout channels_first order dcr
        : tensor<1x4x2xi32> -> tensor<1x2x4xi32>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

class Reblock_PaddingOp<string mnemonic, bit hasFill>
    : Reblock_Op<mnemonic, [Reblock_LowList, Reblock_HighList], (ins
        DefaultValuedAttr<Reblock_PadModeAttr, "PadMode::Constant">:$mode),
      hasFill> {
  let assemblyFormat = !strconcat("$source", Reblock_LowList.format,
      Reblock_HighList.format,
      " (`mode` custom<Keyword>($mode)^)?", !if(hasFill, Reblock_FillFormat, ""),
      Reblock_TypesFormat);
  let builders = [OpBuilder<!con(
      (ins "::mlir::Value":$source, Reblock_MixedArg:$low, Reblock_MixedArg:$high,
           CArg<"PadMode", "PadMode::Constant">:$mode),
      !if(hasFill, Reblock_FillArg, (ins)))>];
}

def Reblock_PadOp : Reblock_PaddingOp<"pad", 1> {
  let summary = "Adds a border to each dimension";
  let description = [{
    ```
    reblock.pad %source low LIST high LIST
        (mode (constant | reflect | symmetric | edge | wrap))? (value %fill : TYPE)?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    In each dimension:

    ```
    result[i, ...] = source[i - low, ...]
    ```

    The mode says what stands outside the source `1 2 3`:

    | Mode | Padded by 2 |
    |---|---|
    | `constant` (the default) | `v v 1 2 3 v v` |
    | `reflect` | `3 2 1 2 3 2 1` |
    | `symmetric` | `2 1 1 2 3 3 2` |
    | `edge` | `1 1 1 2 3 3 3` |
    | `wrap` | `2 3 1 2 3 1 2` |

    - (C1) Paddings are not negative.
    - (C2) A padding is at most `size - 1` for `reflect`, and `size` for
      `symmetric`. Only `constant` can pad an empty dimension.
    - (C3) Only `constant` takes a `value`.

    ```mlir
    %y = reblock.pad %x low [0, 2] high [1, 0] mode reflect
        : tensor<2x3xi32> -> tensor<3x5xi32>
    ```
  }];
}

def Reblock_UnpadOp : Reblock_PaddingOp<"unpad", 0> {
  let summary = "Removes a border, adding it to the elements that it mirrors";
  let description = [{
    ```
    reblock.unpad %source low LIST high LIST
        (mode (constant | reflect | symmetric | edge | wrap))?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The adjoint of `pad`. `result[i]` is the sum of every `source[j]` that `pad`
    would fill from position `i`. In mode `constant` that is a plain crop.

    - (C1) `low` and `high` are not negative, and `low + high <= size`.
    - (C2) The result's sizes meet (C2) of `pad`.

    ```mlir
    %y = reblock.unpad %x low [0, 1] high [0, 1] mode edge
        : tensor<2x5xi32> -> tensor<2x3xi32>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Patches
//===----------------------------------------------------------------------===//

class Reblock_PatchOp<string mnemonic, bit isExtract>
    : Reblock_Op<mnemonic,
        !if(isExtract, [Reblock_LowList, Reblock_HighList],
            [Reblock_SizesList, Reblock_LowList, Reblock_HighList]), (ins
        DenseI64ArrayAttr:$window, DenseI64ArrayAttr:$strides,
        DenseI64ArrayAttr:$dilations, Reblock_WindowPaddingAttr:$padding,
        DefaultValuedAttr<Reblock_LayoutAttr, "Layout::ChannelsLast">:$layout,
        DefaultValuedAttr<Reblock_ChannelOrderAttr, "ChannelOrder::DCR">:$order),
      isExtract> {
  let useCustomPropertiesEncoding = 1;
  let assemblyFormat = !strconcat("$source",
      !if(isExtract, "", Reblock_SizesList.format), [{
      custom<Window>($window, $strides, $dilations)
      custom<WindowPadding>($padding, $low, $static_low, $high, $static_high)
    }], Reblock_LayoutFormat, !if(isExtract, Reblock_FillFormat, ""),
    Reblock_TypesFormat);
  let builders = [OpBuilder<!con(
      (ins "::mlir::Value":$source),
      !if(isExtract, (ins), (ins Reblock_MixedArg:$sizes)),
      (ins "const WindowGeometry &":$window, "WindowPadding":$padding,
           CArg<Reblock_MixedArg, "{}">:$low, CArg<Reblock_MixedArg, "{}">:$high),
      !if(isExtract, Reblock_FillArg, (ins)), Reblock_LayoutArgs)>];
}

def Reblock_ExtractPatchesOp : Reblock_PatchOp<"extract_patches", 1> {
  let summary = "Copies each sliding window into the channels (im2col)";
  let description = [{
    ```
    reblock.extract_patches %source
        window INTEGERS (strides INTEGERS)? (dilations INTEGERS)?
        (valid | same | low LIST high LIST)
        (layout (channels_last | channels_first))? (order (dcr | crd))?
        (value %fill : TYPE)?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The source is `[N, spatial..., C]`, or `[N, C, spatial...]` with
    `layout channels_first`. With one spatial dimension:

    ```
    i = o * stride + k * dilation - low
    result[n, o, k * C + c]      = source[n, i, c]   // order dcr, the default
    result[n, o, c * window + k] = source[n, i, c]   // order crd
    ```

    for `k < window`, or the fill where that is outside the source. With
    several, `k` counts through the window in row-major order. `strides` and
    `dilations` default to 1. A window spans `(window - 1) * dilation + 1`.
    PyTorch's `unfold` is `layout channels_first order crd`, with the window
    positions then flattened.

    | Padding | Number of windows | `low` |
    |---|---|---|
    | `low [...] high [...]` | `max(0, (low + size + high - span) floordiv stride + 1)` | as given |
    | `valid` | the same, with no padding | 0 |
    | `same` | `size ceildiv stride` | half the padding that the last window needs, rounded down |

    - (C1) The rank is the length of `window` plus 2.
    - (C2) Windows, strides and dilations are positive and below 2^31.
    - (C3) Paddings are not negative.
    - (C4) As in TensorFlow, the span may pass the padded size, which gives no
      windows, but by less than twice the stride.

    ```mlir
    %y = reblock.extract_patches %x window [3] strides [2] same
        : tensor<1x5x1xi32> -> tensor<1x3x3xi32>
    ```

    ```mlir
    %low = arith.constant 1 : index
    %fill = arith.constant 9 : i32
    %y = reblock.extract_patches %x window [2] strides [2] dilations [3]
        low [%low] high [0] value %fill : i32
        : tensor<1x5x1xi32> -> tensor<1x2x2xi32>
    ```
  }];
}

def Reblock_AccumulatePatchesOp : Reblock_PatchOp<"accumulate_patches", 0> {
  let summary = "Adds patches back to where they came from (col2im)";
  let description = [{
    ```
    reblock.accumulate_patches %source sizes LIST
        window INTEGERS (strides INTEGERS)? (dilations INTEGERS)?
        (valid | same | low LIST high LIST)
        (layout (channels_last | channels_first))? (order (dcr | crd))?
        : SOURCE_TYPE -> RESULT_TYPE
    ```

    The adjoint of `extract_patches`. `sizes` are the result's spatial sizes,
    which strides leave open. With `layout channels_first order crd` it is
    PyTorch's `fold` and ONNX's `Col2Im`. With the defaults:

    ```
    result[n, i, c] = sum of source[n, o, k * C + c]
                      over all o and k with o * stride + k * dilation - low == i
    ```

    The sum goes one window dimension at a time. Each sum starts at 0 and takes
    its taps in increasing order: first along the first dimension, then those
    sums along the second, and so on. So every back end gives the same bits.

    - (C1) to (C4) are those of `extract_patches`, for the result.
    - (C5) `sizes` are not negative, and give the source's number of windows.
    - (C6) The channel count is a multiple of the product of `window`.

    ```mlir
    %y = reblock.accumulate_patches %x sizes [4] window [2] valid
        : tensor<1x3x2xi32> -> tensor<1x4x1xi32>
    ```
  }];
}

#endif // REBLOCK_OPS_TD
