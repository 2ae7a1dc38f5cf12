# The library once more, so that the fuzzer sees its branches.
list(TRANSFORM DETENT_SOURCES PREPEND ../)
add_executable(fuzz fuzz.c bench.c chip.c ${DETENT_SOURCES})
target_include_directories(fuzz PRIVATE ../include)
target_compile_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
set_source_files_properties(chip.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")
add_test(NAME fuzz COMMAND fuzz -seed=1 -max_total_time=10 -max_len=600 -len_control=0 -verbosity=0 -print_final_stats=1)

add_library(bench bench.c chip.c)
target_link_libraries(bench detent)
foreach(test store device faults pump)
    add_executable(test_${test} test_${test}.c)
    target_link_libraries(test_${test} bench)
    add_test(NAME ${test} COMMAND test_${test})
endforeach()
target_sources(test_pump PRIVATE ../examples/pump.c)

# The example after a firmware update that has raised every limit.
add_executable(updated_pump ../examples/pump.c ../examples/posix/main.c ${DETENT_SOURCES})
target_include_directories(updated_pump PRIVATE ../include)
target_compile_definitions(updated_pump PRIVATE DETENT_STREAMS=4 DETENT_KEYS_PER_STREAM=16 DETENT_RETIRED_STREAMS=20
    DETENT_MAX_PAYLOAD=128 DETENT_MAX_RESULT=32 DETENT_STATE_SIZE=64)
