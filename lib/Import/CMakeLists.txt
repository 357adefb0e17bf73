reblock_pass_tablegen(Import)

add_reblock_library(Import
  Builders/Blocks.cpp
  Builders/Broadcast.cpp
  Builders/Casts.cpp
  Builders/Concat.cpp
  Builders/Contractions.cpp
  Builders/Elementwise.cpp
  Builders/Gathers.cpp
  Builders/Importer.cpp
  Builders/Reductions.cpp
  Builders/Reshapes.cpp
  Builders/Resize.cpp
  Builders/ScalarFunctions.cpp
  Builders/Scatters.cpp
  Builders/ShapeValues.cpp
  Builders/Slices.cpp
  Builders/Windows.cpp
  Framework.cpp
  ImportPass.cpp
  ONNX/Arithmetic.cpp
  ONNX/Movement.cpp
  ONNX/ONNX.cpp
  ONNX/Resize.cpp
  ONNX/Windows.cpp
  OpReader.cpp
  StableHLO/Arithmetic.cpp
  StableHLO/Movement.cpp
  StableHLO/StableHLO.cpp
  TFLite/TFLite.cpp
  TOSA/TOSA.cpp
  TensorFlow/Arithmetic.cpp
  TensorFlow/Blocks.cpp
  TensorFlow/ControlOps.cpp
  TensorFlow/Movement.cpp
  TensorFlow/Resize.cpp
  TensorFlow/TensorFlow.cpp
  TensorFlow/Windows.cpp
  DEPENDS ReblockImportIncGen
  LINK ReblockUtils)
reblock_group_sources(ReblockImport BY_DIRECTORY)
