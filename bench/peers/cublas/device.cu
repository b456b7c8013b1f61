#include <chrono>
#include <deque>

#include <cublas_v2.h>

#include "bench/peers/cublas/device.h"
#include "bench/peers/cublas/unfused.h"
#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_memory.h"

namespace tacit::unfused {

template <class Body>
__global__ void for_each_index(int count, Body body) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) body(i);
}

// Nothing waits for the device, so the launches queue up and their cost is hidden.
class Gpu {
 public:
  Gpu() { require(cublasCreate(&handle_)); }
  ~Gpu() { cublasDestroy(handle_); }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  float* allocate(std::int64_t count) {
    const CudaBuffer& buffer = buffers_.emplace_back(sizeof(float) * (count + 1));
    check(cudaMemset(buffer.as<float>(), 0, buffer.bytes()), "clear memory");
    return buffer.as<float>();
  }

  template <class Body>
  void each(int count, Body body) {
    for_each_index<<<divide_up(count, 256), 256>>>(count, body);
    check(cudaGetLastError(), "launch an element-wise kernel");
  }

  void gemm(int rows, int columns, int depth, const Stacked& left, const Stacked& right,
            const Stacked& result, int runs) {
    const float one = 1;
    const float zero = 0;
    const auto operation = [](const Stacked& own) {
      return own.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    require(cublasSgemmStridedBatched(handle_, operation(left), operation(right), rows, columns,
                                      depth, &one, left.data, left.leading, left.stride, right.data,
                                      right.leading, right.stride, &zero, result.data,
                                      result.leading, result.stride, runs));
  }

 private:
  static void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
  }

  cublasHandle_t handle_ = nullptr;
  std::deque<CudaBuffer> buffers_;
};

Timed train_with_cublas(const Ppdqn::Settings& settings, int runs,
                        const std::vector<float>& reference) {
  Gpu gpu;
  std::vector<float> copies;
  for (int run = 0; run < runs; ++run)
    copies.insert(copies.end(), reference.begin(), reference.end());
  float* references = reference.empty() ? nullptr : gpu.allocate(std::ssize(copies));
  check(
      cudaMemcpy(references, copies.data(), sizeof(float) * copies.size(), cudaMemcpyHostToDevice),
      "upload agent A");
  Training<Gpu> training{gpu, settings, runs, references};
  check(cudaDeviceSynchronize(), "prepare the baseline");
  const auto started = std::chrono::steady_clock::now();
  training.train();
  check(cudaDeviceSynchronize(), "finish the baseline");
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
  std::vector<float> agent(settings.agent.net.parameters);
  check(cudaMemcpy(agent.data(), training.q.parameters, sizeof(float) * agent.size(),
                   cudaMemcpyDeviceToHost),
        "fetch an agent");
  return {seconds.count(), agent};
}

}  // namespace tacit::unfused
