// A user's world, and the kernels that are compiled for it, each when it is first run.
#pragma once

#include "core/memo.h"
#include "envs/world_facts.h"
#include "host/worlds/compile/compilers.h"
#include "host/worlds/compile/shared_object.h"
#include "kernels/launch/backend.h"

namespace tacit {

// What does not compile, or crashes, throws InputError. Any number of threads may use one at once.
class WorldFile {
 public:
  // Compiles enough of it to learn its facts, and so runs the user's code.
  WorldFile(const SourceFile& source, const Context& context);

  const WorldFacts& facts() const { return facts_; }
  // That of its kernels.
  std::string compiler(bool for_gpu) const;

  class Kernel final : public LateKernel {
   public:
    Kernel(const WorldFile& file, KernelTemplate form) : file_(file), form_(form) {}

    CpuCode on_cpu(InstructionSet instructions) const override;
    std::string on_gpu(const GpuForm& form) const override;

   private:
    const WorldFile& file_;
    KernelTemplate form_;
  };

 private:
  using Compile = std::function<void(const Compilation&, const std::filesystem::path&)>;

  // Its place in the cache.
  std::filesystem::path compiled(Compilation compilation, bool for_gpu,
                                 const Compile& compile) const;
  const SharedObject& loaded(const Compilation& compilation) const;

  SourceFile source_;
  Context context_;
  mutable Memo<bool, std::string> compilers_{2};
  mutable std::once_flag announced_;
  // Nothing is forgotten: the facts and the entries point into the loaded objects.
  mutable Memo<std::string, std::filesystem::path> files_{SIZE_MAX};
  mutable Memo<std::string, SharedObject> objects_{SIZE_MAX};
  WorldFacts facts_;
};

}  // namespace tacit
