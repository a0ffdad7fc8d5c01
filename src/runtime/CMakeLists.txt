find_package(OpenCL REQUIRED)
target_include_directories(voxcl_dependencies SYSTEM INTERFACE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(voxcl_dependencies INTERFACE ${OpenCL_LIBRARIES} ${CMAKE_DL_LIBS})
set_property(GLOBAL APPEND PROPERTY VOXCL_PKG_MODULES OpenCL)
