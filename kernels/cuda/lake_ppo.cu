#include "kernels/lake_ppo.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LakePpo>(ScratchSpace, bool);
