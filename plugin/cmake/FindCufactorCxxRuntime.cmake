# Defines cufactor::CxxRuntime: the C++ compiler's own libstdc++. A program with CUDA sources would otherwise be linked to
# that of nvcc's host compiler, which may be too old for this library.
find_library(CufactorCxxRuntime_LIBRARY stdc++
  PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${CufactorCxxRuntime_OF_THE_BUILD} NO_DEFAULT_PATH)
set(CufactorCxxRuntime_FOUND ON)

if(NOT TARGET cufactor::CxxRuntime)
  add_library(cufactor::CxxRuntime INTERFACE IMPORTED)
  if(CufactorCxxRuntime_LIBRARY AND NOT "c++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
    set_target_properties(cufactor::CxxRuntime PROPERTIES INTERFACE_LINK_LIBRARIES "${CufactorCxxRuntime_LIBRARY}")
  endif()
endif()
