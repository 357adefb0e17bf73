//===- Resize.cpp - Reads the ops that resize images ----------------------===//

#include "../Builders/Resize.h"
#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

Value tf::importResize(OpReader &reader, Interpolation interpolation) {
  bool alignsCorners = reader.hasFlag("align_corners"),
       hasCenters = reader.hasFlag("half_pixel_centers");
  if (alignsCorners && hasCenters)
    return reader.reportInvalidOp(
        {"expected at most one of 'align_corners' and 'half_pixel_centers'"});
  // TensorFlow interpolates any type of image as `f32`.
  Value image = buildCast(reader, reader.getTensor(0, 4),
                          reader.getResultType().getElementType());
  SmallVector<Expr> sizes = reader.getIntegers(1, "size", 2);
  // The frameworks interpolate along the width first.
  for (int64_t dim : {2, 1}) {
    if (reader.hasFailed())
      return {};
    Expr from = reader.getSizes(image)[dim];
    const Expr &to = sizes[dim - 1];
    bool isNearest = interpolation == Interpolation::Nearest;
    if (from == to || from == 1 || (isNearest && !alignsCorners)) {
      if (Value repeated = foldResizeToRepeat(reader, image, dim, to)) {
        image = repeated;
        continue;
      }
    }
    Expr shift = alignsCorners ? clamp(to - 1, 0, 1) : 0;
    Scalar scale = toFloat(reader, from - shift);
    scale = scale / toFloat(reader, to - shift);
    auto getPosition = [&](Scalar index) {
      Scalar position = (hasCenters ? index + 0.5 : index) * scale;
      if (isNearest)
        return alignsCorners ? position.apply<math::RoundOp>() : position;
      return hasCenters ? position - 0.5 : position;
    };
    image = (isNearest ? buildNearestResize : buildLinearResize)(
        reader, image, dim, to, getPosition);
  }
  return image;
}
