// What Jolt and libc++ need of a C library and of the C++ ABI. Each is weak, so another crate may bring its own.
#include <cmath>
#include <limits>
#include <new>
#include <string_view>

#define FJ_WEAK __attribute__((weak))

FJ_WEAK void *operator new(size_t size) { return fj_host_allocate(size, alignof(max_align_t)); }
FJ_WEAK void *operator new(size_t size, const std::nothrow_t &) noexcept { return operator new(size); }
FJ_WEAK void *operator new(size_t size, std::align_val_t alignment) {
    return fj_host_allocate(size, size_t(alignment));
}
FJ_WEAK void *operator new(size_t size, std::align_val_t alignment, const std::nothrow_t &) noexcept {
    return operator new(size, alignment);
}
FJ_WEAK void *operator new[](size_t size) { return operator new(size); }
FJ_WEAK void operator delete(void *block) noexcept { fj_host_free(block); }
FJ_WEAK void operator delete(void *block, size_t) noexcept { operator delete(block); }
FJ_WEAK void operator delete(void *block, std::align_val_t) noexcept { fj_host_free(block); }
FJ_WEAK void operator delete(void *block, size_t, std::align_val_t alignment) noexcept {
    operator delete(block, alignment);
}
FJ_WEAK void operator delete[](void *block) noexcept { operator delete(block); }
FJ_WEAK void operator delete[](void *block, size_t) noexcept { operator delete(block); }

// A clock would be an import, which the page would have to supply.
FJ_WEAK std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept { return {}; }

FJ_WEAK void std::__libcpp_verbose_abort(const char *format, ...) noexcept(noexcept(std::__libcpp_verbose_abort(""))) {
    fj_host_fail(format);
}

// Not `std::find`, which calls the functions that this is for.
template <class Letter> static const Letter *Find(const Letter *first, Letter wanted, size_t count) {
    for (; count > 0; --count, ++first)
        if (*first == wanted) return first;
    return nullptr;
}

template <class Bits, class Float> static Float NextAfter(Float from, Float to) {
    if (from != from || to != to) return from + to;
    if (from == to) return to;
    if (from == 0) return std::copysign(std::numeric_limits<Float>::denorm_min(), to);
    return __builtin_bit_cast(Float, __builtin_bit_cast(Bits, from) + ((from < to) == (from > 0) ? 1 : -1));
}

extern "C" {

FJ_WEAK float nextafterf(float from, float to) { return NextAfter<int32_t>(from, to); }
FJ_WEAK double nextafter(double from, double to) { return NextAfter<int64_t>(from, to); }

FJ_WEAK void __cxa_pure_virtual() { __builtin_trap(); }
FJ_WEAK void abort() { __builtin_trap(); }
// The one thread never ends.
FJ_WEAK int __cxa_thread_atexit(void (*)(void *), void *, void *) { return 0; }

// libc++ declares overloads of these names.
FJ_WEAK const char *fj_memchr(const char *first, int wanted, size_t count) asm("memchr");
FJ_WEAK const wchar_t *fj_wmemchr(const wchar_t *first, wchar_t wanted, size_t count) asm("wmemchr");
FJ_WEAK const char *fj_strstr(const char *text, const char *wanted) asm("strstr");

const char *fj_memchr(const char *first, int wanted, size_t count) { return Find(first, char(wanted), count); }
const wchar_t *fj_wmemchr(const wchar_t *first, wchar_t wanted, size_t count) { return Find(first, wanted, count); }
const char *fj_strstr(const char *text, const char *wanted) {
    const size_t place = std::string_view(text).find(wanted);
    return place == std::string_view::npos ? nullptr : text + place;
}

// Writes strings and integers. For anything else, which only Jolt's own diagnostics have, it writes the format.
int fj_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    size_t length = 0;
    const auto put = [&](char letter) {
        if (length + 1 < size) buffer[length++] = letter;
    };
    for (bool knows_arguments = true; *format != 0; ++format) {
        const char kind = knows_arguments && *format == '%' ? format[1] : 0;
        if (kind == 's') {
            for (const char *text = va_arg(arguments, const char *); *text != 0; ++text) put(*text);
        } else if (kind == 'u' || kind == 'd') {
            unsigned number = va_arg(arguments, unsigned), place = 1;
            if (kind == 'd' && int(number) < 0) put('-'), number = -number;
            while (number / place >= 10) place *= 10;
            for (; place > 0; place /= 10) put(char('0' + number / place % 10));
        } else {
            knows_arguments &= kind == 0;
            put(*format);
            continue;
        }
        ++format;
    }
    if (size > 0) buffer[length] = 0;
    return int(length);
}
}
