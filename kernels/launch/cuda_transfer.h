// Moves the arrays of many jobs between host and card at once.
//
// A job has a handful of small arrays, and a copy of each would cost more than the job's training.
// So each job's transfer is first rehearsed, to list its arrays. They are then packed in pinned
// memory, and one launch moves them all.
#pragma once

#include <functional>

#include "kernels/kernel.h"
#include "kernels/launch/cuda_memory.h"
#include "kernels/launch/cuda_stream.h"

namespace tacit {

// Is called twice for each job.
using JobTransfer = std::function<void(std::size_t job, Port& port)>;

void upload_jobs(std::size_t jobs, const JobTransfer& write, const CudaStream& stream,
                 BufferPools& pools);
void collect_jobs(std::size_t jobs, const JobTransfer& read, const CudaStream& stream,
                  BufferPools& pools);

}  // namespace tacit
