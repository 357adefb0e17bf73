/* Uses the dialect, an attribute and a pass through the C API. */

#include "reblock-c/Reblock.h"

#include <stdio.h>

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__reblock__(), context);

  MlirAttribute mode = mlirReblockPadModeAttrGet(
      context, mlirStringRefCreateFromCString("wrap"));
  if (!mlirAttributeIsAReblockPadMode(mode) ||
      mlirAttributeIsAReblockLayout(mode) ||
      !mlirAttributeIsNull(mlirReblockLayoutAttrGet(
          context, mlirReblockPadModeAttrGetValue(mode))))
    return 1;
  mlirAttributePrint(mode, print, stdout);

  MlirModule module = mlirModuleCreateParse(
      context, mlirStringRefCreateFromCString(
                   "%x = \"my.source\"() : () -> tensor<1x2x2x1xf32>\n"
                   "%y = \"tf.SpaceToDepth\"(%x) {block_size = 2}"
                   "  : (tensor<1x2x2x1xf32>) -> tensor<1x1x1x4xf32>\n"
                   "\"my.sink\"(%y) : (tensor<1x1x1x4xf32>) -> ()"));
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(passes, mlirCreateReblockImportImportPass());
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);

  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return mlirLogicalResultIsFailure(result);
}
