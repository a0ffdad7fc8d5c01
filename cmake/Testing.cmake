enable_testing()

set(VOXCL_TEST_CACHES ${PROJECT_BINARY_DIR}/caches/ctest)
set(VOXCL_POCL_CACHES ${VOXCL_TEST_CACHES}
    CACHE PATH "Another build's caches/ctest, to reuse what PoCL has just compiled for its tests")
add_test(NAME clear_caches COMMAND ${CMAKE_COMMAND} -E rm -rf ${VOXCL_TEST_CACHES})
set_tests_properties(clear_caches PROPERTIES FIXTURES_SETUP fresh_caches)

# voxcl_add_test(NAME COMMAND [ARGUMENT...])
#
# Adds a test with empty program caches of its own. Processes that share PoCL's cache can break each
# other's builds, and a warm cache would hide a kernel that no longer compiles.
function(voxcl_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment
      POCL_CACHE_DIR=${VOXCL_POCL_CACHES}/${name}/pocl
      VOXCL_CACHE_DIR=${VOXCL_TEST_CACHES}/${name}/voxcl
      POCL_WORK_GROUP_SPECIALIZATION=0
      # Up to GCC 13 it can misread LLVM's thread-local blocks, and the leak check then crashes.
      ASAN_OPTIONS=intercept_tls_get_addr=0
      LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/driver-leaks.supp:print_suppressions=0
      UBSAN_OPTIONS=print_stacktrace=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600
                                          FIXTURES_REQUIRED fresh_caches)
endfunction()
