//===- Registration.h - The one call that embeds reblock --------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_REGISTRATION_H
#define REBLOCK_TRANSFORMS_REGISTRATION_H

namespace mlir {
class DialectRegistry;

namespace reblock {

/// Registers the dialect, the models that tile and bufferize its ops, and those
/// through which dilations fold into upstream's convolutions and pooling.
void registerReblock(DialectRegistry &registry);

} // namespace reblock
} // namespace mlir

#endif // REBLOCK_TRANSFORMS_REGISTRATION_H
