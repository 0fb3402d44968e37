# Defines cufactor::SuiteSparse: CHOLMOD, AMD and CAMD. SuiteSparse 5 has no CMake package, and this finds 7 as well.
find_path(CufactorSuiteSparse_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
set(_cufactor_libraries)
set(_cufactor_variables)
foreach(_cufactor_name cholmod amd camd suitesparseconfig)
  find_library(CufactorSuiteSparse_${_cufactor_name}_LIBRARY ${_cufactor_name})
  list(APPEND _cufactor_libraries "${CufactorSuiteSparse_${_cufactor_name}_LIBRARY}")
  list(APPEND _cufactor_variables CufactorSuiteSparse_${_cufactor_name}_LIBRARY)
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CufactorSuiteSparse
  REQUIRED_VARS ${_cufactor_variables} CufactorSuiteSparse_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Install SuiteSparse (libsuitesparse-dev on Debian and Ubuntu)")

if(CufactorSuiteSparse_FOUND AND NOT TARGET cufactor::SuiteSparse)
  add_library(cufactor::SuiteSparse INTERFACE IMPORTED)
  set_target_properties(cufactor::SuiteSparse PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${CufactorSuiteSparse_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${_cufactor_libraries}")
endif()
