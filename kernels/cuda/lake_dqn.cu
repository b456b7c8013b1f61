#include "kernels/lake_dqn.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LakeDqn>(ScratchSpace, bool);
