// A library that is loaded at run time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <dlfcn.h>
#include <link.h>

namespace tacit {

class SharedObject {
 public:
  explicit SharedObject(const std::string& name) {
    if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      handle_.reset(handle, dlclose);
    } else {
      failure_ = dlerror();
    }
  }

  // Why it did not load; empty if it did.
  const std::string& failure() const { return failure_; }

  // Where the loader found it.
  std::filesystem::path folder() const {
    const link_map* map = nullptr;
    dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return std::filesystem::path(map->l_name).parent_path();
  }

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_.get(), name));
  }

 private:
  std::shared_ptr<void> handle_;
  std::string failure_;
};

}  // namespace tacit
