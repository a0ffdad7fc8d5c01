# The headers, both libraries, a pkg-config file and a CMake package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voxcl)
set_target_properties(voxcl_static PROPERTIES EXPORT_NAME static)

install(DIRECTORY include/voxcl TYPE INCLUDE)
foreach(library voxcl voxcl_static)
  install(TARGETS ${library} EXPORT ${library} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${library} NAMESPACE voxcl:: FILE ${library}-targets.cmake
          DESTINATION ${package_folder})
endforeach()

# What the static library needs, by the names that pkg-config knows.
get_property(modules GLOBAL PROPERTY VOXCL_PKG_MODULES)
list(REMOVE_DUPLICATES modules)
list(JOIN modules " " modules)
get_property(link_flags GLOBAL PROPERTY VOXCL_LINK_FLAGS) # for those that it does not know
list(JOIN link_flags " " link_flags)

# The pkg-config file finds the rest from its own place, so the prefix can be chosen at install time.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/voxcl.pc.in package/voxcl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/voxcl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

configure_file(cmake/voxcl-config.cmake.in package/voxcl-config.cmake @ONLY)
write_basic_package_version_file(package/voxcl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/voxcl-config.cmake
              ${PROJECT_BINARY_DIR}/package/voxcl-config-version.cmake
        DESTINATION ${package_folder})
