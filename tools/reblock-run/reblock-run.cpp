//===- reblock-run.cpp - The executable -----------------------------------===//

#include "RunMain.h"

int main(int argc, char **argv) {
  return mlir::reblock::runRunTool(argc, argv);
}
