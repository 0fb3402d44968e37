# Defines cufactor::CxxRuntime, which makes the linker take the C++ compiler's own libstdc++. A program with CUDA sources
# would otherwise get that of nvcc's host compiler, which may be too old for this library.
find_path(CufactorCxxRuntime_DIRECTORY libstdc++.so
  PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${CufactorCxxRuntime_OF_THE_BUILD} NO_DEFAULT_PATH)
set(CufactorCxxRuntime_FOUND ON)

if(NOT TARGET cufactor::CxxRuntime)
  add_library(cufactor::CxxRuntime INTERFACE IMPORTED)
  if(CufactorCxxRuntime_DIRECTORY)
    target_link_options(cufactor::CxxRuntime INTERFACE "-L${CufactorCxxRuntime_DIRECTORY}")
  endif()
endif()
