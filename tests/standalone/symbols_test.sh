#!/usr/bin/env bash
# Usage: symbols_test.sh LIBRARY HEADER. Checks what the library needs, and that it exports just the header's functions.
set -euo pipefail
library=$1 header=$2
if [[ ! -f $library ]]; then
  echo "./run standalone has not made $library."
  exit 77
fi

if [[ $library == *.dll ]]; then
  headers=$(x86_64-w64-mingw32-objdump --private-headers "$library")
  needed=$(sed -n 's/.*DLL Name: //p' <<<"$headers")
  exported=$(sed -n '/Ordinal\/Name Pointer/,/^$/s/^\t\[ *[0-9]*\] //p' <<<"$headers")
  system='(advapi32|bcrypt|crypt32|iphlpapi|kernel32|msvcrt|shell32|user32|winmm|ws2_32)\.dll'
else
  needed=$(objdump --private-headers "$library" | sed -n 's/ *NEEDED *//p')
  exported=$(nm --dynamic --defined-only --just-symbols "$library")
  system='(libc|libm|ld-linux.*|libgnutls)\.so\.[0-9]+'
fi

[[ -n $needed ]]
if grep -Eivx "$system" <<<"$needed"; then
  echo "The library needs those, which are not part of the system." >&2
  exit 1
fi
diff <(grep -oP 'MAYFLY_API [^(]*\b\Kmayfly_\w+(?=\()' "$header" | sort) <(sort <<<"$exported")
