#include "reserved_words.h"

#include <string>

namespace mayfly::generator {
namespace {

// Function-like macros such as `min` and `assert` are harmless, since no generated name is followed by `(`.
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
    " errno stdin stdout stderr NULL EOF WEOF BUFSIZ NAN INFINITY HUGE_VAL DOMAIN OVERFLOW UNDERFLOW"
    " EXIT_SUCCESS EXIT_FAILURE RAND_MAX SEEK_SET SEEK_CUR SEEK_END"
    " CHAR_BIT CHAR_MIN CHAR_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX SIZE_MAX INT32_MIN INT32_MAX UINT32_MAX"
    " INT64_MIN INT64_MAX UINT64_MAX FLT_MIN FLT_MAX DBL_MIN DBL_MAX M_E M_PI SIGABRT SIGINT SIGKILL SIGTERM"
    " BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN NAME_MAX PATH_MAX"
    " INT8_MIN INT8_MAX UINT8_MAX INT16_MIN INT16_MAX UINT16_MAX SHRT_MIN SHRT_MAX USHRT_MAX UCHAR_MAX ULONG_MAX"
    " LLONG_MIN LLONG_MAX ULLONG_MAX FLT_EPSILON DBL_EPSILON CLOCKS_PER_SEC CLOCK_REALTIME CLOCK_MONOTONIC TIME_UTC"
    " FILENAME_MAX LINE_MAX MAX_INPUT LC_ALL LC_TIME SIGFPE SIGILL SIGSEGV"
    // <cerrno>, which comes with <string>
    " E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY ECANCELED ECHILD"
    " ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EEXIST EFAULT EFBIG EHOSTUNREACH EIDRM EILSEQ"
    " EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE ENAMETOOLONG ENETDOWN ENETRESET"
    " ENETUNREACH ENFILE ENOBUFS ENODATA ENODEV ENOENT ENOEXEC ENOLCK ENOLINK ENOMEM ENOMSG ENOPROTOOPT ENOSPC ENOSR"
    " ENOSTR ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENXIO EOPNOTSUPP EOVERFLOW"
    " EOWNERDEAD EPERM EPIPE EPROTO EPROTONOSUPPORT EPROTOTYPE ERANGE EROFS ESPIPE ESRCH ETIME ETIMEDOUT ETXTBSY"
    " EWOULDBLOCK EXDEV"
    // Compilers and build systems
    " linux unix i386 WIN32 ANDROID DEBUG NDEBUG"
    // <windows.h>
    " TRUE FALSE ERROR NO_ERROR DELETE IN OUT OPTIONAL CONST VOID NEAR FAR near far small interface IGNORE INFINITE"
    " ABSOLUTE RELATIVE OPAQUE TRANSPARENT CALLBACK ";

// The C library's functions and types that are plausible package names.
constexpr std::string_view global_names =
    " main FILE abort abs access alarm ceil clock close cos div exit exp floor free gamma index kill link log open"
    " pause pipe pow raise rand random read remove rename rewind round select send signal sin sleep socket stat sync"
    " system tan time tm wait write ";

bool is_among(std::string_view list, std::string_view word) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

}  // namespace

bool is_reserved(std::string_view word) {
  const bool is_for_the_compiler =
      word.size() > 1 && word[0] == '_' && (word[1] == '_' || (word[1] >= 'A' && word[1] <= 'Z'));
  return is_for_the_compiler || is_among(words, word);
}

bool is_global_name(std::string_view word) { return is_among(global_names, word); }

}  // namespace mayfly::generator
