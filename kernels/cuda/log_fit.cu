#include "kernels/dense/log_fit.h"
#include "kernels/launch/cuda_block.h"

template <>
constexpr bool tacit::kNeedsMoreRegisters<tacit::LogFit, tacit::CudaTeam> = true;

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LogFit>(ScratchSpace, Products);
