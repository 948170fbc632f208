find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Every unit/test_*.c is a GLib test. The folder's other files are their helpers.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_helpers CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM unit_helpers ${unit_tests})
if(NOT GPUWHY_RECORDER)
  list(FILTER unit_tests EXCLUDE REGEX test_pacing)
endif()
add_library(unit_helpers STATIC ${unit_helpers})
file(GLOB folders RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*)
foreach(folder ${folders})
  target_link_libraries(unit_helpers PUBLIC $<TARGET_NAME_IF_EXISTS:gpuwhy_${folder}>)
endforeach()
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()
target_compile_definitions(unit_helpers PUBLIC RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")

add_executable(dump-recording dump_recording.c)
target_link_libraries(dump-recording PRIVATE gpuwhy_import)

file(GLOB alterations CONFIGURE_DEPENDS alter/*.c)
add_executable(alter-recording ${alterations})
target_link_libraries(alter-recording PRIVATE gpuwhy_store)

add_subdirectory(fuzz)

# Every */test_*.py is a unittest module.
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
if(GPUWHY_RECORDER)
  add_subdirectory(doubles)
else()
  list(FILTER python_tests EXCLUDE REGEX "^recorder/")
endif()
set(environment GPUWHY_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/.deps/python)
if(GPUWHY_SANITIZE)
  # A shell or Python that is given the sanitized library needs the runtime loaded first.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment GPUWHY_ASAN_RUNTIME=${runtime})
endif()
foreach(path ${python_tests})
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME_WE)
  add_test(NAME ${folder}/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder}/${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
if(GPUWHY_RECORDER)
  # These measure real time, in which a busy machine's noise could hide what they plant.
  set_tests_properties(doctor/test_gpus recorder/test_confirm PROPERTIES RUN_SERIAL ON)
endif()
