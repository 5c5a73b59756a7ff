# Most of a file's time goes into headers, so each folder of a target compiles as one unit.
function(compile_by_folder target)
    get_target_property(sources ${target} SOURCES)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${group}")
    endforeach()

    # The lint and editors look files up in compile_commands.json, where such units would hide them. This is never built.
    add_library(${target}_index OBJECT EXCLUDE_FROM_ALL ${sources})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_LIBRARIES)
        get_target_property(value ${target} ${property})
        if(value)
            set_target_properties(${target}_index PROPERTIES ${property} "${value}")
        endif()
    endforeach()
endfunction()
