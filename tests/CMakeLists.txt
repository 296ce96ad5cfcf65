# One test program for each folder: tests/io/*.cpp becomes build/tests/test_io.
find_package(GTest REQUIRED)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_include_directories(test_${folder} PRIVATE .)
    target_link_libraries(test_${folder} PRIVATE palpate GTest::gmock GTest::gtest_main)
    # The library does the arithmetic; optimising the assertions would only slow the build.
    target_compile_options(test_${folder} PRIVATE -Og)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()

add_subdirectory(fuzz)
