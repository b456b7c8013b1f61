#include "kernels/dense/car_kernels.h"
#include "kernels/launch/cuda_block.h"

template <>
constexpr bool tacit::kNeedsMoreRegisters<tacit::Ppdqn, tacit::TensorTeam> = true;

template tacit::CudaEntry tacit::cuda_entry_of<tacit::Ppdqn>(ScratchSpace, Products);
