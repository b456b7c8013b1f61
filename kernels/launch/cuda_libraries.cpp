#include "kernels/launch/cuda_libraries.h"

#include "kernels/launch/backend.h"
#include "kernels/launch/cuda_check.h"

namespace tacit {

CudaEntry CudaLibraries::load([[maybe_unused]] const std::string& cubin) {
#if CUDART_VERSION >= 12080
  const std::lock_guard lock(mutex_);
  auto& [image, loaded] = *loaded_.try_emplace(cubin).first;
  if (loaded.entry != nullptr) return loaded.entry;
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "load a world's kernel");
  loaded.library.reset(library, cudaLibraryUnload);
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, LateKernel::kEntryName), "find a world's kernel");
  return loaded.entry = reinterpret_cast<CudaEntry>(kernel);
#else
  throw std::runtime_error("on a GPU, a world's file needs a tacit built with CUDA 12.8 or later");
#endif
}

}  // namespace tacit
