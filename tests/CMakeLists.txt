find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each c/test_*.c is one cmocka program. They link statically, and so can reach private functions.
file(GLOB programs CONFIGURE_DEPENDS c/test_*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE voxcl_static voxcl_dependencies PkgConfig::CMOCKA)
  voxcl_add_test(${name} ${name})
endforeach()
add_subdirectory(layer)
add_subdirectory(oclgrind)
