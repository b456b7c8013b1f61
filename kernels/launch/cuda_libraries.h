// The cubins of kernels that are not built in, loaded once each.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "kernels/launch/cuda_entries.h"

namespace tacit {

class CudaLibraries {
 public:
  // Safe on any thread. The entry is a handle, which the runtime takes wherever it takes a
  // function.
  CudaEntry load(const std::string& cubin);

 private:
  struct Loaded {
    std::shared_ptr<void> library;
    CudaEntry entry = nullptr;
  };

  std::mutex mutex_;
  std::map<std::string, Loaded> loaded_;
};

}  // namespace tacit
