#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/car_planner.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::CarPlanner>(ScratchSpace, Products);
