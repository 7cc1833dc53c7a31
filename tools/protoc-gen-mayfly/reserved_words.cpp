#include "reserved_words.h"

#include <string>

namespace mayfly::generator {
namespace {

// A macro with arguments, such as `min` or `assert`, does no harm, since no generated name is followed by `(`.
constexpr std::string_view words =
    // Keywords
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq"
    // The C library
    " errno stdin stdout stderr NULL EOF WEOF BUFSIZ NAN INFINITY HUGE_VAL DOMAIN OVERFLOW UNDERFLOW EDOM ERANGE EINVAL"
    " EAGAIN EBUSY EEXIST EINTR EIO ENOENT ENOMEM EPERM EXIT_SUCCESS EXIT_FAILURE RAND_MAX SEEK_SET SEEK_CUR SEEK_END"
    " CHAR_BIT CHAR_MIN CHAR_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX SIZE_MAX INT32_MIN INT32_MAX UINT32_MAX"
    " INT64_MIN INT64_MAX UINT64_MAX FLT_MIN FLT_MAX DBL_MIN DBL_MAX M_E M_PI SIGABRT SIGINT SIGKILL SIGTERM"
    " BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN NAME_MAX PATH_MAX"
    // Compilers and build systems
    " linux unix i386 WIN32 ANDROID DEBUG NDEBUG"
    // <windows.h>
    " TRUE FALSE ERROR NO_ERROR DELETE IN OUT OPTIONAL CONST VOID NEAR FAR near far small interface IGNORE INFINITE"
    " ABSOLUTE RELATIVE OPAQUE TRANSPARENT CALLBACK ";

}  // namespace

bool is_reserved(std::string_view word) {
  const bool is_for_the_compiler =
      word.size() > 1 && word[0] == '_' && (word[1] == '_' || (word[1] >= 'A' && word[1] <= 'Z'));
  return is_for_the_compiler || words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

}  // namespace mayfly::generator
