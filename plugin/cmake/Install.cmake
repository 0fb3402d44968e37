include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/cufactor)

install(TARGETS cufactor cufactor_sparse cufactor_dense EXPORT cufactorTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/cufactor TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cufactor)
install(EXPORT cufactorTargets NAMESPACE cufactor:: DESTINATION ${package_directory})

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/cufactorConfig.cmake.in cufactorConfig.cmake
  INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(cufactorConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/cufactorConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/cufactorConfigVersion.cmake
  ${CMAKE_CURRENT_LIST_DIR}/FindCufactorSuiteSparse.cmake
  DESTINATION ${package_directory})
