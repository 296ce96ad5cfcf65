add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC palpate)
target_compile_options(fuzz_targets PRIVATE -Og)

add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)

if(PALPATE_SANITIZE)
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
