//===- Promotion.cpp - One assignment as two, by way of a buffer ----------===//

#include "Promotion.h"

using namespace mlir;
using namespace mlir::reblock;

Chunks::Chunks(const Expr &extent, const Expr &maxSize,
               InductionVarFactory &factory)
    : loop(factory.create(ceilDiv(extent, maxSize))),
      inside(factory.create(ceilDiv(extent, loop.extent))),
      origin(min(loop.getValue() * inside.extent, extent - inside.extent)) {
  // A number that is known to have no sign is quicker to divide.
  origin = max(origin, 0);
}
