#include "kernels/dense/classifier.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::Classifier>(ScratchSpace, bool);
template tacit::CudaEntry tacit::cuda_entry_of<tacit::ClassifierScores>(ScratchSpace, bool);
