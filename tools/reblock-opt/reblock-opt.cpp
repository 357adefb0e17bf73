//===- reblock-opt.cpp - The executable -----------------------------------===//

#include "OptMain.h"

int main(int argc, char **argv) {
  return mlir::reblock::runOptTool(argc, argv);
}
