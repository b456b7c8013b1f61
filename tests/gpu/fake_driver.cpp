// Stands in for libcuda.so.1: a driver with one card, too old for any build of tacit with CUDA.
// Like the real one, it has no card if CUDA_VISIBLE_DEVICES is empty.
#include <cstdio>
#include <cstdlib>

// The names are CUDA's.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) {
  constexpr int kNoDevice = 100;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && *visible == '\0' ? kNoDevice : 0;
}

int cuDriverGetVersion(int* version) {
  *version = 11080;
  return 0;
}

int cuDeviceGet(int* device, int /*ordinal*/) {
  *device = 0;
  return 0;
}

int cuDeviceGetName(char* name, int length, int /*device*/) {
  return std::snprintf(name, length, "Test Card") > 0 ? 0 : 1;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int kMajor = 75;
  *value = attribute == kMajor ? 8 : 9;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
