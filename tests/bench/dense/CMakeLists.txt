# SomeName.cu or SomeName.cpp becomes bench-some-name.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1-\\2" name bench-${name})
  string(TOLOWER ${name} name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .. ../..)
  target_link_libraries(${name} PRIVATE cufactor::dense cxxopts::cxxopts
    CUDA::cudart_static CUDA::cublas CUDA::curand CUDA::cusolver)
  target_compile_definitions(${name} PRIVATE EIGEN_NO_CUDA)
  cufactor_set_warnings(${name})
endforeach()
