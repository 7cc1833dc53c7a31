#!/usr/bin/env bash
# Usage: compile_test.sh SOURCE_FOLDER BUILD_FOLDER. Checks with mingw-w64 that the Windows files compile, and
# that every public header and a generated one do so after windows.h, without RTTI and exceptions.
set -euo pipefail
root=$1 build=$2
compiler=x86_64-w64-mingw32-g++-posix
if ! command -v $compiler >/dev/null; then
  echo "$compiler is not installed."
  exit 77
fi

flags=(-std=c++20 -fsyntax-only -Wall -Wextra -Werror -D_WIN32_WINNT=0x0A00)
for folder in "$root"/{client,common,server,tools}/*/include "$build"/common/*/{builtin_types,exports,include} \
  "$build"/tests/windows/macros_schema_generated; do
  flags+=("-I$folder")
done
# Only for the libraries' headers, which are the same on any system.
flags+=(-idirafter /usr/include -idirafter "/usr/include/$(gcc -print-multiarch)")

# One unit for them all, since windows.h takes most of the time.
{
  echo '#include <winsock2.h>'
  printf '#include "%s"\n' "$root"/{common,server}/*/*_windows.cpp "$root"/tools/mayfly/*/*_windows.cpp
} | $compiler "${flags[@]}" -DCERT_CHAIN_PARA_HAS_EXTRA_FIELDS -xc++ -

mapfile -t headers < <(find "$root"/{client,common,server,tools}/*/include -name '*.h')
{
  # libstdc++ removes min and max, and MSVC's library does not. So they are defined again after its headers.
  echo '#include <windows.h>'
  grep -hE '^#include <([a-z_]+|(glm|spdlog|tl)/.*)>' "${headers[@]}" | sort -u
  echo '#define min(a, b) ((a) < (b) ? (a) : (b))'
  echo '#define max(a, b) ((a) > (b) ? (a) : (b))'
  echo '#define small char'
  printf '#include "%s"\n' "${headers[@]}" macros.mayfly.h
  cat <<'CPP'
static_assert(ERROR_TIMEOUT == 1460, "a generated header puts the macros back");
#undef SendMessage
#undef STATUS_PENDING
static_assert(mayfly::Command<macros::SendMessage> && int(macros::Outcome::STATUS_PENDING) == 1);
CPP
} | $compiler "${flags[@]}" -fno-rtti -fno-exceptions -xc++ -
