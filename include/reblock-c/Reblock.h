/*===- Reblock.h - The C API of the dialect and its passes --------*- C -*-===*/

#ifndef REBLOCK_C_REBLOCK_H
#define REBLOCK_C_REBLOCK_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Brings the dialect and its models of upstream's ops. */
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Reblock, reblock);

/* Each enum attribute is made from, and read as, its keyword, such as
   "reflect". An unknown keyword gives a null attribute. */
#define REBLOCK_DECLARE_ENUM_ATTR(Name)                                        \
  MLIR_CAPI_EXPORTED bool mlirAttributeIsAReblock##Name(MlirAttribute attr);   \
  MLIR_CAPI_EXPORTED MlirAttribute mlirReblock##Name##AttrGet(                 \
      MlirContext context, MlirStringRef keyword);                             \
  MLIR_CAPI_EXPORTED MlirStringRef mlirReblock##Name##AttrGetValue(            \
      MlirAttribute attr)

REBLOCK_DECLARE_ENUM_ATTR(PadMode);
REBLOCK_DECLARE_ENUM_ATTR(Layout);
REBLOCK_DECLARE_ENUM_ATTR(ChannelOrder);
REBLOCK_DECLARE_ENUM_ATTR(WindowPadding);

#undef REBLOCK_DECLARE_ENUM_ATTR

#ifdef __cplusplus
}
#endif

/* mlirCreateReblockImportImportPass, mlirRegisterReblockTransformsPasses, ...
 */
#include "reblock/Conversion/Passes.capi.h.inc"
#include "reblock/Import/Passes.capi.h.inc"
#include "reblock/Transforms/Passes.capi.h.inc"

#endif /* REBLOCK_C_REBLOCK_H */
