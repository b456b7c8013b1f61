#include "kernels/car_planner.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::CarPlanner>(ScratchSpace, bool);
