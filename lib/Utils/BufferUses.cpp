//===- BufferUses.cpp - What a program does with a buffer -----------------===//

#include "Utils/BufferUses.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::reblock;

/// The first user of `buffer` or of a view of it for which `matches` holds.
static Operation *findUser(Value buffer,
                           function_ref<bool(Operation *, Value)> matches) {
  for (Operation *user : buffer.getUsers()) {
    auto view = dyn_cast<ViewLikeOpInterface>(user);
    if (!view && matches(user, buffer))
      return user;
    if (Operation *found =
            view ? findUser(view.getViewDest(), matches) : nullptr)
      return found;
  }
  return nullptr;
}

static bool isWrite(Operation *user, Value buffer) {
  return hasEffect<MemoryEffects::Write>(user, buffer) &&
         !isa<memref::PrefetchOp>(user);
}

Operation *reblock::findWrite(Value buffer) {
  return findUser(buffer, isWrite);
}

bool reblock::isOnlyRead(Value buffer) {
  return !findUser(buffer, [](Operation *user, Value alias) {
    if (isa<bufferization::ToTensorOp, memref::DimOp>(user))
      return false;
    return isWrite(user, alias) || !hasEffect<MemoryEffects::Read>(user, alias);
  });
}
