#include "kernels/launch/cuda_block.h"
#include "kernels/ppdqn.h"

template <>
constexpr bool tacit::kNeedsMoreRegisters<tacit::Ppdqn, tacit::TensorTeam> = true;

template tacit::CudaEntry tacit::cuda_entry_of<tacit::Ppdqn>(ScratchSpace, bool);
