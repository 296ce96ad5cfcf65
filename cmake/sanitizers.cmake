# The address and undefined-behaviour sanitizers, and the assertions of Eigen and the standard library. One build serves the tests
# and the fuzzer.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "PALPATE_SANITIZE needs Clang, for libFuzzer")
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -Wno-pass-failed -Wno-deprecated-declarations)
add_link_options(-fsanitize=address,undefined)

# Only the parsers guide the fuzzer: counting branches in the numerical code would slow it for nothing.
file(GLOB parser_sources src/palpate/io/*.cpp src/palpate/review/pick*.cpp)
set_source_files_properties(${parser_sources} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
