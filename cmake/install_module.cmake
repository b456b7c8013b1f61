# Installs `module` with the libraries that it needs. They get names of their own, since a process
# loads only one library of each name, and another package may bring another HiGHS.
#
# The C and C++ runtimes stay the system's. Two copies of libstdc++ in one process can crash it.
set(package "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/tacit")
file(GET_RUNTIME_DEPENDENCIES MODULES "${module}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|cuda)\\.so)")

file(MAKE_DIRECTORY "${package}")
set(renames "")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  list(APPEND renames --replace-needed ${name} tacit-${name})
endforeach()

# Further arguments are patchelf's.
function(tacit_carry file name)
  file(COPY_FILE "${file}" "${package}/${name}")
  file(CHMOD "${package}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  execute_process(COMMAND "${patchelf}" ${renames} ${ARGN} "${package}/${name}"
    COMMAND_ERROR_IS_FATAL ANY)
  # A RUNPATH would hide a conda Python's own, newer libstdc++, which its PyTorch then needs.
  execute_process(COMMAND "${patchelf}" --force-rpath --set-rpath $ORIGIN "${package}/${name}"
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  tacit_carry("${library}" tacit-${name} --set-soname tacit-${name})
endforeach()
cmake_path(GET module FILENAME name)
tacit_carry("${module}" ${name})

execute_process(COMMAND "${python}" -B -c "import sys; sys.path.insert(0, '.'); import _core"
  WORKING_DIRECTORY "${package}" RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The module does not load. If a library from conda needs a newer libstdc++ than "
    "the system has, build the libraries here instead: TACIT_CONDA=OFF pip install .")
endif()
