// A kernel that a test compiles for itself, and runs through the real launchers.
#pragma once

#include "kernels/launch/backend.h"

namespace tacit::test {

class TestKernel final : public LateKernel {
 public:
  // The second is for the emulator, which takes a function's address for a cubin.
  explicit TestKernel(CpuEntry on_thread, const void* on_block = nullptr)
      : on_thread_(on_thread), on_block_(on_block) {}

  CpuCode on_cpu(InstructionSet /*instructions*/) const override { return on_thread_; }
  std::string on_gpu(const GpuForm& /*form*/) const override {
    return {reinterpret_cast<const char*>(&on_block_), sizeof(on_block_)};
  }

 private:
  CpuEntry on_thread_;
  const void* on_block_;
};

}  // namespace tacit::test
