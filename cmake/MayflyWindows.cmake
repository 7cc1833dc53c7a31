# Settings for Mayfly's own sources on Windows. They do not reach a game's.
foreach(part NATS POSTGRESQL QUIC)
  if(MAYFLY_WITH_${part})
    message(FATAL_ERROR "MAYFLY_WITH_${part} is not available on Windows. Turn it off.")
  endif()
endforeach()

# Windows 10.
add_compile_definitions(_WIN32_WINNT=0x0A00 NOGDI NOMINMAX WIN32_LEAN_AND_MEAN)
if(MSVC)
  add_compile_definitions(_CRT_NONSTDC_NO_WARNINGS _CRT_SECURE_NO_WARNINGS)
  add_compile_options(/bigobj /permissive- /utf-8 /Zc:__cplusplus $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
else()
  add_compile_options(-Wa,-mbig-obj)
endif()
