//===- CpuTarget.cpp - A processor and its features -----------------------===//

#include "reblock/Codegen/CpuTarget.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::reblock;

/// The features of `enabled` that code may use. A library checks each at run
/// time, so this leaves out those that GCC 12's runtime cannot detect, and
/// those that LLVM selects only for intrinsics, which a virtual machine may
/// hide.
static std::vector<std::string>
selectX86Features(const llvm::StringMap<bool> &enabled) {
  static constexpr std::pair<StringLiteral, unsigned> kFeatureBits[] = {
#define X86_FEATURE_COMPAT(ENUM, NAME, PRIORITY, BIT) {NAME, BIT},
#include "llvm/TargetParser/X86TargetParser.def"
  };
  constexpr unsigned kLastDetectedBit = 94;
  static constexpr StringLiteral kIntrinsicOnly[] = {
      "aes",  "avx512vp2intersect", "kl",    "pclmul", "sha",
      "vaes", "vpclmulqdq",         "widekl"};
  SmallVector<StringRef> scalarFeatures{"prfchw"};
  llvm::X86::getFeaturesForCPU("x86-64-v3", scalarFeatures);

  std::vector<std::string> features;
  for (auto [name, bit] : kFeatureBits) {
    llvm::StringMap<bool> implied;
    llvm::X86::updateImpliedFeatures(name, /*Enabled=*/true, implied);
    if (enabled.lookup(name) && bit <= kLastDetectedBit &&
        (implied.lookup("sse") || llvm::is_contained(scalarFeatures, name)) &&
        !llvm::is_contained(kIntrinsicOnly, name))
      features.push_back(("+" + name).str());
  }
  return features;
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef name) {
  CpuTarget target{
      llvm::Triple(llvm::sys::getProcessTriple()), name.str(), {}, name.str()};
  if (name == "native") {
    target.cpu = llvm::sys::getHostCPUName();
    llvm::StringMap<bool> enabled = llvm::sys::getHostCPUFeatures();
    for (const auto &[feature, isEnabled] : enabled)
      target.features.push_back(((isEnabled ? "+" : "-") + feature).str());
    llvm::sort(target.features);
    if (target.triple.isX86())
      target.features = selectX86Features(enabled);
  } else if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) !=
             llvm::X86::CK_None) {
    target.triple.setArch(llvm::Triple::x86_64);
    SmallVector<StringRef> features;
    llvm::X86::getFeaturesForCPU(name, features);
    llvm::StringMap<bool> enabled;
    for (StringRef feature : features) {
      enabled[feature] = true;
      llvm::X86::updateImpliedFeatures(feature, /*Enabled=*/true, enabled);
    }
    target.features = selectX86Features(enabled);
  } else if (name == "aarch64" || llvm::AArch64::parseCpu(name)) {
    target.triple.setArch(llvm::Triple::aarch64);
    target.triple.setVendor(llvm::Triple::UnknownVendor);
    target.cpu = name == "aarch64" ? "generic" : name;
  } else {
    return llvm::createStringError(
        "unknown CPU '" + name +
        "'; expected native, aarch64, or a name such as x86-64-v3");
  }
  return target;
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef name, StringRef tripleName) {
  if (tripleName.empty())
    return get(name);
  llvm::Triple triple(llvm::Triple::normalize(tripleName));
  if (triple.getArch() == llvm::Triple::UnknownArch)
    return llvm::createStringError(
        "unknown architecture in triple '" + tripleName +
        "'; expected a triple such as aarch64-linux-android29");
  // Constants are laid out, and elements are packed, in little-endian order.
  if (!triple.isLittleEndian() || triple.isArch16Bit() || triple.isGPU() ||
      triple.isBPF() || triple.isDXIL())
    return llvm::createStringError(
        "expected a little-endian CPU of 32 or 64 bits, but got triple '" +
        tripleName + "'");
  bool isBaseline = name == "native";
  if (triple.isX86_64() || triple.getArch() == llvm::Triple::aarch64) {
    StringRef baseline = triple.isX86_64() ? "x86-64" : "aarch64";
    llvm::Expected<CpuTarget> target = get(isBaseline ? baseline : name);
    if (target && target->triple.getArch() != triple.getArch())
      return llvm::createStringError("CPU '" + name +
                                     "' does not run code for " + tripleName);
    if (target)
      target->triple = triple;
    return target;
  }
  // AArch64's model assumes only vectors of 16 bytes.
  CpuTarget target{triple, isBaseline ? "" : name.str(), {}, "aarch64"};
  // The ABIs of these systems need more than LLVM's default processor has.
  if (triple.isX86())
    target.features = {"+sse2"};
  else if (triple.isRISCV() && triple.isOSLinux())
    target.features = {"+m", "+a", "+f", "+d", "+c"};
  return target;
}

bool CpuTarget::isThisSystem() const {
  llvm::Triple process(llvm::sys::getProcessTriple());
  return triple.getArch() == process.getArch() &&
         triple.getOS() == process.getOS() &&
         triple.getEnvironment() == process.getEnvironment();
}

bool CpuTarget::has(StringRef feature) const {
  return llvm::any_of(features, [&](StringRef entry) {
    return entry.consume_front("+") && entry == feature;
  });
}

unsigned CpuTarget::getVectorBytes() const {
  if (has("avx512bw"))
    return 64;
  return has("avx2") ? 32 : 16;
}
