//===- Gather.cpp - An index map as a linalg op ---------------------------===//

#include "Utils/Gather.h"

#include "Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class GatherBuilder {
public:
  GatherBuilder(TensorBuilder &tensors, Value source, Value fill)
      : tensors(tensors), builder(tensors.builder), loc(tensors.loc),
        source(source), fill(fill), type(getElementTypeOrSelf(source)) {}

  Value build(const IndexMap &map, const TensorSlice &tile,
              ArrayRef<Expr> sourceOffsets) {
    InductionVarFactory factory;
    SmallVector<InductionVar> ivs = factory.create(tile.sizes);
    SmallVector<Expr> coordinates = getValues(ivs);
    for (auto [coordinate, offset] : llvm::zip(coordinates, tile.offsets))
      coordinate = coordinate + offset;
    SourceIndexing indexing = map.computeSourceIndexing(coordinates, factory);
    for (auto [coordinate, offset] :
         llvm::zip(indexing.coordinates, sourceOffsets))
      coordinate = coordinate - offset;
    return tensors.generate(tile.sizes, type, {}, {}, [&](ValueRange) {
      for (auto [dim, iv] : llvm::enumerate(ivs))
        if (iv.extent != 1)
          tensors.emitter.bind(iv, linalg::IndexOp::create(builder, loc, dim));
      if (indexing.reductions.empty())
        return read(indexing);
      Value zero = createZero(builder, loc, getAccumulatorType(type));
      return convertFloat(builder, loc,
                          sum(indexing, indexing.reductions, zero),
                          getArithmeticType(type));
    });
  }

private:
  Value sum(const SourceIndexing &indexing, ArrayRef<InductionVar> reductions,
            Value start) {
    if (reductions.empty())
      return createAdd(
          builder, loc, start,
          convertFloat(builder, loc, read(indexing), start.getType()));
    bool isRowMajor = indexing.sumOrder == SumOrder::RowMajor;
    const InductionVar &outer =
        isRowMajor ? reductions.front() : reductions.back();
    SmallVector<Value> bounds =
        tensors.emitter.emit({Expr(0), outer.extent, Expr(1)});
    auto loop = scf::ForOp::create(builder, loc, bounds[0], bounds[1],
                                   bounds[2], start);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    tensors.emitter.bind(outer, loop.getInductionVar());
    Value total = loop.getRegionIterArg(0);
    if (isRowMajor || reductions.size() == 1)
      total = sum(indexing, reductions.drop_front(), total);
    else
      total = createAdd(builder, loc, total,
                        sum(indexing, reductions.drop_back(), start));
    scf::YieldOp::create(builder, loc, total);
    return loop.getResult(0);
  }

  Value read(const SourceIndexing &indexing) {
    auto extract = [&] {
      auto element = tensor::ExtractOp::create(
          builder, loc, source, tensors.emitter.emit(indexing.coordinates));
      element->setAttr(kInBoundsAttr, builder.getUnitAttr());
      return castSignedness(builder, loc, element, getArithmeticType(type));
    };
    if (indexing.rangeChecks.empty())
      return extract();
    auto branch = scf::IfOp::create(builder, loc, getArithmeticType(type),
                                    tensors.emitter.emit(indexing.rangeChecks),
                                    /*withElse=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder, loc, extract());
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(
        builder, loc,
        fill ? castSignedness(builder, loc, fill, getArithmeticType(type))
             : createZero(builder, loc, type));
    return branch.getResult(0);
  }

  TensorBuilder &tensors;
  OpBuilder &builder;
  Location loc;
  Value source, fill;
  Type type;
};
} // namespace

Value reblock::buildGather(TensorBuilder &tensors, const IndexMap &map,
                           Value source, Value fill) {
  return GatherBuilder(tensors, source, fill)
      .build(map, {{}, map.getDestSizes()}, {});
}

Value reblock::buildGatherTile(TensorBuilder &tensors, const IndexMap &map,
                               const TensorSlice &tile, Value part,
                               ArrayRef<Expr> partOffsets, Value fill) {
  return GatherBuilder(tensors, part, fill).build(map, tile, partOffsets);
}
