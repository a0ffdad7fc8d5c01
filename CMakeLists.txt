cmake_minimum_required(VERSION 3.18)

file(STRINGS include/voxcl/core.h version_line REGEX "^#define VOXCL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(voxcl VERSION ${version} LANGUAGES C)
include(GNUInstallDirs)

option(VOXCL_TESTS "Build the tests" OFF)
option(VOXCL_WERROR "Treat warnings as errors" OFF)
option(VOXCL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VOXCL_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(VOXCL_FUZZ "Build the tests' fuzz targets on libFuzzer, which needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)

add_compile_definitions(_DEFAULT_SOURCE _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -ffp-contract=off)
if(VOXCL_WERROR)
  add_compile_options(-Werror)
endif()
if(VOXCL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(VOXCL_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread -Og -g1)
  add_link_options(-fsanitize=thread)
endif()
if(VOXCL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# Every .c file under src/ is part of the library. A folder that needs more, such as a library of
# its own, says so in its CMakeLists.txt, by adding to voxcl_objects and voxcl_dependencies, and
# appending that library's pkg-config name to the global property VOXCL_PKG_MODULES.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(voxcl_objects OBJECT ${sources})
set_target_properties(voxcl_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
target_include_directories(voxcl_objects PUBLIC include src)

find_package(Threads REQUIRED)
add_library(voxcl_dependencies INTERFACE)
target_link_libraries(voxcl_dependencies INTERFACE Threads::Threads m)
target_link_libraries(voxcl_objects PUBLIC voxcl_dependencies)

file(GLOB parts CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

add_library(voxcl SHARED $<TARGET_OBJECTS:voxcl_objects>)
add_library(voxcl_static STATIC $<TARGET_OBJECTS:voxcl_objects>)
set_target_properties(voxcl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(voxcl PRIVATE LINKER:-z,nodelete) # idle threads outlive a dlclose
endif()
set_target_properties(voxcl_static PROPERTIES OUTPUT_NAME voxcl)
foreach(library voxcl voxcl_static)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:voxcl_dependencies>)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

# In a wheel, the command and the module each hold the library, since pip puts them apart.
set(library_of_programs $<IF:$<BOOL:${SKBUILD}>,voxcl_static,voxcl>)

add_subdirectory(cli)
add_subdirectory(python)
add_subdirectory(bench)
include(cmake/Install.cmake)

if(VOXCL_TESTS)
  include(cmake/Testing.cmake)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
