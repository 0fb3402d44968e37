include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/cufactor)

install(TARGETS cufactor cufactor_sparse cufactor_dense EXPORT cufactorTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/cufactor TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cufactor)
install(EXPORT cufactorTargets NAMESPACE cufactor:: DESTINATION ${package_directory})

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/cufactorConfig.cmake.in cufactorConfig.cmake
  INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(cufactorConfigVersion.cmake COMPATIBILITY SemanticVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/cufactorConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/cufactorConfigVersion.cmake
  ${CMAKE_CURRENT_LIST_DIR}/FindCufactorCxxRuntime.cmake
  ${CMAKE_CURRENT_LIST_DIR}/FindCufactorSuiteSparse.cmake
  DESTINATION ${package_directory})

file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
set(private_files ${LAPACK_LIBRARIES} $<TARGET_LINKER_FILE:TBB::tbb> $<TARGET_LINKER_FILE:ZLIB::ZLIB>)
if(CUFACTOR_HAS_CUDA)
  list(APPEND private_files ${CUDA_cusolver_LIBRARY} ${CUDA_cublas_LIBRARY} ${CUDA_cudart_static_LIBRARY})
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/cufactor.pc.in cufactor.pc.in @ONLY)
file(GENERATE OUTPUT $<CONFIG>/cufactor.pc INPUT ${CMAKE_CURRENT_BINARY_DIR}/cufactor.pc.in)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>/cufactor.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
