//===- Resize.cpp - Reads Resize ------------------------------------------===//

#include "../Builders/Resize.h"
#include "Readers.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
enum class Transformation : uint8_t {
  HalfPixel,
  Symmetric,
  PyTorch,
  AlignCorners,
  Asymmetric,
  TensorFlow,
  Crop
};
enum class Rounding : uint8_t { HalfDown, HalfUp, Floor, Ceil };

/// How one dimension is resized.
struct Scaling {
  Expr size;
  Scalar scale;
  /// Whether `size` is exactly the scale times the source's size.
  bool isExact;
};

class ResizeReader {
public:
  explicit ResizeReader(OpReader &reader)
      : reader(reader),
        isNearest(reader.getChoice("mode", {"nearest", "linear", "cubic"}, 0) ==
                  0),
        transformation(static_cast<Transformation>(reader.getChoice(
            "coordinate_transformation_mode",
            {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
             "align_corners", "asymmetric", "tf_half_pixel_for_nn",
             "tf_crop_and_resize"},
            0))),
        rounding(static_cast<Rounding>(reader.getChoice(
            "nearest_mode",
            {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}, 0))) {
  }

  Value read() {
    if (reader.getChoice("mode", {"nearest", "linear", "cubic"}, 0) == 2 ||
        transformation == Transformation::Crop || reader.hasFlag("antialias") ||
        reader.getChoice("keep_aspect_ratio_policy",
                         {"stretch", "not_larger", "not_smaller"}, 0) != 0)
      return reader.reportUnsupportedOp(
          "cubic, antialiased, cropping and ratio-keeping resizing are not "
          "supported");
    Value image = reader.getTensor(0, reader.getSharedRank());
    if (!image)
      return {};
    SmallVector<int64_t> all = llvm::to_vector(llvm::seq(getRankOf(image)));
    SmallVector<int64_t> dims = reader.getAxes(
        reader.getIntegerList("axes", ArrayRef(all)), getRankOf(image));
    bool hasSizes = reader.hasOperand(3) && reader.getStaticSize(3, 0) != 0;
    SmallVector<Expr> sizes =
        hasSizes ? reader.getIntegers(3, "sizes", std::ssize(dims))
                 : SmallVector<Expr>();
    for (size_t index : llvm::reverse(llvm::seq(dims.size()))) {
      if (reader.hasFailed())
        return {};
      Expr from = reader.getSizes(image)[dims[index]];
      Scaling scaling = hasSizes ? getScalingTo(from, sizes[index])
                                 : readScaling(from, index, std::ssize(dims));
      image = resize(image, dims[index], scaling);
    }
    return image;
  }

private:
  Scaling getScalingTo(const Expr &from, const Expr &to) {
    Scalar size = toFloat(reader, to);
    return {to, size / toFloat(reader, from), /*isExact=*/true};
  }

  Scaling readScaling(const Expr &from, size_t index, int64_t count) {
    Value scales = reader.getTensor(2, 1);
    if (scales && (reader.getSizes(scales).front() != count ||
                   !getElementTypeOrSelf(scales).isF32()))
      reader.reportInvalidOp({"expected {} scales of type f32", {count}});
    if (reader.hasFailed())
      return {from, 1, false};
    DenseElementsAttr constant = reader.matchConstant(scales);
    float known = constant ? constant.getValues<float>()[index] : 0;
    // The extent is a product in `f32`, which is exact for any real image.
    if (known >= 1 && known < 0x1p24 && known == std::floor(known))
      return getScalingTo(from, from * static_cast<int64_t>(known));
    Scalar scale =
        reader.wrapScalar(reader.builder.createOrFold<tensor::ExtractOp>(
            reader.loc, scales,
            reader.emitter.emit(static_cast<int64_t>(index))));
    float extent = known * static_cast<float>(from.getConstant().value_or(0));
    bool isStatic = constant && from.isConstant() && std::abs(extent) < 0x1p62;
    Expr size = isStatic ? static_cast<int64_t>(extent)
                         : reader.toIndex(scale * toFloat(reader, from));
    if (transformation == Transformation::AlignCorners &&
        (isStatic ? extent != std::floor(extent) : !constant))
      reader.reportUnsupportedOp(
          "with 'align_corners' and a fractional size, ONNX and its runtime "
          "disagree; give it sizes");
    return {size, scale, /*isExact=*/false};
  }

  /// Whether an integer scale repeats each element.
  bool repeatsElements() const {
    if (transformation <= Transformation::PyTorch)
      return rounding <= Rounding::HalfUp;
    return transformation != Transformation::AlignCorners &&
           rounding == Rounding::Floor;
  }

  Value resize(Value image, int64_t dim, const Scaling &scaling) {
    if (reader.hasFailed())
      return {};
    Expr from = reader.getSizes(image)[dim];
    if (scaling.isExact &&
        (from == scaling.size || from == 1 || (isNearest && repeatsElements())))
      if (Value repeated = foldResizeToRepeat(reader, image, dim, scaling.size))
        return repeated;
    Scalar length = toFloat(reader, from), size = toFloat(reader, scaling.size),
           scale = scaling.scale;
    auto transform = [&](Scalar index) {
      switch (transformation) {
      case Transformation::AlignCorners:
        return (size > 1).select(index * (length - 1) / (size - 1), 0);
      case Transformation::Asymmetric:
        return index / scale;
      case Transformation::TensorFlow:
        return (index + 0.5) / scale;
      case Transformation::PyTorch:
        return (size > 1).select((index + 0.5) / scale - 0.5, 0);
      case Transformation::Symmetric:
        return length * 0.5 * (1 - size / (scale * length)) +
               ((index + 0.5) / scale - 0.5);
      default:
        return (index + 0.5) / scale - 0.5;
      }
    };
    if (!isNearest)
      return buildLinearResize(reader, image, dim, scaling.size, transform);
    return buildNearestResize(
        reader, image, dim, scaling.size, [&](Scalar index) {
          Scalar position = transform(index);
          if (rounding == Rounding::HalfDown)
            return (position - 0.5).apply<math::CeilOp>();
          if (rounding == Rounding::HalfUp)
            return position.apply<math::RoundOp>();
          return rounding == Rounding::Ceil ? position.apply<math::CeilOp>()
                                            : position;
        });
  }

  OpReader &reader;
  bool isNearest;
  Transformation transformation;
  Rounding rounding;
};
} // namespace

Value onnx::importResize(OpReader &reader) {
  return ResizeReader(reader).read();
}
