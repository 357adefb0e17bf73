//===- TypeIDNames.cpp - Gives GCC's types the TypeIDs of Clang's ---------===//
//
// MLIR identifies traits and C++ types across libraries by the compiler's name
// for them. With a libMLIR that Clang built, `hasTrait`, `m_Constant` and
// `tryGetValues` silently fail in code that GCC built. The linker routes each
// registration through this file, which converts the name.
//
//===----------------------------------------------------------------------===//

#include "mlir/Support/TypeID.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

#include <mutex>

using namespace mlir;

#define REGISTER_IMPLICIT_TYPE_ID                                              \
  "_ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9Str" \
  "ingRefE"

TypeID
registerTypeName(StringRef name) asm("__real_" REGISTER_IMPLICIT_TYPE_ID);
TypeID registerConvertedTypeName(StringRef name) asm(
    "__wrap_" REGISTER_IMPLICIT_TYPE_ID);

/// A name in Clang's form matches none of the patterns.
static std::string convertToClangName(std::string name) {
  static const std::pair<llvm::Regex, StringRef> kRules[] = {
      {llvm::Regex(R"(<mlir::TypeID::get<.*>\(\)::Empty>$)"), "<Empty>"},
      {llvm::Regex("(long long|long|short) unsigned int"), R"(unsigned \1)"},
      {llvm::Regex("(long|short) int"), R"(\1)"},
      {llvm::Regex("(^|[< ])(APInt|APSInt|APFloat|StringRef)($|[>,])"),
       R"(\1llvm::\2\3)"},
      {llvm::Regex("> >"), ">>"}};
  for (const auto &[pattern, replacement] : kRules)
    while (pattern.match(name))
      name = pattern.sub(replacement, name);
  return name;
}

TypeID registerConvertedTypeName(StringRef name) {
  // MLIR refers to each name until the process ends.
  static auto *const mutex = new std::mutex;
  static auto *const names = new llvm::StringSet<>;
  std::scoped_lock lock(*mutex);
  return registerTypeName(
      names->insert(convertToClangName(name.str())).first->getKey());
}
