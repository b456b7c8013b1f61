#include "kernels/lake_rollout.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LakeRollout>(ScratchSpace, bool);
