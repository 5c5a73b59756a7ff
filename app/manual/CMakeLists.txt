# The manual page and the shell completion, made from the flags as they are declared.
add_executable(equant_manual main.cpp)
target_link_libraries(equant_manual PRIVATE equant_request)
add_custom_command(OUTPUT equant.1.gz equant-studio.1.gz equant.bash
    COMMAND equant_manual page | gzip -9n > equant.1.gz
    COMMAND gzip -9n < ${CMAKE_CURRENT_SOURCE_DIR}/equant-studio.1 > equant-studio.1.gz
    COMMAND equant_manual completion > equant.bash
    DEPENDS equant_manual equant-studio.1)
add_custom_target(equant_manual_files ALL DEPENDS equant.1.gz equant-studio.1.gz equant.bash)
