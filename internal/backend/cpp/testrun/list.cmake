# Replaces include() with one that reads only the scripts that do nothing but declare tests.
macro(include script)
  file(READ "${script}" sextant_content)
  string(TOLOWER "${sextant_content}" sextant_content)
  string(REGEX MATCHALL "(^|\n)[ \t]*[a-z0-9_]+[ \t]*[(]" sextant_calls "${sextant_content}")
  list(FILTER sextant_calls EXCLUDE REGEX
    "^[ \t\n]*(add_test|set_tests_properties|set|unset|list|if|elseif|else|endif|foreach|endforeach|include)[ \t]*[(]")
  if(sextant_calls)
    message("sextant skipped ${script}")
  else()
    message("sextant read ${script}")
    _include("${script}")
  endif()
endmacro()
