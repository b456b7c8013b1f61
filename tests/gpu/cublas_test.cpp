// Our three products against cuBLAS's strided-batched GEMM, on a real GPU.
#include <cublas_v2.h>

#include "kernels/dense/mlp_fit.h"
#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_memory.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

constexpr int kRuns = 3;

// A row-major matrix for each run, one after another.
struct Stack {
  int rows, columns;
  std::vector<float> values;

  int size() const { return rows * columns; }
  float& at(int run, int row, int column) { return values[(run * rows + row) * columns + column]; }
  std::span<const float> of(int run) const {
    return std::span(values).subspan(std::size_t{1} * run * size(), size());
  }
};

Stack random_stack(std::mt19937& random, int rows, int columns) {
  return {rows, columns, random_floats(random, kRuns * rows * columns, 0.5F)};
}

CudaBuffer upload(const Stack& stack) {
  CudaBuffer buffer(stack.values.size() * sizeof(float));
  check(cudaMemcpy(buffer.as<float>(), stack.values.data(), buffer.bytes(), cudaMemcpyHostToDevice),
        "upload");
  return buffer;
}

// op(left) op(right). cuBLAS is column-major, so it is given the transposed equation.
Stack multiply(const Stack& left, cublasOperation_t left_op, const Stack& right,
               cublasOperation_t right_op) {
  Stack product{left_op == CUBLAS_OP_N ? left.rows : left.columns,
                right_op == CUBLAS_OP_N ? right.columns : right.rows,
                {}};
  product.values.resize(std::size_t{kRuns} * product.size());
  const int depth = left_op == CUBLAS_OP_N ? left.columns : left.rows;
  const CudaBuffer a = upload(left);
  const CudaBuffer b = upload(right);
  const CudaBuffer c = upload(product);
  const float one = 1;
  const float zero = 0;
  cublasHandle_t handle = nullptr;
  REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasSgemmStridedBatched(handle, right_op, left_op, product.columns, product.rows, depth,
                                  &one, b.as<float>(), right.columns, right.size(), a.as<float>(),
                                  left.columns, left.size(), &zero, c.as<float>(), product.columns,
                                  product.size(), kRuns) == CUBLAS_STATUS_SUCCESS);
  check(cudaMemcpy(product.values.data(), c.as<float>(), c.bytes(), cudaMemcpyDeviceToHost),
        "fetch");
  CHECK(cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS);
  return product;
}

// Calls body(stack's cell, flat index) for each weight of one layer in one run.
template <class Body>
void each_weight(const Mlp& net, int layer, Stack& stack, int run, Body body) {
  for (int from = 0; from < stack.rows; ++from) {
    for (int to = 0; to < stack.columns; ++to)
      body(stack.at(run, from, to), net.weight_index(layer, from, to));
  }
}

// One hidden layer, zero biases and zero targets: the errors are then the outputs.
void check_shape(int inputs, int width, int outputs, int batch) {
  std::mt19937 random(1);
  const Stack x = random_stack(random, inputs, batch);
  Stack weights[] = {random_stack(random, inputs, width), random_stack(random, width, outputs)};
  Stack hidden = multiply(weights[0], CUBLAS_OP_T, x, CUBLAS_OP_N);
  for (float& value : hidden.values) value = std::tanh(value);
  const Stack y = multiply(weights[1], CUBLAS_OP_T, hidden, CUBLAS_OP_N);
  Stack delta = multiply(weights[1], CUBLAS_OP_N, y, CUBLAS_OP_N);
  for (std::size_t i = 0; i < delta.values.size(); ++i)
    delta.values[i] *= 1 - hidden.values[i] * hidden.values[i];
  Stack gradients[] = {multiply(x, CUBLAS_OP_N, delta, CUBLAS_OP_T),
                       multiply(hidden, CUBLAS_OP_N, y, CUBLAS_OP_T)};

  const Mlp net(inputs, std::vector{width}, outputs, Activation::kTanh);
  const std::vector<float> targets(y.size(), 0.0F);
  std::vector<std::vector<float>> parameters(kRuns, std::vector<float>(net.parameters, 0.0F));
  std::vector<MlpFit::Task> tasks;
  for (int run = 0; run < kRuns; ++run) {
    for (const int layer : {0, 1}) {
      each_weight(net, layer, weights[layer], run,
                  [&](float value, int index) { parameters[run][index] = value; });
    }
    tasks.push_back({{{}, net, {}, {}, batch, 1}, parameters[run], x.of(run), targets});
  }
  const auto results = make_cuda_backend()->run<MlpFit>(tasks);
  for (int run = 0; run < kRuns; ++run) {
    CHECK(relative_error(results[run].outputs, y.of(run)) < 1e-4);
    for (const int layer : {0, 1}) {
      std::vector<float> summed;
      each_weight(net, layer, gradients[layer], run, [&](float /*value*/, int index) {
        summed.push_back(results[run].gradient[index] * static_cast<float>(batch));
      });
      CHECK(relative_error(summed, gradients[layer].of(run)) < 1e-4);
    }
  }
}

}  // namespace

TEST_CASE("forward, delta and gradient products match cuBLAS") {
  check_shape(60, 60, 60, 64);
  check_shape(2, 60, 3, 64);
  check_shape(64, 16, 4, 104);
  check_shape(33, 257, 19, 301);
}
