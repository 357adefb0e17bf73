//===- Reblock.cpp - The C API of the dialect and its passes --------------===//

#include "reblock-c/Reblock.h"

#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Registration.h"
#include "reblock/Conversion/Passes.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Import/Passes.h"
#include "reblock/Transforms/Passes.h"
#include "reblock/Transforms/Registration.h"

using namespace mlir;
using namespace mlir::reblock;

// Upstream's macro would register the dialect without its models.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
MlirDialectHandle mlirGetDialectHandle__reblock__() {
  static const MlirDialectRegistrationHooks hooks{
      [](MlirDialectRegistry registry) { registerReblock(*unwrap(registry)); },
      [](MlirContext context) -> MlirDialect {
        DialectRegistry registry;
        registerReblock(registry);
        unwrap(context)->appendDialectRegistry(registry);
        return wrap(unwrap(context)->getOrLoadDialect<ReblockDialect>());
      },
      [] { return wrap(ReblockDialect::getDialectNamespace()); }};
  return {&hooks};
}

#define REBLOCK_DEFINE_ENUM_ATTR(Name)                                         \
  bool mlirAttributeIsAReblock##Name(MlirAttribute attr) {                     \
    return isa<Name##Attr>(unwrap(attr));                                      \
  }                                                                            \
  MlirAttribute mlirReblock##Name##AttrGet(MlirContext context,                \
                                           MlirStringRef keyword) {            \
    auto value = symbolize##Name(unwrap(keyword));                             \
    return wrap(value ? Name##Attr::get(unwrap(context), *value)               \
                      : Attribute());                                          \
  }                                                                            \
  MlirStringRef mlirReblock##Name##AttrGetValue(MlirAttribute attr) {          \
    return wrap(stringifyEnum(cast<Name##Attr>(unwrap(attr)).getValue()));     \
  }

REBLOCK_DEFINE_ENUM_ATTR(PadMode)
REBLOCK_DEFINE_ENUM_ATTR(Layout)
REBLOCK_DEFINE_ENUM_ATTR(ChannelOrder)
REBLOCK_DEFINE_ENUM_ATTR(WindowPadding)

#include "reblock/Conversion/Passes.capi.cpp.inc"
#include "reblock/Import/Passes.capi.cpp.inc"
#include "reblock/Transforms/Passes.capi.cpp.inc"
